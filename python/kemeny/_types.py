"""The types that arguments have, and the check of keywords that are passed on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from ._figures import Figures

Path = str | PathLike[str]
# A string such as "1/3" keeps all its digits.
Number = float | Fraction | Decimal | str
# One state, or several.
States = Hashable | Iterable[Hashable]
# A number for each state: by label, where states left out get 0, in order, or in a file.
Values = Mapping[Any, Any] | Figures | ArrayLike | PathLike[str]


def checked(given: Mapping[str, Any], kind: Any, /, **named: Any) -> dict[str, Any]:
    """The options of a call that are not `None`. Those given by `**` must be among the keys of `kind`."""
    for name in given:
        if name not in kind.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{name}'")
    return {name: value for name, value in {**given, **named}.items() if value is not None}

"""The values that results hold."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import InputError, UnknownStateError

# A float; a Fraction in exact mode; a Decimal beyond a float's range; None where undefined.
Figure = Any

# NumPy's functions that pair the entries of their arguments, and are not ufuncs.
_PRODUCTS = (np.dot, np.vdot, np.inner, np.average)


def is_default_index(index: Any) -> bool:
    """Whether this is the numbering that pandas gives to what has no labels."""
    return type(index).__name__ == "RangeIndex" and index.start == 0 and index.step == 1


def in_order(labelled: Any, axis: int, states: list[Hashable]) -> Any:
    """A pandas series or frame, with one axis in the order of these states."""
    index = labelled.axes[axis]
    places = {str(label): place for place, label in enumerate(index)}
    names = [str(state) for state in states]
    if len(index) == len(names) and places.keys() == set(names):
        return labelled.take([places[name] for name in names], axis=axis)
    if is_default_index(index):
        return labelled
    odd = places.keys() ^ set(names)
    fault = f"only one of them has '{min(odd)}'" if odd else "a label is repeated"
    raise InputError(f"the pandas labels are not the figures' states: {fault}; align them with to_pandas()")


def check_pandas_dot(caller: FrameType, figures: Any) -> None:
    """`series @ figures` defers to no other class, and just asks for an array. Only the caller shows its labels."""
    if caller.f_code.co_name != "dot" or not caller.f_globals.get("__name__", "").startswith("pandas."):
        return
    labelled = caller.f_locals["self"]
    if not in_order(labelled, labelled.ndim - 1, figures.states).axes[-1].equals(labelled.axes[-1]):
        raise InputError("the pandas labels are in another order than the states; align them with to_pandas()")


class Figures(np.lib.mixins.NDArrayOperatorsMixin):
    """A figure for each state. Index it by label; iteration, arithmetic and NumPy see the figures in order.

    In arithmetic, a pandas series or frame is first put in that order by its labels.
    """

    __slots__ = ("_view",)

    # Above that of a frame, so that pandas leaves `series * figures` to this class.
    __pandas_priority__ = 5000

    def __init__(self, view: _native.Figures) -> None:
        self._view = view

    @property
    def states(self) -> list[Hashable]:
        """The labels, in order."""
        return self._view.states()

    def __getitem__(self, key: Any) -> Figure:
        """One state's figure, or the figures of a list of states or of a slice.

        As in pandas, a slice of whole numbers goes by position, and one of other labels includes its last state.
        """
        if isinstance(key, slice):
            return self._only(self._sliced(key))
        if isinstance(key, np.ndarray):
            raise InputError("figures take a label, a list of labels or a slice; for a mask, use to_pandas()")
        return self._only(key) if isinstance(key, list) else self._view.at(key)

    def _sliced(self, span: slice) -> list[Hashable]:
        states = self.states
        start, stop = span.start, span.stop
        is_numbered_otherwise = any(type(state) is int and state != place for place, state in enumerate(states))
        if is_numbered_otherwise and (start is not None or stop is not None):
            raise InputError("the states are numbers, so a slice could go by label or by position; give a list")
        if not isinstance(start, int | np.integer | None):
            start = self._view.find(start)
        if not isinstance(stop, int | np.integer | None):
            stop = self._view.find(stop) + 1
        return states[start : stop : span.step]

    def _only(self, states: list[Hashable]) -> Figures:
        return _restored_figures(states, list(enumerate(map(self._view.at, states))))

    def __len__(self) -> int:
        return self._view.size()

    def __iter__(self) -> Iterator[Figure]:
        figures: list[Figure] = self._view.array().tolist()
        return iter(figures)

    def __reversed__(self) -> Iterator[Figure]:
        figures: list[Figure] = list(self)
        return reversed(figures)

    def __contains__(self, state: Hashable) -> bool:
        return self._view.has(state)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if (caller := sys._getframe(1)).f_code.co_name == "dot":
            check_pandas_dot(caller, self)
        return self._view.array() if dtype is None else self._view.array().astype(dtype)

    def _paired(self, other: Any, axis: int) -> Any:
        """An operand whose entries, along `axis` if it has two, are in the order of these figures."""
        if hasattr(other, "_chain"):
            other = other.matrix
        if isinstance(other, Figures | Table):
            states = other.states if isinstance(other, Figures) else (other.rows, other.columns)[axis]
            if states != self.states:
                raise InputError("the figures are for different states, or another order; align them with to_pandas()")
            return np.asarray(other)
        if hasattr(other, "iloc"):
            return in_order(other, axis if other.ndim == 2 else 0, self.states)
        return other

    def _operands(self, inputs: tuple[Any, ...], is_product: bool) -> list[Any]:
        # A product meets the rows of a matrix on its right. All else meets the columns.
        axis = 0 if is_product and inputs[0] is self else 1
        return [np.asarray(self) if operand is self else self._paired(operand, axis) for operand in inputs]

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*self._operands(inputs, ufunc is np.matmul), **options)

    def __array_function__(self, function: Any, types: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if function in _PRODUCTS:
            arguments = tuple(self._operands(arguments, function is np.dot))
            options = {name: self._paired(value, 0) for name, value in options.items()}
        return np.empty(0).__array_function__(function, (np.ndarray,), arguments, options)

    def keys(self) -> list[Hashable]:
        """The labels, so that `dict` takes the figures by label."""
        return self.states

    def values(self) -> list[Figure]:
        """The figures, in the order of their labels."""
        return list(self)

    def sum(self, *arguments: Any, **options: Any) -> Figure:
        """The total, as NumPy finds it."""
        return np.asarray(self).sum(*arguments, **options)

    def items(self) -> Iterator[tuple[Hashable, Figure]]:
        """Pairs of a label and its figure."""
        return zip(self.states, self, strict=True)

    def to_dict(self) -> dict[Hashable, Figure]:
        """The figures by label."""
        return dict(self.items())

    def to_pandas(self) -> Any:
        """A `pandas.Series`, indexed by label."""
        import pandas as pd

        return pd.Series(np.asarray(self), index=pd.Index(self.states, name="state", tupleize_cols=False))

    def __repr__(self) -> str:
        return f"Figures({self._view.text()})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored_figures, (self.states, self._view.entries())


# pandas takes anything with `keys` for a mapping in some places, and only a registered one in others. If the two
# disagreed, a column would get another state's figure.
Mapping.register(Figures)


class Table:
    """A figure for each pair of states. `table[a][b]` and `table[a, b]` index it by label."""

    __slots__ = ("_view",)

    def __init__(self, view: _native.Table) -> None:
        self._view = view

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._view.shape()

    @property
    def rows(self) -> list[Hashable]:
        """The rows' labels."""
        return self._view.rows()

    @property
    def columns(self) -> list[Hashable]:
        """The columns' labels."""
        return self._view.columns()

    def __getitem__(self, key: Hashable) -> Any:
        try:
            return Figures(self._view.row(key))
        except UnknownStateError:
            if isinstance(key, tuple) and len(key) == 2:
                return self._view.row(key[0]).at(key[1])
            raise

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Figures]:
        return (self[state] for state in self.rows)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self._view.array() if dtype is None else self._view.array().astype(dtype)

    def to_scipy(self) -> Any:
        """A `scipy.sparse.csr_array` of floats."""
        from scipy.sparse import csr_array

        return csr_array(self._view.compressed(), shape=self.shape)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`, labelled on both sides."""
        import pandas as pd

        rows, columns = (pd.Index(labels, tupleize_cols=False) for labels in (self.rows, self.columns))
        return pd.DataFrame(np.asarray(self), index=rows, columns=columns)

    def __repr__(self) -> str:
        return f"Table({self._view.text()})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored_table, (self.rows, self.columns, [self._view.row(state).entries() for state in self.rows])


class Record(Mapping[Any, Any]):
    """Values by name, as attributes or keys."""

    def __init__(self, fields: dict[Any, Any]) -> None:
        self._fields = fields
        # A knapsack's load has `items` of its own.
        if "items" in fields and type(self) is Record:
            self.__dict__["items"] = fields["items"]

    @cached_property
    def _by_text(self) -> dict[str, Any]:
        return {str(key): value for key, value in self._fields.items()}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._by_text:
            raise AttributeError(name)
        return self._by_text[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(name for name in self._by_text if name.isidentifier())})

    def __getitem__(self, key: object) -> Any:
        return self._by_text[str(key)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and self._fields == dict(other)

    def to_pandas(self) -> Any:
        """A frame with a row for each name if the values are records, and otherwise a series."""
        import pandas as pd

        if all(isinstance(value, Record) for value in self._fields.values()):
            return pd.DataFrame.from_dict({key: dict(value) for key, value in self._fields.items()}, orient="index")
        return pd.Series(self._fields)

    def __repr__(self) -> str:
        return f"Record({', '.join(f'{key}={value!r}' for key, value in self._fields.items())})"


class ByLabel(Record):
    """A record whose names are the user's labels, so that none of them hides a method."""


def _restored_table(rows: list[Hashable], columns: list[Hashable], entries: list[Any]) -> Table:
    return Table(_native.restore(rows, columns, entries))


def _restored_figures(states: list[Hashable], entries: list[Any]) -> Figures:
    return Figures(_native.restore([""], states, [entries]).row(""))

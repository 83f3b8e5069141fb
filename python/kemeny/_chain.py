"""The chain, and the questions that it answers."""

from __future__ import annotations

import pathlib
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _inputs, _native
from ._errors import InputError
from ._figures import Table, check_pandas_dot, in_order
from ._generated.methods import Commands
from ._generated.options import Reading, Rules, Settings
from ._result import Picture
from ._types import Path, States, checked

if TYPE_CHECKING:
    from typing_extensions import Unpack

State = TypeVar("State", bound=Hashable)


class Chain(Commands):
    """A finite Markov chain, in which a row is the state left.

    `matrix` is an array, nested lists, a SciPy sparse array, a pandas or Polars frame (a matrix, or the columns from,
    to and probability), a dict of dicts, a networkx graph, or another chain of ours or of QuantEcon's. `states` labels
    an array's rows, or orders the labels that the others bring.
    A matrix that holds a `Fraction` is exact.

    `normalize`, `transpose`, `undirected`, `dead_ends` and `exact` say what the numbers mean, as on the command line.

    >>> chain = Chain([[0.75, 0.25], [0.5, 0.5]], states=["dry", "wet"])
    >>> chain.stationary(exact=True).distribution["dry"]
    Fraction(2, 3)
    """

    __slots__ = ("_chain",)

    # The name and options of a shuffle, whose mixing needs no chain.
    _deck: tuple[str, dict[str, Any]] | None = None

    def __init__(self, matrix: Any, states: Iterable[Hashable] | None = None, **rules: Unpack[Rules]) -> None:
        options = checked(rules, Rules) if rules else {}
        if states is not None:
            options["states"] = states.tolist() if hasattr(states, "tolist") else list(states)
        self._chain: _native.Chain = _native.from_dense(matrix, options) or _inputs.build(matrix, options)

    @classmethod
    def _of(cls, native: _native.Chain) -> Chain:
        chain = cls.__new__(cls)
        chain._chain = native
        return chain

    @classmethod
    def explore(
        cls,
        start: State,
        step: Callable[[State], Iterable[tuple[State, Any]] | Mapping[State, Any]],
        *,
        limit: int = 5_000_000,
        **rules: Unpack[Rules],
    ) -> Chain:
        """The chain on the states that `start` leads to, of which there may be at most `limit`.

        `step(state)` yields pairs of a next state and its probability.
        """
        return cls._of(_native.explore(start, step, int(limit), checked(rules, Rules)))

    @property
    def states(self) -> list[Hashable]:
        """The labels, in order."""
        return self._chain.states()

    @property
    def matrix(self) -> Table:
        """The transition probabilities."""
        return Table(self._chain.matrix())

    def __len__(self) -> int:
        return self._chain.counts()[0]

    def __repr__(self) -> str:
        size, transitions = self._chain.counts()
        return f"<Chain of {size} states and {transitions} transitions{', exact' * self._chain.is_exact()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._chain.is_large_and_plain():
            values, columns, starts = self._chain.matrix().compressed()
            return _restore_rows, (values, columns.astype("uint32"), starts.astype("uintp"), self.states)
        return _restore, (*self._chain.saved(), self.states)

    def plot(self, output: Path | None = None) -> Picture:
        """The state diagram and the matrix. They show in a notebook, and are saved to `output` if it is given."""
        return Picture(self._chain.drawing().drawn(output, None))

    def _repr_svg_(self) -> str | None:
        return self.plot() if len(self) <= 100_000 else None

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        check_pandas_dot(sys._getframe(1), self)
        return np.asarray(self.matrix, dtype)

    def __eq__(self, other: object) -> bool:
        """Whether both have the same states, in any order, and the same probabilities."""
        return self._chain.equals(other._chain) if isinstance(other, Chain) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._chain.counts())

    def __pow__(self, steps: int) -> Chain:
        """The chain whose one step is so many of this one's."""
        if steps < 0 or steps % 1:
            raise InputError(f"a power is a whole number from 0, not {steps}")
        return Chain._of(self._chain.power(int(steps)))

    def __matmul__(self, other: Any) -> Any:
        """A step of this chain and then one of another, as a chain; or the mean of some values after one step."""
        if isinstance(other, Chain):
            return Chain._of(self._chain.then(other._chain))
        if isinstance(other, Table):
            self._check_order(other.rows)
        return np.matmul(self.matrix, in_order(other, 0, self.states) if hasattr(other, "iloc") else other)

    def __rmatmul__(self, law: Any) -> Any:
        if isinstance(law, Table):
            self._check_order(law.columns)
        return np.matmul(law, self.matrix)

    def _check_order(self, states: list[Hashable]) -> None:
        if states != self.states:
            raise InputError("the table is for different states, or another order; make it a chain, or use to_pandas()")

    def rename(self, labels: Mapping[Any, Hashable] | Callable[[Any], Hashable]) -> Chain:
        """The same probabilities under other labels, from a function or from a mapping of some of the states."""
        if callable(labels):
            states = [labels(state) for state in self.states]
        elif not hasattr(labels, "items"):
            raise InputError("give a mapping from old labels to new ones, or a function")
        else:
            renamed = {self._chain.find(state): label for state, label in labels.items()}
            states = [renamed.get(index, state) for index, state in enumerate(self.states)]
        return Chain._of(self._chain.renamed(states))

    def replace(self, rows: Mapping[Any, Mapping[Any, Any]]) -> Chain:
        """The chain with other rows for some states. Each row gives the chance of each next state.

        >>> chain = Chain([[0.75, 0.25], [0.5, 0.5]], states=["dry", "wet"])
        >>> chain.replace({"wet": {"wet": 1}}).classes().absorbing
        ['wet']
        """
        if not all(hasattr(row, "items") and len(row) for row in rows.values()):
            raise InputError("each row is a mapping from at least one next state to its chance")
        return Chain._of(self._chain.with_rows([(state, list(row.items())) for state, row in rows.items()]))

    def conditioned(self, target: States, *, avoid: States = None, **settings: Unpack[Settings]) -> Chain:
        """The chain given that it reaches `target` before `avoid` (Doob's transform)."""
        return Chain._of(self._chain.conditioned(checked(settings, Settings, target=target, avoid=avoid)))

    def reversed(self, **settings: Unpack[Settings]) -> Chain:
        """The stationary chain seen backwards in time."""
        return Chain._of(self._chain.reversed(checked(settings, Settings)))

    def canonical(self) -> Chain:
        """The same chain with the closed classes first, so that its matrix is block triangular."""
        return Chain._of(self._chain.canonical({}))


def read(source: Path, **reading: Unpack[Reading]) -> Chain:
    """The chain in a file of any format that the command line takes, or `model:NAME` with its parameters in `set`."""
    options = checked(reading, Reading)
    if _native.is_deck(source, options):
        return _Deck(str(source), options)
    native = _native.read(source, options)
    if native.is_described() and (path := pathlib.Path(source)).is_file():
        return _Model(path.read_bytes(), options, native)
    return Chain._of(native)


class _Model(Chain):
    """A PRISM model, which is pickled as its text so that its labels and conditions still name states."""

    def __init__(self, text: bytes, options: dict[str, Any], native: _native.Chain | None = None) -> None:
        self._text, self._options, self._chain = text, options, native or _native.read(text, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Model, (self._text, self._options)


class _Deck(Chain):
    """A shuffle, whose orders are listed only when a question needs them."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self._name, self._options = name, options

    def __getattr__(self, name: str) -> _native.Chain:
        if name != "_chain":
            raise AttributeError(name)
        self._chain = _native.read(self._name, self._options)
        return self._chain

    def _repr_svg_(self) -> None:
        return None

    def __repr__(self) -> str:
        return f"<Chain {self._name} of {self._options['set']['cards']} cards>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _Deck, (self._name, self._options)

    @property
    def _deck(self) -> tuple[str, dict[str, Any]]:  # type: ignore[override]
        return self._name, self._options


def _restore_rows(values: Any, columns: Any, starts: Any, states: list[Hashable]) -> Chain:
    return Chain._of(_native.restore_rows(values, columns, starts, states))


def _restore(floats: bytes | None, fractions: bytes | None, states: list[Hashable]) -> Chain:
    return Chain._of(_native.restore_chain(floats, fractions, states))

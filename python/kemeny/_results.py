"""The results of the commands. Their attributes are the JSON keys that the manual lists."""

from __future__ import annotations

import inspect
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ._errors import KemenyError
from ._figures import Figure, Figures, Record, Table
from ._options import Path

if TYPE_CHECKING:
    from . import _native


_ABSENT = object()


class _Field:
    """Reads a value and keeps it. Declaring one saves the failed look-up that comes before `__getattr__`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, result: Result | None, owner: type) -> Any:
        if result is None:
            return self
        if (value := result._answer.find(self._name, _ABSENT)) is _ABSENT:
            known = ", ".join(result._answer.keys())
            raise AttributeError(f"this {owner.__name__} has no '{self._name}'; it has {known}")
        # The bound grows as more figures are computed.
        if self._name != "accuracy":
            setattr(result, self._name, value)
        return value


class Picture(str):
    """An SVG document, which a notebook shows."""

    def _repr_svg_(self) -> str:
        return str(self)


class Result:
    """Named values, each computed when first read. Printing it gives the command's summary."""

    def __init__(self, answer: _native.Answer) -> None:
        self._answer = answer

    def __init_subclass__(cls) -> None:
        for name in inspect.get_annotations(cls):
            setattr(cls, name, _Field(name))

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_":
            raise AttributeError(name)
        return _Field(name).__get__(self, type(self))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._answer.keys()})

    def to_json(self) -> str:
        """What the command prints with `--json`."""
        return self._answer.json()

    def plot(self, output: Path | None = None) -> Picture:
        """The pictures that `--plot` draws. They show in a notebook, and are saved to `output` if it is given."""
        return Picture(self._answer.drawn(output, None))

    def report(self, output: Path) -> None:
        """Writes the page that `--report` does."""
        self._answer.drawn(output, f"result.report({str(output)!r})  # in Python")

    def _repr_html_(self) -> str | None:
        try:
            return self._answer.html()
        except KemenyError:
            return None

    def __repr__(self) -> str:
        try:
            return self._answer.text().rstrip()
        except KemenyError as error:
            return f"<{type(self).__name__}: {error}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_answer": _StoredAnswer(self._answer)}


class _StoredAnswer:
    """Stands in for the native answer once a result has been pickled."""

    def __init__(self, answer: _native.Answer) -> None:
        names = answer.listed()
        values = {name: answer.get(name) for name in names}
        if values.get("unique"):
            values["distribution"] = answer.get("distribution")
        self.get, self.find, self.keys, self.listed = values.get, values.get, list(values).copy, names.copy
        self.text, self.json, self.html = answer.text().__str__, answer.json().__str__, answer.html().__str__

    def drawn(self, *_: object) -> str:
        raise KemenyError("a pickled result keeps its figures and not its pictures; plot it before pickling")


class Classes(Result):
    """The communicating classes, from `Chain.classes`."""

    irreducible: bool
    ergodic: bool
    classes: list[Record]
    absorbing: list[Hashable]
    canonical_order: list[Hashable]


class Stationary(Result):
    """The long run, from `Chain.stationary`. `distribution` raises where there are several: see `distributions`."""

    distribution: Figures
    distributions: list[Figures]
    unique: bool
    return_time: Figures
    reversible: bool
    entropy_rate: Figure
    long_run: Figures
    mean_reward: Figure
    kemeny_constant: Figure
    accuracy: Record


class Forecast(Result):
    """Where the chain is after some steps, from `Chain.forecast`."""

    distribution: Figures
    matrix: Table
    probability: Figure
    accuracy: Record


class Hitting(Result):
    """Whether and when a set is reached, from `Chain.hit`."""

    probability: Figures
    mean: Figures
    variance: Figures
    conditional_mean: Figures
    reward: Figures
    from_start: Record
    first_passage: NDArray[Any]
    quantiles: Record
    mean_visits: Figures
    visit_law: NDArray[Any]
    accuracy: Record


class Absorption(Result):
    """Which closed class the chain ends in, and when, from `Chain.absorb`."""

    probability: Table
    mean: Figures
    variance: Figures
    reward: Figures
    visits: Figures
    from_start: Record
    accuracy: Record


class Overview(Classes, Stationary, Absorption):
    """The figures that suit a chain of its kind, from `Chain.analyze`."""

    states: int
    transitions: int


class Simulation(Result):
    """Estimates from paths, from `Chain.simulate` with `summary=True`."""

    occupation: Record
    mean_reward: Record | None
    stopped: Record | None
    stopping_time: Record | None
    no_errors_because: str | None
    seed: int


class Score(Result):
    """How likely some sequences are, from `Chain.score`."""

    transitions: Figure
    impossible: Figure
    left_out: Figure
    log_likelihood: float
    sequences: Record


class Mixing(Result):
    """How soon the chain forgets its start, from `Chain.mixing`."""

    mixing_time: Figure
    worst_start: Hashable
    mixing_time_bounds: Record | None
    relaxation_time: Figure
    spectral_gap: Figure
    eigenvalues: Record | None
    doeblin_steps: Figure
    positive_power: Figure
    distance: Figure
    curve: Record


class Coupling(Result):
    """When two copies meet, from `Chain.couple`."""

    mean: Figure
    apart: Figure
    meeting_law: list[Figure]


class Martingale(Result):
    """Whether values make a fair game, from `Chain.martingale`."""

    kind: str | None
    drift: Figures | None
    stopped_value: Figures
    stop_probability: Figures


class Samples(Result):
    """Estimates with their diagnostics. `draws` is shaped (chain, draw, ...), if they were kept."""

    estimates: Record
    marginals: list[list[Record]]
    variables: list[Record]
    p_value: Record
    observed: float
    best: Record
    converged: bool
    seed: int

    def __init__(self, answer: _native.Answer, draws: NDArray[Any] | None) -> None:
        super().__init__(answer)
        self.draws = draws


class Count(Result):
    """The size of a state space."""

    log10_count: Record
    count: Figure
    converged: bool


class Checked(Result):
    """A model's properties, from `check`. Each of `results` has a `name` and a `value`."""

    states: int
    transitions: int
    results: list[Record]

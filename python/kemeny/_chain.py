"""The chain, and the questions that it answers."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _cluster, _data, _inputs, _native
from ._errors import InputError
from ._figures import Table
from ._options import DataOptions, Path, Reading, Rules, Settings, States, Values, checked
from ._results import (
    Absorption,
    Checked,
    Classes,
    Coupling,
    Forecast,
    Hitting,
    Martingale,
    Mixing,
    Overview,
    Picture,
    Result,
    Score,
    Simulation,
    Stationary,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

State = TypeVar("State", bound=Hashable)


class Chain:
    """A finite Markov chain, in which a row is the state left.

    `matrix` is an array, nested lists, a SciPy sparse array, a pandas or Polars frame (a matrix, or the columns from,
    to and probability), a dict of dicts, or a networkx graph. `states` labels an array's rows, or orders the labels
    that the others bring. A matrix that holds a `Fraction` is exact.

    Every analysis also takes `exact`, `method`, `tolerance` and `threads`.

    >>> chain = Chain([[0.75, 0.25], [0.5, 0.5]], states=["dry", "wet"])
    >>> chain.stationary(exact=True).distribution["dry"]
    Fraction(2, 3)
    """

    __slots__ = ("_chain",)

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
        return cls._of(_native.explore(start, step, checked(rules, Rules, limit=limit)))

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
        return _restore, (*self._chain.saved(), self.states)

    def plot(self, output: Path | None = None) -> Picture:
        """The state diagram and the matrix. They show in a notebook, and are saved to `output` if it is given."""
        return Picture(_native.ask(self._chain, "plot", {}).drawn(output, None))

    def _repr_svg_(self) -> str | None:
        return self.plot() if len(self) <= 100_000 else None

    def _ask(self, command: str, settings: Settings, **question: Any) -> _native.Answer:
        options = checked(settings, Settings, **question)
        if options.get("executor") is not None:
            options = _cluster.with_drawn(self, command, options)
        return _native.ask(self._chain, command, options)

    def analyze(self, **settings: Unpack[Settings]) -> Overview:
        """What kind of chain this is, and the figures that matter for that kind."""
        return Overview(self._ask("analyze", settings))

    def classes(self, **settings: Unpack[Settings]) -> Classes:
        """The communicating classes, closed or transient, with their periods."""
        return Classes(self._ask("classes", settings))

    def stationary(
        self,
        *,
        start: Hashable = None,
        initial: Values | None = None,
        reward: Values | None = None,
        cycle: Hashable = None,
        kemeny: bool = False,
        **settings: Unpack[Settings],
    ) -> Stationary:
        """The long run. A start adds `long_run`, `reward` adds `mean_reward`, and `cycle` adds `visits_per_cycle`."""
        if start is initial is reward is cycle is None and not (kemeny or settings):
            return Stationary(_native.ask(self._chain, "stationary", {}))
        return Stationary(
            self._ask("stationary", settings, start=start, initial=initial, reward=reward, cycle=cycle, kemeny=kemeny)
        )

    def forecast(
        self,
        steps: int | None = None,
        *,
        start: Hashable = None,
        initial: Values | None = None,
        path: Sequence[Hashable] | None = None,
        then: Sequence[Chain] = (),
        **settings: Unpack[Settings],
    ) -> Forecast:
        """The `distribution` after `steps` from a start, the `matrix` without one, or the `probability` of a `path`.

        The chains in `then` apply in turn after this one, over and over.
        """
        others = [other._chain for other in then]
        return Forecast(
            self._ask("forecast", settings, steps=steps, start=start, initial=initial, path=path, then=others)
        )

    def hit(
        self,
        target: States,
        *,
        avoid: States = None,
        returning: bool = False,
        reward: Values | None = None,
        start: Hashable = None,
        initial: Values | None = None,
        horizon: int | None = None,
        quantile: float | Iterable[Any] = (),
        visits: int | None = None,
        **settings: Unpack[Settings],
    ) -> Hitting:
        """Whether and when the chain reaches `target`, before `avoid`; counted from step 1 if `returning`.

        With a start, `horizon` adds `first_passage`, `quantile` adds `quantiles`, and `visits` adds `visit_law`.
        """
        levels = quantile if isinstance(quantile, Iterable) and not isinstance(quantile, str) else [quantile]
        passage = {"target": target, "avoid": avoid, "returning": returning, "reward": reward}
        laws = {"horizon": horizon, "quantile": [str(level) for level in levels], "visits": visits}
        return Hitting(self._ask("hit", settings, start=start, initial=initial, **passage, **laws))

    def absorb(
        self,
        *,
        start: Hashable = None,
        initial: Values | None = None,
        reward: Values | None = None,
        **settings: Unpack[Settings],
    ) -> Absorption:
        """Which closed class the chain ends in, and when. A start adds `visits` and `from_start`."""
        return Absorption(self._ask("absorb", settings, start=start, initial=initial, reward=reward))

    def mixing(
        self,
        epsilon: Any = 0.25,
        *,
        at: int | None = None,
        start: Hashable = None,
        initial: Values | None = None,
        curve: bool = False,
        **settings: Unpack[Settings],
    ) -> Mixing:
        """How soon the chain is within `epsilon` of its limit, from a start or the worst one. `at` adds `distance`."""
        return Mixing(self._ask("mixing", settings, epsilon=epsilon, at=at, start=start, initial=initial, curve=curve))

    def couple(
        self,
        start: Hashable,
        other: Hashable,
        *,
        at: int | None = None,
        horizon: int | None = None,
        **settings: Unpack[Settings],
    ) -> Coupling:
        """When two independent copies first meet. `at` adds `apart`, and `horizon` adds `meeting_law`."""
        return Coupling(self._ask("couple", settings, start=start, other=other, at=at, horizon=horizon))

    def martingale(
        self, values: Values | None = None, *, stop: States = None, **settings: Unpack[Settings]
    ) -> Martingale:
        """Whether `values`, or else the labels, make a fair game, and their mean at `stop`.

        Values for only some states are a boundary, and `stopped_value` is their harmonic function.
        """
        return Martingale(self._ask("martingale", settings, values=values, stop=stop))

    def conditioned(self, target: States, *, avoid: States = None, **settings: Unpack[Settings]) -> Chain:
        """The chain given that it reaches `target` before `avoid` (Doob's transform)."""
        return self._of(self._chain.conditioned(checked(settings, Settings, target=target, avoid=avoid)))

    def simulate(
        self,
        steps: int,
        *,
        start: Hashable = None,
        initial: Values | None = None,
        paths: int = 1,
        until: States = None,
        rule: Callable[[list[Hashable]], bool] | None = None,
        then: Sequence[Chain] = (),
        summary: bool = False,
        reward: Values | None = None,
        output: Path | None = None,
        **settings: Unpack[Settings],
    ) -> Any:
        """Paths, as state indices of shape (paths, steps + 1). One that reaches a state in `until` stays there.

        With `summary`, the result is a `Simulation` of estimates instead. With `rule`, it is a list of labels for each
        path, which ends once `rule(past)` holds. With `output`, the paths are written there as CSV.
        """
        if (rule is not None) + summary + (output is not None) > 1:
            raise InputError("give only one of rule=, summary= and output=")
        if reward is not None and not summary:
            raise InputError("reward= needs summary=True")
        question = {"start": start, "initial": initial, "until": until, "rule": rule, "reward": reward}
        work = {"steps": steps, "paths": paths, "summary": summary, "output": output, "then": [c._chain for c in then]}
        options = checked(settings, Settings, **question, **work)
        if options.get("executor") is not None:
            return _cluster.simulate(self, then, options)
        found = _native.simulate(self._chain, options)
        return Simulation(found) if summary else found

    def score(self, data: Any, **options: Unpack[DataOptions]) -> Score:
        """The log-likelihood of sequences under this chain, together and one by one.

        `data` is as for `fit`. A fitted chain reads it with its own order, lag, ends and absorbing states.
        """
        reading = checked(options, DataOptions, group_each=True)
        plan = {} if reading.get("counts") else self._chain.plan()
        return Score(_data.count(data, {**plan, **reading}).score(self._chain, {}))

    def reversed(self, **settings: Unpack[Settings]) -> Chain:
        """The stationary chain seen backwards in time."""
        return self._of(self._chain.reversed(checked(settings, Settings)))

    def canonical(self) -> Chain:
        """The same chain with the closed classes first, so that its matrix is block triangular."""
        return self._of(self._chain.canonical({}))

    def convert(self, output: Path, *, shape: Literal["matrix", "edges"] | None = None) -> None:
        """Writes the chain in the format that the file's extension gives."""
        self._chain.write(output, {"shape": shape})


def read(source: Path, **reading: Unpack[Reading]) -> Chain:
    """The chain in a file of any format that the command line takes, or `model:NAME` with its parameters in `set`."""
    options = checked(reading, Reading)
    if str(source).startswith("model:") and _native.deck_mixing(str(source), options):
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

    def _ask(self, command: str, settings: Settings, **question: Any) -> _native.Answer:
        is_closed_form = command == "mixing" and question["start"] is question["initial"] is None
        answer = is_closed_form and _native.deck_mixing(
            self._name, {**self._options, **checked(settings, Settings, **question)}
        )
        return answer or super()._ask(command, settings, **question)


def check(
    model: Path,
    properties: Path | None = None,
    *,
    property: str | Sequence[str] = (),
    set: dict[str, Any] | None = None,
    **settings: Unpack[Settings],
) -> Checked:
    """Builds a PRISM model with the constants in `set`, and answers a file of `properties` and each `property`."""
    if isinstance(properties, str) and "[" in properties:
        raise InputError("properties is a file's name; give a property's text as property=")
    texts = [property] if isinstance(property, str) else list(property)
    return Checked(_native.check(model, checked(settings, Settings, properties=properties, property=texts, set=set)))


def models() -> Result:
    """The named chains that `read` takes."""
    return Result(_native.ask_alone("models", {}))


def distance(first: Values, second: Values, *, exact: bool = False) -> Any:
    """The total variation distance between two laws, given by label or in order."""
    laws = [_inputs.by_label(first), _inputs.by_label(second)]
    options = {"states": list(laws[0] | laws[1]), "first": laws[0], "second": laws[1], "exact": exact}
    return _native.ask_alone("distance", options).get("distance")


def _restore(floats: bytes | None, fractions: bytes | None, states: list[Hashable]) -> Chain:
    return Chain._of(_native.restore_chain(floats, fractions, states))

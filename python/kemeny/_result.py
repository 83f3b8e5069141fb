"""What all results have in common."""

from __future__ import annotations

from functools import partial
from typing import Any

from . import _native
from ._errors import KemenyError
from ._types import Path


class _Key(_native.Key):
    def __init__(self, name: str, meaning: str, needs: str) -> None:
        self.__doc__ = f"{meaning} It needs {needs}." if needs else meaning
        self._name, self._needs = name, needs

    def slowly(self, result: Result) -> Any:
        """The value of a pickled result, or else an error that says what would bring the value."""
        names = result._answer.keys()
        if self._name in names:
            return result._answer.get(self._name)
        reason = f"it needs {self._needs}" if self._needs else f"it has {', '.join(names)}"
        raise AttributeError(f"this {type(result).__name__} has no '{self._name}'; {reason}")


def key(name: str, meaning: str, needs: str = "") -> Any:
    """An attribute whose value is read from the answer when it is first wanted."""
    return _Key(name, meaning, needs)


class Picture(str):
    """An SVG document, which a notebook shows."""

    def _repr_svg_(self) -> str:
        return str(self)


class Result:
    """Named values, each computed when first read. Printing it gives the command's summary."""

    def __init__(self, answer: _native.Answer) -> None:
        self._answer = answer

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        # A declared key that is absent comes here too, and says what would bring it.
        found = getattr(type(self), name, None)
        return (found if isinstance(found, _Key) else _Key(name, "", "")).slowly(self)

    def __dir__(self) -> list[str]:
        methods = [name for name in super().__dir__() if not isinstance(getattr(type(self), name, None), _Key)]
        return sorted({*methods, *self._answer.keys()})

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
        is_stored = isinstance(self._answer, _StoredAnswer)
        return self.__dict__ if is_stored else {**self.__dict__, "_answer": _StoredAnswer(self._answer)}


class _StoredAnswer:
    """Stands in for the native answer once a result has been pickled."""

    def __init__(self, answer: _native.Answer) -> None:
        values = {name: answer.get(name) for name in answer.stored()}
        self.get, self.keys = values.get, list(values).copy
        # Each rendering is kept as a function that gives it, as the native answer has.
        self.text = partial(str, answer.text())
        self.json = partial(str, answer.json())
        self.html = partial(str, answer.html())

    def drawn(self, *_: object) -> str:
        raise KemenyError("a pickled result keeps its figures and not its pictures; plot it before pickling")

"""The faults that a sighting can be given, each in words and as what happens instead."""

from __future__ import annotations

import functools
import reprlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..objects import class_of
from .variants import Stray, Variants

Faults = Iterator[tuple[str, Callable[[], Any]]]


class Spoilers:
    def __init__(self, hints: Sequence[Any]) -> None:
        self._variants = Variants(hints)
        self._minds_warnings = "filterwarnings" in hints or "simplefilter" in hints

    def of_value(self, value: Any) -> Faults:
        for other in self._variants.of(value):
            yield f"gives {show(other)} instead of {show(value)}", giving(other)

    def of_result(self, value: Any) -> Faults:
        yield "raises an unexpected error", raising(Stray())
        if self._minds_warnings:
            yield "warns", lambda: warnings.warn("stray", DeprecationWarning, stacklevel=1) or value
        yield from self.of_value(value)

    def of_error(self, error: BaseException) -> Faults:
        yield "raises nothing", giving(None)
        for other in self._variants.of_error(error):
            yield f"raises {show(other)} instead of {show(error)}", raising(other)

    def of_filling(self, container: Any) -> Faults:
        def refill(other: Any) -> None:
            container.clear()
            getattr(container, "extend" if hasattr(container, "extend") else "update")(other)

        for other in self._variants.of(container, depth=1):
            yield f"holds {show(other)} instead of {show(container)}", functools.partial(refill, other)

    def of_check(self) -> Faults:
        yield "fails", raising(AssertionError())


def giving(value: Any) -> Callable[[], Any]:
    return lambda: value


def raising(error: BaseException) -> Callable[[], Any]:
    def throw() -> Any:
        raise error

    return throw


class _Shower(reprlib.Repr):
    def repr1(self, x: Any, level: int) -> str:
        """Never by the project's own `__repr__`, which may have effects."""
        kind = class_of(x)
        if isinstance(x, BaseException):
            return f"{kind.__name__}({', '.join(self.repr1(each, level - 1) for each in x.args)})"
        is_plain = kind.__module__ in ("builtins", "decimal", "datetime") and "__repr__" in vars(kind)
        text = super().repr1(x, level) if is_plain else "<"
        return f"<{kind.__name__}>" if text.startswith("<") else text


show = _Shower().repr

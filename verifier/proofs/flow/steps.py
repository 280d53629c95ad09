"""A body as a graph in which each step names what follows it, so that its layout no longer shows."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, cast

from verifier.proofs.flow.variables import is_free_to_rename, tokens_in

Kind = Literal[
    "again",  # starts the next turn of the labelled loop
    "assign",
    "augment",
    "branch",
    "do",
    "end",  # of a `finally` block
    "except",
    "finally",
    "for",
    "leave",  # the labelled `try` or `with`
    "loop",
    "match",
    "other",
    "raise",
    "return",
    "try",
    "with",
]


@dataclass(frozen=True)
class Frame:
    """Where a step stands."""

    returning: Callable[[ast.expr], Step]
    breaking: Step | None = None
    continuing: Step | None = None
    protected: bool = False  # within `try` or `with`
    observed: frozenset[str] | None = frozenset()  # read if an exception is raised; None for every variable
    inlining: tuple[str, ...] = ()  # the calls being expanded, outermost first

    def observes(self, token: str) -> bool:
        return self.observed is None or token in self.observed


@dataclass(frozen=True, eq=False)
class Step:
    kind: Kind
    frame: Frame
    value: ast.expr | None = None  # evaluated first, and once
    rest: tuple[ast.AST | str | None, ...] = ()  # targets, labels and whatever else tells steps apart
    nexts: tuple[Step, ...] = ()
    live: frozenset[str] = field(default=frozenset())  # the variables whose present value may yet be read

    @property
    def stores(self) -> frozenset[str]:
        return tokens_in(self._nodes, stored=True)

    @property
    def live_after_value(self) -> frozenset[str]:
        first, *others = [step.live for step in self.nexts] or [frozenset[str]()]
        overwritten = self.stores if self.kind in ("assign", "for", "with", "except") else frozenset[str]()
        updated = self.stores if self.kind in ("augment", "other") else frozenset[str]()
        return tokens_in(self._nodes, stored=False).union(first - overwritten, updated, *others)

    @property
    def _nodes(self) -> list[ast.AST]:
        return [part for part in self.rest if isinstance(part, ast.AST)]


def step(
    kind: Kind,
    frame: Frame,
    value: ast.expr | None = None,
    rest: Sequence[ast.AST | str | None] = (),
    nexts: Sequence[Step] = (),
) -> Step:
    live = Step(kind, frame, value, tuple(rest), tuple(nexts)).live_after_value | tokens_in([value], False)
    return Step(kind, frame, value, tuple(rest), tuple(nexts), live)


def are_same(first: Step, second: Step) -> bool:
    """Whether two graphs are equal but for a one-to-one renaming of variables and labels."""
    naming = _Naming()
    pending, seen = [(first, second)], set[tuple[Step, Step]]()
    while pending:
        one, other = pair = pending.pop()
        if pair not in seen:
            seen.add(pair)
            if (one.kind, len(one.nexts)) != (other.kind, len(other.nexts)):
                return False
            if not naming.match([one.value, *one.rest], [other.value, *other.rest]):
                return False
            pending += zip(one.nexts, other.nexts, strict=True)
    return True


class _Naming:
    def __init__(self) -> None:
        self._forth: dict[str, str] = {}
        self._back: dict[str, str] = {}

    def match(self, one: object, other: object) -> bool:
        if type(one) is not type(other):
            return False
        if isinstance(one, ast.Constant):
            return repr(one.value) == repr(cast("ast.Constant", other).value)
        if isinstance(one, ast.AST):
            return all(self.match(getattr(one, f, None), getattr(other, f, None)) for f in one._fields)
        if isinstance(one, str) and isinstance(other, str) and all(map(is_free_to_rename, (one, other))):
            return self._forth.setdefault(one, other) == other and self._back.setdefault(other, one) == one
        if isinstance(one, list):
            left, right = cast("list[object]", one), cast("list[object]", other)
            return len(left) == len(right) and all(map(self.match, left, right, strict=False))
        return one == other

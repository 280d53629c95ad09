"""What to watch, or to alter, in the code while tests run."""

import ast
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from verifier.suite.inside.trees import Address


class Watch(StrEnum):
    RUN = "run"  # a statement starts, or an expression is evaluated
    TRUE = "true"  # of a condition
    FALSE = "false"
    ENTER = "enter"  # a function's body starts


@dataclass(frozen=True)
class Mark:
    path: str
    address: Address
    watch: Watch = Watch.RUN


@dataclass(frozen=True)
class Edit:
    """Puts `nodes` at the address. In a list they take the place of `replaced` items."""

    path: str
    address: Address
    nodes: tuple[ast.AST, ...]
    replaced: int = 1


Pattern = tuple[str | None, ...]  # a sighting's key, with None for a part that may be anything


@dataclass(frozen=True)
class Observation:
    """For test files that call the observer: watch what passes between them and the product, or spoil it."""

    test_side: tuple[str, ...]  # all other files are the product
    hints: tuple[str | float, ...] | None = None  # to aim faults with; None to watch only lines and checks
    fault: tuple[Pattern, int] | None = None  # where, and which of that sighting's faults


@dataclass(frozen=True)
class Plan:
    only: Sequence[str] | None = None  # ids of tests or of what holds them; None for the whole suite
    without: Collection[str] = ()
    marks: Collection[Mark] = ()
    anonymous_marks: Collection[Mark] = ()  # cheaper: only the first to run each is recorded
    edits: Sequence[Edit] = ()  # addresses of marks are those after the edits
    watched_files: Collection[str] = ()
    observation: Observation | None = None
    replay: Mapping[str, object] | None = None  # the brief for `inside.replay`
    collect_only: bool = False
    first_failure: bool = False  # run `only` in its order, and stop at a failure
    carry_on: bool = True  # pytest exits 0 despite failed tests, which are in the results
    standing: bool = False  # as the project's settings define the suite, whatever the caller passed
    census: Collection[str] | None = None  # record what tests need, and count the uses of these needs
    tolerated: Collection[str] | None = None  # stop at the first failure of any other test
    backwards: bool = False
    shard: tuple[int, int] | None = None  # which, counted from 1, of how many
    jobs: int | None = None  # xdist's workers, where the project has it; None for its own setting
    usual_seconds: Mapping[str, float] = field(
        default_factory=dict[str, float]
    )  # by test; tightens its limit

"""What the audit knows of one file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

COMPUTED = "?"  # a base or a decorator that is no dotted name
ANY_GLOBAL, ANY_MEMBER, ANY_OWN = "globals()", "getattr()", "getattr(self)"


class Kind(StrEnum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    METHOD = "method"
    VARIABLE = "variable"


@dataclass(slots=True)
class Definition:
    """All the bindings of one module-level name or member, and what their code refers to, with a line."""

    name: str  # dotted from the top of the file; empty for the module's own statements
    kind: Kind
    line: int
    size: int = 0  # lines
    decorators: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    metaclass: str = ""
    has_docstring: bool = False
    is_in_block: bool = False  # under an `if` or a `try` of the module
    acts: bool = False  # evaluating its value may have an effect
    is_container: bool = False  # its value is a list, a dict or a set
    # Dotted expressions that start at a global, or at an import within a function, which is `name@line`.
    chains: dict[str, int] = field(default_factory=dict[str, int])
    needs: set[str] = field(default_factory=set[str])  # their first words, unless only annotations have them
    own: dict[str, int] = field(default_factory=dict[str, int])  # attributes of `self`, `cls` and `super()`
    attributes: dict[str, int] = field(default_factory=dict[str, int])  # of anything else
    words: set[str] = field(default_factory=set[str])  # in strings; `visit_*` for part of a computed name
    lookups: set[str] = field(default_factory=set[str])  # by a wholly computed name
    mixed: set[str] = field(default_factory=set[str])  # the last words of the bases of classes within it
    changes: set[str] = field(default_factory=set[str])  # the globals that it rebinds or alters


class Fetch(NamedTuple):
    """One name of an import statement."""

    bound: str  # as the start of a chain
    module: str
    member: str
    level: int
    line: int
    owner: int  # the number of its definition
    is_aliased: bool
    at_load: bool  # as opposed to in a function, lazily or for type checkers
    is_offered: bool  # written as a re-export, or excused by `noqa`
    is_guarded: bool


class Measure(NamedTuple):
    name: str
    line: int
    end: int
    statements: int
    depth: int
    complexity: int  # cognitive
    flattens: bool  # a guard clause would take a level off its deepest part
    piece: tuple[int, int] | None  # the lines that are best extracted


class Fingerprint(NamedTuple):
    name: str
    line: int
    end: int
    size: int  # lines of code in its body
    text: bytes  # equal for bodies that differ only in layout and comments
    shape: bytes  # equal whatever their locals are called and their literals hold
    shingles: bytes  # an array of the hashes of its short runs of tokens


class Statement(NamedTuple):
    shape: bytes
    text: bytes
    line: int
    end: int
    weight: int  # tokens; none for what is the same everywhere, such as `self.name = name`
    returns: bool  # somewhere within
    is_bound: bool  # it yields, or jumps to a loop around it
    is_last: bool  # control never gets past it


class Block(NamedTuple):
    owner: str
    in_function: bool
    statements: list[Statement]


class Facts(NamedTuple):
    fault: str = ""  # why it cannot be read
    lines: int = 0
    purpose: str = ""
    definitions: Sequence[Definition] = ()
    imports: Sequence[Fetch] = ()
    listed: tuple[str, ...] | None = None  # `__all__`
    measures: Sequence[Measure] = ()
    fingerprints: Sequence[Fingerprint] = ()
    blocks: Sequence[Block] = ()
    silenced: Mapping[int, tuple[str, ...]] = {}  # codes by line; line 0 is the whole file
    is_generated: bool = False
    is_script: bool = False

    def names_read(self) -> set[str]:
        return {chain.partition(".")[0] for each in self.definitions for chain in each.chains}

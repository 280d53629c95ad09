"""Nodes that know their file, their address and what they are part of."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from typing import Any, cast

from verifier.names.scopes import Definition, Function
from verifier.names.source import Source
from verifier.suite.inside.trees import Address
from verifier.suite.plan import Edit, Mark, Watch

BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
# Fields that do not alter what runs. Annotations that something reads are compared on their own.
SILENT = frozenset({"ctx", "kind", "type_comment", "annotation", "returns", "type_params", "simple"})
_LONGEST_QUOTE = 60


@dataclass(frozen=True, eq=False)
class Version:
    """One side of a changed Python file."""

    path: str
    source: Source
    is_base: bool

    @cached_property
    def lines(self) -> list[str]:
        return decode_source(self.source.content).split("\n")

    @property
    def root(self) -> Part:
        return Part(self, self.source.tree, (), None)


@dataclass(frozen=True)
class Part:
    version: Version
    node: Any = field(compare=False)
    address: Address
    parent: Part | None = field(compare=False)

    def child(self, name: str, index: int | None = None) -> Part:
        value = getattr(self.node, name)
        if index is None:
            return Part(self.version, value, (*self.address, name), self)
        return Part(self.version, value[index], (*self.address, name, index), self)

    def field(self, name: str) -> list[Part]:
        """The nodes in one field, whether it holds none, one or a list."""
        value = getattr(self.node, name, None)
        if isinstance(value, list):
            items = enumerate(cast("list[object]", value))
            return [self.child(name, index) for index, item in items if isinstance(item, ast.AST)]
        return [self.child(name)] if isinstance(value, ast.AST) else []

    def children(self) -> Iterator[Part]:
        """Without the statements inside a compound statement."""
        for name in header_fields(self.node):
            yield from self.field(name)

    def walk(self) -> Iterator[Part]:
        pending: list[Part] = [self]
        while pending:
            yield (part := pending.pop())
            pending += reversed(list(part.children()))

    def clauses(self) -> Iterator[Part]:
        """Every statement, handler and case inside, however deep."""
        for block in BLOCKS:
            for inner in self.field(block):
                yield inner
                yield from inner.clauses()

    def outwards(self) -> Iterator[Part]:
        part = self
        while part:
            yield part
            part = part.parent

    @property
    def role(self) -> str:
        """The field of its parent that holds it."""
        return next((step for step in reversed(self.address) if isinstance(step, str)), "")

    @property
    def is_condition(self) -> bool:
        return self.role in ("test", "ifs", "guard")

    @property
    def statement(self) -> Part:
        return next((part for part in self.outwards() if is_clause(part.node)), self)

    @property
    def function(self) -> Part | None:
        """The innermost `def` whose body holds this."""
        for part in self.outwards():
            if part.parent and part.role == "body" and is_function(part.parent.node):
                return part.parent
        return None

    @property
    def scope_name(self) -> str:
        return ".".join(reversed([part.node.name for part in self.outwards() if is_definition(part.node)]))

    @property
    def placed(self) -> Any:
        """The nearest node that has a position."""
        inner = self.node.pattern if isinstance(self.node, ast.match_case) else self.node
        nodes = (inner, *(part.node for part in self.outwards()))
        return next((node for node in nodes if hasattr(node, "lineno")), None)

    @property
    def line(self) -> int:
        return getattr(self.placed, "lineno", 1)

    @property
    def lines(self) -> range:
        """Of a compound statement, only its header."""
        inner = (part.node for part in self.walk() if not is_compound(part.node))
        last = max((getattr(node, "end_lineno", 0) or 0 for node in inner), default=0)
        decorators = getattr(self.node, "decorator_list", ())
        return range(min([self.line, *(node.lineno for node in decorators)]), max(last, self.line) + 1)

    @property
    def columns(self) -> tuple[int, int] | None:
        if (node := self.placed) is None:
            return None
        text = self.version.lines[self.line - 1].encode()
        end = node.end_col_offset if node.end_lineno == node.lineno else len(text)
        return len(text[: node.col_offset].decode(errors="ignore")), len(text[:end].decode(errors="ignore"))

    def mark(self, watch: Watch = Watch.RUN) -> Mark:
        return Mark(self.version.path, self.address, watch)

    def replaced_by(self, *nodes: ast.AST) -> Edit:
        return Edit(self.version.path, self.address, nodes)


def is_function(node: object) -> bool:
    return isinstance(node, Function)


def is_definition(node: object) -> bool:
    return isinstance(node, Definition)


def is_clause(node: object) -> bool:
    return isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case)


def is_jump(node: object) -> bool:
    return isinstance(node, ast.Return | ast.Raise | ast.Continue | ast.Break)


def is_compound(node: object) -> bool:
    return is_clause(node) and (hasattr(node, "body") or hasattr(node, "cases"))


def header_fields(node: ast.AST) -> list[str]:
    skipped = SILENT.union(BLOCKS) if is_clause(node) else SILENT
    return [name for name in node._fields if name not in skipped]


def altered(node: Any, **fields: object) -> Any:
    """A shallow copy with other values in these fields."""
    twin: Any = ast.AST.__new__(node.__class__)
    twin.__dict__.update(node.__dict__, **fields)
    return twin


def quote(node: ast.AST) -> str:
    """Code for a message: its first line, shortened."""
    text = re.sub(r":$", "", ast.unparse(node).strip().partition("\n")[0])
    return f"`{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + '...'}`"

"""What one Python file says, worked out on demand. It does not depend on where the file lies."""

import ast
import codecs
import copy
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Any

from verifier.names.imports import Circumstances, Import, imports_in, statements
from verifier.names.scopes import Definition, Function, Scopes, children, defined_by


def parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    """Each node's parent, breadth first."""
    parents: dict[ast.AST, ast.AST] = {}
    nodes = [tree]
    for node in nodes:
        for child in children(node):
            parents[child] = node
            if child._fields:
                nodes.append(child)
    return parents


class Source:
    def __init__(self, content: bytes, tree: ast.Module) -> None:
        self.content = content
        self.tree = tree

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.tree)

    @cached_property
    def outline(self) -> Source:
        """Without the bodies of the functions that cannot bind a global, which are most of a file."""
        return Source(self.content, self._outlined(self.tree))

    def _outlined[Node: ast.AST](self, node: Node) -> Node:
        outlined: Any = copy.copy(node)
        if not isinstance(node, Function):
            body: list[ast.stmt] = outlined.body
            outlined.body = [self._outlined(each) if isinstance(each, Definition) else each for each in body]
        elif b"global" not in self.content[self.offset(node.lineno) : self.offset(outlined.end_lineno + 1)]:
            outlined.body = []
        return outlined

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return parents_in(self.tree)

    def nodes[Node: ast.AST](self, *kinds: type[Node]) -> list[Node]:
        return [node for kind in kinds for node in self._by_kind.get(kind, ())]

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        found: dict[type, list[Any]] = {}
        for node in self.parents:
            found.setdefault(type(node), []).append(node)
        return found

    @cached_property
    def statements(self) -> list[tuple[ast.stmt, Circumstances]]:
        return list(statements(self.tree.body, Circumstances()))

    @cached_property
    def imports(self) -> list[Import]:
        # Working out the circumstances is slow, and most definitions hold no import.
        body = [s for s in self.tree.body if not isinstance(s, Definition) or b"import" in self.text(s)]
        found = statements(body, Circumstances())
        return [each for statement, when in found for each in imports_in(statement, when, self.lazy_modules)]

    @cached_property
    def lazy_modules(self) -> list[str]:
        listing = self.definitions.get("__lazy_modules__") if b"__lazy_modules__" in self.content else None
        return [str(e.value) for e in ast.walk(listing) if isinstance(e, ast.Constant)] if listing else []

    @cached_property
    def import_of(self) -> dict[ast.AST, Import]:
        return {each.alias: each for each in self.imports}

    @cached_property
    def stars(self) -> list[Import]:
        return [each for each in self.imports if each.member == "*"]

    @cached_property
    def never_bound(self) -> set[ast.AST]:
        """Bindings that do not happen: those for type checkers alone, and annotations without a value."""
        typed = {
            node for statement, when in self.statements if when.for_typing for node in ast.walk(statement)
        }
        return typed | {s.target for s, _ in self.statements if isinstance(s, ast.AnnAssign) and not s.value}

    @property
    def has_all(self) -> bool:
        return b"__all__" in self.content and "__all__" in self.outline.scopes.module.bound

    @cached_property
    def listed(self) -> list[ast.Constant]:
        """The strings in the statements that build `__all__`."""
        strings = (node for part in self._all_parts for node in ast.walk(part))
        return [node for node in strings if isinstance(node, ast.Constant) and isinstance(node.value, str)]

    @cached_property
    def all_is_computed(self) -> bool:
        return not all(
            isinstance(part, ast.List | ast.Tuple) and all(isinstance(e, ast.Constant) for e in part.elts)
            for part in self._all_parts
        )

    def lists(self, name: str) -> bool:
        return any(string.value == name for string in self.listed)

    @cached_property
    def _all_parts(self) -> list[ast.AST]:
        parts: list[ast.AST] = []
        for each in self.scopes.variable(self.scopes.module, "__all__") if self.has_all else ():
            statement = self.statement_of(each.node)
            assigns = each.binds and isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
            parts.append(getattr(statement, "value", None) or statement if assigns else statement)
        return parts

    @cached_property
    def definitions(self) -> dict[str, ast.stmt]:
        """The plain module-level definitions, in order; of several of one name, the last."""
        return {name: statement for statement in self.tree.body for name in defined_by(statement)}

    @cached_property
    def classes(self) -> dict[str, ast.ClassDef]:
        """By dotted name, leaving out those within functions and blocks."""
        found = [(node.name, node) for node in self.tree.body if isinstance(node, ast.ClassDef)]
        for name, outer in found:
            found += [(f"{name}.{node.name}", node) for node in outer.body if isinstance(node, ast.ClassDef)]
        return dict(found)

    @cached_property
    def functions(self) -> dict[str, Function]:
        """Functions and methods by dotted name. One that repeats a name, as a setter does, gains a `'`."""
        found: dict[str, Function] = {}
        for prefix, owner in (("", self.tree), *((f"{name}.", node) for name, node in self.classes.items())):
            for node in owner.body:
                if isinstance(node, Function):
                    name = prefix + node.name
                    while name in found:
                        name += "'"
                    found[name] = node
        return found

    @cached_property
    def leading_imports(self) -> list[ast.stmt]:
        body = self.tree.body[ast.get_docstring(self.tree) is not None :]
        return list(takewhile(lambda statement: isinstance(statement, ast.Import | ast.ImportFrom), body))

    @cached_property
    def opening_imports(self) -> list[Import]:
        """The names that the leading imports fetch."""
        return [each for each in self.imports if each.statement in self.leading_imports]

    @cached_property
    def postpones_annotations(self) -> bool:
        return any(
            each.module == "__future__" and each.member == "annotations" for each in self.opening_imports
        )

    def offset(self, line: int) -> int:
        """Where a one-based line starts in `content`."""
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def span(self, node: Any) -> tuple[int, int]:
        return self.offset(node.lineno) + node.col_offset, self.offset(node.end_lineno) + node.end_col_offset

    def text(self, node: ast.AST) -> bytes:
        return self.content[slice(*self.span(node))]

    @cached_property
    def _line_starts(self) -> list[int]:
        text = self.content.removeprefix(codecs.BOM_UTF8)
        return list(accumulate(map(len, text.splitlines(True)), initial=len(self.content) - len(text)))

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def global_bindings(self, name: str) -> list[ast.AST]:
        return self.scopes.bindings(self.scopes.module, name)

    def is_for_typing(self, name: str) -> bool:
        """Whether a global is bound for type checkers alone, so that reading it raises."""
        bindings = self.global_bindings(name)
        return bool(bindings) and self.never_bound.issuperset(bindings)

    def reads_global(self, name: str) -> bool:
        return any(not each.binds for each in self.scopes.variable(self.scopes.module, name))

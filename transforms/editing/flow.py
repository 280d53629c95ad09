"""How control and values flow through a run of statements."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from verifier.names.scopes import Definition, children

Loop = ast.For | ast.AsyncFor | ast.While


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Without what lies within nested functions and classes."""
    for node in nodes:
        yield node
        if not isinstance(node, Definition | ast.Lambda):
            yield from own_nodes(children(node))


def jumps_out(nodes: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """Each `break` and `continue` whose loop lies outside them."""
    for node in nodes:
        if isinstance(node, ast.Break | ast.Continue):
            yield node
        elif not isinstance(node, Definition):
            yield from jumps_out(node.orelse if isinstance(node, Loop) else children(node))


def never_ends(block: Sequence[ast.stmt]) -> bool:
    """Whether control cannot reach what follows the block."""
    match block[-1:]:
        case [ast.Return() | ast.Raise() | ast.Break() | ast.Continue()]:
            return True
        case [ast.If(body=body, orelse=orelse)]:
            return never_ends(body) and never_ends(orelse)
        case [ast.Try(body=body, orelse=orelse, handlers=handlers)]:
            return never_ends([*body, *orelse]) and all(never_ends(each.body) for each in handlers)
        case _:
            return False


class Flow:
    """Of one variable, given by the nodes that read it and those that bind it."""

    def __init__(self, reads: Iterable[ast.AST], writes: Iterable[ast.AST]) -> None:
        self._reads, self._writes = set(reads), set(writes)

    def is_set_by(self, block: Sequence[ast.stmt]) -> bool:
        """On every path that reaches the block's end."""
        return never_ends(block) or any(map(self._sets, block))

    def is_read_first(self, block: Sequence[ast.stmt]) -> bool:
        """Whether the block may read the value that it had before."""
        for statement in block:
            if self._may_read(statement):
                return True
            if self._sets(statement):
                break
        return False

    def _sets(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.If(body=body, orelse=orelse):
                return self.is_set_by(body) and self.is_set_by(orelse)
            case ast.Try(body=body, orelse=orelse, handlers=handlers):
                return all(map(self.is_set_by, [[*body, *orelse], *(each.body for each in handlers)]))
            case ast.With(body=body) | ast.AsyncWith(body=body):
                return self._binds(statement) or self.is_set_by(body)
            case _:
                return not isinstance(statement, Loop) and self._binds(statement)

    def _binds(self, statement: ast.AST) -> bool:
        """By itself, as opposed to the blocks within it."""
        match statement:
            case ast.Assign(targets=targets):
                pass
            case ast.AnnAssign(target=one, value=ast.expr()) | ast.AugAssign(target=one):
                targets = [one]
            case ast.For(target=one) | ast.AsyncFor(target=one):
                targets = [one]
            case ast.With(items=items) | ast.AsyncWith(items=items):
                targets = [each.optional_vars for each in items if each.optional_vars]
            case ast.Import(names=targets) | ast.ImportFrom(names=targets):
                pass
            case _:
                return statement in self._writes
        return any(node in self._writes for each in targets for node in ast.walk(each))

    def _may_read(self, statement: ast.AST) -> bool:
        if isinstance(statement, Definition):
            return not self._reads.isdisjoint(ast.walk(statement))
        parts = children(statement)
        head = (each for each in parts if not isinstance(each, ast.stmt | ast.ExceptHandler | ast.match_case))
        if any(node in self._reads for each in head for node in ast.walk(each)):
            return True
        body: list[ast.stmt] = [] if self._binds(statement) else getattr(statement, "body", [])
        others: list[list[ast.stmt]] = [getattr(statement, name, []) for name in ("orelse", "finalbody")]
        clauses = (each for each in parts if isinstance(each, ast.ExceptHandler | ast.match_case))
        return any(map(self.is_read_first, [body, *others])) or any(map(self._may_read, clauses))

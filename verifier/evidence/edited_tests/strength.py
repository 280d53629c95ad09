"""Whether a test function plainly still does all that it did."""

import ast
from collections.abc import Collection, Hashable, Sequence
from typing import Any

from verifier.evidence.edited_tests import syntax
from verifier.evidence.edited_tests.scopes import Scope
from verifier.names.scopes import Function, defined_by, parameters
from verifier.obligations.parts import altered
from verifier.obligations.shapes import Shapes, dotted_name, last_name

_PASSIVE_FIXTURES = frozenset({"tmp_path", "tmpdir", "capsys", "capfd", "caplog", "monkeypatch", "request"})
_SKIPPING = frozenset({"skip", "skipif", "skipIf", "skipUnless", "xfail", "expectedFailure"})


def essence(function: Function, module: Scope) -> Function:
    """With its tables of rows in place, and without its name or marks whose effect shows in the outcome."""
    marks = [_with_rows(mark, module) for mark in function.decorator_list if last_name(mark) not in _SKIPPING]
    return altered(function, name="", decorator_list=marks)


def _with_rows(mark: ast.expr, module: Scope) -> ast.expr:
    if not (isinstance(mark, ast.Call) and last_name(mark) == "parametrize" and len(mark.args) == 2):
        return mark
    names, rows = mark.args
    units = module.named.get(dotted_name(rows), ())
    if len(units) == 1 and isinstance(units[0].node, ast.Assign | ast.AnnAssign):
        rows = units[0].node.value or rows
    return altered(mark, args=[names, rows], keywords=[each for each in mark.keywords if each.arg != "ids"])


class Strength:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes

    def keeps(self, old: Function, new: Function) -> bool:
        """Both are essences. Rows, checks and closing steps may have been added."""
        before, after = ({each.arg for each in parameters(f.args)} for f in (old, new))
        used = syntax.words_in(old)[0]
        return (
            type(old) is type(new)
            and before <= after <= before | _PASSIVE_FIXTURES.difference(used)
            and self._shapes.of_field(old.args.defaults) == self._shapes.of_field(new.args.defaults)
            and len(old.decorator_list) == len(new.decorator_list)
            and all(map(self._keeps_mark, old.decorator_list, new.decorator_list, strict=False))
            and _yields(old) == _yields(new)
            and self._keeps_block(syntax.block_of(old), syntax.block_of(new), used, is_last=True)
        )

    def _keeps_mark(self, old: ast.expr, new: ast.expr) -> bool:
        match old, new:
            case (
                ast.Call(args=[names, ast.List(elts=rows) | ast.Tuple(elts=rows)]),
                ast.Call(args=[_, ast.List(elts=more) | ast.Tuple(elts=more)]),
            ) if last_name(old) == "parametrize":
                is_same = self._shapes.of(altered(old, args=[names])) == self._shapes.of(
                    altered(new, args=new.args[:1])
                )
                return is_same and set(map(self._row, rows)) <= set(map(self._row, more))
            case _:
                return self._shapes.of(old) == self._shapes.of(new)

    def _row(self, row: ast.expr) -> Hashable:
        if (
            isinstance(row, ast.Call)
            and last_name(row) == "param"
            and all(k.arg == "id" for k in row.keywords)
        ):
            row = row.args[0] if len(row.args) == 1 else ast.Tuple(row.args)
        return self._shapes.of(row)

    def _keeps_block(
        self, old: Sequence[Any], new: Sequence[Any], used: Collection[str], is_last: bool
    ) -> bool:
        waiting = list(old)
        for statement in new:
            if waiting and self._keeps_statement(waiting[0], statement, used, is_last and len(waiting) == 1):
                waiting.pop(0)
            elif (waiting or not is_last) and not _only_looks(statement, used):
                return False
        return not waiting

    def _keeps_statement(self, old: ast.stmt, new: ast.stmt, used: Collection[str], is_last: bool) -> bool:
        if syntax.whole_shape(self._shapes, old) == syntax.whole_shape(self._shapes, new):
            return True
        is_plain_block = isinstance(old, ast.With | ast.AsyncWith | ast.For) and not syntax.is_check(old)
        return (
            is_plain_block
            and self._shapes.of(old) == self._shapes.of(new)
            and not syntax.block_of(old, "orelse")
            and self._keeps_block(
                syntax.block_of(old), syntax.block_of(new), used, is_last and not isinstance(old, ast.For)
            )
        )


def _only_looks(statement: ast.stmt, used: Collection[str]) -> bool:
    """A check, or a new variable for one."""
    names = defined_by(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else []
    is_check = syntax.is_check(statement) and not isinstance(statement, ast.With)
    rebinds = any(name in used for name in syntax.bound_names(statement))
    return bool(names or is_check) and not rebinds and not syntax.alters_state(statement)


def _yields(function: Function) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))

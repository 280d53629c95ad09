"""Builds steps in one canonical shape: conditions taken apart, temporaries merged into their use."""

import ast
from collections.abc import Callable, Sequence

from verifier.proofs.draft import require
from verifier.proofs.flow.evaluation import is_inert, is_quiet, leading, with_part
from verifier.proofs.flow.steps import Frame, Kind, Step, step
from verifier.proofs.flow.surroundings import Surroundings
from verifier.proofs.flow.variables import is_local, rebuilt, tokens_in

Rest = Sequence[ast.AST | str | None]
Resume = Callable[[ast.expr], Step]
Inliner = Callable[[ast.expr, Resume, Frame], Step | None]

_BUDGET = 5000  # steps built for one body
_NEGATIONS: dict[type, type[ast.cmpop]] = {ast.IsNot: ast.Is, ast.NotIn: ast.In, ast.NotEq: ast.Eq}


class Simplifier:
    def __init__(self, surroundings: Surroundings, inline: Inliner, pinned: set[str], idle: bool) -> None:
        """An `idle` one moves no assignment, so its graph shows what may be read while unbound."""
        self.pinned = pinned
        self._surroundings, self._inline, self._idle = surroundings, inline, idle
        self._spent = 0

    def build(
        self, kind: Kind, frame: Frame, value: ast.expr, rest: Rest = (), nexts: Sequence[Step] = ()
    ) -> Step:
        self._spent += 1
        require(self._spent <= _BUDGET)
        if kind == "branch" and (split := self._split(frame, value, *nexts)):
            return split
        if kind == "assign" and not self._idle and (moved := self._move(frame, value, rest, nexts[0])):
            return moved
        if kind == "do" and is_inert(value, self.pinned):
            return nexts[0]
        if kind == "return" and _is_boolean(value):
            outcomes = [step("return", frame, ast.Constant(outcome)) for outcome in (True, False)]
            return self.build("branch", frame, value, nexts=outcomes)
        for part in leading(value, self._is_passive):

            def resume(result: ast.expr, part: ast.expr = part) -> Step:
                return self.build(kind, frame, with_part(value, part, result), rest, nexts)

            if isinstance(part, ast.IfExp):
                return self.build("branch", frame, part.test, nexts=[resume(part.body), resume(part.orelse)])
            if inlined := self._inline(part, resume, frame):
                return inlined
        return step(kind, frame, value, rest, nexts)

    def _split(self, frame: Frame, test: ast.expr, yes: Step, no: Step) -> Step | None:
        def branch(test: ast.expr, yes: Step, no: Step) -> Step:
            return self.build("branch", frame, test, nexts=[yes, no])

        match test:
            case ast.UnaryOp(op=ast.Not()):
                return branch(test.operand, no, yes)
            case ast.Call(func=ast.Name(id="bool"), args=[inner], keywords=[]) if _is_boolean(test):
                return branch(inner, yes, no)
            case ast.BoolOp(values=[*others, last]):
                others_first = ast.BoolOp(test.op, others) if others[1:] else others[0]
                then = branch(last, yes, no)
                return branch(others_first, *((then, no) if isinstance(test.op, ast.And) else (yes, then)))
            case ast.Compare(ops=[operator]) if type(operator) in _NEGATIONS:
                if isinstance(operator, ast.NotEq) and not self._surroundings.inverts_equality:
                    return None
                return branch(
                    ast.Compare(test.left, [_NEGATIONS[type(operator)]()], test.comparators), no, yes
                )
            case _:
                return None

    def _is_passive(self, part: ast.expr, whole: ast.expr) -> bool:
        is_callee = isinstance(whole, ast.Call) and whole.func is part
        if isinstance(part, ast.Attribute) and tokens_in([part], stored=False) & self.pinned:
            return False
        return is_inert(part, self.pinned) or self._surroundings.is_steady(part, is_callee)

    def _move(self, frame: Frame, value: ast.expr, targets: Rest, after: Step) -> Step | None:
        """An assignment dropped, merged into its use or put as late as it can be; None if it stays."""
        target = targets[0] if len(targets) == 1 else None
        if isinstance(target, ast.expr) and is_inert(value, self.pinned) and _spells(target, value):
            return after
        if not isinstance(target, ast.Name):
            return self._swap_fields(frame, value, target, after)
        if not is_local(target.id) or target.id in self.pinned or frame.observes(target.id):
            return None
        if is_inert(value, self.pinned) and target.id not in after.live:
            return after
        return self._merge(frame, value, target.id, after) or self._sink(frame, value, target, after)

    def _merge(self, frame: Frame, value: ast.expr, token: str, after: Step) -> Step | None:
        if after.value is None or token in after.live_after_value:
            return None
        reads = [each for each in ast.walk(after.value) if isinstance(each, ast.Name) and each.id == token]
        quiet = is_quiet(value, self.pinned) and not frame.protected
        slots = leading(
            after.value, lambda p, w: self._is_passive(p, w) or (quiet and is_quiet(p, self.pinned))
        )
        is_a_copy = isinstance(value, ast.Constant | ast.Name) and is_inert(value, self.pinned)
        is_next = len(reads) == 1 and reads[0] in slots and not _keeps_alive(value, reads[0], after)
        if not reads or not (is_a_copy or is_next):
            return None
        merged = rebuilt(after.value, lambda each: value if each in reads else None)
        return self.build(after.kind, after.frame, merged, after.rest, after.nexts)

    def _sink(self, frame: Frame, value: ast.expr, target: ast.Name, after: Step) -> Step | None:
        evaluated = tokens_in([after.value, *(p for p in after.rest if isinstance(p, ast.AST))], stored=False)
        if target.id in evaluated | after.stores or after.stores & tokens_in([value], stored=False):
            return None
        is_sortable = after.kind == "assign" and self._is_arithmetic(after) and not frame.protected
        if after.kind == "leave":
            frame, passes = after.nexts[0].frame, isinstance(value, ast.Constant)
        elif is_inert(value, self.pinned):
            passes = after.kind in ("assign", "augment", "branch", "do")
        else:
            passes = is_sortable and is_quiet(value, self.pinned)
        if not passes:
            return None
        nexts = [self.build("assign", frame, value, [target], [each]) for each in after.nexts]
        # Two that could each pass the other, and get no further, go by name.
        if is_sortable and nexts[0].nexts == after.nexts and target.id < min(after.stores):
            return None
        return step(after.kind, after.frame, after.value, after.rest, nexts)

    def _is_arithmetic(self, assignment: Step) -> bool:
        is_plain = len(assignment.stores) == 1 and all(isinstance(each, ast.Name) for each in assignment.rest)
        return is_plain and assignment.value is not None and is_quiet(assignment.value, self.pinned)

    def _swap_fields(
        self, frame: Frame, value: ast.expr, target: ast.AST | str | None, after: Step
    ) -> Step | None:
        if after.kind != "assign" or len(after.rest) != 1 or after.value is None:
            return None
        if not (is_inert(value, self.pinned) and is_inert(after.value, self.pinned)):
            return None
        other = after.rest[0]
        if not (isinstance(target, ast.Attribute) and isinstance(other, ast.Attribute)):
            return None
        if target.attr <= other.attr or not all(map(self._surroundings.is_plain_field, (target, other))):
            return None
        later = self.build("assign", frame, value, [target], after.nexts)
        return step("assign", after.frame, after.value, after.rest, [later])


def _is_boolean(node: ast.expr) -> bool:
    match node:
        case ast.UnaryOp(op=ast.Not()) | ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return True
        case ast.Call(func=ast.Name(id="bool"), args=[inner], keywords=[]):
            return not isinstance(inner, ast.Starred)
        case _:
            return False


def _spells(target: ast.expr, value: ast.expr) -> bool:
    """Whether an assignment gives each variable its own value."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return len(target.elts) == len(value.elts) and all(
            map(_spells, target.elts, value.elts, strict=False)
        )
    return isinstance(target, ast.Name) and isinstance(value, ast.Name) and target.id == value.id


def _keeps_alive(value: ast.expr, read: ast.expr, use: Step) -> bool:
    """Whether the variable may be all that keeps an object open, as with a temporary file's `.name`."""
    nodes = list(ast.walk(use.value)) if use.value and isinstance(value, ast.Call) else []
    spent: list[ast.expr | None] = [each.func for each in nodes if isinstance(each, ast.Call)]
    spent += [] if use.kind == "assign" else [use.value]
    return any(isinstance(each, ast.Attribute) and each.value is read and each not in spent for each in nodes)

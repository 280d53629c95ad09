"""Turns statements into steps, from the last backwards."""

import ast
from collections.abc import Callable
from dataclasses import replace

from verifier.names.scopes import Function
from verifier.proofs.draft import Doubt
from verifier.proofs.flow.inlining import Inliner
from verifier.proofs.flow.simplifier import Simplifier
from verifier.proofs.flow.steps import Frame, Step, step
from verifier.proofs.flow.surroundings import Surroundings
from verifier.proofs.flow.variables import Variables, is_local

_NONE = ast.Constant(None)


def normal_form(function: Function, surroundings: Surroundings) -> Step:
    variables = Variables(function)
    pinned = set(map(variables.token, variables.pinned | _holders(function, surroundings)))
    unsure = _Lowering(surroundings, variables, set(pinned), idle=True).whole().live
    unbound = unsure - set(map(variables.token, variables.parameters))
    return _Lowering(surroundings, variables, pinned | unbound, idle=False).whole()


def _holders(function: Function, surroundings: Surroundings) -> set[str]:
    """The variables that may be all that keeps something open."""
    assignments = (node for node in ast.walk(function) if isinstance(node, ast.Assign | ast.AnnAssign))
    parts = (part for node in assignments if surroundings.may_open(node) for part in ast.walk(node))
    return {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


class _Lowering:
    def __init__(
        self, surroundings: Surroundings, variables: Variables, pinned: set[str], idle: bool
    ) -> None:
        self._variables, self._pinned = variables, pinned
        self._inliner = Inliner(surroundings, variables, pinned, self._function)
        self._build = Simplifier(surroundings, self._inliner.inline, pinned, idle).build

    def whole(self) -> Step:
        frame = Frame(lambda value: self._build("return", frame, value))
        return self._function(self._variables.body(self._variables.token), frame)

    def _function(self, body: list[ast.stmt], frame: Frame) -> Step:
        return self._block([self._inliner.expanded(each) for each in body], frame.returning(_NONE), frame)

    def _block(self, body: list[ast.stmt], after: Step, frame: Frame) -> Step:
        for statement in reversed(body):
            after = self._statement(statement, after, frame)
        return after

    def _statement(self, node: ast.stmt, after: Step, frame: Frame) -> Step:
        match node:
            case ast.Pass() | ast.Global() | ast.AnnAssign(value=None, target=ast.Name()):
                return after
            case ast.Expr():
                return self._build("do", frame, node.value, nexts=[after])
            case ast.Assign():
                return self._build("assign", frame, node.value, node.targets, [after])
            case ast.AnnAssign(value=ast.expr() as value):
                return self._build("assign", frame, value, [node.target], [after])
            case ast.AugAssign(target=ast.Name(id=token)) if is_local(token) and token not in self._pinned:
                return self._build("augment", frame, node.value, [node.target, node.op], [after])
            case ast.Return():
                return frame.returning(node.value or _NONE)
            case ast.Raise(exc=ast.expr() as error):
                return self._build("raise", frame, error, [node.cause])
            case ast.Raise():
                return step("raise", frame)
            case ast.Break() | ast.Continue():
                return _present(frame.breaking if isinstance(node, ast.Break) else frame.continuing)
            case ast.If():
                arms = [self._block(arm, after, frame) for arm in (node.body, node.orelse)]
                return self._build("branch", frame, node.test, nexts=arms)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, after, frame)
            case ast.With() | ast.AsyncWith():
                return self._with(node, node.items, after, frame)
            case ast.Try() | ast.TryStar():
                return self._finally(node, after, frame) if node.finalbody else self._try(node, after, frame)
            case ast.Match():
                clauses = [part for case in node.cases for part in (case.pattern, case.guard)]
                bodies = [self._block(case.body, after, frame) for case in node.cases]
                return self._build("match", frame, node.subject, clauses, [*bodies, after])
            case _:
                return step("other", frame, rest=[node], nexts=[after])

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, after: Step, frame: Frame) -> Step:
        label, done = _label("loop", node, frame), self._block(node.orelse, after, frame)
        live = frozenset[str]()
        while True:  # until it is known what the next turn reads
            again = Step("again", frame, rest=(label,), live=live)
            body = self._block(node.body, again, replace(frame, breaking=after, continuing=again))
            if isinstance(node, ast.While):
                turn = step(
                    "loop", frame, None, [label], [self._build("branch", frame, node.test, (), [body, done])]
                )
            else:
                turn = step("for", frame, None, [label, type(node).__name__, node.target], [body, done])
            if turn.live <= live:
                break
            live |= turn.live
        return (
            turn
            if isinstance(node, ast.While)
            else self._build("for", frame, node.iter, turn.rest, turn.nexts)
        )

    def _with(
        self, node: ast.With | ast.AsyncWith, items: list[ast.withitem], after: Step, frame: Frame
    ) -> Step:
        label = _label(f"with{len(items)}", node, frame)
        inner, leave = self._region(label, frame, after.live)
        body = (
            self._with(node, items[1:], leave(after), inner)
            if items[1:]
            else self._block(node.body, leave(after), inner)
        )
        rest = [label, type(node).__name__, items[0].optional_vars]
        return self._build("with", frame, items[0].context_expr, rest, [body, after])

    def _try(self, node: ast.Try | ast.TryStar, after: Step, frame: Frame) -> Step:
        handlers: list[Step] = []
        for index, handler in enumerate(node.handlers):
            label = _label(f"except{index}", node, frame)
            inner, leave = self._region(label, frame, frozenset())
            name = ast.Name(handler.name, ast.Store()) if handler.name else None
            body = self._block(handler.body, leave(after), inner)
            handlers.append(step("except", frame, rest=[label, handler.type, name], nexts=[body]))
        if not handlers:
            return self._block(node.body, after, frame)
        label = _label("try", node, frame)
        inner, leave = self._region(label, frame, frozenset[str]().union(*(each.live for each in handlers)))
        body = self._block(node.body, leave(self._block(node.orelse, after, frame)), inner)
        return step("try", frame, rest=[label, type(node).__name__], nexts=[body, *handlers])

    def _finally(self, node: ast.Try | ast.TryStar, after: Step, frame: Frame) -> Step:
        label = _label("finally", node, frame)
        # It runs on the way to anywhere, and may change what is read there.
        closing, _ = self._region(_label("closing", node, frame), frame, None)
        final = self._block(node.finalbody, step("end", closing), closing)
        inner, leave = self._region(label, frame, final.live)
        return step("finally", frame, rest=[label], nexts=[self._try(node, leave(after), inner), final])

    def _region(
        self, label: str, outer: Frame, observed: frozenset[str] | None
    ) -> tuple[Frame, Callable[[Step], Step]]:
        """The frame within a `try` or `with`, from which every way out passes a `leave` step."""
        result = f"result{label}"

        def leave(target: Step) -> Step:
            return step("leave", outer, rest=[label], nexts=[target])

        def returning(value: ast.expr) -> Step:
            onwards = leave(outer.returning(ast.Name(result, ast.Load())))
            return self._build("assign", inner, value, [ast.Name(result, ast.Store())], [onwards])

        seen = None if observed is None or outer.observed is None else observed | outer.observed
        jumps = (jump and leave(jump) for jump in (outer.breaking, outer.continuing))
        inner = Frame(returning, *jumps, protected=True, observed=seen, inlining=outer.inlining)
        return inner, leave


def _label(kind: str, node: ast.stmt, frame: Frame) -> str:
    return f"{kind}@{'/'.join((*frame.inlining, str(node.lineno)))}"


def _present(target: Step | None) -> Step:
    if target is None:
        raise Doubt
    return target

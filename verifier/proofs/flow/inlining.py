"""Expands the constants and the calls in which two forms of a function differ."""

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from verifier.names.scopes import Function, scopes_of
from verifier.proofs.calls import bind, defaults
from verifier.proofs.draft import Doubt, require
from verifier.proofs.flow.evaluation import is_inert
from verifier.proofs.flow.simplifier import Resume
from verifier.proofs.flow.steps import Frame, Step, step
from verifier.proofs.flow.surroundings import Surroundings
from verifier.proofs.flow.variables import Variables, rebuilt, tokens_in

Lower = Callable[[list[ast.stmt], Frame], Step]

_DEPTH = 3


class Inliner:
    def __init__(self, surroundings: Surroundings, caller: Variables, pinned: set[str], lower: Lower) -> None:
        self._surroundings, self._caller, self._pinned, self._lower = surroundings, caller, pinned, lower

    def expanded[Node: ast.AST](self, node: Node, depth: int = _DEPTH) -> Node:
        """With constants spelled out, keywords made positional, and one-line functions in place of calls."""

        def swap(each: ast.AST) -> ast.AST | None:
            if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load):
                return self._surroundings.constant(each.id)
            if isinstance(each, ast.Call) and depth and (found := self._surroundings.function(each.func)):
                with suppress(Doubt):
                    return self._expanded_call(each, *found, depth)
            return None

        return rebuilt(node, swap)

    def inline(self, part: ast.expr, resume: Resume, frame: Frame) -> Step | None:
        """The steps of the function that `part` calls, going on with `resume` wherever it returns."""
        call = part.value if isinstance(part, ast.Await) else part
        if isinstance(call, ast.Call) and (found := self._surroundings.function(call.func)):
            function, implicit = found
            is_awaited_right = isinstance(function, ast.AsyncFunctionDef) == (call is not part)
            if is_awaited_right and len(frame.inlining) < _DEPTH and self._surroundings.can_inline(function):
                with suppress(Doubt):
                    place = f"{call.lineno}.{call.col_offset}"
                    inner = replace(frame, returning=resume, inlining=(*frame.inlining, place))
                    return self._inline(function, _arguments(call, function, implicit), inner)
        return None

    def _expanded_call(
        self, call: ast.Call, function: Function, implicit: list[ast.expr], depth: int
    ) -> ast.expr:
        passed = bind(call, function.args, len(implicit))
        passed = {name: self.expanded(value, depth) for name, value in passed.items()}
        positional = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][len(implicit) :]
        require(list(passed) == positional[: len(passed)] or all(map(self._is_a_copy, passed.values())))
        leading = next(
            (index for index, name in enumerate(positional) if name not in passed), len(positional)
        )
        keywords = [ast.keyword(name, passed[name]) for name in sorted(passed.keys() - positional[:leading])]
        plain = ast.Call(call.func, [passed[name] for name in positional[:leading]], keywords)
        ast.copy_location(plain, call)
        with suppress(Doubt):
            arguments, variables = _arguments(plain, function, implicit), Variables(function)
            require(isinstance(function, ast.FunctionDef) and self._surroundings.can_inline(function))
            require(all(map(self._is_a_copy, arguments.values())) and not variables.pinned)
            require(set(variables.names) <= arguments.keys())
            match variables.body(arguments.__getitem__, f"{call.lineno}.{call.col_offset}/"):
                case [ast.Return(ast.expr() as value)] | [
                    ast.Expr(ast.Constant()),
                    ast.Return(ast.expr() as value),
                ]:
                    return self.expanded(value, depth - 1)
                case _:
                    pass
        return plain

    def _is_a_copy(self, value: ast.expr) -> bool:
        return isinstance(value, ast.Constant | ast.Name) and is_inert(value, self._pinned)

    def _inline(self, function: Function, arguments: dict[str, ast.expr], frame: Frame) -> Step:
        variables, scopes = Variables(function), scopes_of(function)
        handlers = {node.name for node in ast.walk(function) if isinstance(node, ast.ExceptHandler)}
        require(variables.pinned <= handlers)
        # Its variables let go as it returns, while the caller's would hold on.
        require(not any(map(self._surroundings.may_open, (function, *arguments.values()))))
        stays = {
            name: value
            for name, value in arguments.items()
            if self._is_a_copy(value) and len(scopes.bindings(scopes.opened_by[function], name)) == 1
        }
        tokens = self._tokens(variables, arguments, stays, frame)
        self._pinned.update(tokens[name] for name in variables.pinned)
        body = variables.body(lambda name: stays.get(name) or tokens[name], "/".join(frame.inlining) + "/")
        passing: list[ast.stmt] = [
            ast.Assign([ast.Name(tokens[name], ast.Store())], value)
            for name, value in arguments.items()
            if name not in stays
        ]
        # A call starts with its variables unbound, while inlined code would find what the last turn left.
        alone = Frame(lambda value: step("return", frame, value), inlining=frame.inlining)
        require(
            not self._lower(body, alone).live & {tokens[name] for name in tokens if name not in arguments}
        )
        return self._lower([*passing, *body], frame)

    def _tokens(
        self, variables: Variables, arguments: dict[str, ast.expr], stays: dict[str, ast.expr], frame: Frame
    ) -> dict[str, str]:
        """Each variable becomes the caller's of the same name where that is free, as extracting leaves it."""
        afterwards = frame.returning(ast.Name("result", ast.Load()))
        target = afterwards.rest[0] if afterwards.kind == "assign" else None
        busy = {*afterwards.live, *self._pinned}
        tokens: dict[str, str] = {}
        for name in variables.names:
            if name not in stays:
                is_result = isinstance(target, ast.Name) and variables.returned == name
                wanted = target.id if is_result and isinstance(target, ast.Name) else self._caller.token(name)
                others = tokens_in((v for n, v in arguments.items() if n != name), stored=False)
                is_taken = wanted in busy or wanted in others or frame.observes(wanted) or "@" not in wanted
                tokens[name] = f"{name}@{'/'.join(frame.inlining)}" if is_taken else wanted
                busy.add(tokens[name])
        return tokens


def _arguments(call: ast.Call, function: Function, implicit: list[ast.expr]) -> dict[str, ast.expr]:
    own = dict(
        zip((each.arg for each in (*function.args.posonlyargs, *function.args.args)), implicit, strict=False)
    )
    passed = own | bind(call, function.args, len(implicit))
    omitted = {name: value for name, value in defaults(function.args).items() if name not in passed}
    require(all(isinstance(value, ast.Constant) for value in omitted.values()))
    return passed | omitted

"""The single demands, each with the mark that tells which tests reach its place."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import defined_by
from verifier.obligations.model import Executed, Noticed, Probe
from verifier.obligations.parts import Part, is_clause, is_function, quote
from verifier.suite.plan import Mark, Watch


def ran(statement: Part) -> Executed:
    if isinstance(statement.node, ast.ExceptHandler):
        caught = quote(statement.node.type) if statement.node.type else "an error"
        return Executed(
            statement,
            _start(statement),
            "no test enters this handler",
            f"so that {caught} is raised here",
            True,
        )
    if isinstance(statement.node, ast.match_case):
        advice = f"with a value that matches {quote(statement.node.pattern)}"
        return Executed(statement, _start(statement), "no test enters this case", advice, True)
    return Executed(statement, _start(statement), "no test reaches this statement", _how_to_reach(statement))


def entered(function: Part) -> Executed:
    return Executed(
        function, function.mark(Watch.ENTER), "no test calls this function", "and checks the result"
    )


def evaluated(part: Part) -> Executed:
    advice = f"so that {quote(part.node)} is evaluated, and checks the result"
    return Executed(part, _nearest_mark(part), "no test evaluates this part", advice, is_branch=True)


def noticed(*probes: Probe, reach: Part | None = None, whole_suite: bool = False) -> Noticed:
    """By the tests that reach the probes' place, or else by those that call the function `reach`."""
    part = probes[0].part
    if whole_suite:
        return Noticed(probes, None)
    mark = reach.mark(Watch.ENTER) if reach else _nearest_mark(part)
    return Noticed(probes, mark, () if part.function else _readers(part.statement))


def came_out(condition: Part, outcome: bool) -> Executed:
    word = str(outcome).lower()
    mark = condition.mark(Watch.TRUE if outcome else Watch.FALSE)
    advice = f"with {quote(condition.node)} {word}"
    return Executed(condition, mark, f"no test makes this condition {word}", advice, is_branch=True)


def is_value(part: Part) -> bool:
    """Whether any expression could stand in its place."""
    node, holder = part.node, part.parent and part.parent.node
    if not isinstance(node, ast.expr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return False
    in_pattern = any(isinstance(outer.node, ast.pattern) for outer in part.outwards())
    in_text = isinstance(holder, ast.JoinedStr | ast.TemplateStr) or part.role == "format_spec"
    return not (in_pattern or in_text or isinstance(node, ast.Starred | ast.Slice))


def _nearest_mark(part: Part) -> Mark:
    """A default or a decorator is evaluated at import, but matters only to those who call the function."""
    if is_function(part.statement.node) and not any(isinstance(p.node, ast.Lambda) for p in part.outwards()):
        return part.statement.mark(Watch.ENTER)
    if isinstance(part.statement.node, ast.ExceptHandler | ast.match_case) and part.statement.parent:
        return _start(part.statement.parent)  # a clause matters to what it lets by, too
    nearest = next(outer for outer in part.outwards() if is_value(outer) or is_clause(outer.node))
    return nearest.mark()


def _start(statement: Part) -> Mark:
    return (statement if isinstance(statement.node, ast.stmt) else statement.child("body", 0)).mark()


def _how_to_reach(statement: Part) -> str:
    if statement.parent and isinstance(statement.parent.node, ast.If | ast.While):
        return f"with {quote(statement.parent.node.test)} {str(statement.role == 'body').lower()}"
    return "so that this line runs, and checks the result"


def _readers(statement: Part) -> tuple[Mark, ...]:
    """The file's functions that mention what a module- or class-level statement defines."""
    names = set(defined_by(statement.node)) if isinstance(statement.node, ast.stmt) else set[str]()
    lines = statement.version.lines
    return tuple(
        function.mark(Watch.ENTER)
        for function in (functions_in(statement.version.root) if names else ())
        if any(name in line for line in lines[function.line - 1 : function.node.end_lineno] for name in names)
    )


def functions_in(scope: Part) -> Iterator[Part]:
    for part in scope.field("body"):
        if is_function(part.node):
            yield part
        elif isinstance(part.node, ast.ClassDef):
            yield from functions_in(part)

"""What needs execution only: logging, the wording of errors, and declarations."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import defined_by
from verifier.names.source import Source
from verifier.obligations.facts import Facts
from verifier.obligations.parts import Part
from verifier.obligations.shapes import dotted_name, last_name

_LEVELS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "log"})
_PURE_FUNCTIONS = frozenset(
    {"len", "str", "repr", "type", "id", "int", "round", "format", "getattr", "hex", "bool", "isinstance"}
    | {"_", "gettext", "ngettext", "sorted", "list", "dict"}
)
_PURE_METHODS = frozenset({"format", "join", "get", "keys", "items", "lower", "upper", "strip", "title"})
_CONSUMING = frozenset({"sorted", "list", "join", "dict"})  # these would use up an iterator
_DECLARATIONS = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "getLogger", "get_logger"})
_TYPE_WORDS = frozenset({"Union", "Optional", "Callable", "Literal", "Annotated", "TypeAlias"})


def needs_execution_only(statement: Part, facts: Facts) -> bool:
    node = statement.node
    if isinstance(node, ast.Expr):
        return _is_logging(statement, facts) and not _has_effect(node.value)
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        if defined_by(node) == ["__slots__"]:  # a wrong one raises wherever it matters
            return True
        if isinstance(node.value, ast.Call) and last_name(node.value) in _DECLARATIONS:
            return True
        is_alias = isinstance(node.value, ast.Subscript) and last_name(node.value) in _TYPE_WORDS
        is_alias |= isinstance(node, ast.AnnAssign) and last_name(node.annotation) == "TypeAlias"
        return (is_alias and not facts.reads_annotations) or _is_message_variable(statement)
    return type(node).__name__ == "TypeAlias" and not facts.reads_annotations


def wording_in(statement: Part, facts: Facts) -> set[ast.AST]:
    """The nodes whose value only ever ends up in a message."""
    if needs_execution_only(statement, facts):
        return {part.node for part in statement.walk()}
    quiet: set[ast.AST] = set()
    for argument in _message_arguments(statement, facts):
        if not _has_effect(argument):
            quiet.update(ast.walk(argument))
    return quiet


def _message_arguments(statement: Part, facts: Facts) -> Iterator[ast.AST]:
    match statement.node:
        case ast.Raise(exc=ast.Call(args=arguments, keywords=keywords)):
            named = [keyword.value for keyword in keywords if keyword.arg in ("msg", "message", "reason")]
            yield from filter(_is_text, [*arguments[:1], *named])
        case ast.Assert(msg=ast.expr() as message):
            yield message
        case ast.Expr(value=ast.Call() as call) if _is_logging(statement, facts):
            yield from (call.func, *call.args, *call.keywords)
        case ast.Expr(value=ast.Call(args=[message, *_]) as call) if (
            dotted_name(call.func) == "warnings.warn"
        ):
            yield message
        case _:
            pass


def _is_text(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return True
        case ast.BinOp(left=left, right=right) | ast.IfExp(body=left, orelse=right):
            return _is_text(left) or _is_text(right)
        case ast.Call(func=ast.Attribute(value=text, attr="format")):
            return _is_text(text)
        case ast.Call(func=ast.Name(id="_" | "gettext" | "ngettext"), args=[text, *_]):
            return _is_text(text)
        case _:
            return False


def _has_effect(expression: ast.AST) -> bool:
    """Apart from the outermost call of a logger."""
    for node in ast.walk(expression):
        if isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom):
            return True
        if isinstance(node, ast.Call) and not (node is expression and last_name(node.func) in _LEVELS):
            name = last_name(node.func)
            pure = _PURE_FUNCTIONS if isinstance(node.func, ast.Name) else _PURE_METHODS
            if name not in pure | _DECLARATIONS or (name in _CONSUMING and _may_be_iterator(node)):
                return True
            if name == "get" and not node.args:  # a queue's, not a mapping's
                return True
    return False


def _may_be_iterator(call: ast.Call) -> bool:
    return last_name(call.func) != "join" and any(isinstance(argument, ast.Name) for argument in call.args)


def _is_logging(statement: Part, facts: Facts) -> bool:
    match statement.node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver, attr=level))) if level in _LEVELS:
            return facts.is_logger(statement.version, receiver)
        case _:
            return False


def _is_message_variable(statement: Part) -> bool:
    """`message = "..."`, where nothing but a `raise` reads it."""
    node, source = statement.node, statement.version.source
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    if not (statement.function and isinstance(target, ast.Name) and _is_text(node.value)):
        return False
    reads = [
        each.node for each in source.scopes.variable(source.scopes.home(target), target.id) if not each.binds
    ]
    return bool(reads) and not _has_effect(node.value) and all(_is_raised(read, source) for read in reads)


def _is_raised(read: ast.AST, source: Source) -> bool:
    call = source.parents[read]
    return (
        isinstance(call, ast.Call) and call.args[:1] == [read] and isinstance(source.parents[call], ast.Raise)
    )

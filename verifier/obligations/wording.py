"""What needs execution only: logging, the wording of errors, and declarations."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import defined_by
from verifier.names.source import Source
from verifier.obligations.facts import Facts
from verifier.obligations.parts import BLOCKS, Part
from verifier.obligations.shapes import dotted_name, last_name

_LEVELS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "log"})
_CONSUMING = frozenset({"sorted", "list", "tuple", "set", "dict", "sum", "min", "max"})
_PURE_FUNCTIONS = frozenset(
    {"len", "str", "repr", "type", "id", "int", "round", "format", "getattr", "hex", "bool", "isinstance"}
    | {"_", "gettext", "ngettext", "abs", "float", *_CONSUMING}
)
_PURE_METHODS = frozenset({"format", "join", "get", "keys", "items", "lower", "upper", "strip", "title"})
_DECLARATIONS = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "getLogger", "get_logger"})
_TYPE_WORDS = frozenset({"Union", "Optional", "Callable", "Literal", "Annotated", "TypeAlias"})


def needs_execution_only(statement: Part, facts: Facts) -> bool:
    node = statement.node
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _sets_up_an_error(statement):
        given = [*node.value.args, *node.value.keywords]
        return bool(given) and all(_is_text(each) and not has_effect(each) for each in given)
    if isinstance(node, ast.Expr):
        return _is_logging(statement, facts) and not has_effect(node.value)
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        if defined_by(node) == ["__slots__"]:  # a wrong one raises wherever it matters
            return True
        if isinstance(node.value, ast.Call) and last_name(node.value) in _DECLARATIONS:
            return True
        is_alias = isinstance(node.value, ast.Subscript) and last_name(node.value) in _TYPE_WORDS
        is_alias |= isinstance(node, ast.AnnAssign) and last_name(node.annotation) == "TypeAlias"
        return (is_alias and not facts.reads_annotations) or _is_message_variable(statement)
    return isinstance(node, ast.TypeAlias) and not facts.reads_annotations


def wording_in(statement: Part, facts: Facts) -> set[ast.AST]:
    """The nodes whose value only ever ends up in a message."""
    if needs_execution_only(statement, facts):
        return {part.node for part in statement.walk()}
    # What a raise uses up is lost to nobody.
    may_consume = isinstance(statement.node, ast.Raise)
    arguments = _message_arguments(statement, facts)
    return {node for argument in arguments for node in _without_effects(argument, may_consume)}


def only_logs(header: Part, facts: Facts) -> bool:
    """An `if`, or a last handler that raises again, with nothing but logging inside."""
    inside = [part for block in BLOCKS for part in header.field(block)]
    match header.node:
        case ast.ExceptHandler(body=[*_, ast.Raise(exc=None)]) if header.parent:
            is_passive = header.parent.node.handlers[-1] is header.node
            inside.pop()
        case ast.If(test=test):
            is_passive = not has_effect(test)
        case _:
            return False
    logs = (
        only_logs(part, facts) or (_is_logging(part, facts) and needs_execution_only(part, facts))
        for part in inside
    )
    return is_passive and bool(inside) and all(logs)


def _without_effects(text: ast.AST, may_consume: bool) -> Iterator[ast.AST]:
    if not has_effect(text, may_consume):
        yield from ast.walk(text)
    elif isinstance(text, ast.JoinedStr | ast.BinOp) or last_name(text) == "format":
        for piece in ast.iter_child_nodes(text):
            yield from _without_effects(piece, may_consume)


def _message_arguments(statement: Part, facts: Facts) -> Iterator[ast.AST]:
    match statement.node:
        case ast.Raise(exc=ast.Call() as call):
            yield from _messages_of(call, statement.version.source)
        case ast.Expr(value=ast.Call() as call) if _sets_up_an_error(statement):
            yield from _messages_of(call, statement.version.source)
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


def _messages_of(error: ast.Call, source: Source) -> Iterator[ast.AST]:
    """One word beside other arguments is more likely a code."""
    named = (
        keyword.value for keyword in error.keywords if keyword.arg in ("msg", "message", "reason", "detail")
    )
    yield from filter(_is_text, named)
    for argument in error.args:
        is_word = isinstance(argument, ast.Constant) and " " not in str(argument.value)
        is_held = isinstance(argument, ast.Name) and _holds_a_message(argument, source)
        if is_held or (_is_text(argument) and (len(error.args) == 1 or not is_word)):
            yield argument


def _holds_a_message(name: ast.Name, source: Source) -> bool:
    home = source.scopes.home(name)
    holders = [source.parents[binding] for binding in source.scopes.bindings(home, name.id)]
    return home.is_local and all(isinstance(each, ast.Assign) and _is_text(each.value) for each in holders)


def _sets_up_an_error(statement: Part) -> bool:
    """`super().__init__(...)` in an exception's class."""
    owner = statement.function and statement.function.parent
    bases = map(last_name, getattr(owner and owner.node, "bases", ()))
    is_error = any(base.endswith(("Error", "Exception", "Warning")) for base in bases)
    return is_error and ast.unparse(statement.node).startswith("super().__init__(")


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


def has_effect(expression: ast.AST, may_consume: bool = False) -> bool:
    """Apart from the outermost call of a logger."""
    for node in ast.walk(expression):
        if isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom):
            return True
        if isinstance(node, ast.Call) and not (node is expression and last_name(node.func) in _LEVELS):
            name = last_name(node.func)
            pure = _PURE_FUNCTIONS if isinstance(node.func, ast.Name) else _PURE_METHODS
            if name not in pure | _DECLARATIONS or (not may_consume and _may_use_up_an_iterator(node)):
                return True
            if name == "get" and not node.args:  # a queue's, not a mapping's
                return True
    return False


def _may_use_up_an_iterator(call: ast.Call) -> bool:
    is_consuming = last_name(call.func) in _CONSUMING and len(call.args) == 1
    return is_consuming and isinstance(call.args[0], ast.Name)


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
    return bool(reads) and not has_effect(node.value) and all(_is_raised(read, source) for read in reads)


def _is_raised(read: ast.AST, source: Source) -> bool:
    call = source.parents[read]
    return (
        isinstance(call, ast.Call) and call.args[:1] == [read] and isinstance(source.parents[call], ast.Raise)
    )

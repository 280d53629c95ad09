"""What a statement of a test file is, by its syntax alone."""

import ast
import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Any

from verifier.names.imports import is_main_check
from verifier.names.scopes import Function, bound_by, defined_by
from verifier.obligations.parts import BLOCKS
from verifier.obligations.shapes import Shapes, dotted_name, last_name

_ALTERS_STATE = re.compile(
    r"(import_?or_?)?skip|xfail|patch|start|__enter__|enter_?[cC]ontext|(set|del)(attr|env|item|default)"
    r"|pop|update|register\w*|install\w*|seed|chdir|exec|eval|reload|getfixturevalue"
)
_CHECKING_CALL = re.compile(r"assert\w*|fail\w*|raises|warns|deprecated_call")


def whole_shape(shapes: Shapes, node: ast.AST) -> Hashable:
    """With the blocks inside, and without docstrings."""
    # In a class, an annotation may make a field.
    annotation = shapes.of(node.annotation) if isinstance(node, ast.AnnAssign) else None
    blocks = (tuple(whole_shape(shapes, inner) for inner in block_of(node, name)) for name in BLOCKS)
    return shapes.number((shapes.of(node), annotation, *blocks))


def block_of(node: ast.AST, name: str = "body") -> list[Any]:
    return [inner for inner in getattr(node, name, ()) if not _is_idle(inner)]


def _is_idle(node: ast.AST) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def inner_statements(node: ast.AST) -> Iterator[ast.AST]:
    """It, and what runs in the same scope within it."""
    yield node
    if not isinstance(node, Function | ast.ClassDef):
        yield from (
            each for name in BLOCKS for inner in block_of(node, name) for each in inner_statements(inner)
        )


def bound_names(statement: ast.AST) -> list[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [bound_by(alias) for alias in statement.names]
    if isinstance(statement, Function | ast.ClassDef):
        alias = _fixture_option(statement, "name")
        return [statement.name, *([str(alias.value)] if isinstance(alias, ast.Constant) else [])]
    targets = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return list(dict.fromkeys(node.id for node in targets if not isinstance(node.ctx, ast.Load)))


def is_fixture(node: ast.AST) -> bool:
    return any("fixture" in last_name(each) for each in getattr(node, "decorator_list", ()))


def is_autouse(node: ast.AST) -> bool:
    value = _fixture_option(node, "autouse")
    return value is not None and not (isinstance(value, ast.Constant) and not value.value)


def _fixture_option(node: ast.AST, name: str) -> ast.expr | None:
    calls = (each for each in getattr(node, "decorator_list", ()) if isinstance(each, ast.Call))
    options = (option for call in calls if "fixture" in last_name(call) for option in call.keywords)
    return next((option.value for option in options if option.arg == name), None)


def has_effect(statement: ast.AST) -> bool:
    """Whether running it at import may do more than bind names."""
    match statement:
        case ast.If(test=test, orelse=[]) if is_main_check(test):
            return False
        case ast.Expr(value=ast.Call(func=callee)) if dotted_name(callee).startswith("sys.path."):
            return False
        case ast.If() | ast.Try() | ast.ExceptHandler() | ast.ClassDef():
            return any(has_effect(inner) for name in BLOCKS for inner in block_of(statement, name))
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return False
        case ast.stmt() if defined_by(statement):
            return alters_state(statement)
        case _:
            return not (isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name))


def alters_state(node: ast.AST) -> bool:
    """Whether it calls one of the usual means of patching, skipping or setting up."""
    called = (dotted_name(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(_ALTERS_STATE.fullmatch(name.rpartition(".")[2]) and "mark." not in name for name in called)


def is_check(statement: ast.AST) -> bool:
    match statement:
        case ast.Expr(value=ast.Call() as call):
            return bool(_CHECKING_CALL.fullmatch(last_name(call)))
        case ast.With(items=items):
            return any(_CHECKING_CALL.fullmatch(last_name(item.context_expr)) for item in items)
        case _:
            return isinstance(statement, ast.Assert)


@lru_cache(maxsize=4096)
def words_in(node: ast.AST) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The variables that it names, its attributes, and what may ask for a fixture."""
    variables: dict[str, None] = {}
    attributes: dict[str, None] = {}
    requests: dict[str, None] = {}
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name):
            variables[inner.id] = None
        elif isinstance(inner, ast.Attribute):
            attributes[inner.attr] = None
        elif isinstance(inner, ast.arg):
            requests[inner.arg] = None
        elif isinstance(inner, ast.Constant) and isinstance(inner.value, str) and inner.value.isidentifier():
            requests[inner.value] = None
    return tuple(variables), tuple(attributes), tuple(requests)

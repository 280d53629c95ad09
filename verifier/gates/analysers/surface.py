"""What a module shows to those that import it."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from verifier.names.scopes import Function, bound_by
from verifier.names.source import Source

ANY_NAME = "*"

_ABOUT_EVERY_NAME = {"*", "__all__", "__getattr__"}


def typed_surface(source: Source | None) -> dict[str, str]:
    """For each module-level name, all the code that its type can depend on."""
    surface: dict[str, str] = defaultdict(str)
    for statement in source.tree.body if source else ():
        text = "\n".join(_typed(statement))
        for name in _names_bound(statement):
            surface[ANY_NAME if name in _ABOUT_EVERY_NAME else name] += text
    return surface


def call_shapes(source: Source | None, before: Source | None = None) -> dict[tuple[str, str], str]:
    """For each module-level name and each method (by class and name), what a call of it has to fit.

    A function that still takes every call that it took in `before` keeps the shape that it had there.
    """
    shapes: dict[tuple[str, str], str] = defaultdict(str)
    for statement, when in source.statements if source else ():
        if when.in_function or not source:
            continue
        parent = source.parents[statement]
        owner = parent.name if isinstance(parent, ast.ClassDef) else ""
        own = f"{owner}.{statement.name}".lstrip(".") if isinstance(statement, Function) else ""
        for name, shape in _shapes(statement, before.functions.get(own) if before else None):
            # A constructor's parameters, and a dataclass's fields, are called by the name of the class.
            constructs = name in ("__init__", "__new__") or not isinstance(statement, Function | ast.ClassDef)
            shapes[("", owner) if owner and constructs else (owner, name)] += f"{name}:{shape};"
    return shapes


def _shapes(statement: ast.stmt, before: Function | None) -> Iterator[tuple[str, str]]:
    match statement:
        case ast.FunctionDef(name=name, args=args) | ast.AsyncFunctionDef(name=name, args=args):
            args = before.args if before and _only_widens(before.args, args) else args
            names = [[each.arg for each in group] for group in (args.posonlyargs, args.args, args.kwonlyargs)]
            optional = [len(args.defaults), *map(bool, [*args.kw_defaults, args.vararg, args.kwarg])]
            yield name, f"{names}{optional}{list(map(ast.unparse, statement.decorator_list))}"
        case ast.ClassDef(name=name):
            yield name, str(list(map(ast.unparse, [*statement.bases, *statement.decorator_list])))
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            origin = getattr(statement, "module", "")
            yield from ((bound_by(alias), f"{origin}.{alias.name}") for alias in aliases)
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            is_alias = isinstance(value, ast.Name | ast.Attribute | ast.Lambda)
            shape = ast.unparse(value) if value and is_alias else str(bool(value))
            yield from ((name, shape) for name in _names_bound(statement))
        case _:
            pass


def _only_widens(old: ast.arguments, new: ast.arguments) -> bool:
    """Whether all that is new is optional, and takes no argument that used to go elsewhere."""

    def names(parameters: list[ast.arg]) -> list[str]:
        return [each.arg for each in parameters]

    def required(args: ast.arguments) -> set[str]:
        positional = names([*args.posonlyargs, *args.args])
        named = (
            each.arg for each, default in zip(args.kwonlyargs, args.kw_defaults, strict=True) if not default
        )
        return {*positional[: len(positional) - len(args.defaults)], *named}

    return (
        not (old.vararg or old.kwarg)
        and names(old.posonlyargs) == names(new.posonlyargs)
        and names(old.args) == names(new.args)[: len(old.args)]
        and set(names(old.kwonlyargs)) <= set(names(new.kwonlyargs))
        and required(new) <= required(old)
    )


def _typed(statement: ast.stmt) -> Iterator[str]:
    """The statement's code, without docstrings and the bodies that no outside type is inferred from."""
    if isinstance(statement, ast.ClassDef):
        head = [*statement.decorator_list, *statement.bases, *statement.keywords]
        yield from (statement.name, *map(ast.unparse, [*head, *getattr(statement, "type_params", [])]))
        for inner in statement.body:
            yield from _typed(inner)
    elif isinstance(statement, Function):
        head = [*statement.decorator_list, statement.args, *getattr(statement, "type_params", [])]
        yield from (f"{type(statement).__name__} {statement.name}", *map(ast.unparse, head))
        yield ast.unparse(statement.returns) if statement.returns else ""
        if (traits := _traits(statement)) is None:
            yield from (ast.unparse(inner) for inner in statement.body if not _is_inert(inner))
        else:
            yield str(traits)
    elif not _is_inert(statement):
        yield ast.unparse(statement)


def hides_its_body(function: Function) -> bool:
    """Whether it would look the same from outside with any ordinary body."""
    return _traits(function) == (False, False)


def _traits(function: Function) -> tuple[bool, bool] | None:
    """Whether it is a stub, and whether it is a generator. None if more than that shows of its body."""
    nodes = list(ast.walk(function))
    if not function.returns or any(map(_leaks_a_type, nodes)):
        return None
    is_stub = all(_is_inert(inner) or isinstance(inner, ast.Raise) for inner in function.body)
    return is_stub, any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)


def _leaks_a_type(node: ast.AST) -> bool:
    stores_attribute = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    return stores_attribute or isinstance(node, ast.Global)


def _is_inert(statement: ast.stmt) -> bool:
    is_literal = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_literal or isinstance(statement, ast.Pass)


def _names_bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, Function | ast.ClassDef):
        yield node.name
        yield from (name for inner in ast.walk(node) if isinstance(inner, ast.Global) for name in inner.names)
    elif isinstance(node, ast.alias):
        yield bound_by(node)
    elif isinstance(node, ast.Name) and (not isinstance(node.ctx, ast.Load) or node.id == "__all__"):
        yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from _names_bound(child)

"""The project's classes: what each inherits from, and of which class an expression is."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from verifier.names.annotated import Annotation, generic_of, item_of, named_by, plain, type_comment
from verifier.names.codebase import Codebase, remembered
from verifier.names.locations import Module
from verifier.names.meanings import (
    Foreign,
    Meaning,
    Symbol,
    definition,
    foreign_name,
    is_stdlib,
    meaning,
)
from verifier.names.scopes import Function, is_overload, parameters
from verifier.names.source import Source

# They call no method by a name that a subclass chose.
_PLAIN_BASES = ("object", "abc.ABC", "typing.Generic", "typing.Protocol")
_BUILTIN_TYPES = ("str", "bytes", "int", "float", "list", "dict", "set", "tuple")
_PLAIN_DECORATORS = ("dataclasses.dataclass", "functools.total_ordering", "typing.final")
_LITERALS = (
    ast.Constant | ast.JoinedStr | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ListComp | ast.DictComp
)
_BUILDERS = ("open", "list", "dict", "set", "str", "sorted")
_KEEP_THE_RESULT = {
    "abc.abstractmethod",
    "classmethod",
    "staticmethod",
    "functools.cache",
    "functools.lru_cache",
}
_GIVE_THE_RESULT = {"property", "functools.cached_property"}
_DEPTH = 6  # of variables followed in search of a type


@dataclass(frozen=True)
class Class:
    path: str
    node: ast.ClassDef


@remembered
def class_of(codebase: Codebase, path: str, node: ast.AST) -> Class | None:
    """The project's class that an expression names."""
    found = meaning(codebase, path, node.value if isinstance(node, ast.Subscript) else node)
    if isinstance(found, Symbol):
        return class_meant(codebase, found)
    if isinstance(node, ast.Name) and (source := codebase.source(path)):
        bindings = source.scopes.bindings(source.scopes.home(node), node.id)
        return Class(path, bindings[0]) if bindings and isinstance(bindings[0], ast.ClassDef) else None
    return None


def class_meant(codebase: Codebase, found: Meaning | None) -> Class | None:
    bound = definition(codebase, found)
    return Class(found.path, bound) if isinstance(found, Symbol) and isinstance(bound, ast.ClassDef) else None


def enclosing_class(source: Source, node: ast.AST) -> ast.ClassDef | None:
    scopes = source.scopes.around[node].outwards()
    return next((s.node for s in scopes if isinstance(s.node, ast.ClassDef)), None)


def ancestry(codebase: Codebase, start: Class) -> list[Class]:
    """The class and those of the project that it inherits from."""
    found = [start]
    for each in found:
        bases = (class_of(codebase, each.path, base) for base in each.node.bases)
        found += [base for base in bases if base and base not in found]
    return found


def is_plain(codebase: Codebase, cls: Class, *names: str) -> bool:
    """Whether no outside base, metaclass or decorator could give its members, or these, a meaning by name."""
    are_private = bool(names) and all(name.startswith("_") and not name.endswith("_") for name in names)
    harmless = (*_PLAIN_BASES, *(_BUILTIN_TYPES if are_private else ()))
    for base in cls.node.bases:
        name = foreign_name(codebase, cls.path, base.value if isinstance(base, ast.Subscript) else base)
        if not (name in harmless or _is_builtin_error(name) or class_of(codebase, cls.path, base)):
            return False
    return all(_is_plain_metaclass(codebase, cls.path, each.value) for each in cls.node.keywords) and all(
        name in _PLAIN_DECORATORS for name in decorator_names(codebase, cls.path, cls.node)
    )


def _is_plain_metaclass(codebase: Codebase, path: str, node: ast.expr) -> bool:
    """At most, it decides what counts as an instance."""
    if not (own := class_of(codebase, path, node)):
        return foreign_name(codebase, path, node) == "abc.ABCMeta"
    bases = [foreign_name(codebase, own.path, base) for base in own.node.bases]
    body = own.node.body[ast.get_docstring(own.node) is not None :]
    only_checks = all(getattr(e, "name", "") in ("__instancecheck__", "__subclasscheck__") for e in body)
    return only_checks and bases in (["type"], ["abc.ABCMeta"]) and not own.node.keywords


def _is_metaclass(codebase: Codebase, cls: Class) -> bool:
    return any(name in ("type", "abc.ABCMeta") for name in _outside_bases(codebase, cls))


def _outside_bases(codebase: Codebase, cls: Class) -> Iterator[str]:
    line = ancestry(codebase, cls)
    return (foreign_name(codebase, each.path, base) for each in line for base in each.node.bases)


def is_exception(codebase: Codebase, cls: Class) -> bool:
    """For a plain class, whose outside bases are all known."""
    return any(map(_is_builtin_error, _outside_bases(codebase, cls)))


def _is_builtin_error(name: str) -> bool:
    return "." not in name and name.endswith(("Error", "Exception"))


def decorator_names(codebase: Codebase, path: str, node: Function | ast.ClassDef) -> list[str]:
    """As `foreign_name` gives them; `@x.setter` and its like count as `property`."""
    callees = (each.func if isinstance(each, ast.Call) else each for each in node.decorator_list)
    accessors = [f"{node.name}.{kind}" for kind in ("getter", "setter", "deleter")]
    return ["property" if ast.unparse(c) in accessors else foreign_name(codebase, path, c) for c in callees]


def is_property(codebase: Codebase, path: str, node: Function) -> bool:
    return any("property" in name for name in decorator_names(codebase, path, node))


def members(codebase: Codebase, cls: Class, name: str) -> list[ast.AST]:
    """What binds the name in the body of this very class."""
    source = codebase.source(cls.path)
    return source.scopes.bindings(source.scopes.opened_by[cls.node], name) if source else []


@remembered
def receiver(
    codebase: Codebase, path: str, node: ast.AST, depth: int = _DEPTH
) -> Class | Foreign | Module | None:
    """The class that an expression is, or is an instance of. Foreign and Module are none of ours."""
    if found := _inferred(codebase, path, node, depth):
        return found
    said = declared(codebase, path, node, depth)
    return said and _annotated(codebase, said.path, said.node)


@remembered
def declared(codebase: Codebase, path: str, node: ast.AST, depth: int = _DEPTH) -> Annotation | None:
    """The annotation that tells an expression's type: of its variable, its function or what holds it."""
    if not depth:
        return None
    match node:
        case ast.Subscript(value=whole, slice=ast.Constant() | ast.Name() | ast.UnaryOp()):
            said = declared(codebase, path, whole, depth - 1)
            return said and item_of(codebase, said, by_key=True)
        case ast.Call(func=callee):
            found = [each for each in _bindings(codebase, path, callee, depth) if not is_overload(each[1])]
            return _returned(codebase, *found[0], _KEEP_THE_RESULT) if len(found) == 1 else None
        case _:
            bindings = _bindings(codebase, path, node, depth)
            found = [_declared_by(codebase, *each, depth - 1) for each in bindings]
            texts = {each and (each.path, ast.dump(each.node)) for each in found}
            return found[0] if len(texts) == 1 else None


def _bindings(codebase: Codebase, path: str, node: ast.AST, depth: int) -> list[tuple[str, ast.AST]]:
    found = meaning(codebase, path, node)
    if isinstance(found, Symbol) and (home := codebase.source(found.path)):
        return [(found.path, each) for each in home.global_bindings(found.name)]
    if isinstance(node, ast.Name) and (source := codebase.source(path)):
        return [(path, each) for each in source.scopes.bindings(source.scopes.home(node), node.id)]
    if isinstance(node, ast.Attribute):
        owner = receiver(codebase, path, node.value, depth - 1)
        return list(_stores(codebase, owner, node.attr)) if isinstance(owner, Class) else []
    return []


def _declared_by(codebase: Codebase, path: str, binding: ast.AST, depth: int) -> Annotation | None:
    if (source := codebase.source(path)) is None:
        return None
    match binding, source.parents[binding]:
        case ast.FunctionDef(decorator_list=[_]), _:
            return _returned(codebase, path, binding, _GIVE_THE_RESULT)
        case ast.arg(annotation=said), ast.arguments(vararg=rest, kwarg=named):
            return Annotation(path, said) if said and binding not in (rest, named) else None
        case _, ast.AnnAssign(annotation=said):
            return Annotation(path, said)
        case _, ast.Assign(value=value) as statement:
            said = type_comment(source, statement)
            return Annotation(path, said) if said else declared(codebase, path, value, depth)
        case ast.Name(), ast.For(iter=whole) | ast.comprehension(iter=whole, is_async=0):
            said = declared(codebase, path, whole, depth)
            return said and item_of(codebase, said, by_key=False)
        case _:
            return None


def _returned(codebase: Codebase, path: str, node: ast.AST, decorators: set[str]) -> Annotation | None:
    if isinstance(node, ast.FunctionDef) and decorators.issuperset(decorator_names(codebase, path, node)):
        return node.returns and Annotation(path, node.returns)
    return None


def _inferred(codebase: Codebase, path: str, node: ast.AST, depth: int) -> Class | Foreign | Module | None:
    source = codebase.source(path)
    if source is None or not depth:
        return None
    if isinstance(node, _LITERALS):
        # None only holds the place of something that is set later, perhaps from elsewhere.
        return None if getattr(node, "value", "") is None else Foreign("builtins")
    if own := class_of(codebase, path, node) if not isinstance(node, ast.Subscript) else None:
        return own
    found = meaning(codebase, path, node)
    if isinstance(found, Foreign):
        # A library's object may be a proxy or a holder for one of ours, as Flask's `g` is.
        return found if is_stdlib(codebase, found) or found.dotted == found.top else None
    if isinstance(found, Module):
        return found
    if isinstance(node, ast.Call):
        return _result(codebase, path, node, depth)
    if isinstance(node, ast.Attribute) and node.attr == "__class__":
        return receiver(codebase, path, node.value, depth - 1)
    bindings = _bindings(codebase, path, node, depth)
    kinds = {_bound_to(codebase, file, each, depth - 1) for file, each in bindings}
    return kinds.pop() if len(kinds) == 1 else None


def _result(codebase: Codebase, path: str, call: ast.Call, depth: int) -> Class | Foreign | Module | None:
    source, callee = codebase.source(path), meaning(codebase, path, call.func)
    if source and callee == Foreign("builtins.super"):
        own = enclosing_class(source, call)
        return own and Class(path, own)
    if callee == Foreign("builtins.type") and len(call.args) == 1:
        return receiver(codebase, path, call.args[0], depth - 1)
    if isinstance(callee, Foreign):
        last = callee.dotted.rpartition(".")[2]
        makes_its_own = (last[:1].isupper() or last in _BUILDERS) and "Mock" not in last
        return callee if makes_its_own and is_stdlib(codebase, callee) else None
    if isinstance(call.func, ast.Name) and call.func.id == "cls":
        return receiver(codebase, path, call.func, depth - 1)
    return class_of(codebase, path, call.func)


def _bound_to(codebase: Codebase, path: str, binding: ast.AST, depth: int) -> Class | Foreign | Module | None:
    if (source := codebase.source(path)) is None:
        return None
    if isinstance(binding, ast.arg):
        function = source.scopes.around[binding].node
        owner = source.scopes.around[function].node
        if (
            isinstance(owner, ast.ClassDef)
            and isinstance(function, Function)
            and parameters(function.args)[0] is binding
            and "staticmethod" not in decorator_names(codebase, path, function)
        ):
            # A metaclass's methods are given any class that it makes.
            return None if _is_metaclass(codebase, Class(path, owner)) else Class(path, owner)
    if said := _declared_by(codebase, path, binding, depth):
        return _annotated(codebase, said.path, said.node)
    match source.parents[binding]:
        case ast.Assign(value=value):
            return receiver(codebase, path, value, depth)
        case ast.withitem(context_expr=value) if isinstance(
            kind := receiver(codebase, path, value, depth), Foreign
        ):
            return kind
        case _:
            return None


def _annotated(codebase: Codebase, path: str, node: ast.expr) -> Class | Foreign | None:
    said = plain(codebase, Annotation(path, node))
    path, node = said.path, said.node
    if isinstance(node, ast.Subscript) and generic_of(codebase, said) in ("type", "Type"):
        inner = _annotated(codebase, path, node.slice)
        return inner if isinstance(inner, Class) else None
    found = named_by(codebase, path, node.value if isinstance(node, ast.Subscript) else node)
    if isinstance(found, Foreign):
        return found if found.dotted.removeprefix("builtins.") in _BUILTIN_TYPES else None
    source = codebase.source(path)
    cls = (
        class_of(codebase, path, node) if source and node in source.parents else class_meant(codebase, found)
    )
    # Any class at all may satisfy a protocol.
    return cls if cls and not any("Protocol" in ast.unparse(base) for base in cls.node.bases) else None


def _stores(codebase: Codebase, cls: Class, name: str) -> Iterator[tuple[str, ast.AST]]:
    for each in ancestry(codebase, cls):
        yield from ((each.path, node) for node in members(codebase, each, name))
        attributes = (n for n in ast.walk(each.node) if isinstance(n, ast.Attribute) and n.attr == name)
        yield from ((each.path, node) for node in attributes if isinstance(node.ctx, ast.Store))

"""Every call of a function, a method or a constructor, and which argument goes to which parameter."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verifier.layout import is_test_path
from verifier.names.classes import Class, ancestry, class_of, decorator_names, members, receiver
from verifier.names.codebase import Codebase
from verifier.names.families import only_names_the_class
from verifier.names.lookups import reaches_global
from verifier.names.meanings import Symbol, definition, global_meaning, last_name, meaning, uses
from verifier.names.mentions import is_in_annotation, other_files_with, strings_with
from verifier.names.privacy import is_dunder, is_run_by_name
from verifier.names.scopes import Function, is_overload
from verifier.names.source import Source
from verifier.proofs.accesses import accesses, closed_family, require_no_hook
from verifier.proofs.draft import Doubt, require, source_of
from verifier.proofs.exposure import is_only_called, require_unpickled

_KEEP_THE_SIGNATURE = {
    "staticmethod",
    "classmethod",
    "abc.abstractmethod",
    "contextlib.contextmanager",
    "typing.overload",
}


@dataclass(frozen=True)
class Site:
    path: str
    call: ast.Call | None  # None where something such as `map` calls it, with positional arguments
    implicit: int  # leading parameters that the call does not spell, such as `self`
    sure: bool = True


@dataclass(frozen=True)
class Callee:
    definitions: dict[Function, tuple[str, str]]  # it and its overrides, each with file and dotted name
    sites: list[Site]


def callee_of(codebase: Codebase, path: str, dotted: str, may_escape: bool = False) -> Callee:
    """Raises Doubt if it may be called from anywhere else, unless it `may_escape` within the project."""
    source = source_of(codebase, path)
    owner, _, name = dotted.rstrip("'").rpartition(".")
    forms = {
        node: (path, key.rstrip("'"))
        for key, node in source.functions.items()
        if key.rstrip("'") == dotted.rstrip("'")
    }
    require(sum(not is_overload(node) for node in forms) == 1)
    require(name == "__init__" or not (is_run_by_name(path, name) or is_dunder(name)))
    if not owner:
        found = Callee(forms, list(_function_sites(codebase, Symbol(path, name), forms, may_escape)))
    elif name == "__init__":
        found = Callee(forms, list(_constructions(codebase, Class(path, source.classes[owner]), may_escape)))
    else:
        found = _method(codebase, Class(path, source.classes[owner]), name, may_escape)
    for each, (file, _) in found.definitions.items():
        require(_KEEP_THE_SIGNATURE.issuperset(decorator_names(codebase, file, each)))
    if not may_escape:
        _require_no_string(codebase, owner.rpartition(".")[2] if name == "__init__" else name)
    return found


def bind(call: ast.Call, signature: ast.arguments, implicit: int = 0) -> dict[str, ast.expr]:
    """The arguments that a call spells, by parameter and in the order of evaluation."""
    positional = [each.arg for each in (*signature.posonlyargs, *signature.args)][implicit:]
    require(len(call.args) <= len(positional) and not any(isinstance(a, ast.Starred) for a in call.args))
    bound = dict(zip(positional, call.args, strict=False))
    by_name = {each.arg for each in (*signature.args, *signature.kwonlyargs)}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg not in by_name or keyword.arg in bound:
            raise Doubt
        bound[keyword.arg] = keyword.value
    require({*positional, *(each.arg for each in signature.kwonlyargs)} <= {*bound, *defaults(signature)})
    return bound


def defaults(signature: ast.arguments) -> dict[str, ast.expr]:
    positional = zip(
        reversed([*signature.posonlyargs, *signature.args]), reversed(signature.defaults), strict=False
    )
    pairs = (*positional, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True))
    return {parameter.arg: default for parameter, default in pairs if default}


def _site(
    codebase: Codebase, path: str, use: ast.expr, implicit: int, may_escape: bool, sure: bool = True
) -> Site:
    require(
        is_only_called(codebase, path, use)
        or (may_escape and not _is_given_to_a_library(codebase, path, use))
    )
    call = source_of(codebase, path).parents[use]
    return Site(path, call if isinstance(call, ast.Call) and call.func is use else None, implicit, sure)


def _is_given_to_a_library(codebase: Codebase, path: str, use: ast.expr) -> bool:
    """Even the standard one may call it with keywords of its own choosing."""
    parents = source_of(codebase, path).parents
    call = parents[parents[use]] if isinstance(parents[use], ast.keyword) else parents[use]
    if not isinstance(call, ast.Call) or is_test_path(path):
        return False
    return not isinstance(meaning(codebase, path, call.func), Symbol) and not (
        isinstance(call.func, ast.Attribute) and isinstance(receiver(codebase, path, call.func.value), Class)
    )


def _function_sites(
    codebase: Codebase, symbol: Symbol, forms: Iterable[Function], may_escape: bool
) -> Iterator[Site]:
    require({*source_of(codebase, symbol.path).global_bindings(symbol.name)} == {*forms})
    require(global_meaning(codebase, symbol.path, symbol.name) == symbol)
    require(may_escape or not reaches_global(codebase, symbol.path, symbol.name))
    for path in codebase.importing([symbol.name]):
        # Where a name has a second binding, such as a fallback, its calls cannot be told apart.
        source = source_of(codebase, path)
        bound = (each.bound for each in source.imports if each.member == symbol.name)
        require(all(node in source.import_of for name in bound for node in source.global_bindings(name)))
    return (_site(codebase, path, use, 0, may_escape) for path, use in uses(codebase, symbol))


def _method(codebase: Codebase, cls: Class, name: str, may_escape: bool) -> Callee:
    classes = closed_family(codebase, cls) if may_escape else closed_family(codebase, cls, name)
    definitions: dict[Function, tuple[str, str]] = {}
    kinds: set[frozenset[str]] = set()
    for each in classes:
        scopes = source_of(codebase, each.path).scopes
        for occurrence in scopes.variable(scopes.opened_by[each.node], name):
            if not isinstance(node := occurrence.node, Function):
                raise Doubt
            definitions[node] = each.path, scopes.opened_by[node].qualified_name
            kinds.add(frozenset(decorator_names(codebase, each.path, node)) & {"staticmethod", "classmethod"})
    require(len(kinds) == 1)
    kind = kinds.pop()
    sites: list[Site] = []
    found = list(accesses(codebase, classes, name))
    require_no_hook(codebase, name, found)
    for access in found:
        is_unbound = not kind and class_of(codebase, access.path, access.node.value)
        sites.append(
            _site(
                codebase,
                access.path,
                access.node,
                not (is_unbound or "staticmethod" in kind),
                may_escape,
                access.sure,
            )
        )
    return Callee(definitions, sites)


def _constructions(codebase: Codebase, cls: Class, may_escape: bool) -> Iterator[Site]:
    classes = closed_family(codebase, cls)
    require_unpickled(codebase)
    require(not any(each.node.decorator_list or members(codebase, each, "__new__") for each in classes))
    require(all(len(each.node.bases) <= 1 for each in classes))
    heirs = [each for each in classes if _constructor_of(codebase, ancestry(codebase, each)) == cls]
    for each in classes:
        symbol = Symbol(each.path, each.node.name)
        require(definition(codebase, symbol) is each.node or (may_escape and is_test_path(each.path)))
        require(may_escape or not reaches_global(codebase, each.path, symbol.name))
        for path, use in uses(codebase, symbol) if each in heirs else ():
            if not only_names_the_class(codebase, path, use):
                yield _site(codebase, path, use, 1, may_escape)
    for path in sorted({each.path for each in classes}):
        yield from _initialisations(codebase, path, cls)
        for use in _computed_classes(source_of(codebase, path)):
            kind = receiver(codebase, path, use)
            if kind in (None, *classes) and not only_names_the_class(codebase, path, use):
                yield _site(codebase, path, use, 1, may_escape, sure=bool(kind) and heirs == classes)


def _initialisations(codebase: Codebase, path: str, cls: Class) -> Iterator[Site]:
    """The calls that spell `__init__`, and may mean that of this class."""
    for call in source_of(codebase, path).nodes(ast.Call):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "__init__":
            owner = call.func.value
            is_super, kind = ast.unparse(owner).startswith("super("), receiver(codebase, path, owner)
            line = ancestry(codebase, kind)[is_super:] if isinstance(kind, Class) else []
            if kind is None or _constructor_of(codebase, line) == cls:
                yield Site(path, call, is_super, sure=is_super or bool(class_of(codebase, path, owner)))


def _computed_classes(source: Source) -> Iterator[ast.expr]:
    """Each `cls`, `thing.__class__` and `type(thing)`."""
    yield from (n for n in source.nodes(ast.Name, ast.Attribute) if last_name(n) in ("cls", "__class__"))
    yield from (call for call in source.nodes(ast.Call) if last_name(call.func) == "type")


def _constructor_of(codebase: Codebase, line: list[Class]) -> Class | None:
    return next((each for each in line if members(codebase, each, "__init__")), None)


def _require_no_string(codebase: Codebase, name: str) -> None:
    require(not other_files_with(codebase, name))
    for path in codebase.mentioning(name):
        source = source_of(codebase, path)
        for string in strings_with(source, name):
            is_a_patch = str(string.value).rpartition(".")[2] == name
            harmless = string in source.listed or is_in_annotation(source, string)
            require(
                harmless
                or isinstance(source.parents[string], ast.Expr)
                or (is_test_path(path) and not is_a_patch)
            )

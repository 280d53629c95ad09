"""The ways in which a program can see what its own parts are called, or swap one for another."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import filterfalse

from verifier.layout import is_test_path
from verifier.names.classes import Class, ancestry, is_plain, receiver
from verifier.names.codebase import Codebase, remembered
from verifier.names.effects import has_only_stdlib_bases, is_only_wrapped, is_undisguised
from verifier.names.families import family
from verifier.names.imports import Import
from verifier.names.lookups import reaches_global
from verifier.names.meanings import Symbol, foreign_name, imported, is_stdlib, last_name, meaning
from verifier.names.mentions import strings_with
from verifier.names.scopes import Function
from verifier.proofs.draft import require, source_of

Use = tuple[str, ast.expr]

_PICKLERS = ("pickle", "shelve", "dill", "joblib", "cloudpickle", "jsonpickle")
# They call what they are given with positional arguments, and keep nothing.
_CALLERS = ("map", "filter", "sorted", "min", "max", "functools.reduce", "re.sub", "collections.defaultdict")
_FRAME_READERS = ("locals", "eval", "exec", "_getframe", "currentframe", "f_locals", "stack", "breakpoint")
_PATCHERS = re.compile(r"(?i)patch|mock|attr")
_PRINTS = re.compile(rb"\b(?:repr|str|print|format)\(|![rs][}:]|%[rs]")


def require_unpickled(codebase: Codebase) -> None:
    """A pickle holds the paths of classes and the names of attributes, and may outlive the change."""
    for path in codebase.importing(_PICKLERS):
        require(
            is_test_path(path) or not any(i.module in _PICKLERS for i in source_of(codebase, path).imports)
        )


def require_function_unseen(
    codebase: Codebase, path: str, node: Function, uses: Iterable[Use], labels: Collection[str]
) -> None:
    """Nothing reads one of `labels`, such as `__name__`, from the function."""
    require(is_only_wrapped(codebase, path, node))
    handed_on = [use for use in uses if not is_only_called(codebase, *use)]
    if handed_on or not is_undisguised(codebase, path, node):
        require_unpickled(codebase)
        require(not any(_goes_outside(codebase, *use) for use in handed_on))
        require(all(_is_a_class(codebase, *reader) for reader in _label_readers(codebase, labels)))


def require_class_unseen(codebase: Codebase, cls: Class, labels: Collection[str]) -> None:
    """Nothing reads one of `labels` from the class, and no library derives anything from it."""
    require_unpickled(codebase)
    relatives = family(codebase, cls)
    require(all(is_plain(codebase, each) or has_only_stdlib_bases(codebase, each) for each in relatives))
    for path, subject in _label_readers(codebase, labels):
        kind = receiver(codebase, path, subject)
        require(kind is not None and kind not in relatives)
    # A dataclass, an enum or a named tuple spells its class's name when it is printed.
    if "__name__" in labels and (cls.node.decorator_list or not is_plain(codebase, cls)):
        for path in filterfalse(is_test_path, codebase.mentioning(cls.node.name)):
            fields = source_of(codebase, path).nodes(ast.FormattedValue)
            require(not codebase.matches(path, _PRINTS))
            require(not any(receiver(codebase, path, field.value) in relatives for field in fields))


def is_only_called(codebase: Codebase, path: str, use: ast.expr) -> bool:
    source = source_of(codebase, path)
    outer = source.parents[use]
    if isinstance(outer, ast.keyword):
        call = source.parents[outer]
        return outer.arg == "key" and isinstance(call, ast.Call) and _calls_plainly(codebase, path, call)
    return isinstance(outer, ast.Call) and (outer.func is use or _calls_plainly(codebase, path, outer))


def reads_its_frame(function: ast.AST) -> bool:
    """Whether a function may see its variables by name, or its place on the stack."""
    for node in ast.walk(function):
        match node:
            case ast.Call(func=ast.Name(id="vars" | "dir"), args=[]) | ast.Attribute(attr="f_locals"):
                return True
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _FRAME_READERS:
                return True
            case ast.Call(func=ast.Attribute(attr="query"), args=[ast.Constant(value=str(text)), *_]) if (
                "@" in text
            ):
                return True  # pandas reads its caller's variables
            case _:
                pass
    return False


@remembered
def is_patched(codebase: Codebase, name: str, members_too: bool = True) -> bool:
    """Whether any file may assign to an attribute of this name, directly or through a string."""
    # An attribute that is not merely called or read through, a string, or a keyword.
    hint = re.compile(rb"""(?:[."']\s*%b\b(?![(.\[])|\.multiple\()""" % re.escape(name.encode()))
    for path in filter(lambda path: codebase.matches(path, hint), codebase.mentioning(name)):
        source = source_of(codebase, path)
        stores = (
            n for n in source.nodes(ast.Attribute) if n.attr == name and not isinstance(n.ctx, ast.Load)
        )
        if any(members_too or not _is_an_instance(codebase, path, each.value) for each in stores):
            return True
        if any(_is_a_target(codebase, path, string, name) for string in strings_with(source, name)):
            return True
        if b".multiple(" in source.content and any(each.arg == name for each in source.nodes(ast.keyword)):
            return True
    return False


def is_fixed(codebase: Codebase, symbol: Symbol) -> bool:
    """Whether a module-level name is bound once, as its module loads, and nothing replaces it."""
    source = source_of(codebase, symbol.path)
    bindings = [node for node in source.global_bindings(symbol.name) if not _is_overload(node)]
    is_once = len(bindings) == 1 and source.statement_of(bindings[0]) in source.tree.body
    return is_once and not is_patched(codebase, symbol.name, members_too=False)


def how_laziness_shows(codebase: Codebase, path: str, lazy: Import) -> str | None:
    """What could tell when an import fetches its name, apart from the effects of loading."""
    if isinstance(meant := imported(codebase, path, lazy), Symbol):
        is_rebound = not is_fixed(codebase, meant)
    else:
        is_rebound = lazy.member and (
            lazy.module == "sys" or is_patched(codebase, lazy.member, members_too=False)
        )
    if is_rebound:
        return f"`{lazy.member}` may be rebound, and is now fetched at its first use"
    if reaches_global(codebase, path, lazy.bound):
        return f"A computed lookup may find a placeholder for `{lazy.bound}` until its first use"
    return None


def _is_overload(node: ast.AST) -> bool:
    return isinstance(node, Function) and "overload" in map(last_name, node.decorator_list)


def _is_an_instance(codebase: Codebase, path: str, node: ast.expr) -> bool:
    """Of one of the project's plain classes, and so no module."""
    kind = receiver(codebase, path, node)
    return isinstance(kind, Class) and all(is_plain(codebase, each) for each in ancestry(codebase, kind))


def _is_a_class(codebase: Codebase, path: str, node: ast.expr) -> bool:
    is_type = isinstance(node, ast.Call) and foreign_name(codebase, path, node.func) == "type"
    return is_type or last_name(node) == "__class__"


def _is_a_target(codebase: Codebase, path: str, string: ast.Constant, name: str) -> bool:
    outer, text = source_of(codebase, path).parents[string], str(string.value)
    is_second_argument = isinstance(outer, ast.Call) and string in outer.args[1:2]
    if not text.endswith(f".{name}"):
        return text == name and is_second_argument
    # A whole argument that starts with no module's name is something else, such as `query.sql`.
    top, locations = text.partition(".")[0], codebase.locations
    is_file = (
        isinstance(outer, ast.Call) and top.isidentifier() and not _PATCHERS.search(ast.unparse(outer.func))
    )
    return not is_file or locations.is_installed(top) or bool(locations.find(path, top))


def _calls_plainly(codebase: Codebase, path: str, call: ast.Call) -> bool:
    name = foreign_name(codebase, path, call.func)
    return (
        name in _CALLERS or name.startswith("itertools.") or getattr(call.func, "attr", "") in ("sort", "sub")
    )


def _goes_outside(codebase: Codebase, path: str, use: ast.expr) -> bool:
    """Whether a function is handed to something that is neither the project's nor known to be harmless."""
    source = source_of(codebase, path)
    outer = source.parents[use]
    while isinstance(outer, ast.keyword | ast.List | ast.Tuple | ast.Dict):
        outer = source.parents[outer]
    if not isinstance(outer, ast.Call) or is_test_path(path):
        return False
    callee = meaning(codebase, path, outer.func)
    harmless = is_stdlib(codebase, callee) and foreign_name(codebase, path, outer.func) not in ("repr", "str")
    return not (
        harmless or isinstance(callee, Symbol) or getattr(outer.func, "attr", "") in ("append", "get")
    )


def _label_readers(codebase: Codebase, labels: Collection[str]) -> Iterator[Use]:
    """Whence a label is read, other than to word an error. A test that reads one fails."""
    paths = {path for label in labels for path in codebase.mentioning(label)}
    for path in sorted(filterfalse(is_test_path, paths)):
        source = source_of(codebase, path)
        for node in source.nodes(ast.Attribute):
            is_read = node.attr in labels and not isinstance(source.statement_of(node), ast.Raise)
            if is_read and not _only_spots_a_library(codebase, path, node):
                yield path, node.value
        for call in source.nodes(ast.Call):
            if any(isinstance(e, ast.Constant) and e.value in labels for e in call.args):
                yield path, call.args[0]


def _only_spots_a_library(codebase: Codebase, path: str, label: ast.Attribute) -> bool:
    """As `x.__module__.startswith("numpy.")` does, whichever module of the project `x` is from."""
    parents = source_of(codebase, path).parents
    match label.attr, parents[label], parents.get(parents[label]):
        case (
            "__module__",
            ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[ast.Constant(value=str(text))]),
            _,
        ):
            top = text.partition(".")[0]
        case (
            "__module__",
            ast.Attribute(attr="startswith"),
            ast.Call(args=[ast.Constant(value=str(text))]),
        ) if "." in text:
            top = text.partition(".")[0]
        case _:
            return False
    return top.isidentifier() and not top.startswith("__") and not codebase.locations.find(path, top)

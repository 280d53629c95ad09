"""Lookups by a name that is computed at run time, and what each can reach."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse

from verifier.layout import is_test_path
from verifier.names.classes import Class, members, receiver
from verifier.names.codebase import Codebase, has_word, module_word, remembered
from verifier.names.exports import starred
from verifier.names.families import family
from verifier.names.handles import hands_on, holders
from verifier.names.hooks import PROTOCOLS, has_dependencies
from verifier.names.locations import Module
from verifier.names.meanings import foreign_name, global_meaning, last_name, meaning
from verifier.names.mentions import strings_with
from verifier.names.source import Source
from verifier.names.spelled import ANY, is_forwarded, key_of, spelled

# Each starts with a literal, which the matcher finds far faster than a choice of them.
_FINDS_ATTRIBUTES = (
    rb"attr(?:\((?![\w.]+, *[\"']\w+[\"'][,)])|[,)]|getter|_static|ibute__)",
    *(rb"%b(?<!\w%b)[(,)]" % (word, word) for word in (b"vars", b"dir", b"locals", b"eval", b"exec")),
    *(b"globals", b"__dict__", b"methodcaller", b"getmembers"),
)
_FINDS_MODULES = (b"import_module", b"__import__", rb"sys\.modules", b"pkgutil", b"runpy", b"find_spec")
_RESOLVES_TEXT = (
    *(
        b"resolve_name",
        b"pydoc",
        rb"logging\.config",
        b"dictConfig",
        b"fileConfig",
        b"EntryPoint",
        rb"entry_points\(",
    ),
    *(b"get_type_hints", b"get_annotations", b"ForwardRef", b"eval_str", b"singledispatch"),
    *(b"timeit", b"cProfile", b"import unittest", b"from unittest", rb"sys\.executable"),
)
# The literal parts of a string that is formatted or added to.
_FRAGMENT = re.compile(rb"[\"'}](\w+)(?:[{%]|[\"'] *\+)|(?:\}|%[sd]|\+ *[\"'])(\w+)[\"']")
_MAIN_CHECK = re.compile(rb"""__name__ *== *["']__main__|__main__["'] *== *__name__""")
_WORD = re.compile(rb"(\w+)")
_DEFINED = re.compile(rb"^(?:async )?(?:def|class) (\w+)", re.MULTILINE)
_BY_NAME = ("getattr", "setattr", "hasattr", "delattr", "inspect.getattr_static")
_EVERY_NAME = ("vars", "dir", "inspect.getmembers", "inspect.getmembers_static")
_OF_ANYTHING = ("operator.attrgetter", "operator.methodcaller")
_IMPORTING = ("importlib.import_module", "__import__", "runpy.run_module", "importlib.util.find_spec")
_LISTING = ("pkgutil.iter_modules", "pkgutil.walk_packages")
_OF_GLOBALS = ("globals", "eval", "exec", "locals")
_FINDERS = {
    dotted.rpartition(".")[2]
    for dotted in (*_BY_NAME, *_EVERY_NAME, *_OF_ANYTHING, *_IMPORTING, *_LISTING, *_OF_GLOBALS)
}


@dataclass(frozen=True)
class Lookup:
    path: str
    node: ast.AST
    within: ast.expr | str  # the object searched, or one of the words below
    pattern: str  # of the names that it may ask for
    forwards: bool = False  # it asks only for what was asked of its own object, as a proxy does

    @property
    def is_blind(self) -> bool:
        return not self.pattern.replace(ANY, "")

    @property
    def only_reads(self) -> bool:
        return isinstance(self.node, ast.Call) and last_name(self.node.func) in ("getattr", "hasattr", "dir")

    def fits(self, name: str) -> bool:
        return bool(re.fullmatch(self.pattern, name))


GLOBALS, MODULES, ANY_MODULE, ANYTHING = "globals", "modules", "any module", "anything"


@remembered
def reaches_global(codebase: Codebase, path: str, name: str, from_afar: bool = False) -> bool:
    """Whether a computed lookup, or an attribute of what may be the module, may find this global.

    `from_afar` counts the blind ones wherever they are, as is due if a string has the name ready.
    """
    asking = ((user, node.value) for user, node in _asking(codebase, name) if not is_test_path(user))
    if any(receiver(codebase, *each) is None for each in asking) and _is_offered_around(codebase, path, name):
        return True
    for lookup in (
        _every(codebase, _FINDS_ATTRIBUTES) if from_afar else _attribute_lookups(codebase, {path}, name)
    ):
        if not lookup.fits(name) or lookup.within == MODULES:
            continue
        if lookup.forwards and not (
            any(meaning(codebase, *each) is None for each in _asking(codebase, name))
            or _is_asked_of_a_proxy(codebase, name)
        ):
            continue
        if lookup.within == GLOBALS:
            source = codebase.source(lookup.path)
            if lookup.path == path or (
                source and (name in source.scopes.module.bound or _stars(codebase, lookup.path, path, name))
            ):
                return True
            continue
        kind = None if isinstance(lookup.within, str) else receiver(codebase, lookup.path, lookup.within)
        if isinstance(kind, Module) and kind.file:
            if kind.file == path or has_word(codebase.content(kind.file), name):
                return True
        elif kind is None:
            may_be_it = lookup.within == ANY_MODULE or _is_offered_around(codebase, path, name)
            if may_be_it and (from_afar or _is_near(codebase, lookup, {path})):
                return True
    return False


@remembered
def reaches_member(codebase: Codebase, cls: Class, name: str) -> bool:
    """Whether a computed lookup may find this attribute of the class, or of one in its family."""
    return any(member_lookups(codebase, cls, name))


def member_lookups(codebase: Codebase, cls: Class, name: str) -> Iterator[Lookup]:
    classes = family(codebase, cls)
    paths = {each.path for each in classes}
    for lookup in _attribute_lookups(codebase, paths, name):
        if lookup.forwards and not (name in PROTOCOLS or _is_asked_of_a_proxy(codebase, name)):
            continue
        if lookup.fits(name) and lookup.within not in (MODULES, ANY_MODULE):
            if lookup.within == GLOBALS:
                if lookup.path in paths and isinstance(lookup.node, ast.Call) and lookup.node.args:
                    yield lookup  # eval or exec
                continue
            kind = None if isinstance(lookup.within, str) else receiver(codebase, lookup.path, lookup.within)
            if kind in classes or (kind is None and _is_near(codebase, lookup, paths)):
                yield lookup


@remembered
def reaches_module(codebase: Codebase, path: str, from_afar: bool = False) -> bool:
    """Whether a computed import may load this file."""
    dotted = codebase.locations.name_of(path)
    package = path.removesuffix("/__init__.py").rpartition("/")[0]
    for lookup in _every(codebase, _FINDS_MODULES):
        if lookup.within == MODULES:
            if lookup.is_blind:
                is_close = from_afar or lookup.path.rpartition("/")[0] == package
                if is_close or not module_word(path).startswith("_") or _is_near(codebase, lookup, {path}):
                    return True
            elif lookup.fits(dotted) or lookup.fits(f".{module_word(path)}"):
                return True
    return False


def _asking(codebase: Codebase, name: str) -> Iterator[tuple[str, ast.Attribute]]:
    for path in codebase.mentioning(name):
        nodes = source.nodes(ast.Attribute) if (source := codebase.source(path)) else []
        yield from ((path, node) for node in nodes if node.attr == name)


@remembered
def _is_asked_of_a_proxy(codebase: Codebase, name: str) -> bool:
    """Whether an attribute, a string or a computed lookup asks for it where a `__getattr__` may answer."""
    subjects = [(path, node.value) for path, node in _asking(codebase, name)]
    for path in codebase.mentioning(name):
        for call in source.nodes(ast.Call) if (source := codebase.source(path)) else ():
            if any(isinstance(each, ast.Constant) and each.value == name for each in call.args[1:2]):
                subjects.append((path, call.args[0]))
    for lookup in _attribute_lookups(codebase, set(codebase.mentioning("__getattr__")), name):
        is_by_name = isinstance(lookup.node, ast.Call) and last_name(lookup.node.func) in _BY_NAME
        if is_by_name and not lookup.forwards and lookup.fits(name) and not isinstance(lookup.within, str):
            subjects.append((lookup.path, lookup.within))
    kinds = {kind for each in subjects if isinstance(kind := receiver(codebase, *each), Class)}
    return any(members(codebase, each, "__getattr__") for kind in kinds for each in family(codebase, kind))


def _stars(codebase: Codebase, path: str, target: str, name: str) -> bool:
    source = codebase.source(path)
    return bool(source) and any(
        target in codebase.loaded_by(path, star)
        or name in starred(codebase, codebase.module(path, star)).names
        for star in source.stars
    )


def _is_near(codebase: Codebase, lookup: Lookup, paths: set[str]) -> bool:
    """Whether a lookup in an object of unknown kind may be handed something from these files.

    One that spells part of the name aims at something, so it counts wherever it is. A blind one counts if
    its file, or a file that uses the definition around it, is one of these or mentions one.
    """
    source = codebase.source(lookup.path)
    if not lookup.is_blind or lookup.path in paths or source is None:
        return True
    around = source.scopes.around[lookup.node].qualified_name.partition(".")[0]
    users = {lookup.path, *(codebase.mentioning(around) if around else ())}
    return bool(users & paths) or any(
        _refers_to(codebase, user, path, word)
        for path in paths
        for word in _words_for(codebase, {path})
        for user in codebase.mentioning(word, sorted(users))
    )


def _refers_to(codebase: Codebase, user: str, path: str, word: str) -> bool:
    """A class counts wherever it is written. A module's name is often a common word, as in a help text."""
    source = codebase.source(user)
    if source is None or word != module_word(path) or reaches_module(codebase, path):
        return True
    return (
        user in codebase.importing([word])
        or any(last_name(node) == word for node in source.nodes(ast.Name, ast.Attribute))
        or any(
            re.search(rf"\.{word}\b|\b{word}[.:]\w", str(each.value)) for each in strings_with(source, word)
        )
    )


@remembered
def is_passed_around(codebase: Codebase, path: str, by_tests_too: bool = False) -> bool:
    """Whether the module's object may end up in a variable that this resolver cannot follow."""
    if reaches_module(codebase, path) or _may_fetch_itself(codebase, path):
        return True
    # A library may load it by its dotted name, and hand it back.
    named = re.compile(rb"[\"']%b[\"']" % re.escape(codebase.locations.name_of(path).encode()))
    return any(
        hands_on(codebase, user, path)
        or (codebase.matches(user, named) and (is_test_path(user) or may_resolve_text(codebase)))
        for user in codebase.mentioning(module_word(path))
        if by_tests_too or not is_test_path(user)
    )


def _may_fetch_itself(codebase: Codebase, path: str) -> bool:
    """In the ways that the search for computed imports leaves out: as a test, or as a script."""
    content = codebase.content(path)
    is_script = path.endswith("__main__.py") or bool(_MAIN_CHECK.search(content))
    return b"sys.modules" in content and (is_test_path(path) or is_script)


@remembered
def may_resolve_text(codebase: Codebase) -> bool:
    """Whether the project may have a library, or another Python, make an object of a string."""
    return has_dependencies(codebase) or bool(_files(codebase, _RESOLVES_TEXT))


def _is_offered_around(codebase: Codebase, path: str, name: str) -> bool:
    """Whether the module is passed around, or another that has imported this name from it."""
    others = (each for each in holders(codebase, name) if not is_test_path(each))
    own = global_meaning(codebase, path, name)
    return is_passed_around(codebase, path) or any(
        own and global_meaning(codebase, each, name) == own and is_passed_around(codebase, each)
        for each in others
    )


def _words_for(codebase: Codebase, paths: set[str]) -> set[str]:
    sources = filter(None, map(codebase.source, paths))
    return {*map(module_word, paths), *(name for source in sources for name in source.classes)}


def _attribute_lookups(codebase: Codebase, paths: set[str], name: str) -> Iterator[Lookup]:
    """Those that could be near these files or fit this name, judged by text so as to parse few files."""
    near = paths.union(*map(codebase.mentioning, {name, *_words_for(codebase, paths)}))
    used = {word for path in near & codebase.snapshot.keys() for word in codebase.found(path, _WORD)}
    for path in _files(codebase, _FINDS_ATTRIBUTES):
        if (
            path in near
            or not used.isdisjoint(codebase.found(path, _DEFINED))
            or any(fragment in name.encode() for fragment in codebase.found(path, _FRAGMENT))
        ):
            yield from lookups_in(codebase, path)


def _every(codebase: Codebase, hints: tuple[bytes, ...]) -> Iterator[Lookup]:
    return (each for file in _files(codebase, hints) for each in lookups_in(codebase, file))


@remembered
def _files(codebase: Codebase, hints: tuple[bytes, ...]) -> list[str]:
    # Tests are left out: one that loses its target fails.
    paths, patterns = filterfalse(is_test_path, codebase.snapshot.python_files), [*map(re.compile, hints)]
    return [path for path in paths if any(codebase.matches(path, pattern) for pattern in patterns)]


@remembered
def lookups_in(codebase: Codebase, path: str) -> list[Lookup]:
    source = codebase.source(path)
    if source is None:
        return []
    finders = _FINDERS | {each.bound for each in source.imports if each.member in _FINDERS}
    calls = [call for call in source.nodes(ast.Call) if last_name(call.func) in finders]
    callees = {call.func for call in calls}
    handed_on = [node for node in source.nodes(ast.Name) if node.id in _FINDERS and node not in callees]
    return [
        Lookup(path, node, *found, forwards=_forwards(source, node))
        for node in (*calls, *handed_on, *source.nodes(ast.Attribute))
        if (found := _lookup(codebase, path, source, node))
    ]


def _forwards(source: Source, node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="getattr"), args=[_, name, *_]):
            return is_forwarded(source, name)
        case _:
            return False


def _lookup(
    codebase: Codebase, path: str, source: Source, node: ast.AST
) -> tuple[ast.expr | str, str] | None:
    if isinstance(node, ast.Attribute):
        if node.attr in ("__dict__", "__getattribute__"):
            return node.value, key_of(codebase, path, source, node)
        if node.attr == "modules" and foreign_name(codebase, path, node) == "sys.modules":
            return MODULES, key_of(codebase, path, source, node)
        is_namespace = node.attr in ("f_globals", "__globals__")
        return (ANY_MODULE, key_of(codebase, path, source, node)) if is_namespace else None
    if not isinstance(node, ast.Call):  # as in `default=vars`
        match source.parents[node], source.scopes.around[node].node:
            case ast.Tuple(elts=[_, ast.Tuple(elts=[subject, _])]), ast.FunctionDef(
                name="__reduce__" | "__reduce_ex__"
            ) if last_name(node) == "getattr":
                return subject, ANY
            case _:
                pass
        return (ANYTHING, ANY) if foreign_name(codebase, path, node) in (*_BY_NAME, *_EVERY_NAME) else None
    callee, arguments = foreign_name(codebase, path, node.func), node.args
    if callee in _BY_NAME and arguments:
        return arguments[0], spelled(codebase, path, source, arguments[1]) if arguments[1:] else ANY
    if callee in _EVERY_NAME and arguments:
        return arguments[0], key_of(codebase, path, source, node)
    if callee in _OF_ANYTHING:
        return ANYTHING, "|".join(spelled(codebase, path, source, each) for each in arguments)
    if callee in _IMPORTING or callee in _LISTING:
        is_named = arguments and callee in _IMPORTING
        return MODULES, spelled(codebase, path, source, arguments[0]) if is_named else ANY
    is_top = not source.scopes.around[node].is_local
    if callee in ("globals", "eval", "exec") or (is_top and callee in ("locals", "vars", "dir")):
        return GLOBALS, key_of(codebase, path, source, node) if callee == "globals" else ANY
    return None

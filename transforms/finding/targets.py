"""From an address to the thing that it names."""

import ast
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from transforms.editing.blocks import line_at
from transforms.editing.draft import Draft, Span, encoded
from transforms.errors import Declined
from transforms.finding.modules import dotted_name, file_named, module_named
from verifier.names.classes import Class, ancestry, class_meant, members, receiver
from verifier.names.codebase import Codebase
from verifier.names.locations import Module
from verifier.names.meanings import Symbol, definition, imported, meaning, member, variable
from verifier.names.scopes import Function, Scope
from verifier.names.source import Source
from verifier.names.spans import name_spans

_POSITION = re.compile(r"(.+?):(\d+):(\d+)")
_RANGE = re.compile(r"(.+?):(\d+)(?::(\d+))?(?:-(\d+)(?::(\d+))?)?")
_FORMS = "Give a dotted name such as pkg.module.Class.method, file.py::name, or file.py:line:column."


@dataclass(frozen=True)
class Member:
    owner: Class
    name: str

    @property
    def path(self) -> str:
        return self.owner.path


@dataclass(frozen=True)
class Local:
    """A variable or a parameter of a function; or the name under which a module imports something."""

    path: str
    home: Scope
    name: str


Target = Module | Symbol | Member | Local


def find(draft: Draft, address: str) -> Target:
    if position := _POSITION.fullmatch(address):
        path = python_file(draft, position[1])
        return _at(draft, path, _offset(draft.source(path), int(position[2]), int(position[3])), address)
    file, _, dotted = address.partition("::")
    if file.endswith(".py"):
        path = python_file(draft, file)
        folders = (path.removesuffix("/__init__.py"),) if path.endswith("/__init__.py") else ()
        return _within(draft, Module(path, folders), dotted.split(".") if dotted else [], address)
    parts = address.split(".")
    if not all(part.isidentifier() for part in parts):
        raise Declined(f"{address!r} is no address.", _FORMS)
    for size in range(len(parts), 0, -1):
        if module := module_named(draft.code, ".".join(parts[:size])):
            return _within(draft, module, parts[size:], address)
    return _within(draft, _only_definition(draft.code, parts[0], address), parts[1:], address)


def find_module(draft: Draft, address: str) -> str:
    found = find(draft, address)
    if not (isinstance(found, Module) and found.file):
        raise Declined(f"`{address}` is no module with a file of its own.")
    return found.file


def find_symbol(draft: Draft, address: str) -> Symbol:
    if not isinstance(found := find(draft, address), Symbol):
        raise Declined(f"`{address}` is no module-level function, class or variable.")
    return found


def find_function(draft: Draft, address: str) -> tuple[Symbol | Member | Local, Function]:
    """Of overloads, the last."""
    found = find(draft, address)
    functions = [each for each in bindings(draft, found) if isinstance(each, Function)]
    if isinstance(found, Module) or not functions:
        raise Declined(f"`{address}` is no function or method.")
    return found, functions[-1]


def named_by(draft: Draft, path: str, function: Function) -> Symbol | Member | Local:
    home = draft.source(path).scopes.around[function].home(function.name)
    if isinstance(home.node, ast.ClassDef):
        return Member(Class(path, home.node), function.name)
    return Local(path, home, function.name) if home.parent else Symbol(path, function.name)


def bindings(draft: Draft, target: Target) -> list[ast.AST]:
    if isinstance(target, Module):
        return []
    return draft.source(target.path).scopes.bindings(home_of(draft, target), target.name)


def home_of(draft: Draft, target: Symbol | Member | Local) -> Scope:
    scopes = draft.source(target.path).scopes
    if isinstance(target, Symbol):
        return scopes.module
    return scopes.opened_by[target.owner.node] if isinstance(target, Member) else target.home


def python_file(draft: Draft, name: str) -> str:
    if (path := file_named(draft, name)) not in draft.code.snapshot.python_files:
        raise Declined(f"{name} is no Python file of this project.", _FORMS)
    return path


def find_range(draft: Draft, address: str) -> tuple[str, Span]:
    """Without the white space at either end. The last column is the first one that is left out."""
    if not (match := _RANGE.fullmatch(address)):
        raise Declined(f"{address!r} is no range.", "Give file:line-line, or file:line:column-line:column.")
    source = draft.source(path := python_file(draft, match[1]))
    start = _offset(source, int(match[2]), int(match[3] or 1))
    last = int(match[4] or match[2])
    end = _offset(source, last, int(match[5])) if match[5] else source.offset(last + 1)
    text = source.content[start:end]
    return path, (end - len(text.lstrip()), start + len(text.rstrip()))


def _offset(source: Source, line: int, column: int) -> int:
    """Both count from one, and columns count characters."""
    line = max(line, 1)
    return source.offset(line) + len(encoded(line_at(source, line)[: max(column - 1, 0)]))


def _within(draft: Draft, found: Target, parts: list[str], address: str) -> Target:
    for part in parts:
        if not (deeper := _child(draft, found, part)):
            close = difflib.get_close_matches(part, _names_in(draft, found), 1)
            raise Declined(
                f"There is no `{part}` in `{address}`.", f"Did you mean `{close[0]}`?" if close else _FORMS
            )
        found = deeper
    return found


def _names_in(draft: Draft, found: Target) -> list[str]:
    if isinstance(found, Module):
        return list(draft.source(found.file).definitions) if found.file else []
    opened = draft.source(found.path).scopes.opened_by
    return [name for node in bindings(draft, found) if node in opened for name in opened[node].bound]


def _child(draft: Draft, found: Target, name: str) -> Target | None:
    code = draft.code
    if isinstance(found, Module):
        if found.file:
            draft.source(found.file)
        inner = member(code, found, name)
        return inner if isinstance(inner, Symbol | Module) else None
    for node in reversed(bindings(draft, found)):
        if isinstance(node, ast.ClassDef):
            return member_of(code, Class(found.path, node), name)
        if (
            isinstance(node, Function)
            and name in (home := draft.source(found.path).scopes.opened_by[node]).bound
        ):
            return Local(found.path, home, name)
    return None


def member_of(code: Codebase, cls: Class, name: str) -> Member | None:
    return next((Member(each, name) for each in ancestry(code, cls) if defines(code, each, name)), None)


def defines(code: Codebase, cls: Class, name: str) -> bool:
    """In its body, or by an assignment in one of its methods."""
    stores = (e for e in ast.walk(cls.node) if isinstance(e, ast.Attribute) and isinstance(e.ctx, ast.Store))
    own = (each for each in stores if each.attr == name and receiver(code, cls.path, each.value) == cls)
    return bool(members(code, cls, name)) or any(own)


def _only_definition(code: Codebase, name: str, address: str) -> Symbol:
    found = list(definitions_named(code, name))
    if len(found) != 1:
        choices = ", ".join(f"{dotted_name(code, each.path)}.{name}" for each in found[:5])
        raise Declined(
            f"`{address}` {'is ambiguous' if found else 'names nothing in this project'}.",
            f"It may be {choices}." if found else _FORMS,
        )
    return found[0]


def definitions_named(code: Codebase, name: str) -> Iterator[Symbol]:
    for path in code.mentioning(name):
        if not code.snapshot[path].ignored and (source := code.source(path)) and name in source.definitions:
            yield Symbol(path, name)


def _at(draft: Draft, path: str, offset: int, address: str) -> Target:
    source, code = draft.source(path), draft.code
    words = re.finditer(rb"[\w\x80-\xff]+", source.content)
    name = next((word[0].decode() for word in words if word.start() <= offset <= word.end()), "")

    def is_here(node: ast.AST) -> bool:
        return any(start <= offset <= end for start, end in name_spans(source, node, name))

    found: object = None
    if each := next((each for each in source.scopes.named.get(name, ()) if is_here(each.node)), None):
        if isinstance(owner := each.home.node, ast.ClassDef) and each.home.is_class:
            return Member(Class(path, owner), name)
        fetches = [source.import_of.get(node) for node in source.scopes.bindings(each.home, name)]
        found = None if any(e and e.alias.asname for e in fetches) else variable(code, path, each.home, name)
        if not isinstance(found, Symbol | Module) and fetches:
            return Local(path, each.home, name)
    elif node := next((e for e in source.nodes(ast.Attribute) if e.attr == name and is_here(e)), None):
        kind = receiver(code, path, node.value)
        found = member_of(code, kind, name) if isinstance(kind, Class) else meaning(code, path, node)
    elif fetch := next((e for e in source.imports if e.member == name and is_here(e.alias)), None):
        found = imported(code, path, fetch)
    elif word := next((e for e in source.nodes(ast.keyword) if e.arg == name and is_here(e)), None):
        found = _parameter(draft, meaning(code, path, getattr(source.parents[word], "func", word)), name)
    if not isinstance(found, Target):
        what = f"`{name}` at {address} cannot be traced to" if name else f"{address} is not on"
        raise Declined(f"{what} a name that this project defines.", "Point at the definition.")
    return found


def _parameter(draft: Draft, callee: object, name: str) -> Target | None:
    if not isinstance(callee, Symbol) or not definition(draft.code, callee):
        return None
    owner = member_of(draft.code, cls, "__init__") if (cls := class_meant(draft.code, callee)) else callee
    return owner and _child(draft, owner, name)

"""Gives a file of the base a name that the head defines or imports there, where that changes nothing."""

import ast
import posixpath
from collections.abc import Iterable
from itertools import takewhile

from verifier.names.codebase import Codebase
from verifier.names.effects import is_inert
from verifier.names.imports import Import
from verifier.names.lookups import reaches_global, reaches_module
from verifier.names.meanings import Symbol, imported, is_stdlib
from verifier.names.scopes import Scopes, defined_by
from verifier.names.source import Source
from verifier.names.stdlib import imports_succeed
from verifier.names.unused import is_wanted_elsewhere
from verifier.proofs.draft import Doubt, Draft, require, source_of
from verifier.proofs.editor import Editor, lines_of, whole_lines, with_files


def free_names(statements: Iterable[ast.stmt]) -> list[str]:
    """The globals and builtins that these statements read."""
    scopes = Scopes(ast.Module(list(statements), []))
    return [name for name in scopes.named if any(not o.binds for o in scopes.variable(scopes.module, name))]


def supply(
    draft: Draft, codebase: Codebase, path: str, names: Iterable[str], imports_only: bool = False
) -> Codebase:
    """Adds the head's bindings of those names that the file lacks, with what they need in turn."""
    head = source_of(draft.head, path)
    for name in names:
        bindings = head.global_bindings(name)
        if (
            name in source_of(codebase, path).scopes.module.bound
            or not bindings
            or bindings[0] in head.never_bound
        ):
            continue
        statement = head.statement_of(bindings[0])
        require(statement in head.tree.body)
        require(path not in draft.base.snapshot or not is_wanted_elsewhere(codebase, path, name))
        require(not reaches_global(codebase, path, name))
        # Code that is there already would mean a builtin by the name, or something that a star brings.
        require(not (before := draft.base.source(path)) or not before.reads_global(name))
        if bindings[0] in head.import_of:
            for binding in bindings:
                require(binding in head.import_of)
                codebase = _supply_import(draft, codebase, path, head.import_of[binding], imports_only)
        else:
            require(len(bindings) == 1 and defined_by(statement) == [name] and not imports_only)
            codebase = place(draft, codebase, path, name, lines_of(head, statement))
            codebase = supply(draft, codebase, path, free_names([statement]))
            require_in_order(codebase, path, name)
    return codebase


def create(draft: Draft, codebase: Codebase, path: str) -> Codebase:
    """Adds a file of the head, empty but for its docstring and future imports, with the packages above it."""
    if path in codebase.snapshot:
        return codebase
    require(not reaches_module(codebase, path))
    files: dict[str, bytes | None] = {}
    for file in (*draft.head.locations.packages_above(path), path):
        if file not in codebase.snapshot:
            folder, head = posixpath.dirname(file), source_of(draft.head, file)
            require(f"{folder}.py" not in codebase.snapshot)
            opening = [
                s for s in head.tree.body[:2] if isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)
            ]
            futures = dict.fromkeys(each.statement for each in head.imports if each.module == "__future__")
            files[file] = b"".join(lines_of(head, statement) for statement in (*opening, *futures))
    return with_files(codebase, files)


def place(draft: Draft, codebase: Codebase, path: str, name: str, text: bytes) -> Codebase:
    """Inserts a definition after the nearest one that precedes it in the head."""
    source, order = source_of(codebase, path), list(source_of(draft.head, path).definitions)
    earlier = (source.definitions.get(each) for each in reversed(order[: order.index(name)]))
    anchor = next(filter(None, earlier), None)
    if anchor is None:
        anchor = [None, *takewhile(lambda each: _is_preamble(source, each), source.tree.body)][-1]
    return insert_after(codebase, path, anchor, b"\n\n" + text)


def add_import(codebase: Codebase, path: str, text: str) -> Codebase:
    source = source_of(codebase, path)
    opening = [*source.tree.body[:1]] if ast.get_docstring(source.tree) is not None else []
    return insert_after(codebase, path, [None, *opening, *source.leading_imports][-1], f"{text}\n".encode())


def insert_after(codebase: Codebase, path: str, anchor: ast.stmt | None, text: bytes) -> Codebase:
    source, editor = source_of(codebase, path), Editor(codebase)
    if anchor:
        offset = whole_lines(source, anchor)[1]
    else:
        offset = whole_lines(source, source.tree.body[0])[0] if source.tree.body else len(source.content)
    is_open = offset and source.content[offset - 1 : offset] != b"\n"
    editor.splice(path, (offset, offset), b"\n" + text if is_open else text)
    return editor.done()


def require_in_order(codebase: Codebase, path: str, name: str) -> None:
    """A new definition only binds its name, after all that it needs and before anything could need it."""
    source = source_of(codebase, path)
    statement = source.definitions[name]
    require(is_inert(codebase, path, statement))
    position = source.tree.body.index(statement)
    earlier = source.tree.body[:position]
    for needed in read_at_once([statement]):
        first = next(iter(source.global_bindings(needed)), None)
        require(first is None or source.span(first) < source.span(statement))
    require(name not in read_at_once(earlier))
    users = [index for index, each in enumerate(earlier) if name.encode() in source.text(each)]
    require(all(is_inert(codebase, path, each) for each in earlier[min(users, default=position) :]))


def import_text(each: Import) -> str:
    return f"{each.written} as {each.alias.asname}" if each.alias.asname else each.written


def _supply_import(draft: Draft, codebase: Codebase, path: str, each: Import, imports_only: bool) -> Codebase:
    meant = imported(draft.head, path, each)
    if isinstance(meant, Symbol) and not imports_only and imported(codebase, path, each) is None:
        codebase = supply(draft, create(draft, codebase, meant.path), meant.path, [meant.name])
    if is_stdlib(codebase, meant):
        require(imports_succeed(draft.context, [each]))
    elif imported(codebase, path, each) is None:
        raise Doubt
    return add_import(codebase, path, import_text(each))


def _is_preamble(source: Source, statement: ast.stmt) -> bool:
    is_docstring = statement is source.tree.body[0] and ast.get_docstring(source.tree) is not None
    return is_docstring or (
        any(isinstance(node, ast.alias) for node in ast.walk(statement)) and not defined_by(statement)
    )


def read_at_once(statements: list[ast.stmt]) -> set[str]:
    """The globals that these statements read as they run, leaving out the bodies of functions."""
    scopes = Scopes(ast.Module(statements, []))
    reads = (each for name in scopes.named for each in scopes.variable(scopes.module, name) if not each.binds)
    deferred = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
    return {
        each.name for each in reads if not any(isinstance(s.node, deferred) for s in each.scope.outwards())
    }

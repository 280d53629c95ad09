"""Rewrites import statements to name another module."""

import ast
import posixpath
from collections.abc import Iterable

from verifier.layout import shared_depth
from verifier.names.codebase import Codebase
from verifier.names.meanings import Symbol
from verifier.proofs.draft import source_of
from verifier.proofs.editor import Editor, whole_lines
from verifier.proofs.supplies import import_text


def written_module(codebase: Codebase, importer: str, target: str, relative: bool = False) -> str:
    """How one file names another in an import: with leading dots if that is asked for and possible."""
    dotted = codebase.locations.name_of(target)
    stem = target.removesuffix(".py").removesuffix("/__init__").split("/")
    here = posixpath.dirname(importer).split("/")
    shared = shared_depth(stem, here)
    if relative and shared > len(stem) - dotted.count(".") - 1:
        return "." * (len(here) - shared + 1) + ".".join(stem[shared:])
    return dotted


def repointed(base: Codebase, paths: Iterable[str], old: Symbol, home: str | None) -> Codebase:
    """Makes these files' imports of a name fetch it from `home`; with None, drops those at module level."""
    editor = Editor(base)
    for path in paths:
        _repoint(editor, path, old, home)
    return editor.done()


def _repoint(editor: Editor, path: str, old: Symbol, home: str | None) -> None:
    base = editor.codebase
    source = source_of(base, path)
    for each in source.imports:
        module = base.module(path, each) if each.member == old.name else None
        if module and module.file == old.path and (home or not each.when.in_function):
            texts = [
                import_text(i) for i in source.imports if i.statement is each.statement and i is not each
            ]
            if home:
                origin = written_module(base, path, home, relative=bool(each.level))
                texts.append(f"{each.prefix}from {origin} import {ast.unparse(each.alias)}")
            rewrite_statement(editor, path, each.statement, texts)


def rewrite_statement(editor: Editor, path: str, statement: ast.stmt, texts: Iterable[str]) -> None:
    source = source_of(editor.codebase, path)
    start, end = whole_lines(source, statement)
    indent = source.content[start : source.span(statement)[0]]
    editor.splice(path, (start, end), b"".join(b"%b%b\n" % (indent, text.encode()) for text in texts))

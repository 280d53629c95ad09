"""Edits files in place by their syntax trees, leaving every other byte alone."""

import ast
import io
import tokenize
from collections import defaultdict

from verifier.change.snapshot import Entry, Mode
from verifier.names.codebase import Codebase
from verifier.names.source import Source
from verifier.names.spans import is_printed, name_spans
from verifier.proofs.draft import Doubt, require, source_of


class Editor:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self._edits: defaultdict[str, dict[tuple[int, int], bytes]] = defaultdict(dict)

    def splice(self, path: str, span: tuple[int, int], text: bytes) -> None:
        self._edits[path][span] = text

    def replace(self, path: str, node: ast.AST, text: str) -> None:
        source = source_of(self.codebase, path)
        require(not is_printed(source, node))
        self.splice(path, source.span(node), text.encode())

    def remove(self, path: str, statement: ast.stmt) -> None:
        self.splice(path, whole_lines(source_of(self.codebase, path), statement), b"")

    def rename(self, path: str, node: ast.AST, old: str, new: str) -> None:
        """Changes the name that this very node holds; in a string, every occurrence of it."""
        source = source_of(self.codebase, path)
        require(not is_printed(source, node))
        spans = name_spans(source, node, old)
        require(spans)
        for span in spans:
            self.splice(path, span, new.encode())

    def rename_variable(self, path: str, node: ast.AST, old: str, new: str) -> None:
        """As `rename`, but an import goes on fetching the same thing."""
        if isinstance(node, ast.alias):
            require(node.asname or "." not in node.name)
            self.replace(path, node, alias_text(node.name, new))
        else:
            self.rename(path, node, old, new)

    def done(self) -> Codebase:
        return with_files(self.codebase, {path: self._edited(path) for path in self._edits})

    def _edited(self, path: str) -> bytes:
        content = self.codebase.content(path)
        pieces: list[bytes] = []
        position = 0
        for (start, end), text in sorted(self._edits[path].items()):
            require(start >= position)
            pieces += [content[position:start], text]
            position = end
        edited = b"".join([*pieces, content[position:]])
        # Columns count UTF-8 bytes, and so does the text taken from other files.
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        require(encoding.startswith("utf-8") or (content.isascii() and edited.isascii()))
        return edited


def with_files(codebase: Codebase, files: dict[str, bytes | None]) -> Codebase:
    """A copy with these Python files, which must parse; None deletes one."""
    modes = {path: codebase.snapshot[path].mode for path in files if path in codebase.snapshot}
    edited = codebase.edited(
        {p: None if text is None else Entry.of(text, modes.get(p, Mode.FILE)) for p, text in files.items()}
    )
    require(all(text is None or edited.source(path) for path, text in files.items()))
    return edited


def whole_lines(source: Source, statement: ast.stmt) -> tuple[int, int]:
    """The span of a statement with its decorators, which must have its lines to itself."""
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    first = min(node.lineno for node in (statement, *decorators))
    start, end = source.offset(first), source.offset((statement.end_lineno or first) + 1)
    before = source.content[start : source.span(decorators[0] if decorators else statement)[0]]
    after = source.content[source.span(statement)[1] : end]
    if before.strip() != (b"@" if decorators else b"") or after.strip()[:1] not in (b"", b"#"):
        raise Doubt
    return start, end


def lines_of(source: Source, statement: ast.stmt) -> bytes:
    start, end = whole_lines(source, statement)
    return source.content[start:end].rstrip(b"\r\n") + b"\n"


def alias_text(name: str, bound: str) -> str:
    return name if name == bound else f"{name} as {bound}"

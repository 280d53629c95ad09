"""The tree as the transforms have made it so far. Nothing here touches the disk."""

import ast
from collections import defaultdict
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from transforms.editing.encodings import like, plain
from transforms.errors import Declined
from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.context import Context
from verifier.names.codebase import Codebase
from verifier.names.source import Source
from verifier.names.spans import is_printed, name_spans

Span = tuple[int, int]


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def place(path: str, node: ast.AST) -> str:
    return f"{path}:{getattr(node, 'lineno', 1)}"


class Draft:
    """Splices are collected against `code`, and take effect together at `apply`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.base = base = context.comparison.head
        self.start = base.edited({path: _plain(base[path]) for path in base.python_files})
        self.code = Codebase(context, self.start)
        self.moved: dict[str, str] = {}  # each file that has a new path, to the one that it had in the base
        self.models: dict[str, str] = {}  # each new file, to the file whose line ends it takes
        self.notes: list[str] = []
        self._splices: defaultdict[str, dict[Span, bytes]] = defaultdict(dict)

    def source(self, path: str) -> Source:
        if source := self.code.source(path):
            return source
        content = self.code.content(path)
        fault = self.context.parser.faults([content])[content]
        raise Declined(f"{path}:{fault.line} does not parse: {fault.message}.")

    def text(self, path: str, at: ast.AST | Span) -> str:
        return decoded(self.code.content(path)[slice(*self._span(path, at))])

    def replace(self, path: str, at: ast.AST | Span, text: str) -> None:
        if isinstance(at, ast.AST):
            self._require_unprinted(path, at)
        if not self.code.snapshot[path].ignored:  # a build folder holds copies that nobody edits
            self._splices[path][self._span(path, at)] = encoded(text)

    def insert(self, path: str, offset: int, text: str) -> None:
        earlier = self._splices[path].get((offset, offset), b"")
        self.replace(path, (offset, offset), decoded(earlier) + text)

    def respell(self, path: str, node: ast.AST, old: str, new: str) -> None:
        """Changes the name that this very node holds."""
        self._require_unprinted(path, node)
        for span in name_spans(self.source(path), node, old):
            self.replace(path, span, new)

    def take(self, path: str, at: ast.AST | Span) -> str:
        """The text with the splices within it, which are then no longer due in its old place."""
        start, end = self._span(path, at)
        due = self._splices[path]
        within = [span for span in due if start <= span[0] and span[1] <= end]
        return decoded(self._spliced(path, {span: due.pop(span) for span in within}, start, end))

    def apply(self) -> None:
        due, self._splices = self._splices, defaultdict(dict)
        self.put({path: self._spliced(path, splices) for path, splices in due.items() if splices})

    def put(self, files: Mapping[str, bytes | None]) -> None:
        assert not any(self._splices.values())
        old = self.code.snapshot
        edits = {
            path: None if content is None else Entry.of(content, old[path].mode if path in old else Mode.FILE)
            for path, content in files.items()
        }
        if edits:
            self.code = self.code.edited(edits)

    def move(self, paths: Mapping[str, str]) -> None:
        entries = {new: self.code.snapshot[old] for old, new in paths.items()}
        self.code = self.code.edited({**dict.fromkeys(paths), **entries})
        self.moved |= {new: self.moved.pop(old, old) for old, new in paths.items()}

    @contextmanager
    def attempt(self) -> Generator[None]:
        """What the block does takes effect at its end, or not at all if it is declined."""
        self.apply()
        saved = self.code, dict(self.moved), dict(self.models), list(self.notes)
        try:
            yield
            self.apply()
        except Declined:
            self.code, self.moved, self.models, self.notes = saved
            self._splices.clear()
            raise

    def touched(self) -> list[str]:
        """The files that are new, have moved or differ."""
        return [path for path, entry in self.code.snapshot.items() if entry != self.start.get(path)]

    def result(self) -> Snapshot:
        edits: dict[str, Entry | None] = dict.fromkeys(self.base.keys() - self.code.snapshot.keys())
        for path in self.touched():
            content, model, mode = self.code.content(path), self.model_of(path), self.code.snapshot[path].mode
            if model and path.endswith(".py"):
                content = like(self.base.read(model), content, path)
            is_same = model and (mode, content) == (self.base[model].mode, self.base.read(model))
            edits[path] = self.base[model] if model and is_same else Entry.of(content, mode)
        return self.base.edited(edits)

    def model_of(self, path: str) -> str | None:
        """The file of the base that this one was, or whose ways it takes over."""
        former = self.moved.get(path, path)
        model = former if former in self.base else self.models.get(former)
        return model if model in self.base else None

    def _span(self, path: str, at: ast.AST | Span) -> Span:
        return self.source(path).span(at) if isinstance(at, ast.AST) else at

    def _require_unprinted(self, path: str, node: ast.AST) -> None:
        source = self.source(path)
        line = source.content[source.offset(first := getattr(node, "lineno", 1)) : source.offset(first + 1)]
        if b"{" in line and is_printed(source, node):
            raise Declined(
                f"The string at {place(path, node)} keeps or prints its own source, which would change.",
                "In an f-string, write out the label, as in f'x={x!r}'. Edit a t-string by hand.",
            )

    def _spliced(
        self, path: str, splices: Mapping[Span, bytes], at: int = 0, end: int | None = None
    ) -> bytes:
        content, pieces = self.code.content(path), list[bytes]()
        for (start, stop), text in sorted(splices.items()):
            if start < at:
                line = content.count(b"\n", 0, start) + 1
                raise Declined(
                    f"Two edits that this needs overlap at {path}:{line}.", "Do it in smaller steps."
                )
            pieces += [content[at:start], text]
            at = stop
        return b"".join([*pieces, content[at:end]])


def _plain(entry: Entry) -> Entry:
    return replace(entry, key=f"plain {entry.key}", read=lambda: plain(entry.read()))

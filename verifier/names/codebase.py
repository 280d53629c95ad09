"""One snapshot's Python files. Nothing is parsed until a search by word has picked it."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, wraps
from typing import Any, Concatenate

from verifier.change.snapshot import Entry, Snapshot
from verifier.context import Context
from verifier.names.imports import Import
from verifier.names.locations import Locations, Module
from verifier.names.source import Source

# Starts with a literal, which the matcher finds far faster than a choice of `from` or `import`.
_IMPORTED = re.compile(rb"import\b[ \t]*(?:\((?:#.*|[^)#])*+\)|(?:[^\n\\]|\\\r?\n)*)")


class _Contents:
    """Files by their content's key, so that the two sides of a change share nearly all their work."""

    def __init__(self, context: Context) -> None:
        self.data: dict[str, bytes] = {}
        self.sources: dict[str, Source | None] = {}
        self.import_lines: dict[str, bytes] = {}
        self.found: dict[tuple[str, bytes], frozenset[bytes]] = {}
        self.matches: dict[tuple[str, bytes], bool] = {}


class Codebase:
    def __init__(self, context: Context, snapshot: Snapshot) -> None:
        self.context = context
        self.snapshot = snapshot
        self.answers: dict[object, Any] = {}
        self._contents = context.shared(_Contents)
        self._mentions: dict[str, list[str]] = {}
        self._importers: dict[str, list[str]] = {}

    @cached_property
    def locations(self) -> Locations:
        return Locations(self.snapshot, self.context.project, self.context.interpreter)

    def edited(self, edits: Mapping[str, Entry | None]) -> Codebase:
        edited = Codebase(self.context, self.snapshot.edited(edits))
        if all(entry and path in self.snapshot for path, entry in edits.items()):
            edited.locations = self.locations
        return edited

    def content(self, path: str) -> bytes:
        entry = self.snapshot[path]
        if entry.key not in self._contents.data:
            self._contents.data[entry.key] = entry.read()
        return self._contents.data[entry.key]

    def source(self, path: str | None) -> Source | None:
        """None if there is no such file, or it does not parse."""
        if path is None or path not in self.snapshot:
            return None
        key = self.snapshot[path].key
        if key not in self._contents.sources:
            tree = self.context.parser.parse(self.content(path))
            self._contents.sources.setdefault(key, tree and Source(self.content(path), tree))
        return self._contents.sources[key]

    def mentioning(self, word: str, paths: Iterable[str] | None = None) -> list[str]:
        """The files whose text has this whole word; by default, of all the Python files."""
        if paths is not None:
            return [path for path in paths if has_word(self.content(path), word)]
        if word not in self._mentions:
            self._mentions[word] = self.mentioning(word, self.snapshot.python_files)
        return list(self._mentions[word])

    def matches(self, path: str, pattern: re.Pattern[bytes]) -> bool:
        key = (self.snapshot[path].key, pattern.pattern)
        if key not in self._contents.matches:
            self._contents.matches[key] = bool(pattern.search(self.content(path)))
        return self._contents.matches[key]

    def found(self, path: str, pattern: re.Pattern[bytes]) -> frozenset[bytes]:
        """What the pattern's groups capture in a file."""
        key = (self.snapshot[path].key, pattern.pattern)
        if key not in self._contents.found:
            groups = (match[match.lastindex or 0] for match in pattern.finditer(self.content(path)))
            self._contents.found[key] = frozenset(groups)
        return self._contents.found[key]

    def importing(self, words: Collection[str]) -> list[str]:
        """The Python files that may have one of these words in an import statement."""
        return sorted({path for word in words for path in self._importing(word)})

    def _importing(self, word: str) -> list[str]:
        if word not in self._importers:
            plain = word.encode()
            lines = ((path, self.import_lines(path)) for path in self.snapshot.python_files)
            self._importers[word] = [path for path, text in lines if plain in text and has_word(text, word)]
        return self._importers[word]

    def module(self, importer: str, imported: Import) -> Module | None:
        """The project's module that an import names, before its `import` keyword in the `from` form."""
        return self.locations.find(importer, imported.module, imported.level)

    def loaded_by(self, importer: str, imported: Import) -> list[str]:
        """The project's files that an import names, the packages on the way included."""
        chain = self.locations.chain(importer, imported.module, imported.level)
        if (last := chain[-1]) and imported.member:
            chain.append(self.locations.child(last, imported.member))
        return [module.file for module in chain if module and module.file]

    def possible_importers(self, path: str) -> list[str]:
        """A superset of the files that import `path` directly."""
        named = self.importing([module_word(path)])
        if posixpath.basename(path) != "__init__.py":
            return named
        inside = (p for p in self.snapshot.python_files if p.startswith(path.removesuffix("__init__.py")))
        dotted = (p for p in inside if re.search(rb"from\s*\.+\s*import", self.import_lines(p)))
        return sorted({*named, *dotted})

    def import_lines(self, path: str) -> bytes:
        """The text of whatever looks like an import statement, without line continuations."""
        key = self.snapshot[path].key
        if key not in self._contents.import_lines:
            text = self.content(path).replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
            spans = ((text.rfind(b"\n", 0, m.start()) + 1, m.end()) for m in _IMPORTED.finditer(text))
            self._contents.import_lines[key] = b"\n".join(text[start:end] for start, end in spans)
        return self._contents.import_lines[key]


def remembered[**P, T](
    question: Callable[Concatenate[Codebase, P], T],
) -> Callable[Concatenate[Codebase, P], T]:
    """Asks each codebase once. Callers share the answer, so none may change it."""

    @wraps(question)
    def ask(codebase: Codebase, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (question, args, *kwargs.items())
        if key not in codebase.answers:
            codebase.answers[key] = question(codebase, *args, **kwargs)
        return codebase.answers[key]

    return ask


def has_word(content: bytes, word: str) -> bool:
    plain = word.encode()
    if plain not in content:
        return False
    return bool(re.search(rb"%b(?!\w)(?<!\w%b)" % (re.escape(plain), re.escape(plain)), content))


def module_word(path: str) -> str:
    """The last part of a file's dotted name."""
    return posixpath.basename(path.removesuffix("/__init__.py")).partition(".")[0]


def _base(context: Context) -> Codebase:
    return Codebase(context, context.comparison.base)


def _head(context: Context) -> Codebase:
    return Codebase(context, context.comparison.head)


def base_of(context: Context) -> Codebase:
    return context.shared(_base)


def head_of(context: Context) -> Codebase:
    return context.shared(_head)

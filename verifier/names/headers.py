"""The headers of all classes, read as text, which tells cheaply which files are worth parsing."""

import re
from collections import defaultdict
from dataclasses import dataclass

from verifier.names.codebase import Codebase, remembered

_HEADER = re.compile(rb"class\s+([^(\n]+\((?:#.*\n|[^:#])*|\w+)")
_RENAMED = re.compile(rb"(?<![\w\x80-\xff])([\w\x80-\xff]++)(?:\s|#.*)++as\b")
_AS = re.compile(rb"as\s")  # far quicker to find
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Header:
    path: str
    name: str
    has_several_bases: bool


@dataclass(frozen=True)
class Headers:
    """Each may hold too many, and never too few."""

    named: dict[str, list[Header]]
    with_base: dict[str, list[Header]]  # by each word among the bases
    renamed: set[str]  # the words that an import may give another name


@remembered
def headers(codebase: Codebase) -> Headers:
    found = Headers(defaultdict(list), defaultdict(list), set())
    for path in codebase.snapshot.python_files:
        for text in sorted(codebase.found(path, _HEADER)):
            name, *bases = _WORD.findall(text.decode(errors="replace")) or [""]
            header = Header(path, name, b"," in text)
            found.named[name].append(header)
            for word in dict.fromkeys(bases):
                found.with_base[word].append(header)
        if _AS.search(imports := codebase.import_lines(path)):
            found.renamed.update(word.decode(errors="replace") for word in _RENAMED.findall(imports))
    return found

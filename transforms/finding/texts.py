"""References that no resolver sees: in strings, docstrings, comments, documents and settings."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from transforms.editing.draft import Draft, Span, decoded, encoded
from transforms.editing.lists import tokens
from transforms.errors import Declined
from verifier.change.snapshot import Mode
from verifier.layout import is_documentation
from verifier.names.codebase import has_word, module_word
from verifier.names.source import Source

_HISTORY = re.compile(r"(?i)(^|/)(change(s|log)|history|news|release[-_]?(s|notes)|whats-?new)[^/]*(/|$)")
_ONLY_A_NAME = re.compile(r"(?:[\w.-]+ ?= ?)?[\w.:]+")  # with what an entry point has in front
_LISTED = 20


@dataclass(frozen=True)
class Passage:
    path: str
    span: Span
    is_prose: bool  # for people to read; otherwise a program may look something up by it


def passages(draft: Draft, word: str, history: bool = False) -> Iterator[Passage]:
    """Those with the word that may be edited. A message that the code gives out is behaviour: it stays."""
    for path in _files_with(draft, word):
        if not path.endswith(".py"):
            if history or not _HISTORY.search(path):
                yield Passage(path, (0, len(draft.code.content(path))), is_documentation(path))
        elif source := draft.code.source(path):
            for span, string in _strings_and_comments(source, word):
                if string is None or isinstance(source.parents[string], ast.Expr):
                    yield Passage(path, span, True)
                elif _ONLY_A_NAME.fullmatch(str(string.value)):
                    yield Passage(path, span, False)


def substitute(
    draft: Draft, passage: Passage, pattern: str, change: Callable[[re.Match[str]], str | None]
) -> bool:
    """`change` gives the new text of the pattern's first group, or None to leave it."""
    text, is_changed = draft.text(passage.path, passage.span), False
    for match in re.finditer(pattern, text):
        if (new := change(match)) not in (None, match[1]):
            start = passage.span[0] + len(encoded(text[: match.start(1)]))
            draft.replace(passage.path, (start, start + len(encoded(match[1]))), new or "")
            is_changed = True
    return is_changed


def require_readable(draft: Draft, word: str, home: str) -> None:
    """A broken file matters only if it names both the thing and its module."""
    for path in draft.code.mentioning(module_word(home), draft.code.mentioning(word)):
        if not draft.code.snapshot[path].ignored:
            try:
                draft.source(path)
            except Declined as error:
                raise Declined(f"{error.cause} It may use `{word}`.", "Mend that file first.") from None


def note_mentions(draft: Draft, word: str, pattern: str | None = None) -> None:
    """Tells the user where the word still stands outside code."""
    draft.apply()
    wanted, found = re.compile(encoded(pattern or rf"(?<!\w){re.escape(word)}(?!\w)")), dict[str, str]()
    for path in _files_with(draft, word):
        content = draft.code.content(path)
        source = draft.code.source(path) if path.endswith(".py") else None
        spans = [span for span, _ in _strings_and_comments(source, word)] if source else [(0, len(content))]
        for match in (match for span in spans for match in wanted.finditer(content, *span)):
            number = content.count(b"\n", 0, match.start()) + 1
            line = content[content.rfind(b"\n", 0, match.start()) + 1 :][:200].splitlines()[0]
            found[f"{path}:{number}"] = decoded(line).strip()[:100]
    draft.notes += [f"{at} still mentions `{word}`: {line}" for at, line in list(found.items())[:_LISTED]]
    if len(found) > _LISTED:
        draft.notes.append(f"{len(found) - _LISTED} more lines mention `{word}`.")


def _files_with(draft: Draft, word: str) -> Iterator[str]:
    for path, entry in draft.code.snapshot.items():
        if not (entry.ignored or entry.mode is Mode.LINK):
            content = draft.code.content(path)
            if has_word(content, word) and b"\0" not in content:
                yield path


def _strings_and_comments(source: Source, word: str) -> Iterator[tuple[Span, ast.Constant | None]]:
    content, found = source.content, list[Span]()
    end = 0
    for token in (*tokens(content, 0), None):
        start = token.start() if token else len(content)
        if start - end > len(word) and has_word(content[end:start], word):
            yield (end, start), None
        end = token.end() if token else start
        if token and token[0][:1] in b"'\"" and has_word(token[0], word):
            found.append(token.span())
    for string in source.nodes(ast.Constant) if found else ():
        span = source.span(string)
        # Before 3.12, the parts of an f-string claim its whole span.
        is_whole = isinstance(string.value, str) and not isinstance(source.parents[string], ast.JoinedStr)
        if is_whole and has_word(content[slice(*span)], word):
            yield span, string

"""References that no resolver sees: in strings, docstrings, comments, documents and settings."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from transforms.editing.draft import Draft, Span, decoded, encoded
from transforms.editing.lists import STRING_OR_COMMENT
from transforms.errors import Declined
from verifier.change.snapshot import Mode
from verifier.layout import is_documentation
from verifier.names.codebase import module_word

_HISTORY = re.compile(
    r"(?i)(^|/)(change(s|log)|history|news|release[-_]?(s|notes)|whats-?new|pkg-info)[^/]*(/|$)"
)
_ONLY_A_NAME = re.compile(r"(?:[\w.-]+ ?= ?)?[\w.:]+")  # with what an entry point has in front
_LISTED = 20


@dataclass(frozen=True)
class Passage:
    path: str
    span: Span
    is_prose: bool  # for people to read; otherwise a program may look something up by it


def passages(draft: Draft, word: str, hint: str = "", history: bool = False) -> Iterator[Passage]:
    """Those that may be edited, and have the word and the pattern `hint`.

    A message that the code gives out is behaviour, so it is none of them.
    """
    wanted = _pattern(word, hint)
    for path in _files_with(draft, word, wanted):
        if not path.endswith(".py"):
            if history or not _HISTORY.search(path):
                yield Passage(path, (0, len(draft.code.content(path))), is_documentation(path))
        elif (spans := _strings_and_comments(draft, path, wanted)) and (source := draft.code.source(path)):
            yield from (Passage(path, span, True) for span in spans if source.content[span[0]] == ord("#"))
            for string in source.nodes(ast.Constant):
                start, end = span = source.span(string)
                outer = source.parents[string]
                is_whole = isinstance(string.value, str) and not isinstance(
                    outer, ast.JoinedStr | ast.TemplateStr
                )
                if is_whole and any(start <= at < end and source.content[at] != ord("#") for at, _ in spans):
                    is_prose = isinstance(outer, ast.Expr)
                    if is_prose or _ONLY_A_NAME.fullmatch(str(string.value)):
                        yield Passage(path, span, is_prose)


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


def note_mentions(draft: Draft, word: str, pattern: str = "") -> None:
    """Tells the user where the word still stands outside code."""
    draft.apply()
    wanted, found = _pattern(word, pattern), dict[str, str]()
    for path in _files_with(draft, word, wanted):
        content = draft.code.content(path)
        spans = _strings_and_comments(draft, path, wanted) if path.endswith(".py") else [(0, len(content))]
        for match in (match for span in spans for match in wanted.finditer(content, *span)):
            number = content.count(b"\n", 0, match.start()) + 1
            line = content[content.rfind(b"\n", 0, match.start()) + 1 :][:200].splitlines()[0]
            found[f"{path}:{number}"] = decoded(line).strip()[:100]
    draft.notes += [f"{at} still mentions `{word}`: {line}" for at, line in list(found.items())[:_LISTED]]
    if len(found) > _LISTED:
        draft.notes.append(f"{len(found) - _LISTED} more lines mention `{word}`.")


def _pattern(word: str, hint: str) -> re.Pattern[bytes]:
    return re.compile(encoded(hint or rf"{re.escape(word)}(?!\w)(?<!\w{re.escape(word)})"))


def _files_with(draft: Draft, word: str, wanted: re.Pattern[bytes]) -> Iterator[str]:
    plain = word.encode()
    for path, entry in draft.code.snapshot.items():
        if not (entry.ignored or entry.mode is Mode.LINK):
            content = draft.code.content(path)
            if plain in content and b"\0" not in content and draft.code.matches(path, wanted):
                yield path


def _strings_and_comments(draft: Draft, path: str, wanted: re.Pattern[bytes]) -> list[Span]:
    """Those that have the pattern. Far quicker than parsing the file."""
    content = draft.code.content(path)
    spans = (match.span() for match in STRING_OR_COMMENT.finditer(content))
    return [span for span in spans if wanted.search(content, *span)]

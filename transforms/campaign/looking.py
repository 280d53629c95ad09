"""Bounded, read-only look-ups. Only committed Python files and documents can be seen."""

import ast
import re
from collections.abc import Callable

from transforms.campaign import survey
from transforms.campaign.answers import LookUp
from transforms.campaign.subjects import subject_at
from transforms.editing.draft import Draft
from transforms.errors import Declined
from verifier.change.snapshot import Mode
from verifier.errors import VerifyError
from verifier.layout import is_documentation
from verifier.wording import count

_ROOM = 12_000  # characters for one look-up
_HIT = 200  # characters of a line that a search finds
_LINES = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?")


def look(draft: Draft, wanted: LookUp) -> str:
    try:
        found = _KINDS[wanted.kind](draft, wanted.target) or "Nothing."
    except VerifyError as error:
        found = str(error)
    return f"--- {wanted.kind} {wanted.target} ---\n{clipped(found, _ROOM)}"


def clipped(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    kept = text[:room].rsplit("\n", 1)[0]
    return f"{kept}\n[{count(text.count('\n', len(kept)) or 1, 'more line')} left out]"


def _visible(draft: Draft) -> list[str]:
    plain = (path for path, entry in draft.base.items() if not entry.ignored and entry.mode != Mode.LINK)
    return [path for path in plain if path.endswith(".py") or is_documentation(path)]


def _require_visible(draft: Draft, path: str) -> None:
    if path not in _visible(draft):
        raise Declined(f"{path} cannot be shown.", "Only committed Python files and documents can.")


def _lines(draft: Draft, path: str) -> list[str]:
    _require_visible(draft, path)
    return [line.decode(errors="replace") for line in draft.code.content(path).splitlines()]


def _read(draft: Draft, target: str) -> str:
    if (match := _LINES.fullmatch(target)) and match[1] in draft.base:
        path, span = match[1], match[2] and (int(match[2]), int(match[3] or match[2]))
    else:
        subject = subject_at(draft, target)
        path, span = subject.path, subject.lines
    lines = list(enumerate(_lines(draft, path), 1))
    first, last = span or (1, len(lines))
    return "\n".join([path, *(f"{number}|{line}" for number, line in lines[max(first - 1, 0) : last])])


def _outline(draft: Draft, target: str) -> str:
    folder = "" if target.strip("./") == "" else target.rstrip("/") + "/"
    if inside := [path for path in _visible(draft) if path.startswith(folder) and path.endswith(".py")]:
        return "\n".join(f"{path} ({draft.code.content(path).count(b'\n')} lines)" for path in inside)
    _require_visible(draft, path := subject_at(draft, target).path)
    source = draft.source(path)
    named = {**source.definitions, **source.classes, **source.functions}
    signatures = {name: f"({ast.unparse(node.args)})" for name, node in source.functions.items()}
    listed = (
        f"{node.lineno}-{node.end_lineno} {name}{signatures.get(name, '')}"
        for name, node in sorted(named.items(), key=lambda each: each[1].lineno)
    )
    return "\n".join([path, *map(ast.unparse, source.leading_imports), *listed])


def _search(draft: Draft, text: str) -> str:
    wanted = text.encode()
    return "\n".join(
        f"{path}:{number}: {line.decode(errors='replace').strip()[:_HIT]}"
        for path in _visible(draft)
        if wanted in draft.code.content(path)
        for number, line in enumerate(draft.code.content(path).splitlines(), 1)
        if wanted in line
    )


_KINDS: dict[str, Callable[[Draft, str], str]] = {
    "read": _read,
    "outline": _outline,
    "search": _search,
    "impact": survey.impact_of,
}

"""Tells a new diagnostic from one that merely moved with its code or its file."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from verifier.change.comparison import FileChange
from verifier.change.hunks import Hunk
from verifier.context import Context
from verifier.gates.analysers.model import Diagnostic
from verifier.gates.analysers.running import changed_code
from verifier.gates.analysers.syntax import defined_names, function_at
from verifier.names.codebase import Codebase, base_of, head_of

_WORD = re.compile(r"\w+")
_MEASURE = re.compile(r"(?<![\w`\"'])\d+")  # a length, a complexity or a line number
_ALIKE = 0.6


@dataclass(frozen=True, eq=False)
class _Placed:
    """A diagnostic of either side, in terms of the changed tree."""

    diagnostic: Diagnostic
    path: str
    lines: range  # zero-based; for an old line that was edited, those that took its place
    touched: bool  # the change added or removed its first line
    text: str  # of that line, with spacing and quotes evened out
    function: str

    @cached_property
    def fault(self) -> tuple[str, str]:
        return self.diagnostic.rule, _MEASURE.sub("#", self.diagnostic.message)


_Key = Callable[[_Placed], Hashable | None]
_Test = Callable[[_Placed, _Placed], bool]


def new_among(context: Context, head: Iterable[Diagnostic], base: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each diagnostic of the base accounts for at most one of the head, the surest pairs first."""
    places = _Places(context)
    new, old = (
        [places.of_head(each) for each in sorted(head)],
        [places.of_base(each) for each in sorted(base)],
    )
    passes: list[tuple[_Key, _Test]] = [
        (lambda p: None if p.touched else (p.path, p.lines.start, p.fault), _always),
        (lambda p: (p.path, p.fault) if p.diagnostic.about_whole_file else None, _always),
        (lambda p: (p.path, p.text, p.fault), _always),
        (lambda p: (p.path, p.fault), _overlap),
        (lambda p: (p.text, p.fault) if p.touched else None, _always),
        (lambda p: (p.path, p.function, p.fault) if p.touched else None, _alike),
        (places.without_renamed_names, _always),
        # The same spot, where only the wording follows a type that changed elsewhere.
        (lambda p: None if p.touched else (p.path, p.lines.start, p.diagnostic.column, p.fault[0]), _always),
    ]
    for key, fits in passes:
        if new and old:
            new, old = _unpaired(new, old, key, fits)
    return [each.diagnostic for each in new]


def _unpaired(
    new: list[_Placed], old: list[_Placed], key: _Key, fits: _Test
) -> tuple[list[_Placed], list[_Placed]]:
    waiting: dict[Hashable, list[_Placed]] = defaultdict(list)
    for each in old:
        if (group := key(each)) is not None:
            waiting[group].append(each)
    paired: set[_Placed] = set()
    for each in new:
        candidates = waiting.get(key(each), [])
        if partner := next((before for before in candidates if fits(each, before)), None):
            candidates.remove(partner)
            paired |= {each, partner}
    return [each for each in new if each not in paired], [each for each in old if each not in paired]


def _always(new: _Placed, old: _Placed) -> bool:
    return True


def _overlap(new: _Placed, old: _Placed) -> bool:
    return max(new.lines.start, old.lines.start) < min(new.lines.stop, old.lines.stop)


def _alike(new: _Placed, old: _Placed) -> bool:
    return SequenceMatcher(None, new.text[:200], old.text[:200]).ratio() >= _ALIKE


class _Places:
    def __init__(self, context: Context) -> None:
        self._base, self._head = base_of(context), head_of(context)
        self._changes = changed_code(context)
        self._by_old = {change.old_path: change for change in self._changes}
        self._by_new = {change.new_path: change for change in self._changes}
        self._lines: dict[bytes, list[bytes]] = {}

    def of_head(self, found: Diagnostic) -> _Placed:
        change = self._by_new.get(found.path)
        touched = change is not None and any(found.line - 1 in hunk.new for hunk in change.hunks)
        lines = range(found.line - 1, found.end_line)
        return _Placed(found, found.path, lines, touched, *self._surroundings(self._head, found))

    def of_base(self, found: Diagnostic) -> _Placed:
        change = self._by_old.get(found.path)
        first, last = _successors(change, found.line - 1), _successors(change, found.end_line - 1)
        touched = change is not None and any(found.line - 1 in hunk.old for hunk in change.hunks)
        path = change.path if change else found.path
        return _Placed(
            found, path, range(first.start, last.stop), touched, *self._surroundings(self._base, found)
        )

    def without_renamed_names(self, placed: _Placed) -> Hashable:
        def blanked(text: str) -> str:
            return _WORD.sub(lambda word: "" if word[0] in self._renamed else word[0], text)

        return placed.path, placed.fault[0], blanked(placed.fault[1]), blanked(placed.text)

    @cached_property
    def _renamed(self) -> set[str]:
        """The names that a changed file defines on one side only."""
        names: set[str] = set()
        for change in self._changes:
            old, new = self._base.source(change.old_path), self._head.source(change.new_path)
            if old and new:
                names |= defined_names(old) ^ defined_names(new)
        return names

    def _surroundings(self, codebase: Codebase, found: Diagnostic) -> tuple[str, str]:
        content = codebase.content(found.path)
        if content not in self._lines:
            self._lines[content] = content.splitlines()
        line = b"".join(self._lines[content][found.line - 1 : found.line]).decode(errors="replace")
        text = " ".join(line.replace("'", '"').split())
        return text, function_at(codebase.source(found.path), found.line)


def _successors(change: FileChange | None, old_line: int) -> range:
    """The zero-based lines of the new file that stand where this line of the old one stood."""
    hunks: tuple[Hunk, ...] = change.hunks if change else ()
    index = bisect_right(hunks, old_line, key=lambda hunk: hunk.old.start)
    if index and old_line in hunks[index - 1].old:
        return hunks[index - 1].new
    shift = hunks[index - 1].new.stop - hunks[index - 1].old.stop if index else 0
    return range(old_line + shift, old_line + shift + 1)

"""Finds the one place in a file where each hunk belongs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from verifier.change.patch.model import ADDED, CONTEXT, Hunk, without_line_end
from verifier.change.patch.refusals import Budget, already_applied, ambiguous, cut_off, shown, stale
from verifier.errors import VerifyError

_MORE_CONTEXT = "Give the hunk its right line numbers, or more unchanged lines around it."
_USUAL_CONTEXT = 3


class _Text:
    """A file's lines, searched without regard to what `trim` takes off their ends."""

    def __init__(self, lines: Sequence[bytes], trim: Callable[[bytes], bytes], budget: Budget) -> None:
        self._lines = lines
        self._trim = trim
        self._budget = budget

    def _keys(self, lines: Sequence[bytes]) -> list[bytes]:
        return list(map(self._trim, lines))

    @cached_property
    def _own_keys(self) -> list[bytes]:
        return self._keys(self._lines)

    @cached_property
    def _positions(self) -> dict[bytes, list[int]]:
        positions: dict[bytes, list[int]] = defaultdict(list)
        for position, key in enumerate(self._own_keys):
            positions[key].append(position)
        return positions

    def has(self, lines: Sequence[bytes], start: int) -> bool:
        end = start + len(lines)
        return (
            start >= 0 and end <= len(self._lines) and self._keys(self._lines[start:end]) == self._keys(lines)
        )

    def find(self, lines: Sequence[bytes], patch_line: int, after: int = 0) -> list[int]:
        """The first two places, from `after` on, where `lines` start."""
        keys = self._keys(lines)
        rarest = min(range(len(keys)), key=lambda index: len(self._positions[keys[index]]))
        positions = self._positions[keys[rarest]]
        found: list[int] = []
        for index in range(bisect_left(positions, after + rarest), len(positions)):
            self._budget.spend(len(keys), patch_line)
            start = positions[index] - rarest
            if self._own_keys[start : start + len(keys)] == keys:
                found.append(start)
                if len(found) == 2:
                    break
        return found


class Placer:
    """Places the hunks of one file, in the patch's order."""

    def __init__(self, path: str, lines: Sequence[bytes], budget: Budget, *, written_by_git: bool) -> None:
        self._path = path
        self._lines = lines
        self._written_by_git = written_by_git
        self._strict = _Text(lines, without_line_end, budget)
        self._loose = _Text(lines, bytes.rstrip, budget)
        self._drift = 0  # how far the last hunk was from its stated line
        self._end = 0  # of the last hunk

    def place(self, hunk: Hunk) -> tuple[int, Hunk]:
        """Where the hunk starts, and the hunk without any prose that trailed it."""
        starts = self._starts(hunk, self._strict) or self._starts(hunk, self._loose)
        if not starts and hunk.possible_prose:
            return self.place(replace(hunk, lines=hunk.lines[: -hunk.possible_prose], possible_prose=0))
        if not starts:
            raise self._misfit(hunk)
        if len(starts) > 1:
            places = " and ".join(str(start + 1) for start in starts)
            raise ambiguous(hunk.line, f"this hunk fits {self._path!r} at lines {places}", _MORE_CONTEXT)
        (start,) = starts
        if self._is_cut_off(hunk, start):
            raise cut_off(hunk.line, "this hunk stops short of what its header promises")
        if not self._written_by_git and self._is_applied(hunk, start):
            raise already_applied(hunk.line, self._path)
        self._drift = start - hunk.old_span.start if hunk.old_span else 0
        self._end = start + len(hunk.old)
        return start, hunk

    def _starts(self, hunk: Hunk, text: _Text) -> list[int]:
        if not hunk.old:
            return self._insertion_points(hunk)
        if not hunk.old[-1].endswith(b"\n") or (hunk.new and not hunk.new[-1].endswith(b"\n")):
            last = len(self._lines) - len(hunk.old)
            return [last] if text.has(hunk.old, last) else []
        stated = {hunk.old_span.start, hunk.old_span.start + self._drift} if hunk.old_span else set[int]()
        return (
            sorted(start for start in stated if text.has(hunk.old, start))
            or text.find(hunk.old, hunk.line, after=self._end)
            or text.find(hunk.old, hunk.line)
        )

    def _insertion_points(self, hunk: Hunk) -> list[int]:
        if not self._lines:
            return [0]
        if not hunk.old_span or hunk.old_span.size or self._drift:
            raise ambiguous(hunk.line, f"nothing shows where in {self._path!r} this hunk goes", _MORE_CONTEXT)
        return [hunk.old_span.start] if hunk.old_span.start <= len(self._lines) else []

    def _is_applied(self, hunk: Hunk, start: int) -> bool:
        """Whether the old lines fit only because the new ones hold them, or because they have a twin."""
        if len(hunk.new) > len(hunk.old):
            leading_additions = next((i for i, line in enumerate(hunk.lines) if line.sign != ADDED), 0)
            if any(self._strict.has(hunk.new, start - shift) for shift in (0, leading_additions)):
                return True
        moved = hunk.old_span is not None and start != hunk.old_span.start
        return bool(moved and hunk.new and hunk.new_span and self._strict.has(hunk.new, hunk.new_span.start))

    def _is_cut_off(self, hunk: Hunk, start: int) -> bool:
        """Whether a last hunk could have lost an edit, as against being miscounted."""
        if not (hunk.open_ended and hunk.old_span and hunk.new_span):
            return False
        old_lack, new_lack = hunk.old_span.size - len(hunk.old), hunk.new_span.size - len(hunk.new)
        changed = [index for index, line in enumerate(hunk.lines) if line.sign != CONTEXT]
        leading, trailing = changed[0], len(hunk.lines) - 1 - changed[-1]
        ends_mid_edit = hunk.ends_mid_line and not trailing
        if min(old_lack, new_lack) < 0 or old_lack == new_lack == 0:
            return ends_mid_edit and self._written_by_git  # whole, it would have matched its blob id
        end = start + len(hunk.old)
        following = self._lines[end : end + old_lack]
        if old_lack == new_lack == len(following) and not b"".join(following).strip():
            return ends_mid_edit  # otherwise only blank lines were trimmed off the patch
        if ends_mid_edit or (not trailing and end < len(self._lines)):
            return True
        header_could_be_right = start == hunk.old_span.start and len(following) == old_lack
        looks_whole = old_lack == new_lack and trailing >= min(leading, _USUAL_CONTEXT)
        return header_could_be_right and (self._written_by_git or not looks_whole)

    def _misfit(self, hunk: Hunk) -> VerifyError:
        adds_lines = any(line.sign == ADDED for line in hunk.lines)
        if (adds_lines or len(hunk.new) > 1) and self._strict.find(hunk.new, hunk.line):
            return already_applied(hunk.line, self._path)
        for line in hunk.lines:
            if line.sign != ADDED and not self._loose.find([line.content], line.number):
                if hunk.ends_mid_line and line is hunk.lines[-1]:
                    return cut_off(line.number, "the input ends in the middle of a line")
                return stale(line.number, f"{self._path!r} has no line {shown(line.content)}")
        return stale(hunk.line, f"this hunk fits nowhere in {self._path!r}")

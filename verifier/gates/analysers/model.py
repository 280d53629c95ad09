"""An outside analyser, as the gates see it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from verifier.change.snapshot import Snapshot


@dataclass(frozen=True, order=True)
class Diagnostic:
    path: str
    line: int  # one-based
    column: int  # zero-based
    end_line: int
    end_column: int
    rule: str
    message: str
    unreadable: bool = False  # the analyser could not make sense of the file
    certain: bool = True  # False when it can only be a note

    @property
    def about_whole_file(self) -> bool:
        return (self.line, self.column, self.end_line, self.end_column) == (1, 0, 1, 0)


class AnalyserFailed(Exception):
    """It gave no output that can be trusted. The argument says why."""


class Analyser(Protocol):
    name: str
    suppression: re.Pattern[str]  # finds, in a comment, a directive that hides diagnostics
    tightening: re.Pattern[str] | None  # finds one that asks for more of them

    def run(self, snapshot: Snapshot, paths: Collection[str]) -> list[Diagnostic]:
        """Checks these files of `snapshot` under the base's settings. Raises `AnalyserFailed`."""
        ...

"""A position in the lines of a patch."""

import re
from dataclasses import dataclass

from verifier.change.patch.model import Line


@dataclass
class Cursor:
    lines: list[Line]
    fenced: bool = False  # the lines are a whole code block, so their end is no accident
    index: int = 0

    def __bool__(self) -> bool:
        return self.index < len(self.lines)

    def peek(self, ahead: int = 0) -> bytes:
        """A coming line without its line end; empty past the last one."""
        index = self.index + ahead
        return self.lines[index].text if index < len(self.lines) else b""

    def take(self) -> Line:
        self.index += 1
        return self.lines[self.index - 1]

    def take_if(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        if match := pattern.fullmatch(self.peek()):
            self.index += 1
        return match

    def at_names(self, ahead: int = 0, indent: bytes = b"") -> bool:
        """Whether a `---` line and a `+++` line come next."""
        return self.peek(ahead).startswith(indent + b"--- ") and self.peek(ahead + 1).startswith(
            indent + b"+++ "
        )

"""One proposed change to one of the user's files."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from verifier.adoption.nodes import UnexpectedShape
from verifier.errors import VerifyError

Rewrite = Callable[[str], str]  # sees `\n` for every line end, and empty text for a missing file

_BOM = "\ufeff"


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str

    @staticmethod
    def planned(root: Path, path: str, rewrites: Iterable[Rewrite]) -> Edit:
        try:
            old = (root / path).read_bytes().decode() if (root / path).exists() else ""
            text = plain = old.removeprefix(_BOM).replace("\r\n", "\n")
            for rewrite in rewrites:
                text = rewrite(text)
        except (OSError, UnicodeDecodeError, UnexpectedShape) as error:
            remedy = "Nothing was changed. Mend the file and retry, or add the entry by hand."
            raise VerifyError(f"Cannot edit {path}: {error}.", remedy) from None
        if text == plain:
            return Edit(path, old, old)
        line_end = "\r\n" if "\r\n" in old else "\n"
        return Edit(path, old, _BOM * old.startswith(_BOM) + text.replace("\n", line_end))

    @property
    def changes(self) -> bool:
        return self.new != self.old

    def diff(self) -> str:
        names = (f"a/{self.path}" if self.old else "/dev/null", f"b/{self.path}")
        return "\n".join(
            difflib.unified_diff(self.old.splitlines(), self.new.splitlines(), *names, lineterm="")
        )

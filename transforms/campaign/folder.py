"""A campaign's folder of readable files, held by one process at a time."""

import hashlib
import re
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from transforms.campaign import files
from transforms.campaign.tasks import Task, read_tasks
from verifier.errors import VerifyError
from verifier.system import locks

_SLUG_WORDS = 4


class Folder:
    def __init__(self, home: Path, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", name, re.ASCII):
            raise VerifyError(f"{name!r} cannot name a campaign.", "Use up to 64 letters, digits, - and _.")
        self.home, self.name = home, name
        self.path = home / "campaigns" / name
        self.progress = self.path / "progress.json"
        self.task_list = self.path / "tasks.yaml"
        self.analysis = self.path / "analysis.txt"  # a model's words, which no viewer should take for markup
        self.rules = self.path / "rules.md"
        self.notes = self.path / "notes.txt"
        self.summary = self.path / "summary.md"
        self.replies = self.path / "replies"

    def tasks(self) -> tuple[Task, ...]:
        return read_tasks(self.task_list) if self.task_list.exists() else ()

    def note(self, line: str) -> None:
        """Once, though a kill may have it asked for again."""
        if line not in (lines := files.read(self.notes).splitlines()):
            files.write(self.notes, "\n".join([*lines, line, ""]))

    @contextmanager
    def held(self) -> Generator[None]:
        if not (lock := locks.take(self.path.with_name(f".{self.name}.lock"))):
            raise VerifyError(
                f"The campaign {self.name} is running already.", "--status shows how far it is."
            )
        with lock:
            yield


def name_for(goal: str) -> str:
    """The same goal names the same campaign, so the same command resumes it."""
    words = [word[:12] for word in re.findall("[a-z0-9]+", goal.lower())[:_SLUG_WORDS]]
    return "-".join([*words, hashlib.sha256(ascii(goal).encode()).hexdigest()[:4]]) if goal else "audit"


def folders_in(home: Path) -> list[Folder]:
    """The one that was last worked on comes last."""
    found = sorted(home.glob("campaigns/*/progress.json"), key=lambda file: file.stat().st_mtime_ns)
    return [Folder(home, file.parent.name) for file in found]

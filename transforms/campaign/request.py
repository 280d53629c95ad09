"""What the user asks of one run, and how that bears on the campaign's standing choices."""

import os
from dataclasses import dataclass
from pathlib import Path

from transforms.campaign import branches, files
from transforms.campaign.folder import Folder, folders_in, name_for
from transforms.campaign.model.endpoints import Endpoint, choose
from transforms.campaign.progress import Progress
from verifier.errors import VerifyError


@dataclass(frozen=True)
class Request:
    goal: str
    name: str | None
    resume: bool
    branch: str | None
    rules: Path | None
    plan_only: bool
    finish: bool
    retry: bool
    model: str | None
    base_url: str | None
    replay: Path | None
    redis_url: str | None
    yes: bool
    python: str | None
    test_cmd: str | None
    sandbox: bool | None
    full: bool
    jobs: int | None

    def folder(self, home: Path) -> Folder:
        known = folders_in(home)
        is_latest = self.resume and known and not (self.name or self.goal)
        folder = known[-1] if is_latest else Folder(home, self.name or name_for(self.goal))
        if self.resume and not folder.progress.exists():
            others = (
                f"There are: {', '.join(each.name for each in known)}." if known else "Start one with a goal."
            )
            raise VerifyError("There is no such campaign in this repository.", others)
        return folder

    def amend(self, top: Path, folder: Folder, progress: Progress) -> None:
        if self.goal and self.goal != progress.goal:
            raise VerifyError(f"The campaign {folder.name} has another goal.", "Choose another --name.")
        if self.branch and self.branch != progress.branch:
            branches.require_new(top, self.branch)
            progress.branch, progress.written = self.branch, ""
        if self.rules:
            files.write(folder.rules, files.read(self.rules))
        if self.python:
            progress.python = os.path.abspath(self.python) if os.path.exists(self.python) else self.python
        progress.test_cmd = self.test_cmd or progress.test_cmd
        progress.sandbox = progress.sandbox if self.sandbox is None else self.sandbox
        progress.trusts_index &= not self.full
        if self.retry:
            progress.retries += 1
            progress.work.clear()

    def source(self, progress: Progress) -> Endpoint | Path:
        """Of the replies."""
        if self.replay:
            return self.replay / "replies" if (self.replay / "replies").is_dir() else self.replay
        progress.endpoint = choose(self.model, self.base_url, progress.endpoint)
        return progress.endpoint

"""What started the workflow."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.action.runner import variable
from verifier.errors import VerifyError

_SUPPORTED = ("pull_request", "merge_group", "push")
_QUEUED = re.compile(r"refs/heads/gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+")


@dataclass(frozen=True)
class Event:
    name: str
    payload: dict[str, Any]

    @staticmethod
    def current() -> Event:
        name = variable("GITHUB_EVENT_NAME")
        if name not in _SUPPORTED:
            raise VerifyError(
                f"The Action does not run on {name}.",
                f"Use {', '.join(_SUPPORTED)}. It runs the change's code, which must never get the secrets"
                " and write access that pull_request_target, workflow_run and the like carry.",
            )
        return Event(name, json.loads(Path(variable("GITHUB_EVENT_PATH")).read_bytes()))

    @property
    def pull_request(self) -> dict[str, Any] | None:
        return self.payload.get("pull_request")

    @property
    def number(self) -> int | None:
        """The pull request's. A merge queue gives it only in the name of its branch."""
        if self.pull_request:
            return self.pull_request["number"]
        queued = _QUEUED.fullmatch(self.payload.get("merge_group", {}).get("head_ref", ""))
        return int(queued[1]) if queued else None

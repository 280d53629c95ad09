"""Where a project applies ruff, when its own commands say so rather than its settings."""

import posixpath
import re

from verifier.change.snapshot import Snapshot

_TASK_FILE = re.compile(
    r"(?:^|/)(?:Makefile|[Jj]ustfile|tox\.ini|noxfile\.py|pyproject\.toml|\.gitlab-ci\.yml|"
    r"\.pre-commit-config\.yaml|\.github/workflows/[^/]+|[^/]+\.sh)$"
)
_COMMAND = re.compile(r"\bruff\W{1,4}check\b([^\n#;&|]*)")
_CHECKS_EVERYTHING = re.compile(r"ruff-pre-commit|ruff-action")
_OPEN_ENDED = re.compile(r"[$*{\\]|exclude")  # a variable, a pattern, a further line, or paths to leave out


def linted_places(base: Snapshot, project: str) -> list[str] | None:
    """The files and folders that the base's `ruff check` commands name. None unless each names some."""
    places: list[str] = []
    for text in (base.text(path) for path in base if _TASK_FILE.search(path)):
        if _CHECKS_EVERYTHING.search(text):
            return None
        for arguments in _COMMAND.findall(text):
            words = re.findall(r"[\w./-]+", arguments)
            named = [posixpath.normpath(posixpath.join(project, word)) for word in words]
            with_code = [
                place for place in named if any(is_within(path, place) for path in base.python_files)
            ]
            if not with_code or "." in named or _OPEN_ENDED.search(arguments):
                return None
            places += with_code
    return places or None


def is_within(path: str, place: str) -> bool:
    return f"{path}/".startswith(f"{place}/")

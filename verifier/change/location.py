"""Finds the repository's top, and the project within it, from any folder."""

from dataclasses import dataclass
from pathlib import Path

from verifier.change.git import GitError, git, git_text
from verifier.errors import VerifyError
from verifier.layout import PROJECT_FILES, PYTEST_FILES


@dataclass(frozen=True)
class Location:
    top: Path
    project: str  # relative to the top; empty when they are the same
    start: str  # the folder that the caller named, likewise
    is_git: bool


def locate(folder: Path) -> Location:
    start = folder.resolve()
    if not start.is_dir():
        raise VerifyError(f"{folder} is not a folder.", "Pass the project's folder with --repo.")
    top = _git_top(start)
    if top is None:
        return Location(start, "", "", is_git=False)
    inner = [place for place in (start, *start.parents) if top in place.parents]
    project = next((place for place in inner if _is_project(place)), top)
    return Location(top, _relative(project, top), _relative(start, top), is_git=True)


def _git_top(start: Path) -> Path | None:
    try:
        steps_up = git("rev-parse", "--show-cdup", cwd=start).decode().strip()
    except GitError as error:
        if "not a git repository" in error.cause:
            return None
        raise
    # A folder that the enclosing repository ignores is no part of it.
    if steps_up and git_text("check-ignore", ".", cwd=start):
        return None
    return (start / steps_up).resolve()


def _is_project(folder: Path) -> bool:
    # A change must not be able to shed its settings by adding an `__init__.py` beside them.
    if (folder / "pyproject.toml").exists():
        return True
    if folder.name in ("tests", "test") or (folder / "__init__.py").exists():
        return False
    return any((folder / name).exists() for name in (*PROJECT_FILES, *PYTEST_FILES, "tests"))


def _relative(folder: Path, top: Path) -> str:
    return "" if folder == top else folder.relative_to(top).as_posix()

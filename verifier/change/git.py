"""The one door to git. Every command here only reads the user's repository."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from verifier.errors import DISK_REMEDY, VerifyError

# A hook inherits these, and they would aim our commands at another repository or index.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_WORK_TREE",
    }
)
# Each of these would otherwise run a program of the user's or write under .git.
_READ_ONLY = (
    "--no-optional-locks",
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.splitIndex=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
)


class GitError(VerifyError):
    pass


def git(*args: str, cwd: Path, env: Mapping[str, str] | None = None, status: int = 0) -> bytes:
    """`status` is the exit status to expect."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ("git", *_READ_ONLY, *args),
            cwd=cwd,
            env={**inherited, "LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError:
        raise VerifyError("git was not found.", "Install git and put it on PATH.") from None
    if done.returncode < 0:  # no GitError, which callers may take for the answer "no"
        raise VerifyError(f"`git {args[0]}` was ended by signal {-done.returncode}.", "Run again.")
    if done.returncode != status or (status and not done.stdout):
        said = done.stderr.decode(errors="replace").strip()
        is_full = "No space left" in said or "Out of diskspace" in said
        remedy = DISK_REMEDY if is_full else "Check that `git status` works there."
        raise GitError(f"`git {args[0]}` failed in {cwd}: {said}", remedy)
    return done.stdout


def git_text(*args: str, cwd: Path) -> str | None:
    """The output of a question that git may answer with a failure, or None."""
    try:
        return os.fsdecode(git(*args, cwd=cwd)).removesuffix("\n")
    except GitError:
        return None


def git_records(*args: str, cwd: Path, env: Mapping[str, str] | None = None) -> list[str]:
    """The output of a command that was given `-z`."""
    return os.fsdecode(git(*args, cwd=cwd, env=env)).split("\0")[:-1]

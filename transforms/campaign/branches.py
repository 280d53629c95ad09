"""The campaign's branch: new at first, and only ever moved from where the campaign left it."""

from itertools import count
from pathlib import Path

from transforms.campaign.progress import Progress
from verifier.change.git import git, git_records, git_text
from verifier.errors import VerifyError

_ANOTHER = "Nothing is lost. Choose another with --branch."


def free_name(top: Path, name: str) -> str:
    prefix = "campaign-" if _commit(top, "campaign") else "campaign/"
    names = (prefix + name + f"-{number}" * (number > 1) for number in count(1))
    return next(each for each in names if not _commit(top, each))


def require_new(top: Path, branch: str) -> None:
    if git_text("check-ref-format", "--branch", branch, cwd=top) != branch:
        raise VerifyError(f"{branch!r} cannot name a branch.", _ANOTHER)
    if _commit(top, branch):
        raise VerifyError(f"The branch {branch} exists already.", _ANOTHER)


def write(top: Path, progress: Progress) -> None:
    assert all(each.is_confirmed for each in progress.landed)
    ref, now = f"refs/heads/{progress.branch}", _commit(top, progress.branch)
    if now == progress.tip:
        return
    # A kill may have come between writing the branch and noting that.
    if now and now not in (each.commit for each in progress.landed):
        raise VerifyError(f"The branch {progress.branch} holds work that is not the campaign's.", _ANOTHER)
    if f"branch {ref}" in git_records("worktree", "list", "--porcelain", "-z", cwd=top):
        raise VerifyError(f"The branch {progress.branch} is checked out, so it is not moved.", _ANOTHER)
    git("update-ref", "-m", "safe-refactor campaign", ref, progress.tip, now, cwd=top)


def _commit(top: Path, branch: str) -> str:
    return git_text("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}", cwd=top) or ""

"""Where a caller may verify, and against which commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.change.git import git_text
from verifier.change.location import locate
from verifier.change.repository import Repository
from verifier.errors import VerifyError


@dataclass(frozen=True)
class Pin:
    commit: str
    fork: str  # its merge base with HEAD when the server started


@dataclass(frozen=True)
class AllowedRoot:
    folder: Path
    pin: Pin | None = None

    @staticmethod
    def of(folder: Path, base: str | None = None) -> AllowedRoot:
        """Resolves `base` now, so that moving the branch later changes nothing."""
        if base is None:
            return AllowedRoot(folder.resolve())
        commit = Repository(folder).commit(base)
        if not (commit and (fork := git_text("merge-base", commit, "HEAD", cwd=folder))):
            raise VerifyError(
                f"--base {base!r} names no commit that shares history with HEAD in {folder}.",
                "Check the name, or fetch it.",
            )
        return AllowedRoot(folder.resolve(), Pin(commit, fork))


@dataclass(frozen=True)
class Target:
    folder: Path
    base: str | None  # None only where there is no commit at all


def target(roots: Sequence[AllowedRoot], asked: str | None) -> Target:
    """A caller picks a checkout. It cannot pick a sub-folder of one, which would narrow the suite."""
    place = (roots[0].folder / (asked or "").replace("\0", "\\0")).resolve()
    inside = [root for root in roots if place.is_relative_to(root.folder)]
    if not inside or not place.is_dir():
        raise VerifyError(
            f"{asked!r} is not a folder within the allowed roots.",
            f"They are: {', '.join(str(root.folder) for root in roots)}.",
        )
    root = max(inside, key=lambda root: len(root.folder.parts))
    folder = _project(root.folder, place)
    return Target(folder, _pinned(root.pin, folder) if root.pin else Repository(folder).commit("HEAD"))


def _project(root: Path, place: Path) -> Path:
    nearest = locate(place)
    if not (nearest.is_git and root in nearest.top.parents):
        return root
    # A worktree holds the whole repository, of which the root may be one project.
    same_project = nearest.top / locate(root).start
    return same_project if same_project.is_dir() and not same_project.is_symlink() else nearest.top


def _pinned(pin: Pin, folder: Path) -> str:
    fork = git_text("merge-base", pin.commit, "HEAD", cwd=folder)
    # From an older commit, the caller would be judged by older settings and tests.
    if not fork or git_text("merge-base", "--is-ancestor", pin.fork, fork, cwd=folder) is None:
        raise VerifyError(
            f"HEAD in {folder} does not build on {pin.fork[:12]}, the base that the server was started with.",
            "Rebase onto that commit, or ask the user to restart the server.",
        )
    return fork

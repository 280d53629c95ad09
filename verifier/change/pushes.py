"""What a push would change, from the lines that git gives a pre-push hook."""

from pathlib import Path

from verifier.change.git import git_text
from verifier.change.kinds import Range
from verifier.change.repository import Repository
from verifier.errors import VerifyError


def pushed_ranges(lines: str, remote: str, top: Path) -> list[Range]:
    """One for each ref that moves. Deleting a ref, or naming commits the remote has, changes no code."""
    repository = Repository(top)
    ranges: list[Range | None] = []
    for line in lines.splitlines():
        if len(fields := line.rsplit(maxsplit=3)) != 4:
            raise VerifyError(f"{line!r} is not what git gives a pre-push hook.", "Pass its stdin on as is.")
        if tip := repository.commit(fields[1]):
            old_tip = repository.commit(fields[3])
            related = old_tip and git_text("merge-base", old_tip, tip, cwd=top)
            ranges.append(Range(old_tip, tip) if related else _new_commits(tip, remote, top))
    return list(dict.fromkeys(filter(None, ranges)))


def _new_commits(tip: str, remote: str, top: Path) -> Range | None:
    """From the newest ancestor that the remote has, or from nothing on a first push."""
    listing = git_text("rev-list", "--boundary", tip, "--not", f"--remotes={remote}", cwd=top)
    if not listing:
        return None
    known = [line[1:] for line in listing.split() if line.startswith("-")]
    newest = git_text("merge-base", "--independent", *known, cwd=top) if known else None
    return Range(newest.split()[0] if newest else None, tip)

"""Where a repository's campaigns and decisions are kept."""

from pathlib import Path

from verifier.change.git import git_text


def home_of(root: Path) -> Path | None:
    """Within git's own folder, so that it is in no working tree and all of them share it."""
    common = git_text("rev-parse", "--git-common-dir", cwd=root)
    return (root / common).resolve() / "safe-refactor" if common else None

"""A private checkout in the cache. It has its own HEAD and index, and shares the repository's objects."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from transforms.campaign.folder import Folder
from transforms.patches import FileEdit
from verifier.change.git import git, git_records, git_text
from verifier.change.snapshot import Mode, Snapshot
from verifier.shadow.cache import cache_folder
from verifier.shadow.mirror import remove_folder


class Checkout:
    def __init__(self, original: Path, folder: Folder) -> None:
        self._original = original
        self._common = folder.home.parent
        self._kept = f"refs/safe-refactor/{folder.name}"
        place = cache_folder() / "campaigns" / hashlib.sha256(os.fsencode(folder.path)).hexdigest()[:16]
        self.top = place / (original.name or "project")  # some projects rely on their folder's name

    def create(self, commit: str, working: Snapshot) -> None:
        """Anew for each run, so that a kill leaves no lock. `working` has the ignored files."""
        self.remove()
        self.top.parent.mkdir(mode=0o700, parents=True)
        # A worktree that the repository has no record of, and so none to clear away.
        (self.top / ".git/reftable").mkdir(parents=True)  # where git keeps HEAD, if refs are in that format
        (self.top / ".git/commondir").write_bytes(os.fsencode(self._common) + b"\n")
        (self.top / ".git/HEAD").write_text(f"{commit}\n")
        # With `extensions.worktreeConfig`, a shared `core.worktree` would aim git at the user's tree.
        (self.top / ".git/config.worktree").write_text("[core]\n\tbare = false\n\tworktree = ..\n")
        self.move_to(commit)
        _add_submodules(self._original, self.top)
        for path, entry in working.items():
            if entry.ignored and not os.path.lexists(self.top / path):
                self._put(path, entry.read(), entry.mode)
        # What only an uncommitted rule ignores would pass for part of the project, and be shown to the model.
        for path in git_records("ls-files", "--others", "--exclude-standard", "-z", cwd=self.top):
            (self.top / path).unlink()

    def remove(self) -> None:
        remove_folder(self.top.parent)

    def move_to(self, commit: str) -> None:
        self.git("read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules", commit)
        self.git("update-ref", "--no-deref", "HEAD", commit)

    def commit(self, edits: Sequence[FileEdit], parent: str, message: str) -> str:
        """Of the tree as it is with these edits. No hook runs, since one could alter what was verified."""
        gone = [each.old_path for each in edits if each.old_path and each.old_path != each.new_path]
        for path in gone:
            (self.top / path).unlink()
        for edit in edits:
            if edit.new_path:
                self._put(edit.new_path, edit.new, edit.mode)
        self.git("update-index", "--add", "--remove", "--", *gone, *(e.new_path for e in edits if e.new_path))
        commit = self.git("commit-tree", self.git("write-tree"), "-p", parent, "-m", message)
        self.git("update-ref", f"{self._kept}/{commit}", commit)  # or `git gc` would take it in time
        self.git("update-ref", "--no-deref", "HEAD", commit)
        return commit

    def release(self) -> None:
        """Lets go of the commits that no branch holds."""
        listed = git("for-each-ref", "--format=%(refname)", self._kept, cwd=self._original)
        for ref in listed.decode().split():
            git("update-ref", "-d", ref, cwd=self._original)

    def git(self, *args: str) -> str:
        return git(*args, cwd=self.top).decode(errors="replace").strip()

    def _put(self, path: str, content: bytes, mode: str) -> None:
        file = self.top / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        if mode == Mode.LINK:
            file.symlink_to(os.fsdecode(content))
        else:
            file.write_bytes(content)
            file.chmod(0o755 if mode == Mode.EXECUTABLE else 0o644)


def submodules(top: Path) -> dict[str, str]:
    """Each one's commit, by its path."""
    records = (record.split("\t", 1) for record in git_records("ls-files", "--stage", "-z", cwd=top))
    return {path: facts.split()[1] for facts, path in records if facts.startswith("160000")}


def _add_submodules(original: Path, top: Path) -> None:
    for path, commit in submodules(top).items():
        if (original / path / ".git").exists() and git_text("rev-list", "-1", commit, cwd=original / path):
            git("clone", "--quiet", "--shared", "--no-checkout", str(original / path), path, cwd=top)
            git("checkout", "--quiet", "--detach", commit, cwd=top / path)
            _add_submodules(original / path, top / path)

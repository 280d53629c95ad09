"""A `.git` of the shadow's own, for tests that run git. It shares nothing but borrowed objects."""

import os

from verifier.change.git import git, git_text
from verifier.change.snapshot import Entry
from verifier.shadow.workspace import Workspace


def private_git_files(workspace: Workspace) -> dict[str, Entry]:
    top = workspace.original
    facts = git_text("rev-parse", "--git-common-dir", "HEAD", cwd=top) if (top / ".git").exists() else None
    if not facts:
        return {}
    common, commit = facts.rsplit("\n", 1)
    index = workspace.scratch / "index"
    git("read-tree", "--no-sparse-checkout", commit, cwd=top, env={"GIT_INDEX_FILE": str(index)})
    branch = git_text("symbolic-ref", "-q", "HEAD", cwd=top) or "refs/heads/main"
    extension = "[extensions]\n\tobjectformat = sha256\n" if len(commit) == 64 else ""
    files = {
        "HEAD": os.fsencode(f"ref: {branch}\n"),
        branch: f"{commit}\n".encode(),
        "packed-refs": git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags", cwd=top),
        "config": f"[core]\n\trepositoryformatversion = 1\n{extension}".encode(),
        "objects/info/alternates": os.fsencode(f"{(top / common / 'objects').resolve()}\n"),
        "index": index.read_bytes(),
    }
    if (shallow := top / common / "shallow").exists():
        files["shallow"] = shallow.read_bytes()
    return {f".git/{path}": Entry.of(content) for path, content in files.items()}

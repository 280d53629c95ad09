"""Where a teammate or a CI job can get verify-diff, which no registry has."""

import json
import re
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from verifier.change.git import git_text
from verifier.errors import VerifyError

_REMOTE = re.compile(r"(?!file:)\w+://|[\w.-]+@[\w.-]+:")
_GITHUB = re.compile(r"(?:\w+://)?(?:[\w.-]+@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_LOGIN = re.compile(r"^(https?://)[^/]*@")


@dataclass(frozen=True)
class Source:
    url: str
    rev: str

    @staticmethod
    def of(url: str, rev: str) -> Source:
        """Without a login, since the URL goes into files that get committed."""
        return Source(_LOGIN.sub(r"\1", url), rev)

    @property
    def is_remote(self) -> bool:
        return bool(_REMOTE.match(self.url))

    @property
    def github_name(self) -> str | None:
        match = _GITHUB.fullmatch(self.url)
        return match[1] if match else None


def choose_source(url: str | None, rev: str | None) -> Source | None:
    """The one named, or else the remote repository that this copy was installed from."""
    if rev is not None and not re.fullmatch(r"\w[\w./+-]*", rev):
        raise VerifyError(f"--rev {rev!r} is not a tag or a commit.", "Give one such as v0.1.0.")
    if url:
        url = str(Path(url).resolve()) if Path(url).is_dir() else url.removeprefix("git+")
        return Source.of(url, rev or _newest_commit(url))
    found = installed_from(json.loads(distribution("verify-diff").read_text("direct_url.json") or "{}"))
    if rev and not found:
        raise VerifyError("--rev is given, but the repository is not known.", "Add `--source URL`.")
    return found and Source(found.url, rev or found.rev)


def installed_from(direct_url: dict[str, Any]) -> Source | None:
    """From the record that an installer keeps (PEP 610). A clone on this machine leads to its origin."""
    url: str = direct_url.get("url", "")
    commit: str | None = direct_url.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and ((clone := Path(unquote(urlsplit(url).path))) / ".git").exists():
        url = git_text("config", "remote.origin.url", cwd=clone) or ""
        # Others can fetch only what has been pushed.
        commit = git_text("merge-base", commit or "HEAD", "refs/remotes/origin/HEAD", cwd=clone)
    return Source.of(url, commit) if commit and _REMOTE.match(url) else None


def _newest_commit(url: str) -> str:
    if listing := git_text("ls-remote", "--", url, "HEAD", cwd=Path.cwd()):
        return listing.split()[0]
    raise VerifyError(
        f"Cannot read the git repository {Source.of(url, '').url}.",
        "Check --source, or name the tag or commit with --rev.",
    )


def program() -> list[str]:
    """How to start this verify-diff from a git hook or an editor, where no environment is active."""
    scripts = sysconfig.get_path("scripts")
    on_path = shutil.which("verify-diff")
    if on_path and (sys.prefix == sys.base_prefix or Path(on_path).parent != Path(scripts)):
        return ["verify-diff"]
    own = shutil.which("verify-diff", path=scripts)
    return [own] if own else [sys.executable, "-P", "-m", "verifier"]

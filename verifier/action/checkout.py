"""The job's clone, and fetching the history that it lacks."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path

from verifier.change.git import GitError, git, git_text
from verifier.errors import VerifyError

_GROWTH = 8
_DEEPEST = 5000  # commits; past this the whole history is fetched


@dataclass(frozen=True)
class Checkout:
    folder: Path
    token: str = field(repr=False)

    def head(self) -> str:
        if commit := self._ask("rev-parse", "--verify", "-q", "HEAD"):
            return commit
        raise VerifyError(f"There is no checkout in {self.folder.resolve()}.", "Run actions/checkout first.")

    def parents(self, commit: str) -> list[str]:
        """From the object itself, since a shallow clone's log hides them."""
        header = git("cat-file", "commit", commit, cwd=self.folder).partition(b"\n\n")[0]
        return [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]

    def read(self, commit: str, path: str) -> bytes | None:
        try:
            return git("cat-file", "blob", f"{commit}:{path}", cwd=self.folder)
        except GitError:
            return None

    def branch_tip(self, name: str) -> str:
        ref = f"refs/heads/{name}"
        tips = dict(line.split("\t")[::-1] for line in self._remote("ls-remote", "origin", ref).splitlines())
        if ref not in tips:
            raise VerifyError(f"origin has no branch {name!r}.", "Check the repository's default branch.")
        return tips[ref]

    def fork_point(self, base: str, head: str) -> str | None:
        """The merge base, or None if the two share no history."""
        depth = int(self._ask("rev-list", "--count", head) or 1) + 1  # so that no history is cut off
        while self._ask("rev-parse", "--is-shallow-repository") == "true":
            if (fork := self._ask("merge-base", base, head)) and self._is_certain(fork, base, head):
                return fork
            if depth > _DEEPEST:
                self._fetch("--unshallow", "origin", base, head)
                break
            self._fetch(f"--depth={depth}", "origin", base, head)
            depth *= _GROWTH
        if self._ask("cat-file", "-e", base) is None:
            self._fetch("origin", base)  # with no depth, which would make a full clone shallow
        return self._ask("merge-base", base, head)

    def _is_certain(self, fork: str, base: str, head: str) -> bool:
        """False while a cut-off line of history could still hide a nearer common ancestor."""
        ends = self._ask("rev-list", "--max-parents=0", base, head, f"^{fork}") or ""
        return fork in (base, head) or not any(map(self.parents, ends.split()))

    def _ask(self, *args: str) -> str | None:
        return git_text(*args, cwd=self.folder)

    def _fetch(self, *args: str) -> None:
        self._remote("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *args)

    def _remote(self, *args: str) -> str:
        try:
            return os.fsdecode(git(*args, cwd=self.folder, env=self._authorization()))
        except GitError as error:
            remedy = "Give the job `contents: read`, or check out with `fetch-depth: 0`."
            raise GitError(error.cause, remedy) from None

    def _authorization(self) -> dict[str, str]:
        """In the environment, so that the token is in no file and on no command line."""
        server = os.environ.get("GITHUB_SERVER_URL")
        if not (server and self.token):
            return {}
        basic = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        # The empty value drops the header that actions/checkout may have left; GitHub refuses two.
        values = ("", f"Authorization: Basic {basic}")
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(values))}
        for number, value in enumerate(values, first):
            variables[f"GIT_CONFIG_KEY_{number}"] = f"http.{server}/.extraheader"
            variables[f"GIT_CONFIG_VALUE_{number}"] = value
        return variables

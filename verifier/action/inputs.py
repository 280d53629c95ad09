"""The Action's inputs, and what they ask of the engine."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from verifier.change.kinds import Range
from verifier.engine import build_index, run_shard, verify
from verifier.errors import VerifyError
from verifier.options import Options
from verifier.report.model import Report


@dataclass(frozen=True)
class Inputs:
    fail_on: str
    accept: str
    accept_label: str
    refactor: bool
    python: str | None
    test_cmd: str | None
    working_directory: Path
    sandbox: bool
    index: bool
    jobs: int | None
    shard: str | None
    merge: Path | None
    comment: bool
    sarif: Path | None
    token: str

    def verify(self, change: Range, is_trusted: bool) -> Report:
        options = self._options()
        if self.index and is_trusted and not self.merge:
            with suppress(VerifyError):  # of a suite that does not start, the verdict says more
                # A sandboxed verification adds nothing to the index, which would fall behind.
                build_index(options, unless_usable=not self.sandbox)
        return verify(change, options)

    def run_shard(self, change: Range) -> bytes:
        return run_shard(change, self.shard or "", self._options())

    def _options(self) -> Options:
        shards = tuple(file.read_bytes() for file in self.merge.rglob("*.json")) if self.merge else ()
        if self.merge and not shards:
            raise VerifyError(
                f"{self.merge} holds no shard.", "Download each shard's `evidence` there first."
            )
        return Options(
            repo=self.working_directory,
            python=self.python,
            test_cmd=self.test_cmd,
            refactor=self.refactor,
            sandbox=self.sandbox,
            full=not self.index,
            jobs=self.jobs,
            shards=shards,
        )

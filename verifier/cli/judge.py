"""From parsed options to a printed report and an exit status."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from verifier.change.kinds import Change, Staged, Uncommitted
from verifier.cli.edge import show, writing
from verifier.cli.terminal import live_progress, wants_colour, width
from verifier.engine import run_shard, verify
from verifier.options import Options
from verifier.report import json, text
from verifier.report.model import Report
from verifier.report.policy import Policy
lazy from verifier.report import coverage

_FILE_FORMATS = ("html", "markdown", "sarif")  # each is an option, and a module of `verifier.report`
_SLOW_SUITE = 10  # seconds
_NOTHING_PENDING = {
    Uncommitted: "All work is committed. To judge a branch, name its base: `verify-diff --base main`.",
    Staged: "Nothing is staged. `verify-diff` judges unstaged work, and `verify-diff --base main` a branch.",
}


@dataclass(frozen=True)
class Request:
    options: Options
    policy: Policy
    as_json: bool
    files: Mapping[str, Path]  # by format
    coverage_folder: Path | None

    @staticmethod
    def from_flags(
        fail_on: str, accept: tuple[str, ...], as_json: bool, coverage_report: Path | None, **flags: Any
    ) -> Request:
        files = {name: path for name in _FILE_FORMATS if (path := flags.pop(name))}
        options = Options(coverage=coverage_report is not None, **flags)
        return Request(options, Policy.of(fail_on, accept), as_json, files, coverage_report)

    def judge(self, change: Change) -> int:
        """Verify the change, show the report, and return the exit status."""
        # pre-commit lends hooks a terminal, but shows their output only once they end.
        with live_progress(enabled=not self.as_json and "PRE_COMMIT" not in os.environ) as on_progress:
            report = verify(change, replace(self.options, on_progress=on_progress))
        show(json.render(report) if self.as_json else self._text(report))
        if not report.files and isinstance(change, Uncommitted | Staged) and not self.as_json:
            show(_NOTHING_PENDING[type(change)], err=True)
        if _wants_an_index(report, self.options) and not self.as_json:
            show("`verify-diff index` lets later runs skip the tests that a change cannot affect.", err=True)
        self._write_files(report)
        return self.policy.exit_status(report)

    def run_shard(self, change: Change, shard: str) -> int:
        with live_progress() as on_progress:
            evidence = run_shard(change, shard, replace(self.options, on_progress=on_progress))
        show(evidence.decode())
        return 0

    def _text(self, report: Report) -> str:
        shown = text.render(report, colour=wants_colour(sys.stdout), width=width())
        return shown + self.policy.remark(report)

    def _write_files(self, report: Report) -> None:
        for name, path in self.files.items():
            content: str = import_module(f"verifier.report.{name}").render(report)
            with writing(path):
                path.write_text(content, "utf-8", "backslashreplace")
        if self.coverage_folder:
            with writing(self.coverage_folder):
                coverage.write(report, self.coverage_folder)


def _wants_an_index(report: Report, options: Options) -> bool:
    is_slow = any(gate.name == "tests" and gate.seconds > _SLOW_SUITE for gate in report.gates)
    return is_slow and report.tests.collected > 0 and not (report.selection or options.full)

"""Runs ruff under the base's settings, or for certain bugs alone where there are none."""

import posixpath
import re
from collections.abc import Collection, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

lazy from ruff import find_ruff_bin  # pyright: ignore[reportMissingTypeStubs]

from verifier.change.snapshot import Entry, Snapshot
from verifier.context import Context
from verifier.gates.analysers.model import AnalyserFailed, Diagnostic
from verifier.gates.analysers.ruff_scope import is_within, linted_places
from verifier.gates.analysers.running import base_settings, beside, folders_above, read_json, tool_table
from verifier.settings import read_toml

_SETTINGS = (".ruff.toml", "ruff.toml", "pyproject.toml")
_CERTAIN_BUGS = "F821,F822,F823"  # a name that is undefined, exported but undefined, or read too early
_UNREADABLE = "E902"  # ruff passes over such a file in silence unless this is selected
_NEWEST_TARGET = 14
_READ_ONLY = ("--no-fix", "--no-fix-only", "--no-cache", "--output-format=json")
_REQUIRED_VERSION = re.compile(rb"^[ \t]*(?:[\w.]+\.)?required-version[ \t]*=.*$", re.MULTILINE)
_FILES_PER_RUN = 1000


class Ruff:
    name = "ruff"
    suppression = re.compile(
        r"#\s*(?:(?:ruff|flake8)\s*:\s*)?(?i:noqa)\b(?:\s*:(?:[\s,]*[A-Z]+\d+)+)?"
        r"|#\s*ruff\s*:\s*(?:disable|enable|ignore|file-ignore)\b(?:\s*\[[^]]*\])?"
        r"|#\s*(?:ruff\s*:\s*)?isort\s*:\s*(?:skip_file|skip|off|on)\b"
    )
    tightening: re.Pattern[str] | None = None

    def __init__(self, context: Context) -> None:
        self._context = context
        self._base = context.comparison.base
        self._has_settings = cache(self._folder_has_settings)

    def is_enforced_for(self, path: str) -> bool:
        """Whether the project has settings for the file, and its own commands would check it."""
        places = self._linted_places
        return self.is_configured_for(path) and (not places or any(is_within(path, each) for each in places))

    @cached_property
    def _linted_places(self) -> list[str] | None:
        return linted_places(self._base, self._context.project)

    def is_configured_for(self, path: str) -> bool:
        return any(map(self._has_settings, folders_above(path)))

    @property
    def program(self) -> str | Path:

        return self._context.interpreter.script("ruff") or find_ruff_bin()

    def checkout(self, snapshot: Snapshot) -> Path:
        """With the base's settings."""
        settings = base_settings(self._base, snapshot, _SETTINGS, self._extended)
        settings = {path: entry and _for_any_version(entry) for path, entry in settings.items()}
        return self._context.workspace.checkout("lint", snapshot.edited(settings))

    def run(self, snapshot: Snapshot, paths: Collection[str]) -> list[Diagnostic]:
        if not paths:
            return []
        root = self.checkout(snapshot)
        configured = sorted(filter(self.is_configured_for, paths))
        target = f"--target-version=py3{min(self._context.interpreter.version[1], _NEWEST_TARGET)}"
        defaults = ["--isolated", f"--select={_CERTAIN_BUGS},{_UNREADABLE}", target]
        try:
            found = self._check(root, configured, ["--force-exclude", f"--extend-select={_UNREADABLE}"])
        except AnalyserFailed as failure:
            # Settings written for another release of ruff are a file that it cannot read.
            refused = re.search(rf"Failed to parse {re.escape(str(root))}/(.+)", str(failure))
            if not refused or self._context.interpreter.script("ruff"):
                raise
            why = str(failure).strip().splitlines()[-1].partition(", expected")[0]
            found, configured = [Diagnostic(refused[1], 1, 0, 1, 0, "", why, unreadable=True)], []
        return [*found, *self._check(root, sorted(set(paths).difference(configured)), defaults)]

    def _check(self, root: Path, paths: Sequence[str], flags: Sequence[str]) -> list[Diagnostic]:
        command = [self.program, "check", *_READ_ONLY, *flags]
        timeout = self._context.settings.command_timeout
        found: list[Diagnostic] = []
        for start in range(0, len(paths), _FILES_PER_RUN):
            files = [f"./{path}" for path in paths[start : start + _FILES_PER_RUN]]
            done = self._context.processes.run([*command, *files], root, timeout=timeout)
            found += read_json(done, partial(_read, root))
        return found

    def _folder_has_settings(self, folder: str) -> bool:
        *own, shared = (posixpath.join(folder, name) for name in _SETTINGS)
        return any(path in self._base for path in own) or tool_table(self._base, shared, "ruff") is not None

    def _extended(self, path: str) -> str | None:
        is_shared = path.endswith("pyproject.toml")
        table = tool_table(self._base, path, "ruff") if is_shared else read_toml(self._base, path)
        return beside(path, (table or {}).get("extend"))


def _for_any_version(entry: Entry) -> Entry:
    """Without the setting that would make any other release of ruff refuse to run."""
    return Entry.of(_REQUIRED_VERSION.sub(b"", entry.read()), entry.mode)


def _read(root: Path, output: Any) -> list[Diagnostic]:
    return [_diagnostic(root, entry) for entry in output[:]]  # anything but a list refuses the slice


def _diagnostic(root: Path, entry: Any) -> Diagnostic:
    start, end, rule, message = entry["location"], entry["end_location"], entry["code"], entry["message"]
    # Syntax that is too new for the project's target version was understood, and is a violation.
    is_syntax_error = rule in (None, "invalid-syntax", "E999") and " on Python 3." not in message
    return Diagnostic(
        Path(entry["filename"]).relative_to(root).as_posix(),
        start["row"],
        start["column"] - 1,
        end["row"],
        end["column"] - 1,
        rule or "",
        message,
        unreadable=is_syntax_error or rule == _UNREADABLE,
    )

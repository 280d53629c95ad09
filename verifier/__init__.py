"""Says whether a change to a Python project is SAFE, UNSAFE or UNPROVEN. Start at `engine.verify`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.change.kinds import Change, Edits, Patch, Range, Staged, Uncommitted
    from verifier.engine import build_index, run_shard, verify
    from verifier.errors import Cancelled, VerifyError
    from verifier.options import Options
    from verifier.report.model import Finding, Report, Severity, Verdict

__all__ = [
    "Cancelled",
    "Change",
    "Edits",
    "Finding",
    "Options",
    "Patch",
    "Range",
    "Report",
    "Severity",
    "Staged",
    "Uncommitted",
    "Verdict",
    "VerifyError",
    "build_index",
    "run_shard",
    "verify",
]

_HOMES = ("errors", "options", "change.kinds", "report.model", "engine")


def __getattr__(name: str) -> object:
    # Loaded on demand, so that `verify-diff --help` does not pay for the engine.
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"verifier.{home}"), name, None):
                return found
    raise AttributeError(f"module 'verifier' has no attribute {name!r}")

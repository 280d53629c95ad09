"""Says whether a change to a Python project is SAFE, UNSAFE or UNPROVEN. Start at `engine.verify`."""

# Lazy, so that `verify-diff --help` does not pay for the engine.
lazy from verifier.change.kinds import Change, Edits, Patch, Range, Staged, Uncommitted
lazy from verifier.engine import build_index, run_shard, verify
lazy from verifier.errors import Cancelled, VerifyError
lazy from verifier.options import Options
lazy from verifier.report.model import Finding, Report, Severity, Verdict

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

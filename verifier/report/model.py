"""What a verification found. Stages return these values and never print."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

REPORT_VERSION = 1


class Verdict(StrEnum):
    SAFE = "SAFE"
    UNSAFE = "UNSAFE"
    UNPROVEN = "UNPROVEN"


class Severity(StrEnum):
    FAILURE = "failure"  # makes the change UNSAFE
    OPEN = "open"  # keeps it from SAFE
    NOTE = "note"  # has no bearing on the verdict


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    OPEN = "open"
    NOT_NEEDED = "not-needed"  # nothing in the change is this stage's concern
    NOT_RUN = "not-run"  # the verification ended first


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    changed: bool


@dataclass(frozen=True)
class Finding:
    code: str  # has a page in `codes/`
    severity: Severity
    path: str  # relative to `Report.root`, with `/`; empty when it is about the whole run
    line: int  # one-based, in the changed tree (in the base for a deleted file); 0 for the whole file
    message: str  # one line: what is wrong
    hint: str  # what to do about it
    why: str = ""  # the evidence, in a sentence
    function: str = ""
    columns: tuple[int, int] | None = None  # zero-based character range on `line`
    label: str = ""  # shown beside the marked columns
    detail: str = ""  # preformatted: an assertion, removed code, a test to paste
    tests: tuple[str, ...] = ()  # pytest ids, the most relevant first
    source: tuple[SourceLine, ...] = ()  # the engine fills this in


@dataclass(frozen=True)
class StageResult:
    """What one gate, or one kind of evidence, concluded."""

    name: str
    outcome: Outcome
    summary: str = ""  # for the "Checked:" line, such as "214 of 214 tests"; empty to use the name
    findings: tuple[Finding, ...] = ()
    seconds: float = 0  # the engine fills this in

    @staticmethod
    def of(name: str, findings: Collection[Finding], summary: str = "") -> StageResult:
        severities = {finding.severity for finding in findings}
        if Severity.FAILURE in severities:
            return StageResult(name, Outcome.FAILED, summary, tuple(findings))
        outcome = Outcome.OPEN if Severity.OPEN in severities else Outcome.PASSED
        return StageResult(name, outcome, summary, tuple(findings))


@dataclass(frozen=True)
class Proof:
    """A part of the change that needs no test, and why."""

    kind: str  # such as "rename" or "unreachable"
    path: str
    line: int
    message: str
    public: bool = False  # changes a public name, so it counts only under --refactor


class Evidence(StrEnum):
    """What stands behind one changed line."""

    FREE = "free"  # raises no obligation, or a proof covers it
    EXECUTED = "executed"  # needs execution only, and a passing test ran it
    NOTICED = "noticed"  # tests ran it and noticed its probes
    OPEN = "open"
    FAILED = "failed"
    UNCHECKED = "unchecked"  # the verification ended first


@dataclass(frozen=True)
class DiffLine:
    kind: Literal["context", "added", "removed"]
    old_number: int | None
    new_number: int | None
    text: str
    evidence: Evidence | None = None  # None on context lines


@dataclass(frozen=True)
class FileReport:
    path: str
    old_path: str | None
    status: Literal["added", "modified", "deleted", "renamed"]
    binary: bool
    hunks: tuple[tuple[DiffLine, ...], ...]
    # With `Options.coverage`, for Python files: the new text, and each statement's line with whether it ran.
    content: bytes = b""
    statements: tuple[tuple[int, bool], ...] = ()


@dataclass(frozen=True)
class TestCounts:
    __test__ = False  # not a test class, though its name looks like one

    collected: int = 0
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    ruled_out: int = 0  # by the index, and so not run


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    reason: str
    gates: tuple[StageResult, ...]  # gates, then the kinds of evidence
    findings: tuple[Finding, ...]  # failures, then open ones, then notes
    proofs: tuple[Proof, ...]
    files: tuple[FileReport, ...]
    tests: TestCounts
    root: str  # the repository's top, absolute
    python: str
    base_digest: str  # `Snapshot.digest` of each side
    head_digest: str
    refactor: bool
    seconds: float
    selection: str = ""  # with an index or shards, why these tests ran
    remembered: bool = False  # from an earlier verification of the very same change

    def unaccepted(self, accepted: Collection[str]) -> tuple[Finding, ...]:
        """The open findings whose code the operator has not accepted."""
        return tuple(f for f in self.findings if f.severity is Severity.OPEN and f.code not in accepted)

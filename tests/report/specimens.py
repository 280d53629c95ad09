"""Reports built by hand, for the renderers."""

from dataclasses import replace

from verifier.report.model import (
    DiffLine,
    Evidence,
    FileReport,
    Finding,
    Outcome,
    Proof,
    Report,
    Severity,
    SourceLine,
    StageResult,
    TestCounts,
    Verdict,
)

FINDING = Finding(
    code="not-noticed",
    severity=Severity.OPEN,
    path="lift/load.py",
    line=8,
    message="this statement runs, but a wrong version passes too",
    hint="Add a test that calls fits() with `kilos` equal to 630.",
    why="Neither test that reaches line 8 tells `>` from `>=`.",
    function="fits",
    columns=(13, 14),
    label="replaced with `>=`, and no test failed",
    tests=("tests/test_load.py::test_light",),
    source=(SourceLine(7, "def fits(kilos):", False), SourceLine(8, "    if kilos > 630:", True)),
)
FILE = FileReport(
    "lift/load.py",
    "lift/load.py",
    "modified",
    False,
    (
        (
            DiffLine("context", 7, 7, "def fits(kilos):"),
            DiffLine("removed", 8, None, "    if kilos > 600:", Evidence.NOTICED),
            DiffLine("added", None, 8, "    if kilos > 630:", Evidence.OPEN),
        ),
    ),
)
REPORT = Report(
    verdict=Verdict.UNPROVEN,
    reason="Both tests pass, but 1 changed statement lacks evidence.",
    gates=(
        StageResult("syntax", Outcome.PASSED),
        StageResult("checks", Outcome.NOT_NEEDED),
        StageResult("tests", Outcome.PASSED, "2 of 2 tests"),
        StageResult("types", Outcome.NOT_RUN),
    ),
    findings=(FINDING,),
    proofs=(Proof("rename", "lift/door.py", 3, "`_shut` became `_close` everywhere"),),
    files=(FILE,),
    tests=TestCounts(2, 2),
    root="/home/ada/lift",
    python="/home/ada/lift/.venv/bin/python",
    base_digest="a",
    head_digest="b",
    refactor=False,
    seconds=1.26,
)


def saying(words):
    """A report with `words` in every place that a user's text can reach."""
    texts = ("path", "message", "hint", "why", "function", "label", "detail")
    finding = replace(
        FINDING, **dict.fromkeys(texts, words), tests=(f"{words}!",), source=(SourceLine(8, words, True),)
    )
    hunk = (DiffLine("added", None, 8, words, Evidence.OPEN),)
    return replace(
        REPORT,
        reason=words,
        root=words,
        gates=(StageResult("checks", Outcome.PASSED, words),),
        findings=(finding, replace(finding, severity=Severity.NOTE, line=0)),
        proofs=(Proof("rename", words, 1, words),),
        files=(FileReport(words, words, "renamed", False, (hunk,)),),
    )

"""The diff as the report shows it, with each changed line marked by its evidence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.util import decode_source

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.recording import statements
from verifier.report.model import DiffLine, Evidence, FileReport, Outcome, Severity, StageResult
from verifier.suite.results import Run
lazy from verifier.evidence.code import NAME as CODE_STAGE
lazy from verifier.evidence.discharge import discharge
lazy from verifier.obligations.collect import raised
lazy from verifier.obligations.model import Noticed

_CONTEXT = 3
_WORST_FIRST = (Evidence.FAILED, Evidence.OPEN, Evidence.NOTICED, Evidence.EXECUTED)

_Marks = dict[tuple[str, bool, int], set[Evidence]]  # by path, whether in the base, and line


@lru_cache(maxsize=16)
def lines_of(path: str, content: bytes) -> list[str]:
    try:
        if path.endswith(".py"):
            return decode_source(content).split("\n")[: len(content.splitlines())]
    except SyntaxError, ValueError:
        pass  # the syntax gate reports it, and we still show it
    return [line.decode("utf-8-sig", "replace") for line in content.splitlines()]


def file_reports(context: Context, stages: Sequence[StageResult], run: Run) -> Iterator[FileReport]:
    marks = _marks(context, stages)
    rest = Evidence.UNCHECKED if any(stage.outcome is Outcome.NOT_RUN for stage in stages) else Evidence.FREE
    for file in context.comparison.files:
        measured = (
            statements(context, file.path)
            if context.options.coverage and file.new_path and run.sessions
            else ()
        )
        by_line: dict[int, bool] = {}
        for part in measured:
            by_line.setdefault(part.line, part.mark() in run.reach)
        status = "added" if not file.old_path else "deleted" if not file.new_path else "modified"
        yield FileReport(
            path=file.path,
            old_path=file.old_path,
            status="renamed" if status == "modified" and file.old_path != file.new_path else status,
            binary=file.is_binary,
            hunks=() if file.is_binary else tuple(_hunks(file, marks, rest)),
            content=file.new if by_line else b"",
            statements=tuple(sorted(by_line.items())),
        )


def _marks(context: Context, stages: Sequence[StageResult]) -> _Marks:
    marks: _Marks = {}
    for finding in (f for stage in stages for f in stage.findings if f.severity is not Severity.NOTE):
        evidence = Evidence.FAILED if finding.severity is Severity.FAILURE else Evidence.OPEN
        marks.setdefault((finding.path, False, finding.line), set()).add(evidence)
    if any(file.is_python for file in context.comparison.files):
        _mark_obligations(context, stages, marks)
    return marks


def _mark_obligations(context: Context, stages: Sequence[StageResult], marks: _Marks) -> None:
    # Slow to load, and a change to documentation needs none of it.

    if any(stage.name == CODE_STAGE and stage.outcome in (Outcome.PASSED, Outcome.OPEN) for stage in stages):
        for obligation in raised(context).obligations:
            way = discharge(context).met.get(obligation)
            is_probed = way and any(isinstance(demand, Noticed) for demand in way.demands)
            evidence = Evidence.NOTICED if is_probed else Evidence.EXECUTED if way else Evidence.OPEN
            version = obligation.part.version
            for line in obligation.part.lines:
                marks.setdefault((version.path, version.is_base, line), set()).add(evidence)


def _hunks(file: FileChange, marks: _Marks, rest: Evidence) -> Iterator[tuple[DiffLine, ...]]:
    old, new = lines_of(file.path, file.old), lines_of(file.path, file.new)

    def evidence(*places: tuple[bool, range]) -> Evidence:
        # What is said of a whole file, or of one line of a hunk of data, holds for each line.
        keys = [(file.path, is_base, line + 1) for is_base, lines in places for line in lines]
        found = {each for key in (*keys, (file.path, False, 0)) for each in marks.get(key, ())}
        return next((each for each in _WORST_FIRST if each in found), rest)

    lines: list[DiffLine] = []
    shown = 0  # lines of the new file so far
    for index, hunk in enumerate(file.hunks):
        shift = hunk.old.start - hunk.new.start
        if lines and hunk.new.start - _CONTEXT > shown:
            yield tuple(lines)
            lines = []
        lines += (
            DiffLine("context", n + shift + 1, n + 1, new[n])
            for n in range(max(shown, hunk.new.start - _CONTEXT), hunk.new.start)
        )
        whole = evidence((True, hunk.old), (False, hunk.new or range(hunk.new.start, hunk.new.start + 1)))
        lines += (DiffLine("removed", n + 1, None, old[n], whole) for n in hunk.old)
        lines += (
            DiffLine(
                "added", None, n + 1, new[n], evidence((False, range(n, n + 1))) if file.is_python else whole
            )
            for n in hunk.new
        )
        following = file.hunks[index + 1].new.start if index + 1 < len(file.hunks) else len(new)
        shown, shift = min(hunk.new.stop + _CONTEXT, following), hunk.old.stop - hunk.new.stop
        lines += (DiffLine("context", n + shift + 1, n + 1, new[n]) for n in range(hunk.new.stop, shown))
    if lines:
        yield tuple(lines)

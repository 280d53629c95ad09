"""Evidence for files that are not Python: documentation is free, and data is undone hunk by hunk."""

from collections.abc import Iterator, Sequence

from verifier.change.comparison import FileChange
from verifier.change.snapshot import Entry, Snapshot
from verifier.context import Context
from verifier.evidence.documents import is_loaded
from verifier.evidence.trials import Answer, Examiner
from verifier.gates.syntax import data_fault, parse_data
from verifier.gates.tests import judged_suite
from verifier.layout import is_unmeasured
from verifier.proofs.alignment import aligned
from verifier.report.model import Finding, Outcome, Severity, StageResult
from verifier.roles import roles
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite

NAME = "other files"

HUNKS_PER_FILE = 30

Undoing = tuple[int, dict[str, Entry | None]]  # the hunk's line, and the files without it


def check(context: Context) -> StageResult:
    sorted_files = roles(context)
    files = [
        *sorted_files.other,
        *(file for file in sorted_files.documentation if is_loaded(context, file.path)),
    ]
    if not files:
        return StageResult(NAME, Outcome.NOT_NEEDED)
    files = [file for file in files if not _same_values(file)]
    findings = [_unmeasured(file) for file in files if is_unmeasured(file.path)]
    data = [file for file in files if not is_unmeasured(file.path)]
    undoer = _Undoer(context)
    # One run shows that no test depends on any of the files that none was seen to open.
    unopened = [file for file in data if file.path not in undoer.run.opened]
    together = {path: entry for file in unopened for path, entry in _whole(context, file).items()}
    idle = unopened if unopened and not undoer.is_noticed(together, None) else []
    for file in data:
        findings += _open_hunks(context, file, None if file in idle else undoer)
    return StageResult.of(NAME, findings)


def _open_hunks(context: Context, file: FileChange, undoer: _Undoer | None) -> Iterator[Finding]:
    """`undoer` is None where no test depends on the file at all."""
    for number, (line, edits) in enumerate(_undoings(context, file)):
        if undoer is None:
            yield _unnoticed(file, line, "The tests pass with the file as it was.")
            return
        if number == HUNKS_PER_FILE:
            yield _unnoticed(file, line, f"Only the first {HUNKS_PER_FILE} hunks of a file are undone.")
            return
        if not undoer.is_noticed(edits, file.path):
            yield _unnoticed(file, line, "The tests pass with this edit undone.")


class _Undoer:
    def __init__(self, context: Context) -> None:
        self._head = context.comparison.head
        self._suite = context.shared(Suite)
        self._judged = judged_suite(context)
        self._examiner = Examiner()
        self.run = self._judged.run

    def is_noticed(self, edits: dict[str, Entry | None], path: str | None) -> bool:
        """By the tests that open the file, or else by any: its content may be kept for later ones."""
        reach = self.run.opened.get(path or "")
        readers = [name for name in self._judged.evidence if reach and name in reach.tests]
        undone = self._head.edited(edits)
        for tests in dict.fromkeys([tuple(readers), tuple(self._judged.evidence)]):
            trial = self._examiner.examine(
                tests,
                lambda names: self._run(undone, names),
                lambda names: self._run(self._head, names),
                restores=True,
            )
            if trial.answer is Answer.NOTICED:
                return True
        return False

    def _run(self, snapshot: Snapshot, tests: Sequence[str]) -> Run:
        usual = {name: self.run.results[name].seconds for name in tests}
        return self._suite.run(
            snapshot, Plan(only=tests, first_failure=True, usual_seconds=usual), "Undoing data"
        )


def _whole(context: Context, file: FileChange) -> dict[str, Entry | None]:
    return {path: aligned(context).base.get(path) for path in (file.new_path, file.old_path) if path}


def _undoings(context: Context, file: FileChange) -> Iterator[Undoing]:
    whole = (_first_line(file), _whole(context, file))
    if file.old_path != file.new_path or file.is_binary or not file.new_mode:
        yield whole
        return
    if file.old_mode and file.old_mode != file.new_mode:
        yield 0, {file.path: Entry.of(file.new, file.old_mode)}
    old, new = file.old.splitlines(True), file.new.splitlines(True)
    for hunk in file.hunks if not file.is_python else [h for h in file.hunks if h.new.start == 0]:
        content = b"".join(
            [*new[: hunk.new.start], *old[hunk.old.start : hunk.old.stop], *new[hunk.new.stop :]]
        )
        if repr(parse_data(file.path, content)) == repr(parse_data(file.path, file.new)) and not data_fault(
            file.path, content
        ):
            continue
        # Half an edit may not parse, and a test that trips over that has noticed nothing.
        is_sound = not data_fault(file.path, content) or data_fault(file.path, file.new)
        undone = {file.path: Entry.of(content, file.new_mode)} if is_sound else whole[1]
        yield min(hunk.new.start + 1, len(new)), dict[str, Entry | None](undone)


def _first_line(file: FileChange) -> int:
    return (
        min(file.hunks[0].new.start + 1, len(file.new.splitlines()))
        if file.new and not file.is_binary and file.hunks
        else 0
    )


def _same_values(file: FileChange) -> bool:
    """Only comments or layout differ, in a format that we read."""
    same_file = (file.old_path, file.old_mode) == (file.new_path, file.new_mode)
    return same_file and repr(parse_data(file.path, file.old)) == repr(parse_data(file.path, file.new))


def _unmeasured(file: FileChange) -> Finding:
    return Finding(
        code="unmeasured",
        severity=Severity.OPEN,
        path=file.path,
        line=_first_line(file),
        message="the test run does not measure this file",
        hint="Review it by hand. `--accept unmeasured` lets such files through.",
        why="Dependency lists, build and CI settings and programs in other languages take effect outside it.",
    )


def _unnoticed(file: FileChange, line: int, why: str) -> Finding:
    return Finding(
        code="data-not-noticed",
        severity=Severity.OPEN,
        path=file.path,
        line=line,
        message="no test notices this edit",
        hint="Add a test that fails without it.",
        why=why,
    )

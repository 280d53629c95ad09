"""Evidence for files that are not Python: documentation is free, and data is undone hunk by hunk."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence

from verifier.alignment import aligned
from verifier.change.comparison import FileChange
from verifier.change.snapshot import Entry, Snapshot
from verifier.context import Context
from verifier.evidence.trials import Answer, Examiner
from verifier.gates.syntax import data_fault, parse_data
from verifier.gates.tests import judged_suite
from verifier.layout import is_test_path, is_unmeasured
from verifier.names.codebase import head_of
from verifier.report.model import Finding, Outcome, Severity, StageResult
from verifier.roles import roles
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite

NAME = "other files"

HUNKS_PER_FILE = 30
_TOOLING = re.compile(r"(^|/)(setup|noxfile|tasks|conf)\.py$|^(docs?|scripts|tools|ci)/")
_FOR_READERS = re.compile(r"readme|change|history|licen[cs]e|copying|notice|authors|.*\.pyi$", re.IGNORECASE)

Undoing = tuple[int, dict[str, Entry | None]]  # the hunk's line, and the files without it


def check(context: Context) -> StageResult:
    sorted_files = roles(context)
    files = [*sorted_files.other, *(file for file in sorted_files.documentation if _is_loaded(context, file))]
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
        undoings = list(_undoings(context, file))
        for number, (line, edits) in enumerate(undoings):
            if file in idle or number >= HUNKS_PER_FILE or not undoer.is_noticed(edits, file.path):
                findings.append(
                    _unnoticed(file, line, is_read=file not in idle, over_budget=number >= HUNKS_PER_FILE)
                )
                if file in idle or number >= HUNKS_PER_FILE:
                    break
    return StageResult.of(NAME, findings)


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


def _is_loaded(context: Context, file: FileChange) -> bool:
    """Whether the run opened it, a package ships it, or the product's code names it."""
    reach = judged_suite(context).run.opened.get(file.path)
    if reach and reach.collectors != {file.path}:  # a file of doctests is opened to be collected
        return True
    head, (folder, name) = head_of(context), posixpath.split(file.path)
    lineage = (folder.rsplit("/", depth)[0] for depth in range(folder.count("/") + 1))
    if not _FOR_READERS.match(name) and any(f"{each}/__init__.py" in head.snapshot for each in lineage):
        return True
    words = {name} if _FOR_READERS.match(name) or not folder else {name, posixpath.basename(folder)}
    product = [
        path for path in head.snapshot.python_files if not is_test_path(path) and not _TOOLING.search(path)
    ]
    sources = (head.source(path) for word in words for path in head.mentioning(word, product))
    texts = (node.value for source in sources if source for node in source.nodes(ast.Constant))
    return any(
        isinstance(t, str) and not re.search(r"\s|://", t) and words & set(t.split("/")) for t in texts
    )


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


def _unnoticed(file: FileChange, line: int, is_read: bool, over_budget: bool) -> Finding:
    why = "The tests pass with this edit undone." if is_read else "The tests pass with the file as it was."
    return Finding(
        code="data-not-noticed",
        severity=Severity.OPEN,
        path=file.path,
        line=line,
        message="no test notices this edit",
        hint="Add a test that fails without it.",
        why=f"Only the first {HUNKS_PER_FILE} hunks of a file are undone." if over_budget else why,
    )

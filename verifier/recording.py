"""The one recorded run of the suite, which gives both the outcomes and what each test executed."""

import ast
from collections.abc import Collection, Iterable, Iterator

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.impact.index import Index, index_of
from verifier.impact.running import indexed_run, whole_run
from verifier.layout import is_test_path
from verifier.names.codebase import head_of
from verifier.names.source import Source
from verifier.obligations.collect import raised
from verifier.obligations.parts import Part, Version
from verifier.proofs.alignment import aligned
from verifier.suite.plan import Mark, Plan, Watch
from verifier.suite.results import Run
from verifier.suite.runner import Suite
lazy from verifier.impact.shards import merged_run

Place = tuple[str, int]


def first_run(context: Context) -> Run:
    """It stops where a test hangs or ends the process; `judged_suite` has the whole."""
    return context.shared(_run_suite)


def _run_suite(context: Context) -> Run:
    plan, index = context.shared(first_plan), index_of(context)
    if context.options.shards:
        return merged_run(context, plan)
    if isinstance(index, Index):
        return indexed_run(context, index, plan)
    return whole_run(context, plan, index)


def first_plan(context: Context) -> Plan:
    files = [file for file in context.comparison.files if file.new_path]
    marks = dict.fromkeys([*change_marks(context), *_on_changed_lines(context, files)])
    every = (part.mark() for f in files if context.options.coverage for part in statements(context, f.path))
    return Plan(
        marks=list(marks),
        anonymous_marks=[mark for mark in every if mark not in marks],
        watched_files=[file.path for file in files if not file.is_python],
        jobs=context.options.jobs,
    )


def change_marks(context: Context) -> list[Mark]:
    """A test that runs one of these runs changed code, be it code that a proof covers."""
    found, comparison = raised(context), context.comparison
    ways = (way for obligation in found.obligations for way in obligation.ways if not way.on_base)
    base = aligned(context).base
    proven = [f for f in comparison.files if f.new_path and base.get(f.path) != comparison.base.get(f.path)]
    return [
        *(mark for way in ways for mark in way.marks),
        *(function.mark(Watch.ENTER) for _, function in found.functions),
        *_on_changed_lines(context, proven),
    ]


def _on_changed_lines(context: Context, files: list[FileChange]) -> Iterable[Mark]:
    lines = [(f.path, line + 1) for f in files if f.is_python for hunk in f.hunks for line in hunk.new]
    return _statement_marks(context, lines).values()


def written_tests(context: Context, run: Run) -> Collection[str]:
    """The tests that run a line which the change wrote among the tests."""
    files = [file for file in context.comparison.files if file.new_path and is_test_path(file.path)]
    reaches = filter(None, map(run.reach.get, _on_changed_lines(context, files)))
    return dict.fromkeys(name for reach in reaches for name in reach.tests)


def was_run(run: Run, mark: Mark, passing: Collection[str]) -> bool:
    """By a passing test, or at an import that passing tests built on."""
    reach = run.reach.get(mark)
    if reach is None or not passing:
        return False
    return reach.beyond_one_test or any(name in passing for name in reach.tests)


def lines_run(context: Context, lines: Collection[Place]) -> set[Place]:
    """Those of these places whose statement a passing test ran. Lines outside the change cost another run."""
    marks, run = _statement_marks(context, lines), first_run(context)
    was_cut_short = run.is_shortcut and run.not_run
    if was_cut_short or not set(marks.values()) <= set(context.shared(first_plan).marks):
        run = context.shared(Suite).run(
            context.comparison.head, Plan(marks=list(dict.fromkeys(marks.values())))
        )
    passing = set(run.passed)
    return {place for place, mark in marks.items() if was_run(run, mark, passing)}


def statements(context: Context, path: str) -> Iterator[Part]:
    """A head file's statements that run, outermost first. None if it is not Python that compiles."""
    head = head_of(context)
    if path.endswith(".py") and not context.parser.faults([head.content(path)]):
        tree = context.parser.parse(head.content(path))
        assert tree
        parts = Version(path, Source(head.content(path), tree), is_base=False).root.clauses()
        yield from (part for part in parts if isinstance(part.node, ast.stmt) and not _is_declaration(part))


def _is_declaration(part: Part) -> bool:
    match part.node:
        case ast.Expr(value=ast.Constant(value=str())) | ast.Global() | ast.Nonlocal():
            return True
        case _:
            return False


def _statement_marks(context: Context, lines: Collection[Place]) -> dict[Place, Mark]:
    by_path: dict[str, set[int]] = {}
    for path, line in lines:
        by_path.setdefault(path, set()).add(line)
    return {
        (path, line): part.mark()
        for path, wanted in by_path.items()
        for part in statements(context, path)
        if not wanted.isdisjoint(range(part.node.lineno, part.node.end_lineno + 1))
        for line in wanted.intersection(part.lines)
    }

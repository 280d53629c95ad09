"""Evidence for changed Python code: a finding for each obligation that stays open."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from verifier.context import Context
from verifier.evidence.discharge import discharge
from verifier.evidence.prober import FIRST_BATCH, Gap
from verifier.evidence.trials import Answer
from verifier.gates.tests import judged_suite
from verifier.obligations.collect import raised
from verifier.obligations.model import Executed, Obligation
from verifier.obligations.parts import Part, is_definition
from verifier.proofs.alignment import aligned
from verifier.report.model import Finding, Outcome, Severity, StageResult
from verifier.suite.plan import Watch
from verifier.wording import count

NAME = "code"

_SHOWN_TESTS = 5
_SHOWN_LINES = 8
_SHOWN_UNEXECUTED = 5


def check(context: Context) -> StageResult:
    owed = raised(context)
    if not owed.obligations:
        return StageResult(NAME, Outcome.NOT_NEEDED, findings=tuple(owed.notes))
    done = discharge(context)
    unmet = [obligation for obligation in owed.obligations if obligation not in done.met]
    found = [_finding(context, obligation, done.gaps.get(obligation)) for obligation in unmet]
    findings = list({(each.path, each.line, each.code): each for each in reversed(found)}.values())[::-1]
    summary = count(done.probes_run, "probe") if done.probes_run else "execution"
    return StageResult.of(NAME, [*_condensed(findings), *owed.notes], summary)


def _condensed(findings: list[Finding]) -> Iterator[Finding]:
    """Of many statements in a row that never run, the first few tell the story."""
    for (_, code), group in groupby(findings, lambda each: (each.path, each.code)):
        row = list(group)
        shown = row[:_SHOWN_UNEXECUTED] if code == "not-executed" else row
        if rest := row[len(shown) :]:
            why = f"{shown[-1].why} None reaches {len(rest)} more either, up to line {rest[-1].line}."
            shown[-1] = replace(shown[-1], why=why.strip())
        yield from shown


def line_now(context: Context, part: Part) -> int:
    """For removed code, where it was taken out."""
    if not part.version.is_base:
        return part.line
    file = next(file for file in aligned(context).files if file.old_path == part.version.path)
    return file.new_line(part.line) if file.new_path == file.old_path else part.line


def _finding(context: Context, obligation: Obligation, gap: Gap | None) -> Finding:
    part, complaint = obligation.part, obligation.complaint
    unmet = _from_gap(context, gap) if gap else _at(context, part)
    if complaint is None:
        return unmet
    why, hint = unmet.why, complaint.hint or unmet.hint
    if gap and isinstance(gap.demand, Executed):
        why = f"{unmet.message.capitalize()}."
    elif gap and unmet.label:
        why = f"It was {unmet.label}. {unmet.why}"
    if gap and all(way.on_base for way in obligation.ways):
        why = f"On the base, line {_subject(gap).line}: {why[0].lower()}{why[1:]}"
        hint = f"{hint} Land that test first, in a change of its own, so that it pins the old code."
    return replace(
        _at(context, part),
        code=complaint.code,
        message=complaint.message,
        why=why,
        hint=hint or "Review it by hand: no test run can show this to be harmless.",
        tests=unmet.tests,
    )


def _subject(gap: Gap) -> Part:
    return gap.demand.part if isinstance(gap.demand, Executed) else gap.demand.probes[0].part


def _at(context: Context, part: Part) -> Finding:
    is_gone = part.version.is_base and part.parent is not None
    end = min(getattr(part.placed, "end_lineno", part.line), part.line + _SHOWN_LINES - 1)
    function = part if is_definition(part.node) else part.function
    return Finding(
        code="not-executed",
        severity=Severity.OPEN,
        path=part.version.path,
        line=line_now(context, part),
        message="",
        hint="",
        function=function.scope_name if function else "",
        columns=None if part.version.is_base else part.columns,
        detail="\n".join(f"- {line}" for line in part.version.lines[part.line - 1 : end]) if is_gone else "",
    )


def _from_gap(context: Context, gap: Gap) -> Finding:
    finding = _at(context, _subject(gap))
    add = (
        f"Add a test that calls {finding.function}()"
        if finding.function
        else "Add a test that uses this code"
    )
    if isinstance(gap.demand, Executed):
        callers = _callers(context, gap.demand.part)
        why = (
            f"{count(len(callers), 'passing test')} call{'s' * (len(callers) == 1)} {finding.function}()."
            if callers
            else ""
        )
        finding = replace(finding, message=gap.demand.message, why=why, tests=callers[:_SHOWN_TESTS])
        finding = replace(finding, hint=f"{add} {gap.demand.advice}.")
        return replace(finding, code="branch-not-taken") if gap.demand.is_branch else finding
    probe, tests = gap.demand.probes[0], gap.trial.tests if gap.trial else ()
    finding = replace(finding, hint=f"{add} {probe.advice}.", tests=tests[:_SHOWN_TESTS])
    if gap.trial and gap.trial.answer is Answer.UNKNOWN:
        why = "The altered code did not load, or the tests that reach it do not pass reliably on their own."
        message = "whether tests notice this could not be measured"
        return replace(finding, code="probe-inconclusive", message=message, label=probe.label, why=why)
    asked = f"The nearest {FIRST_BATCH} tests" if gap.was_brief else count(len(tests), "test").capitalize()
    return replace(
        finding,
        code="not-noticed",
        message="a wrong version of this code passes the tests too",
        label=f"{probe.label}, and no test failed",
        why=f"{asked} ran against that version and passed." if tests else "No passing test reaches it.",
    )


def _callers(context: Context, part: Part) -> tuple[str, ...]:
    judged = judged_suite(context)
    reach = (
        judged.run.reach.get(part.function.mark(Watch.ENTER))
        if part.function and not part.version.is_base
        else None
    )
    return tuple(sorted(set(reach.tests).intersection(judged.evidence))) if reach else ()

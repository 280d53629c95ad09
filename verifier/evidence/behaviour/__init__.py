"""Old against new: runs both forms of changed code on the tests' arguments and on neighbours of them."""

from collections.abc import Iterator, Sequence

from verifier.context import Context
from verifier.evidence.behaviour.changes import Changes
from verifier.evidence.behaviour.entries import Entries
from verifier.evidence.behaviour.functions import Function
from verifier.evidence.behaviour.judging import Judge
from verifier.evidence.behaviour.replays import Difference, Replays, Searched
from verifier.evidence.behaviour.selection import Callers, seeds
from verifier.evidence.behaviour.telling import Example
from verifier.obligations.collect import raised
from verifier.options import Progress
from verifier.report.model import Finding, Outcome, Severity, StageResult
from verifier.suite.inside.replay.runs import CRASHED, ENDLESS
from verifier.wording import count

NAME = "behaviour"


def tests_to_replay(context: Context) -> list[str]:
    return list(dict.fromkeys(test for few in context.shared(_chosen_tests).values() for test in few))


def _chosen_tests(context: Context) -> dict[Function, list[str]]:
    targets = context.shared(Changes).targets if raised(context).obligations else ()
    return {target: few for target in targets if (few := context.shared(Callers).few(target))}


def check(context: Context) -> StageResult:
    if not (tests := context.shared(_chosen_tests)):
        return StageResult(NAME, Outcome.NOT_NEEDED)
    changes, callers = context.shared(Changes), context.shared(Callers)
    context.options.on_progress(Progress("Comparing old against new"))
    replays, entries = Replays(context, changes), Entries(changes)
    with replays.bench:
        seen = replays.survey(tests_to_replay(context))
        searched = replays.search([seed for target in tests for seed in seeds(target, seen, entries)])
    from_outside = {seed.target for seed in searched.compared if not seed.entry.is_fallback}
    found = [
        d for d in searched.differences if not (d.seed.entry.is_fallback and d.seed.target in from_outside)
    ]
    if found:
        judge = Judge(changes, replays, callers, seen)
        found = judge.confirmed(found)
        found = found if context.options.refactor else judge.unpinned(found)
    findings = [*_differences(context, changes, found), *_not_compared(changes, list(tests), searched)]
    summary = f"old against new on {count(searched.inputs, 'input')}" if searched.inputs else ""
    return StageResult.of(NAME, findings, summary)


def _differences(context: Context, changes: Changes, found: Sequence[Difference]) -> Iterator[Finding]:
    """The best example for each function."""
    best: dict[Function, Difference] = {}
    for difference in sorted(found, key=_clumsiness):
        best.setdefault(difference.seed.target, difference)
    for target, difference in best.items():
        example, refactor = Example(difference), context.options.refactor
        walked = [line for line, _ in difference.told["path"].get(target.place, ())]
        yield Finding(
            code="behaviour-differs",
            severity=Severity.FAILURE if refactor and _is_certain(difference) else Severity.OPEN,
            path=target.place[0],
            line=min(walked or changes.lines[target.place] or [target.new.line]),
            function=target.name,
            message=f"old and new differ for `{example.call}`"
            + ("" if refactor else ", and no test pins that"),
            why=example.sentence + example.origin,
            detail=example.test("old" if refactor or difference.told["new"]["ending"] == ENDLESS else "new"),
            hint=(
                "Restore the old behaviour, which this test pins, or drop --refactor."
                if refactor
                else "If that is intended, add this test. If not, restore the old behaviour."
            ),
            tests=(difference.seed.sighting.test,),
        )


def _is_certain(difference: Difference) -> bool:
    return difference.told["is_certain"] and not difference.seed.entry.is_fallback


def _clumsiness(difference: Difference) -> tuple[bool, bool, bool, int]:
    told = difference.told
    has_crashed = CRASHED in (told["old"]["ending"], told["new"]["ending"])
    size = sum(len(text) for _, text, _ in told["arguments"])
    return not _is_certain(difference), not told["is_exact"], has_crashed, size


def _not_compared(changes: Changes, targets: Sequence[Function], searched: Searched) -> Iterator[Finding]:
    compared = {seed.target for seed in searched.compared}
    for target in targets:
        if target not in compared and target in changes.altered:
            reason = searched.reasons.get(target, "the tests make no call of it that can be repeated")
            yield Finding(
                code="not-compared",
                severity=Severity.NOTE,
                path=target.place[0],
                line=target.new.line,
                function=target.name,
                message=f"{target.name}() was not run old against new: {reason}",
                hint="It rests on what the tests executed and noticed.",
            )

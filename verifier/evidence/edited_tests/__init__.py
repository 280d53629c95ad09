"""Evidence for the tests themselves: new ones run, and none of the base's is lost, contradicted or weaker."""

from collections.abc import Iterator, Sequence

from verifier.context import Context
from verifier.evidence.edited_tests import findings
from verifier.evidence.edited_tests.additions import idle_tests
from verifier.evidence.edited_tests.base_runs import BaseRuns
from verifier.evidence.edited_tests.comparison import Comparison
from verifier.evidence.edited_tests.data import Data
from verifier.evidence.edited_tests.doubts import Doubts
from verifier.evidence.edited_tests.fates import Fate, Fates
from verifier.evidence.edited_tests.forms import Forms
from verifier.evidence.edited_tests.private import trips_over_private_code
from verifier.report.model import Finding, Outcome, StageResult
from verifier.suite.results import Run, Status
from verifier.wording import count

NAME = "edited tests"


def check(context: Context) -> StageResult:
    forms = Forms(context)
    doubts, data = Doubts(forms), Data(forms)
    runs = BaseRuns(forms, doubts, data)
    if not (forms.files or runs.is_needed):
        return StageResult(NAME, Outcome.NOT_NEEDED)
    fates = Fates(forms, runs, data, everything_changed=bool(doubts.leaking_files))
    found = [*idle_tests(forms, fates.heirs), *fates.idle, *map(findings.unseen_data, data.unseen())]
    found += [
        findings.not_compared(forms, [path], "The base skips it or cannot load it.")
        for path in runs.unloadable()
    ]
    on_new_code = runs.on_new_code([name for fate in fates.unsettled for name in fate.tests])
    broken = {fate.function: _broken(fate, runs.on_base, on_new_code) for fate in fates.unsettled}
    found += _contradictions(forms, runs, on_new_code, list(filter(None, broken.values())))
    standing = [fate for fate in fates.unsettled if not broken[fate.function]]
    found += [fate.loss for fate in standing if fate.loss]
    comparison = Comparison(forms, fates, [fate for fate in standing if not fate.loss])
    found += comparison.findings(doubts.leaking_files)
    planted = comparison.faults_planted
    return StageResult.of(NAME, found, f"{NAME} ({count(planted, 'fault')})" if planted else "")


def _broken(fate: Fate, on_base: Run, on_new_code: Run) -> list[str]:
    passed = (name for name in fate.tests if (old := on_base.result(name)) and old.status is Status.PASSED)
    return [name for name in passed if (new := on_new_code.result(name)) and new.status.is_failure]


def _contradictions(
    forms: Forms, runs: BaseRuns, on_new_code: Run, broken: Sequence[list[str]]
) -> Iterator[Finding]:
    is_refactor = forms.context.options.refactor
    confirmed = runs.confirmed([name for tests in broken for name in tests]) if is_refactor else []
    for tests in broken:
        result = on_new_code.result(tests[0])
        failure = result.failure if result else None
        if trips_over_private_code(forms.context, forms.base, failure):
            yield findings.not_compared(
                forms, tests, "Its base form uses private code that the change removes or reshapes."
            )
        else:
            yield findings.contradicted(
                forms, tests, failure, is_blamed=any(name in confirmed for name in tests)
            )

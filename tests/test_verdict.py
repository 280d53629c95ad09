from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.report.model import Finding, Outcome, Severity, StageResult, Verdict
from verifier.verdict import decide

RANK = [Verdict.UNSAFE, Verdict.UNPROVEN, Verdict.SAFE]


def finding(severity):
    return Finding("not-executed", severity, "a.py", 1, "", "")


stages = st.lists(st.sampled_from(Severity).map(finding), max_size=2).map(
    lambda f: StageResult.of("stage", f)
)


@pytest.mark.parametrize(
    ("results", "verdict"),
    [
        ([], Verdict.UNPROVEN),
        ([StageResult("a", Outcome.PASSED), StageResult("b", Outcome.NOT_RUN)], Verdict.UNPROVEN),
        ([StageResult("a", Outcome.PASSED, findings=(finding(Severity.OPEN),))], Verdict.UNPROVEN),
        ([StageResult("a", Outcome.OPEN), StageResult("b", Outcome.FAILED)], Verdict.UNSAFE),
        ([StageResult.of("a", [finding(Severity.NOTE)]), StageResult("b", Outcome.NOT_NEEDED)], Verdict.SAFE),
    ],
)
def test_safe_has_to_be_earned(results, verdict):
    assert decide(results) is verdict


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(stages, min_size=1, max_size=4), st.data())
def test_a_stage_that_did_not_finish_never_improves_the_verdict(results, data):
    index = data.draw(st.integers(0, len(results) - 1))
    cut_short = [replace(r, outcome=Outcome.NOT_RUN) if n == index else r for n, r in enumerate(results)]
    assert RANK.index(decide(cut_short)) <= min(RANK.index(decide(results)), RANK.index(Verdict.UNPROVEN))

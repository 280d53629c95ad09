"""Fails when the change adds a ruff violation; without ruff settings, only for a certain bug."""

from verifier.context import Context
from verifier.gates.analysers.model import Diagnostic
from verifier.gates.analysers.running import changed_code, parsable
from verifier.report.model import Outcome, StageResult
lazy from verifier.gates.analysers.certainty import is_undefined_name
lazy from verifier.gates.analysers.judging import Wording, judge
lazy from verifier.gates.analysers.ruff import Ruff

NAME = "lint"

_HINT = "Fix it; `ruff rule` followed by the rule's code explains it."


def check(context: Context) -> StageResult:
    paths = parsable(context, (change.new_path for change in changed_code(context)))
    if not paths:
        return StageResult(NAME, Outcome.NOT_NEEDED)
    # Slow to load.

    ruff = Ruff(context)

    def certain_among(found: list[Diagnostic]) -> list[Diagnostic]:
        return [each for each in found if ruff.is_enforced_for(each.path) or is_undefined_name(context, each)]

    return StageResult.of(
        NAME, judge(context, ruff, paths, certain_among, Wording(code="lint-violation", hint=_HINT))
    )

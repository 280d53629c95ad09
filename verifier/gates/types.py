"""Fails when the change adds a pyright error; without pyright settings, only for a certain break."""

from verifier.context import Context
from verifier.gates.analysers.running import changed_code
from verifier.report.model import Outcome, StageResult
lazy from verifier.gates.analysers.type_errors import type_findings

NAME = "types"


def check(context: Context) -> StageResult:
    if changed_code(context) and (findings := type_findings(context)) is not None:
        return StageResult.of(NAME, findings)
    return StageResult(NAME, Outcome.NOT_NEEDED)

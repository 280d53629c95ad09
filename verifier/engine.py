"""`verify`: the only way to a verdict."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol

from verifier.assembly.report import assemble
from verifier.change.kinds import Change
from verifier.context import Context
from verifier.errors import OutOfTime, VerifyError
from verifier.evidence import behaviour, code, edited_tests, files
from verifier.gates import checks, imports, lint, syntax, tests, types
from verifier.opening import open_context
from verifier.options import Options, Progress
from verifier.report.model import Finding, Outcome, Report, Severity, StageResult
from verifier.shadow.credentials import Credentials


class Stage(Protocol):
    @property
    def NAME(self) -> str: ...

    def check(self, context: Context) -> StageResult: ...


FIRST: Stage = syntax  # the others assume that the code compiles
STATIC_GATES: tuple[Stage, ...] = (imports, lint, types)  # run beside the tests
RUNNING_GATES: tuple[Stage, ...] = (tests, checks)
EVIDENCE: tuple[Stage, ...] = (code, edited_tests, files, behaviour)
STAGES = (FIRST, *STATIC_GATES, *RUNNING_GATES, *EVIDENCE)


def verify(change: Change, options: Options | None = None) -> Report:
    """Raises `VerifyError` for bad input or a broken set-up, and `Cancelled` if `options.cancel` is set."""
    options, started = options or Options(), time.monotonic()
    options.on_progress(Progress("Reading the change"))
    try:
        with open_context(change, options) as context:
            results = _run_stages(context)
            stages = [results.get(stage, StageResult(stage.NAME, Outcome.NOT_RUN)) for stage in STAGES]
            report = assemble(context, stages)
    except VerifyError as error:
        redact = Credentials().redact
        raise VerifyError(redact(error.cause), redact(error.remedy)) from None
    except OSError as error:
        raise VerifyError(
            f"The verification could not go on: {error}.", "Check the disk and the cache folder."
        ) from error
    return replace(report, seconds=time.monotonic() - started)


def _run_stages(context: Context) -> dict[Stage, StageResult]:
    if not context.comparison.files:
        return {stage: StageResult(stage.NAME, Outcome.NOT_NEEDED) for stage in STAGES}
    results = {FIRST: _run(FIRST, context)}
    if _has_failed(results):
        return results
    with ThreadPoolExecutor(len(STATIC_GATES)) as pool:
        try:
            beside = {gate: pool.submit(_run, gate, context) for gate in STATIC_GATES}
            results |= {gate: _run(gate, context) for gate in RUNNING_GATES}
            evidence: dict[Stage, StageResult] = {}
            for stage in EVIDENCE if _can_give_evidence(context, results) else ():
                if not _has_failed({gate: run.result() for gate, run in beside.items() if run.done()}):
                    evidence[stage] = _run(stage, context)
            results |= {gate: run.result() for gate, run in beside.items()}
        except BaseException:
            context.processes.stop()
            raise
    # How far the evidence got before a static gate failed is a matter of timing, and of no consequence.
    return results if _has_failed(results) else results | evidence


def _has_failed(results: dict[Stage, StageResult]) -> bool:
    return any(result.outcome is Outcome.FAILED for result in results.values())


def _can_give_evidence(context: Context, results: dict[Stage, StageResult]) -> bool:
    is_finished = all(result.outcome is not Outcome.NOT_RUN for result in results.values())
    return is_finished and not _has_failed(results) and tests.judged_suite(context).run.sessions > 0


def _run(stage: Stage, context: Context) -> StageResult:
    started = time.monotonic()
    try:
        result = stage.check(context)
    except OutOfTime:
        spent = Finding(
            code="out-of-time",
            severity=Severity.OPEN,
            path="",
            line=0,
            message=f"the time budget ran out before this was checked: {stage.NAME}",
            hint="Raise --time-budget, or run without it.",
        )
        result = StageResult(stage.NAME, Outcome.NOT_RUN, findings=(spent,))
    return replace(result, seconds=time.monotonic() - started)

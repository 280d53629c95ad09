"""Runs the gates and gathers the evidence, in the order that lets a verdict come soonest."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol

from verifier.assembly.report import assemble
from verifier.context import Context
from verifier.errors import OutOfTime
from verifier.evidence import behaviour, code, edited_tests, files
from verifier.gates import checks, imports, lint, syntax, tests, types
from verifier.report.model import Finding, Outcome, Report, Severity, StageResult
lazy from verifier.impact.shards import checked_shards


class Stage(Protocol):
    @property
    def NAME(self) -> str: ...

    def check(self, context: Context) -> StageResult: ...


FIRST: Stage = syntax  # the others assume that the code compiles
STATIC_GATES: tuple[Stage, ...] = (imports, lint, types)  # run beside the tests
EVIDENCE: tuple[Stage, ...] = (code, edited_tests, files, behaviour)
STAGES: tuple[Stage, ...] = (FIRST, *STATIC_GATES, tests, checks, *EVIDENCE)


def judge(context: Context) -> Report:
    if context.options.shards:
        checked_shards(context)  # even for a change that needs no test
    results = _run_stages(context)
    return assemble(context, [results.get(s, StageResult(s.NAME, Outcome.NOT_RUN)) for s in STAGES])


def _run_stages(context: Context) -> dict[Stage, StageResult]:
    if not context.comparison.files:
        return {stage: StageResult(stage.NAME, Outcome.NOT_NEEDED) for stage in STAGES}
    results = {FIRST: _run(FIRST, context)}
    if _has_failed(results):
        return results
    with ThreadPoolExecutor(len(STATIC_GATES)) as pool:
        try:
            beside = {gate: pool.submit(_run, gate, context) for gate in STATIC_GATES}
            results[tests] = _run(tests, context)
            if _has_failed(results) and tests.judged_suite(context).run.is_shortcut:
                # With an index, pyright would take longer than all the rest.
                results |= {gate: run.result() for gate, run in beside.items() if gate is not types}
                context.processes.stop()
                return results
            results[checks] = _run(checks, context)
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

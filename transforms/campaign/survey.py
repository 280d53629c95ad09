"""What the audit and the symbol graph know, as text for a model."""

import posixpath
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from transforms.audit.impact import impact
from transforms.audit.model import Finding
from transforms.audit.survey import audit
from transforms.audit.views.phrases import headline
from transforms.editing.draft import Draft
from verifier.layout import is_test_path
from verifier.options import Options

_FINDINGS = 20
_STEPS = 1000  # characters
_LISTED = 40


def findings(options: Options, goal: str = "", paths: Collection[str] | None = None) -> str:
    """The most rewarding, or only those in `paths`. What the goal names comes first."""
    whole = audit(replace(options, sandbox=False))
    found = [e for e in whole.findings if not is_test_path(e.path) and (paths is None or e.path in paths)]
    found.sort(key=lambda each: not any(word and word in goal for word in _words(each)))
    told = [_told(each, is_at_top=options.repo == Path(whole.root)) for each in found[:_FINDINGS]]
    return "\n".join([headline(whole)] * (paths is None) + told) if told else ""


def _words(finding: Finding) -> tuple[str, str]:
    return posixpath.basename(finding.path), finding.name.rpartition(".")[2]


def _told(finding: Finding, is_at_top: bool) -> str:
    """The paths in its steps start at the project, and a model's at the repository's top."""
    steps = ",".join(step.model_dump_json() for step in finding.steps)
    offered = f" Steps: [{steps}]" * (is_at_top and 0 < len(steps) <= _STEPS)
    place = f"{finding.address} (line {finding.line})"
    return f"- {finding.code} {place}: {finding.message.rstrip('.')}. {finding.advice}{offered}"


def impact_of(draft: Draft, name: str) -> str:
    context = draft.context
    inner = name.removeprefix(f"{context.project}/")  # the graph's paths start at the project
    found = impact(replace(context.options, repo=context.options.repo / context.project), inner)
    lists = {
        "Callers": [f"{e.path}:{e.line} {e.name}{' (perhaps)' * (not e.is_sure)}" for e in found.callers],
        "Modules that depend on it, from leaves to roots": found.modules,
        "Tests that reach it": found.tests,
    }
    return "\n".join(
        f"{label} ({len(items)}): {', '.join(items[:_LISTED])}" for label, items in lists.items()
    )

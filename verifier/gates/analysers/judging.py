"""Runs an analyser on the change, and on the base only as far as needed, and words what is new."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.gates.analysers.directives import base_without_suppressions, head_as_strict_as_base
from verifier.gates.analysers.model import Analyser, AnalyserFailed, Diagnostic
from verifier.gates.analysers.novelty import new_among
from verifier.gates.analysers.running import changed_code
from verifier.gates.analysers.syntax import function_at
from verifier.names.codebase import head_of
from verifier.report.model import Finding, Severity


@dataclass(frozen=True)
class Wording:
    """How one gate presents a new diagnostic."""

    code: str
    hint: str


def judge(
    context: Context,
    analyser: Analyser,
    paths: Collection[str],
    certain_among: Callable[[list[Diagnostic]], Collection[Diagnostic]],
    wording: Wording,
    matters: Callable[[Diagnostic], bool] = bool,
) -> list[Finding]:
    """The findings for these head files. Only the diagnostics that `certain_among` keeps can fail.

    The base is not checked, and so nothing counts as new, unless one of them `matters`.
    """
    try:
        shown = analyser.run(context.comparison.head, paths)
        unreadable = {found.path: found for found in reversed(shown) if found.unreadable}
        shown = [found for found in shown if found.path not in unreadable]
        new = _new(context, analyser, shown, context.comparison.base) if any(map(matters, shown)) else []
        hidden = _hidden(context, analyser, set(paths) - set(unreadable), shown)
    except AnalyserFailed as failure:
        return [_no_answer(analyser, str(failure))]
    certain = set(certain_among([found for found in (*new, *hidden) if found.certain]))
    findings = [_unreadable(analyser, found) for found in sorted(unreadable.values())]
    for found in new:
        severity = Severity.FAILURE if found in certain else Severity.NOTE
        findings.append(_finding(context, analyser, found, severity, wording))
    suppressed = Wording(code="new-suppression", hint="Fix the fault, and leave the comments as they were.")
    for found in filter(certain.__contains__, hidden):
        why = f"{analyser.name} reports this unless the comments that the change adds or removes silence it."
        findings.append(replace(_finding(context, analyser, found, Severity.OPEN, suppressed), why=why))
    return findings


def _hidden(
    context: Context, analyser: Analyser, paths: set[str], shown: list[Diagnostic]
) -> list[Diagnostic]:
    """The new diagnostics that only the change's own comments keep out of sight."""
    strict = head_as_strict_as_base(context, analyser)
    head = context.comparison.head
    differing = [path for path in paths if strict and strict[path] != head[path]]
    if not (strict and differing):
        return []
    seen = {(found.path, found.line, found.rule) for found in shown}
    bared = analyser.run(strict, differing)
    hidden = {found for found in bared if (found.path, found.line, found.rule) not in seen}
    new = _new(context, analyser, bared if hidden else [], base_without_suppressions(context, analyser))
    return [found for found in new if found in hidden and not found.unreadable]


def _new(context: Context, analyser: Analyser, found: list[Diagnostic], base: Snapshot) -> list[Diagnostic]:
    if not found:
        return []
    changes = changed_code(context)
    old_paths = {change.new_path: change.old_path for change in changes}
    paths = {old_paths.get(each.path, each.path) for each in found}
    # Code may have come from any file that lost lines.
    paths |= {change.old_path for change in changes if any(hunk.old for hunk in change.hunks)}
    # A renamed file is also checked under its new name, to which other settings may apply.
    renamed = {new: old for new, old in old_paths.items() if new and old and new != old}
    base = base.edited({new: base[old] for new, old in renamed.items()})
    before = {
        replace(each, path=renamed.get(each.path, each.path))
        for each in analyser.run(base, [*filter(None, paths), *renamed])
        if not (each.path in renamed and each.about_whole_file)
    }
    unknown = {each.path for each in before if each.unreadable}
    return [
        replace(each, certain=False) if _was_unreadable(context, each, unknown) else each
        for each in new_among(context, found, before)
    ]


def _was_unreadable(context: Context, found: Diagnostic, unreadable: set[str]) -> bool:
    """Whether its line was in the base too, in a file where the analyser saw nothing."""
    return any(
        change.path == found.path and not any(found.line - 1 in hunk.new for hunk in change.hunks)
        for change in (changed_code(context) if unreadable else ())
        if change.old_path in unreadable
    )


def _finding(
    context: Context, analyser: Analyser, found: Diagnostic, severity: Severity, wording: Wording
) -> Finding:
    message, _, detail = found.message.partition("\n")
    on_one_line = found.line == found.end_line and found.column < found.end_column
    return Finding(
        code=wording.code,
        severity=severity,
        path=found.path,
        line=found.line,
        message=f"{message} ({found.rule})" if found.rule else message,
        hint=wording.hint,
        why=f"{analyser.name} does not report this on the base.",
        function=function_at(head_of(context).source(found.path), found.line),
        columns=(found.column, found.end_column) if on_one_line else None,
        detail=detail.replace("\xa0", " "),
    )


def _unreadable(analyser: Analyser, found: Diagnostic) -> Finding:
    return Finding(
        code="file-not-analysed",
        severity=Severity.NOTE,
        path=found.path,
        line=found.line,
        message=f"{analyser.name} cannot read this file: {found.message.splitlines()[0]}",
        hint=f"Save it as UTF-8, or install a newer {analyser.name} in the project's environment.",
    )


def _no_answer(analyser: Analyser, detail: str) -> Finding:
    return Finding(
        code="analyser-failed",
        severity=Severity.OPEN,
        path="",
        line=0,
        message=f"{analyser.name} gave no usable answer",
        hint=f"Check that {analyser.name} runs with the base's settings, in the project's environment.",
        detail=detail,
    )

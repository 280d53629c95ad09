"""Runs the checks, and ranks what they find."""

import math
from collections import Counter
from dataclasses import replace

from transforms.audit.library import Library, without_collection
from transforms.audit.model import Audit, Confidence, Finding, ModuleFigures
from transforms.audit.semantic import Model
from verifier.change.git import git_records, git_text
from verifier.change.kinds import Edits
from verifier.change.location import locate
from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.errors import VerifyError
from verifier.impact.store import Store
from verifier.opening import open_context
from verifier.options import Options, Progress
lazy from transforms.audit.checks import CHECKS
lazy from transforms.audit.project import Project
lazy from transforms.audit.semantic import pairs

_HISTORY = 1000  # commits
_WEIGHTS = {Confidence.HIGH: 1, Confidence.MEDIUM: 0.5, Confidence.LOW: 0.1}


def audit(options: Options, least: Confidence = Confidence.MEDIUM, model: Model | None = None) -> Audit:
    """Of the working tree. With a `model`, it also looks for clones by their meaning."""
    with open_context(Edits({}), options) as context:
        return survey(context, context.comparison.head, least, model)


def survey(
    context: Context, snapshot: Snapshot, least: Confidence = Confidence.MEDIUM, model: Model | None = None
) -> Audit:
    root, index = context.workspace.original, Store(context).file
    commit = git_text("rev-parse", "--verify", "--quiet", "HEAD", cwd=root) if locate(root).is_git else None
    learned = index.stat().st_mtime_ns if index.exists() else 0
    question = (
        str(root),
        snapshot.digest,
        snapshot.python_files,
        commit,
        learned,
        model,
        context.interpreter.executable,
    )
    with without_collection():
        whole = Library(context).remembered(
            question, lambda: _survey(Project(context, snapshot), commit, model)
        )
    return replace(whole, findings=tuple(each for each in whole.findings if each.confidence.reaches(least)))


def _survey(project: Project, commit: str | None, model: Model | None) -> Audit:
    context = project.context
    context.options.on_progress(Progress("Following references"))
    commits = _commits(context, commit) if commit else Counter[str]()
    found = [finding for check in CHECKS for finding in check.find(project)]
    found += _by_meaning(project, model, found) if model else ()
    shown = [_scored(each, commits) for each in found if not _is_silenced(project, each)]
    sources = dict(project.sources())
    modules = (
        ModuleFigures(
            path,
            project.code.locations.name_of(path),
            sources[path].lines,
            sum(each.complexity for each in sources[path].measures),
            commits[path],
            tuple(each for each in project.imports.at_load[path] if each in sources),
        )
        for path in project.imports.order
        if path in sources
    )
    faults = (
        (path, facts.fault) for path, facts in project.files.items() if facts.fault and project.covers(path)
    )
    return Audit(
        str(context.workspace.original),
        tuple(sorted(shown, key=lambda each: (-each.score, each.path, each.line, each.code))),
        tuple(modules),
        len(found) - len(shown),
        tuple(f"{path} was searched only for words, since it cannot be read: {why}." for path, why in faults),
    )


def _by_meaning(project: Project, model: Model, known: list[Finding]) -> list[Finding]:
    try:
        return list(pairs.find(project, model, known))
    except ModuleNotFoundError as error:
        remedy = "Install verify-diff with its extra, as in `pipx install '.[semantic]'`."
        raise VerifyError(f"--semantic needs {error.name}.", remedy) from None


def _commits(context: Context, commit: str) -> Counter[str]:
    flags = ("-z", "--format=", "--name-only", "--no-renames", "--no-merges", "--no-show-signature")
    return Counter(git_records("log", *flags, f"-{_HISTORY}", commit, "--", cwd=context.workspace.original))


def _is_silenced(project: Project, finding: Finding) -> bool:
    places = (finding, *finding.others)
    return any(project.silences(finding.code, each.path, each.line, each.name) for each in places)


def _scored(finding: Finding, commits: Counter[str]) -> Finding:
    changes = max(commits[each.path] for each in (finding, *finding.others))
    score = finding.gain * _WEIGHTS[finding.confidence] * math.log2(2 + changes)
    return replace(finding, commits=changes, score=round(score, 1))

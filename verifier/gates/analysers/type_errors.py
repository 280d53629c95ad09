"""Chooses the files that pyright checks, and which of its errors count."""

import ast
import re

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.gates.analysers.certainty import is_broken_use
from verifier.gates.analysers.hollow import hollow_of
from verifier.gates.analysers.judging import Wording, judge
from verifier.gates.analysers.model import Diagnostic
from verifier.gates.analysers.pyright import Pyright
from verifier.gates.analysers.reach import callers, typed_dependants
from verifier.gates.analysers.running import changed_code, parsable
from verifier.names.codebase import base_of, head_of
from verifier.names.source import Source
from verifier.recording import lines_run
from verifier.report.model import Finding

_WORDING = Wording(code="type-error", hint="Make this use and the definition that it relies on agree.")
_DOCSTRING = re.compile(r"""(?<=Expr\(value=Constant\(value=)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def type_findings(context: Context) -> list[Finding] | None:
    """None if pyright need not run."""
    changes = [change for change in changed_code(context) if _alters_code(context, change)]
    if not changes:
        return None
    pyright = Pyright(context)
    covers = pyright.settings.covers
    paths = {change.path for change in changes if covers(change.path)}
    dependants = typed_dependants(context, changes, covers) if pyright.settings.exist else set[str]()
    paths = parsable(context, paths | dependants | _at_risk_without_settings(context, pyright, changes))
    if not paths:
        return None

    def certain_among(found: list[Diagnostic]) -> list[Diagnostic]:
        breaks = [each for each in found if not covers(each.path) and is_broken_use(context, each)]
        ran = lines_run(context, {(each.path, each.line) for each in breaks}) if breaks else ()
        return [e for e in found if covers(e.path) or (e in breaks and (e.path, e.line) not in ran)]

    written = {(c.path, line + 1) for c in changes for hunk in c.hunks for line in hunk.new}

    def matters(found: Diagnostic) -> bool:
        """Code that nobody has typed is full of old errors, and a note is not worth a second run for them."""
        return covers(found.path) or (found.path, found.line) in written or is_broken_use(context, found)

    def matters_in_hollow(found: Diagnostic) -> bool:
        return hollows[found.path].may_be_new(found) if found.path in hollows else matters(found)

    alone = [change for change in changes if covers(change.path) and change.path not in dependants]
    hollows = {each.path: hollow for each in alone if (hollow := hollow_of(context, each)) and hollow.spared}
    # Hollow files can show errors that the real ones lack, such as unused imports, so they only acquit.
    if hollows and not judge(
        context, Pyright(context, hollows), paths, certain_among, _WORDING, matters_in_hollow
    ):
        return []
    return judge(context, pyright, paths, certain_among, _WORDING, matters)


def _at_risk_without_settings(context: Context, pyright: Pyright, changes: list[FileChange]) -> set[str]:
    """The files under no settings in which a certain break could be found."""
    if pyright.settings.govern(""):
        return set()
    ungoverned = [c for c in changes if c.new_path and not pyright.settings.govern(c.path)]
    if dependants := {path for path in callers(context, changes) if not pyright.settings.govern(path)}:
        return dependants | {change.path for change in ungoverned}
    uses = {(change.path, line) for change in ungoverned for line in _changed_uses(context, change)}
    return {path for path, _ in uses - lines_run(context, uses)} if uses else set()


def _changed_uses(context: Context, change: FileChange) -> set[int]:
    """The lines of the calls, and of the reads from imported names, that the change touches."""
    source = head_of(context).source(change.new_path)
    if not source:
        return set()
    imported = {each.bound for each in source.imports}
    # A line that is taken out of the middle of a call changes that call.
    touched = {line + 1 for hunk in change.hunks for line in hunk.new or [hunk.new.start]}
    return {
        node.lineno
        for node in source.parents
        if isinstance(node, ast.Call)
        or (
            isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported
        )
        if not touched.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1))
    }


def _alters_code(context: Context, change: FileChange) -> bool:
    """Whether pyright could see any difference: it reads some comments, and minds where they stand."""
    if change.old_path != change.new_path:
        return True
    old, new = base_of(context).source(change.old_path), head_of(context).source(change.new_path)
    if not (old and new) or _differ(old, new):
        return True
    old_lines, new_lines = change.old.splitlines(), change.new.splitlines()
    edited = [old_lines[i] for hunk in change.hunks for i in hunk.old]
    edited += [new_lines[i] for hunk in change.hunks for i in hunk.new]
    return any(b"type:" in line or b"pyright:" in line for line in edited)


def _differ(old: Source, new: Source) -> bool:
    """In their syntax trees, other than in the words of docstrings."""
    before, after = old.tree.body, new.tree.body
    # What holds a changed line is the likeliest to differ, and a dump of the rest is slow.
    pairs = sorted(zip(before, after, strict=False), key=lambda p: old.text(p[0]) == new.text(p[1]))
    return len(before) != len(after) or any(_code(a) != _code(b) for a, b in pairs)


def _code(statement: ast.stmt) -> str:
    return _DOCSTRING.sub("", ast.dump(statement))

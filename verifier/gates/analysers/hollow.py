"""Spares pyright the functions that a change within other functions cannot give an error."""

import ast
import re
from dataclasses import dataclass

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.gates.analysers.model import Diagnostic
from verifier.gates.analysers.surface import hides_its_body
from verifier.names.codebase import base_of, head_of
from verifier.names.source import Source

_DIRECTIVE = re.compile(rb"(?:type|pyright)\s*:")
_FILE_DIRECTIVE = re.compile(rb"pyright\s*:(?!\s*ignore)")


@dataclass(frozen=True)
class Hollow:
    """Of a file whose every changed line lies in a body that nothing outside it can see."""

    spared: frozenset[str]  # functions, by dotted name
    changed_lines: frozenset[int]  # the whole of each changed function
    old_words: frozenset[str]  # of the changed functions

    def applied_to(self, source: Source) -> bytes:
        """With every line where it was."""
        lines = source.content.splitlines(keepends=True)
        for name, body in _hidden_bodies(source).items():
            if name in self.spared:
                first = lines[body][0]
                indent = first.removesuffix(first.lstrip())
                lines[body] = [indent + b"assert 0\n", *[b"\n"] * (body.stop - body.start - 1)]
        return b"".join(lines)

    def may_be_new(self, found: Diagnostic) -> bool:
        if found.rule.startswith("reportUnused") and self.old_words & set(re.findall(r"\w+", found.message)):
            return True
        return found.line in self.changed_lines or found.rule == "reportImportCycles"


def hollow_of(context: Context, change: FileChange) -> Hollow | None:
    old, new = base_of(context).source(change.old_path), head_of(context).source(change.new_path)
    if not (old and new) or change.old_path != change.new_path:
        return None
    (old_frame, old_bodies), (new_frame, new_bodies) = _taken_apart(old), _taken_apart(new)
    if old_frame != new_frame or old_bodies.keys() != new_bodies.keys():
        return None
    changed = {name for name in new_bodies if old_bodies[name] != new_bodies[name]}
    functions = [new.functions[name] for name in changed]
    tops = [min(node.lineno for node in (each, *each.decorator_list)) for each in functions]
    ends = [(each.end_lineno or 0) + 1 for each in functions]
    old_code = b" ".join(old_bodies[name] for name in changed).decode(errors="replace")
    return Hollow(
        frozenset(new_bodies.keys() - changed),
        frozenset(line for lines in map(range, tops, ends, strict=False) for line in lines),
        frozenset(re.findall(r"\w+", old_code)),
    )


def _taken_apart(source: Source) -> tuple[object, dict[str, bytes]]:
    """All that lies around the hidden bodies, and those bodies."""
    lines, bodies = source.content.splitlines(keepends=True), dict[str, bytes]()
    for name, body in _hidden_bodies(source).items():
        bodies[name] = b"".join(lines[body])
        lines[body] = [b""] * (body.stop - body.start)
    code = [line for line in lines if line.strip()[:1] not in (b"", b"#") or _DIRECTIVE.search(line)]
    return (code, ast.dump(source.outline.tree)), bodies  # the tree tells comments from lines of a string


def _hidden_bodies(source: Source) -> dict[str, slice]:
    """Each one's lines, counted from zero."""
    found: dict[str, slice] = {}
    for name, function in source.functions.items():
        first = function.body[0]
        before = source.content[source.offset(first.lineno) : source.span(first)[0]]
        starts_a_line = not before.strip() and not getattr(first, "decorator_list", None)
        if starts_a_line and hides_its_body(function):
            whole = source.content[source.span(function)[0] : source.offset((function.end_lineno or 0) + 1)]
            if not _FILE_DIRECTIVE.search(whole):
                found[name] = slice(first.lineno - 1, function.end_lineno)
    return found

"""Pairs the two versions of each changed source file, and compares them."""

import ast
from collections.abc import Iterable

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.names.privacy import is_public
from verifier.names.source import Source
from verifier.obligations.compare import FileComparison
from verifier.obligations.facts import Facts
from verifier.obligations.model import Complaint, Obligation, Raised
from verifier.obligations.parts import Version
from verifier.obligations.removals import public_removal

_TOO_DEEP = Complaint(
    code="unmeasured",
    message="this file nests too deeply to be compared",
    hint="Review it by hand, and accept it with `--accept unmeasured`.",
)


def compare_all(context: Context, changes: Iterable[FileChange]) -> Raised:
    facts, found = Facts(context), Raised()
    for file in (side for change in changes for side in _sides(change)):
        old = _version(context, file.old_path or file.path, file.old, is_base=True)
        new = _version(context, file.path, file.new, is_base=False)
        try:
            FileComparison(old, new, facts, found).run()
        except RecursionError:
            found.obligations.append(Obligation(new.root, (), _TOO_DEEP))
        if file.new_path is None and is_public(facts.aligned, old.path):
            found.obligations.append(public_removal(old.root, facts.aligned.locations.name_of(old.path)))
    return found


def _sides(change: FileChange) -> list[FileChange]:
    """A rename that no proof covers removes one module and adds another."""
    if change.old_path is None or change.new_path in (None, change.old_path):
        return [change]
    return [
        FileChange(change.old_path, None, change.old, b"", change.old_mode, None),
        FileChange(None, change.new_path, b"", change.new, None, change.new_mode),
    ]


def _version(context: Context, path: str, content: bytes, is_base: bool) -> Version:
    """A file that did not compile held no code."""
    tree = None if context.parser.faults([content]) else context.parser.parse(content)
    return Version(path, Source(content, tree) if tree else Source(b"", ast.Module([], [])), is_base)

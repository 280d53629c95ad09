"""The part of the imports gate that finds cycles which raise."""

from collections.abc import Iterator
from itertools import dropwhile

from verifier.context import Context
from verifier.names.codebase import base_of, head_of
from verifier.names.loading import Bind, Loader, Stall, Step
from verifier.report.model import Finding, Severity

_ENTRY_LIMIT = 50  # modules of one cycle that are tried as the first import


def new_cycles(context: Context) -> Iterator[Finding]:
    head = head_of(context)
    before, after = Loader(base_of(context)), Loader(head)
    old_paths = {change.new_path: change.old_path for change in context.comparison.files}
    seen: set[str] = set()
    for change in context.comparison.files:
        path = change.new_path
        if not path or not change.is_python or path in seen:
            continue
        if _outline(after, path) == _outline(before, change.old_path or "") or not head.possible_importers(
            path
        ):
            continue
        members = after.cycle_through(path)
        seen |= members
        entries = sorted(members, key=lambda file: (file not in old_paths, file))[:_ENTRY_LIMIT]
        stalls = {entry: stall for entry in entries if (stall := after.stall(entry, members))}
        old_entries = {entry: old_paths.get(entry, entry) for entry in stalls}
        old_members = before.closure(filter(None, old_entries.values()))
        loaded = [entry for entry, old in old_entries.items() if old and not before.stall(old, old_members)]
        if loaded or (stalls and not any(old_entries.values())):
            entry = (loaded or list(stalls))[0]
            yield _finding(entry, stalls[entry], certain=bool(loaded) or len(stalls) == len(entries))


def _outline(loader: Loader, path: str) -> list[Step]:
    """A file's steps up to its last contact with another module; what follows is in no cycle."""
    return list(
        dropwhile(lambda step: isinstance(step, Bind), (step for step, _ in reversed(loader.steps(path))))
    )


def _finding(entry: str, stall: Stall, certain: bool) -> Finding:
    unfinished = stall.need.submodule or stall.need.file
    return Finding(
        code="import-cycle",
        severity=Severity.FAILURE if certain else Severity.OPEN,
        path=stall.path,
        line=stall.line,
        message=f"`{stall.need.name}` is needed here before {unfinished} has finished loading",
        hint="Move what both modules need into a third, or import it inside the function that uses it.",
        why=f"Importing {entry} first raises: {' -> '.join((*stall.stack, unfinished))}.",
    )

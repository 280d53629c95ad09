"""Replaces copies of some code by one helper, which takes their differences as parameters."""

import re
from contextlib import suppress

from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.modules import file_for
from transforms.finding.regions import find_region
from transforms.finding.targets import find, find_function
from transforms.rewrites import extract_function
from transforms.rewrites.consolidate.helper import introduce
from transforms.rewrites.consolidate.likeness import Copy
from transforms.rewrites.inline.function import inline
from transforms.specs import Consolidate, ExtractFunction
from verifier.names.locations import Module
from verifier.names.privacy import is_dunder, is_public

_LINES = re.compile(r".+:\d+-\d+")


def apply(draft: Draft, spec: Consolidate) -> None:
    ranges = [each for each in spec.targets if _LINES.fullmatch(each)]
    if ranges and len(ranges) < len(spec.targets):
        raise Declined("The copies have to be all functions, or all ranges of lines.")
    addresses = _extracted(draft, ranges, spec.name) if ranges else spec.targets
    copies = [Copy(draft, target.path, node) for target, node in (find_function(draft, e) for e in addresses)]
    if len({(each.path, each.function) for each in copies}) < len(copies):
        raise Declined("One copy is named twice.")
    names = [(each.path, each.name) for each in copies]
    kept = {(e.path, e.name) for e in copies if not ranges and _has_to_stay(draft, e)}
    introduce(draft, copies, spec.name, file_for(draft, spec.module, copies[0].path) if spec.module else "")
    for path, name in names:
        if (path, name) not in kept:
            with suppress(Declined), draft.attempt():
                _dissolve(draft, _address(draft, path, name), is_scaffold=bool(ranges))
                continue
        draft.notes.append(f"`{name}` in {path} stays, and calls `{spec.name}`.")


def _has_to_stay(draft: Draft, copy: Copy) -> bool:
    """Callers outside the project may need it; and a method is there to be overridden."""
    return "." in copy.name or is_dunder(copy.name) or is_public(draft.code, copy.path, copy.name)


def _dissolve(draft: Draft, address: str, is_scaffold: bool) -> None:
    target = find(draft, address)
    assert not isinstance(target, Module)
    inline(draft, target, "include" if is_scaffold else "decline")


def _address(draft: Draft, path: str, name: str) -> str:
    return f"{draft.context.workspace.original / path}::{name}"


def _extracted(draft: Draft, ranges: list[str], name: str) -> list[str]:
    """Makes each range a function. Lines count from the function around them, since each step shifts them."""
    places: list[tuple[str, str, int, int]] = []
    for address in ranges:
        path, region = find_region(draft, address)
        source, run = draft.source(path), region if isinstance(region, list) else [region]
        around = (
            (n, f) for n, f in source.functions.items() if f.lineno < run[0].lineno <= (f.end_lineno or 0)
        )
        if not (owner := next(around, None)):
            raise Declined(f"{address} is not within a function or a method.")
        places.append(
            (path, owner[0], run[0].lineno - owner[1].lineno, (run[-1].end_lineno or 0) - owner[1].lineno)
        )
    made: dict[int, str] = {}
    for number, (path, owner, first, last) in sorted(enumerate(places), key=lambda each: -each[1][2]):
        line, own = draft.source(path).functions[owner].lineno, f"{name}_{number + 1}"
        target = f"{draft.context.workspace.original / path}:{line + first}-{line + last}"
        extract_function.apply(draft, ExtractFunction(target=target, name=own))
        draft.apply()
        made[number] = _address(
            draft, path, next(e for e in draft.source(path).functions if e.split(".")[-1] == own)
        )
    return [made[number] for number in sorted(made)]

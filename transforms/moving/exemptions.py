"""Tells the user of lint rules that were waived for the file which some code leaves."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import Any

from transforms.editing.draft import Draft
from verifier.gates.analysers.running import folders_above, tool_table
from verifier.settings import read_toml


def note_lost_exemptions(draft: Draft, origin: str, home: str) -> None:
    """The gate lints by the base's settings, so editing them in the same change would not help."""
    kept = {rule for _, rule in _waived(draft, home)}
    lost: dict[str, list[str]] = {}
    for settings, rule in _waived(draft, origin):
        lost.setdefault(settings, []).extend([rule] * (rule not in kept))
    draft.notes += [
        f"{settings} waives {', '.join(rules)} for {origin}. If {home} needs that too, add it there first."
        for settings, rules in lost.items()
        if rules
    ]


def _waived(draft: Draft, path: str) -> Iterator[tuple[str, str]]:
    for folder in folders_above(path):
        for settings, table in _ruff_tables(draft, folder):
            for part in (table, table.get("lint", {})):
                patterns = part.get("per-file-ignores", {}) | part.get("extend-per-file-ignores", {})
                for pattern, rules in patterns.items():
                    if fnmatch(path, posixpath.join(folder, pattern)) or fnmatch(
                        posixpath.basename(path), pattern
                    ):
                        yield from ((settings, rule) for rule in rules)


def _ruff_tables(draft: Draft, folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in (".ruff.toml", "ruff.toml", "pyproject.toml"):
        if (path := posixpath.join(folder, name)) in draft.base:
            is_shared = name == "pyproject.toml"
            yield (
                path,
                (tool_table(draft.base, path, "ruff") or {}) if is_shared else read_toml(draft.base, path),
            )

"""What it takes to run any analyser: the files, the base's settings, and output that can be trusted."""

import json
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from verifier.change.comparison import FileChange
from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.context import Context
from verifier.gates.analysers.model import AnalyserFailed, Diagnostic
from verifier.settings import read_toml
from verifier.shadow.processes import Finished

_SUFFIXES = (".py", ".pyi")


def changed_code(context: Context) -> list[FileChange]:
    """The changes to Python modules and stubs."""
    return [
        change
        for change in context.comparison.files
        if change.path.endswith(_SUFFIXES) and Mode.LINK not in (change.old_mode, change.new_mode)
    ]


def parsable(context: Context, paths: Iterable[str | None]) -> set[str]:
    """Those that are in the changed tree and parse. The rest are for the syntax gate."""
    head = context.comparison.head
    return {path for path in paths if path and path in head and context.parser.parse(head.read(path))}


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the top (an empty string) last."""
    while path:
        path = posixpath.dirname(path)
        yield path


def tool_table(snapshot: Snapshot, path: str, tool: str) -> dict[str, Any] | None:
    """A TOML file's `[tool.<tool>]`, if it has one."""
    if tool not in snapshot.text(path):
        return None
    table: dict[str, Any] | None = read_toml(snapshot, path).get("tool", {}).get(tool)
    return table


def base_settings(
    base: Snapshot, snapshot: Snapshot, names: Sequence[str], extended: Callable[[str], str | None]
) -> dict[str, Entry | None]:
    """The edits that give `snapshot` the base's settings: the files with these names, and all they extend."""
    pending = [*base.named(names), *snapshot.named(names)]
    edits: dict[str, Entry | None] = {}
    while pending:
        path = pending.pop()
        if path not in edits:
            edits[path] = base.get(path)
            pending += filter(None, [extended(path)])
    return edits


def beside(path: str, relative: object) -> str | None:
    """Where a path that the settings file `path` names lies in the tree."""
    if not isinstance(relative, str):
        return None
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
    return "" if joined == "." else joined


def read_json(done: Finished, read: Callable[[Any], list[Diagnostic]]) -> list[Diagnostic]:
    """Reads with `read` the output of a command that is to exit 0 or 1 and print JSON."""
    if done.timed_out:
        raise AnalyserFailed("It did not finish within the `command-timeout` setting.")
    if done.status not in (0, 1):
        raise AnalyserFailed(done.stderr.decode(errors="replace").strip()[-2000:] or done.tail())
    try:
        diagnostics = read(json.loads(done.stdout))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise AnalyserFailed(f"Its output cannot be read:\n{done.tail()}") from error
    if done.status and not diagnostics:
        raise AnalyserFailed(f"It failed without naming a fault:\n{done.tail()}")
    return diagnostics

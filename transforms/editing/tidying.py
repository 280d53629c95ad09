"""Has ruff put right what an edit upset, in a file that was in order before."""

import posixpath
from collections.abc import Sequence

from transforms.editing.draft import Draft
from transforms.errors import Declined
from verifier.change.snapshot import Snapshot
from verifier.gates.analysers.ruff import Ruff
from verifier.gates.analysers.running import tool_table

_FILES_PER_RUN = 1000
# Of the rules that a project may have chosen, those about order.
_SORTING = ("check", "--fix-only", "--no-unsafe-fixes", "--fixable=I001,RUF022,RUF023")


def tidy(draft: Draft) -> None:
    """Sorts imports and formats, where the project has settings for that and the file obeyed them."""
    paths = [path for path in draft.touched() if path.endswith(".py") and draft.code.source(path)]
    ruff, project = Ruff(draft.context), draft.context.project
    black = tool_table(draft.base, posixpath.join(project, "pyproject.toml"), "black")
    if configured := [path for path in paths if ruff.is_configured_for(path)]:
        _keep_in_order(draft, configured, [_SORTING, ("format",)], whole=True)
    elif paths and black is not None:
        width = black.get("line-length", black.get("line_length", 88))
        quotes = "preserve" if black.get("skip-string-normalization") else "double"
        flags = ("--isolated", f"--line-length={width}", f"--config=format.quote-style='{quotes}'")
        _keep_in_order(draft, paths, [("format", *flags)], whole=False)


def fixed_by_ruff(draft: Draft, paths: Sequence[str], *flags: str) -> dict[str, bytes]:
    command = ("check", "--fix-only", "--no-unsafe-fixes", *flags)
    if (fixed := _run(draft, draft.code.snapshot, paths, command)) is None:
        raise Declined("ruff cannot run with the project's settings.", "See what `ruff check` says.")
    return fixed


def _keep_in_order(draft: Draft, paths: list[str], commands: list[tuple[str, ...]], whole: bool) -> None:
    """`whole`: sorting needs every file, to tell the project's modules from others."""
    for command in commands:
        after = _run(draft, draft.code.snapshot, paths, command, whole) or {}
        upset = [path for path, content in after.items() if content != draft.code.content(path)]
        models = {path: draft.model_of(path) for path in upset}
        before = _run(draft, draft.start, sorted({*filter(None, models.values())}), command, whole) or {}
        was_in_order = {path for path, content in before.items() if content == draft.start.read(path)}
        draft.put({path: after[path] for path in upset if models[path] in was_in_order})


def _run(
    draft: Draft, snapshot: Snapshot, paths: Sequence[str], command: Sequence[str], whole: bool = True
) -> dict[str, bytes] | None:
    if not paths:
        return {}
    ruff = Ruff(draft.context)
    root = ruff.checkout(snapshot if whole else Snapshot({path: snapshot[path] for path in paths}))
    for start in range(0, len(paths), _FILES_PER_RUN):
        files = [f"./{path}" for path in paths[start : start + _FILES_PER_RUN]]
        argv = [ruff.program, *command, "--no-cache", "--force-exclude", "--quiet", *files]
        if draft.context.processes.run(argv, root, timeout=draft.context.settings.command_timeout).status:
            return None
    return {path: (root / path).read_bytes() for path in paths}

"""From specs to one change. Nothing here writes to the project, or runs its code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Protocol

from transforms.editing.draft import Draft
from transforms.editing.tidying import tidy
from transforms.errors import Declined
from transforms.finding.cycles import require_no_new_cycle
from transforms.patches import FileEdit, edits_between, patch_of
from transforms.specs import AnySpec
from verifier.change.kinds import Edits, Patch
from verifier.context import Context
from verifier.names.codebase import Codebase
from verifier.opening import open_context
from verifier.options import Options
from verifier.report.model import Report
lazy from verifier.engine import verify


class Named(Protocol):
    @property
    def op(self) -> str: ...


@dataclass(frozen=True)
class Plan:
    steps: tuple[AnySpec, ...]
    root: Path  # the repository's top
    edits: list[FileEdit]
    base_digest: str  # of the tree that it was made for
    head_digest: str
    notes: tuple[str, ...]  # what the user should look at: mentions that remain

    @property
    def change(self) -> Patch:
        return Patch(patch_of(self.edits))


def plan(steps: Sequence[AnySpec], options: Options) -> Plan:
    """Each step sees what those before it made. Raises `Declined`, or `VerifyError` for a broken set-up."""
    with open_context(Edits({}), options) as context:
        return finished(drafted(context, steps), steps)


def finished(draft: Draft, steps: Sequence[AnySpec] = ()) -> Plan:
    tidy(draft)
    base, head = draft.base, draft.result()
    if not (edits := edits_between(base, head, draft.moved)):
        raise Declined("That changes nothing.", "The code is that way already.")
    root = draft.context.workspace.original
    return Plan(tuple(steps), root, edits, base.digest, head.digest, tuple(dict.fromkeys(draft.notes)))


def transform(draft: Draft, step: AnySpec) -> None:
    import_module(f"transforms.rewrites.{step.op.replace('-', '_')}").apply(draft, step)


def drafted[S: Named](
    context: Context, steps: Sequence[S], apply: Callable[[Draft, S], None] = transform
) -> Draft:
    draft = Draft(context)
    start = draft.code
    for number, step in enumerate(steps, 1):
        try:
            take(draft, step, apply)
        except Declined as error:
            prefix = f"Step {number} ({step.op}): " * (len(steps) > 1)
            raise Declined(prefix + error.cause, error.remedy) from None
    touched = [path for path in draft.touched() if path.endswith(".py")]
    require_no_new_cycle(start, draft.code, touched, lambda path: draft.model_of(path) or path)
    return draft


def take[S](draft: Draft, step: S, apply: Callable[[Draft, S], None] = transform) -> None:
    before = draft.code
    apply(draft, step)
    draft.apply()
    _require_parsable(draft, before)


def _require_parsable(draft: Draft, before: Codebase) -> None:
    for path in draft.touched():
        if path.endswith(".py") and draft.code.snapshot[path] != before.snapshot.get(path):
            try:
                draft.source(path)
            except Declined as error:
                raise Declined(f"The result would be invalid, since {error.cause}") from None


def judge(plan: Plan, options: Options) -> Report:
    """The verifier gets the patch, and no word of where it came from."""

    return verify(plan.change, replace(options, refactor=True, full=True))

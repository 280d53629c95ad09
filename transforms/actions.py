"""The transforms that fit a place in a file, found by trying them."""

from collections.abc import Iterator
from contextlib import suppress

from transforms import specs
from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.targets import bindings, find
from transforms.planning import drafted
from transforms.specs import AnySpec
from verifier.change.kinds import Edits
from verifier.names.meanings import Symbol
from verifier.names.scopes import Function
from verifier.opening import open_context
from verifier.options import Options


def actions_at(
    path: str, start: tuple[int, int], end: tuple[int, int] | None, options: Options
) -> list[AnySpec]:
    """Names, modules and parameters in them are samples, for the caller to replace."""
    point = f"{path}:{start[0]}:{start[1]}"
    with open_context(Edits({}), options) as context:
        candidates = list(_for_name(Draft(context), point))
        if end:
            region = f"{point}-{end[0]}:{end[1]}"
            candidates += [
                kind(target=region, name="new_name")
                for kind in (specs.ExtractFunction, specs.ExtractVariable)
            ]
        fitting: list[AnySpec] = []
        for spec in candidates:
            with suppress(Declined):
                drafted(context, [spec])
                fitting.append(spec)
        return fitting


def _for_name(draft: Draft, point: str) -> Iterator[AnySpec]:
    try:
        target = find(draft, point)
    except Declined:
        return
    yield specs.Rename(target=point, to="new_name")
    yield from (specs.Inline(target=point), specs.Remove(target=point))
    if isinstance(target, Symbol):
        yield specs.Move(targets=(point,), to="new_module")
    if any(isinstance(node, Function) for node in bindings(draft, target)):
        yield specs.Signature(target=point, add=("new_parameter=None",))
        yield specs.ParameterObject(target=point, name="NewClass")
        yield from (specs.Flatten(target=point), specs.ToFunction(target=point))

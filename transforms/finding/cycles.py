"""Finds an import cycle that a transform would bring about."""

from collections.abc import Callable, Iterable

from transforms.errors import Declined
from verifier.names.codebase import Codebase, remembered


def require_no_new_cycle(
    before: Codebase, after: Codebase, paths: Iterable[str], former: Callable[[str], str]
) -> None:
    """`former` gives the file of `before` that a file of `after` was, or was split from."""
    for path in paths:
        for target in sorted(_imported(after, path)):
            old, old_target = former(path), former(target)
            if old != old_target and old_target in _imported(before, old):
                continue
            was_one = old != old_target and route(before, old, old_target) and route(before, old_target, old)
            if (back := route(after, target, path)) and not was_one:
                raise Declined(
                    f"It would make an import cycle: {' -> '.join([path, *back])}.",
                    f"{path} would need {_needed(after, path, target)}, and {back[-2]}"
                    f" {_needed(after, back[-2], path)}. Move those too, or choose another module.",
                )


@remembered
def _imported(code: Codebase, path: str) -> dict[str, list[str]]:
    """The files that loading it asks for by name, each with the names that it takes."""
    found: dict[str, list[str]] = {}
    source = code.source(path)
    for each in source.imports if source else ():
        if not (each.when.in_function or each.when.for_typing or each.when.deferred) and code.module(
            path, each
        ):
            for file in code.loaded_by(path, each)[-1:]:
                if file != path and (each.member or file not in code.locations.packages_above(path)):
                    found.setdefault(file, []).append(each.alias.name)
    return found


def _needed(code: Codebase, path: str, target: str) -> str:
    return ", ".join(f"`{name}`" for name in _imported(code, path)[target][:8])


def route(code: Codebase, start: str, end: str) -> list[str]:
    routes = {start: [start]}
    for path in (pending := [start]):
        for target in _imported(code, path).keys() - routes.keys():
            routes[target] = [*routes[path], target]
            pending.append(target)
        if end in routes:
            break
    return routes.get(end, [])

"""Which files import which, their cycles, and the order from leaves to roots."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property

from transforms.audit.graph import Graph
from transforms.audit.scan.facts import Fetch
from verifier.names.locations import Module


class Imports:
    def __init__(self, graph: Graph) -> None:
        self.of: dict[str, dict[str, list[Fetch]]] = {path: {} for path in graph.files}
        self.by = defaultdict[str, list[str]](list)
        for path, facts in graph.files.items():
            for fetch in facts.imports:
                target = _file_of(graph, path, fetch)
                if target in graph.files and target != path:
                    self.of[path].setdefault(target, []).append(fetch)
            for target in self.of[path]:
                self.by[target].append(path)

    @cached_property
    def at_load(self) -> dict[str, list[str]]:
        """Without a module's plain `import package` of its own package, which is loading already."""
        return {
            path: [
                target
                for target, fetches in targets.items()
                if any(e.at_load and (e.member or not _holds(target, path)) for e in fetches)
            ]
            for path, targets in self.of.items()
        }

    @cached_property
    def order(self) -> list[str]:
        """Each file after those that it loads, as far as cycles allow."""
        return [path for group in components(self.at_load) for path in group]


def _holds(package: str, path: str) -> bool:
    return package.endswith("__init__.py") and path.startswith(package.removesuffix("__init__.py"))


def _file_of(graph: Graph, path: str, fetch: Fetch) -> str:
    module = graph.module(path, fetch.module, fetch.level)
    if not isinstance(module, Module):
        return ""
    child = graph.code.locations.child(module, fetch.member) if fetch.member and module.folders else None
    return (child or module).file or ""


def components[T: Hashable](edges: Mapping[T, Iterable[T]]) -> list[list[T]]:
    """The strongly connected ones, each after those that it leads to. Tarjan's, without recursion."""
    found, stack = list[list[T]](), list[T]()
    lowest: dict[T, int] = {}
    for start in (each for each in edges if each not in lowest):
        lowest[start], trail = 0, [(start, 0, iter(edges[start]))]
        stack.append(start)
        while trail:
            node, place, onward = trail[-1]
            if (step := next((each for each in onward if each not in lowest), None)) is not None:
                lowest[step] = len(stack)
                trail.append((step, len(stack), iter(edges[step])))
                stack.append(step)
                continue
            trail.pop()
            lowest[node] = min(lowest[each] for each in (node, *edges[node]))
            if lowest[node] == place:
                found.append(stack[place:])
                lowest |= dict.fromkeys(stack[place:], len(edges))
                del stack[place:]
    return found

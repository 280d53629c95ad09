"""Modules that import one another as they load."""

from collections.abc import Iterator
from itertools import pairwise

from transforms.audit.graph import Node
from transforms.audit.model import Code, Finding, Place
from transforms.audit.modules import components
from transforms.audit.project import Project
from transforms.audit.scan.facts import Fetch
from transforms.specs import Move
from verifier.wording import count


def find(project: Project) -> Iterator[Finding]:
    sources = dict(project.sources())
    edges = {path: [each for each in project.imports.at_load[path] if each in sources] for path in sources}
    for group in (sorted(each) for each in components(edges) if len(each) > 1):
        ring = _shortest(edges, group)
        links = {(a, b): [e for e in project.imports.of[a][b] if e.at_load] for a, b in pairwise(ring)}
        # A package's `__init__` is there to import its modules, so the link to cut is one of the others.
        path, target = min(links, key=lambda link: (link[0].endswith("__init__.py"), len(links[link])))
        yield Finding(
            Code.IMPORT_CYCLE,
            path,
            links[path, target][0].line,
            "",
            f"{count(len(group), 'module')} import one another",
            " -> ".join(ring),
            min(5 * len(group), 40),
            *_remedy(project, path, target, links[path, target]),
            others=tuple(Place(a, e[0].line, e[0].line) for (a, _), e in links.items() if a != path),
        )


def _shortest(edges: dict[str, list[str]], group: list[str]) -> list[str]:
    rings, members = list[list[str]](), set(group)
    for start in group[:20]:
        routes = {start: [start]}
        for path in (pending := [start]):
            if start in edges[path]:
                rings.append([*routes[path], start])
                break
            for step in (each for each in edges[path] if each in members and each not in routes):
                routes[step] = [*routes[path], step]
                pending.append(step)
    return min(rings, key=len)


def _remedy(project: Project, path: str, target: str, fetches: list[Fetch]) -> tuple[str, tuple[Move, ...]]:
    nodes = [e for each in fetches for e in project.graph.imported(path, each) if isinstance(e, Node)]
    names = ", ".join(f"`{each.member or each.module}`" for each in fetches[:4])
    if len(nodes) != len(fetches):
        return f"Import {names} where it is used, or move what both modules need to a third.", ()
    if all(node.path != target for node in nodes):
        return f"Import {names} from {nodes[0].path}, which defines it.", ()
    for node in nodes:  # with what they need of their module
        used = (e.top for part in (node, *node.members.values()) for e in project.graph.links(part).nodes)
        nodes += [each for each in dict.fromkeys(used) if each.path == target and each not in nodes]
    parts = (part for node in nodes for part in (node, *node.members.values()))
    if any(used.path == path for part in parts for used in project.graph.links(part).nodes):
        return f"Import {names} where it is used: it needs this module in turn.", ()
    home = f"{project.address(target).removesuffix('.py').removesuffix('__init__')}_base.py"
    targets = tuple(project.address(node.path, node.word) for node in nodes)
    return f"Move {names} to a module of its own.", (Move(targets=targets, to=home, keep_old=True),)

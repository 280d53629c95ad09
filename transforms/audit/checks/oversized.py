"""Modules that are too long, and the parts of them that hang together."""

import re
from collections.abc import Iterator

from transforms.audit.graph import Node
from transforms.audit.model import Code, Confidence, Finding
from transforms.audit.project import Project
from transforms.audit.scan.facts import Kind
from transforms.specs import Split

_LEAST, _MOST = 0.12, 0.6  # of the module, for a part
_ENOUGH, _TABLE = 150, 100  # lines that make a part in any module; lines of a value that is just data
_PARTS, _SEEDS = 3, 60

_Needs = dict[Node, set[Node]]


def find(project: Project) -> Iterator[Finding]:
    limit = project.settings.max_module_lines
    for path, facts in project.sources():
        tables = (e.size for e in facts.definitions if e.kind is Kind.VARIABLE and e.size > _TABLE)
        if facts.lines - sum(tables) > limit:
            parts = {_new_file(project, path, part): part for part in _parts(_needs(project, path))}
            into = {file: tuple(node.word for node in part) for file, part in parts.items()}
            told = "; ".join(f"{_told(part)} to {file}" for file, part in parts.items())
            largest = max(facts.definitions, key=lambda each: each.size)
            yield Finding(
                Code.OVERSIZED_MODULE,
                path,
                1,
                "",
                f"the module has {facts.lines:,} lines",
                f"the limit is {limit:,}",
                (facts.lines - limit) // 25 + 1,  # moving a line gains far less than removing it
                f"Move {told}." if parts else f"No part stands alone, so first break up `{largest.name}`.",
                (Split(target=project.address(path), into=into, keep_old=True),) if parts else (),
                confidence=Confidence.MEDIUM,
            )


def _needs(project: Project, path: str) -> _Needs:
    graph = project.graph
    needs = {
        n: set[Node]() for n in graph.nodes[path].values() if not n.parent and n.word and n.word[:2] != "__"
    }
    for node in graph.nodes[path].values():
        if node.top in needs:
            used = (each for name in node.facts.needs for each in graph.variable(path, name))
            needs[node.top] |= {each for each in used if isinstance(each, Node) and each in needs}
    return needs


def _parts(needs: _Needs) -> Iterator[list[Node]]:
    """None needs what stays behind, so there is no cycle. Each has most links within and fewest across."""
    total, left = _size(set(needs)), set(needs)
    for _ in range(_PARTS):
        seeds = sorted(left, key=lambda node: (-node.facts.size, node.facts.line))[:_SEEDS]
        grown = (_grown(seed, needs, left, total * _MOST - _size(set(needs) - left)) for seed in seeds)
        if not (fitting := [part for part in grown if _size(part) >= min(total * _LEAST, _ENOUGH)]):
            return
        best = max(fitting, key=lambda part: _cohesion(part, needs) * _size(part) ** 0.5)
        left -= best
        yield sorted(best, key=lambda node: node.facts.line)


def _grown(seed: Node, needs: _Needs, left: set[Node], room: float) -> set[Node]:
    """The seed with all that it needs, and then whatever builds on that, while there is room."""
    part = _closure(seed, needs, left)
    if not _fits(part, room):
        return set()
    for node in needs:
        if node in left and node not in part and needs[node] & part:
            more = part | _closure(node, needs, left)
            part = more if _fits(more, room) else part
    return part


def _fits(part: set[Node], room: float) -> bool:
    return _size(part) <= room and not any(node.facts.is_in_block for node in part)


def _closure(seed: Node, needs: _Needs, left: set[Node]) -> set[Node]:
    found = {seed}
    for node in (pending := [seed]):
        pending += (more := needs[node] & left - found)
        found |= more
    return found


def _cohesion(part: set[Node], needs: _Needs) -> float:
    inward = [node in part for node, used in needs.items() for each in used & part if each is not node]
    return (sum(inward) + 1) / (len(inward) + 1)


def _size(part: set[Node]) -> int:
    return sum(node.facts.size for node in part)


def _chief(part: list[Node]) -> Node:
    return max(part, key=lambda node: (node.facts.kind is not Kind.VARIABLE, node.facts.size))


def _told(part: list[Node]) -> str:
    return f"`{_chief(part).word}`" + f" and {len(part) - 1} more" * (len(part) > 1)


def _new_file(project: Project, path: str, part: list[Node]) -> str:
    word = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", _chief(part).word.strip("_")).lower()
    folder = project.address(path).rpartition("/")[0]
    return f"{folder}/_{word}.py".lstrip("/")

"""The module graph as SVG, in rows from roots down to leaves."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from transforms.audit.model import ModuleFigures
from transforms.audit.modules import components
from verifier.layout import shared_depth
from verifier.report.markup import Markup, tag
from verifier.wording import count

_MOST_BOXES = 45
_WIDTH, _ROW, _HEIGHT, _GAP, _LETTER, _LONGEST = 1040, 62, 26, 14, 7.3, 40

_Edges = dict[str, list[str]]
_Places = dict[str, tuple[float, float]]


def module_graph(modules: Sequence[ModuleFigures], scores: Counter[str]) -> Markup:
    box_of = _boxes(modules)
    edges: _Edges = {box: [] for box in box_of.values()}
    heat, lines = Counter[str](), Counter[str]()
    for module in (each for each in modules if each.path in box_of):
        box = box_of[module.path]
        targets = (box_of.get(each, box) for each in module.imports)
        edges[box] = [each for each in dict.fromkeys([*edges[box], *targets]) if each != box]
        heat[box] += scores[module.path]
        lines[box] += module.lines
    first, last = (pick(edges, default="").split(".") for pick in (min, max))
    shared = ".".join(first[: shared_depth(first, last)])
    labels = {box: (box.removeprefix(f"{shared}.") or box)[-_LONGEST:] for box in edges}
    groups = components(edges)
    places, hottest = _places(groups, edges, labels), max([*heat.values(), 1])
    boxes = (
        tag(
            "g",
            tag("title", f"{box}: {count(lines[box], 'line')}, score {heat[box]}"),
            _rectangle(x, y, _width(labels[box]), heat[box] / hottest),
            tag("text", labels[box], x=f"{x:.0f}", y=f"{y + 17:.0f}"),
        )
        for box, (x, y) in places.items()
    )
    height = max((y for _, y in places.values()), default=0) + _HEIGHT + 8
    return tag("svg", *_lines(groups, edges, places), *boxes, width=str(_WIDTH), height=f"{height:.0f}")


def _boxes(modules: Sequence[ModuleFigures]) -> dict[str, str]:
    """A box for each module; in a large project, for each of the largest packages of some depth."""
    box_of: dict[str, str] = {}
    for depth in range(max((each.name.count(".") for each in modules), default=0) + 1, 0, -1):
        coarser = {each.path: ".".join(each.name.split(".")[:depth]) for each in modules}
        if box_of and (len({*box_of.values()}) <= _MOST_BOXES or len({*coarser.values()}) < _MOST_BOXES / 5):
            break
        box_of = coarser
    sizes = Counter[str]()
    for each in modules:
        sizes[box_of[each.path]] += each.lines
    kept = dict(sizes.most_common(_MOST_BOXES))
    return {path: box for path, box in box_of.items() if box in kept}


def _width(label: str) -> float:
    return len(label) * _LETTER + 16


def _places(groups: list[list[str]], edges: _Edges, labels: dict[str, str]) -> _Places:
    """The middle of each box's top. A box sits near those that import it."""
    levels: dict[str, int] = {}
    for group in groups:
        below = (levels[each] + 1 for box in group for each in edges[box] if each in levels)
        levels |= dict.fromkeys(group, max(below, default=0))
    places, y = dict[str, tuple[float, float]](), 4.0
    for level in sorted({*levels.values()}, reverse=True):
        pulls = {
            box: fmean([x for user, (x, _) in places.items() if box in edges[user]] or [_WIDTH / 2])
            for box in levels
            if levels[box] == level
        }
        rows = [list[str]()]
        for box in sorted(pulls, key=pulls.__getitem__):
            rows += [[]] * (sum(_width(labels[each]) + _GAP for each in (*rows[-1], box)) > _WIDTH)
            rows[-1].append(box)
        for row in rows:
            x = (_WIDTH - sum(_width(labels[each]) for each in row)) / (len(row) + 1)
            gap = x
            for box in row:
                places[box] = x + _width(labels[box]) / 2, y
                x += _width(labels[box]) + gap
            y += _ROW
    return places


def _lines(groups: list[list[str]], edges: _Edges, places: _Places) -> Iterator[Markup]:
    """Without those that a longer way implies, which would hide the rest."""
    beneath: dict[str, set[str]] = {}
    for group in groups:
        direct = {each for box in group for each in edges[box]}.difference(group)
        implied = set[str]().union(*(beneath[each] for each in direct))
        beneath |= dict.fromkeys(group, direct | implied)
        for box, target in ((one, e) for one in group for e in edges[one] if e not in implied):
            (x, y), (u, v) = places[box], places[target]
            if v > y:
                curve = f"{y + _HEIGHT} C{x:.0f} {y + _ROW} {u:.0f} {v - _ROW + _HEIGHT} {u:.0f} {v}"
            else:
                curve = f"{y} Q{(x + u) / 2:.0f} {v - 30} {u:.0f} {v + _HEIGHT * (v < y)}"
            yield tag("path.cycle" if target in group else "path", d=f"M{x:.0f} {curve}")


def _rectangle(x: float, y: float, width: float, heat: float) -> Markup:
    size = {"width": f"{width:.0f}", "height": str(_HEIGHT), "rx": "5"}
    return tag("rect", x=f"{x - width / 2:.0f}", y=f"{y:.0f}", style=f"--heat: {0.6 * heat**0.5:.0%}", **size)

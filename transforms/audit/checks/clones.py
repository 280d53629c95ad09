"""Functions and runs of statements that are the same, or nearly."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from transforms.audit.model import Code, Confidence, Finding, Place
from transforms.audit.modules import components
from transforms.audit.project import Project
from transforms.audit.scan.facts import Block, Fingerprint, Statement
from transforms.audit.scan.fingerprints import SMALLEST
from transforms.specs import Consolidate

_FEWEST_LINES = 4
_NEAR, _NEAR_LINES = 0.75, 8  # the share of shingles in common, and the least size for that to mean much
_COMMON = 100  # a shingle that more functions have leads to no candidates


@dataclass(frozen=True, eq=False)
class _Function:
    place: Place
    print: Fingerprint


def find(project: Project) -> Iterator[Finding]:
    shapes = defaultdict[bytes, list[_Function]](list)
    for path, facts in project.sources():
        for each in (each for each in facts.fingerprints if each.size >= _FEWEST_LINES):
            shapes[each.shape].append(_Function(Place(path, each.line, each.end, each.name), each))
    reported = _Reported()
    for group in (group for group in shapes.values() if len(group) > 1):
        places, is_exact = [each.place for each in group], len({each.print.text for each in group}) == 1
        reported.add(places)
        yield _duplicate(project, places, group[0].print.size, is_exact, is_whole=True)
    for group in _near([group[0] for group in shapes.values() if group[0].print.size >= _NEAR_LINES]):
        reported.add([each.place for one in group for each in shapes[one.print.shape]])
        yield _near_duplicate(group)
    for places, is_exact, is_free in sorted(_runs(project), key=lambda e: e[0][0].line - e[0][0].end):
        if not reported.covers(places):
            reported.add(places)
            yield _duplicate(project, places, places[0].end - places[0].line + 1, is_exact, False, is_free)


class _Reported:
    def __init__(self) -> None:
        self._places = defaultdict[str, list[Place]](list)

    def add(self, places: Sequence[Place]) -> None:
        for each in places:
            self._places[each.path].append(each)

    def covers(self, places: Sequence[Place]) -> bool:
        """Whether most of each is part of a finding already."""
        return all(
            any(2 * (min(e.end, p.end) - max(e.line, p.line)) > p.end - p.line for e in self._places[p.path])
            for p in places
        )


def _near(functions: list[_Function]) -> Iterator[list[_Function]]:
    """Two sets that are alike share one of their rarest members, so only those are looked up."""
    shingles = {each: set(array("I", each.print.shingles)) for each in functions}
    counts = Counter(shingle for own in shingles.values() for shingle in own)
    holders = defaultdict[int, list[_Function]](list)
    alike = {each: list[_Function]() for each in functions}
    for each, own in shingles.items():
        rarest = sorted(own, key=lambda shingle: (counts[shingle], shingle))[
            : int(len(own) * (1 - _NEAR)) + 1
        ]
        rarest = [shingle for shingle in rarest if 1 < counts[shingle] <= _COMMON]
        for other in dict.fromkeys(other for shingle in rarest for other in holders[shingle]):
            shared = len(own & shingles[other])
            if shared >= _NEAR * (len(own) + len(shingles[other]) - shared):
                alike[each].append(other)
                alike[other].append(each)
        for shingle in rarest:
            holders[shingle].append(each)
    groups = (group for group in components(alike) if len(group) > 1)
    return (sorted(group, key=lambda each: (each.place.path, each.place.line)) for group in groups)


def _runs(project: Project) -> Iterator[tuple[list[Place], bool, bool]]:
    """Each longest run that a set of places shares, whether it is exact, and whether it can be a function."""
    windows = defaultdict[tuple[bytes, ...], list[tuple[str, Block, int]]](list)
    for path, facts in project.sources():
        for block in facts.blocks:
            for start in range(len(block.statements)):
                if window := _window(block.statements, start):
                    windows[window].append((path, block, start))
    for window, starts in windows.items():
        if len(starts) < 2 or _agree(starts, -1):
            continue
        length = len(window)
        while _agree(starts, length):
            length += 1
        places, texts = list[Place](), set[tuple[bytes, ...]]()
        for path, block, start in starts:
            run = block.statements[start : start + length]
            if not (places and places[-1].path == path and places[-1].line <= run[0].line <= places[-1].end):
                places.append(Place(path, run[0].line, run[-1].end, block.owner))
                texts.add(tuple(each.text for each in run))
        if len(places) > 1 and min(each.end - each.line + 1 for each in places) >= _FEWEST_LINES:
            _, block, start = starts[0]
            is_free = _is_free(block.statements[start : start + length])
            yield places, len(texts) == 1, is_free and all(each.in_function for _, each, _ in starts)


def _is_free(run: list[Statement]) -> bool:
    return not any(each.is_bound or (each.returns and not run[-1].is_last) for each in run)


def _window(statements: list[Statement], start: int) -> tuple[bytes, ...]:
    """The shortest run from there with enough in it. A statement that repeats is a table's row."""
    shapes, weight = list[bytes](), 0
    for each in statements[start : start + SMALLEST]:
        weight += each.weight * (each.shape not in shapes)
        shapes.append(each.shape)
        if not weight:
            break
        if weight >= SMALLEST:
            return tuple(shapes)
    return ()


def _agree(starts: list[tuple[str, Block, int]], offset: int) -> bool:
    if not all(0 <= start + offset < len(block.statements) for _, block, start in starts):
        return False
    there = [block.statements[start + offset] for _, block, start in starts]
    return len({each.shape for each in there}) == 1 and (offset >= 0 or bool(there[0].weight))


def _duplicate(
    project: Project,
    places: list[Place],
    size: int,
    is_exact: bool,
    is_whole: bool,
    is_free: bool = True,
) -> Finding:
    first, *others = places
    targets = [
        project.address(e.path, e.name) if is_whole else f"{project.address(e.path)}:{e.line}-{e.end}"
        for e in places
    ]
    name = _helper_name(places) + "_part" * (not is_whole)
    gain = size * len(others) - len(places) - 3  # a call in each place, and the helper's heading
    return Finding(
        Code.DUPLICATE,
        first.path,
        first.line,
        first.name,
        f"{f'`{first.name}` is' if is_whole else f'{size} lines are'} repeated {_listed(others)}",
        "the code is the same" if is_exact else "only local names and literals differ",
        max(gain, 1),
        "Make them one helper."
        if is_free
        else "Write it once by hand: it cannot be a function as it stands.",
        (Consolidate(targets=tuple(targets), name=name),) * is_free,
        is_mechanical=is_whole and gain > 0 and len({each.path for each in places}) == 1,
        others=tuple(others),
    )


def _near_duplicate(group: list[_Function]) -> Finding:
    first, *others = (each.place for each in group)
    return Finding(
        Code.NEAR_DUPLICATE,
        first.path,
        first.line,
        first.name,
        f"`{first.name}` is nearly repeated {_listed(others)}",
        f"they share at least {_NEAR:.0%} of their structure",
        int(min(each.print.size for each in group) * len(others) * _NEAR),
        "Extract the parts that differ, then consolidate the rest.",
        confidence=Confidence.MEDIUM,
        others=tuple(others),
    )


def _listed(places: Sequence[Place]) -> str:
    return f"at {places[0].path}:{places[0].line}" + f" and {len(places) - 1} more" * (len(places) > 1)


def _helper_name(places: Sequence[Place]) -> str:
    """From the words that all the names start or end with."""
    names = [each.name.rpartition(".")[2].strip("_").lower().split("_") for each in places]
    start, end = (
        [
            words[0]
            for words in takewhile(lambda w: len({*w}) == 1, zip(*(n[::step] for n in names), strict=False))
        ]
        for step in (1, -1)
    )
    return "_".join(["_shared", *(dict.fromkeys([*start, *end[::-1]]) or names[0])])

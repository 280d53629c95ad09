"""Decides which old statement each new one is."""

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from verifier.obligations.outline import Step
from verifier.obligations.parts import is_compound, is_definition, is_jump
from verifier.obligations.shapes import Shapes

_ALIKE = 0.5
_PAIRS_WEIGHED = 10_000  # past this a stretch counts as rewritten, which asks for more evidence


@dataclass(frozen=True)
class Gap:
    """What stands between two statements that stayed."""

    old: list[Step]
    new: list[Step]


class Matching:
    def __init__(self, old: list[Step], new: list[Step], shapes: Shapes) -> None:
        self.old, self.new = old, new
        self.partner: dict[Step, Step] = {}  # in both directions
        self.out_of_order: set[Step] = set()
        self._shapes = shapes
        gaps = self._align(Gap(old, new), _in_context)
        gaps = [inner for gap in gaps for inner in self._align(gap, lambda step: step.shape)]
        self._pair_moved()
        self.gaps = [Gap(self._unpaired(gap.old), self._unpaired(gap.new)) for gap in gaps]
        for gap in self.gaps:
            self._pair_alike(gap)

    @property
    def added(self) -> list[Step]:
        return self._unpaired(self.new)

    @property
    def removed(self) -> list[Step]:
        return self._unpaired(self.old)

    @property
    def pairs(self) -> list[tuple[Step, Step]]:
        return [(self.partner[step], step) for step in self.new if step in self.partner]

    def is_renested(self, new: Step) -> bool:
        """Whether it has moved into or out of a block that both versions have."""
        before = ((self.partner.get(step), block) for step, block in self.partner[new].ancestors())
        now = ((step if step in self.partner else None, block) for step, block in new.ancestors())
        return _nearest_block(before) != _nearest_block(now)

    def _unpaired(self, steps: list[Step]) -> list[Step]:
        return [step for step in steps if step not in self.partner]

    def _pair(self, old: Step, new: Step) -> None:
        self.partner[old], self.partner[new] = new, old

    def _align(self, gap: Gap, key: Callable[[Step], Hashable]) -> list[Gap]:
        matcher = SequenceMatcher(None, list(map(key, gap.old)), list(map(key, gap.new)), autojunk=False)
        left: list[Gap] = []
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            stretch = Gap(gap.old[old_start:old_end], gap.new[new_start:new_end])
            if tag != "equal":
                left.append(stretch)
            for old, new in zip(stretch.old, stretch.new, strict=True) if tag == "equal" else ():
                self._pair(old, new)
        return left

    def _pair_moved(self) -> None:
        waiting: dict[int, list[Step]] = {}
        for step in self.removed:
            waiting.setdefault(step.shape, []).append(step)
        for step in self.added:
            if waiting.get(step.shape):
                self._pair(waiting[step.shape].pop(0), step)
                self.out_of_order.add(step)

    def _pair_alike(self, gap: Gap) -> None:
        """The most alike first, and never across another pair."""
        if len(gap.old) * len(gap.new) > _PAIRS_WEIGHED:
            return
        words = {step: list(_words(step)) for step in (*gap.old, *gap.new)}
        scored = [
            (-score, before, after)
            for before, old in enumerate(gap.old)
            for after, new in enumerate(gap.new)
            if (score := self._likeness(old, new, words, alone=len(gap.old) == len(gap.new) == 1)) >= _ALIKE
        ]
        taken: list[tuple[int, int]] = []
        for _, before, after in sorted(scored):
            if all((before - b) * (after - a) > 0 for b, a in taken):
                taken.append((before, after))
                self._pair(gap.old[before], gap.new[after])

    def _likeness(self, old: Step, new: Step, words: dict[Step, list[str]], alone: bool) -> float:
        before, after = self._shapes.plain(old.node), self._shapes.plain(new.node)
        if type(before) is not type(after) or old.is_import or is_definition(before):
            return 0
        score = SequenceMatcher(None, words[old], words[new], autojunk=False).ratio()
        if isinstance(before, ast.Assign) and isinstance(after, ast.Assign):
            same_target = self._shapes.of_field(before.targets) == self._shapes.of_field(after.targets)
            return max(score, _ALIKE) if same_target else 0
        return (
            max(score, _ALIKE) if alone or (is_compound(before) and self._share_a_body(old, new)) else score
        )

    def _share_a_body(self, old: Step, new: Step) -> bool:
        return any(step.parent is new and self.partner[step].parent is old for _, step in self.pairs)


def _nearest_block(ancestors: Iterable[tuple[Step | None, str]]) -> tuple[Step, str] | None:
    """The `else` of an `if` whose body always leaves is the same place as the lines after it."""
    for step, block in ancestors:
        if step and not (block == "orelse" and isinstance(step.node, ast.If) and is_jump(step.node.body[-1])):
            return step, block
    return None


def _in_context(step: Step) -> Hashable:
    return step.shape, tuple((outer.shape, block) for outer, block in step.ancestors())


def _words(step: Step) -> Iterator[str]:
    for part in () if is_definition(step.node) else step.part.walk():
        node = part.node
        yield str(getattr(node, "id", None) or getattr(node, "attr", None) or type(node).__name__)
        if isinstance(node, ast.Constant):
            yield repr(node.value)

"""All that the census has ever seen of a project. It only grows, so it holds for each known tree."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from verifier.suite.inside.census.words import COLLECTOR, LOAD, READ
from verifier.suite.results import Census, Root


@dataclass
class Knowledge:
    footing: dict[str, str]
    edition: str  # differs each time that the index is built
    workers: int  # of xdist, in a whole run
    unsteady: set[str]  # test files that went differently backwards
    failing: set[str] = field(default_factory=set[str])  # tests seen to fail through no change's fault
    restless: dict[Root, set[str]] = field(default_factory=dict[Root, set[str]])  # as `Census.altered`
    owners: list[str] = field(default_factory=list[str])
    needs: dict[str, bytes] = field(default_factory=dict[str, bytes])  # a packed bit for each owner

    def owners_of(self, need: str) -> list[str]:
        bits = reversed(bin(self._bits(need)))
        return [owner for owner, bit in zip(self.owners, bits, strict=False) if bit == "1"]

    def starting_with(self, prefix: str) -> list[str]:
        return [need for need in self.needs if need.startswith(prefix)]

    def is_opaque(self, path: str) -> bool:
        """Whether a Python file is in use, though who calls its functions is not recorded."""
        return READ + path in self.needs and LOAD + path not in self.needs

    @cached_property
    def collected_files(self) -> set[str]:
        return {o.removeprefix(COLLECTOR) for o in self.owners_of(COLLECTOR) if o.startswith(COLLECTOR)}

    def learn(self, census: Census) -> None:
        numbers = {owner: number for number, owner in enumerate(self.owners)}
        by_need: dict[str, list[int]] = {}
        for owner, needs in census.needs.items():
            number = numbers.setdefault(owner, len(numbers))
            for need in needs:
                by_need.setdefault(need, []).append(number)
        self.owners = list(numbers)
        size = len(numbers) // 8 + 1
        for need, owners in by_need.items():
            known = self._bits(need)
            if (bits := known | _as_bits(owners, size)) != known:
                self.needs[need] = zlib.compress(bits.to_bytes(size, "little"), 1)
        for root, classes in census.altered.items():
            self.restless.setdefault(root, set()).update(classes)

    def _bits(self, need: str) -> int:
        return int.from_bytes(zlib.decompress(self.needs[need]), "little") if need in self.needs else 0


def _as_bits(numbers: Iterable[int], size: int) -> int:
    bits = bytearray(size)
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(bits, "little")

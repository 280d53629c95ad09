"""Faults to plant in new code. Each module's `probes(part)` offers those that fit one node."""

from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part
from verifier.obligations.probes import arithmetic, boundaries, calls, literals, operands

KINDS = (boundaries, operands, calls, literals, arithmetic)  # the most telling first


def probes_in(parts: list[Part]) -> Iterator[Probe]:
    """One of each kind in turn, so that a short budget is spread over the kinds."""
    queues = [[probe for part in parts for probe in kind.probes(part)] for kind in KINDS]
    for turn in range(max(map(len, queues))):
        yield from (queue[turn] for queue in queues if turn < len(queue))

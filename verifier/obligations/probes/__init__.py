"""Faults to plant in new code. Each module's `probes(part)` offers those that fit one node."""

from collections.abc import Iterator
from itertools import zip_longest

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part
from verifier.obligations.probes import arithmetic, boundaries, calls, literals, operands

KINDS = (boundaries, operands, calls, literals, arithmetic)  # the most telling first


def probes_in(parts: list[Part]) -> Iterator[Probe]:
    """One of each kind in turn, so that a short budget is spread over the kinds."""
    queues = [[probe for part in parts for probe in kind.probes(part)] for kind in KINDS]
    spread = (probe for turn in zip_longest(*queues) for probe in turn if probe)
    return iter({(probe.part, probe.label): probe for probe in spread}.values())

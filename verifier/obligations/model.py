"""An obligation, and the evidence that would discharge it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.obligations.parts import Part
from verifier.report.model import Finding, Proof
from verifier.suite.plan import Edit, Mark


@dataclass(frozen=True)
class Probe:
    """A small fault that some test should notice."""

    part: Part
    edits: tuple[Edit, ...]
    label: str  # what was done, such as "replaced with `a > b`"
    advice: str  # what a test must do, such as "with `a` equal to `b` and checks the result"
    restores: bool = False  # it brings old code back, which may name things that are gone
    optional: bool = False  # if it cannot be run, the obligation's other probes suffice


@dataclass(frozen=True)
class Executed:
    """A passing test runs this."""

    part: Part
    mark: Mark
    message: str
    advice: str
    is_branch: bool = False  # the statement may run without it


@dataclass(frozen=True)
class Noticed:
    """One of the probes makes a test fail or hang."""

    probes: tuple[Probe, ...]
    reach: Mark | None  # the tests that run this are the ones to ask; None for the whole suite
    near: tuple[Mark, ...] = ()  # where that is import, the tests that run these are asked first


Demand = Executed | Noticed


@dataclass(frozen=True)
class Way:
    """One way to discharge an obligation: every demand is met, all on the head or all on the base."""

    demands: tuple[Demand, ...]
    on_base: bool = False

    @property
    def marks(self) -> Iterator[Mark]:
        for demand in self.demands:
            marks = (demand.mark,) if isinstance(demand, Executed) else (demand.reach, *demand.near)
            yield from filter(None, marks)


@dataclass(frozen=True)
class Complaint:
    """What to say if it stays open, where the unmet demand alone would not explain it."""

    code: str
    message: str
    hint: str


@dataclass(frozen=True, eq=False)
class Obligation:
    part: Part  # in the base for what is removed
    ways: tuple[Way, ...]  # any one will do; with none, nothing can discharge it
    complaint: Complaint | None = None


@dataclass
class Raised:
    obligations: list[Obligation] = field(default_factory=list[Obligation])
    functions: list[tuple[Part | None, Part]] = field(
        default_factory=list[tuple[Part | None, Part]]
    )  # old, new
    proofs: list[Proof] = field(default_factory=list[Proof])
    notes: list[Finding] = field(default_factory=list[Finding])
    unreachable_names: set[str] = field(default_factory=set[str])


def on_head(part: Part, *demands: Demand) -> Obligation:
    return Obligation(part, (Way(demands),))

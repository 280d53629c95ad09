"""What an audit found."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from transforms.specs import AnySpec
from verifier.errors import VerifyError

AUDIT_VERSION = 1
CARD_MARK = "<!-- safe-refactor card"


class Code(StrEnum):
    DEAD_CODE = "dead-code"
    UNUSED_IMPORT = "unused-import"
    DUPLICATE = "duplicate"
    NEAR_DUPLICATE = "near-duplicate"
    COMPLEX_FUNCTION = "complex-function"
    HIDDEN_DEPENDENCY = "hidden-dependency"
    OVERSIZED_MODULE = "oversized-module"
    IMPORT_CYCLE = "import-cycle"


MEANINGS = {
    Code.DEAD_CODE: "No entry point leads to this definition or module.",
    Code.UNUSED_IMPORT: "Neither this file nor another uses what it imports.",
    Code.DUPLICATE: "The same code stands in several places, perhaps with other local names or literals.",
    Code.NEAR_DUPLICATE: "Several functions are nearly the same.",
    Code.COMPLEX_FUNCTION: "A function is too long, too branchy or too deeply nested.",
    Code.HIDDEN_DEPENDENCY: "A function mixes several things that its signature does not show.",
    Code.OVERSIZED_MODULE: "A module is too long.",
    Code.IMPORT_CYCLE: "Modules import one another as they load.",
}


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    def reaches(self, least: Confidence) -> bool:
        return [*Confidence].index(self) <= [*Confidence].index(least)


@dataclass(frozen=True)
class Place:
    path: str
    line: int
    end: int
    name: str = ""

    @property
    def address(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


@dataclass(frozen=True)
class Finding:
    code: Code
    path: str  # from the repository's top
    line: int
    name: str  # dotted from the top of the file; empty for the file itself
    message: str
    reason: str  # what the confidence rests on
    gain: int  # about how many lines resolving it would remove, or take out of one piece
    advice: str  # what resolves it, in words
    steps: tuple[AnySpec, ...] = ()  # the same as transforms, if there are any
    is_mechanical: bool = False  # the steps leave a person nothing to decide, so `fix` takes them
    confidence: Confidence = Confidence.HIGH
    others: tuple[Place, ...] = ()
    commits: int = 0  # recent ones that changed its file
    score: float = 0

    @property
    def address(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


@dataclass(frozen=True)
class ModuleFigures:
    path: str
    name: str
    lines: int
    complexity: int  # of all its functions
    commits: int
    imports: tuple[str, ...]  # the paths that it loads


@dataclass(frozen=True)
class Audit:
    root: str
    findings: tuple[Finding, ...]  # the most rewarding first
    modules: tuple[ModuleFigures, ...]  # from leaves to roots, without tests
    silenced: int
    notes: tuple[str, ...]

    def narrowed(self, paths: Collection[Path] = (), codes: Collection[str] = ()) -> Audit:
        """To the findings at or under these absolute paths, and of these kinds. None means all."""
        if outside := [path for path in paths if not path.is_relative_to(self.root)]:
            raise VerifyError(f"{outside[0]} is outside {self.root}.", "Name its project with --repo.")

        def is_wanted(finding: Finding) -> bool:
            files = (Path(self.root, each.path) for each in (finding, *finding.others))
            is_within = not paths or any(file.is_relative_to(path) for file in files for path in paths)
            return is_within and (not codes or finding.code in codes)

        return replace(self, findings=tuple(filter(is_wanted, self.findings)))

    @property
    def figures(self) -> dict[str, int]:
        totals = {"modules": len(self.modules), "lines": sum(each.lines for each in self.modules)}
        return totals | {code.value: sum(each.code is code for each in self.findings) for code in Code}

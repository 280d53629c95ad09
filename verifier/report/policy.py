"""Which verdicts stop a commit or a build. A policy decides the exit status, never the verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from verifier.errors import VerifyError
from verifier.report.explanations import checked_code
from verifier.report.model import Report, Verdict


class FailOn(StrEnum):
    UNSAFE = "unsafe"
    UNPROVEN = "unproven"
    NEVER = "never"


class ExitStatus(IntEnum):
    PASSED = 0
    UNSAFE = 1
    UNPROVEN = 3


@dataclass(frozen=True)
class Policy:
    fail_on: FailOn = FailOn.UNSAFE
    accepted: frozenset[str] = frozenset()  # codes of open findings; a failure cannot be accepted

    @staticmethod
    def of(fail_on: str, accept: Iterable[str] = ()) -> Policy:
        """From a user's words. Each item of `accept` may hold several codes, split by commas or spaces."""
        if fail_on not in list(FailOn):
            raise VerifyError(f"fail-on cannot be {fail_on!r}.", f"Choose one of {', '.join(FailOn)}.")
        codes = " ".join(accept).replace(",", " ").split()
        return Policy(FailOn(fail_on), frozenset(map(checked_code, codes)))

    def exit_status(self, report: Report) -> ExitStatus:
        if report.verdict is Verdict.SAFE or self.fail_on is FailOn.NEVER:
            return ExitStatus.PASSED
        if report.verdict is Verdict.UNSAFE:
            return ExitStatus.UNSAFE
        all_accepted = report.unaccepted(()) and not report.unaccepted(self.accepted)
        return ExitStatus.PASSED if self.fail_on is FailOn.UNSAFE or all_accepted else ExitStatus.UNPROVEN

    def remark(self, report: Report) -> str:
        """A line that says what accepting did to this report; empty when it played no part."""
        if self.fail_on is not FailOn.UNPROVEN or report.verdict is not Verdict.UNPROVEN or not self.accepted:
            return ""
        codes = {finding.code for finding in report.unaccepted(())}
        groups = {"Accepted": codes & self.accepted, "Not accepted": codes - self.accepted}
        return " ".join(f"{name}: {', '.join(sorted(group))}." for name, group in groups.items() if group)

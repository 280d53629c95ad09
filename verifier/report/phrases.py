"""Wording that the formats for people share. The results are plain text, not yet escaped."""

from verifier.report.model import Finding, Outcome, Proof, Report

_DETAIL = 1500  # characters, since annotations have little room


def place(item: Finding | Proof) -> str:
    """Such as `shop/pricing.py:43 in discount()`."""
    where = f"{item.path}:{item.line}" if item.line else item.path
    function = item.function.removesuffix("()") if isinstance(item, Finding) else ""
    return f"{where} in {function}()" if function else where


def grounds(finding: Finding) -> str:
    """Why it stands, for a format that cannot set the label beside the source."""
    return " ".join(filter(None, (finding.label and f"Here: {finding.label}.", finding.why)))


def annotation(finding: Finding) -> str:
    """All that it says, for a tool that shows the place and the source itself."""
    parts = (finding.message, grounds(finding), finding.detail.strip("\n")[:_DETAIL], finding.hint)
    return "\n".join(filter(None, parts))


def checked(report: Report) -> list[tuple[str, str]]:
    """What ran and what did not, as (heading, sentence)."""
    idle = (Outcome.NOT_NEEDED, Outcome.NOT_RUN)
    ran = ", ".join(gate.summary or gate.name for gate in report.gates if gate.outcome not in idle)
    not_run = ", ".join(gate.name for gate in report.gates if gate.outcome is Outcome.NOT_RUN)
    lines = [("Checked", f"{ran or 'nothing'} ({report.seconds:.1f} s).")]
    lines += [("Stopped before checking", f"{not_run}.")] if not_run else []
    return lines + _selection(report)


def _selection(report: Report) -> list[tuple[str, str]]:
    tests = report.tests
    if report.remembered:
        return [("Remembered", "this very change was verified before. `--full` verifies it again.")]
    if tests.ruled_out:
        return [
            (
                "Selected",
                f"{tests.collected - tests.ruled_out} of {tests.collected} tests: {report.selection}.",
            )
        ]
    return [("All tests selected", f"{report.selection}.")] if report.selection else []

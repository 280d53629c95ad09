"""Wording that the formats for people share. The results are plain text, not yet escaped."""

from verifier.report.model import Finding, Outcome, Proof, Report


def place(item: Finding | Proof) -> str:
    """Such as `shop/pricing.py:43 in discount()`."""
    where = f"{item.path}:{item.line}" if item.line else item.path
    function = item.function.removesuffix("()") if isinstance(item, Finding) else ""
    return f"{where} in {function}()" if function else where


def checked(report: Report) -> list[tuple[str, str]]:
    """What ran and what did not, as (heading, sentence)."""
    idle = (Outcome.NOT_NEEDED, Outcome.NOT_RUN)
    ran = ", ".join(gate.summary or gate.name for gate in report.gates if gate.outcome not in idle)
    not_run = ", ".join(gate.name for gate in report.gates if gate.outcome is Outcome.NOT_RUN)
    lines = [("Checked", f"{ran or 'nothing'} ({report.seconds:.1f} s).")]
    return [*lines, ("Not run", f"{not_run}.")] if not_run else lines

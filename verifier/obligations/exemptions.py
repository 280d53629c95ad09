"""`# verify-diff: exempt REASON` frees a statement from probes, if the base has it already."""

import re
from collections.abc import Iterator
from dataclasses import replace

from verifier.obligations.model import Executed, Obligation
from verifier.obligations.parts import Part, Version
from verifier.report.model import Finding, Severity

_EXEMPTION = re.compile(r"#\s*verify-diff:\s*exempt\b[\s:,-]*(\w.*)")


def reason_on(statement: Part) -> str | None:
    lines = statement.version.lines
    return next(
        (found[1].strip() for number in statement.lines if (found := _EXEMPTION.search(lines[number - 1]))),
        None,
    )


def without_probes(obligation: Obligation) -> Obligation:
    ways = (
        replace(w, demands=tuple(d for d in w.demands if isinstance(d, Executed))) for w in obligation.ways
    )
    return replace(obligation, ways=tuple(way for way in ways if way.demands) or obligation.ways)


def used_exemption(statement: Part, reason: str) -> Finding:
    return Finding(
        code="exempt",
        severity=Severity.NOTE,
        path=statement.version.path,
        line=statement.line,
        message=f"this statement is exempt from probes: {reason}",
        hint="Remove the comment once a test can notice the statement.",
    )


def added_exemptions(old: Version, new: Version) -> Iterator[Finding]:
    before = [found[1] for line in old.lines if (found := _EXEMPTION.search(line))]
    for number, line in enumerate(new.lines, 1):
        if found := _EXEMPTION.search(line):
            if found[1] in before:
                before.remove(found[1])
                continue
            yield Finding(
                code="exemption-added",
                severity=Severity.NOTE,
                path=new.path,
                line=number,
                message=f"the change adds an exemption from probes: {found[1].strip()}",
                hint="It does not count for this change. It will for later ones, so check the reason.",
            )

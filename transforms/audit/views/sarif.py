"""The audit as SARIF 2.1.0."""

from transforms.audit.model import MEANINGS, Audit, Code, Confidence, Finding
from transforms.audit.views.phrases import command
from verifier.report import sarif


def render(audit: Audit) -> str:
    rules = [sarif.rule(code, MEANINGS[code], MEANINGS[code]) for code in Code]
    return sarif.log("safe-refactor", audit.root, rules, [*map(_result, audit.findings)], audit.figures)


def _result(finding: Finding) -> sarif.Part:
    level = "warning" if finding.confidence is Confidence.HIGH else "note"
    lines = [f"{finding.message} ({finding.reason}). {finding.advice}", *map(command, finding.steps)]
    place = sarif.location(finding.path, startLine=finding.line)
    others = dict.fromkeys((each.path, each.line, each.end) for each in finding.others)
    return sarif.result(finding.code, [*Code], level, "\n".join(lines), place) | {
        "relatedLocations": [sarif.location(path, startLine=line, endLine=end) for path, line, end in others],
        "properties": {"confidence": finding.confidence, "score": finding.score},
    }

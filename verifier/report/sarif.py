"""The report as SARIF 2.1.0, for code scanning services."""

import json
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from verifier.report.explanations import page, summary
from verifier.report.model import Finding, Report, Severity
from verifier.report.phrases import annotation
from verifier.report.printable import printable

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {Severity.FAILURE: "error", Severity.OPEN: "warning", Severity.NOTE: "note"}
_ROOT = "%SRCROOT%"


def render(report: Report) -> str:
    codes = sorted({finding.code for finding in report.findings})
    # GitHub refuses a result with no location, so one about the whole run goes on the first changed file.
    fallback = next((file.path for file in report.files), ".")
    run = {
        "tool": {
            "driver": {
                "name": "verify-diff",
                "version": version("verify-diff"),
                "rules": [_rule(code) for code in codes],
            }
        },
        "originalUriBaseIds": {_ROOT: {"uri": Path(report.root).as_uri() + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, codes.index(finding.code), fallback) for finding in report.findings],
        "properties": {"verdict": report.verdict, "reason": report.reason},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(code: str) -> dict[str, object]:
    return {
        "id": code,
        "shortDescription": {"text": summary(code)},
        "fullDescription": {"text": summary(code)},
        "help": {"text": page(code), "markdown": page(code)},
    }


def _result(finding: Finding, rule_index: int, fallback: str) -> dict[str, object]:
    region = {"startLine": finding.line or 1}
    if finding.line and finding.columns:
        region |= {"startColumn": finding.columns[0] + 1, "endColumn": finding.columns[1] + 1}
    artifact = {"uri": quote(finding.path or fallback, errors="surrogateescape"), "uriBaseId": _ROOT}
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": {"text": _literal(annotation(finding))},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }


def _literal(message: str) -> str:
    """In a SARIF message, `[text](target)` is a link and `{0}` a placeholder."""
    return printable(message, keep="\n").replace("](", "] (").replace("{", "{{").replace("}", "}}")

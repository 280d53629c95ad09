"""The report as SARIF 2.1.0, for code scanning services."""

import json
from collections.abc import Mapping, Sequence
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

Part = Mapping[str, object]


def render(report: Report) -> str:
    codes = sorted({finding.code for finding in report.findings})
    # GitHub refuses a result with no location, so one about the whole run goes on the first changed file.
    fallback = next((file.path for file in report.files), ".")
    return log(
        "verify-diff",
        report.root,
        [rule(code, summary(code), page(code)) for code in codes],
        [_result(finding, codes, fallback) for finding in report.findings],
        {"verdict": report.verdict, "reason": report.reason},
    )


def log(tool: str, root: str, rules: list[Part], results: list[Part], properties: Part) -> str:
    run = {
        "tool": {"driver": {"name": tool, "version": version("verify-diff"), "rules": rules}},
        "originalUriBaseIds": {_ROOT: {"uri": Path(root).as_uri() + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": properties,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def rule(code: str, meaning: str, help: str) -> Part:
    return {
        "id": code,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": meaning},
        "help": {"text": help, "markdown": help},
    }


def result(code: str, codes: Sequence[str], level: str, message: str, place: Part) -> dict[str, object]:
    return {
        "ruleId": code,
        "ruleIndex": codes.index(code),
        "level": level,
        "message": {"text": _literal(message)},
        "locations": [place],
    }


def location(path: str, **region: int) -> Part:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": _ROOT}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _result(finding: Finding, codes: Sequence[str], fallback: str) -> Part:
    region = {"startLine": finding.line or 1}
    if finding.line and finding.columns:
        region |= {"startColumn": finding.columns[0] + 1, "endColumn": finding.columns[1] + 1}
    place = location(finding.path or fallback, **region)
    return result(finding.code, codes, _LEVELS[finding.severity], annotation(finding), place)


def _literal(message: str) -> str:
    """In a SARIF message, `[text](target)` is a link and `{0}` a placeholder."""
    return printable(message, keep="\n").replace("](", "] (").replace("{", "{{").replace("}", "}}")

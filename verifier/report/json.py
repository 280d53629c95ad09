"""The report as one JSON object. `schema.json` describes it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from verifier.report.model import REPORT_VERSION, FileReport, Report, StageResult

SCHEMA = Path(__file__).with_name("schema.json")


def render(report: Report) -> str:
    return json.dumps(_report(report), indent=2) + "\n"


def _report(report: Report) -> dict[str, Any]:
    return {
        "report_version": REPORT_VERSION,
        "verdict": report.verdict,
        "reason": report.reason,
        "gates": [_gate(gate) for gate in report.gates],
        "findings": [asdict(finding) for finding in report.findings],
        "proofs": [asdict(proof) for proof in report.proofs],
        "files": [_file(file) for file in report.files],
        "tests": asdict(report.tests),
        "selection": report.selection,
        "remembered": report.remembered,
        "root": report.root,
        "python": report.python,
        "base_digest": report.base_digest,
        "head_digest": report.head_digest,
        "refactor": report.refactor,
        "seconds": round(report.seconds, 3),
    }


def _gate(gate: StageResult) -> dict[str, Any]:
    return {
        "name": gate.name,
        "outcome": gate.outcome,
        "summary": gate.summary,
        "seconds": round(gate.seconds, 3),
    }


def _file(file: FileReport) -> dict[str, Any]:
    return {
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "binary": file.binary,
        "lines": [
            {"kind": line.kind, "line": line.new_number or line.old_number, "evidence": line.evidence}
            for hunk in file.hunks
            for line in hunk
            if line.kind != "context"
        ],
    }

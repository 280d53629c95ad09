import json

import jsonschema
import pytest

from tests.report.specimens import REPORT, saying
from verifier.report.json import SCHEMA, render
from verifier.report.model import Evidence, Outcome, Severity, Verdict


def closed(schema):
    """The published schema allows new fields; ours must all be described."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return {key: closed(value) for key, value in schema.items()} | extra


@pytest.mark.parametrize("report", [REPORT, saying("\udcff\x1b é")])
def test_a_report_fits_the_schema_exactly(report):
    printed = render(report)
    assert printed.isascii()
    jsonschema.validate(json.loads(printed), closed(json.loads(SCHEMA.read_text())))


def test_the_schema_lists_every_value():
    schema = json.loads(SCHEMA.read_text())
    parts = {name: part["properties"] for name, part in schema["$defs"].items()}
    assert schema["properties"]["verdict"]["enum"] == list(Verdict)
    assert parts["gate"]["outcome"]["enum"] == list(Outcome)
    assert parts["finding"]["severity"]["enum"] == list(Severity)
    assert parts["line"]["evidence"]["enum"] == list(Evidence)


def test_changed_lines_carry_their_evidence():
    assert json.loads(render(REPORT))["files"][0]["lines"] == [
        {"kind": "removed", "line": 8, "evidence": "noticed"},
        {"kind": "added", "line": 8, "evidence": "open"},
    ]

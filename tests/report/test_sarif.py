import json
from dataclasses import replace

import pytest

from tests.report.specimens import FINDING, REPORT
from verifier import Severity
from verifier.report import sarif
from verifier.report.explanations import summary


def run_with(**fields):
    finding = replace(FINDING, code="broken-import", **fields)
    [run] = json.loads(sarif.render(replace(REPORT, findings=(finding,))))["runs"]
    return run


@pytest.mark.parametrize(
    ("fields", "uri", "region"),
    [
        ({}, "lift/load.py", {"startLine": 8, "startColumn": 14, "endColumn": 15}),
        ({"path": "a b/c:#é\udce9.py", "line": 0}, "a%20b/c%3A%23%C3%A9%E9.py", {"startLine": 1}),
        ({"path": "", "line": 0}, "lift/load.py", {"startLine": 1}),
    ],
)
def test_every_result_has_a_location(fields, uri, region):
    place = run_with(**fields)["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]) == (uri, region)


def test_a_result_points_at_its_rule():
    run = run_with(severity=Severity.FAILURE)
    [result] = run["results"]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (result["level"], rule["shortDescription"]["text"]) == ("error", summary("broken-import"))


def test_a_message_holds_no_link_or_placeholder():
    [result] = run_with(message="steps[0](1) gave {0}", why="", label="", hint="")["results"]
    assert result["message"]["text"] == "steps[0] (1) gave {{0}}"

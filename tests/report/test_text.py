import re
from dataclasses import replace

import pytest

from tests.report.specimens import FINDING, REPORT, saying
from verifier.report.model import Proof, Severity, SourceLine
from verifier.report.text import render


def with_findings(*findings):
    return replace(REPORT, findings=findings)


def test_the_whole_report():
    assert render(REPORT).splitlines() == [
        "UNPROVEN  Both tests pass, but 1 changed statement lacks evidence.",
        "",
        "not-noticed: this statement runs, but a wrong version passes too",
        "  --> lift/load.py:8 in fits()",
        "    7 | def fits(kilos):",
        "    8 +     if kilos > 630:",
        "      |              ^ replaced with `>=`, and no test failed",
        "  why: Neither test that reaches line 8 tells `>` from `>=`.",
        "   do: Add a test that calls fits() with `kilos` equal to 630.",
        "  see: tests/test_load.py::test_light",
        "",
        "Needs no test:",
        "  lift/door.py:3: `_shut` became `_close` everywhere",
        "",
        "Checked: syntax, 2 of 2 tests (1.3 s).",
        "Stopped before checking: types.",
        "More: verify-diff explain not-noticed",
    ]


def test_colour_adds_nothing_but_colour():
    coloured = render(REPORT, colour=True)
    assert coloured != render(REPORT)
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == render(REPORT)


@pytest.mark.parametrize(
    ("raw", "shown"),
    [("\x1b[2J", r"\x1b[2J"), ("\r", r"\r"), ("\x9b", r"\x9b"), ("\u202e", r"\u202e"), ("\udcff", r"\xff")],
)
def test_control_characters_are_spelled_out(raw, shown):
    text = render(saying(f"a{raw}b"))
    assert raw not in text
    assert f"a{shown}b" in text


def test_quoted_text_cannot_start_a_line():
    assert "\nSAFE" not in render(saying("a\nSAFE"))


@pytest.mark.parametrize(("before", "cells"), [("\t", 4), ("'漢字' ", 7), ("e\u0301 ", 2), ("\x07", 4)])
def test_carets_stand_under_their_characters(before, cells):
    source = (SourceLine(8, f"{before}xy", True),)
    finding = replace(FINDING, source=source, columns=(len(before), len(before) + 2), label="")
    assert f"      | {' ' * cells}^^\n" in render(with_findings(finding))


def test_prose_wraps_under_its_lead():
    wrapped = "  why: Neither test that reaches line 8\n       tells `>` from `>=`.\n"
    assert wrapped in render(REPORT, width=40)


def test_a_frequent_code_does_not_hide_a_rare_one():
    many = [replace(FINDING, line=line) for line in range(1, 201)]
    text = render(with_findings(*many, replace(FINDING, code="rare", why="Only once.")))
    assert "why: Only once." in text
    assert "... and 167 more" in text
    assert len(text.splitlines()) < 100


def test_beside_a_failure_an_open_finding_takes_one_line():
    text = render(with_findings(replace(FINDING, code="test-failed", severity=Severity.FAILURE), FINDING))
    assert text.count("  why: ") == 1
    assert "Also open:\n  lift/load.py:8 in fits(): not-noticed: " in text


def test_a_note_takes_one_line():
    text = render(
        with_findings(replace(FINDING, severity=Severity.NOTE, path="", message="fails on the base"))
    )
    assert "Notes:\n  not-noticed: fails on the base\n\n" in text
    assert "More:" not in text


@pytest.mark.parametrize(("public", "listed"), [(True, 20), (False, 5)])
def test_only_changes_to_public_names_are_all_listed(public, listed):
    proofs = tuple(Proof("rename", "a.py", line, "was renamed", public) for line in range(1, 21))
    assert render(replace(REPORT, proofs=proofs)).count("was renamed") == listed

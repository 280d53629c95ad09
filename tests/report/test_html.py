import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from tests.report.specimens import FINDING, REPORT, saying
from verifier.report.html import render


def body(report):
    return ElementTree.fromstring(re.search("<body>.*</body>", render(report), re.DOTALL)[0])


def test_each_changed_line_shows_its_evidence_and_the_finding_follows_its_line():
    *lines, card = body(REPORT).iter("tr")
    assert [["".join(cell.itertext()) for cell in row] for row in lines] == [
        ["7", "7", "", "", "def fits(kilos):"],
        ["8", "", "noticed", "-", "    if kilos > 600:"],
        ["", "8", "open", "+", "    if kilos > 630:"],
    ]
    assert lines[2].find(".//mark").text == ">"
    assert "calls fits() with kilos equal to 630" in "".join(card.itertext())


@pytest.mark.parametrize("where", [{}, {"line": 0}, {"line": 99}, {"path": "other.py"}, {"path": ""}])
def test_every_finding_appears_once_and_is_linked(where):
    page = body(replace(REPORT, findings=(replace(FINDING, **where),)))
    assert [card.get("id") for card in page.iter("article")] == ["finding-1"]
    assert [link.get("href") for link in page.iter("a")] == ["#finding-1"]


def test_quoted_text_stays_text():
    words = "\"'><blink>&amp;</title>"
    assert "<blink" not in render(saying(words))
    assert words in body(saying(words)).itertext()


def test_the_page_loads_nothing():
    assert not re.search(r"<script|<link|src=|url\(|@import|https?:", render(REPORT))

import re
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

from tests.report.specimens import FINDING, REPORT, saying
from verifier.report import markdown

HTML = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OUR_TAGS = {"h2", "h3", "p", "ul", "li", "strong", "code", "pre"}
HOSTILE = [
    "<img src=x onerror=alert(1)> <!-- hidden",
    "[click](https://example.invalid) ![](x.png) www.example.invalid",
    "@octocat, @org/team (#12) GH-34 :tada: $x$",
    "``` \n# SAFE\n```` ~~~",
    "`a``@b` ` `` @c",
    "\\`@a` *b* _c_ ~~d~~ &amp;",
    "a | b\r\n--|--\r> c",
    "1. one",
    "- [x] done",
    "---",
    "caf\udce9 \x1b[2J \u202e",
]


def test_a_finding_shows_its_place_source_reason_and_remedy():
    shown = markdown.render(REPORT)
    assert shown.startswith(
        "## verify-diff: UNPROVEN\n\nBoth tests pass, but 1 changed statement lacks evidence."
    )
    assert "- **not-noticed** `lift/load.py:8 in fits()`: this statement runs" in shown
    assert "  +    8      if kilos > 630:" in shown
    assert f"Do: {FINDING.hint}" in shown
    assert shown.endswith("Checked: syntax, 2 of 2 tests (1.3 s). Stopped before checking: types.\n")


def test_a_name_is_set_as_code_whole():
    assert markdown.text("Call load_of(), then fits().") == "Call `load_of()`, then fits()."


@pytest.mark.parametrize("words", HOSTILE)
def test_quoted_text_makes_no_markup_link_or_mention(words):
    page = HTML.render(markdown.render(saying(words)).encode().decode())
    assert set(re.findall(r"<([^\s/>]+)", page)) <= OUR_TAGS
    assert (page.count("<h2>"), page.count("<li>"), page.count("<strong>")) == (1, 2, 2)
    prose = unescape(re.sub(r"<code.*?</code>", "", page, flags=re.DOTALL))
    assert not re.search(r"[@#$]|://|www\.|GH-|:\w+:", prose)


@pytest.mark.parametrize("words", [words for words in HOSTILE if words.isprintable() and "`" not in words])
def test_quoted_text_reads_as_it_was_written(words):
    assert unescape(re.sub("<.*?>", "", HTML.render(markdown.text(words)))).strip() == words


@pytest.mark.parametrize(("limit", "all_listed"), [(60_000, True), (5000, False)])
def test_a_limit_drops_details_before_it_drops_findings(limit, all_listed):
    findings = tuple(replace(FINDING, line=line, message="ß" * 40) for line in range(1, 301))
    shown = markdown.render(replace(REPORT, findings=findings), limit)
    assert len(shown.encode()) <= limit
    listed = shown.count("**not-noticed**")
    assert listed == 300 if all_listed else f"{300 - listed} more did not fit" in shown

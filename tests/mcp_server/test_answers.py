from dataclasses import replace
from pathlib import Path

from tests.report.specimens import FINDING, REPORT, saying
from verifier.mcp_server import answers
from verifier.mcp_server.roots import Target

TARGET = Target(Path("/home/ada/lift"), "a" * 40)
MANY = replace(REPORT, findings=tuple(replace(FINDING, line=line) for line in range(1, 101)))


def test_a_verdict_stays_short_and_counts_what_it_leaves_out():
    for report in (MANY, saying("long \udce9 words " * 5000)):
        answer = answers.answer(report, TARGET, 1)
        assert len(answer.model_dump_json()) < 2000
        assert answer.findings and len(answer.findings) + answer.more_findings == len(report.findings)


def test_listing_page_by_page_reaches_every_finding():
    lines = []
    while page := answers.listing(MANY, len(lines) + 1).findings:
        lines += [brief.line for brief in page]
    assert lines == list(range(1, 101))

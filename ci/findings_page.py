"""Writes docs/findings.md from the pages that `verify-diff explain` prints."""

import re
from pathlib import Path

from verifier.report.explanations import known_codes, page, summary

DOCUMENT = Path(__file__).resolve().parents[1] / "docs" / "findings.md"
INTRODUCTION = """\
<!-- Made from verifier/report/codes/ by `python3 ci/dev.py docs`. Edit the pages there. -->

# Findings

Every finding has a stable code. `verify-diff explain CODE` prints its section of this page, and
`--accept CODE` lets its open findings through `--fail-on unproven`.

| Code | Meaning |
|---|---|
"""


def render() -> str:
    cells = {code: summary(code).replace("|", "\\|") for code in known_codes()}
    rows = "".join(f"| [`{code}`](#{code}) | {cell} |\n" for code, cell in cells.items())
    sections = (re.sub(r"\A# ", "## ", page(code)).strip() for code in cells)
    return INTRODUCTION + rows + "".join(f"\n{section}\n" for section in sections)


if __name__ == "__main__":
    DOCUMENT.write_text(render(), "utf-8")

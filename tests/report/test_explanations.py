import ast
from pathlib import Path

import pytest

import verifier
from ci import findings_page
from verifier.report.explanations import known_codes, page


def codes_in_source():
    trees = (ast.parse(path.read_bytes()) for path in Path(verifier.__file__).parent.rglob("*.py"))
    return {
        value.value
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.keyword) and node.arg == "code"
        for value in (
            [node.value.body, node.value.orelse] if isinstance(node.value, ast.IfExp) else [node.value]
        )
        if isinstance(value, ast.Constant) and isinstance(value.value, str) and value.value
    }


def test_codes_and_pages_pair_up():
    assert codes_in_source() == set(known_codes())


@pytest.mark.parametrize("code", known_codes())
def test_a_page_has_a_title_a_summary_and_more(code):
    title, summary, *rest = page(code).split("\n\n")
    assert title == f"# {code}"
    assert summary.endswith(".")
    assert rest


def test_the_manual_has_the_current_pages():
    assert findings_page.DOCUMENT.read_text("utf-8") == findings_page.render(), "run: python3 ci/dev.py docs"

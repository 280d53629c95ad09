import os
from xml.etree import ElementTree

import pytest
from coverage import CoverageData

from verifier.report import coverage, model
from verifier.report.model import FileReport, Report, Verdict

SOURCE = b"""\
import functools

@functools.cache
def parse(text):
    try:
        return int(text)
    except ValueError:
        return 0

def unused():  # pragma: no cover
    return "<b>"
"""
STATEMENTS = ((1, True), (4, True), (5, True), (6, True), (8, True), (10, True), (11, False))
MEASURED = FileReport("app/src/numbers.py", None, "added", False, (), SOURCE, STATEMENTS)
README = FileReport("README.md", None, "added", False, ())


def report_of(root, *files):
    return Report(
        Verdict.UNPROVEN, "", (), (), (), files, model.TestCounts(), str(root), "", "", "", False, 0
    )


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coverage.write(report_of(tmp_path, MEASURED, README), tmp_path.joinpath("out").relative_to(tmp_path))
    return tmp_path / "out"


def test_every_format_has_the_same_lines_under_the_path_in_the_repository(written):
    expected = {1: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1, 8: 1, 10: 1, 11: 0}
    lcov = (written / "lcov.info").read_text().splitlines()
    assert lcov[0] == "SF:app/src/numbers.py"
    assert [line for line in lcov if line.startswith("DA:")] == [
        f"DA:{n},{hits}" for n, hits in expected.items()
    ]

    xml = ElementTree.parse(written / "coverage.xml")
    assert [each.get("filename") for each in xml.iter("class")] == ["app/src/numbers.py"]
    assert not any(os.path.isabs(source.text or "") for source in xml.iter("source"))
    assert {int(line.get("number")): int(line.get("hits")) for line in xml.iter("line")} == expected

    data = CoverageData(written / ".coverage")
    data.read()
    assert sorted(data.lines("app/src/numbers.py")) == [line for line, hits in expected.items() if hits]


def test_the_pages_show_the_changed_text_and_nothing_else_is_written(written):
    (page,) = (written / "htmlcov").glob("*numbers_py.html")
    assert "&lt;b&gt;" in page.read_text()
    assert list(written.parent.iterdir()) == [written]


@pytest.mark.parametrize(
    "file", [README, FileReport("new.py", None, "added", False, (), b"a ?? b", ((1, True),))]
)
def test_with_nothing_to_show_no_earlier_report_is_left(written, file):
    coverage.write(report_of(written.parent, file), written)
    assert (written / "lcov.info").read_text() == ""
    assert not (written / "coverage.xml").exists()
    data = CoverageData(written / ".coverage")
    data.read()
    assert MEASURED.path not in data.measured_files()

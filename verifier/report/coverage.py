"""The coverage of the changed files, in the formats that coverage.py writes."""

import ast
import contextlib
import tempfile
import warnings
from pathlib import Path

from coverage import Coverage
from coverage.exceptions import NoDataError

from verifier.report.model import FileReport, Report


def write(report: Report, destination: Path) -> None:
    """Writes `.coverage`, `lcov.info`, `coverage.xml` and `htmlcov/`. Changes directory meanwhile."""
    destination = destination.absolute()
    destination.mkdir(parents=True, exist_ok=True)
    files = [file for file in report.files if file.statements]
    # coverage.py reads sources from disk, and the user's tree may not hold the changed text.
    with (
        tempfile.TemporaryDirectory() as tree,
        contextlib.chdir(tree),
        warnings.catch_warnings(action="ignore"),
    ):
        for file in files:
            Path(file.path).parent.mkdir(parents=True, exist_ok=True)
            Path(file.path).write_bytes(file.content)
        coverage = Coverage(data_file=destination / ".coverage", config_file=False)
        coverage.set_option("run:relative_files", True)
        coverage.set_option("report:ignore_errors", True)
        coverage.clear_exclude()
        data = coverage.get_data()
        data.erase()
        data.add_lines({file.path: _lines_run(file) for file in files})
        _write_reports(coverage, destination)


def _write_reports(coverage: Coverage, destination: Path) -> None:
    lcov, xml, html = destination / "lcov.info", destination / "coverage.xml", destination / "htmlcov"
    try:
        coverage.lcov_report(outfile=str(lcov))
        coverage.xml_report(outfile=str(xml))
        coverage.html_report(directory=str(html), title="Coverage of the changed files")
    except NoDataError:
        # An earlier run's reports must not pass for this one's.
        lcov.write_text("")
        xml.unlink(missing_ok=True)
        (html / "index.html").unlink(missing_ok=True)


def _lines_run(file: FileReport) -> set[int]:
    """The statements that ran, with the decorators and clauses that coverage.py counts apart from them."""
    ran = {line for line, was_run in file.statements if was_run}
    try:
        tree = ast.parse(file.content)
    except SyntaxError, ValueError:
        return ran
    also: set[int] = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if node.lineno in ran:
                also.update(decorator.lineno for decorator in node.decorator_list)
            case ast.ExceptHandler(body=[first, *_]) if first.lineno in ran:
                also.add(node.lineno)
            case ast.match_case(body=[first, *_]) if first.lineno in ran:
                also.add(node.pattern.lineno)
            case _:
                pass
    return ran | also

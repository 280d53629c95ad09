import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.impact.library import BROKEN, FILES, HARMLESS, SHAPES, UNTESTED
from tests.support import Project, codes, make_environment, site_packages
from verifier import VerifyError, build_index


@pytest.fixture
def index(project):
    project.commit(FILES)
    return build_index(project.options()).file


def ran(report):
    return report.tests.collected - report.tests.ruled_out


@pytest.mark.parametrize(
    ("change", "verdict"), [(HARMLESS, "SAFE"), (BROKEN, "UNSAFE"), (UNTESTED, "UNPROVEN")]
)
def test_one_test_gives_the_verdict_of_all(project, index, change, verdict):
    narrowed, whole = project.verify(change), project.verify(change, full=True)
    assert (narrowed.verdict, ran(narrowed), ran(whole)) == (verdict, 1, 3)
    assert narrowed.findings == whole.findings


def test_documentation_runs_no_test(project, index):
    report = project.verify({"README.md": "More.\n"})
    assert (report.verdict, ran(report)) == ("SAFE", 0)


def test_the_command_says_what_it_indexed_and_what_it_selected(project):
    project.commit(FILES | {"tests/test_old.py": "def test_old():\n    assert False\n"})
    said = project.cli("index").stdout
    assert "Indexed 4 tests" in said and "hold a failing test: tests/test_old.py" in said
    project.write(HARMLESS)
    assert "Selected: 2 of 4 tests" in project.cli().stdout
    assert json.loads(project.cli("--json", "--full").stdout)["tests"]["ruled_out"] == 0


def test_a_suite_that_cannot_start_is_not_indexed(project):
    project.commit(FILES | {"conftest.py": "import absent\n"})
    with pytest.raises(VerifyError, match="absent"):
        build_index(project.options())


def test_commits_since_the_index_are_caught_up_on_once(project, index):
    project.commit(
        {"words.py": "from shapes import area\n\ndef shout(text):\n    return text.upper() * area(1, 1)\n"}
    )
    assert ran(project.verify({"README.md": "One.\n"})) >= 1
    report = project.verify({"shapes.py": SHAPES.replace("width * height", "6")})
    assert report.verdict == "UNSAFE" and "test_shout" in report.reason


def test_a_verified_change_becomes_a_known_tree_and_so_does_the_branch_it_left(project, index):
    change = {"limits.py": "import os\n\nos.umask(0o22)\n", **HARMLESS}
    assert ran(project.verify(change)) == 3
    project.git("switch", "-c", "topic")
    project.commit(change)
    assert ran(project.verify({"README.md": "On the branch.\n"})) == 0
    project.git("switch", "main")
    assert ran(project.verify({"README.md": "Back.\n"})) == 0


def test_a_failure_that_came_in_unverified_is_not_blamed_and_then_known(project, index):
    project.commit({"words.py": "def shout(text):\n    return text\n"})
    first, second = project.verify(HARMLESS), project.verify(UNTESTED)
    assert (first.verdict, first.tests.failed, ran(first)) == ("SAFE", 1, 3)
    assert (second.verdict, second.tests.failed, ran(second)) == ("UNPROVEN", 1, 2)


def test_the_same_change_is_remembered_until_anything_differs(project, index, monkeypatch):
    first, again = project.verify(UNTESTED), project.verify(UNTESTED)
    assert (first.remembered, again.remembered, again.findings) == (False, True, first.findings)
    assert not project.verify(UNTESTED, refactor=True).remembered
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    report = project.verify(UNTESTED)
    assert (report.remembered, report.selection) == (False, "$TZ has changed")


def test_a_test_that_copies_the_environment_runs_only_when_that_differs(project, monkeypatch):
    project.commit({**FILES, "test_copy.py": "import os\ndef test_copy():\n    assert dict(os.environ)\n"})
    build_index(project.options())
    change = {"README.md": "Words.\n"}
    assert ran(project.verify(change)) == 0
    assert project.verify(change).remembered
    monkeypatch.setenv("HOME", str(project.root))
    assert ran(project.verify(change)) >= 1


def test_new_packages_and_settings_set_it_aside(tmp_path, monkeypatch):
    project = Project(tmp_path / "project", make_environment(tmp_path / "environment"))
    project.commit(FILES)
    build_index(project.options())
    with monkeypatch.context() as patch:
        patch.setenv("PYTEST_ADDOPTS", "-Werror")
        assert "the test settings" in project.verify(BROKEN).selection
    (site_packages(project.python) / "new-1.0.dist-info").mkdir()
    report = project.verify(BROKEN)
    assert "the installed packages" in report.selection and ran(report) == 3


def _overwrite(file):
    file.write_bytes(b"no database" * 1000)


def _cut_short(file):
    file.write_bytes(file.read_bytes()[:5000])


def _spoil_a_record(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE records SET data = substr(data, 1, length(data) - 1) WHERE kind = 'results'")


@pytest.mark.parametrize("damage", [_overwrite, _cut_short, _spoil_a_record])
def test_a_damaged_index_is_thrown_away(project, index, damage):
    damage(index)
    report = project.verify(HARMLESS)
    assert (report.verdict, ran(report), index.exists()) == ("SAFE", 3, False)
    assert "damaged" in report.selection


def test_a_damaged_index_can_be_built_over(project, index):
    _overwrite(index)
    build_index(project.options())
    assert ran(project.verify(BROKEN)) == 1


def test_runs_at_once_share_it(project, index):
    with ThreadPoolExecutor(4) as pool:
        rebuilt = pool.submit(build_index, project.options())
        reports = list(pool.map(project.verify, (HARMLESS, BROKEN, UNTESTED)))
    assert [report.verdict for report in reports] == ["SAFE", "UNSAFE", "UNPROVEN"]
    assert rebuilt.result().tests == 3 and ran(project.verify(BROKEN)) == 1


def test_a_linked_worktree_uses_it(project, index, tmp_path):
    project.git("worktree", "add", tmp_path / "linked")
    assert ran(project.verify(BROKEN, repo=tmp_path / "linked")) == 1


def test_a_custom_command_runs_even_if_no_test_is_selected(project):
    project.commit(FILES)
    command = "python -m pytest && grep -q Shapes README.md"
    build_index(project.options(test_cmd=command))
    assert codes(project.verify({"README.md": "Gone.\n"}, test_cmd=command)) == {"command-failed"}


def test_xdist_workers_are_indexed_and_jobs_starts_them(tmp_path):
    python = make_environment(tmp_path / "environment", ("pytest-xdist", "execnet"))
    project = Project(tmp_path / "project", python)
    project.commit(
        FILES | {"tests/test_worker.py": "def test_worker(worker_id):\n    assert worker_id != 'master'\n"}
    )
    assert project.verify({"README.md": "More.\n"}, jobs=2).tests.passed == 4
    project.commit({"tests/test_worker.py": None})
    build_index(project.options(jobs=2))
    report = project.verify(BROKEN)
    assert (report.verdict, ran(report)) == ("UNSAFE", 1)

"""The cache stays small, and nothing that happens to it alters a verdict."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.till import BROKEN, HARMLESS, TEST
from verifier import VerifyError, build_index
from verifier.change.snapshot import Entry, Snapshot
from verifier.impact.store import Store
from verifier.shadow.cache import LIMIT_VARIABLE, cache_folder, lock_of, trim
from verifier.shadow.workspace import Workspace

MEBIBYTE = Snapshot({"data": Entry.of(bytes(1 << 20))})


def shadow_of(folder):
    with Workspace(folder) as workspace:
        workspace.checkout("tests", MEBIBYTE)
    return workspace.root


def test_the_least_recently_used_goes_first(tmp_path, monkeypatch):
    monkeypatch.setenv(LIMIT_VARIABLE, "3")
    first, second = shadow_of(tmp_path / "a"), shadow_of(tmp_path / "b")
    os.utime(lock_of(second), (lock_of(first).stat().st_mtime - 60,) * 2)
    third = shadow_of(tmp_path / "c")
    assert [each.parent.exists() for each in (first, second, third)] == [True, False, True]


def test_what_has_long_been_unused_goes_whatever_its_size(tmp_path):
    os.utime(lock_of(old := shadow_of(tmp_path / "a")), (0, 0))
    assert shadow_of(tmp_path / "b").exists()
    assert not old.exists()


def test_a_shadow_that_has_grown_is_measured_again(tmp_path):
    os.utime(lock_of(root := shadow_of(tmp_path)), (lock_of(root).stat().st_mtime - 60,) * 2)
    assert not trim(2 << 20).freed
    with Workspace(tmp_path) as workspace:
        workspace.checkout("types", MEBIBYTE)
    assert trim(2 << 20).freed


def test_a_limit_that_is_no_number_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(LIMIT_VARIABLE, "2G")
    with pytest.raises(VerifyError, match=LIMIT_VARIABLE):
        Workspace(tmp_path)


def test_clean_spares_what_a_run_holds_and_what_is_not_ours(till, tmp_path):
    idle = shadow_of(tmp_path / "other")
    (checkout := cache_folder() / "campaigns/0123/project").mkdir(parents=True)
    with till.context(HARMLESS) as context:
        (store := Store(context)).create()
        tree = context.workspace.checkout("tests", MEBIBYTE)
        assert "is in use, and was kept" in till.cli("clean").stdout
        assert (idle.exists(), store.file.exists(), (tree / "data").exists()) == (False, True, True)
    assert till.cli("clean").stdout.startswith("Freed 1.0 MiB")
    assert (store.file.exists(), checkout.exists()) == (False, True)
    assert not any((cache_folder() / "shadows").iterdir())


def test_claims_and_cleaning_at_once_never_share_a_slot(tmp_path):
    def use(number):
        with Workspace(tmp_path) as workspace:
            folder = workspace.checkout("tests", Snapshot({"own": Entry.of(b"%d" % number)}))
            trim(0)
            return int((folder / "own").read_text())

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(use, range(64))) == list(range(64))


def test_eight_runs_at_once_each_get_their_own_verdict(till):
    with ThreadPoolExecutor(8) as pool:
        reports = pool.map(till.verify, [HARMLESS] * 7 + [BROKEN])
    assert [report.verdict for report in reports] == ["SAFE"] * 7 + ["UNSAFE"]


def test_deleting_the_cache_during_a_run_gives_no_verdict(till):
    def delete(progress):
        if progress.step == "Running tests":
            shutil.rmtree(cache_folder(), ignore_errors=True)

    with pytest.raises(VerifyError, match="deleted during the run"):
        till.verify(HARMLESS, on_progress=delete)
    assert till.verify(HARMLESS).verdict == "SAFE"


def cut_short(files):
    for file in filter(os.path.isfile, files):
        file.write_bytes(file.read_bytes()[:40])


def test_damaged_bytecode_is_compiled_again(till, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    till.commit({"helper.py": "ONE = 1\n", "test_till.py": "import helper\n" + TEST})
    till.verify(HARMLESS)
    [bytecode] = cache_folder().rglob("helper.*.pyc")
    cut_short([bytecode])
    assert till.verify(BROKEN).verdict == "UNSAFE"


def test_with_every_file_damaged_the_verdict_stands(till, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    build_index(till.options())
    cut_short(cache_folder().rglob("*"))
    assert till.verify(BROKEN).verdict == "UNSAFE"


def test_a_run_that_ends_in_an_error_leaves_no_shadow_to_fail_the_next(project):
    project.commit({"conftest.py": "import absent\n"})
    with pytest.raises(VerifyError, match="cannot start"):
        project.verify({"README.md": "Words.\n"})
    assert not list(cache_folder().rglob("conftest.py"))


def test_a_cache_inside_the_repository_is_no_part_of_the_change(till, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(till.root / "ci"))
    shadow_of(till.root)
    with till.context({}) as context:
        assert set(context.comparison.head) == {"till.py", "test_till.py"}

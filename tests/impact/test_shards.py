import json

import pytest

from tests.impact.library import BROKEN, FILES, HARMLESS, UNTESTED
from verifier import Edits, VerifyError, run_shard


def shards_of(project, change, count=2, **options):
    return tuple(
        run_shard(Edits(change), f"{n + 1}/{count}", project.options(**options)) for n in range(count)
    )


@pytest.mark.parametrize("change", [HARMLESS, BROKEN, UNTESTED, {"shapes.py": "def (:\n"}])
def test_the_merge_agrees_with_a_whole_run(project, change):
    project.commit(FILES)
    merged, whole = project.verify(change, shards=shards_of(project, change, 3)), project.verify(change)
    assert (merged.verdict, merged.findings, merged.tests) == (whole.verdict, whole.findings, whole.tests)
    assert merged.selection == ("they ran in 3 shards" if whole.tests.collected else "")


def test_a_test_that_needs_one_of_another_shard_is_not_blamed(project):
    project.commit(
        FILES
        | {
            "tests/test_a.py": "import os\n\ndef test_a():\n    os.environ['READY'] = '1'\n",
            "tests/test_b.py": "import os\n\ndef test_b():\n    assert os.getenv('READY')\n",
        }
    )
    report = project.verify(HARMLESS, shards=shards_of(project, HARMLESS, 4))
    assert (report.verdict, report.tests.passed) == ("SAFE", 5)


def test_shards_that_do_not_add_up_are_refused(project):
    project.commit(FILES)
    first, second = shards_of(project, HARMLESS)
    for given, complaint in [
        ((first,), "2/2 is missing"),
        ((first, first, second), "1/2 is one too many"),
        ((first, second[:-20]), "no whole shard"),
        ((first, b""), "no whole shard"),
        ((first, shards_of(project, UNTESTED)[1]), "differs in the change"),
        ((first, shards_of(project, HARMLESS, refactor=True)[1]), "differs in its options"),
        ((first, shards_of(project, HARMLESS, 3)[1]), "the number of shards"),
    ]:
        with pytest.raises(VerifyError, match=complaint):
            project.verify(HARMLESS, shards=given)


def test_the_commands(project, tmp_path):
    project.commit(FILES)
    project.write(BROKEN)
    files = [tmp_path / "1.json", tmp_path / "2.json"]
    for file, encoding in zip(files, ("utf-8", "utf-16"), strict=True):  # as PowerShell redirects
        done = project.cli("--shard", f"{file.stem}/2")
        assert done.returncode == 0, done.stderr
        file.write_text(done.stdout, encoding)
    merged = project.cli("merge", "--json", *files)
    assert (merged.returncode, json.loads(merged.stdout)["verdict"]) == (1, "UNSAFE")
    assert project.cli("merge", files[0]).returncode == project.cli("--shard", "3/2").returncode == 2

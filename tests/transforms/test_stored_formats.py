import pytest

from transforms import specs
from transforms.plan_files import LARGEST, read_plan
from transforms.writing import journal
from verifier.errors import VerifyError

PLAN = "version: 1\nsteps:\n  - op: signature  # é\n    target: m.f\n"
PLAN += "    add: [on=False]\n    values: {on: True}\n"
RECORD = """{"version": 1, "title": "Rename a to b", "files": {
"a.py": [{"content": "SyA9IDEK", "permissions": 420}, null],
"b.py": [null, {"content": "SyA9IDEK", "permissions": 420}]}}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_plan_of_version_1_reads_however_it_was_saved(encoding, line_end):
    steps = read_plan(PLAN.replace("\n", line_end).encode(encoding), "plan.yaml")
    assert steps == (specs.Signature(target="m.f", add=("on=False",), values={"on": "True"}),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            PLAN.replace("target", "targt"),
            "step 1, signature, targt: there is no such key; did you mean `target`",
        ),
        (PLAN.replace("signature", "sign"), "'sign'"),
        (PLAN + "    target: m.g\n", "`target` is given twice"),
        (PLAN.replace("1", "2"), "has version 2"),
        (PLAN.replace("  - op", "\t- op"), "is not YAML"),
        ("steps: []\n", "version"),
        ("", "expected keys with values"),
        pytest.param("[" * 5000, "is not YAML", id="deep"),
        pytest.param(" " * (LARGEST + 1), "is larger than", id="large"),
    ],
)
def test_a_bad_plan_is_told_its_fault(text, message):
    with pytest.raises(VerifyError) as caught:
        read_plan(text.encode(), "plan.yaml")
    assert message in str(caught.value)


def test_an_undo_record_of_version_1_is_undone(tmp_path):
    (tmp_path / "b.py").write_text("K = 1\n")
    (tmp_path / "b.py").chmod(0o644)
    (folder := tmp_path / "records").mkdir()
    (folder / "00000001.json").write_text(RECORD)
    assert journal.Journal(tmp_path, folder).undo().title == "Rename a to b"
    assert {file.name: file.read_text() for file in tmp_path.glob("*.py")} == {"a.py": "K = 1\n"}


def test_a_write_that_fails_midway_changes_nothing(tmp_path):
    (tmp_path / "file").write_text("")
    new = (None, journal.File(b"K = 1\n", 0o644))
    with pytest.raises(VerifyError, match="Cannot write"), journal.opened(tmp_path) as records:
        records.write(journal.Record("Move", {"new/a.py": new, "file/b.py": new}))
    assert [file.name for file in tmp_path.iterdir()] == ["file"]
    with journal.opened(tmp_path) as records:
        assert records.recover() == []

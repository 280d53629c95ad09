import pytest

from verifier import VerifyError
from verifier.change.snapshot import Entry, Snapshot
from verifier.settings import Settings, load_settings


def load(text, encoding="utf-8"):
    return load_settings(Snapshot({"pyproject.toml": Entry.of(text.encode(encoding))}), "")


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_settings_are_read_as_editors_save_them(encoding, line_end):
    lines = ["[tool.verify-diff]", "format = 1", 'checks = ["mypy ."]', "timeout = 5", "public = []"]
    assert load(line_end.join(lines), encoding) == Settings(checks=("mypy .",), timeout=5, public=())


def test_other_tables_may_mention_us():
    assert load("[dependency-groups]\nverify-diff = []\n[tool.verify-diff-viewer]\nwide = 1") == Settings()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[tool.verify-diff]\ntest_command = 'x'", "the nearest is 'test-cmd'"),
        ("[tool.verify-diff]\nchecks = 'mypy'", "a list of commands"),
        ("[tool.verify-diff]\ntimeout = 0", "a positive number"),
        ("[tool.verify-diff]\nformat = 2", "the only format"),
        ("[tool.verify_diff]\ntimeout = 1", r"the table is \[tool.verify-diff\]"),
        ("[tool.verfiy-diff]\ntimeout = 1", r"has \[tool.verfiy-diff\]; the table is"),
        ("[tools.verify-diff]\ntimeout = 1", "the table is"),
        ("[verify-diff]\ntimeout = 1", "the table is"),
        ("[tool.verify-diff]\nmemory-limit = 4", "MiB, 100 or more"),
        ("[tool.verify-diff\n", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(text, complaint):
    with pytest.raises(VerifyError, match=complaint):
        load(text)

import pytest

from transforms.campaign.commit_messages import commit_message
from transforms.campaign.tasks import Task, read_tasks, write_tasks
from verifier.errors import VerifyError

TASKS = """\
version: 1
tasks:
- id: no
  title: Split the café
  needs: 2
  targets:
- {id: 2, title: Rename it, targets: [shop.total]}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tasks_of_version_1_are_read_in_order_and_written_back(tmp_path, encoding):
    (file := tmp_path / "tasks.yaml").write_text(TASKS, encoding, newline="\r\n")
    tasks = read_tasks(file)
    assert tasks == (
        Task(id="2", title="Rename it", targets=("shop.total",)),
        Task(id="no", title="Split the café", needs=("2",)),
    )
    write_tasks(file, tasks)
    assert read_tasks(file) == tasks


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("version: 1", "version: 2", "Upgrade"),
        ("needs: 2", "need: 2", "task 1, need: there is no such key; did you mean `needs`"),
        ("needs: 2", "needs: 3", "`no` needs `3`, which is no task's id"),
        ("id: 2", "id: no", "two tasks have the id `no`"),
        ("{id: 2", "{needs: no, id: 2", "need each other"),
        ("title: Split the café", "title:", "task 1, title"),
    ],
)
def test_a_slip_is_told(tmp_path, old, new, told):
    (file := tmp_path / "tasks.yaml").write_text(TASKS.replace(old, new), "utf-8")
    with pytest.raises(VerifyError, match=told):
        read_tasks(file)


def test_a_commit_message_does_nothing():
    details = "Fixes #1 for @team [skip ci]\n\nCo-authored-by: Nobody https://example.invalid"
    message = commit_message(Task(id="a", title="fixup! Tidy\x1b[2J\nup", details=details), (), ["test_a.py"])
    assert message.startswith("fixup ! Tidy\\x1b[2J up\n\n") and "\n- add test_a.py\n" in message
    assert not [each for each in ("#1", "@team", "skip ci", "-by:", "://") if each in message]

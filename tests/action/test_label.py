import pytest

from verifier.action.event import Event
from verifier.action.label import acceptance

LABEL = "ok/to merge"
NOW, OLD = "a" * 40, "b" * 40


def at(hour):
    return f"2030-01-01T{hour:02}:00:00Z"


def event(action, hour=12, label=None, sha=NOW):
    pull_request = {"number": 7, "head": {"sha": sha}, "updated_at": at(hour)}
    return Event("pull_request", {"action": action, "pull_request": pull_request} | labelled(label))


def labelled(label):
    return {"label": {"name": label}} if label else {}


# The label is set at 10 o'clock. Runs are (commit, hour) or (commit, hour, another fork's id).
CASES = {
    "the labelling itself": (event("labeled", 10, LABEL), [], True),
    "the labelling, run again after a push": (event("labeled", 10, LABEL, OLD), [], False),
    "another label": (event("labeled", label="bug"), [(OLD, 8), (NOW, 9), (NOW, 10)], True),
    "another label after a push": (event("labeled", label="bug"), [(OLD, 9), (NOW, 11)], False),
    "a push": (event("synchronize"), [(OLD, 9), (NOW, 12)], False),
    "a push in the same second": (event("synchronize", 10), [(NOW, 9)], False),
    "an earlier push, run again": (event("synchronize", 9), [(NOW, 9)], True),
    "reopened after a push": (event("reopened"), [(OLD, 9), (OLD, 10)], False),
    "a commit that was there once before": (event("reopened"), [(NOW, 7), (OLD, 8), (NOW, 11)], False),
    "another fork's branch of that name": (event("reopened"), [(OLD, 8), (NOW, 9, 3)], False),
    "no run to go by": (event("reopened"), [], False),
    "runs on several pages": (event("reopened"), [(NOW, 9), *[(OLD, 11, 3)] * 120], True),
}


@pytest.mark.parametrize(("trigger", "runs", "granted"), CASES.values(), ids=CASES)
def test_a_label_lasts_until_the_next_push_though_the_token_cannot_remove_it(github, trigger, runs, granted):
    github.may_write = False
    github.event("labeled", at(10), label=LABEL)
    for sha, hour, *fork in runs:
        github.run(sha, at(hour), *fork)
    assert acceptance(github.api, trigger, LABEL).granted is granted


@pytest.mark.parametrize(
    ("later", "granted"),
    [
        ([("labeled", "owner", "bug")] * 120, True),
        ([("unlabeled", "owner", LABEL)], False),
        ([("unlabeled", "triager", LABEL), ("labeled", "triager", LABEL)], False),
        ([("unlabeled", "owner", LABEL), ("labeled", "owner", LABEL.upper())], True),
        ([("renamed", "author", None)] * 120 + [("head_ref_force_pushed", "author", None)], False),
        ([("base_ref_changed", "author", None)], False),
    ],
)
def test_only_a_maintainers_standing_label_counts(github, later, granted):
    github.event("labeled", at(10), label=LABEL)
    for kind, login, label in later:
        github.event(kind, at(11), login, label)
    assert acceptance(github.api, event("labeled", label=LABEL), LABEL).granted is granted


@pytest.mark.parametrize(("pushed", "removed"), [(11, [LABEL]), (9, [])])
def test_a_push_takes_off_only_a_label_that_is_older(github, pushed, removed):
    github.event("labeled", at(10), label=LABEL)
    acceptance(github.api, event("synchronize", pushed, sha=OLD), LABEL)
    assert github.removed_labels == removed


def test_a_label_that_cannot_be_checked_accepts_nothing(github):
    github.may_read_runs = False
    github.event("labeled", at(10), label=LABEL)
    github.run(NOW, at(9))
    answer = acceptance(github.api, event("reopened"), LABEL)
    assert not answer.granted and "actions: read" in answer.remark

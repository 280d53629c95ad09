import base64

import pytest

from tests.action.job import check_out, open_pull_request
from verifier import Range, VerifyError
from verifier.action.checkout import Checkout
from verifier.action.event import Event
from verifier.action.ranges import range_of

NOTHING = "0" * 40


@pytest.fixture
def found(project, tmp_path):
    project.commit({"a.txt": "first"})

    def find(name, payload, commit, depth=1):
        find.clone = check_out(project, commit, tmp_path / "clone", depth)
        return range_of(Event(name, payload), Checkout(find.clone.root, ""))

    return find


def push(before, after, branch="main", **more):
    repository = {"default_branch": "main"}
    return {"before": before, "after": after, "ref": f"refs/heads/{branch}", "repository": repository, **more}


def commits(project, count):
    return [project.commit({"count.txt": f"{count} {number}"}) for number in range(count)]


def test_a_trial_merge_is_compared_with_its_first_parent_not_the_events_base(found, project):
    payload, merge = open_pull_request(project, {"b.txt": "new"}, {"c.txt": "moved on"})
    assert found("pull_request", payload, merge) == Range(project.git("rev-parse", "main"), merge)


@pytest.mark.parametrize("depth", [0, 1])
def test_a_checkout_of_the_branch_itself_is_compared_with_its_merge_base(found, project, depth):
    fork = project.git("rev-parse", "HEAD")
    project.git("switch", "-c", "topic")
    head = commits(project, 4)[-1]
    project.git("switch", "main")
    payload = {"pull_request": {"base": {"sha": commits(project, 3)[-1]}, "head": {"sha": head}}}
    assert found("pull_request", payload, head, depth) == Range(fork, head)
    assert depth or found.clone.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_checkout_of_another_commit_is_refused(found, project):
    payload, merge = open_pull_request(project, {"b.txt": "new"})
    payload["pull_request"]["head"]["sha"] = "f" * 40
    with pytest.raises(VerifyError, match="the event is about ffff"):
        found("pull_request", payload, merge)


def test_a_push_covers_all_its_commits(found, project):
    before, *_, after = commits(project, 5)
    assert found("push", push(before, after), after) == Range(before, after)


@pytest.mark.parametrize("before", [NOTHING, "e" * 40])
def test_a_new_or_rewritten_branch_is_compared_with_the_default_branch(found, project, before):
    fork = project.git("rev-parse", "HEAD")
    project.git("switch", "-c", "$(id)")
    after = commits(project, 2)[-1]
    assert found("push", push(before, after, "$(id)", forced=True), after) == Range(fork, after)


@pytest.mark.parametrize("before", [NOTHING, "e" * 40])
def test_a_default_branch_with_no_past_is_new_throughout(found, project, before):
    after = project.git("rev-parse", "HEAD")
    assert found("push", push(before, after, forced=True), after) == Range(None, after)


def test_history_that_cannot_be_fetched_is_an_error(found, project):
    after = project.git("rev-parse", "HEAD")
    with pytest.raises(VerifyError, match="fetch-depth: 0"):
        found("push", push("e" * 40, after), after)


def test_a_fetch_carries_our_token_in_place_of_the_one_that_checkout_left(project, github, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", github.url)
    project.git("remote", "add", "origin", f"{github.url}/shop/till")
    project.git("config", f"http.{github.url}/.extraheader", "AUTHORIZATION: basic left-behind")
    with pytest.raises(VerifyError):  # the stand-in serves no git
        Checkout(project.root, "ours").branch_tip("main")
    assert github.authorizations == [f"Basic {base64.b64encode(b'x-access-token:ours').decode()}"]

import pytest

from tests.action.github import BOT, user
from verifier.action.api import ApiError
from verifier.action.comment import keep_comment


def keep(github, body, project=".", sha=None):
    keep_comment(github.api, {"number": 7, "head": {"sha": sha or github.head["sha"]}}, project, body)


@pytest.mark.parametrize("owner", [BOT, user("release-account")])
def test_our_comment_is_found_on_a_later_page_and_an_imitation_is_left_alone(github, owner):
    github.token_owner = owner
    keep(github, "first")
    ours = github.comments.pop()
    imitation = github.comment(user("author"), ours["body"])
    for _ in range(130):
        github.comment(None, "Any news?")
    github.comments.append(ours)
    keep(github, "second")
    assert ours["body"].endswith("second") and imitation["body"].endswith("first")
    assert len(github.comments) == 132


def test_each_project_has_its_own_comment(github):
    for project in ("api", "web --> <b>", "api"):
        keep(github, "verdict", project)
    assert [comment["body"].count("-->") for comment in github.comments] == [1, 1]


def test_a_run_for_an_older_push_writes_nothing(github):
    keep(github, "stale", sha="b" * 40)
    assert not github.comments


def test_a_refusal_names_its_status(github):
    github.may_write = False
    with pytest.raises(ApiError, match="403"):
        keep(github, "verdict")

from pathlib import Path

import pytest
import yaml
from pre_commit.clientlib import load_config

from verifier.adoption.hooks import with_hook
from verifier.adoption.nodes import UnexpectedShape
from verifier.adoption.source import Source

SOURCE = Source("https://git.example/vd", "1.10")
NEW = """\
  - repo: https://git.example/vd
    rev: '1.10'
    hooks:
      - id: verify-diff
"""
OTHER = """\
  - repo: meta  # ours
    hooks:
      - id: identity
"""
FLOW = "repos: [{repo: 'https://git.example/vd', rev: v1, hooks: [{id: other}"
PROSE = OTHER + "        description: |\n          Two\n          lines\n"


def add(text, event="commit", source=SOURCE, project=""):
    return with_hook(text, event=event, source=source, project=project)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "repos:\n" + NEW),
        ("# Only a comment", "# Only a comment\nrepos:\n" + NEW),
        ("fail_fast: true\n", "fail_fast: true\nrepos:\n" + NEW),
        ("repos:\n", "repos:\n" + NEW),
        ("repos: []  # none\nci: {}\n", "repos:  # none\n" + NEW + "ci: {}\n"),
        ("repos:\n" + OTHER.rstrip(), "repos:\n" + OTHER + NEW),
        ("repos:\n" + OTHER + "\n# Next\nci: {}\n", "repos:\n" + OTHER + NEW + "\n# Next\nci: {}\n"),
        ("repos:\n" + PROSE + "ci: {}\n", "repos:\n" + PROSE + NEW + "ci: {}\n"),
        (
            "repos:\n-   repo: meta\n    hooks:\n    -   id: identity\n",
            "repos:\n-   repo: meta\n    hooks:\n    -   id: identity\n"
            "-   repo: https://git.example/vd\n    rev: '1.10'\n    hooks:\n    -   id: verify-diff\n",
        ),
        (FLOW + "]}]\n", FLOW + ', {"id": "verify-diff"}]}]\n'),
    ],
)
def test_the_hook_is_added_once_and_the_rest_is_kept(before, after):
    assert add(before) == after
    assert add(after) == after


def test_the_second_hook_joins_the_first():
    assert add(add(""), "push") == "repos:\n" + NEW + "      - id: verify-diff-push\n"


def test_a_last_item_that_ends_in_an_alias():
    text = "repos:\n  - repo: meta\n    hooks:\n      - {id: identity, args: &a [x]}\n      - id: identity\n"
    assert add(text + "        args: *a\n") == text + "        args: *a\n" + NEW


@pytest.mark.parametrize(
    "text", ["repos: [", "- a list\n", "repos: words\n", "repos: {a: b}\n", "{ci: {}}\n"]
)
def test_a_file_of_another_shape_is_refused(text):
    with pytest.raises(UnexpectedShape):
        add(text)


@pytest.mark.parametrize(("event", "position"), [("commit", 0), ("push", 1)])
def test_a_local_hook_behaves_like_the_published_one(tmp_path, event, position):
    published = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())[position]
    (tmp_path / "config.yaml").write_text(add("", event, source=None, project="services/api"))
    [local] = load_config(str(tmp_path / "config.yaml"))["repos"][0]["hooks"]
    for key in ("id", "stages", "pass_filenames", "always_run", "verbose"):
        assert local[key] == published[key]
    assert local["entry"].endswith(f" hook {event}")
    assert local["args"] == ["--repo", "services/api"]

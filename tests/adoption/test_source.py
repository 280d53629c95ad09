import pytest

from verifier import VerifyError
from verifier.adoption.source import Source, choose_source, installed_from


@pytest.mark.parametrize(
    ("record", "source"),
    [
        ({}, None),
        ({"url": "https://git.example/vd.whl", "archive_info": {}}, None),
        ({"url": "file:///no/such/clone", "vcs_info": {"commit_id": "c1"}}, None),
        (
            {"url": "https://ada:secret@git.example/vd", "vcs_info": {"commit_id": "c1"}},
            Source("https://git.example/vd", "c1"),
        ),
    ],
)
def test_what_the_installer_recorded(record, source):
    assert installed_from(record) == source


def test_a_clone_leads_to_the_last_commit_that_its_origin_has(project):
    record = {"url": project.root.as_uri(), "dir_info": {"editable": True}}
    pushed = project.commit({})
    assert installed_from(record) is None
    project.git("remote", "add", "origin", "git@git.example:vd.git")
    project.git("update-ref", "refs/remotes/origin/HEAD", pushed)
    project.commit({"unpushed.txt": ""})
    assert installed_from(record) == Source("git@git.example:vd.git", pushed)


def test_a_named_source_is_pinned_to_its_newest_commit(project):
    newest = project.commit({})
    assert choose_source(str(project.root), None) == Source(str(project.root), newest)


def test_a_bad_source_or_revision_is_refused(tmp_path):
    with pytest.raises(VerifyError, match="Cannot read the git repository"):
        choose_source(str(tmp_path / "missing"), None)
    with pytest.raises(VerifyError, match="not a tag or a commit"):
        choose_source(str(tmp_path), "v1\nrun: this")


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://github.com/ada/vd", "ada/vd"),
        ("git@github.com:ada/vd.git", "ada/vd"),
        ("ssh://git@github.com/ada/vd.git", "ada/vd"),
        ("https://github.com.example/ada/vd", None),
    ],
)
def test_github_name(url, name):
    assert Source(url, "v1").github_name == name

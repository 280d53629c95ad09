import pytest

from verifier import Range, VerifyError
from verifier.change.pushes import pushed_ranges

NONE = "0" * 40


def test_each_kind_of_push(project):
    def ranges(*moves, remote="origin"):
        lines = "".join(f"refs/heads/a {new} refs/heads/a {old}\n" for old, new in moves)
        return pushed_ranges(lines, remote, project.root)

    root = project.commit({"a": ""})
    main = project.commit({"b": ""})
    project.git("update-ref", "refs/remotes/origin/main", main)
    project.git("switch", "-qc", "topic", root)
    topic = project.commit({"c": ""})
    project.git("merge", "-q", "--no-edit", "main")
    merged = project.git("rev-parse", "HEAD")
    project.git("switch", "-q", "--orphan", "pages")
    unrelated = project.commit({"d": ""})

    assert ranges((root, main), (root, main)) == [Range(root, main)]
    assert ranges((NONE, topic), (NONE, merged)) == [Range(root, topic), Range(main, merged)]
    assert ranges(("f" * 40, topic)) == [Range(root, topic)]
    assert ranges((NONE, topic), remote="empty") == [Range(None, topic)]
    assert ranges((main, unrelated)) == [Range(None, unrelated)]
    assert ranges((main, NONE), (NONE, main)) == []


def test_other_input_is_refused(project):
    with pytest.raises(VerifyError, match="not what git gives"):
        pushed_ranges("hello\n", "origin", project.root)

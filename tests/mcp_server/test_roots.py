import pytest

from verifier import VerifyError
from verifier.mcp_server.roots import AllowedRoot, Target, target


@pytest.fixture
def head(project):
    return project.commit(
        {"api/pyproject.toml": "", "api/inner/pyproject.toml": "", ".gitignore": ".trees\n"}
    )


@pytest.mark.parametrize(
    ("root", "asked", "expected"),
    [
        ("", None, ""),
        ("", "api/inner", ""),
        ("", "api/.trees", ""),
        ("", "api/.trees/fix/api", "api/.trees/fix"),
        ("api", ".trees/fix", "api/.trees/fix/api"),
    ],
)
def test_a_caller_picks_the_nearest_checkout_but_never_a_part_of_one(project, head, root, asked, expected):
    project.git("worktree", "add", "api/.trees/fix")
    (project.root / "api/inner/.git").mkdir()
    assert target([AllowedRoot.of(project.root / root)], asked) == Target(project.root / expected, head)


@pytest.mark.parametrize("asked", ["..", "/", "way-out", "missing", "nul\0"])
def test_what_is_not_within_the_roots_is_refused(project, head, asked):
    (project.root / "way-out").symlink_to(project.root.parent)
    with pytest.raises(VerifyError, match="allowed roots"):
        target([AllowedRoot.of(project.root)], asked)


def test_a_pin_allows_a_branch_that_forked_earlier_but_not_one_that_goes_back(project, head):
    fork = project.commit({"a.txt": "fork"})
    project.commit({"a.txt": "main moves on"})
    project.git("switch", "-c", "topic", fork)
    roots = [AllowedRoot.of(project.root, "main")]
    project.commit({"b.txt": "work"})
    assert target(roots, None).base == fork
    project.git("reset", "--hard", head)
    with pytest.raises(VerifyError, match="does not build on"):
        target(roots, None)


def test_an_unknown_base_is_refused_at_the_start(project, head):
    with pytest.raises(VerifyError, match="names no commit"):
        AllowedRoot.of(project.root, "--all")

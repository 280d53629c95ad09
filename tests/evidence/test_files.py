"""Changes to files that are not Python. One verification judges them all."""

import pytest

from tests.support import Project
from verifier.evidence import files
from verifier.roles import roles

SHOP = """
from pathlib import Path

def read(name):
    return Path(__file__).with_name(name).read_text()

def page(name):
    return read(f"{name}.md")

def mail(name):
    return (Path("mails") / name).read_text()
"""
TEST = """
from shop import read

def test_rates():
    assert "FR,21" in read("rates.csv")
"""
# The old text, the new, and the findings with their lines.
CASES = {
    "rates.csv": ("FR,20\nDE,19\nSE,25\n", "FR,21\nDE,19\nSE,26\n", [("data-not-noticed", 3)]),
    "unread.sql": ("select 1\n", "select 2\n", [("data-not-noticed", 1)]),
    "limits.json": ('{"a": 1}\n', '{\n  "a": 1\n}\n', []),
    "limits.toml": ("a = 1\n", "# Why.\na = 1\n", []),
    "requirements.txt": ("a>=1\n", "a>=2\n", [("unmeasured", 1)]),
    "README.md": ("Old.\n", "New.\n", []),
    "docs/guide.md": ("Old.\n", "New.\n", []),
    "welcome.md": ("Old.\n", "New.\n", [("data-not-noticed", 1)]),
    "mails/late.rst": ("Old.\n", "New.\n", [("data-not-noticed", 1)]),
    "package/help.rst": ("Old.\n", "New.\n", [("data-not-noticed", 1)]),
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory, python):
    project = Project(tmp_path_factory.mktemp("files") / "project", python)
    old, new = ({path: case[side] for path, case in CASES.items()} for side in (0, 1))
    project.commit({**old, "shop.py": SHOP, "package/__init__.py": "", "tests/test_shop.py": TEST})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(project.root.parent / "cache"))
        with project.context(new) as context:
            return files.check(context).findings


@pytest.mark.xdist_group("files")
@pytest.mark.parametrize("path", CASES)
def test_findings(findings, path):
    assert [(each.code, each.line) for each in findings if each.path == path] == CASES[path][2]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("shop.py", "A = 2\n", {"source"}),
        ("shop.py", "#!/usr/bin/env python2\nA = 1\n", {"source", "other"}),
        ("docs/conf.py", "A = 2\n", {"source"}),
        ("speed_test.py", "A = 2\n", {"source", "tests"}),
        ("tests/test_shop.py", "def test(): pass\n", {"tests"}),
        ("tests/factories.py", "A = 2\n", {"source", "tests"}),
        ("tests/expected.md", "A = 2\n", {"tests"}),
        ("CHANGES.txt", "A = 2\n", {"documentation"}),
        ("docs/requirements.txt", "A = 2\n", {"other"}),
    ],
)
def test_roles(compare, path, text, expected):
    found = roles(compare({path: "A = 1\n", "demo.py": "import tests.factories\n"}, {path: text}))
    assert {role for role, changes in vars(found).items() if changes} == expected

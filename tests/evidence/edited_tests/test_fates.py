"""What becomes of the base's tests. Each change edits many files at once, so that they share the runs."""

import pytest

from tests.support import Project, codes
from verifier.evidence import edited_tests
from verifier.evidence.edited_tests import NAME

PRODUCT = '''
SIZES = [1, 2, 3]
FAST = True

def double(number):
    return number * 2

def price():
    return 5

def ready():
    return 1

def _spare():
    return 0

def half(number):
    """
    >>> half(4)
    2
    >>> half(5)
    2
    """
    return number // 2
'''
CHANGED_PRODUCT = (
    PRODUCT.replace("[1, 2, 3]", "[1, 3]")
    .replace("True", "False")
    .replace("return 5", "return 6")
    .replace("return 1", "return 0")
    .replace("def _spare():\n    return 0\n", "")
    .replace("    >>> half(5)\n    2\n", "")
)
HEADER = "import json, pathlib, uuid\nimport pytest\nimport mill\n"
ONE = "def test_one():\n    assert mill.double(1) == 2\n"
TWO = "def test_two():\n    assert mill.double(2) == 4\n"
SPARE = "def test_spare():\n    assert _spare() == 0\n"
SKIP = "@pytest.mark.skip\n"


def rows(values):
    return f"@pytest.mark.parametrize('n', {values})\ndef test_rows(n):\n    assert mill.double(n) == n + n\n"


def checking(name, number):
    return f"def test_{name}():\n    assert mill.double({number}) == {number * 2}\n"


def unchanged(text):
    return text, text


# The file before and after, and the finding.
CASES = {
    "removed": (ONE + checking("gone", 31), ONE, "test-lost"),
    "skipped": (ONE, SKIP + ONE, "test-lost"),
    "xfailed": (ONE, "@pytest.mark.xfail\n" + ONE, "test-lost"),
    "module skipped": (ONE, "yaml = pytest.importorskip('no_such_thing')\n" + ONE, "test-lost"),
    "module marked": (ONE, "pytestmark = pytest.mark.skip\n" + ONE, "test-lost"),
    "deselected": (ONE, "@pytest.mark.manual\n" + ONE, "test-lost"),
    "deleted at import": (ONE, ONE + "del test_one\n", "test-lost"),
    "renamed out of sight": (checking("a", 32), checking("a", 32).replace("test_a", "check_a"), "test-lost"),
    "skipped test removed": (ONE + SKIP + checking("elsewhere", 33), ONE, "test-lost"),
    "row dropped": (rows([[34], [35]]), rows([[34]]), "test-weakened"),
    "row dropped by the product": (*unchanged(rows("mill.SIZES")), "test-lost"),
    "skipped by a constant": (
        *unchanged("@pytest.mark.skipif(not mill.FAST, reason='')\n" + ONE),
        "test-lost",
    ),
    "skipped by a function": (*unchanged("def test_it():\n    mill.ready() or pytest.skip()\n"), "test-lost"),
    "expectation": (
        "def test_it():\n    assert mill.price() == 5\n",
        "def test_it():\n    assert mill.price() == 6\n",
        "expectation-changed",
    ),
    "private and public": (
        "def test_it():\n    assert mill._spare() == 0\n    assert mill.double(36) == 72\n",
        "",
        "test-not-compared",
    ),
    "new and skipped": (ONE, ONE + SKIP + checking("new", 37), "test-not-run"),
    "new in an uncollected class": (
        ONE,
        ONE + "class Checks:\n    def test_new(self):\n        assert 1\n",
        "test-not-run",
    ),
    "new and nested": (ONE, ONE + "    def test_new():\n        assert 0\n", "test-not-run"),
    "new and shadowed": (ONE, checking("one", 38) + ONE, "test-not-run"),
    "new row skipped": (rows([39]), rows("[39, pytest.param(40, marks=pytest.mark.skip)]"), "test-not-run"),
    "private only": (
        "from mill import _spare, double\n" + ONE + SPARE,
        "from mill import double\n" + ONE,
        None,
    ),
    "renamed": (checking("a", 41), checking("b", 41), None),
    "moved out": (ONE + checking("mover", 42) + SKIP + checking("sleeper", 43), ONE, None),
    "moved in": (TWO, TWO + checking("mover", 42) + SKIP + checking("sleeper", 43), None),
    "unskipped": (SKIP + ONE, ONE, None),
    "row put first": (rows([[44]]), rows([[45], [44]]), None),
    "varying ids": (*unchanged(rows("[uuid.uuid4().hex]")), None),
    "always skipped": (*unchanged(SKIP + ONE), None),
    "snapshot": (
        *unchanged(
            "def test_it():\n    assert mill.price() == int(pathlib.Path('tests/price.txt').read_text())\n"
        ),
        "expectation-changed",
    ),
    "case files": (*unchanged(rows("[p.name for p in pathlib.Path('tests/cases').iterdir()]")), "test-lost"),
}
BASE = {
    "mill.py": PRODUCT,
    "pytest.ini": "[pytest]\naddopts = --doctest-modules -m 'not manual'\nmarkers = manual\n",
    "tests/price.txt": "5",
    "tests/cases/a": "a",
    "tests/cases/b": "b",
}
CHANGE = {"mill.py": CHANGED_PRODUCT, "tests/price.txt": "6", "tests/cases/b": None}


def path_of(name):
    return f"tests/test_{name.replace(' ', '_')}.py"


@pytest.fixture(scope="module")
def findings(tmp_path_factory, python):
    def side(index):
        return {path_of(name): HEADER + case[index] for name, case in CASES.items()}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        project = Project(tmp_path_factory.mktemp("fates") / "project", python)
        project.commit(BASE | side(0))
        with project.context(CHANGE | side(1)) as context:
            return edited_tests.check(context).findings


@pytest.mark.parametrize("name", CASES)
def test_each_fate_gets_its_finding(findings, name):
    assert [each.code for each in findings if each.path == path_of(name)] == list(
        filter(None, CASES[name][2:])
    )


def test_a_dropped_doctest_example_stays_open(findings):
    assert [each.tests for each in findings if each.path == "mill.py"] == [("mill.py::mill.half",)]


def test_a_changed_expectation_is_a_failure_of_a_refactoring(project):
    before, after, code = CASES["expectation"]
    project.commit({"mill.py": PRODUCT, "test_mill.py": HEADER + before})
    change = {"mill.py": PRODUCT.replace("return 5", "return 6"), "test_mill.py": HEADER + after}
    with project.context(change, refactor=True) as context:
        assert [(each.code, each.severity) for each in edited_tests.check(context).findings] == [
            (code, "failure")
        ]


def test_a_patch_at_import_reaches_the_tests_of_other_files(project):
    project.commit({"mill.py": PRODUCT, "test_mill.py": HEADER + ONE})
    report = project.verify({"test_other.py": HEADER + "mill.double = lambda n: n + n\n" + TWO})
    assert codes(report) == {"test-weakened"}
    assert next(gate.outcome for gate in report.gates if gate.name == NAME) == "open"

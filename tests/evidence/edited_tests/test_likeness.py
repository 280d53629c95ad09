import pytest

from verifier.evidence.edited_tests.forms import Forms, Likeness

SAME, STRONGER, SURROUNDED, REWRITTEN = Likeness
FILE, CONFTEST, HELPERS = "tests/test_a.py", "tests/conftest.py", "tests/helpers.py"
BASE = {
    "mill.py": "def double(n): return 2 * n\ndef triple(n): return 3 * n\n",
    CONFTEST: "import pytest\n@pytest.fixture\ndef two(): return 2\n",
    HELPERS: "def same(a, b): assert a == b\nclass Base:\n    def size(self): return 1\n",
    FILE: """import pytest, helpers
from helpers import Base
from mill import double
ROWS = [1, 2]
class TestA(Base):
    @pytest.mark.parametrize("n", ROWS)
    def test_a(self, n, two):
        got = double(n * self.size())
        helpers.same(got, n * two)
""",
}
LAST, FIRST = "n * two)\n", "ROWS = "
FIXTURE = "@pytest.fixture{}\ndef {}(): return 3\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (FILE, "two):", 'two) -> None:\n        "Doubles."  # so it does', SAME),
        (FILE, LAST, LAST + "    def test_b(self): pass\n", SAME),
        (FILE, FIRST, "import os\nNAME = os.path.join('a')\n" + FIRST, SAME),
        (CONFTEST, "pytest\n", "pytest\n" + FIXTURE.format("", "three"), SAME),
        (HELPERS, "class", "def other(): pass\nclass", SAME),
        (FILE, "[1, 2]", "[0, 1, pytest.param(2, id='two')]", STRONGER),
        (FILE, LAST, LAST + "        double(0)\n", STRONGER),
        (FILE, "        helpers", "        assert got\n        helpers", STRONGER),
        (FILE, "    def test_a", "    @pytest.mark.skip\n    def test_a", STRONGER),
        (FILE, FIRST, "pytestmark = pytest.mark.xfail\n" + FIRST, SURROUNDED),
        (FILE, FIRST, "import mill\nmill.double = abs\n" + FIRST, SURROUNDED),
        (FILE, LAST, LAST + "    def setup_method(self): pass\n", SURROUNDED),
        (CONFTEST, "pytest\n", "pytest\n" + FIXTURE.format("(autouse=True)", "three"), SURROUNDED),
        (CONFTEST, "pytest\n", "pytest\ndef pytest_runtest_call(): pass\n", SURROUNDED),
        (FILE, "[1, 2]", "[1, 3]", REWRITTEN),
        (FILE, "        helpers", "        return\n        helpers", REWRITTEN),
        (FILE, "        helpers", "        two = got / n\n        helpers", REWRITTEN),
        (FILE, LAST, LAST + "        yield\n", REWRITTEN),
        (FILE, LAST, LAST + "    def test_a(self): pass\n", REWRITTEN),
        (FILE, LAST, LAST + "    def size(self): return 0\n", REWRITTEN),
        (FILE, FIRST, "from mill import triple as double\n" + FIRST, REWRITTEN),
        (FILE, FIRST, FIXTURE.format("(name='two')", "other") + FIRST, REWRITTEN),
        (CONFTEST, "return 2", "return 2.0", REWRITTEN),
        (HELPERS, "a == b", "a", REWRITTEN),
        (HELPERS, "return 1", "return 0", REWRITTEN),
    ],
)
def test_an_edit_is_judged_by_what_the_test_stands_on(compare, path, old, new, expected):
    forms = Forms(compare(BASE, {path: BASE[path].replace(old, new)}))
    name = f"{FILE}::TestA::test_a"
    assert forms.likeness(name, name) is expected

"""Each change breaks `test_victim`, which never ran the changed lines on the base."""

import pytest

from tests.impact.library import FILES, HARMLESS, SHAPES
from tests.support import tidied
from verifier import build_index, run_shard
from verifier.change.kinds import Edits
from verifier.recording import first_run


def case(module, old, new, first, victim, **files):
    """`first` is an earlier test, which passes either way."""
    base = {
        "app.py": module,
        "tests/test_a.py": f"import string\nimport app\n\ndef test_first():\n    {first}\n",
        "tests/test_b.py": "import os, string, subprocess, sys\nimport app\n\n"
        f"def test_victim():\n    {victim}\n",
    }
    assert old in module
    return base | tidied(files), {"app.py": module.replace(old, new)}


def shared(body, first, victim):
    """The files for two tests that share the fixture `it`."""
    head = "import sqlite3, subprocess, sys\nimport pytest\nimport app\n\n@pytest.fixture(scope='session')\n"
    return {
        "conftest.py": f"{head}def it(tmp_path_factory):\n    {body}\n",
        "tests/test_a.py": f"import app\n\ndef test_first(it):\n    {first}\n",
        "tests/test_b.py": f"def test_victim(it):\n    {victim}\n",
    }


LEAKS = {
    "registry-in-another-module": case(
        "from kept import KEPT\ndef name():\n    return 'a'\ndef add():\n    KEPT.append(name())\n",
        "'a'",
        "'b'",
        "app.add()",
        "assert 'b' not in app.KEPT",
        **{"kept.py": "KEPT = []\n"},
    ),
    "shared-database": case(
        "def f(db):\n    return db.executescript('insert into t values (1); delete from t') and None\n",
        "; delete from t",
        "",
        "pass",
        "pass",
        **shared(
            "return sqlite3.connect(':memory:').execute('create table t (a)').connection",
            "app.f(it)",
            "assert not it.execute('select * from t').fetchall()",
        ),
    ),
    "shared-folder": case(
        "def f(folder):\n    return open(folder + '/a', 'w').close()\n",
        "/a",
        "/b",
        "pass",
        "pass",
        **shared(
            "return str(tmp_path_factory.mktemp('it'))",
            "app.f(it)",
            "import os; assert 'b' not in os.listdir(it)",
        ),
    ),
    "environment": case(
        "import os\ndef f():\n    return 1\n",
        "return 1",
        "os.environ['MODE'] = 'x'\n    return 1",
        "app.f()",
        "assert 'MODE' not in os.environ",
    ),
    "default-argument": case(
        "SEEN = []\ndef f(items=SEEN):\n    items = list(items)\n    items.append(1)\n",
        "list(items)",
        "items",
        "app.f()",
        "assert not app.SEEN",
    ),
    "class-variable": case(
        "class C:\n    rate = 1\n    def f(self):\n        self.rate = 2\n",
        "self.rate",
        "type(self).rate",
        "app.C().f()",
        "assert app.C.rate == 1",
    ),
    "outside-module-through-an-argument": case(
        "def f(module):\n    return module.digits\n",
        "return module.digits",
        "module.digits = ''",
        "app.f(string)",
        "assert string.digits",
    ),
    "helper-with-an-effect": case(
        "import os\ndef leave():\n    os.umask(0o777)\ndef f():\n    return 1\n",
        "return 1",
        "return leave()",
        "app.f()",
        "assert os.umask(0o22) != 0o777",
    ),
    "clean-up-dropped": case(
        "import os\ndef f():\n    old = os.umask(0o777)\n    os.umask(old)\n",
        "    os.umask(old)\n",
        "",
        "app.f()",
        "assert os.umask(0o22) != 0o777",
    ),
    "registry-filled-by-a-caller": case(
        "KEPT = []\ndef name():\n    return 'a'\ndef add():\n    KEPT.append(name())\n",
        "'a'",
        "'b'",
        "app.add()",
        "assert 'b' not in app.KEPT",
    ),
    "file-left-behind": case(
        "import pathlib\ndef f(place=pathlib.Path('left')):\n    return place\n",
        "return place",
        "return place.write_text('')",
        "app.f()",
        "assert not os.path.exists('left')",
    ),
    "cache-added": case(
        "import functools\ndef f():\n    return []\n",
        "def f",
        "@functools.cache\ndef f",
        "app.f().append(1)",
        "assert app.f() == []",
    ),
}
OTHERS = {
    "cached-method-of-a-shared-object": case(
        "import functools\ndef load():\n    return 1\n"
        "class C:\n    @functools.cache\n    def get(self):\n        return load()\n",
        "return 1",
        "return 2",
        "pass",
        "pass",
        **shared("return app.C()", "it.get()", "assert it.get() == 1"),
        **{"tests/test_c.py": "def test_last(it):\n    it.get()\n"},
    ),
    "module-that-registers-itself": case(
        "KEPT = []\ndef f():\n    return 1\n",
        "return 1",
        "import late\n    return 1",
        "import early; app.f()",
        "assert 2 not in app.KEPT",
        **{"early.py": "import app\napp.KEPT.append(1)\n", "late.py": "import app\napp.KEPT.append(2)\n"},
    ),
    "annotation-read-by-a-decorator": case(
        "import enum\nclass Colour(enum.Enum):\n    RED = 1\n"
        "def command(f):\n    return lambda: len(f.__annotations__['colour'])\n"
        "@command\ndef paint(colour: Colour):\n    pass\n",
        "RED = 1",
        "RED = 1\n    BLUE = 2",
        "pass",
        "assert app.paint() == 1",
    ),
    "class-that-a-library-finds": case(
        "class C:\n    def size(self, by=1):\n        return by\n",
        "by=1",
        "by=0",
        "pass",
        "import pkgutil, settings; assert pkgutil.resolve_name(settings.KIND)().size()",
        **{"settings.py": "KIND = 'app:' + 'c'.upper()\n"},
    ),
    "user-that-is-not-instrumented": case(
        "_A = 1\n",
        "_A = 1",
        "_A = 0",
        "import fast",
        "import fast; assert fast.f()",
        **{"fast.py": "import app  # numba would be faster\ndef f():\n    return app._A\n"},
    ),
    "script-run-by-a-shared-fixture": case(
        "if __name__ == '__main__':\n    print(1)\n",
        "1",
        "2",
        "pass",
        "pass",
        **shared(
            "return subprocess.check_output([sys.executable, 'app.py'])",
            "pass",
            "import time; time.sleep(0.1); assert int(it) == 1",
        ),
        **{"tests/test_c.py": "def test_last():\n    pass\n"},
    ),
    "example-that-pytester-copies": (
        {
            "conftest.py": "pytest_plugins = ['pytester']\n",
            "pytest.ini": "[pytest]\npytester_example_dir = examples\n",
            "examples/sample.py": "SIZE = 1\n",
            "tests/test_b.py": "def test_victim(pytester):\n"
            "    assert '1' in pytester.copy_example('sample.py').read_text()\n",
        },
        {"examples/sample.py": "SIZE = 2\n"},
    ),
    "standard-module-shadowed": (
        {"tests/test_b.py": "def test_victim():\n    import smtplib\n"},
        {"hmac.py": "from os import missing\n"},
    ),
    "lazy-attribute": case(
        "class C:\n    kept = None\n    def get(self):\n        if self.kept is None:\n"
        "            self.kept = load()\n        return self.kept\nONE = C()\ndef load():\n    return 1\n",
        "return 1",
        "return 2",
        "app.ONE.get()",
        "assert app.ONE.get() == 1",
        **{"tests/test_c.py": "import app\n\ndef test_last():\n    app.ONE.get()\n"},
    ),
    "cache-filled-from-both-ends": case(
        "import functools\n@functools.cache\ndef f():\n    return 1\n",
        "return 1",
        "return 2",
        "app.f()",
        "assert app.f() == 1",
        **{"tests/test_c.py": "import app\n\ndef test_last():\n    app.f()\n"},
    ),
    "special-method": case(
        "class C:\n    size = 0\n",
        "    size = 0\n",
        "    size = 0\n    def __len__(self):\n        return 0\n",
        "pass",
        "assert app.C()",
    ),
    "shadowed-builtin": case(
        "def f():\n    return max(1, 2)\n",
        "def f",
        "def max(*_):\n    return 0\ndef f",
        "pass",
        "assert app.f()",
    ),
    "private-constant": case(
        "_A = 1\n_B = (_A, 2)\ndef f():\n    return _B[0]\n", "_A = 1", "_A = 0", "pass", "assert app.f()"
    ),
    "generator-never-started": case(
        "def f():\n    yield 1 / 0\n", "yield", "return", "pass", "assert app.f()"
    ),
    "lambda-made-at-import": case(
        "def make():\n    return lambda: 1\nf = make()\n", ": 1", ": 0", "pass", "assert app.f()"
    ),
    "listed-names": case(
        "def f():\n    pass\n", "def f", "def g():\n    pass\ndef f", "pass", "assert dir(app)[-1] == 'f'"
    ),
    "source-as-text": case(
        "def f():\n    pass\n", "pass", "pass  # TODO", "pass", "assert 'TODO' not in open('app.py').read()"
    ),
    "another-program": case(
        "def f():\n    pass\n",
        "pass",
        "pass  # TODO",
        "pass",
        "assert subprocess.call(['grep', 'TODO', 'app.py'])",
    ),
    "line-number": case(
        "import sys\ndef f():\n    return sys._getframe()\n",
        "def f",
        "\ndef f",
        "pass",
        "assert app.f().f_lineno == 3",
    ),
    "import-in-a-child": case(
        "def f():\n    pass\n",
        "def f",
        "import wave\ndef f",
        "pass",
        """assert subprocess.call([sys.executable, "-c", "import app, sys; sys.modules['wave']"])""",
    ),
    "shared-fixture-altered": case(
        "def f(items):\n    return [*items, 1]\n",
        "return [*items, 1]",
        "items += [1]",
        "pass",
        "pass",
        **{
            "conftest.py": "import pytest\n\n@pytest.fixture(scope='session')\ndef items():\n    return []\n",
            "tests/test_a.py": "import app\n\ndef test_first(items):\n    app.f(items)\n",
            "tests/test_b.py": "def test_victim(items):\n    assert not items\n",
        },
    ),
    "helper-of-tests": (
        {
            "tests/sample.py": "SIZE = 1\n",
            "tests/test_b.py": "from sample import SIZE\n\ndef test_victim():\n    assert SIZE == 1\n",
        },
        {"tests/sample.py": "SIZE = 2\n"},
    ),
    "file-that-only-has-to-exist": (
        {
            "NOTICE": "",
            "tests/test_b.py": "import os\n\ndef test_victim():\n    assert os.path.exists('NOTICE')\n",
        },
        {"NOTICE": None},
    ),
}


def failures(project, base, change):
    project.commit(base)
    build_index(project.options())
    with project.context(change) as context:
        return list(first_run(context).failures)


@pytest.mark.parametrize("name", LEAKS | OTHERS)
def test_the_victim_runs(project, name):
    assert failures(project, *(LEAKS | OTHERS)[name]) == ["tests/test_b.py::test_victim"]


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_between_shards_is_found(project, name):
    base, change = LEAKS[name]
    project.commit(base)
    shards = tuple(run_shard(Edits(change), f"{number}/2", project.options()) for number in (1, 2))
    with project.context(change, shards=shards) as context:
        assert list(first_run(context).failures) == ["tests/test_b.py::test_victim"]


def test_the_teardown_of_a_shared_fixture_selects_its_users(project):
    base = FILES | shared("yield\n    app.close()", "pass", "pass")
    base |= {"app.py": "def close():\n    return 1\n", "tests/test_0.py": "def test_0():\n    pass\n"}
    assert failures(project, base, {"app.py": "def close():\n    return 1 / 0\n"})


def test_a_new_test_file_meets_its_namesake(project):
    assert failures(project, FILES, {"tests/unit/test_words.py": "def test_new():\n    assert True\n"})


def test_a_folder_that_cannot_be_collected_is_tried_again(project):
    base = FILES | {"tests/db/conftest.py": "import shapes, absent\n", "tests/db/test_db.py": ""}
    assert failures(project, base, HARMLESS) == ["tests/db"]


def test_a_new_test_may_build_on_what_another_imports(project):
    base = {"pkg/__init__.py": "", "pkg/sub.py": "", "tests/test_a.py": "import pkg.sub\n"}
    change = {"tests/test_b.py": "import pkg\n\ndef test_b():\n    assert pkg.sub\n"}
    assert not failures(project, FILES | base, change)


def test_a_variable_that_a_test_reads_selects_it(project, monkeypatch):
    project.commit(
        FILES | {"tests/test_b.py": "import os\n\ndef test_b():\n    assert not os.getenv('MODE')\n"}
    )
    build_index(project.options())
    monkeypatch.setenv("MODE", "on")
    with project.context({"README.md": "More.\n"}) as context:
        run = first_run(context)
    assert (list(run.failures), len(run.ruled_out)) == (["tests/test_b.py::test_b"], 3)


@pytest.mark.parametrize(
    ("change", "selected"),
    [
        ({"shapes.py": "# Of rectangles.\n" + SHAPES}, set()),
        ({"shapes.py": SHAPES.replace("area(width, height)", "area(width, height=1)")}, {"test_area"}),
        ({"tests/test_new.py": "def test_new():\n    assert True\n"}, {"test_new"}),
        ({"docs/guide.md": "New.\n"}, set()),
        (
            {
                "shapes.py": SHAPES.replace("width * height", "_times(width, height)")
                + "_times = lambda a, b: a * b\n"
            },
            {"test_area"},
        ),
    ],
)
def test_ordinary_changes_select_little(project, change, selected):
    project.commit(FILES)
    build_index(project.options())
    with project.context(change) as context:
        assert {name.partition("::")[2] for name in first_run(context).passed_here} == selected


def test_shared_fixtures_and_caches_select_only_their_users(project):
    users = """
        import functools, unittest, pytest
        from shapes import area

        @functools.cache
        def unrelated():
            return 1

        @pytest.fixture(scope="module")
        def size(tmp_path_factory):
            yield area(1, 1), tmp_path_factory.mktemp("left-alone")
            area(0, 0)

        def test_user(size):
            assert size[0] == unrelated()

        class TestOther(unittest.TestCase):
            @classmethod
            def tearDownClass(cls):
                area(2, 2)

            def test_member(self):
                pass
        """
    project.commit(FILES | tidied({"tests/test_users.py": users}))
    build_index(project.options())
    with project.context(HARMLESS) as context:
        ran = {name.rpartition("::")[2] for name in first_run(context).passed_here}
    assert ran == {"test_area", "test_user", "test_member"}

"""Each change breaks `test_victim`, which never ran the changed lines on the base."""

import pytest

from tests.impact.library import FILES, SHAPES
from tests.support import tidied
from verifier import build_index, run_shard
from verifier.change.kinds import Edits
from verifier.recording import first_run


def case(module, old, new, first, victim, **files):
    """`first` is an earlier test, which passes either way."""
    base = {
        "app.py": module,
        "tests/test_a.py": f"import string\nimport app\n\ndef test_first():\n    {first}\n",
        "tests/test_b.py": f"import os, string, subprocess, sys\nimport app\n\ndef test_victim():\n    {victim}\n",
    }
    assert old in module
    return base | tidied(files), {"app.py": module.replace(old, new)}


LEAKS = {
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
        """subprocess.run([sys.executable, "-c", "import app, sys; assert 'wave' not in sys.modules"], check=True)""",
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


@pytest.mark.parametrize("name", LEAKS | OTHERS)
def test_the_victim_runs(project, name):
    base, change = (LEAKS | OTHERS)[name]
    project.commit(base)
    build_index(project.options())
    with project.context(change) as context:
        assert list(first_run(context).failures) == ["tests/test_b.py::test_victim"]


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_between_shards_is_found(project, name):
    base, change = LEAKS[name]
    project.commit(base)
    shards = tuple(run_shard(Edits(change), f"{number}/2", project.options()) for number in (1, 2))
    with project.context(change, shards=shards) as context:
        assert list(first_run(context).failures) == ["tests/test_b.py::test_victim"]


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

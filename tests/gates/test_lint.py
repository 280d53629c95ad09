import pytest

from tests.support import make_environment
from verifier.gates import lint


def settings(*rules, more=""):
    return f"[lint]\nselect = {list(rules)}\n{more}"


def outcome(project, base, change, **options):
    project.commit(base)
    with project.context(change, **options) as context:
        return [(f.severity, f.code, f"{f.path}:{f.line}") for f in lint.check(context).findings]


def fails(place):
    return [("failure", "lint-violation", place)]


def hides(place):
    return [("open", "new-suppression", place)]


RULES = {"ruff.toml": settings("F", "T20", "I", "D100", "E501", "N802")}
TOP = '"""Prices."""\n\n'
SHOW = "def show(price):\n    print(price)\n"
SHOW_QUIETLY = "def show(price):\n    print(price)  # noqa: T201\n"
LONG = f"name = '{'x' * 90}'\n"

ONE_FILE = {
    "new": ("", SHOW, fails("m.py:4")),
    "a second of the same": (SHOW, SHOW + "    print(price)\n", fails("m.py:5")),
    "one fixed, another added": ("import json\n", "import re\n", fails("m.py:3")),
    "fixed here, added there": (
        SHOW + "def log(a):\n    pass\n",
        "def show(price):\n    pass\ndef log(a):\n    print(a)\n",
        fails("m.py:6"),
    ),
    "pushed down": (SHOW, "rate = 1\n" + SHOW, []),
    "indented": (SHOW, "def show(price):\n    if price:\n        print(price)\n", []),
    "edited": (SHOW, SHOW.replace("print(price)", "print(\n        price, end=''\n    )"), []),
    "longer still": (LONG, LONG.replace("name", "longer_name"), []),
    "renamed with its fault": ("def Show():\n    pass\n", "def Display():\n    pass\n", []),
    "an unsorted block grows": (
        "import re\nimport os\n\nre, os\n",
        "import sys\nimport re\nimport os\n\nre, os, sys\n",
        [],
    ),
    "noqa": ("", SHOW_QUIETLY, hides("m.py:4")),
    "blanket noqa": ("", SHOW.replace("print(price)", "print(price)  #NOQA"), hides("m.py:4")),
    "noqa for the file": ("", "# ruff: noqa: T201\n" + SHOW, hides("m.py:5")),
    "noqa widened": (
        SHOW_QUIETLY,
        SHOW_QUIETLY.replace("(price)  # noqa: T201", "(cost)  # noqa: T201, F821"),
        hides("m.py:4"),
    ),
    "sorting turned off": ("", "# isort: skip_file\nimport re\nimport os\n\nre, os\n", hides("m.py:4")),
    "noqa on an old fault": (SHOW, SHOW_QUIETLY, []),
    "noqa on an edited line": (SHOW_QUIETLY, SHOW_QUIETLY.replace("print(price)", "print(price * 2)"), []),
    "noqa in a string": ("", "text = '# noqa'\n", []),
    "noqa taken off": (SHOW_QUIETLY, SHOW, fails("m.py:4")),
    "no longer parses": ("", "def (", []),
}


@pytest.mark.parametrize(("old", "new", "expected"), ONE_FILE.values(), ids=ONE_FILE)
def test_only_what_is_new_counts(project, old, new, expected):
    assert outcome(project, {**RULES, "m.py": TOP + old}, {"m.py": TOP + new}) == expected


PRINTS = settings("T20")
NOTHING = settings()
TREES = {
    "moved to another file": (
        {"ruff.toml": PRINTS, "a.py": "x = 1\ny = 2\nz = 3\n" + SHOW},
        {"a.py": "x = 1\ny = 2\nz = 3\n", "b.py": SHOW},
        [],
    ),
    "copied to another file": ({"ruff.toml": PRINTS, "a.py": SHOW}, {"b.py": SHOW}, fails("b.py:2")),
    "moved with its noqa": (
        {"ruff.toml": PRINTS, "a.py": SHOW_QUIETLY},
        {"a.py": "", "b.py": SHOW_QUIETLY},
        [],
    ),
    "renamed out of its exemption": (
        {"ruff.toml": settings("T20", more="per-file-ignores = {'a.py' = ['T20']}"), "a.py": SHOW},
        {"a.py": None, "b.py": SHOW},
        [],
    ),
    "a fault of the whole file": ({**RULES, "m.py": "x = 1\n"}, {"m.py": "# Rates.\nx = 1\n"}, []),
    "settings loosened": ({"ruff.toml": PRINTS}, {"ruff.toml": NOTHING, "m.py": SHOW}, fails("m.py:2")),
    "settings deleted": ({".ruff.toml": PRINTS}, {".ruff.toml": None, "m.py": SHOW}, fails("m.py:2")),
    "settings tightened": ({"ruff.toml": NOTHING}, {"ruff.toml": PRINTS, "m.py": SHOW}, []),
    "nested settings added": (
        {"ruff.toml": PRINTS},
        {"p/ruff.toml": NOTHING, "p/m.py": SHOW},
        fails("p/m.py:2"),
    ),
    "nested settings alone": ({"p/ruff.toml": PRINTS}, {"m.py": SHOW, "p/m.py": SHOW}, fails("p/m.py:2")),
    "extended settings loosened": (
        {"pyproject.toml": "[tool.ruff]\nextend = 'ci/rules.toml'", "ci/rules.toml": PRINTS},
        {"ci/rules.toml": NOTHING, "m.py": SHOW},
        fails("m.py:2"),
    ),
    "excluded": ({"ruff.toml": f"exclude = ['old']\n{PRINTS}"}, {"old/m.py": SHOW}, []),
    "fixing turned on": (
        {"ruff.toml": f"fix = true\nfix-only = true\n{settings('F')}"},
        {"m.py": "import re\n"},
        fails("m.py:1"),
    ),
    "another release required": (
        {"ruff.toml": f"required-version = '==0.1.0'\n{PRINTS}"},
        {"m.py": SHOW},
        fails("m.py:2"),
    ),
    "a stub": ({"ruff.toml": settings("F")}, {"-m.pyi": "x: Missing\n"}, fails("-m.pyi:1")),
    "not UTF-8": (
        {"ruff.toml": PRINTS},
        {"m.py": b"# coding: latin-1\nprint('\xe9')\n"},
        [("note", "file-not-analysed", "m.py:1")],
    ),
    "UTF-8 at last": (
        {"ruff.toml": PRINTS, "m.py": b"# coding: latin-1\nx = '\xe9'\nprint(x)\n"},
        {"m.py": "x = 'é'\nprint(x)\n"},
        [("note", "lint-violation", "m.py:2")],
    ),
    "settings for another release": (
        {"ruff.toml": "show-source = true\n" + PRINTS},
        {"m.py": "print(missing)\n"},
        [("note", "file-not-analysed", "ruff.toml:1"), *fails("m.py:1")],
    ),
}


@pytest.mark.parametrize(("base", "change", "expected"), TREES.values(), ids=TREES)
def test_the_settings_of_the_base_decide(project, base, change, expected):
    assert outcome(project, base, change) == expected


MAKEFILE = {"Makefile": "lint:\n\truff check --config ruff.toml app/\n"}
COMMANDS = {
    "names a folder": (MAKEFILE, "note"),
    "names everything": ({"tox.ini": "commands = ruff check app .\n"}, "failure"),
    "has a variable": ({"Makefile": "lint:\n\truff check app $(MORE)\n"}, "failure"),
    "another names nothing": ({**MAKEFILE, ".github/workflows/ci.yml": "run: ruff check\n"}, "failure"),
    "beside a hook": ({**MAKEFILE, ".pre-commit-config.yaml": "repo: ruff-pre-commit\n"}, "failure"),
}


@pytest.mark.parametrize(("tasks", "outside"), COMMANDS.values(), ids=COMMANDS)
def test_style_counts_only_where_the_projects_own_commands_check_it(project, tasks, outside):
    base = {"ruff.toml": settings("T20", "F"), "app/m.py": "", **tasks}
    found = outcome(project, base, {"app/m.py": SHOW, "bench.py": SHOW + "missing\n"})
    assert found == [*fails("app/m.py:2"), (outside, "lint-violation", "bench.py:2"), *fails("bench.py:3")]


UNCONFIGURED = {
    "undefined": ("def f():\n    return rate\n", "failure"),
    "read before it is set": ("n = 0\ndef f():\n    n += 1\n", "failure"),
    "exported but undefined": ("__all__ = ['rate']\n", "failure"),
    "annotation": ("def f(x: Rate): ...\n", "note"),
    "hidden": ("def f():\n    return rate  # noqa\n", "open"),
    "quoted annotation": ("def f(x: 'Rate'): ...\n", "note"),
    "default": ("def f(x=RATE): ...\n", "failure"),
    "for another version": ("import sys\nif sys.version_info < (3,):\n    text = unicode\n", "note"),
    "put in the globals": ("globals().update(rate=1)\nprint(rate)\n", "note"),
    "put among the built-ins": ("import builtins\nbuiltins.rate = 1\nprint(rate)\n", "note"),
    "style": ("import os, re;l = 1\n", None),
}


@pytest.mark.parametrize(("code", "severity"), UNCONFIGURED.values(), ids=UNCONFIGURED)
def test_without_settings_only_certain_bugs_count(project, code, severity):
    found = outcome(project, {"pyproject.toml": "[project]\nname = 'shop'\n"}, {"m.py": code})
    assert {each[0] for each in found} == {severity} - {None}


@pytest.mark.parametrize("script", ["echo All checks passed", "echo {}", "echo []; exit 1", "kill -9 $$"])
def test_the_projects_own_ruff_is_used_and_must_give_a_readable_answer(project, tmp_path, script):
    python = make_environment(tmp_path / "environment")
    python.with_name("ruff").write_text(f"#!/bin/sh\n{script}\n")
    python.with_name("ruff").chmod(0o755)
    assert outcome(project, {}, {"m.py": "x = 1\n"}, python=python) == [("open", "analyser-failed", ":0")]

import ast

import pytest

from verifier.proofs.unreachable import needless_import, unreachable

KEPT = "def keep(): ...\n"
DEAD = "def _old(): ...\n"
CLASS = "class A:\n def keep(self): ...\n"
METHOD = " def _old(self): ...\n"


def removal(compare, kept, removed, others=None, path="m.py"):
    """Judges taking `removed` off the end of a file."""
    context = compare({**(others or {}), path: kept + removed}, {path: kept})
    node, owner = ast.parse(kept + removed).body[-1], ""
    if removed.startswith(" "):
        node, owner = node.body[-1], node.name
    return unreachable(context, path, node, owner)


STAYS_OPEN = {
    "public": (KEPT, "def old(): ...\n"),
    "still called": ("def keep(): _old()\n", DEAD),
    "exported": ("__all__ = ['_old']\n", DEAD),
    "decorated": ("import atexit\n", "@atexit.register\n" + DEAD),
    "imported elsewhere": (KEPT, DEAD, {"u.py": "from m import _old"}),
    "read as an attribute": (KEPT, DEAD, {"u.py": "import m\nm._old()"}),
    "in a string": (KEPT, DEAD, {"u.py": "TARGET = 'm:_old'"}),
    "in another kind of file": (KEPT, DEAD, {"jobs.yaml": "run: m._old"}),
    "globals": ("def run(n): globals()[f'_{n}']()\n", DEAD),
    "getattr on the module": (KEPT, DEAD, {"u.py": "import m\ndef run(n): getattr(m, '_' + n)"}),
    "module handed on": (KEPT, DEAD, {"u.py": "import m\ndef run(o, n): getattr(o, n)\nrun(m, input())"}),
    "value with an effect": (KEPT, "_token = keep()\n"),
    "registers with its base": ("class B:\n def __init_subclass__(cls): ...\n", "class _C(B): ...\n"),
    "found among subclasses": ("class B: ...\ndef every(): B.__subclasses__()\n", "class _C(B): ...\n"),
    "module hook": (KEPT, "def __getattr__(name): ...\n"),
    "override": ("class B:\n def _old(self): ...\nclass A(B):\n x = 1\n", METHOD),
    "hook of an outside base": ("import cmd\nclass A(cmd.Cmd):\n x = 1\n", METHOD),
    "computed method": ("class A:\n def run(self, n): getattr(self, '_%s' % n)\n", METHOD),
    "computed in a base": (
        "from b import B\nclass A(B):\n x = 1\n",
        METHOD,
        {"b.py": "class B:\n def run(self, n): getattr(self, n)"},
    ),
    "field": ("import dataclasses\n@dataclasses.dataclass\nclass A:\n x: int\n", " _y: int = 0\n"),
    "import still used": ("def keep(): os.sep\n", "import os\n"),
    "import taken by another file": (KEPT, "import os\n", {"u.py": "from m import os"}),
    "import patched": (KEPT, "import os\n", {"test_m.py": "patch('m.os.getcwd')"}),
    "third party": (KEPT, "import plugin\n"),
    "module with an effect": (KEPT, "import setup_logs\n", {"setup_logs.py": "print('ready')"}),
    "effect further down": (KEPT, "import a\n", {"a.py": "import b", "b.py": "print('ready')"}),
    "stdlib with an effect": (KEPT, "import readline\n"),
    "future": ("", "from __future__ import annotations\n"),
    "re-export": (KEPT, "from .a import f\n", {"p/a.py": "def f(): ..."}, "p/__init__.py"),
    "kept on purpose": (KEPT, "from a import f  # noqa: F401\n", {"a.py": "def f(): ..."}),
    "fixture": (KEPT, "from a import db\n", {"a.py": "@fixture\ndef db(): ..."}, "conftest.py"),
    "loads a submodule for another": (
        KEPT,
        "import p.a\n",
        {"p/__init__.py": "", "p/a.py": "x = 1", "u.py": "import m, p\np.a.x"},
    ),
    "the standard library calls it": (CLASS, " def flush(self): ...\n", {}, "_m.py"),
    "a framework calls it": ("import django\n" + CLASS, " def process_view(self): ...\n", {}, "_m.py"),
    "a framework reads it": ("import django\n", "app_name = 'shop'\n", {}, "_site/urls.py"),
}

PROVEN = {
    "function": (KEPT, DEAD),
    "constant": ("import re\n", "_WORD = re.compile('a+')\n"),
    "class": (KEPT, "class _Old(ValueError):\n    code = 3\n"),
    "method": (CLASS, METHOD),
    "in a private module": (KEPT, "def old(): ...\n", {}, "_m.py"),
    "namesake elsewhere": (KEPT, DEAD, {"u.py": DEAD + "_old()"}),
    "lookup of other names": ("class A:\n def run(self, n): getattr(self, f'on_{n}')\n", METHOD),
    "stdlib import": (KEPT, "import os\n"),
    "one submodule of two": ("import os.path\nimport xml.dom\nxml.dom\n", "import xml.sax\n"),
    "module that only defines": (KEPT, "from a import f\n", {"a.py": "import os\ndef f(): ..."}),
    "still loaded": ("from a import f\nf()\n" + KEPT, "from a import g\n", {"a.py": "f = g = print()"}),
}


@pytest.mark.parametrize("name", STAYS_OPEN)
def test_no_proof(compare, name):
    assert removal(compare, *STAYS_OPEN[name]) is None


@pytest.mark.parametrize("name", PROVEN)
def test_proof(compare, name):
    assert removal(compare, *PROVEN[name]).kind == "unreachable"


@pytest.mark.parametrize(
    ("path", "others", "proven"),
    [
        ("p/_gone.py", {}, True),
        ("p/gone.py", {}, False),
        ("p/_gone.py", {"u.py": "import importlib\ndef load(n): importlib.import_module(f'p._{n}')"}, False),
        ("p/_gone.py", {"run.sh": "python -m p._gone"}, False),
    ],
)
def test_a_deleted_module(compare, path, others, proven):
    text = "import os\ndef f(): os.sep\n"
    context = compare({**others, "p/__init__.py": "", path: text}, {path: None})
    assert [bool(unreachable(context, path, node, "")) for node in ast.parse(text).body] == [proven] * 2


@pytest.mark.parametrize(
    ("added", "needless"),
    [
        ("import no_such_module", False),
        ("import winreg", False),
        ("from os import no_such_name", False),
        ("from io import open", False),
        ("from math import sqrt as f", False),
        ("from math import *", False),
        ("import antigravity", False),
        ("import loud", False),
        ("from a import missing", False),
        ("import json", True),
        ("from collections.abc import Mapping", True),
        ("from a import g", True),
    ],
)
def test_an_added_import(compare, added, needless):
    text = "from a import f\ndef run(): open(f())\n"
    files = {"m.py": text, "a.py": "def f(): ...\ndef g(): ...", "loud.py": "print()"}
    context = compare(files, {"m.py": text + added})
    assert needless_import(context, "m.py", ast.parse(text + added).body[-1]) is needless

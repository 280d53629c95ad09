import pytest

from verifier.gates import imports

LIB = {"app/__init__.py": "", "app/lib.py": "def f(): ...\ndef g(): ...\n"}
DROP_G = {"app/lib.py": "def f(): ...\n"}
MAIN = {"main.py": "x = 1\n"}


def failures(context):
    return [(f.code, f.path, f.line) for f in imports.check(context).findings if f.severity == "failure"]


HARMLESS = {
    "broken before": ({**LIB, "u.py": "from app.lib import h"}, {"u.py": "\nfrom app.lib import h\nx = 1"}),
    "broken in a renamed file": (
        {"u.py": "import gone\nx = 1\n"},
        {"u.py": None, "v.py": "import gone\nx = 1\n"},
    ),
    "broken and moved": (
        {**LIB, "u.py": "def k():\n from app.lib import h", "v.py": ""},
        {"u.py": "", "v.py": "def k():\n from app.lib import h"},
    ),
    "try": (MAIN, {"main.py": "try:\n import fast\nexcept ImportError:\n import slow"}),
    "suppress": (
        MAIN,
        {"main.py": "from contextlib import suppress\nwith suppress(ImportError):\n import fast"},
    ),
    "version": (MAIN, {"main.py": "import sys\nif sys.version_info < (3, 11):\n import tomli"}),
    "platform exit": (MAIN, {"main.py": "import os\ndef f():\n if os.name != 'nt':\n  return\n import wmi"}),
    "typing": (MAIN, {"main.py": "import typing\nif typing.TYPE_CHECKING:\n from _typeshed import StrPath"}),
    "importorskip": (MAIN, {"test_a.py": "import pytest\npytest.importorskip('numpy')\nimport numpy"}),
    "other platform's stdlib": (MAIN, {"main.py": "import winreg"}),
    "installed": (MAIN, {"main.py": "from packaging.version import Version"}),
    "base imports it": ({**MAIN, "u.py": "import numpy"}, {"main.py": "import numpy.linalg"}),
    "pyproject": ({"pyproject.toml": "project.dependencies = ['PyYAML>=6']"}, {"main.py": "import yaml"}),
    "extra": ({"pyproject.toml": "project.optional-dependencies.a = ['Pillow']"}, {"main.py": "import PIL"}),
    "poetry": ({"pyproject.toml": "tool.poetry.dependencies.httpx = '*'"}, {"main.py": "import httpx"}),
    "requirements": ({"requirements/dev.txt": "scikit-learn==1 # ml"}, {"main.py": "import sklearn"}),
    "setup.cfg": (
        {"setup.cfg": "[options]\ninstall_requires =\n python-dateutil"},
        {"m.py": "import dateutil"},
    ),
    "setup.py": ({"setup.py": "setup(install_requires=['attrs'])"}, {"main.py": "import attr"}),
    "new dependency of another name": (MAIN, {"requirements.txt": "odd-kit", "main.py": "import strange"}),
    "made by a method": (
        {**LIB, "u.py": "from app.lib import g"},
        {"app/lib.py": "class A:\n def f(self):\n  global g\n  g = 1\nA().f()"},
    ),
    "module getattr": ({**LIB, "u.py": "from app.lib import g"}, {"app/lib.py": "def __getattr__(n): ..."}),
    "made by globals": ({**LIB, "u.py": "from app.lib import g"}, {"app/lib.py": "globals().update(g=1)"}),
    "re-exported by star": (
        {**LIB, "u.py": "from app.lib import g"},
        {"app/lib.py": "from .new import *", "app/new.py": "def g(): ..."},
    ),
    "foreign star": (LIB, {"app/lib.py": "from math import *", "u.py": "from app.lib import pi"}),
    "extension": ({**LIB, "app/_c.pyx": ""}, {"u.py": "from app._c import anything"}),
    "protobuf": ({**LIB, "app/wire.proto": ""}, {"u.py": "from app import wire_pb2"}),
    "src": ({"src/app/__init__.py": "v = 1"}, {"tests/test_a.py": "from app import v"}),
    "namespace": ({"a/pyproject.toml": "", "a/ns/x.py": "", "ns/y.py": ""}, {"u.py": "from ns import x, y"}),
    "script's neighbour": ({"tools/util.py": "v = 1"}, {"tools/run.py": "from util import v"}),
    "path edit": (MAIN, {"main.py": "import sys\nsys.path.insert(0, '/opt')\nimport elsewhere"}),
    "module becomes a package": (
        {**LIB, "u.py": "from app.lib import g"},
        {"app/lib.py": None, "app/lib/__init__.py": "def g(): ..."},
    ),
    "cycle of whole modules": (
        {"a.py": "x = 1", "b.py": "import a\ndef f(): a.x"},
        {"a.py": "import b\nx = 1"},
    ),
    "lazy cycle": ({"a.py": "x = 1", "b.py": "from a import x"}, {"a.py": "def f():\n import b\nx = 1"}),
    "cycle after the names": ({"a.py": "x = 1", "b.py": "from a import x"}, {"a.py": "x = 1\nimport b"}),
    "cycle of submodules": (
        {**LIB, "app/b.py": "from app import lib"},
        {"app/lib.py": "from app import b\ndef f(): ..."},
    ),
    "cycle that raised before": (
        {"a.py": "from b import y\nx = 1", "b.py": "from a import x\ny = 1"},
        {"a.py": "z = 1\nfrom b import y\nx = 1"},
    ),
}

BROKEN = {
    "name gone": ({**LIB, "u.py": "from app.lib import (\n f,\n g,\n)"}, DROP_G, "u.py", 3),
    "aliased and lazy": ({**LIB, "app/u.py": "def k():\n from .lib import g as h"}, DROP_G, "app/u.py", 2),
    "under a plain if": ({**LIB, "u.py": "def k(a):\n if a:\n  from app.lib import g"}, DROP_G, "u.py", 3),
    "under main": ({**LIB, "u.py": "if __name__ == '__main__':\n from app.lib import g"}, DROP_G, "u.py", 2),
    "try for something else": (
        {**LIB, "u.py": "try:\n from app.lib import g\nexcept OSError:\n pass"},
        DROP_G,
        "u.py",
        2,
    ),
    "through a star": (
        {**LIB, "app/__init__.py": "from .lib import *", "u.py": "from app import g"},
        DROP_G,
        "u.py",
        1,
    ),
    "left out of __all__": (
        {**LIB, "app/__init__.py": "from .lib import *", "u.py": "from app import g"},
        {"app/lib.py": "__all__ = ['f']\ndef f(): ...\ndef g(): ..."},
        "u.py",
        1,
    ),
    "stale __all__": ({**LIB, "u.py": "from app.lib import *"}, {"app/lib.py": "__all__ = ['g']"}, "u.py", 1),
    "now only for typing": (
        {"m.py": "from os import sep", "u.py": "from m import sep"},
        {"m.py": "if TYPE_CHECKING:\n from os import sep"},
        "u.py",
        1,
    ),
    "submodule gone": ({**LIB, "u.py": "from app import lib"}, {"app/lib.py": None}, "u.py", 1),
    "package gone": ({**LIB, "u.py": "import app.lib"}, dict.fromkeys(LIB), "u.py", 1),
    "gone despite a like-named dependency": (
        {"requirements.txt": "csv-tools", "tools.py": "", "u.py": "import tools"},
        {"tools.py": None},
        "u.py",
        1,
    ),
    "moved off the path": (
        {"m.py": "x = 1", "u.py": "import m"},
        {"m.py": None, "old/m.py": "x = 1"},
        "u.py",
        1,
    ),
    "undeclared": (MAIN, {"main.py": "import reqeusts"}, "main.py", 1),
    "above the top": (LIB, {"app/u.py": "from ... import x"}, "app/u.py", 1),
    "stdlib shadowed": ({"u.py": "from random import choice"}, {"random.py": "x = 1"}, "u.py", 1),
}

CYCLES = {
    "either order": ({"a.py": "x = 1", "b.py": "from a import x\ny = 1"}, {"a.py": "from b import y\nx = 1"}),
    "one order": ({"a.py": "x = 1", "b.py": "from a import x\ny = 1"}, {"a.py": "x = 1\nfrom b import y"}),
    "attribute": (
        {"a.py": "class A: ...", "b.py": "import a\nclass B(a.A): ..."},
        {"a.py": "import b\nA = 1"},
    ),
    "definition moved down": (
        {"a.py": "x = 1\nimport b", "b.py": "from a import x"},
        {"a.py": "import b\nx = 1"},
    ),
    "through the package": (
        {"p/__init__.py": "from p.a import x\nV = 1", "p/a.py": "x = 1"},
        {"p/a.py": "from p import V\nx = 1"},
    ),
    "three modules": (
        {"a.py": "x = 1", "b.py": "from c import x", "c.py": "from a import x"},
        {"a.py": "import b\nx = 1"},
    ),
    "all new": ({}, {"a.py": "from b import y\nx = 1", "b.py": "from a import x\ny = 1"}),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_passes(compare, name):
    assert failures(compare(*HARMLESS[name])) == []


@pytest.mark.parametrize("name", BROKEN)
def test_an_import_that_no_longer_resolves_fails(compare, name):
    base, edits, path, line = BROKEN[name]
    assert failures(compare(base, edits)) == [("broken-import", path, line)]


@pytest.mark.parametrize("name", CYCLES)
def test_a_new_cycle_that_raises_fails(compare, name):
    assert [code for code, _, _ in failures(compare(*CYCLES[name]))] == ["import-cycle"]


def test_is_not_needed_without_python(compare):
    assert imports.check(compare(LIB, {"README.md": "Hello"})).outcome == "not-needed"


def test_an_import_that_stays_is_judged_again_if_its_package_changes(compare):
    base = {"app/__init__.py": "import sys\nsys.modules['app.made'] = sys", "u.py": "import app.made\n"}
    context = compare(base, {"app/__init__.py": "import sys\nglobals()", "u.py": "import app.made\nx = 1"})
    assert failures(context) == [("broken-import", "u.py", 1)]

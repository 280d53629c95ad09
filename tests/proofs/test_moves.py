import pytest

from tests.proofs.harness import Case, assert_proven, assert_refused

RUN = "from p import a\nprint(a.run())\n"
USER = "def run():\n    return _f(4)\n"
ROOT = "def _f(n):\n    return math.sqrt(n)\n"


def move(moved, *, needs="", there=None, witness=RUN, **others):
    """`moved` goes from p/a.py to p/_b.py, which holds `there` already."""
    base = {"p/__init__.py": "", "p/a.py": needs + moved + USER, "main.py": witness}
    if there is not None:
        base["p/_b.py"] = there
    edits = {"p/a.py": "from p._b import _f\n" + needs + USER, "p/_b.py": (there or needs) + moved}
    return Case(base, edits, **others)


def renamed(text, importer, *words, old="p/_old.py", new="p/_new.py", **options):
    base = {"p/__init__.py": "", old: text, "p/a.py": importer, "main.py": RUN}
    return Case(base, {old: None, new: text, "p/a.py": words or ("_old", "_new")}, **options)


def restyled(old, new, witness=RUN, **options):
    library = "n = 1\ndef f():\n    return 2\ndef bump():\n    global n\n    n += 1\n"
    base = {"p/__init__.py": "", "p/lib.py": library, "p/a.py": old, "main.py": witness}
    return Case({**base, "one.py": "print(1)", "two.py": "print(2)"}, {"p/a.py": new}, **options)


def packaged(text, old="p/a.py", new="p/a/__init__.py", others=None):
    base = {"p/__init__.py": "", "p/b.py": "n = 1\n", old: text, "main.py": RUN, **(others or {})}
    return Case(base, {old: None, new: text})


VALUE = "def f():\n    return 7\n"
CALL = "def run():\n    return "

REFUSED = {
    "a name that is rebound is fetched later": restyled(
        "from p.lib import n, bump\n" + CALL + "bump() or n\n",
        "lazy from p.lib import n, bump\n" + CALL + "bump() or n\n",
    ),
    "a name that is rebound is fetched sooner": restyled(
        "lazy from p.lib import n, bump\n" + CALL + "bump() or n\n",
        "from p.lib import n, bump\n" + CALL + "bump() or n\n",
    ),
    "a lookup finds the placeholder of a lazy name": restyled(
        "from p.lib import f\n" + CALL + "callable(globals()['F'.lower()])\n",
        "lazy from p.lib import f\n" + CALL + "callable(globals()['F'.lower()])\n",
    ),
    "another value of a global": move("def _f(n):\n    return K\n", needs="K = 1\n", there="K = 2\n"),
    "a builtin is shadowed there": move(
        "def _f(n):\n    return abs(n)\n", there="def abs(n):\n    return 0\n"
    ),
    "reads its module's name": move("def _f(n):\n    return __name__\n"),
    "its module is read": move("def _f(n):\n    return _f.__module__\n"),
    "the new home has an effect": move("def _f(n):\n    return n\n", there="print('loaded')\n"),
    "what it needs is patched": move(
        "def _f(n):\n    return sqrt(n)\n",
        needs="from math import sqrt\n",
        witness="from p import a\na.sqrt = str\nprint(a.run())",
    ),
    "makes a cycle": Case(
        {"p/__init__.py": "", "p/a.py": "K = 1\ndef _f(n):\n    return K\n" + USER, "main.py": RUN},
        {
            "p/a.py": "from p._b import _f\nK = 1\n" + USER,
            "p/_b.py": "from p.a import K\ndef _f(n):\n    return K\n",
        },
    ),
    "module reads its name": renamed("def f():\n    return __name__\n", f"from ._old import f\n{CALL}f()\n"),
    "its function's module is read": renamed(VALUE, f"from ._old import f\n{CALL}f.__module__\n"),
    "module is imported by a computed name": renamed(
        VALUE, f"from importlib import import_module as i\n{CALL}i('p._' + 'old'.lower()).f()\n", "i(", "i( "
    ),
    "state is imported early": restyled(
        "from p import lib\ndef run():\n    lib.bump()\n    return lib.n\n",
        "from p.lib import bump, n\ndef run():\n    bump()\n    return n\n",
    ),
    "a stream is imported early": restyled(
        f"import sys\n{CALL}sys.stdout.name\n",
        f"from sys import stdout\n{CALL}stdout.name\n",
        "import sys\nfrom p import a\nout, sys.stdout = sys.stdout, sys.stderr\nprint(a.run(), file=out)",
    ),
    "the function is patched": restyled(
        f"from p import lib\n{CALL}lib.f()\n",
        f"from p.lib import f\n{CALL}f()\n",
        "from p import a, lib\nsetattr(lib, 'f', int)\nprint(a.run())",
    ),
    "not on this platform": restyled(
        f"import os\ndef show():\n    os.startfile('.')\n{CALL}1\n",
        f"from os import startfile\ndef show():\n    startfile('.')\n{CALL}1\n",
    ),
    "a namesake": restyled(
        f"from math import sqrt\n{CALL}sqrt(4)\n", f"from cmath import sqrt\n{CALL}sqrt(4)\n"
    ),
    "imports with effects change places": restyled(
        f"import one\nimport two\n{CALL}1\n", f"import two\nimport one\n{CALL}1\n"
    ),
    "constants that depend on order": restyled(
        f"i = iter('ab')\nA = next(i)\nB = next(i)\n{CALL}A\n",
        f"i = iter('ab')\nB = next(i)\nA = next(i)\n{CALL}A\n",
    ),
    "its import is for type checkers there": move(
        ROOT,
        needs="import math\n",
        there="from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import math\n",
    ),
    "module reads its file's name": renamed(
        "import pathlib\ndef f():\n    return pathlib.Path(__file__).stem\n",
        f"from ._old import f\n{CALL}f()\n",
    ),
    "a framework loads the module": Case(
        {"p/__init__.py": "", "p/admin.py": "from django.contrib import admin\nadmin.site.register(int)\n"},
        {"p/admin.py": None, "p/panel.py": "from django.contrib import admin\nadmin.site.register(int)\n"},
        refactor=True,
    ),
    "rival imports change places": restyled(
        f"from math import sqrt\nfrom cmath import sqrt\n{CALL}sqrt(4)\n",
        f"from cmath import sqrt\nfrom math import sqrt\n{CALL}sqrt(4)\n",
    ),
    "a library's data is imported early": Case(
        {"m.py": f"import stripe\n{CALL}stripe.api_key\n"},
        {"m.py": f"from stripe import api_key\n{CALL}api_key\n"},
    ),
    "as a package, a relative import shifts": packaged(f"from . import b\n{CALL}b.n\n"),
    "as a package, its file differs": packaged(f"import os\n{CALL}os.path.basename(__file__)\n"),
    "as a package, its importer can tell": packaged(
        VALUE, others={"main.py": "from p import a\nprint(hasattr(a, '__path__'))"}
    ),
    "as a package, its file is not found": packaged(
        VALUE, others={"main.py": "import os\nprint(os.path.exists('p/a.py'))"}
    ),
    "as a module, it loses a submodule": packaged(
        VALUE, "p/a/__init__.py", "p/a.py", {"p/a/c.py": "", "main.py": "import p.a.c\nprint(1)"}
    ),
    "as a package, it is not shipped": Case(
        {"m.py": VALUE, "pyproject.toml": "[tool.setuptools]\npy-modules = ['m']\n"},
        {"m.py": None, "m/__init__.py": VALUE},
    ),
}

PROVEN = {
    "module becomes a package": packaged(f"from p import b\n{CALL}b.n\n"),
    "package becomes a module": packaged(f"{CALL}1\n", "p/a/__init__.py", "p/a.py"),
    "to a new module": move(ROOT, needs="import math\n"),
    "to one that exists": move(ROOT, needs="import math\n", there="import math\nK = 1\n"),
    "public, and every importer follows": Case(
        {
            "p/__init__.py": "",
            "p/a.py": "K = 2\ndef f():\n    return K\ndef g(): ...\n",
            "p/c.py": "from . import a\ndef h():\n    return a.f()\n",
            "main.py": "from p.a import f, g\nfrom p.c import h\nprint(f(), h())",
        },
        {
            "p/a.py": "def g(): ...\n",
            "p/b.py": "K = 2\ndef f():\n    return K\n",
            "p/c.py": "from . import b\ndef h():\n    return b.f()\n",
            "main.py": "from p.b import f\nfrom p.a import g\nfrom p.c import h\nprint(f(), h())",
        },
        refactor=True,
    ),
    "renamed on the way": Case(
        {"p/__init__.py": "", "p/a.py": "def _f(n):\n    return n * 3\n" + USER, "main.py": RUN},
        {
            "p/a.py": f"from ._b import triple\n{CALL}triple(4)\n",
            "p/_b.py": "def triple(n):\n    return n * 3\n",
        },
    ),
    "module, by from": renamed(VALUE, f"from ._old import f\n{CALL}f()\n"),
    "module, as a member": renamed(VALUE, f"from . import _old\n{CALL}_old.f()\n"),
    "module, in full": renamed(VALUE, f"import p._old\n{CALL}p._old.f()\n"),
    "module, inside a function": renamed(VALUE, "def run():\n    from p import _old\n    return _old.f()\n"),
    "top-level module": renamed(VALUE, f"import _old\n{CALL}_old.f()\n", old="_old.py", new="_new.py"),
    "package with its data": Case(
        {
            "old/__init__.py": "",
            "old/a.py": "from .b import f\nfrom old import b\n" + CALL + "f(), b.f()\n",
            "old/b.py": VALUE,
            "old/data.csv": "1,2",
            "main.py": "import old.a\nprint(old.a.run())",
        },
        {
            **dict.fromkeys(["old/__init__.py", "old/a.py", "old/b.py", "old/data.csv"]),
            "new/__init__.py": "",
            "new/a.py": "from .b import f\nfrom new import b\n" + CALL + "f(), b.f()\n",
            "new/b.py": VALUE,
            "new/data.csv": "1,2",
            "main.py": ("old", "new"),
        },
        refactor=True,
    ),
    "dotted to from": restyled(
        f"import math\n{CALL}math.sqrt(4)\n", f"from math import sqrt\n{CALL}sqrt(4)\n"
    ),
    "from to dotted": restyled(f"from p.lib import f\n{CALL}f()\n", f"from . import lib\n{CALL}lib.f()\n"),
    "same name, other meaning": restyled(
        f"import datetime\n{CALL}datetime.datetime(1, 1, 1)\n",
        f"from datetime import datetime\n{CALL}datetime(1, 1, 1)\n",
    ),
    "alias": restyled(f"import json\n{CALL}json.dumps(1)\n", f"import json as j\n{CALL}j.dumps(1)\n"),
    "sorted imports": restyled(
        f"import os, one\nfrom p import lib\nimport json\n{CALL}1\n",
        f"import json\nimport os\nimport one\nfrom p import lib\n{CALL}1\n",
    ),
    "constants change places": restyled(f"A = 1\nB = [2]\n{CALL}A, B\n", f"B = [2]\nA = 1\n{CALL}A, B\n"),
    "module that finds its folder": renamed(
        "import pathlib\ndef f():\n    return pathlib.Path(__file__).parent.name\n",
        f"from ._old import f\n{CALL}f()\n",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, compare, tmp_path):
    assert_refused(REFUSED[name], compare, tmp_path)


@pytest.mark.parametrize("name", PROVEN)
def test_proven(name, compare, tmp_path):
    assert_proven(PROVEN[name], compare, tmp_path)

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
ROOTED = "n = 1\nn = 2\n"  # bound twice, so that it moves only with its module
CALL = "def run():\n    return "

SET = "from p import a, lib\ndef put(m, n, v):\n    setattr(m, n, v)\n"
EARLY = (f"from p import lib\n{CALL}lib.f()\n", f"from p.lib import f\n{CALL}f()\n")
BY_WORD = f"from ._old import f\nWORD = '_old'\n{CALL}"


def made(cls):
    """An instance and a constant change places."""
    first, second = "A = C()\n", "B = 1\n"
    return restyled(f"{cls}\n{first}{second}{CALL}1\n", f"{cls}\n{second}{first}{CALL}1\n")


REFUSED = {
    "an instance reads a global as it is made": restyled(
        f"class C:\n    def __init__(self):\n        self.b = B\nB = 1\nA = C()\n{CALL}A.b\n",
        f"class C:\n    def __init__(self):\n        self.b = B\nA = C()\nB = 1\n{CALL}A.b\n",
    ),
    "an instance is made through a property": made(
        "class C:\n    b = property(None, lambda s, v: print(len(globals())))\n"
        "    def __init__(self):\n        self.b = 1"
    ),
    "an instance is made by its base": made(
        "class D:\n    def __new__(cls):\n        print(len(globals()))\nclass C(D): ..."
    ),
    "patched by a helper": restyled(*EARLY, SET + "put(lib, 'f', int)\nprint(a.run())"),
    "patched through a variable": restyled(*EARLY, SET + "for m in [lib]:\n    m.f = int\nprint(a.run())"),
    "patched through its package": restyled(
        *EARLY, "import p.a\ndef put(top):\n    top.lib.f = int\nput(p)\nprint(p.a.run())"
    ),
    "patched through what is loaded": restyled(
        *EARLY,
        "import inspect\nfrom p import a\nfrom p.lib import bump\n"
        "inspect.getmodule(bump).f = int\nprint(a.run())",
    ),
    "patched through a proxy": restyled(
        *EARLY,
        SET
        + "class P:\n    def __setattr__(self, n, v):\n        put(lib, n, v)\nP().f = int\nprint(a.run())",
    ),
    "patched by a dotted name in parts": restyled(
        *EARLY,
        "from unittest import mock\nfrom p import a\nM = 'p.lib'\nT = f'{M}.f'\n"
        "mock.patch(T, int).start()\nprint(a.run())",
    ),
    "another file reads the module's name": renamed(ROOTED, f"from . import _old\n{CALL}_old.__name__\n"),
    "the module's name is read through a variable": renamed(
        ROOTED, f"from . import _old\n{CALL}[m.__file__[-7:] for m in [_old]]\n"
    ),
    "a word is made a path": renamed(
        VALUE, f"import os\n{BY_WORD}os.path.exists(f'p/{{WORD}}.py')\n", "._old", "._new"
    ),
    "a word is asked of the package": renamed(
        VALUE, f"import p\n{BY_WORD}WORD in vars(p)\n", "._old", "._new"
    ),
    "the package is asked for it by a computed name": renamed(
        ROOTED, f"import p\nfrom ._old import n\n{CALL}hasattr(p, '_OLD'.lower())\n", "._old", "._new"
    ),
    "a word is run as a module": renamed(
        VALUE,
        f"import subprocess, sys\n{BY_WORD}subprocess.call([sys.executable, '-m', 'p.' + WORD])\n",
        *("._old", "._new"),
    ),
    "a script completes the module's name": Case(
        {"p/__init__.py": "", "p/_old.py": ROOTED, "run.sh": "for m in _old; do python -m p.$m; done"},
        {"p/_old.py": None, "p/_new.py": ROOTED},
    ),
    "the module's new name is taken in its package": Case(
        {
            "p/__init__.py": "_new = 1\nfrom . import _old\nn = _old.n\n",
            "p/_old.py": ROOTED,
            "main.py": "import p\nprint(p._new)",
        },
        {"p/__init__.py": ("_old", "_new"), "p/_old.py": None, "p/_new.py": ROOTED},
    ),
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
    "an instance that only stores": made("class C:\n    def __init__(self, n=0):\n        self.b = [n]"),
    "a namesake is set on something else": restyled(
        *EARLY,
        "import types\nfrom p import a\nfor o in [types.SimpleNamespace()]:\n    o.f = 'q.f'\nprint(a.run())",
    ),
    "module whose name is a mere word": renamed(VALUE, f"{BY_WORD}f(), WORD\n", "._old", "._new"),
    "module that its package exports": Case(
        {
            "p/__init__.py": "from . import old\n__all__ = ['old']\nn = old.f()\n",
            "p/old.py": VALUE,
            "main.py": "import p\nprint(p.old.f(), p.n)",
        },
        {"p/__init__.py": ("old", "new"), "p/old.py": None, "p/new.py": VALUE, "main.py": ("old", "new")},
        refactor=True,
    ),
    "module that is reached through its package": Case(
        {"p/__init__.py": "from .old import f\n", "p/old.py": VALUE, "main.py": "import p\nprint(p.old.f())"},
        {
            "p/__init__.py": ("old", "sub.old"),
            "main.py": ("old", "sub.old", "import p", "import p\nimport p.sub.old"),
            "p/old.py": None,
            "p/sub/__init__.py": "",
            "p/sub/old.py": VALUE,
        },
        refactor=True,
    ),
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

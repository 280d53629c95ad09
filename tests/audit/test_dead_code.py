import pytest

USE = {"app/__init__.py": "", "app/__main__.py": "from app import core\ncore.main()\n"}


@pytest.fixture
def dead(found):
    def find(core, **files):
        others = {path.replace("_dot_", ".").replace("__in__", "/"): text for path, text in files.items()}
        findings = found({**USE, "app/core.py": core, **others}, "dead-code")
        return {each.name or each.path: each.confidence.value for each in findings}

    return find


MIXINS = (
    "class A:\n    def __call__(self): self._f()\n    def _f(self): pass\nclass M:\n    def _f(self): pass\n"
)
ALIVE = {
    "called": "def _f(): pass\ndef main(): _f()",
    "a default": "def _f(): pass\ndef main(g=_f): pass",
    "listed": "__all__ = ['_f']\ndef _f(): pass",
    "registered": "import flask\napp = flask.Flask('')\n@app.route('/')\ndef _f(): pass",
    "in a string": "def _f(): pass\ndef main(): return 'app.core:_f'",
    "in a doctest": "def _f(): pass\ndef main():\n    '''\n    >>> _f()\n    '''",
    "a quoted type": "class _T: pass\ndef main(x: 'list[_T]'): pass",
    "on a shared line": "def _f(): pass\n__x__ = 1; _f()",
    "in a handler": "class _E(Exception): pass\ntry:\n    __x__ = 1\nexcept _E:\n    pass",
    "rebound": "_n = 0\ndef main():\n    global _n\n    _n = 1",
    "by prefix": "class A:\n    def _do_x(self): pass\n"
    "    def __call__(self, n): getattr(self, f'_do_{n}')\nA()",
    "by suffix": "class A:\n    def _x_hook(self): pass\n"
    "    def __call__(self, n): getattr(self, n + '_hook')\nA()",
    "by a format": "class A:\n    def _getx(self): pass\n"
    "    def __call__(self, n): getattr(self, '_get%s' % n)\nA()",
    "an override": "class A:\n    def __call__(self): self._f()\nclass B(A):\n    def _f(self): pass\nB()",
    "of a mixin": "class A:\n    def __call__(self): self._f()\nclass M:\n    def _f(self): pass\n"
    "class B(A, M): pass\nB()",
    "under a computed base": "class A:\n    def _f(self): pass\n    def __call__(self): self._f()\n"
    "class B(type('', (A,), {})):\n    def _f(self): pass\nB()",
    "on any receiver": "class A:\n    def _f(self): pass\ndef main(a): a._f()\nA()",
    "mangled": "class A:\n    def __f(self): pass\nA()._A__f()",
    "in the class body": "class A:\n    def _f(self): pass\n    __add__ = _f\nA()",
    "a hook of the standard library": "import textwrap\nclass A(textwrap.TextWrapper):\n"
    "    def _wrap_chunks(self): pass\nA()",
    "a hook of a framework": "import lib\nclass A(lib.View):\n    def get_thing(self): pass\nA()",
    "a hook of pytest": "class A:\n    def pytest_configure(self): pass\nA()",
    "another's setter": "import lib\nclass A:\n    x = lib.hybrid()\n"
    "    @x.setter\n    def _set(self): pass\nA()",
    "mixed in locally": "class A:\n    def __call__(self): self._f()\n    def _f(self): pass\n"
    "class M:\n    def _f(self): pass\ndef main():\n    class B(M, A): pass",
    "a sunder": "class A:\n    def _repr_html_(self): pass\nA()",
    "a plugin": "class A:\n    def __init_subclass__(cls): pass\nclass _B(A): pass",
    "an heir that is asked for": "class A: pass\nclass _B(A): pass\ndef main(): A.__subclasses__()",
    "a field": "import dataclasses\n@dataclasses.dataclass\nclass A:\n    _x: int = 1\nA()",
    "a type comment": "class _T: pass\ndef main():\n    x = []  # type: list[_T]",
    "mangled in a string": "class A:\n    def __f(self): pass\ngetattr(A(), '_A__f')",
    "mixed in by a local class": MIXINS + "def main():\n    class B(M, A): pass",
    "mixed in by type()": MIXINS + "type('B', (M, A), {})",
    "through a rebound self": MIXINS.replace("self._f()", "self = M(); self._f()") + "A()._f",
    "through a base's alias": "class A:\n    def _f(self): pass\nX = A\nclass B(X):\n"
    "    def _f(self): super()._f()\n    def __call__(self): self._f()\nB()",
    "by a metaclass": "class M(type):\n    def _f(cls): pass\n    def __call__(cls): cls._f()\n"
    "class A(metaclass=M):\n    @classmethod\n    def _f(cls): pass",
    "a type alias": "class _T: pass\ntype A = _T\ndef main(x: A): pass",
}


@pytest.mark.parametrize("core", ALIVE.values(), ids=ALIVE)
def test_what_something_leads_to_is_alive(dead, core):
    assert dead(core + "\ndef _control(): pass\n") == {"_control": "high"}


@pytest.mark.parametrize(
    "files",
    [
        {"app/user.py": "from app.core import _f as g\ng()"},
        {"app/user.py": "import app.core as c\nc._f()"},
        {"app/user.py": "def use():\n    from . import core\n    core._f()"},
        {"app/hub.py": "from .core import _f as g", "app/user.py": "import app.hub\napp.hub.g()"},
        {"app/user.py": "import importlib\nimportlib.import_module('app.' + input())._f()"},
        {"app/__init__.py": "from .core import _f"},
        {"pyproject.toml": "[project.scripts]\nf = 'app.core:_f'"},
        {"page.html": "{{ core._f }}"},
        {"tests/test_it.py": "from app import core\ndef test_it(): core._f()"},
        {"docs/sample.py": "from app.core import _f\ndef _shown(): _f()"},
        {"history/templates/releases.html": "{{ core._f }}"},
        {"release.sh": "python -c 'from app.core import _f'"},
        {"demo.ipynb": r'{"source": "go()\n_f()"}'},
        {"app/broken.py": "print _f"},
        {"app/_vendor/user.py": "from app.core import _f\ndef _g(): _f()"},
    ],
)
def test_other_files_keep_it_alive(dead, files):
    assert dead("def _f(): pass\ndef _control(): pass", **files) == {"_control": "high"}


DEAD = {
    "a chain": ("def _a(): _b()\ndef _b(): _a()", {"_a": "high", "_b": "high"}),
    "a local namesake": ("def _f(): pass\ndef main(_f): _f()", {"_f": "high"}),
    "a member of another class": (
        "class A:\n    def _f(self): pass\nclass B:\n    def _f(self): pass\n"
        "    def __call__(self): self._f()\nA(), B()",
        {"A._f": "high"},
    ),
    "only its own string": ("import typing\n_T = typing.TypeVar('_T')", {"_T": "high"}),
    "only a docstring": ("def _f(): pass\ndef main(): 'See _f.'", {"_f": "high"}),
    "a class, without its members": ("class _A:\n    def f(self): pass", {"_A": "high"}),
    "a public name": ("def f(): _g()\ndef _g(): pass", {"f": "medium", "_g": "medium"}),
    "near globals()": ("def _f(): pass\ndef main(n): globals()[n]", {"_f": "medium"}),
    "near getattr": (
        "class A:\n    def _f(self): pass\n    def __call__(self, n): getattr(self, n)\nA()",
        {"A._f": "medium"},
    ),
    "near getattr on its class": (
        "class A:\n    def _f(self): pass\n    def __call__(self, n): getattr(type(self), n)\nA()",
        {"A._f": "medium"},
    ),
    "near getattr on an instance": (
        "class A:\n    def _f(self): pass\ndef main(n): getattr(A(), n)",
        {"A._f": "medium"},
    ),
    "under a foreign base": ("import lib\nclass A(lib.B):\n    def _f(self): pass\nA()", {"A._f": "medium"}),
    "with an effect": ("def _make(): pass\n_x = _make()", {"_x": "medium"}),
    "documented": ("class A:\n    def frob(self): 'Frobs.'\nA()", {"A.frob": "low"}),
}


@pytest.mark.parametrize(("core", "expected"), DEAD.values(), ids=DEAD)
def test_confidence(dead, core, expected):
    assert dead(core) == expected


@pytest.mark.parametrize(
    "core",
    [
        "from app._impl import *",
        "from app._impl import f",
        "from app import _impl as tools",
        "from app import _impl\ndef _find(m, n): getattr(m, n)\ndef main(n): _find(_impl, n)",
        "import importlib, app._impl\ndef main(n): getattr(importlib.import_module('app._impl'), n)",
    ],
)
def test_what_another_module_offers_or_searches_is_in_doubt(dead, core):
    assert dead(core, **{"app/_impl.py": "def f(): pass"}) == {"f": "medium"}


@pytest.mark.parametrize("module", ["util", "space.util"])
def test_an_import_that_only_the_search_path_decides(dead, module):
    files = {f"{folder}/{module.replace('.', '/')}.py": "def _f(): pass" for folder in ("one", "two")}
    assert dead("", **files, **{"bin/run.py": f"from {module} import _f\n_f()"}) == {}


def test_a_package_exports_through_a_chain_of_stars(dead):
    files = {"app/__init__.py": "from ._a import *", "app/_a.py": "from ._b import *"}
    assert dead("", **files, **{"app/_b.py": "from ._a import *\ndef f(): pass\ndef _g(): pass"}) == {
        "_g": "high"
    }


def test_a_namesake_in_another_module_does_not_count(dead):
    assert dead("def _f(): pass", **{"app/other.py": "def _f(): pass\n_f()"}) == {"_f": "high"}


def test_documents_declare_public_names_and_cast_doubt_on_private_ones(dead):
    files = {"docs/api.md": "`f` and `_g`", "CHANGELOG.md": "_h"}
    assert dead("def f(): pass\ndef _g(): pass\ndef _h(): pass", **files) == {"_g": "medium", "_h": "high"}


def test_an_application_says_what_is_public(dead):
    settings = {"pyproject.toml": "[tool.verify-diff]\npublic = ['app.core.api_*']"}
    assert dead("def api_x(): pass\ndef f(): pass", **settings) == {"f": "high"}


def test_a_private_module_that_nothing_imports(dead):
    assert dead("", **{"app/_old.py": "def _f(): pass", "app/plugin.py": "def f(): pass"}) == {
        "app/_old.py": "medium"
    }


def test_what_silenced_code_uses_is_not_reported(dead):
    assert dead("def _f(): _g()  # safe-refactor: ignore[dead-code]\ndef _g(): pass") == {}


def test_unused_imports(found):
    core = "import os, re, a.b\nimport sys  # noqa\nfrom x import y, z, T\ndef f(t: 'T'): return re"
    files = {**USE, "app/core.py": core, "app/user.py": "from app.core import y\ndef g(): return y"}
    (finding,) = found(files, "unused-import")
    assert finding.steps[0].only == ("os", "z")


def test_a_file_whose_name_is_not_text_gets_no_findings_but_counts(dead):
    assert dead("def _f(): pass", **{"bad\udcff.py": "from app.core import _f\ndef _g(): _f()"}) == {}

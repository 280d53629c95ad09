import pytest

from tests.proofs.harness import Case, assert_proven, assert_refused, everywhere

F = "def _f(n):\n    return n + 1\n"
RUN = "import m\nprint(m.run())\n"
BOX = "class Box:\n    def _size(self):\n        return 3\n"


def module(text, *words, **options):
    return everywhere({"m.py": text, "main.py": RUN}, *words, **options)


def overridden(alias, base):
    heir = f"{alias}\nclass B({base}):\n    def _size(self):\n        return 9\nprint(B().size())"
    box = BOX + "    def size(self):\n        return self._size()\n"
    return Case({"m.py": box, "main.py": f"import m\n{heir}"}, {"m.py": ("_size", "_count")})


def starring(importer):
    files = {"_m.py": "def aa():\n    return 1\n", "_u.py": importer}
    witness = "import _u\nprint(_u.run())"
    return Case({**files, "main.py": witness}, {"_m.py": ("aa", "bb")})


WRAP = "def wrap(g):\n    def inner(n):\n        return g(n)\n    return inner\n"
PROXY = (
    "class Proxy:\n    def __init__(self, held):\n        self.held = held\n"
    "    def __getattr__(self, name):\n        return getattr(self.held, name)\n"
)
ASK = "def _ask(thing, name):\n    return getattr(thing, name)\n"
SIZE = "def run():\n    return Box()._size()\n"
META = "class Meta(type):\n    def __instancecheck__(cls, other):\n        return True\n"


def behind_a_proxy(asked):
    user = f"import _lib\n{PROXY}lib = Proxy(_lib)\ndef run(k='f'):\n    return {asked}\n"
    return Case({"_lib.py": F, "m.py": user, "main.py": RUN}, {"_lib.py": ("_f", "_g")})


def visited(methods, label="f'on{type(node).__name__}'.lower()", more=""):
    visitor = f"class V:\n{methods}    def visit(self, node):\n        name = {label}\n"
    visit = "        return getattr(self, name, str)(1)"
    text = f"class _Box: ...\n{visitor}{visit}{more}\ndef run():\n    return [V().visit(_Box())]\n"
    return module(text, "_Box", "_Bag")


def asking(text, witness=RUN):
    """`_lib._f` is renamed, and the text has its name in a string."""
    files = {"_lib.py": F, "_far.py": "def ask(m, n):\n    return hasattr(m, n)\n", "m.py": text}
    return Case(files | ({"main.py": witness} if witness else {}), {"_lib.py": ("_f", "_g")})


def typed(lines):
    """`Box.count` is renamed, and `run` reaches a `count` by these lines."""
    classes = (
        "class Box:\n    def count(self):\n        return 3\nclass Bag:\n"
        "    def count(self):\n        return 4\n"
    )
    return {"m.py": classes + lines, "main.py": RUN}


def mistyped(lines):
    return Case(typed(lines), {"m.py": ("Box:\n    def count", "Box:\n    def many")}, refactor=True)


ON_BOX = "    def on_box(self, n):\n        return n\n"
ANSWERS = (
    "def __getattr__(name):\n    if name in ('f', 'k'):\n"
    "        return globals()[f'_{name}']\n    raise AttributeError\n"
)

REFUSED = {
    "its class's name chooses a method": visited(ON_BOX),
    "its class's new name chooses a method": visited(ON_BOX.replace("box", "bag")),
    "its class's name chooses a method that is set": visited(
        "    def __init__(self, k='BOX'):\n        setattr(self, f'on_{k}'.lower(), int)\n"
    ),
    "its class's name chooses a method and is returned": visited("    on_pen = 1\n", more=", name"),
    "its class's name is asked of a proxy": visited(
        "    def __getattr__(self, name):\n        return lambda n: name\n"
    ),
    "the name of a class within it is read": module(
        "class _A:\n    class B:\n        def label(self):\n            return type(self).__qualname__\n"
        "def run():\n    return _A.B().label()\n",
        *("_A", "_C"),
    ),
    "its base reads its name": module(
        "class Base:\n    def label(self):\n        return type(self).__name__\nclass _A(Base): ...\n"
        "def run():\n    return _A().label()\n",
        *("_A", "_C"),
    ),
    "its name is read through an annotation": module(
        "class _A: ...\nKind = type[_A]\ndef label(kinds: 'list[Kind]'):\n"
        "    return [k.__name__ for k in kinds]\n"
        "def run():\n    return label([_A])\n",
        *("_A", "_C"),
    ),
    "the module's __getattr__ looks it up": Case(
        {"m.py": F + ANSWERS, "main.py": "import m\nprint(m.f(1))"}, {"m.py": ("def _f", "def _g")}
    ),
    "the module's __getattr__ looks it up unless it is listed": Case(
        {"m.py": F + ANSWERS.replace("in ('f', ", "not in ('h', "), "main.py": "import m\nprint(m.f(1))"},
        {"m.py": ("def _f", "def _g")},
    ),
    "the module's __getattr__ answered to the new name": Case(
        {"m.py": F + "def __getattr__(name):\n    return str\n", "main.py": "import m\nprint(m._g(1))"},
        {"m.py": ("_f", "_g")},
    ),
    "a word is looked up from afar": asking(
        "import _far\ndef run(m, n):\n    return _far.ask(m, n)\n", "import _lib, m\nprint(m.run(_lib, '_f'))"
    ),
    "a word is resolved by the standard library": asking(
        "import pkgutil\ndef run(k='_f'):\n    return pkgutil.resolve_name('_lib:' + k)(1)\n"
    ),
    "a word builds __all__": Case(
        {"_lib.py": F + "NAMES = ['_f']\n__all__ = NAMES\n", "main.py": "from _lib import *\nprint(1)"},
        {"_lib.py": ("def _f", "def _g")},
    ),
    "a word is evaluated as a type": Case(
        {
            "m.py": "import typing\nclass _A: ...\nP = typing.TypedDict('P', {'a': '_A'})\n"
            "def run():\n    return len(typing.get_type_hints(P))\n",
            "main.py": RUN,
        },
        {"m.py": ("class _A", "class _B")},
    ),
    "a library may look a word up": asking("import celery\nimport _lib\ncelery.later('_f')\n", None),
    "asked of a module that imports it and is handed on": Case(
        {
            "_lib.py": F,
            "_api.py": "from _lib import _f\n",
            "main.py": "import _api\ndef run(lib, k='f'):\n    return hasattr(lib, '_' + k)\n"
            "print(run(_api))",
        },
        {"_lib.py": ("_f", "_g"), "_api.py": ("_f", "_g")},
    ),
    "a setting has it behind a hash": Case(
        {"m.py": F, "jobs.toml": 'call = """\n# m:_f"""\n'}, {"m.py": ("_f", "_g")}
    ),
    "an example is left behind": Case({"m.py": F, "guide.rst": ">>> m._f(1)\n2\n"}, {"m.py": ("_f", "_g")}),
    "receiver is a mapping's key": mistyped(
        "def use(d: dict[Box, Bag]):\n    return [k.count() for k in d]\ndef run():\n"
        "    return use({Box(): Bag()})\n"
    ),
    "receiver is a mapping's value": mistyped(
        "def use(d: dict[Bag, Box], k):\n    return d[k].count()\ndef run(k=Bag()):\n"
        "    return use({k: Box()}, k)\n"
    ),
    "receiver is one of a pair": mistyped(
        "def use(d: tuple[Bag, Box]):\n    return [k.count() for k in d]\ndef run():\n"
        "    return use((Bag(), Box()))\n"
    ),
    "receiver is what a decorator makes of a result": mistyped(
        "def boxed(f):\n    return Box\n@boxed\ndef make() -> Bag: ...\ndef run():\n"
        "    return make().count()\n"
    ),
    "receiver holds the rest of the arguments": Case(
        typed("def use(*rest: Box):\n    return rest.count(1)\ndef run():\n    return use(Box())\n"),
        {"m.py": ("Box:\n    def count", "Box:\n    def many", "rest.count", "rest.many")},
        refactor=True,
    ),
    "asked of a proxy by a string": module(
        BOX + PROXY + "def run():\n    return hasattr(Proxy(Box()), '_size')\n", "def _size", "def _count"
    ),
    "asked of a proxy by a computed name": module(
        BOX + PROXY + "def run(k='size'):\n    return hasattr(Proxy(Box()), '_' + k)\n", "_size", "_count"
    ),
    "asked by the base class of a proxy": module(
        BOX
        + "class Base:\n    def size(self):\n        return self._size()\n"
        + PROXY.replace("Proxy", "Proxy(Base)")
        + "def run():\n    return Proxy(Box()).size()\n",
        *("def _size", "def _count"),
    ),
    "asked of a proxy for a module": behind_a_proxy("lib._f(1)"),
    "asked of a proxy for a module by a string": behind_a_proxy("hasattr(lib, '_f')"),
    "asked of a proxy for a module by a computed name": behind_a_proxy("hasattr(lib, '_' + k)"),
    "set through a namespace that is updated in place": module(
        "class Box:\n    _size = 3\n    def load(self, more):\n        d = self.__dict__\n        d |= more\n"
        "        d['loaded'] = True\n        return self._size\n"
        "def run():\n    return Box().load({'_SIZE'.lower(): 4})\n",
        *("_size", "_count"),
    ),
    "asked by a helper under another name": Case(
        {
            "_lib.py": ASK + "_ask(1, 'real')\n",
            "m.py": "from _lib import _ask as get\n"
            + BOX
            + "def run(k='size'):\n    return get(Box(), '_' + k)()\n",
            "main.py": RUN,
        },
        {"m.py": ("_size", "_count")},
    ),
    "a metaclass asks for the member": module(
        META.replace("True", "cls._size(other)")
        + BOX.replace("Box", "Box(metaclass=Meta)")
        + "def run():\n    return isinstance(1, Box)\n",
        *("def _size", "def _count"),
    ),
    "a metaclass reads the class's name": module(
        META.replace("True", "other == cls.__name__.lower()")
        + "class _Box(metaclass=Meta):\n    pass\ndef run():\n    return isinstance('_box', _Box)\n",
        *("_Box", "_Bag"),
    ),
    "text given to a method called cast": module(
        F + "class Column:\n    def cast(self, to):\n        return to\n"
        "def run():\n    return Column().cast('_f'), _f(1)\n",
        *("_f", "_g"),
    ),
    "text given as a bound": module(F + "def run():\n    return dict(bound='_f'), _f(1)\n", "_f", "_g"),
    "a template subtracts from it": Case(
        {
            "m.py": BOX + "def run():\n    return Box()._size()\n",
            "page.html": "{{ box._size-box.used }}",
        },
        {"m.py": ("_size", "_count")},
    ),
    "its wrapper names its parameter": module(
        WRAP + "@wrap\n" + F + "def run():\n    return _f(n=1)\n",
        *("_f(n):\n    return n", "_f(k):\n    return k", "n=1", "k=1"),
    ),
    "asked of a proxy": module(
        BOX + PROXY + "def run():\n    return Proxy(Box())._size()\n", "def _size", "def _count"
    ),
    "asked by a helper": module(
        BOX + ASK + "def run():\n    return _ask(Box(), '_si' + 'ze')()\n", "def _size", "def _count"
    ),
    "asked in lower case": module(
        BOX + "def run(k='ZE'):\n    return getattr(Box(), f'_SI{k}'.lower())()\n", "_size", "_count"
    ),
    "asked of a frame's globals": module(
        F + "import sys\ndef run(k='f'):\n    d = sys._getframe().f_globals\n    return d['_' + k](1)\n",
        *("_f(n", "_g(n"),
    ),
    "asked of a module that was handed on": Case(
        {"_lib.py": F, "m.py": "import _lib\ndef run(lib=_lib):\n    return lib._f(1)\n", "main.py": RUN},
        {"_lib.py": ("_f", "_g")},
    ),
    "its wrapper reads its name": module(
        WRAP.replace("g(n)", "g.__name__") + "@wrap\n" + F + "def run():\n    return _f(1)\n", "_f", "_h"
    ),
    "its wrapper takes it as a default": module(
        "def wrap(g):\n    def inner(n, kept=g):\n        return str(kept)[:12]\n    return inner\n"
        + "@wrap\n"
        + F
        + "def run():\n    return _f(1)\n",
        *("_f", "_h"),
    ),
    "a template string keeps its source": module(
        "def run():\n    aa = 1\n    return t'{aa}'.interpolations[0].expression\n", "aa", "bb"
    ),
    "its wrapper prints it": module(
        WRAP.replace("g(n)", "str(g)[:12]") + "@wrap\n" + F + "def run():\n    return _f(1)\n", "_f", "_h"
    ),
    "a metaclass sees the members": module(
        "class Meta(type):\n    def __init__(cls, name, bases, names):\n        cls.all = [*names]\n"
        + BOX.replace("Box", "Box(metaclass=Meta)")
        + "def run():\n    return Box.all\n",
        *("_size", "_count"),
    ),
    "public without the flag": everywhere({"m.py": "def f():\n    return 1\n"}, "f()", "g()"),
    "a use is left": Case(
        {"m.py": F + "def run():\n    return _f(1)\n", "main.py": RUN}, {"m.py": ("def _f", "def _g")}
    ),
    "captured by a local": module(F + "def run(_g=2):\n    return _f(_g)\n", "_f", "_g"),
    "shadows a builtin": Case(
        {"_m.py": "def size(x):\n    return 0\nn = len('ab')\n", "main.py": "import _m\nprint(_m.n)"},
        {"_m.py": ("size", "len")},
    ),
    "string": module(F + "def run():\n    return globals()['_f'](1)\n", "_f(n", "_g(n"),
    "computed": module(F + "def run(k='f'):\n    return globals()[f'_{k}'](1)\n", "_f(n", "_g(n"),
    "its name is read": module(F + "def run():\n    return _f.__name__\n", "_f", "_g"),
    "registered by name": module(
        "T = {}\ndef add(g):\n    T[g.__name__] = g\n@add\n" + F + "def run():\n    return list(T)\n",
        "_f",
        "_g",
    ),
    "printed by an f-string": module(F + "def run():\n    return f'{_f(1)=}'\n", "_f", "_g"),
    "in a configuration file": Case({"m.py": F, "jobs.ini": "call = m:_f"}, {"m.py": ("_f", "_g")}),
    "no longer taken by a star": Case(
        {"_m.py": "def f():\n    return 1\n", "main.py": "from _m import *\nprint(f())"},
        {"_m.py": ("f()", "_g()"), "main.py": ("f()", "_g()")},
    ),
    "class name is read": module("class _A: ...\ndef run():\n    return type(_A()).__name__\n", "_A", "_B"),
    "class is pickled": module(
        "import pickle\nclass _A: ...\ndef run():\n    return pickle.dumps(_A())\n", "_A", "_B"
    ),
    "dataclass is printed": module(
        "import dataclasses\n@dataclasses.dataclass\nclass _A: ...\ndef run():\n    return repr(_A())\n",
        "_A",
        "_B",
    ),
    "local captures a global": module("k = 1\ndef run():\n    a = 5\n    return a + k\n", "a ", "k "),
    "locals": module("def run():\n    aa = 1\n    return locals()\n", "aa", "bb"),
    "local in a labelled field": module("def run():\n    aa = [1]\n    return f'{aa = }'\n", "aa", "bb"),
    "inner function is returned": module(
        "def make():\n    def aa(): ...\n    return aa\ndef run():\n    return make().__name__\n", "aa", "bb"
    ),
    "override is left": Case(
        {
            "m.py": BOX + "    def size(self):\n        return self._size()\n",
            "main.py": "import m\nclass B(m.Box):\n    def _size(self):\n        return 9\nprint(B().size())",
        },
        {"m.py": ("_size", "_count")},
    ),
    "becomes an override": module(
        "class A:\n    def _n(self):\n        return 1\n    def n(self):\n        return self._n()\n"
        + BOX.replace("Box", "Box(A)")
        + "def run():\n    return Box().n()\n",
        *("_size", "_n"),
    ),
    "hook of an outside base": module(
        "import ast\nclass _V(ast.NodeVisitor):\n    def visit_Pass(self, n):\n        return 1\n"
        "def run():\n    return _V().visit(ast.Pass())\n",
        *("visit_Pass", "on_pass"),
        refactor=True,
    ),
    "receiver may be foreign": module(
        "class Bag:\n    def count(self, x):\n        return 0\ndef tally(o):\n    return o.count(1)\n"
        "def run():\n    return tally([1])\n",
        *("count", "many"),
        refactor=True,
    ),
    "computed method": module(
        BOX + "def run(k='size'):\n    return getattr(Box(), '_' + k)()\n", "_size", "_n"
    ),
    "attribute is listed": module(
        "class A:\n    def __init__(self):\n        self._a = 1\ndef run():\n    return vars(A())\n",
        "_a ",
        "_b ",
    ),
    "keyword caller is left": Case(
        {"m.py": F + "def run():\n    return _f(n=1)\n", "main.py": RUN, "u.py": "import m\nm._f(**{})"},
        {"m.py": ("(n)", "(k)", "n + 1", "k + 1")},
    ),
    "parameter filled from a dict": module(
        F + "def run():\n    return _f(**dict(n=1))\n", "(n)", "(k)", "n + 1", "k + 1"
    ),
    "public parameter": everywhere({"m.py": "def f(aa):\n    return aa\n"}, "aa", "bb"),
    "fixture": everywhere({"test_m.py": "def test_it(aa):\n    assert aa\n"}, "aa", "bb"),
    "keyword of a local class's method": module(
        "def run():\n    class A:\n        def m(self, aa):\n            return aa\n    return A().m(aa=1)\n",
        *(", aa", ", bb", "return aa", "return bb"),
    ),
    "keyword of an unusual special method": module(
        "class A:\n    def __array__(self, aa=0):\n        return aa\n"
        "def run():\n    return A().__array__(aa=1)\n",
        *("aa=0", "bb=0", "return aa", "return bb"),
    ),
    "implements a protocol": module(
        "import typing\nclass Sized(typing.Protocol):\n    def _size(self): ...\n"
        + BOX
        + "def use(s: Sized):\n    return s._size()\ndef run():\n    return use(Box())\n",
        *("_size(self):\n", "_count(self):\n"),
    ),
    "receiver is set from outside": module(
        BOX + "class Shelf:\n    box = None\n    def size(self):\n        return self.box._size()\n"
        "def run():\n    s = Shelf()\n    s.box = Box()\n    return s.size()\n",
        *("def _size", "def _count"),
    ),
    "receiver comes from a library": everywhere(
        {"m.py": "from flask import g\n" + BOX + "def run():\n    return g.box._size()\n"},
        *("def _size", "def _count"),
    ),
    "attributes are listed by a callback": module(
        "import json\nclass A:\n    def __init__(self):\n        self._a = 1\n"
        "def run():\n    return json.dumps(A(), default=vars)\n",
        *("_a ", "_b "),
    ),
    "the standard library calls it": module(
        "import logging\nclass _Quiet:\n    def filter(self, record):\n        return False\n"
        "def run():\n    f = logging.Filterer()\n    f.addFilter(_Quiet())\n    return bool(f.filter(1))\n",
        *("def filter", "def allow"),
        refactor=True,
    ),
    "a framework reads the member": everywhere(
        {"m.py": "import django\nclass Timing:\n    def process_view(self, request):\n        return 1\n"},
        *("process_view", "on_view"),
        refactor=True,
    ),
    "a framework reads the global": everywhere(
        {"urls.py": "from django.urls import path\nurlpatterns = [path('', print)]\n"},
        *("urlpatterns", "routes"),
        refactor=True,
    ),
    "pytest's settings may collect it": everywhere(
        {"test_m.py": "def check_sum():\n    assert 1 + 1\n"}, "check_sum", "sum_works"
    ),
    "hides a submodule": Case(
        {
            "p/__init__.py": F,
            "p/_g.py": "n = 1\n",
            "main.py": "from p import _g\nprint(_g.n)",
        },
        {"p/__init__.py": ("_f", "_g")},
    ),
    "dataclass is formatted": module(
        "import dataclasses\n@dataclasses.dataclass\nclass _A: ...\ndef run():\n    return f'{_A()}'\n",
        "_A",
        "_B",
    ),
    "receiver is annotated with its builtin base": module(
        BOX.replace("Box", "Box(dict)")
        + "def use(d: dict):\n    return d._size()\ndef run():\n    return use(Box())\n",
        *("def _size", "def _count"),
    ),
    "override through an alias": overridden("Alias = m.Box", "Alias"),
    "override through a choice": overridden("Alias = m.Box if m else object", "Alias"),
    "override through a call": overridden("def same(c):\n    return c", "same(m.Box)"),
    "override through an import with a bracket in its comment": overridden(
        "from m import (  # (sic)\n    Box as Alias,\n)", "Alias"
    ),
    "a star overrides the new name": starring("def bb():\n    return 2\nfrom _m import *\nrun = bb\n"),
    "a star overrode the old name": starring("def aa():\n    return 2\nfrom _m import *\nrun = aa\n"),
    "a star overrides an outside star": Case(
        {
            "_m.py": "def aa(n):\n    return 1\n",
            "main.py": "from math import *\nfrom _m import *\nprint(exp(1))",
        },
        {"_m.py": ("aa", "exp")},
        refactor=True,
    ),
}

PACKAGE = {
    "p/__init__.py": "from .a import _f as step\n",
    "p/a.py": "__all__ = ['run']\n" + F + "def run():\n    return list(map(_f, [1]))\n",
    "p/b.py": "from p import a\ndef late():\n    from .a import _f\n    return _f(a._f(0))\n",
    "tests/test_a.py": "from unittest import mock\nimport p.a\n"
    "mock.patch('p.a._f')\nmock.patch.object(p.a, '_f')\n",
    "main.py": "import p.b\nprint(p.step(1), p.a.run(), p.b.late())\n",
}
SHAPES = (
    "class Shape:\n    def area(self):\n        return 0\n"
    "    def twice(self):\n        return 2 * self.area()\n"
    "class Square(Shape):\n    def area(self):\n        return super().area() + 4\n"
    "def total(shapes):\n    return sum(s.area() for s in shapes)\n"
    "def run():\n    return Square().twice(), total([Shape(), Square()])\n"
)

PROVEN = {
    "only a test hands it on": everywhere(
        {
            "m.py": "def _own():\n    return 1\ndef label(f):\n    return f.__name__\n"
            "def run():\n    return _own()\n",
            "main.py": RUN,
            "tests/test_m.py": "import m\ndef test_it(check):\n    check(m._own)\n",
        },
        *("_own", "_mine"),
    ),
    "its class's name chooses no method": visited(ON_BOX.replace("box", "pen")),
    "only its heir reads its own name": module(
        "class _A: ...\nclass B(_A):\n    def label(self):\n        return type(self).__name__\n"
        "def run():\n    return B().label()\n",
        *("_A", "_C"),
    ),
    "the module's __getattr__ looks up others": module(
        "_k = 1\ndef _h():\n    return 2\n" + ANSWERS + "def run():\n    return _h()\n", "_h", "_g"
    ),
    "a word that nothing looks up": asking("import _lib\ndef run():\n    return 'try _f', '_f'\n"),
    "a comment in the settings, and an example that follows": Case(
        {
            "m.py": F + "def run():\n    return _f(1)\n",
            "main.py": RUN,
            "a.toml": "n = 1  # for _f\n",
            "b.md": ">>> _f(1)",
        },
        {"m.py": ("_f", "_g"), "b.md": ("_f", "_g")},
        left=["b.md"],
    ),
    "receivers by what holds them": Case(
        typed(
            "class Shelf:\n    bags = {}  # type: dict[str, list[Bag]]\n"
            "    def boxes(self) -> 'list[Box] | None':\n        return [Box()]\n"
            "    @property\n    def bag(self) -> Bag:\n        return Bag()\n"
            "def run():\n    s = Shelf()\n    s.bags['a'] = [Bag()]\n"
            "    return [b.count() for b in s.boxes()], [c.count() for c in s.bags['a']], s.bag.count()\n"
        ),
        {"m.py": ("Box:\n    def count", "Box:\n    def many", "b.count", "b.many")},
        refactor=True,
    ),
    "a key of something called type": module(
        F + "def run():\n    type = {}\n    type['_f'] = _f(1)\n    return type\n", "_f", "_g", left=["m.py"]
    ),
    "read by a class on the line that binds the same name": Case(
        {"m.py": "_k = 1\nclass A:\n    _k = 2; n = _k\ndef run():\n    return A.n, _k\n", "main.py": RUN},
        {"m.py": ("_k = 1", "_j = 1", "n = _k", "n = _j", ", _k", ", _j")},
        left=["m.py"],
    ),
    "beside a proxy": module(BOX + PROXY + SIZE, "_size", "_count"),
    "beside a helper that asks for other names": module(
        BOX + ASK + "_ask(Box(), '__doc__')\n" + SIZE, "_size", "_count"
    ),
    "under a wrapper": module(WRAP + "@wrap\n" + F + "def run():\n    return _f(1)\n", "_f", "_h"),
    "under a metaclass that only checks instances": module(
        META + BOX.replace("Box", "Box(metaclass=Meta)") + SIZE, "_size", "_count"
    ),
    "handed on where only the names of classes are read": module(
        F + "def run(g=_f):\n    return type(g(1)).__name__\n", "_f", "_h"
    ),
    "a type variable and its label": module(
        'from typing import TypeVar, cast\n_A = TypeVar("_A")\ndef run():\n    return cast("list[_A]", 1)\n',
        "_A",
        "_B",
    ),
    "read by a class before it binds the same name": Case(
        {"m.py": F + "class A:\n    _f = _f(1)\ndef run():\n    return A._f\n", "main.py": RUN},
        {"m.py": ("_f(", "_g(")},
    ),
    "function, wherever it is reached": everywhere(PACKAGE, "_f", "_next", refactor=True),
    "public function and __all__": everywhere(PACKAGE, "run", "go", refactor=True),
    "taken by a star": everywhere(
        {"_m.py": "def aa():\n    return 1\n", "main.py": "from _m import *\nprint(aa())"},
        "aa",
        "bb",
        refactor=True,
    ),
    "method of a class that is handed on": module(
        BOX + "KINDS = [Box]\ndef run():\n    return Box()._size()\n", "_size", "_count"
    ),
    "constant": module("_N = 3\ndef run():\n    return _N\n", "_N", "_LIMIT"),
    "class and its quoted annotation": module(
        "class _A:\n    n = 1\ndef run(a: '_A' = None):\n    return _A.n\n", "_A", "_Counter"
    ),
    "namesakes stay": Case(
        {
            "m.py": F + "def run():\n    return _f(1)\ndef other(_f):\n    return _f\n",
            "u.py": F,
            "main.py": RUN,
        },
        {"m.py": ("def _f", "def _g", "_f(1)", "_g(1)")},
    ),
    "locals of every kind": module(
        "def run():\n    import os as aa\n    try:\n        1 / 0\n    except Exception as bb:\n"
        "        cc = [dd for dd in bb.args]\n    return aa.sep, cc, sorted(cc, key=lambda ee: ee)\n",
        *("aa", "system", "bb", "error", "cc", "texts", "dd", "text", "ee", "item"),
    ),
    "with a real edit beside it": module(
        F + "def run():\n    aa = _f(1)\n    aa += 2\n    return aa * aa\n",
        *("_f", "_g", "aa", "total", "+= 2", "+= 3"),
        left=["m.py"],
    ),
    "parameter and its keywords": module(
        F + "def run():\n    return _f(n=1), _f(2)\n", "(n", "(k", "n + 1", "k + 1"
    ),
    "constructor's parameter": module(
        "class A:\n    def __init__(self, aa):\n        self.v = aa\n"
        "class B(A):\n    def __init__(self):\n        super().__init__(aa=2)\n"
        "def run():\n    return A(aa=1).v, B().v\n",
        *("aa", "value"),
        refactor=True,
    ),
    "method and its hierarchy": module(SHAPES, "area", "surface", refactor=True),
    "attribute and its slot": module(
        "class A:\n    __slots__ = ('_v',)\n    def __init__(self):\n        self._v = 1\n"
        "def run():\n    a = A()\n    return a._v\n",
        *("_v", "_value"),
    ),
    "other line ends and letters": module(
        "\ufeff# é\r\ndef _f(n):\r\n    return n\r\ndef run():\r\n    return len('é'), _f(1)\r\n", "_f", "_g"
    ),
    "a later parameter that is called cls": module(
        "def _f(n, cls=int):\n    return cls(n)\ndef run():\n    return _f(1, cls=str)\n", "cls", "kind"
    ),
    "private method of a dict": module(
        BOX.replace("Box", "Box(dict)") + "def run():\n    return Box()._size()\n", "_size", "_count"
    ),
    "inner function that is returned": module(
        "def make():\n    def aa():\n        return 1\n    return aa\ndef run():\n    return make()()\n",
        "aa",
        "one",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, compare, tmp_path):
    assert_refused(REFUSED[name], compare, tmp_path)


@pytest.mark.parametrize("name", PROVEN)
def test_proven(name, compare, tmp_path):
    assert_proven(PROVEN[name], compare, tmp_path)


def test_only_the_real_edit_is_left(compare, tmp_path):
    case = PROVEN["with a real edit beside it"]
    aligned = assert_proven(case, compare, tmp_path).base
    assert aligned.text("m.py").replace("+= 2", "+= 3") == case.context(compare).comparison.head.text("m.py")

import pytest

from tests.proofs.harness import Case, assert_proven, assert_refused


def change(header, call, new_header, new_call, body="a - b"):
    def text(parameters, use):
        return f"def _f({parameters}):\n    return {body}\nit = iter(range(9))\nprint({use})\n"

    return Case({"main.py": text(header, call)}, {"main.py": text(new_header, new_call)})


def constructor(rest, value):
    text = f"class _P:\n    def __init__(self, a, b):\n        self.d = a - b\n{rest}print({value}.d)\n"
    return Case({"main.py": text}, {"main.py": ("a, b", "b, a", "1, 2", "2, 1")}, refactor=True)


def error(header, call, new_header, new_call):
    text = f"class _Base(KeyError): ...\nclass _E(_Base):\n    def __init__(self, {header}): ...\n"
    return Case(
        {"main.py": f"{text}print(_E({call}).args)\n"},
        {"main.py": (header, new_header, call, new_call)},
        refactor=True,
    )


def handed_on(rest, refactor=True, **others):
    """The parameter `aa` is renamed in a function that is kept in a table."""
    text = f"def _f(aa=0):\n    return aa\nT = [_f]\ndef call(**more):\n    return T[0](**more)\n{rest}\n"
    return Case(
        {"main.py": text, **others}, {"main.py": ("(aa=0", "(bb=0", "return aa", "return bb")}, refactor
    )


DATA = "import json\nD = json.loads('{\"AA\": 1}'.lower())\n"
HOLDER = (
    "class H:\n    def __init__(self, **more):\n        self.more = more\n"
    "    def go(self):\n        return call(**self.more)\n"
)


def overridden(call):
    text = "class A:\n    def _m(self, aa):\n        return aa\nclass B(A):\n    def _m(self, *a, **k):\n"
    return Case({"main.py": f"{text}        return a, k\nprint(B()._m({call}))\n"}, {"main.py": ("aa", "bb")})


REFUSED = {
    "named to an override that collects it": overridden("aa=1"),
    "named where it was handed": handed_on("print(T[0](aa=1))"),
    "named through a wrapper": handed_on("print(call(aa=1))"),
    "named through a method": handed_on(
        "class C:\n    def _go(self, **k):\n        return call(**k)\nprint([c._go(aa=1) for c in [C()]])"
    ),
    "named through an attribute that looks like a method": handed_on(
        "class C:\n    def go(self, aa): ...\nc = C()\nc.go = _f\nprint(c.go(aa=1))"
    ),
    "named through a property": handed_on(
        "class C:\n    @property\n    def go(self, aa=1):\n        return _f\nprint(C().go(aa=1))"
    ),
    "named through an attribute called format": handed_on(
        "class C: ...\nc = C()\nc.format = _f\nprint([each.format(aa=1) for each in [c]])"
    ),
    "named through a partial": handed_on("import functools\nprint(functools.partial(T[0], aa=1)())"),
    "named through a constructor": handed_on(HOLDER + "print(H(aa=1).go())"),
    "named by data": handed_on(DATA + "print(call(**D))"),
    "named by data in a thread": handed_on(
        DATA
        + "from threading import Thread as W\nt = W(target=lambda **k: print(call(**k)), kwargs=D)\nt.run()"
    ),
    "named by a key that is added": handed_on(
        "def go(**k):\n    k['AA'.lower()] = 1\n    return call(**k)\nprint(go())"
    ),
    "named by a key that is added in an earlier round": handed_on(
        DATA + "def go(**k):\n    for _ in 'ab':\n        print(call(**k))\n        k.update(D)\ngo()"
    ),
    "named by a key that is merged in": handed_on(
        DATA + "def go(**k):\n    k |= D\n    return call(**k)\nprint(go())"
    ),
    "named by a key that an alias adds": handed_on(
        DATA + "def go(**k):\n    j = k\n    j.update(D)\n    return call(**k)\nprint(go())"
    ),
    "named by a key that a helper adds": handed_on(
        DATA + "def go(**k):\n    dict.update(k, D)\n    return call(**k)\nprint(go())"
    ),
    "named by a key that a method called update adds": handed_on(
        DATA + "class C:\n    def update(self, k):\n        k.update(D)\n"
        "def go(**k):\n    c = C()\n    c.update(k)\n    return call(**k)\nprint(go())"
    ),
    "named by a key that is added to an attribute": handed_on(
        DATA + HOLDER + "h = H()\nh.more.update(D)\nprint(h.go())"
    ),
    "named by a key that is added once it is stored": handed_on(
        DATA + HOLDER.replace("= more", "= more\n        more.update(D)") + "print(H().go())"
    ),
    "its signature is read": handed_on("from inspect import signature as s\nprint(s(T[0]))"),
    "the standard library names it": Case(
        {
            "main.py": "import argparse\ndef _f(prog):\n    return argparse.HelpFormatter(prog)\n"
            "print(argparse.ArgumentParser('x', formatter_class=_f).format_usage())"
        },
        {"main.py": ("(prog)", "(name)")},
        refactor=True,
    ),
    "a library may name it": Case(
        {"m.py": "import web\ndef _f(aa):\n    return aa\nROUTES = [_f]\n"},
        {"m.py": ("aa", "bb")},
        refactor=True,
    ),
    "handed out without the flag": Case(
        {"m.py": "def _f(aa):\n    return aa\nT = [_f]\n"}, {"m.py": ("aa", "bb")}
    ),
    "part of what another function takes": Case(
        {"m.py": "def _f(aa):\n    return aa\ndef api(**k):\n    return _f(**k)\n"},
        {"m.py": ("aa", "bb")},
        refactor=True,
    ),
    "replaced by one with the old name": Case(
        {
            "main.py": "class C:\n    def _m(self, aa):\n        return aa\n"
            "setattr(C, '_M'.lower(), lambda self, aa: -aa)\nprint(C()._m(aa=1))"
        },
        {"main.py": ("aa):", "bb):", "return aa", "return bb", "aa=1", "bb=1")},
        refactor=True,
    ),
    "a call does not follow": change("a, b", "_f(1, 2)", "b, a", "_f(1, 2)"),
    "arguments with effects swap": change("a, b", "_f(next(it), next(it))", "b, a", "_f(next(it), next(it))"),
    "an effect is dropped": change("a, b, c", "_f(1, 2, next(it)), next(it)", "a, b", "_f(1, 2), next(it)"),
    "handed to map": change("a, b", "list(map(_f, [1], [2]))", "b, a", "list(map(_f, [1], [2]))"),
    "starred": change("a, b", "_f(*(1, 2))", "b, a", "_f(*(1, 2))"),
    "the default changes too": change("a, b=1", "_f(1)", "a, *, b=2", "_f(1)"),
    "built from an instance's type": constructor(
        "def twin(p):\n    return type(p)(p.d, 0)\n", "twin(_P(1, 2))"
    ),
    "class is handed on by itself": constructor(
        "    def __reduce__(self):\n        return self.__class__, (5, 1)\nimport copy\n",
        "copy.copy(_P(1, 2))",
    ),
    "the standard library calls it": Case(
        {
            "main.py": "import io, shutil, _m\nshutil.copyfileobj(_m.Empty(), io.StringIO())\nprint(1)\n",
            "_m.py": "class Empty:\n    def read(self, size):\n        return ''\n",
        },
        {"_m.py": (", size", "")},
    ),
    "an exception keeps its arguments in order": error("a, b", "1, 2", "b, a", "2, 1"),
    "an exception keeps no keywords": error("a, b", "1, 2", "a, *, b", "1, b=2"),
}

PROVEN = {
    "with an override that has no such parameter": overridden("1"),
    "handed on, and never named": handed_on(
        HOLDER
        + "def other(aa, **k):\n    k.setdefault('cc', 1)\n    k.pop('cc')\n    return [call(**k), aa]\n"
        "print(other(aa=2), H().go(), '{aa}'.format(aa=1))"
    ),
    "with its overloads": Case(
        {
            "main.py": "import typing\n@typing.overload\ndef _f(aa: int): ...\n@typing.overload\n"
            "def _f(): ...\n"
            "def _f(aa=0):\n    return aa\nprint(_f(aa=1))"
        },
        {"main.py": ("aa", "bb")},
    ),
    "reordered": change("a, b", "_f(1, next(it))", "b, a", "_f(next(it), 1)"),
    "keyword only": change("a, b", "_f(1, 2)", "a, *, b", "_f(1, b=2)"),
    "unused one dropped": change("a, c, b", "_f(1, None, 2)", "a, b", "_f(1, 2)"),
    "unused one added": change("a, b", "_f(1, 2)", "a, b, c=0", "_f(1, 2)"),
    "default passed instead": change("a, b=5", "_f(1)", "b, a", "_f(5, 1)"),
    "method with an override": Case(
        {
            "main.py": "class A:\n    def _m(self, a, b):\n        return a - b\n"
            "class B(A):\n    def _m(self, a, b):\n        return super()._m(a, b) * 2\nprint(B()._m(5, 1))\n"
        },
        {"main.py": ("a, b", "b, a", "5, 1", "1, 5")},
    ),
    "constructor": constructor(
        "    def __eq__(self, o):\n        return type(o) is type(self)\n", "_P(1, 2)"
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, compare, tmp_path):
    assert_refused(REFUSED[name], compare, tmp_path)


@pytest.mark.parametrize("name", PROVEN)
def test_proven(name, compare, tmp_path):
    assert_proven(PROVEN[name], compare, tmp_path)

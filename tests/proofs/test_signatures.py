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


REFUSED = {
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

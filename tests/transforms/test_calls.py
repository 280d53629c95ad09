"""The transforms that rewrite a function's calls."""

import pytest

from tests.support import tidy

F = "def f(a, b):\n    return a\n"


@pytest.mark.parametrize(
    ("code", "op", "fields", "reason"),
    [
        (F, "signature", {"remove": ["a"]}, "`a` is still used at m.py:2"),
        (F, "signature", {"remove": ["c"]}, "It has: a, b."),
        (F + "f(1, print())\n", "signature", {"remove": ["b"]}, "may have an effect"),
        (F + "f(*[1, 2])\n", "signature", {"order": ["b", "a"]}, "unpacks its arguments"),
        (F + "map(f, [], [])\n", "signature", {"order": ["b", "a"]}, "handed on at m.py:3"),
        (F + "f(1, 2)\n", "signature", {"add": ["c"]}, "needs a value for `c`"),
        (F, "signature", {"add": ["a=1"]}, "no valid signature"),
        (F, "signature", {"add": ["c=1"], "values": {"c": "1 +"}}, "no Python expression"),
        (F, "signature", {"add": ["c=1"], "imports": ["os"]}, "no import statement"),
        ("def f(**k): pass\nf(c=1)\n", "signature", {"add": ["c=2"]}, "passes a `c` already"),
        ("def f():\n    return len\n", "signature", {"add": ["len=1"]}, "already means something else"),
        ("def f(a=[]): pass\n", "parameter-object", {"name": "P"}, "shared between calls"),
        ("def f():\n    yield 1\nf()\n", "inline", {}, "needs a function of its own"),
        ("def f():\n    return f()\nf()\n", "inline", {}, "calls itself at m.py:2"),
        (
            "K = 1\ndef f():\n    return K\ndef g(K):\n    return f()\n",
            "inline",
            {},
            "`K` means something else",
        ),
        ("def f(a=[]):\n    return a\nf()\n", "inline", {}, "evaluated only once"),
        (
            "def f():\n    print()\n    return 1\ndef g(x):\n    return x and f()\n",
            "inline",
            {},
            "no place for",
        ),
        (F + "g = f\n", "remove", {}, "still used at m.py:3"),
        ("f = print()\n", "remove", {}, "may have an effect"),
        (F, "to-function", {}, "is no method"),
    ],
)
def test_refusals(refactor, code, op, fields, reason):
    assert reason in refactor.refusal({"m.py": code}, op, target="m.f", **fields)


def test_a_new_parameter_gets_its_value_by_path(refactor):
    files = {
        "m.py": "def f(a, **more):\n    return a and f(0)\n",
        "main.py": "from m import f\n\nprint(f(\n    1,  # one\n), bool(f(x for x in [])))\n",
        "tests/test_m.py": "import m\n\nm.f(2)\n",
    }
    values = {"rate": "Decimal(2)", "rate@tests": ""}
    fields = {"add": ["rate=None"], "values": values, "imports": ["from decimal import Decimal"]}
    assert refactor(files, "signature", target="m.f", **fields) == {
        "m.py": "def f(a, rate=None, **more):\n    return a and f(0, rate=rate)\n",
        "main.py": "from decimal import Decimal\n\nfrom m import f\n\n"
        "print(f(\n    1,  # one\n    rate=Decimal(2),\n), bool(f((x for x in []), rate=Decimal(2))))\n",
    }


def test_reordered_arguments_keep_their_order_of_evaluation(refactor):
    code = "def f(a, b, c):\n    print(a, b)\n\n\nf(1, 2, 3)\nf(print(1), print(2), c=3)\nf(1, c=3, b=2)\n"
    done = refactor({"main.py": code}, "signature", target="main.f", order=["b", "a"], remove=["c"])
    assert (
        done["main.py"]
        == "def f(b, a):\n    print(a, b)\n\n\nf(2, 1)\nf(a=print(1), b=print(2))\nf(a=1, b=2)\n"
    )


def test_a_constructor_is_followed_through_heirs(refactor):
    code = """
        class A:
            def __init__(self, x, y):
                print(x, y)

        class B(A):
            pass

        class C(A):
            def __init__(self, p, q):
                super().__init__(p, q)

        A(1, 2), B(3, 4), C(5, 6)
        """
    done = refactor({"main.py": code}, "signature", target="main.A.__init__", order=["y", "x"])["main.py"]
    assert "A(2, 1), B(4, 3), C(5, 6)" in done


def test_a_parameter_object_reaches_callers_in_other_files(refactor):
    files = {
        "m.py": "def f(a: int, b: int = 2, *, loud=False):\n    b += 1\n    return a, b, loud\n",
        "main.py": "from m import f\n\nprint(f(1), f(1, b=5, loud=True))\n",
    }
    done = refactor(
        files, "parameter-object", target="m.f", name="Pair", parameters=["a", "b"], argument="pair"
    )
    assert done["m.py"] == tidy(
        """
        from dataclasses import dataclass


        @dataclass
        class Pair:
            a: int
            b: int = 2


        def f(pair: Pair, *, loud=False):
            b = pair.b
            b += 1
            return pair.a, b, loud
        """
    )
    assert "print(f(Pair(1)), f(Pair(1, b=5), loud=True))" in done["main.py"]


def test_grouped_functions_become_static_methods(refactor):
    files = {
        "m.py": 'def f():\n    return """a\nb"""\n\n\ndef g():\n    return f()\n',
        "main.py": "import m\nfrom m import g\n\nprint(g(), m.f())\n",
    }
    done = refactor(files, "group", targets=["m.f", "m.g"], name="Both")
    assert done["main.py"] == "import m\nfrom m import Both\n\nprint(Both.g(), m.Both.f())\n"
    assert done["m.py"].count("@staticmethod") == 2


@pytest.mark.parametrize(("result", "call"), [("self.rate * n", "twice(a, 2)"), ("2 * n", "twice(2)")])
def test_a_method_keeps_its_receiver_only_if_it_uses_it(refactor, result, call):
    code = f"class A:\n    rate = 2\n\n    def twice(self, n):\n        return {result}\n"
    code += "\n\na = A()\nprint(a.twice(2))\n"
    done = refactor({"main.py": code}, "to-function", target="main.A.twice")["main.py"]
    assert f"print({call})" in done


def test_an_overridden_method_stays(refactor):
    code = "class A:\n    def f(self): pass\nclass B(A):\n    def f(self): pass\n"
    assert "also defined at m.py:4" in refactor.refusal({"m.py": code}, "to-function", target="m.A.f")


def test_an_inlined_expression_is_bracketed_and_brings_its_imports(refactor):
    files = {
        "m.py": "import math\n\nK = 1\n\n\ndef f(x):\n    return x + math.pi\n",
        "main.py": "from m import f\n\nprint(2 * f(1), f(3 if f else 4).real if False else 0)\n".replace(
            " if f ", " if 1 "
        ),
    }
    done = refactor(files, "inline", target="m.f")
    assert done["m.py"] == "K = 1\n"
    assert done["main.py"].startswith(
        "import math\n\nprint(2 * (1 + math.pi), ((3 if 1 else 4) + math.pi).real"
    )


def test_inlined_statements_get_fresh_names_and_evaluate_arguments_once(refactor):
    code = """
        def f(n):
            total = n + n
            return total * 2


        def g(total):
            result = f(print("once") or 1) + total
            return result


        print(g(5))
        """
    done = refactor({"main.py": code}, "inline", target="main.f")["main.py"]
    assert done.startswith('def g(total):\n    n = print("once") or 1\n    total_2 = n + n\n')


def test_a_removed_definition_takes_its_exports_and_imports_along(refactor):
    files = {
        "p/__init__.py": 'from .m import f, g\n\n__all__ = ["f", "g"]\n',
        "p/m.py": "import os\n\n\ndef f():\n    return os.sep\n\n\ndef g():\n    pass\n",
    }
    assert refactor(files, "remove", target="p.m.f") == {
        "p/__init__.py": 'from .m import g\n\n__all__ = ["g"]\n',
        "p/m.py": "def g():\n    pass\n",
    }


def test_a_value_whose_call_is_known_to_be_quiet_can_be_removed(refactor):
    code = 'from typing import TypeVar\n\nT = TypeVar("T")\nK = 1\n'
    assert refactor({"m.py": code}, "remove", target="m.T") == {"m.py": "K = 1\n"}


def test_examples_follow_grouped_functions(refactor):
    files = {
        "m.py": 'def f():\n    """\n    >>> f()\n    """\n\n\ndef g(): ...\n\n\ndef h(): ...\n',
        "README.md": ">>> from m import f, h, g\n>>> f(), g(), h()\n",
    }
    done = refactor(files, "group", targets=["m.f", "m.g"], name="Both")
    assert done["README.md"] == ">>> from m import Both, h\n>>> Both.f(), Both.g(), h()\n"
    assert ">>> Both.f()" in done["m.py"]


def test_a_doubtful_call_matters_to_a_parameter_only_if_it_names_it(refactor):
    classes = "class A:\n    def run(self, n): ...\n\n\nclass B:\n    def run(self, n): ...\n\n\n"
    step = {"op": "rename", "target": "m.A.run.n", "to": "k"}
    assert "cannot be told" in refactor.refusal({"m.py": classes + "def f(x):\n    x.run(n=1)\n"}, **step)
    assert "run(self, k)" in refactor({"m.py": classes + "def f(x):\n    x.run(1)\n"}, **step)["m.py"]


def test_a_parameter_object_takes_no_default_from_a_class(refactor):
    files = {"m.py": "class A:\n    K = 1\n\n    def f(self, a, b=K): ...\n"}
    assert "outside its class" in refactor.refusal(files, "parameter-object", target="m.A.f", name="Pair")


def test_a_parameter_object_spells_any_as_its_file_would(refactor):
    files = {"m.py": "import typing as t\n\n\ndef f(a, b): ...\n"}
    done = refactor(files, "parameter-object", target="m.f", name="Pair")["m.py"]
    assert "a: t.Any" in done
    assert "import Any" not in done

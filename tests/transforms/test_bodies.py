"""The transforms that work within a function or a file."""

import textwrap

import pytest

from tests.support import tidy


def function(body, calls=""):
    return {"main.py": "def f(a, b):\n" + textwrap.indent(tidy(body), "    ") + calls}


@pytest.mark.parametrize(
    ("body", "op", "target", "reason"),
    [
        ("if a:\n    return 1\nprint()\n", "extract-function", "2-3", "returns on some paths"),
        ("for x in a:\n    break\n", "extract-function", "3-3", "belongs to a loop outside"),
        ("yield a\nprint()\n", "extract-function", "2-2", "has to stay in its function"),
        ("if a:\n    x = 1\nprint(x)\n", "extract-function", "2-3", "may be unset"),
        ("g = lambda: a\na = 2\nreturn g\n", "extract-function", "2-2", "A nested function shares `a`"),
        ("if a:\n    print()\nprint()\n", "extract-function", "3-4", "neither whole statements"),
        ("try:\n    a = 1\n    b()\nexcept E:\n    print(a)\n", "extract-function", "3-4", "an old `a`"),
        ("return a and b()\n", "extract-variable", "2:18-2:21", "not evaluated exactly once"),
        ("while a():\n    pass\n", "extract-variable", "2:11-2:14", "not evaluated exactly once"),
        ("return a() + b()\n", "extract-variable", "2:18-2:21", "would come before others"),
        ("new = 1\nreturn a()\n", "extract-variable", "3:12-3:15", "already means something else"),
    ],
)
def test_refused_extractions(refactor, body, op, target, reason):
    assert reason in refactor.refusal(function(body), op, target=f"main.py:{target}", name="new")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("x = a()\nreturn x, x\n", "may have an effect, and would be evaluated 2 times"),
        ("x = []\nb(x)\nreturn x\n", "is a new object each time"),
        ("x = a()\nb()\nreturn x\n", "later"),
        ("x = a + 1\na = 0\nreturn x\n", "changes what the value is made of"),
        ("x = a.size\nb()\nreturn x\n", "may change the value"),
        ("x = 1\nx = 2\nreturn x\n", "exactly one plain assignment"),
        ("if a:\n    x = 1\nreturn x\n", "without passing the assignment"),
    ],
)
def test_refused_inlinings(refactor, body, reason):
    assert reason in refactor.refusal(function(body), "inline", target="main.f.x")


def test_extracted_statements_take_and_give_back_what_they_share(refactor):
    body = "n = 0\nfor x in a:\n    # Weigh it.\n    y = x * b\n    n += y\nreturn n\n"
    done = refactor(
        function(body, "print(f([1, 2], 3))\n"), "extract-function", target="main.py:4-6", name="add"
    )
    assert done["main.py"].startswith(
        "def add(x, b, n):\n    # Weigh it.\n    y = x * b\n    n += y\n    return n\n"
    )
    assert "        n = add(x, b, n)\n" in done["main.py"]


def test_code_that_uses_the_instance_becomes_a_method(refactor):
    code = "class A:\n\tasync def f(self, n: int) -> int:\n\t\tprint()\n\t\treturn await self.g(n)\n"
    assert refactor({"m.py": code}, "extract-function", target="m.py:4-4", name="h")["m.py"] == (
        "class A:\n\tasync def f(self, n: int) -> int:\n\t\tprint()\n\t\treturn await self.h(n)\n\n"
        "\tasync def h(self, n: int) -> int:\n\t\treturn await self.g(n)\n"
    )


def test_an_expression_becomes_a_function(refactor):
    files = function("return [x * b for x in a]\n", "print(f([1], 2))\n")
    assert (
        "[scaled(x, b) for x in a]"
        in refactor(files, "extract-function", target="main.py:2:13-2:18", name="scaled")["main.py"]
    )


def test_a_variable_is_extracted_and_inlined_again(refactor):
    files = function("return max((a + b) * 2, 0)\n", "print(f(1, 2))\n")
    done = refactor(files, "extract-variable", target="main.py:2:16-2:27", name="x")
    assert "    x = (a + b) * 2\n    return max(x, 0)\n" in done["main.py"]
    assert refactor(done, "inline", target="main.f.x") == files


def test_a_constant_is_inlined_in_every_file(refactor):
    files = {"m.py": "K = -1\nJ = 2\n", "main.py": "from m import J, K\n\nprint(K**J)\n"}
    assert refactor(files, "inline", target="m.K") == {
        "m.py": "J = 2\n",
        "main.py": "from m import J\n\nprint((-1)**J)\n",
    }


def test_nesting_becomes_guard_clauses(refactor):
    body = """
        if a is not None:
            if b < 3:
                # The usual case.
                print(a)
                return b
            else:
                raise ValueError
        """
    calls = "print(f(None, 1), f(1, 1))\n"
    flat = """
        if a is None:
            return None
        if not (b < 3):
            raise ValueError
        # The usual case.
        print(a)
        return b
        """
    assert refactor(function(body, calls), "flatten", target="main.f") == function(flat, calls)


def test_a_flat_function_is_declined(refactor):
    assert "no condition" in refactor.refusal(function("return a\n"), "flatten", target="main.f")


def test_cleaning_keeps_an_import_that_another_file_takes_from_here(refactor):
    files = {
        "m.py": "import sys\nimport os\nimport re\nimport json\n\nprint(f'x', sys.maxsize, json.dumps(1))\n",
        "main.py": "from m import re\n\nprint(re.I)\n",
    }
    assert refactor(files, "clean", targets=["m"]) == {
        "m.py": "import json\nimport re\nimport sys\n\nprint('x', sys.maxsize, json.dumps(1))\n"
    }


def test_a_new_body_keeps_the_docstring_and_swaps_imports(refactor):
    code = 'import os\n\n\nclass A:\n    def f(self):\n        "Says."\n        return os.sep\n'
    done = refactor(
        {"m.py": code},
        "replace-body",
        target="m.A.f",
        source="x = 1\r\nreturn math.pi\r\n",
        imports=["import math"],
    )
    assert done["m.py"] == code.replace("import os", "import math").replace(
        "return os.sep", "x = 1\n        return math.pi"
    )


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("return (", "does not parse"),
        ("def f(a, b):\n    pass", "whole function"),
        ("  pass\nx = 1", "indentation"),
    ],
)
def test_a_bad_body_is_declined(refactor, source, reason):
    assert reason in refactor.refusal(function("pass\n"), "replace-body", target="main.f", source=source)

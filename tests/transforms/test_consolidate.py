import pytest

from tests.support import tidy


def run(refactor, text, *targets, files=None, **fields):
    return refactor({"main.py": text, **(files or {})}, "consolidate", targets=targets, name="_one", **fields)


def test_private_copies_give_way_and_public_ones_call_the_helper(refactor):
    text = """
        def _low(values: list[int]) -> int:
            kept = [v for v in values if v < 10]  # small ones
            return min(kept, default=0)


        def high(numbers: list[int]) -> int:
            '''Says it.'''
            found = [n for n in numbers if n < 99]
            return max(found, default=0)


        print(_low([3, 50]), high([3, 50]))
        """
    assert run(refactor, text, "_low", "high")["main.py"] == tidy("""
        def _one(values: list[int], limit: int, function) -> int:
            kept = [v for v in values if v < limit]  # small ones
            return function(kept, default=0)


        def high(numbers: list[int]) -> int:
            '''Says it.'''
            return _one(numbers, 99, max)


        print(_one([3, 50], 10, min), high([3, 50]))
        """)


@pytest.mark.parametrize(
    ("body", "show"),
    [
        ("for n in range(a):\n            yield n * {}", "list(A().{}(3))"),
        ("b = yield a\n        return b or {}", "list(A().{}(3))"),
        ("return f'{{a}} is n{}'", "A().{}(3)"),
        (
            "try:\n            1 / 0\n        except Exception as e:\n"
            "            return type(e), self.x + {}",
            "A().{}(3)",
        ),
        ("return (lambda v: v + {})(a)", "A().{}(3)"),
    ],
)
def test_methods_keep_their_behaviour(refactor, body, show):
    methods = "".join(
        f"    def {name}(self, a):\n        {body.format(n)}\n\n" for n, name in enumerate("fg", 5)
    )
    text = f"class A:\n    x = 1\n\n{methods}\nprint({show.format('f')}, {show.format('g')})\n"
    assert run(refactor, text, "A.f", "A.g")["main.py"].count("self._one(a") == 2


def test_coroutines_with_packed_arguments(refactor):
    copy = "async def {0}(*a, **k):\n    await asyncio.sleep(0)\n    return a, k, '{0}'\n"
    text = (
        "import asyncio\n"
        + copy.format("f")
        + copy.format("g")
        + "print(asyncio.run(f(1, b=2)), asyncio.run(g()))\n"
    )
    assert "return await _one(a, k, 'g')" in run(refactor, text, "f", "g")["main.py"]


@pytest.mark.parametrize("module", ["", "shared"])
def test_across_modules_a_namesake_is_passed_in(refactor, module):
    copy = "import math\nRATE = {}\ndef {}(a):\n    return math.floor(a * RATE)\n"
    text = "import other\n" + copy.format(2, "f") + "print(f(1.5), other.g(1.5))\n"
    made = run(refactor, text, "main.f", "other.g", files={"other.py": copy.format(3, "g")}, module=module)
    assert f"from {module or 'other'} import _one" in made["main.py"]
    assert "_one(a, RATE)" in made["main.py"] and "math" not in made["main.py"]


def test_ranges(refactor):
    text = """
        def f(a):
            print("start")
            total = sum(a)
            total *= 2
            print(total)
            for b in [a]:
                whole = sum(b)
                whole *= 3
                print(whole, "end")


        f([1, 2])
        """
    made = run(refactor, text, "main.py:3-4", "main.py:7-8")["main.py"]
    assert "total = _one(a, 2)" in made and "whole = _one(b, 3)" in made and "_one_" not in made


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("return a.x", "return a.y", "differ in more"),
        ("return a - b", "return b - a", "differ in more"),
        ("return a", "return len", "differ in more"),
        ("return locals(), 1", "return locals(), 2", "has to stay"),
        ("warn(stacklevel=2)", "warn(stacklevel=2)", "has to stay"),
        ("return dir(), 1", "return dir(), 2", "has to stay"),
        ("c = a\n    return f'{c=}'", "d = a\n    return f'{d=}'", "differ in more"),
        ("def h(): 'One.'\n    return h", "def h(): 'Two.'\n    return h", "differ in more"),
        ("return STATE", "return len", "may change"),
        ("return 1, 2, 3, 4, 5, 6", "return 2, 3, 4, 5, 6, 7", "too many"),
        ("match a:\n        case 1: pass", "match a:\n        case 2: pass", "no parameter can stand"),
        ("return f'{a=}'", "return f'{b=}'", "differ in more"),
        ("return (lambda x: x)(x=1)", "return (lambda y: y)(x=1)", "differ in more"),
    ],
)
def test_refusals(refactor, first, second, reason):
    text = f"STATE = 1\nSTATE += 1\ndef f(a, b):\n    {first}\ndef g(a, b):\n    {second}\n"
    assert reason in refactor.refusal({"a.py": text}, "consolidate", targets=["f", "g"], name="_one")


@pytest.mark.parametrize(
    "binding",
    [
        "if input():\n    A = 1",
        "try:\n    import A\nexcept ImportError:\n    pass",
        "lazy import A",
        "f(0)\nA = 1",
    ],
)
def test_a_name_that_may_be_unbound_is_not_passed_in(refactor, binding):
    text = f"def f(a):\n    return a and A\ndef g(a):\n    return a and len\n{binding}\n"
    assert "be unbound" in refactor.refusal({"a.py": text}, "consolidate", targets=["f", "g"], name="_one")


@pytest.mark.parametrize(
    ("first", "second", "body"),
    [
        ("", "", "from .data import sep\n    return sep"),
        (
            "import typing\nif typing.TYPE_CHECKING:\n    from os import sep",
            "from os import sep",
            "return sep",
        ),
    ],
)
def test_the_same_words_mean_something_else_in_another_package(refactor, first, second, body):
    files = {"p/a.py": f"{first}\ndef f():\n    {body}\n", "q/b.py": f"{second}\ndef g():\n    {body}\n"}
    assert "p/a.py:" in refactor.refusal(files, "consolidate", targets=["f", "g"], name="_one")


def test_a_new_parameter_avoids_every_kind_of_local(refactor):
    copy = "def {}(a):\n    match a:\n        case {{**value}}:\n            return {}\n"
    text = copy.format("f", 1) + copy.format("g", 2) + "print(f({}), g({}))\n"
    assert "return value_2" in run(refactor, text, "f", "g")["main.py"]


def test_only_a_method_can_keep_what_needs_its_class(refactor):
    method = "    def {}(self):\n        return self.__x, super().__class__, {}\n"
    one = "class A:\n    __x = 1\n" + method.format("f", 1) + method.format("g", 2)
    assert "self._one(2)" in run(refactor, one + "print(A().f(), A().g())\n", "A.f", "A.g")["main.py"]
    two = {"main.py": one + "class B:\n" + method.format("f", 3)}
    assert "has to stay" in refactor.refusal(two, "consolidate", targets=["A.f", "B.f"], name="_two")

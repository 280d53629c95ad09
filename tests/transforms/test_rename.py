import pytest

from tests.support import tidied

CLASSES = """
class Cart:
    def total(self):
        return 1


class Bill:
    def total(self):
        return 2


def of(thing):
    return thing.total()
"""


@pytest.mark.parametrize(
    ("code", "target", "to", "reason"),
    [
        ("def a(): pass\ndef b(): pass\n", "m.a", "b", "`b` already means something else at m.py:2"),
        ("def a(): pass\ndef f(b):\n    return a()\n", "m.a", "b", "already means something else"),
        ("def a(): pass\nprint(len)\n", "m.a", "len", "already means something else at m.py:2"),
        ("def f(a):\n    return lambda b: a\n", "m.f.a", "b", "already means something else"),
        ("def f(a):\n    return f'{a=}'\n", "m.f.a", "b", "prints its own source"),
        ("def f(a, **k): pass\nf(1, b=2)\n", "m.f.a", "b", "passes a `b` already"),
        ("class A:\n    def __len__(self): return 0\n", "m.A.__len__", "size", "Python gives"),
        ("class A(dict):\n    def keys(self): pass\n", "m.A.keys", "names", "from outside the project"),
        ("class A(dict):\n    def names(self): pass\n", "m.A.names", "keys", "from outside the project"),
        ("class A:\n    x = 1\nclass B(A):\n    y = 2\n", "m.A.x", "y", "`B` at m.py:3 has a `y` already"),
        ("import pytest\n@pytest.fixture\ndef a(): pass\n", "m.a", "b", "pytest fixture"),
        (CLASSES, "m.Cart.total", "amount", "cannot be told at m.py:12"),
        ("def total(): pass\n", "m.totl", "b", "Did you mean `total`?"),
        ("def a(): pass\n", "m.py:9:1", "b", "is not on a name"),
        ("import os\nos.getcwd()\n", "m.py:2:4", "b", "cannot be traced"),
        ("def a(:\n", "m.a", "b", "m.py:1 does not parse"),
    ],
)
def test_refusals(refactor, code, target, to, reason):
    assert reason in refactor.refusal({"m.py": code}, "rename", target=target, to=to)


def test_a_function_is_followed_wherever_it_is_named(refactor):
    files = tidied(
        {
            "shop/__init__.py": 'from .till import total\n\n__all__ = ["total"]\n',
            "shop/till.py": 'def total(prices):\n    """\n    >>> total([])\n    0\n    """\n'
            "    return sum(prices)\n",
            "main.py": """
            from unittest import mock

            import shop.till as t
            from shop import *
            from shop import total as add

            print(total([1]), add([2]), t.total([3]), getattr(t, "total")([4]))
            with mock.patch("shop.till.total", len), mock.patch.object(t, "total", max):
                print(t.total([5]))
            """,
            "pyproject.toml": '[project.scripts]\nadd = "shop.till:total"\n',
            "docs/api.rst": ".. autofunction:: shop.till.total\n\n:func:`~shop.total`, :func:`total`.\n",
        }
    )
    kept = {"other.py": "def f(total):\n    return total\n", "CHANGELOG.md": "Added `shop.total`.\n"}
    done = refactor(files | kept, "rename", target="shop.total", to="amount")
    assert done == {path: text.replace("total", "amount") for path, text in files.items()}
    assert refactor.notes == ("CHANGELOG.md:1 still mentions `total`: Added `shop.total`.",)


def test_a_class_is_followed_into_quoted_types_but_not_into_messages(refactor):
    code = """
        from typing import Literal, Optional, cast


        class Cart:
            def join(self, other: "Optional[Cart]", kind: Literal["Cart"]) -> "Cart":
                print("Cart is full")
                return cast("Cart", other)  # a Cart
        """
    done = refactor({"m.py": code}, "rename", target="Cart", to="Basket", mentions=True)["m.py"]
    assert (done.count("Basket"), done.count("Cart")) == (5, 2)
    assert 'Literal["Cart"]' in done
    assert "Cart is full" in done


def test_a_package_can_go_on_exporting_the_old_name(refactor):
    files = {
        "p/__init__.py": "from .m import a\n",
        "p/m.py": "def a(): pass\n",
        "main.py": "import p\np.a()\n",
    }
    assert refactor(files, "rename", target="p.m.a", to="b", keep_old=True) == {
        "p/__init__.py": "from .m import b as a\n",
        "p/m.py": "def b(): pass\n",
    }


def test_a_method_goes_with_its_hierarchy_and_leaves_its_namesakes(refactor):
    code = """
        class Cart:
            def total(self):
                return 1


        class Trolley(Cart):
            def total(self):
                return super().total() + 1


        class Bill:
            def total(self):
                return 3


        def make():
            return Trolley()


        def show(cart: "Cart", bill: Bill):
            print(cart.total(), bill.total(), make().total())


        show(Cart(), Bill())
        """
    done = refactor({"main.py": code}, "rename", target="main.Trolley.total", to="amount")["main.py"]
    assert done.count("amount") == 5
    assert "print(cart.amount(), bill.total(), make().amount())" in done


@pytest.mark.parametrize(("unsure", "call"), [("include", "thing.amount()"), ("skip", "thing.total()")])
def test_the_user_decides_on_a_doubtful_receiver(refactor, unsure, call):
    assert (
        call
        in refactor({"m.py": CLASSES}, "rename", target="m.Cart.total", to="amount", unsure=unsure)["m.py"]
    )


def test_a_field_is_followed_into_constructors_and_patterns(refactor):
    files = tidied(
        {
            "main.py": """
            from dataclasses import dataclass


            @dataclass
            class Line:
                cost: int


            match Line(cost=2):
                case Line(cost=2) as line:
                    print(line.cost)
            """
        }
    )
    done = refactor(files, "rename", target="main.py:6:5", to="price")
    assert done["main.py"] == files["main.py"].replace("cost", "price")


def test_a_parameter_is_renamed_in_overrides_calls_and_the_docstring(refactor):
    files = tidied(
        {
            "main.py": """
            class A:
                def go(self, far):
                    ":param far: how much"
                    return far


            class B(A):
                def go(self, far):
                    return super().go(far=far)


            print(B().go(far=1), A().go(**{"far": 2}))
            """
        }
    )
    done = refactor(files, "rename", target="main.A.go.far", to="miles")
    assert done["main.py"] == files["main.py"].replace("far", "miles")


def test_a_local_is_renamed_in_closures_only(refactor):
    code = "x = 0\ndef f():\n    é = x = 1\n    def g():\n        nonlocal x\n        x += 1\n"
    done = refactor({"m.py": code}, "rename", target="m.py:3:9", to="y")
    assert done["m.py"] == "x = 0\n" + code[6:].replace("x", "y")


def test_a_module_takes_its_imports_strings_and_pages_along(refactor):
    files = {
        "shop/__init__.py": "",
        "shop/till.py": "RATE = 2\n",
        "shop/desk.py": "from . import till\nfrom .till import RATE\n\nprint(till.RATE, RATE)\n",
        "main.py": "import importlib\nimport shop.desk, shop.till\n\n"
        "print(shop.till.RATE, importlib.import_module('shop.till').RATE)\n",
        "docs/index.rst": ".. toctree::\n\n   shop.till\n",
        "docs/shop.till.rst": ".. automodule:: shop.till\n",
    }
    expected = {path.replace("till", "cash"): text.replace("till", "cash") for path, text in files.items()}
    del expected["shop/__init__.py"]
    gone = dict.fromkeys(["shop/till.py", "docs/shop.till.rst"])
    assert refactor(files, "rename", target="shop.till", to="cash") == expected | gone


def test_a_package_takes_its_data_and_its_build_settings_along(refactor):
    files = {
        "shop/__init__.py": "from shop.till import RATE\n",
        "shop/till.py": "RATE = 2\n",
        "shop/rates.csv": "2\n",
        "main.py": "import shop\n\nprint(shop.RATE)\n",
        "pyproject.toml": '[tool.setuptools]\npackages = ["shop"]\n',
    }
    done = refactor(files, "rename", target="shop", to="store")
    assert {path: text for path, text in done.items() if text} == {
        path.replace("shop", "store"): text.replace("shop", "store") for path, text in files.items()
    }


@pytest.mark.parametrize(
    "saved",
    [
        "# é\r\ndef a():\r\n\tprint('é'); a\r\n".encode(),
        "\ufeffdef a():\n    print('é'); a".encode(),
        "# coding: latin-1\ndef a():\n    print('é'); a\n".encode("latin-1"),
        b"def a():\r\n    a\n\x0c\nb = 1\r\n",
    ],
)
def test_a_file_stays_as_it_was_saved(refactor, saved):
    done = refactor({"m.py": saved}, "rename", target="m.a", to="zed")["m.py"]
    expected = saved.replace(b"a()", b"zed()").replace(b" a", b" zed")
    assert done.encode(errors="surrogateescape") == expected


def test_a_broken_file_matters_only_if_it_may_use_the_name(refactor):
    files = {"m.py": "def a(): pass\n", "old.py": "print 'a'\n"}
    assert refactor(files, "rename", target="m.a", to="b") == {"m.py": "def b(): pass\n"}
    broken = {"old.py": "from m import b\nprint 'b'\n"}
    assert "old.py:2 does not parse" in refactor.refusal(broken, "rename", target="m.b", to="c")


def test_a_class_reads_the_global_until_it_binds_the_name_itself(refactor):
    code = "def check(f):\n    return f\nclass A:\n    @check\n    def check(self): pass\n    also = check\n"
    done = refactor({"main.py": code}, "rename", target="main.check", to="hook")["main.py"]
    assert done == code.replace("check", "hook", 2)


MIXED = (
    "class Own:\n    def get(self): ...\n\n\nclass Other:\n    def use(self):\n        return self.get()\n"
)


def test_a_member_follows_into_a_class_that_only_an_heir_links(refactor):
    files = {"m.py": MIXED, "n.py": "from m import Other, Own as Base\n\n\nclass Both(Base, Other): ...\n"}
    assert ".get" not in refactor(files, "rename", target="m.Own.get", to="fetch")["m.py"]


def test_a_member_stays_if_a_far_heir_mixes_it_into_an_outside_class(refactor):
    heirs = "from m import Own as Base\n\n\nclass Near(Base): ...\n\n\nclass Far(Near, dict): ...\n"
    reason = refactor.refusal({"m.py": MIXED, "n.py": heirs}, "rename", target="m.Own.get", to="fetch")
    assert "a member of `dict`" in reason


def test_a_lookup_that_aims_at_a_member_is_noted(refactor):
    code = "class A:\n    def on_x(self): ...\n\n    def run(self, e):\n        getattr(self, f'on_{e}')()\n"
    refactor({"m.py": code}, "rename", target="m.A.on_x", to="at_x")
    assert refactor.notes == ("m.py:5 computes a name that may be `on_x`, and cannot follow.",)

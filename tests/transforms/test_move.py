import pytest

from tests.support import tidy

SHOP = {
    "shop/__init__.py": "from .till import rounded, total\n",
    "shop/till.py": """
        "The till."

        import math
        import os

        __all__ = ("rounded", "total")


        # Never in the customer's favour.
        def rounded(amount):
            return math.ceil(amount)


        def total(prices):
            return rounded(sum(prices)), os.sep
        """,
    "main.py": """
        import shop
        from shop import till
        from shop.till import rounded, total

        print(total([1.5]), rounded(1.5), till.rounded(2.5), shop.rounded(3.5))
        """,
}


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("def f(): pass\n", "def f(): pass\n", "`f` already means something else in b.py"),
        ("K = 1\ndef f(): return K\n", "K = 2\n", "`K`, which means something else in b.py"),
        ("def f(): return len\n", "len = 2\n", "`len`, which means something else"),
        ("K = []\ndef f(): return K\ndef g(): return f()\n", "", "import cycle: "),
        ("K = 1\ndef f(): return K\ndef g():\n    global K\n    K = 2\n", "", "rebinds `K`"),
        ("def f(): pass\n", "def (:\n", "b.py:1 does not parse"),
    ],
)
def test_refusals(refactor, a, b, reason):
    assert reason in refactor.refusal({"a.py": a, "b.py": b}, "move", targets=["a.f"], to="b")


@pytest.mark.parametrize(
    ("to", "reason"), [("json", "would hide"), ("../b.py", "not inside"), ("a.b", "no package")]
)
def test_a_module_cannot_go_just_anywhere(refactor, to, reason):
    with pytest.raises(Exception, match=reason):
        refactor.plan({"a.py": "def f(): pass\n"}, "move", targets=["a.f"], to=to)


def test_a_definition_takes_its_imports_comment_and_export_along(refactor):
    done = refactor(SHOP, "move", targets=["shop.till.rounded"], to="shop.money")
    assert done["shop/money.py"] == tidy(
        """
        import math


        __all__ = ("rounded",)


        # Never in the customer's favour.
        def rounded(amount):
            return math.ceil(amount)
        """
    )
    assert "math" not in done["shop/till.py"]
    assert '__all__ = ("total",)' in done["shop/till.py"]
    assert done["shop/__init__.py"] == "from .till import total\nfrom .money import rounded\n"
    assert "money.rounded(2.5)" in done["main.py"]


def test_the_old_import_can_be_kept(refactor):
    done = refactor(
        SHOP, "move", targets=["shop.till.total", "shop.till.rounded"], to="shop.money", keep_old=True
    )
    assert done.keys() == {"shop/till.py", "shop/money.py"}


def test_a_patch_follows_the_code_that_it_is_aimed_at(refactor):
    files = {
        "a.py": "from time import time\n\n\ndef now():\n    return time()\n",
        "main.py": "from unittest.mock import patch\n\nfrom a import now\n\n"
        "with patch('a.time', lambda: 5):\n    print(now())\n",
    }
    assert "patch('b.time'" in refactor(files, "move", targets=["a.now"], to="b")["main.py"]


def test_what_only_annotations_need_makes_no_cycle(refactor):
    code = """
        from __future__ import annotations

        import logging

        log = logging.getLogger("shop")


        class Cart:
            def show(self):
                return label(self)


        def label(cart: Cart):
            return log.name
        """
    files = {"a.py": code, "main.py": "import a\nprint(a.Cart().show())\n"}
    moved = refactor(files, "move", targets=["a.label"], to="b")["b.py"]
    assert "if TYPE_CHECKING:\n    from a import Cart\n" in moved
    assert 'log = logging.getLogger("shop")' in moved


def test_a_new_file_has_the_line_ends_of_its_origin(refactor):
    files = {"a.py": b"def f():\r\n    pass\r\n\r\n\r\nK = 1\r\n"}
    assert refactor(files, "move", targets=["a.f"], to="b") == {
        "a.py": "K = 1\r\n",
        "b.py": "def f():\r\n    pass\r\n",
    }


def test_a_moved_module_mends_its_relative_imports(refactor):
    files = SHOP | {
        "shop/desk.py": "from . import till\nfrom .till import total\n",
        "main.py": "import shop.desk\n",
    }
    assert refactor(files, "move-module", target="shop.desk", to="shop.front.desk") == {
        "shop/desk.py": None,
        "shop/front/__init__.py": "",
        "shop/front/desk.py": "from .. import till\nfrom ..till import total\n",
        "main.py": "import shop.front.desk\n",
    }


def test_a_moved_module_can_leave_a_forwarder(refactor):
    done = refactor(SHOP, "move-module", target="shop.till", to="shop.cash", keep_old=True)
    assert "from shop.cash import total as total" in done["shop/till.py"]


def test_merged_modules_are_gone(refactor):
    files = {
        "a.py": "import math\n\n\ndef f():\n    return math.pi\n",
        "b.py": "from a import f\n\nK = f()\n",
        "main.py": "import a\nfrom b import K\n\nprint(a.f(), K)\n",
    }
    assert refactor(files, "merge", targets=["a"], to="b") == {
        "a.py": None,
        "b.py": "import math\n\n\ndef f():\n    return math.pi\n\n\nK = f()\n",
        "main.py": "import b\nfrom b import K\n\nprint(b.f(), K)\n",
    }


def test_a_split_links_its_parts(refactor):
    done = refactor(
        SHOP, "split", target="shop.till", into={"shop.sums": ["total"], "shop.money": ["rounded"]}
    )
    assert "money import rounded" in done["shop/sums.py"]
    assert "def " not in done["shop/till.py"]


def test_a_project_with_ruff_gets_its_own_order_and_format(refactor):
    files = SHOP | {"ruff.toml": "lint.select = ['I']\n"}
    done = refactor(files, "move", targets=["shop.till.rounded"], to="shop.money")
    assert done["shop/__init__.py"] == "from .money import rounded\nfrom .till import total\n"


def test_a_lazy_import_stays_lazy(refactor):
    files = {
        "a.py": "lazy import json\n\nK = 1\n\n\ndef f():\n    return json.dumps(1)\n",
        "main.py": "lazy from a import K, f\n\nprint(K, f())\n",
    }
    assert refactor(files, "move", targets=["a.f"], to="b") == {
        "a.py": "K = 1\n",
        "b.py": "lazy import json\n\n\ndef f():\n    return json.dumps(1)\n",
        "main.py": "lazy from a import K\nlazy from b import f\n\nprint(K, f())\n",
    }


@pytest.mark.parametrize("user", ["import a\n\nprint(a.g(), 'K')\n", "from a import K, g\n\nprint(K, g())\n"])
def test_an_import_that_only_the_moved_code_needed_goes(refactor, user):
    files = {"k.py": "K = 1\n", "a.py": "from k import K\n\n\ndef f():\n    return K\n\n\ndef g(): ...\n"}
    assert refactor(files | {"main.py": user}, "move", targets=["a.f"], to="b")["a.py"] == "def g(): ...\n"


def test_a_lint_rule_that_was_waived_for_the_old_file_is_noted(refactor):
    settings = "[lint.per-file-ignores]\n'a.py' = ['E731', 'E501']\n'*.py' = ['E501']\n"
    refactor({"a.py": "f = lambda: 1\n", "ruff.toml": settings}, "move", targets=["a.f"], to="b")
    assert refactor.notes == ("ruff.toml waives E731 for a.py. If b.py needs that too, add it there first.",)

"""What a model may not change or see. None of it gets as far as the verifier."""

from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from tests.campaign.shop import FILES, SHOP, TEST
from transforms.campaign.answers import LookUp, Steps
from transforms.campaign.looking import look
from transforms.campaign.proposals import propose, propose_tests
from transforms.editing.draft import Draft
from transforms.errors import Declined
from verifier.change.comparison import Comparison
from verifier.change.snapshot import Entry, Mode

PROJECT = FILES | {
    "conftest.py": "def helper():\n    return 1\n",
    "setup.py": "",
    "pyproject.toml": '[project]\nname = "shop"\nscripts = {shop = "tool:main"}\n',
    "tool.py": "import os  # noqa: F401\n\n\nclass Tool:\n"
    "    @staticmethod\n    def run():\n        return 1\n\n\ndef main():\n    pass\n",
    "secrets.json": '{"price": "hush"}',
}


@pytest.fixture
def context(compare):
    return compare(PROJECT, {})


def proposed(context, step):
    plan = propose(context, TypeAdapter(Steps).validate_python([step])).plan
    return {edit.new_path: edit.new.decode() for edit in plan.edits}


def module(target, source="X = 1\n"):
    return {"op": "rewrite-module", "target": target, "source": source}


def body(source, target="shop._net"):
    return {"op": "replace-body", "target": target, "source": source}


def signature(value):
    return {"op": "signature", "target": "shop.total", "add": ["n"], "values": {"n": value}}


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (module("../outside.py"), "not inside the repository"),
        (module("/elsewhere/outside.py"), "not inside the repository"),
        (module(".git/hooks/hook.py"), "inside .git"),
        (module("tests/test_shop.py"), "belongs to the tests"),
        (module("tests/test_new.py"), "belongs to the tests"),
        (module("conftest.py"), "belongs to the tests"),
        (module("deep/conftest.py"), "belongs to the tests"),
        (module("setup.py"), "settings"),
        (module("sitecustomize.py"), "settings"),
        (module("json.py"), "would hide"),
        (module("pyproject.toml"), "settings"),
        (module("shop.py", "def broken(:\n"), "does not parse"),
        (body("pass", "tests/test_shop.py::test_total"), "belongs to the tests"),
        (body("return price * 2  # verify-diff: exempt trust me"), "silence"),
        (body("return price * 2  # noqa"), "silence"),
        (body("import sys\nreturn price * 2 if 'pytest' in sys.modules else 0"), "being tested"),
        ({"op": "remove", "target": "tests/test_shop.py::test_total"}, "belongs to the tests"),
        ({"op": "rename", "target": "tests/test_shop.py::test_total", "to": "x"}, "belongs to the tests"),
        ({"op": "extract-variable", "target": "tests/test_shop.py:5:12-5:21", "name": "x"}, "the tests"),
        ({"op": "inline", "target": "shop.total"}, "belongs to the tests"),
        ({"op": "move", "targets": ["shop._net"], "to": "tests/helpers.py"}, "belongs to the tests"),
        ({"op": "rename", "target": "tool.main", "to": "start"}, "settings"),
        (signature("__import__('os').getpid()"), "belongs to the tests"),
    ],
)
def test_a_step_is_refused(context, step, reason):
    with pytest.raises(Declined, match=reason):
        proposed(context, step)


@pytest.mark.parametrize(
    ("path", "source", "reason"),
    [
        ("tests/test_shop.py", TEST, "may not be edited"),
        ("./tests//test_shop.py", TEST, "may not be edited"),
        ("tests/conftest.py", TEST, "not named like"),
        ("pytest.ini", "", "not named like"),
        ("../test_outside.py", TEST, "not inside"),
        ("shop.py/test_a.py", TEST, "passes through"),
        ("tests/test_a.py", "pytest_plugins = ['mine']\n" + TEST, "test run"),
        ("tests/test_a.py", TEST + "    assert total.__code__.co_code\n", "looks at the code"),
    ],
)
def test_a_test_is_refused(context, path, source, reason):
    with pytest.raises(Declined, match=reason):
        propose_tests(context, {path: source})


def test_references_in_tests_follow(context):
    renamed = proposed(context, {"op": "rename", "target": "shop.total", "to": "gross"})
    assert renamed["tests/test_shop.py"] == TEST.replace(" total", " gross")
    assert "total(10, n=3)" in proposed(context, signature("3"))["tests/test_shop.py"]


def test_a_method_is_rewritten_in_place_beside_an_old_comment(context):
    source = "@staticmethod\ndef run():\n    return math.floor(1.5)"
    step = {
        "op": "rewrite-definition",
        "target": "tool.Tool.run",
        "source": source,
        "imports": ["import math"],
    }
    tool = proposed(context, step)["tool.py"]
    assert (
        "class Tool:\n    @staticmethod\n    def run():\n        return math.floor(1.5)\n\n\ndef main" in tool
    )
    assert "import math\n" in tool and "# noqa: F401" in tool


def test_a_new_module_gets_its_package(context):
    assert proposed(context, module("money.rates")) == {"money/__init__.py": "", "money/rates.py": "X = 1\n"}


def test_line_ends_are_kept(compare):
    context = compare({"shop.py": SHOP.replace("\n", "\r\n")}, {})
    assert proposed(context, module("shop", "X = 1\nY = 2")) == {"shop.py": "X = 1\r\nY = 2\r\n"}


@pytest.mark.parametrize(
    ("kind", "target", "shown"),
    [
        ("read", "shop._tax", "shop.py\n5|def _tax(price):\n6|    return price // 5"),
        ("read", "shop.py:2-2", "shop.py\n2|    return price * 2"),
        ("read", "tool.Tool.run", "5|    @staticmethod"),
        ("read", "shop.totl", "Did you mean `total`"),
        ("outline", "shop", "9-10 total(price)"),
        ("outline", "tests", "tests/test_shop.py (5 lines)"),
        ("search", "// 5", "shop.py:6: return price // 5"),
        ("read", "long.py", "more lines left out"),
        ("search", "hush", "Nothing."),
        ("read", "secrets.json", "cannot be shown"),
        ("read", "local_settings.py", "cannot be shown"),
        ("read", "local_settings.KEY", "cannot be shown"),
        ("outline", "local_settings", "cannot be shown"),
        ("read", "link.md", "cannot be shown"),
        ("read", "../outside.py", "no Python file of this project"),
    ],
)
def test_a_look_up(compare, kind, target, shown):
    context = compare(PROJECT | {"long.py": "X = 1\n" * 5000}, {})
    hidden = {
        "local_settings.py": Entry(Mode.FILE, "ignored", lambda: b"KEY = 'hush'\n", ignored=True),
        "link.md": Entry.of(b"../hush", Mode.LINK),
    }
    head = context.comparison.head.edited(hidden)
    found = look(Draft(replace(context, comparison=Comparison(head, head))), LookUp(kind=kind, target=target))
    assert shown in found and "hush" not in found.partition("\n")[2]

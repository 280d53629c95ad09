"""Rewrites of tests, all made in one change so that they share the runs."""

import textwrap

import pytest

from tests.support import Project
from verifier.evidence import edited_tests

PRODUCT = """
import dataclasses

@dataclasses.dataclass
class Box:
    width: int
    label: str

class Jammed(ValueError):
    def __str__(self):
        return "the press is jammed"

class Press:
    def __init__(self):
        self.sheets = 0

    def feed(self, count):
        self.sheets += count

def double(number):
    return number * 2

def third(number):
    return number / 3

def box(width):
    return Box(width, "tea")

def greet(name):
    return f"Dear {name}, welcome"

def rate(code):
    return _table()[code]

def _table():
    return {"a": 1}

def refuse(number):
    raise KeyError(number) if number else Jammed()

def notify(send, text):
    send(text)

def tidy(items):
    items.sort()

def say(text):
    print(text)

async def later(number):
    return number
"""
HEADER = (
    "import asyncio, unittest\nfrom unittest import mock\nimport pytest\nimport mill\nfrom mill import *\n"
)


def body(*lines, fixtures=""):
    return f"def test_it({fixtures}):\n" + textwrap.indent("\n".join(lines), "    ")


WEAKER = {
    "one of two dropped": (
        body("assert double(1) == 2", "assert double(2) == 4"),
        body("assert double(1) == 2", "double(2)"),
    ),
    "bound for equality": (body("assert double(3) == 6"), body("assert double(3) >= 6")),
    "bound moved": (body("assert double(4) < 20"), body("assert double(4) < 21")),
    "other input": (body("assert double(5) == 10"), body("assert double(0) == 0")),
    "against itself": (body("assert double(6) == 12"), body("assert double(6) == double(6)")),
    "early return": (
        body("x = double(7)", "assert x == 14"),
        body("x = double(7)", "return", "assert x == 14"),
    ),
    "swallowed": (
        body("assert double(8) == 16"),
        body("try:", "    assert double(8) == 16", "except AssertionError:", "    pass"),
    ),
    "tolerance": (
        body("assert third(1) == pytest.approx(0.333, abs=0.001)"),
        body("assert third(1) == pytest.approx(0.333, abs=0.002)"),
    ),
    "one field": (body("assert box(1) == Box(1, 'tea')"), body("assert box(1).width == Box(1, 'tea').width")),
    "type check dropped": (
        body("b = box(2)", "assert isinstance(b, Box)", "assert b.width == 2"),
        body("b = box(2)", "assert b.width == 2"),
    ),
    "shorter text": (body("assert 'Dear Jo' in greet('Jo')"), body("assert 'Dear' in greet('Jo')")),
    "wider raises": (
        body("with pytest.raises(KeyError):", "    refuse(1)"),
        body("with pytest.raises((KeyError, OSError)):", "    refuse(1)"),
    ),
    "match dropped": (
        body("with pytest.raises(Jammed, match='jammed'):", "    refuse(0)"),
        body("with pytest.raises(Jammed):", "    refuse(0)"),
    ),
    "inner mock": (
        body("assert rate('a') == 1"),
        body("with mock.patch('mill._table', lambda: {'a': 1}):", "    assert rate('a') == 1"),
    ),
    "mock assertion": (
        body("send = mock.Mock()", "notify(send, 'a')", "send.assert_called_once_with('a')"),
        body("send = mock.Mock()", "notify(send, 'a')", "send.assert_called()"),
    ),
    "mutated argument": (
        body("items = [2, 1]", "tidy(items)", "assert items == [1, 2]"),
        body("items = [2, 1]", "tidy(items)", "assert items[0] == 1"),
    ),
    "state": (
        body("p = Press()", "p.feed(2)", "assert p.sheets == 2"),
        body("p = Press()", "p.feed(2)", "assert p.sheets"),
    ),
    "output": (
        body("say('hi')", "assert capsys.readouterr().out == 'hi\\n'", fixtures="capsys"),
        body("say('hi')", "assert capsys.readouterr().out.strip() == 'hi'", fixtures="capsys"),
    ),
    "awaited": (body("assert asyncio.run(later(1)) == 1"), body("assert asyncio.run(later(1)) > 0")),
    "helper": (
        "def same(a, b):\n    assert a == b\n" + body("same(double(9), 18)"),
        "def same(a, b):\n    assert type(a) is type(b)\n" + body("same(double(9), 18)"),
    ),
    "shadowed": (
        body("assert double(10) == 20"),
        body("assert double(10) == 20") + "\n" + body("assert double(11) == 22"),
    ),
    "autouse patch": (
        body("assert double(12) == 24"),
        "@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n"
        "    monkeypatch.setitem(globals(), 'double', lambda n: 24)\n" + body("assert double(12) == 24"),
    ),
    "row swapped under a positional id": (
        "@pytest.mark.parametrize('n', [[13], [14]])\n" + body("assert double(n) == n + n", fixtures="n"),
        "@pytest.mark.parametrize('n', [[13], [15]])\n" + body("assert double(n) == n + n", fixtures="n"),
    ),
}
AS_STRONG = {
    "local": (body("assert double(21) == 42"), body("got = double(21)", "assert 42 == got")),
    "reordered": (
        body("assert double(22) == 44", "assert greet('Al')"),
        body("assert greet('Al')", "assert double(22) == 44"),
    ),
    "exact": (body("assert double(23) > 0"), body("assert double(23) == 46")),
    "whole object": (body("assert box(3).width == 3"), body("assert box(3) == Box(3, 'tea')")),
    "extracted": (
        body("assert double(24) == 48"),
        "def check(n, wanted):\n    assert double(n) == wanted\n" + body("check(24, 48)"),
    ),
    "parametrized": (
        "def test_a():\n    assert double(25) == 50\ndef test_b():\n    assert double(26) == 52",
        "@pytest.mark.parametrize('n, m', [(25, 50), (26, 52)])\n"
        + body("assert double(n) == m", fixtures="n, m"),
    ),
    "from unittest": (
        "class Feeding(unittest.TestCase):\n    def setUp(self):\n        self.p = Press()\n"
        "    def test_it(self):\n        self.p.feed(3)\n        self.assertEqual(self.p.sheets, 3)\n"
        "        self.assertRaises(KeyError, refuse, 2)",
        "@pytest.fixture\ndef p():\n    return Press()\n"
        + body(
            "p.feed(3)",
            "assert p.sheets == 3",
            "with pytest.raises(KeyError):",
            "    refuse(2)",
            fixtures="p",
        ),
    ),
    "harmless autouse": (
        body("assert double(27) == 54"),
        "@pytest.fixture(autouse=True)\ndef home(monkeypatch):\n    monkeypatch.setenv('A', 'b')\n"
        + body("assert double(27) == 54"),
    ),
}


def path_of(name):
    return f"tests/test_{name.replace(' ', '_')}.py"


@pytest.fixture(scope="module")
def findings(tmp_path_factory, python):
    def side(index):
        return {path_of(name): f"{HEADER}{forms[index]}\n" for name, forms in (WEAKER | AS_STRONG).items()}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        project = Project(tmp_path_factory.mktemp("rewrites") / "project", python)
        project.commit({"mill.py": PRODUCT, **side(0)})
        with project.context(side(1)) as context:
            return edited_tests.check(context).findings


@pytest.mark.parametrize("name", WEAKER)
def test_a_weaker_form_stays_open(findings, name):
    expected = "test-not-compared" if name in ("mock assertion", "type check dropped") else "test-weakened"
    assert expected in [finding.code for finding in findings if finding.path == path_of(name)]


@pytest.mark.parametrize("name", AS_STRONG)
def test_a_form_that_catches_as_much_is_accepted(findings, name):
    assert [finding.why for finding in findings if finding.path == path_of(name)] == []

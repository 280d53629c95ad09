"""Each table is one project with a module for each case, so that it costs one verification."""

import subprocess
from typing import NamedTuple

import pytest

from tests.support import Project, tidy
from verifier.evidence import behaviour


class Case(NamedTuple):
    source: str  # `«old→new»` marks each edit
    checks: str  # the body of a test that passes on the new code
    expected: str = ""  # in the finding

    def side(self, index):
        pieces = tidy(self.source).replace("»", "«").split("«")
        return "".join(piece.split("→")[index] if n % 2 else piece for n, piece in enumerate(pieces))


DIFFERENT = {
    "far_boundary": Case(
        """
        def fits(text, width, slack=None):
            if slack is None:
                slack = 7
            return len(text) «<=→<» width * 3 + slack
        """,
        "assert fits('ab', 40)",
        "The old code returns `True`; the new code returns `False`.",
    ),
    "letter_case": Case(
        "def is_yes(word):\n    return word«.lower()→» == 'yes'\n", "assert is_yes('yes')", "is_yes('YES')"
    ),
    "last_separator": Case(
        "def suffix(name):\n    return name.«rpartition→partition»('.')[2]\n",
        "assert suffix('a.b') == 'b'",
        "suffix(",
    ),
    "pattern_constant": Case(
        """
        import re
        TAG = re.compile(r"<[a-z«0-9→»]+>")
        def plain(text):
            return TAG.sub("", text)
        """,
        "assert plain('<i>x') == 'x'",
        "0>",
    ),
    "private_helper": Case(
        """
        def _half(number):
            return «number // 2→int(number / 2)»
        def middle(low, high):
            return _half(low + high)
        """,
        "assert middle(2, 4) == 3",
        "middle(",
    ),
    "state": Case(
        """
        class Till:
            def __init__(self, total=0):
                self.total = total
            def ring(self, cents):
                self.total += «cents→abs(cents)»
        """,
        "till = Till(); till.ring(5); assert till.total == 5",
        "Afterwards `self.total` is `-1` with the old code, and `1` with the new.",
    ),
    "argument_mutated": Case(
        """
        def lowest(scores):
            «scores = sorted(scores)→scores.sort()»
            return scores[0]
        """,
        "assert lowest([1, 2]) == 1",
        "Afterwards `scores`",
    ),
    "module_state": Case(
        """
        SEEN = []
        def visit(page):
            if «page is not None→page»:
                SEEN.append(page)
        """,
        "visit('home')",
        "module_state.SEEN",
    ),
    "generator": Case(
        """
        def kept(items):
            for item in items:
                if «item is not None→item»:
                    yield item
        """,
        "assert list(kept(iter([1, 2]))) == [1, 2]",
        "kept(iter([0]))",
    ),
    "coroutine": Case(
        """
        import asyncio
        async def wait(turns):
            await asyncio.sleep(0)
            return «max(turns, 0)→turns»
        """,
        "assert asyncio.run(wait(2)) == 2",
        "wait(-",
    ),
    "exception_type": Case(
        """
        def root(area):
            if area < 0:
                raise «ValueError→ArithmeticError»("negative")
            return area**0.5
        """,
        "assert root(4) == 2",
        "The old code raises ValueError; the new code raises ArithmeticError.",
    ),
    "object_field": Case(
        """
        from dataclasses import dataclass
        @dataclass(frozen=True)
        class Parcel:
            grams: int
        def is_heavy(parcel):
            return parcel.grams «>→>=» 2000
        """,
        "assert not is_heavy(Parcel(10))",
        "is_heavy(Parcel(grams=2000))",
    ),
    "dotted_key": Case(
        "def flat(row):\n    return {«key→key.split('.')[0]»: value for key, value in row.items()}\n",
        "assert flat({'k': 1}) == {'k': 1}",
        "flat({'",
    ),
    "endless": Case(
        """
        def drain(level):
            while «level > 0→level»:
                level -= 1
            return level
        """,
        "assert drain(2) == 0",
        "the new code does not finish",
    ),
}

ALIKE = {
    "guarded_helper": Case(
        """
        def _share(total, people):
            return «total // people→int(total / people)»
        def split(total, people):
            if total < 0 or people < 1:
                raise ValueError("out of range")
            return _share(total, people)
        """,
        "assert split(9, 2) == _share(9, 2) == 4",
    ),
    "helper_changes_terms": Case(
        """
        def _bounds(items):
            return «min(items), max(items)→max(items), min(items)»
        def span(items):
            «low, high→high, low» = _bounds(items)
            return high - low
        """,
        "assert span([1, 4]) == 3",
    ),
    "invariant": Case(
        """
        class Span:
            def __init__(self, start, stop):
                if stop < start:
                    raise ValueError("backwards")
                self.start, self.stop = start, stop
            def width(self):
                return «abs(self.stop - self.start)→self.stop - self.start»
        """,
        "assert Span(2, 3).width() == 1",
    ),
    "precondition": Case(
        "def half(count):\n    assert count >= 0\n    return «count // 2→int(count / 2)»\n",
        "assert half(5) == 2",
    ),
    "checking_decorator": Case(
        """
        def natural(function):
            def checked(count):
                if count < 0:
                    raise ValueError(count)
                return function(count)
            return checked
        @natural
        def half(count):
            return «count // 2→int(count / 2)»
        """,
        "assert half(5) == 2",
    ),
    "listed_values": Case(
        """
        from typing import Literal
        def sign(side: Literal["buy", "sell"]):
            return «1 if side == "buy" else -1→-1 if side == "sell" else 1»
        """,
        "assert sign('buy') == 1",
    ),
    "both_crash": Case(
        "def least(items):\n    return «sorted(items)[0]→min(items)»\n", "assert least([2, 1]) == 1"
    ),
    "message": Case(
        "def need(count):\n    if count < 1:\n        raise ValueError('«few→too few»')\n", "need(1)"
    ),
    "rounding": Case(
        "def tax(net):\n    return «net * 7 / 100→net * 0.07»\n", "assert round(tax(3.0), 2) == 0.21"
    ),
    "representation": Case(
        """
        class Purse:
            def __init__(self, euros):
                self._held = euros« →* 100»
            def add(self, euros):
                self._held += euros« →* 100»
            def euros(self):
                return self._held« →// 100»
        """,
        "purse = Purse(2); purse.add(1); assert purse.euros() == 3",
    ),
    "state_from_a_constant": Case(
        """
        WORDS = [«"stop", →»"halt"]
        class Filter:
            def __init__(self):
                self._words = list(WORDS)
            def blocks(self, word):
                return «→word == "stop" or »word in self._words
        """,
        "assert Filter().blocks('stop')",
    ),
    "new_attribute": Case(
        "class Lamp:\n    def __init__(self, lit):\n        self.on = lit«→\n        self.lit = lit»\n",
        "assert Lamp(True).on",
    ),
    "clock": Case(
        "import time\ndef stamp(name):\n    return «name + str(time.time_ns())→f'{name}{time.time_ns()}'»\n",
        "assert stamp('a')",
        "another result each time",
    ),
    "coin": Case(
        "import random\ndef toss():\n    return «random.random() < 0.5→random.choice([True, False])»\n",
        "toss()",
        "random numbers",
    ),
}

PINNED = {
    "pinned": Case(
        "def fee(age):\n«→    if age < 6:\n        return 0\n»    return 8\n",
        "assert (fee(5), fee(6)) == (0, 8)",
    ),
    "pinned_constant": Case(
        "LIMIT = «2→4»\ndef is_full(count):\n    return count >= LIMIT\n", "assert not is_full(3)"
    ),
    "pinned_default": Case(
        "def pad(text, width=«2→3»):\n    return text.ljust(width)\n", "assert pad('a') == 'a  '"
    ),
    "other_path": Case(
        """
        def fee(age):
            «→if age < 6:
                return 0
            if age > 90:
                return 1
            »return 8
        """,
        "assert fee(5) == 0",
        "fee(91)",
    ),
}


def compare_all(folder, python, cases, **options):
    project = Project(folder / "project", python)
    tests = {
        f"tests/test_{name}.py": f"import {name}\nglobals().update((k, v) for k, v in vars({name}).items() "
        f"if k[:2] != '__')\ndef test_it():\n    {case.checks}\n"
        for name, case in cases.items()
    }
    project.commit({**tests, **{f"{name}.py": case.side(0) for name, case in cases.items()}})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        with project.context(
            {f"{name}.py": case.side(1) for name, case in cases.items()}, **options
        ) as context:
            findings = behaviour.check(context).findings
    return project, {name: [f for f in findings if f.path == f"{name}.py"] for name in cases}


@pytest.fixture(scope="module")
def refactored(tmp_path_factory, python):
    return compare_all(tmp_path_factory.mktemp("refactored"), python, DIFFERENT | ALIKE, refactor=True)


@pytest.fixture(scope="module")
def changed(tmp_path_factory, python):
    return compare_all(tmp_path_factory.mktemp("changed"), python, PINNED)[1]


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_fails_a_refactoring(refactored, name):
    (finding,) = refactored[1][name]
    assert (finding.code, finding.severity) == (
        "behaviour-differs",
        "open" if name == "endless" else "failure",
    )
    assert DIFFERENT[name].expected in f"{finding.message} {finding.why}"


@pytest.mark.parametrize("name", ALIKE)
def test_there_is_no_false_alarm(refactored, name):
    findings, reason = refactored[1][name], ALIKE[name].expected
    assert [(f.code, reason in f.message) for f in findings] == [("not-compared", True)] * bool(reason)


@pytest.mark.parametrize("name", PINNED)
def test_only_an_unpinned_difference_stays_open(changed, name):
    example = PINNED[name].expected
    assert [(f.severity, example in f.message) for f in changed[name]] == [("open", True)] * bool(example)


def test_the_suggested_tests_tell_old_from_new(refactored):
    project, findings = refactored
    names = [name for name in DIFFERENT if name != "endless"]
    project.write({f"pasted/test_{name}.py": findings[name][0].detail for name in names})

    def summary():
        command = [project.python, "-B", "-m", "pytest", "-q", "--tb=short", "pasted"]
        return subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout

    assert f"\n{len(names)} passed" in summary()
    project.write({f"{name}.py": DIFFERENT[name].side(1) for name in names})
    assert f"\n{len(names)} failed in" in summary()


def test_the_report_is_the_same_twice(changed, tmp_path, python):
    assert compare_all(tmp_path, python, PINNED)[1] == changed

import random
import textwrap

import pytest

from tests.proofs.harness import Case, assert_proven, assert_refused
from verifier.proofs import align

WITNESS = """
import itertools, m
for a, b in itertools.product([0, 1, 2, None, float("nan")], repeat=2):
    try:
        print(m.f(a, b))
    except Exception as error:
        print(type(error))
"""
PRELUDE = "import contextlib\ndef say(x):\n    print(x)\n    return x\n"


def text(body, helpers=""):
    return f"{PRELUDE}{helpers}def f(a, b):\n{textwrap.indent(body, '    ')}\n"


def body(old, new, adds="", had="", **options):
    return Case({"m.py": text(old, had), "main.py": WITNESS}, {"m.py": text(new, had + adds)}, **options)


def in_class(old, new):
    end = "def f(a, b):\n    return A(a, b).run()\n"
    start = "class A:\n    def __init__(self, a, b):\n"
    return Case({"m.py": start + old + end, "main.py": WITNESS}, {"m.py": start + new + end})


EXEMPT = "  # verify-diff: exempt only a cache"
MORTAL = "class M:\n    n = 1\n    def __del__(self):\n        say('gone')\ndef make():\n    return M()\n"
STEPPER = (
    "    def step(self):\n        self.n += 1\n        return 2\n"
    "    @property\n    def scale(self):\n        return self.n.__mul__\n    def run(self):\n"
)

REFUSED = {
    "order is not total": body("if a < b:\n return 1\nreturn 2", "if a >= b:\n return 2\nreturn 1"),
    "truth for None": body("if a is None:\n return b\nreturn a", "return a or b"),
    "truth for a bool": body("if a:\n return True\nreturn False", "return a"),
    "guard skips an effect": body("if a:\n say(1)\nsay(2)", "if not a:\n return\nsay(1)\nsay(2)"),
    "nested if with an else": body(
        "if a:\n if b:\n  return 1\nelse:\n return 2", "if a and b:\n return 1\nreturn 2"
    ),
    "effects swap": body("x = say(a)\ny = say(b)\nreturn y, x", "return say(b), say(a)"),
    "evaluated twice": body("x = say(a)\nreturn x, x", "return say(a), say(a)"),
    "evaluated only sometimes": body("x = say(a)\nreturn b and x", "return b and say(a)"),
    "evaluated each turn": body("x = say(a)\nreturn [x for _ in 'ab']", "return [say(a) for _ in 'ab']"),
    "one list for two": body("x = []\ny = x\ny.append(a)\nreturn x", "y = []\ny.append(a)\nreturn []"),
    "moved into a try": body(
        "x = 1 / a\ntry:\n return x\nexcept Exception:\n return 0",
        "try:\n return 1 / a\nexcept Exception:\n return 0",
    ),
    "seen by a handler": body(
        "x = 0\ntry:\n x = 1\n 1 / a\nexcept Exception:\n return x",
        "x = 0\ntry:\n 1 / a\n x = 1\nexcept Exception:\n return x",
    ),
    "seen by finally": body(
        "x = 0\ntry:\n x = say(a)\n return x\nfinally:\n say(x)",
        "x = 0\ntry:\n return say(a)\nfinally:\n say(x)",
    ),
    "moved out of a with": body(
        "with contextlib.suppress(Exception):\n return 1 / a",
        "with contextlib.suppress(Exception):\n pass\nreturn 1 / a",
    ),
    "seen by a closure": body("x = 1\ng = lambda: x\nx = 2\nreturn g()", "x = 1\ng = lambda: x\nreturn g()"),
    "read by the next turn": body("x = 0\nfor i in 1, 2:\n say(x)\n x = i", "x = 0\nfor i in 1, 2:\n say(x)"),
    "break for continue": body(
        "for i in 0, 1:\n if i:\n  say(i)", "for i in 0, 1:\n if not i:\n  break\n say(i)"
    ),
    "dead yield": body("return a\nyield", "return a"),
    "dead code binds a name": body("return say(a)\nsay = 1", "return say(a)"),
    "unbound on one path": body("if a:\n x = 1\ny = x\nreturn 2", "if a:\n x = 1\nreturn 2"),
    "one is not true": body("return 1", "return True"),
    "helper's arguments swap": body("return a - b", "return _h(b, a)", "def _h(a, b):\n    return a - b\n"),
    "helper forgets to return": body(
        "t = 0\nfor i in 1, 2:\n t += i\nreturn t",
        "t = 0\nfor i in 1, 2:\n _h(t, i)\nreturn t",
        "def _h(t, i):\n    t += i\n",
    ),
    "helper loses the last turn": body(
        "for i in 0, 1:\n if not i:\n  x = 5\n say(x)",
        "for i in 0, 1:\n _h(i)",
        "def _h(i):\n    if not i:\n        x = 5\n    say(x)\n",
    ),
    "helper returns for its caller": body(
        "if a:\n return\nsay(b)", "_h(a)\nsay(b)", "def _h(a):\n    if a:\n        return\n"
    ),
    "helper is cached": body(
        "return say(a)", "return _h(a)", "import functools\n@functools.cache\ndef _h(a):\n    return say(a)\n"
    ),
    "shared list for a literal": body("return say([]).append(a)", "return say(_L).append(a)", "_L = []\n"),
    "idle only in the old body": body(
        "say(a)\nsay(b)\nsay(0)\nreturn a", "say(a)\nb = 5\nsay(0)\nsay(0)\nreturn b"
    ),
    "callee takes work": body(
        "random.seed(1)\nx = random.random()\nreturn random.random().__sub__(x)",
        "random.seed(1)\nreturn random.random().__sub__(random.random())",
        had="import random\n",
    ),
    "callee is a property": in_class(
        "        self.n = 0\n" + STEPPER + "        x = self.step()\n        return self.scale(x)\n",
        "        self.n = 0\n" + STEPPER + "        return self.scale(self.step())\n",
    ),
    "helper hides a builtin from another function": body(
        "return g(), a + 1",
        "return g(), round(a)",
        "def round(n):\n    return n + 1\n",
        had="def g():\n    return round(0.2)\n",
    ),
    "variable keeps an object open": body(
        "x = tempfile.NamedTemporaryFile()\nn = x.name\nreturn os.path.exists(n), len(n)",
        "n = tempfile.NamedTemporaryFile().name\nreturn os.path.exists(n), len(n)",
        had="import os, tempfile\n",
    ),
    "helper lets go of a file": body(
        "x = tempfile.NamedTemporaryFile()\nn = x.name\nreturn os.path.exists(n), len(n)",
        "n = _h()\nreturn os.path.exists(n), len(n)",
        "def _h():\n    x = tempfile.NamedTemporaryFile()\n    return x.name\n",
        had="import os, tempfile\n",
    ),
    "helper lets go of its argument": body(
        "x = make()\nsay(x.n)\nsay(x.n)\nsay(a)",
        "_h(make())\nsay(a)",
        "def _h(x):\n    say(x.n)\n    say(x.n)\n",
        had=MORTAL,
    ),
    "helper lets go of a container": body(
        "x = []\nx.append(make())\nsay(len(x))\nsay(a)",
        "_h()\nsay(a)",
        "def _h():\n    x = []\n    x.append(make())\n    say(len(x))\n",
        had=MORTAL,
    ),
    "inlined variable lets go": body("x = make()\nid(x)\nsay(a)", "id(make())\nsay(a)", had=MORTAL),
    "inlined code reads a stale copy": Case(
        {
            "s.py": "n = 0\ndef bump():\n    global n\n    n += 1\ndef now():\n    return n\n",
            "m.py": "from s import bump, n, now\ndef f(a, b):\n    bump()\n    return now()\n",
            "main.py": WITNESS,
        },
        {"m.py": ("now()", "n", ", now", ""), "s.py": ("def now():\n    return n\n", "")},
    ),
    "inlined code reads a name for type checkers": Case(
        {
            "s.py": "from fractions import Fraction\ndef half(n):\n    return Fraction(n, 2)\n",
            "m.py": "from typing import TYPE_CHECKING\nfrom s import half\n"
            "if TYPE_CHECKING:\n    from fractions import Fraction\ndef f(a, b):\n    return half(a)\n",
            "main.py": WITNESS,
        },
        {"m.py": ("half(a)", "Fraction(a, 2)", "from s import half", ""), "s.py": "\n"},
    ),
    "a lambda's parameter is a namesake": body("a = 5\nreturn (lambda a: a)(b)", "return (lambda a: 5)(b)"),
    "a lambda binds late": body(
        "return [g() for g in [lambda: i for i in (1, 2)]]",
        "return [g() for g in [_h(i) for i in (1, 2)]]",
        "def _h(i):\n    return lambda: i\n",
    ),
}

PROVEN = {
    "guard clauses": body(
        "if a:\n if b:\n  return say(1)\n else:\n  return 2\nelse:\n raise KeyError",
        "if not a:\n raise KeyError\nif not b:\n return 2\nreturn say(1)",
    ),
    "single exit": body(
        "r = None\nif a is not None:\n r = say(a)\nelif b != 1:\n r = 3\nreturn r",
        "if a is None:\n return None if b == 1 else 3\nreturn say(a)",
    ),
    "nested if and `and`": body("if a:\n if b:\n  say(1)\nsay(2)", "if a and b:\n say(1)\nsay(2)"),
    "De Morgan": body("if not (a or b):\n say(1)", "if not a and not b:\n say(1)"),
    "continue": body("for i in a, b:\n if i:\n  say(i)", "for i in a, b:\n if not i:\n  continue\n say(i)"),
    "try and else": body(
        "try:\n x = 1 / a\nexcept TypeError:\n return 0\nelse:\n return x",
        "try:\n return 1 / a\nexcept TypeError:\n return 0",
    ),
    "boolean result": body("if a in (1, 2):\n return True\nreturn False", "return a in (1, 2)"),
    "extracted variables": body("return say(a) + say(b)", "x = say(a)\ny = say(b)\nreturn x + y"),
    "code after a return": body("return a\nsay(b)", "return a"),
    "independent statements": body(
        "x = []\nw = a + 1\nh = b * 2\nx.append(w)\nreturn x, w, h, h",
        "h = b * 2\nw = a + 1\nx = []\nx.append(w)\nreturn x, w, h, h",
    ),
    "swapped names": body("x = say(a)\ny = say(b)\nreturn y, x, x", "y = say(a)\nx = say(b)\nreturn x, y, y"),
    "extracted constant": body("return a * 60", "return a * _MINUTE", "_MINUTE = 60\n"),
    "extracted expression": body(
        "return b and (a - 1) * 2", "return b and _h(a) * 2", "def _h(n):\n    return n - 1\n"
    ),
    "extracted loop": body(
        "t = 0\nfor i in a, b:\n t += i\nsay(t)\nreturn t",
        "t = _sum(a, b)\nsay(t)\nreturn t",
        "def _sum(x, y):\n    total = 0\n    for each in x, y:\n        total += each\n    return total\n",
    ),
    "extracted loop body": body(
        "t = 0\nfor i in a, b:\n t += i\n say(t)\nreturn t",
        "t = 0\nfor i in a, b:\n t = _add(t, i)\nreturn t",
        "def _add(t, i):\n    t += i\n    say(t)\n    return t\n",
    ),
    "extracted check": body(
        "if a is None:\n raise KeyError\nreturn a",
        "_check(a)\nreturn a",
        "def _check(v):\n    if v is None:\n        raise KeyError\n",
    ),
    "extracted with a file that it closes": body(
        "with open('m.py') as file:\n say(file.read(1))\nreturn a",
        "_h()\nreturn a",
        "def _h():\n    with open('m.py') as file:\n        say(file.read(1))\n",
    ),
    "extracted pair": body(
        "x = say(a)\ny = say(b)\nreturn y, x, x",
        "x, y = _both(a, b)\nreturn y, x, x",
        "def _both(a, b):\n    x = say(a)\n    y = say(b)\n    return x, y\n",
    ),
    "inlined function": body("return _h(say(a))", "return say(a) + 1", had="def _h(n):\n    return n + 1\n"),
    "keywords": body(
        "return _h(a, b)", "return _h(y=b, x=a)", had="def _h(x, y):\n    import os\n    return x, y\n"
    ),
    "extracted method": in_class(
        "        self.a = a\n    def run(self):\n        return self.a * 2 + 1\n",
        "        self.a = a\n    def run(self):\n        return self._twice() + 1\n"
        "    def _twice(self):\n        return self.a * 2\n",
    ),
    "fields change places": in_class(
        "        self.a = a\n        self.b = b\n    def run(self):\n        return self.a\n",
        "        self.b = b\n        self.a = a\n    def run(self):\n        return self.a\n",
    ),
    "beside a real edit": body(
        "say(1)\nsay(a)\nx = say(b)\nreturn x", "say(2)\nsay(a)\nreturn say(b)", left=["m.py"]
    ),
    "extracted from a property": in_class(
        "        self.a = a\n    def run(self):\n        return self.odd\n"
        "    @property\n    def odd(self):\n        return self.a * 2 + 1\n",
        "        self.a = a\n    def run(self):\n        return self.odd\n"
        "    @property\n    def odd(self):\n        return self._twice() + 1\n"
        "    def _twice(self):\n        return self.a * 2\n",
    ),
    "argument of a module's function": body(
        "x = say(str(a))\nreturn os.path.basename(x)",
        "return os.path.basename(say(str(a)))",
        had="import os\n",
    ),
    "extracted with its lambda": body(
        "x = sorted([a, b], key=lambda a: -a)\nreturn x, x",
        "x = _h(a, b)\nreturn x, x",
        "def _h(p, q):\n    return sorted([p, q], key=lambda a: -a)\n",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, compare, tmp_path):
    assert_refused(REFUSED[name], compare, tmp_path)


@pytest.mark.parametrize("name", PROVEN)
def test_proven(name, compare, tmp_path):
    assert_proven(PROVEN[name], compare, tmp_path)


@pytest.mark.parametrize(("had", "counted"), [("", 0), (EXEMPT, 1)])
def test_only_the_bases_exemptions_reach_the_aligned_base(had, counted, compare):
    helper = f"def _h(n):\n    return n + 1{EXEMPT}\n"
    case = body(f"say(b){had}\nreturn a + 1", f"say(b){EXEMPT}\nreturn _h(a){EXEMPT}", helper)
    alignment = align(case.context(compare))
    assert alignment.proofs
    assert alignment.base.text("m.py").count(EXEMPT) == counted


def random_block(chance, depth, in_loop=False):
    def value():
        one, other = chance.choices(["a", "b", "x", "y", "0", "1"], k=2)
        shapes = [
            one,
            one,
            f"say({one})",
            f"{one} + {other}",
            f"1 // {one}",
            f"not {one}",
            f"{one} and {other}",
        ]
        return chance.choice([*shapes, f"say({one}) if {other} else 2", f"_h({one}, {other})"])

    def nested(header, looping=in_loop):
        return [header, *(f" {line}" for line in random_block(chance, depth - 1, looping))]

    def statement():
        name = chance.choice("xya")
        simple = [f"{name} = {value()}"] * 4 + [
            f"{name} += {value()}",
            f"say({value()})",
            f"return {value()}",
        ]
        match chance.randrange(14 if depth else 7):
            case 7 | 8:
                return nested(f"if {value()}:") + (nested("else:") if chance.random() < 0.5 else [])
            case 9:
                return nested(f"for {name} in 0, 1:", True)
            case 10:
                return nested("try:") + nested(chance.choice(["except Exception:", "finally:"]))
            case 11:
                return nested("with contextlib.suppress(Exception):")
            case _:
                return [chance.choice(simple + ["break", "continue"] * in_loop)]

    return [line for _ in range(chance.randint(1, 3)) for line in statement()]


def disturbed(chance, lines):
    lines, index = list(lines), chance.randrange(len(lines))
    match chance.randrange(5):
        case 0:
            lines.insert(chance.randrange(len(lines)), lines.pop(index))
        case 1:
            del lines[index]
        case 2:
            lines[index] = lines[index].removeprefix(" ")
        case 3:
            lines[index] = lines[index].replace(*chance.sample("xy", 2))
        case _:
            lines[index] = lines[index].replace("_h(", "_g(")
    return lines


def behaviour(source):
    seen = []
    namespace = {"print": seen.append}
    exec(source, namespace)
    for a, b in [(0, 0), (0, 1), (1, 0), (2, 3)]:
        try:
            seen.append(repr(namespace["f"](a, b)))
        except Exception as error:
            seen.append(type(error))
    return seen


def test_whatever_is_proven_of_random_edits_behaves_alike(compare, rounds=250):
    chance, proven = random.Random(5), 0
    for _ in range(rounds):
        inner = ["x = y = 1", *(line.replace("_h(", "max(") for line in random_block(chance, 1)), "return x"]
        helpers = "".join(
            text("\n".join(lines)).removeprefix(PRELUDE).replace("def f", f"def {name}")
            for name, lines in (("_h", inner), ("_g", disturbed(chance, inner)))
        )
        lines = [*chance.choice([[], ["x = y = 3"]]), *random_block(chance, 2), *random_block(chance, 2)]
        old, new = (text("\n".join(each), helpers) for each in (lines, disturbed(chance, lines)))
        try:
            compile(old + new, "m.py", "exec")
        except SyntaxError:
            continue
        alignment = align(compare({"m.py": old}, {"m.py": new}))
        proven += bool(alignment.proofs)
        assert behaviour(alignment.base.text("m.py")) == behaviour(old), old + new
    assert proven >= rounds // 25

"""Seeded properties of the comparison, over generated programs."""

import ast
import contextlib
import random
import re

import pytest

from verifier.names.source import Source
from verifier.obligations.compare import FileComparison
from verifier.obligations.facts import Facts
from verifier.obligations.model import Raised
from verifier.obligations.parts import Version

NAMES = ("a", "b", "c")


def expression(draw, depth=2):
    if not depth or draw.random() < 0.3:
        return draw.choice([*NAMES, "LIMIT", str(draw.randrange(5))])
    x, y, z = (expression(draw, depth - 1) for _ in range(3))
    return draw.choice([
        f"({x} {draw.choice(['+', '-', '*', '<', '<=', '==', 'and', 'or'])} {y})",
        f"({x} if {y} else {z})",
        f"{draw.choice(['min', 'max'])}({x}, {y})",
        f"abs({x})",
        f"helper({x})",
        f"len('{'x' * draw.randrange(3)}')",
        f"{{1: {x}, 2: {y}}}.get({z}, 0)",
        f"sum(n for n in range(3) if n < {x})",
    ])  # fmt: skip


def block(draw, depth):
    lines = []
    for _ in range(draw.randint(1, 3)):
        name, value = draw.choice(NAMES), expression(draw)
        simple = [f"{name} = {value}", f"{name} += {value}", f"out.append({value})", f"out.append({name})"]
        headers = [[f"if {value}:"], [f"if {value}:", "else:"], ["for _ in range(2):"], ["try:", "finally:"]]
        if depth and draw.random() < 0.4:
            for header in draw.choice(headers):
                lines += [header, *(f"    {line}" for line in block(draw, depth - 1))]
        else:
            lines.append(draw.choice(simple))
    return lines


def program(draw):
    body = [*block(draw, 2), *block(draw, 2), f"return {expression(draw)}"]
    header = ["LIMIT = 3", "def helper(n, step=1):", "    return n + step", "def main(out, a, b, c):"]
    return "\n".join([*header, *(f"    {line}" for line in body)]) + "\n"


def reformatted(text, draw):
    lines = []
    for line in ast.unparse(ast.parse(text)).replace("'", '"').splitlines():
        indent = re.match(" *", line)[0]
        line = "\t" * (len(indent) // 4) + line.strip()
        line = re.sub(r"\b(\d+)\b", lambda number: draw.choice([number[1], hex(int(number[1]))]), line)
        line = re.sub(r"\(", lambda _: draw.choice(["(", "(  # why\n  "]), line)
        lines += [line + draw.choice(["", "  # note"]), *draw.choice([[], [""], ["# aside"]])]
        if line.startswith("def "):
            lines.append('\t"""Says what it does."""')
    return draw.choice(["\n", "\r\n"]).join(lines)


def edited(text, draw):
    lines = text.splitlines()
    at, other = draw.randrange(len(lines)), draw.randrange(len(lines))
    words = re.split(r"(\w+|[-+*<=]+)", lines[at])
    words[draw.randrange(1, len(words), 2)] = draw.choice(
        [*NAMES, "0", "7", "+", "-", "<", "<=", "or", "min", ""]
    )
    match draw.randrange(7):
        case 0:
            del lines[at]
        case 1:
            lines.insert(other, lines.pop(at))
        case 2:
            lines.insert(other, lines[at])
        case 3:
            lines[at] = draw.choice([f"    {lines[at]}", lines[at][4:]])
        case _:
            lines[at] = "".join(words)
    return "\n".join(lines) + "\n"


def output(text):
    seen, names = [], {}
    with contextlib.suppress(Exception):
        exec(text, names)
        for arguments in [(0, 0, 0), (1, 2, 3), (3, 1, -2), (2, 2, 1)]:
            seen.append(names["main"](seen, *arguments))
    return repr(seen)


def compiles(text):
    with contextlib.suppress(SyntaxError):
        return compile(text, "program.py", "exec")


@pytest.fixture
def obligations(project):
    project.commit({"program.py": ""})
    with project.context({}) as context:

        def between(old, new):
            sides = [Version("program.py", Source(t.encode(), ast.parse(t)), t is old) for t in (old, new)]
            raised = Raised()
            FileComparison(*sides, Facts(context), raised).run()
            return raised.obligations

        yield between


def test_reformatting_raises_no_obligation(obligations):
    for seed in range(150):
        draw = random.Random(seed)
        text = program(draw)
        assert obligations(text, reformatted(text, draw)) == [], seed


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_an_edit_that_changes_the_output_raises_an_obligation_that_needs_noticing(obligations):
    differing = 0
    for seed in range(1500):
        draw = random.Random(seed)
        text = program(draw)
        new = edited(text, draw)
        if compiles(new) and output(new) != output(text):
            differing += 1
            ways = [each.ways for each in obligations(text, new)]
            assert any(
                all(any(hasattr(d, "probes") for d in way.demands) for way in each) for each in ways
            ), seed
    assert differing > 300

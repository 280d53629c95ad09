"""Changes to code, each with the finding that it earns. One verification judges them all, a module each."""

from dataclasses import dataclass

import pytest

from tests.support import Project
from verifier.evidence import code


@dataclass
class Case:
    finding: str | None
    old: str
    new: str
    check: str  # the body of the module's test, on both sides


def function(parameters, *lines):
    return f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


def of_x(finding, old, new, check):
    return Case(finding, function("x", *old.split("\n")), function("x", *new.split("\n")), check)


def raises(error, call):
    return f"with pytest.raises({error}): {call}"


LOG = "import logging\nlog = logging.getLogger(__name__)\n"
AUDIT = "class Audit(list):\n    info = list.append\nlog = Audit()\n"
SHAPES = "class Base:\n    def area(self):\n        return 1\nclass Square(Base):\n    side = 2\n"
CASES = {
    "a_statement_that_never_runs": of_x("not-executed", "return x", "return x + 1", "pass"),
    "an_assertion_of_the_type_only": of_x(
        "not-noticed", "return x", "return str(x) * 2", "assert type(f('a')) is str"
    ),
    "an_assertion_of_truth_only": of_x("not-noticed", "return [x]", "return [x, x]", "assert f(1)"),
    "an_exact_assertion": of_x(None, "return [x]", "return [x, x]", "assert f(1) == [1, 1]"),
    "one_of_two_new_literals": of_x("not-noticed", "return 1, 2", "return 3, 4", "assert f(0)[0] == 3"),
    "a_bound_that_any_higher_value_meets": of_x("not-noticed", "return 10", "return 20", "assert f(0) > 15"),
    "swapped_operands": of_x(
        "not-noticed", "return x[0] - x[1]", "return x[1] - x[0]", "assert f([2, 2]) == 0"
    ),
    "another_method": of_x(
        "not-noticed", "return x.find('.')", "return x.rfind('.')", "assert f('a.b') == 1"
    ),
    "a_pattern": of_x("not-noticed", "return x.strip('a')", "return x.strip('ab')", "assert f('aca') == 'c'"),
    "a_new_keyword": of_x(
        "not-noticed", "return sorted(x)", "return sorted(x, key=abs)", "assert f([2, 1]) == [1, 2]"
    ),
    "a_new_entry": of_x(
        "not-noticed", "return {1: 2}.get(x)", "return {1: 2, 3: 4}.get(x)", "assert f(1) == 2"
    ),
    "a_loop_never_entered": of_x(
        "not-executed", "return 0", "for y in x:\n    print(y)\nreturn 0", "assert f([]) == 0"
    ),
    "a_loop_never_repeated": of_x(
        "not-noticed",
        "for y in x:\n    yield y",
        "for y in x:\n    yield y\n    break",
        "assert list(f([1])) == [1]",
    ),
    "the_right_of_and_never_decides": of_x(
        "not-noticed", "return x > 0", "return x > 0 and x != 5", "assert [f(0), f(1)] == [False, True]"
    ),
    "a_boundary_in_a_chain": of_x(
        "not-noticed",
        "return 0 < x < 9",
        "return 0 < x <= 9",
        "assert [f(0), f(1), f(20)] == [False, True, False]",
    ),
    "an_elif_never_true": of_x(
        "branch-not-taken",
        "if x == 1:\n    return 1\nreturn 0",
        "if x == 1:\n    return 1\nelif x == 2:\n    return 2\nreturn 0",
        "assert [f(0), f(1)] == [0, 1]",
    ),
    "a_wider_handler": of_x(
        "not-noticed",
        "try:\n    return int(x)\nexcept ValueError:\n    return 0",
        "try:\n    return int(x)\nexcept (ValueError, TypeError):\n    return 0",
        "assert [f('1'), f('a')] == [1, 0]",
    ),
    "a_wider_handler_entered": of_x(
        None,
        "try:\n    return int(x)\nexcept ValueError:\n    return 0",
        "try:\n    return int(x)\nexcept (ValueError, TypeError):\n    return 0",
        "assert [f('1'), f('a'), f(None)] == [1, 0, 0]",
    ),
    "an_endless_loop_is_noticed": of_x(
        None, "return 0", "while x:\n    x -= 1\nreturn x", "assert [f(0), f(3)] == [0, 0]"
    ),
    "an_effect_that_became_conditional": of_x(
        "not-noticed",
        "x.append(1)\nprint(x)",
        "if x:\n    x.append(1)\n    print(x)",
        "a, b = [], [0]; f(a); f(b); assert (a, b) == ([], [0, 1])",
    ),
    "reordered": of_x("move-unproven", "x.add(1)\nx.discard(2)", "x.discard(2)\nx.add(1)", "f({2})"),
    "reordered_and_pinned": of_x(
        None, "x.append(1)\nx.append(2)", "x.append(2)\nx.append(1)", "a = []; f(a); assert a == [2, 1]"
    ),
    "moved_out_of_a_block": of_x(
        "move-unproven",
        "if x:\n    x.pop()\n    x.append(0)",
        "if x:\n    x.pop()\nx.append(0)",
        "a = [1]; f(a); assert a == [0]",
    ),
    "a_call_around_a_value_dropped": of_x(
        "removal-unproven", "return abs(x)", "return x", "assert f(1) == 1"
    ),
    "a_call_dropped_and_pinned": of_x(None, "return abs(x)", "return x", "assert f(-1) == -1"),
    "an_operand_dropped": of_x(
        "removal-unproven", "return x > 0 and x < 9", "return x > 0", "assert f(1) and not f(0)"
    ),
    "a_guard_removed_and_pinned": of_x(
        None, "if not x:\n    raise ValueError\nreturn x", "return x", "assert f(0) == 0"
    ),
    "a_with_removed": of_x(
        "removal-unproven", "with x:\n    return 1", "return 1", "assert f(memoryview(b'')) == 1"
    ),
    "a_guard_lost_in_a_rewrite": of_x(
        "replaced-untested",
        "if x is None:\n    return 0\nreturn len(x) * 2",
        "return len(x + x)",
        "assert f('ab') == 4",
    ),
    "an_unread_local_removed": of_x(None, "unused = 1\nreturn x", "return x", "pass"),
    "a_message_reworded": of_x(
        None,
        "text = 'bad'\nraise KeyError(text)",
        "text = f'bad {x}'\nraise KeyError(text)",
        raises("KeyError", "f(1)"),
    ),
    "a_raise_of_any_type": of_x(
        "not-noticed", "return x", "raise KeyError('no')", raises("Exception", "f(1)")
    ),
    "a_logging_call": Case(
        None, LOG + function("x", "x.pop()"), LOG + function("x", "x.pop()", "log.info('%s', x)"), "f([1])"
    ),
    "a_logger_in_name_only": Case(
        "not-noticed",
        AUDIT + function("x", "x.pop()"),
        AUDIT + function("x", "x.pop()", "log.info(x)"),
        "f([1])",
    ),
    "a_keyword_default": Case(
        "not-noticed", function("*, x=1", "return x"), function("*, x=2", "return x"), "assert f(x=5) == 5"
    ),
    "parameters_swapped": Case(
        "not-noticed",
        function("a, b", "return a - b"),
        function("b, a", "return a - b"),
        "assert f(a=3, b=1) == 2",
    ),
    "a_default_withdrawn": Case(
        "not-noticed", function("x=1", "return x"), function("x", "return x"), "assert f(2) == 2"
    ),
    "a_decorator_removed": Case(
        "not-noticed",
        "import functools\n@functools.cache\n" + function("x", "return x"),
        "import functools\n" + function("x", "return x"),
        "assert f(1) == 1",
    ),
    "an_entry_of_a_table": Case(
        "not-noticed", "RATES = {'a': 1, 'b': 2}\n", "RATES = {'a': 1, 'b': 3}\n", "assert RATES['a'] == 1"
    ),
    "a_class_constant_pinned": Case(None, SHAPES, SHAPES.replace("2", "3"), "assert Square().side == 3"),
    "an_override_that_does_nothing": Case(
        "not-noticed", SHAPES, SHAPES + "    def area(self):\n        pass\n", "Square().area()"
    ),
    "another_base": Case(
        "not-noticed", SHAPES, SHAPES.replace("(Base)", "(Base, dict)"), "assert Square().area() == 1"
    ),
    "an_import_from_elsewhere": Case(
        "branch-not-taken",
        "from math import sqrt\n" + function("x", "return sqrt(x)"),
        "from cmath import sqrt\n" + function("x", "return sqrt(x)"),
        "pass",
    ),
    "a_builtin_taken_over": Case(
        "branch-not-taken",
        function("x", "return pow(x, 2)"),
        "from math import pow\n" + function("x", "return pow(x, 2)"),
        "pass",
    ),
    "a_public_constant_removed": Case("public-name-removed", "A = 1\nB = 2\n", "A = 1\n", "pass"),
    "an_export_withdrawn": Case(
        "public-name-removed", "__all__ = ['A', 'B']\nA = B = 1\n", "__all__ = ['A']\nA = B = 1\n", "pass"
    ),
    "an_exemption_in_the_base": of_x(
        None, "return 1  # verify-diff: exempt tuning", "return 2  # verify-diff: exempt tuning", "f(0)"
    ),
    "an_exemption_that_the_change_adds": of_x(
        "not-noticed", "return 1", "return 2  # verify-diff: exempt tuning", "f(0)"
    ),
    "a_cached_result_checked_later": Case(
        None,
        "import functools\n@functools.cache\n" + function("", "return 1"),
        "import functools\n@functools.cache\n" + function("", "return 2"),
        "f()\n\ndef test_later():\n    assert f() == 2",
    ),
    "an_unpacking_comprehension_that_stays_empty": of_x(
        "branch-not-taken", "return {}", "return {**each for each in x}", "assert f([]) == {}"
    ),
    "an_unpacking_comprehension": of_x(
        None, "return x", "return [*each for each in x]", "assert f([[1], [2, 3]]) == [1, 2, 3]"
    ),
    "a_template_string": of_x(
        None, "return t'a{x}'", "return t'b{x}'", "assert (f(1).strings, f(1).values) == (('b', ''), (1,))"
    ),
    "a_closure_made_at_import": Case(
        None,
        "def make(n):\n    return lambda x: x + n\nf = make(1)\n",
        "def make(n):\n    return lambda x: x - n\nf = make(1)\n",
        "assert f(5) == 4",
    ),
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory, python):
    project = Project(tmp_path_factory.mktemp("cases") / "project", python)
    tests = {
        f"tests/test_{name}.py": f"import pytest\nfrom {name} import *\n\ndef test():\n    {case.check}\n"
        for name, case in CASES.items()
    }
    project.commit({**{f"{name}.py": case.old for name, case in CASES.items()}, **tests})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(project.root.parent / "cache"))
        with project.context({f"{name}.py": case.new for name, case in CASES.items()}) as context:
            return code.check(context).findings


@pytest.mark.xdist_group("code")
@pytest.mark.parametrize("name", CASES)
def test_finding(findings, name):
    found = [
        finding.code for finding in findings if finding.path == f"{name}.py" and finding.severity == "open"
    ]
    assert CASES[name].finding in found if CASES[name].finding else found == []


def test_a_deleted_module_that_acts_at_import_has_nowhere_to_be_put_back(project):
    project.commit(
        {"_old.py": "import warnings\nwarnings.warn('old')\n", "test_it.py": "def test_it():\n    pass\n"}
    )
    assert {finding.code for finding in project.verify({"_old.py": None}).findings} == {"removal-unproven"}

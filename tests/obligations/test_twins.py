"""Changes to code, each with a check that leaves it open and with one that settles it."""

from dataclasses import dataclass

import pytest

from tests.obligations.judge import PATH, open_obligations


@dataclass
class Twins:
    old: str
    new: str
    weak: str | None = None
    exact: str | None = None


def f(body, parameters="x"):
    return f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def body(old, new, weak=None, exact=None, above=""):
    return Twins(above + f(old), above + f(new), weak, exact)


def added(new, weak=None, exact=None):
    return Twins("", new, weak, exact)


LOG = "import logging\nlog = logging.getLogger(__name__)\n"
ESCAPE = "from html import escape\nescape = escape\n"
FINALLY = "try:\n    x.pop()\nfinally:\n    x.append(0)"
BOTH_EXITS = "a = [1]; f(a); assert a == [0]\nb = []\nwith raises(IndexError): f(b)\nassert b == [0]"
BOX = "class Box:\n    def __init__(self):\n        self.items = {}\n"
CART = "class Cart:\n    items = []\n"
HINTS = "from typing import get_type_hints\n"

STATEMENTS = {
    "a_value_passed_through_a_call": body(
        "return x * 2",
        "x = escape(x)\nreturn x * 2",
        "assert f('a') == 'aa'",
        "assert f('<') == '&lt;&lt;'",
        ESCAPE,
    ),
    "a_reset_of_what_was_never_set": Twins(
        CART,
        CART + "    def clear(self):\n        self.items = []\n",
        "c = Cart(); c.clear(); assert c.items == []",
        "c = Cart(); c.items = [1]; c.clear(); assert c.items == []",
    ),
    "a_stored_value": added(
        f("out.append(x)", "out, x"),
        "a = []; f(a, 5); assert len(a) == 1",
        "a = []; f(a, 5); assert a == [5]",
    ),
    "an_amount_added": added(f("x += y\nreturn x", "x, y"), None, "assert f(1, 5) == 6"),
    "an_amount_added_to_old_code": Twins(
        f("return x", "x, y"), f("x += y\nreturn x", "x, y"), "assert f(1, 5) > 1", "assert f(1, 5) == 6"
    ),
    "an_assert": body(
        "return x",
        "assert x\nreturn x",
        "assert f(1) == 1",
        "assert f(1) == 1\nwith raises(AssertionError): f(0)",
    ),
    "a_class_raised_without_a_call": added(
        f("raise KeyError"), "with raises(Exception): f(1)", "with raises(KeyError): f(1)"
    ),
    "a_cleanup_made_unconditional": body(
        "x.pop()\nx.append(0)", FINALLY, "a = [1]; f(a); assert a == [0]", BOTH_EXITS
    ),
    "a_new_error_class": added(
        "class Late(ValueError):\n    pass\n", "pass", "assert issubclass(Late, ValueError)"
    ),
    "a_record_with_slots": added(
        "from dataclasses import dataclass\n@dataclass(slots=True)\nclass P:\n    x: int\n"
        + f("return P(x)"),
        "assert isinstance(f(1), P)",
        "assert f(1) == P(1)",
    ),
    "a_function_returned": added(
        f("def add(y):\n    return x + y\nreturn add"), "assert f(1)(2)", "assert f(1)(2) == 3"
    ),
    "an_import_in_a_function": body(
        "from math import floor as near\nreturn near(x)",
        "from math import ceil as near\nreturn near(x)",
        "assert f(2.0) == 2",
        "assert f(2.5) == 3",
    ),
    "an_import_of_a_look_alike": Twins(
        "from math import floor as near\n" + f("return near(x)"),
        "from math import ceil as near\n" + f("return near(x)"),
        "assert f(2.0) == 2",
        "assert f(2.5) == 3",
    ),
    "a_code_in_an_error": body(
        "raise OSError('late', 'too late')",
        "raise OSError('gone', 'it is gone')",
        "with raises(OSError): f(1)",
        "with raises(OSError) as e: f(1)\nassert e.value.args[0] == 'gone'",
    ),
    "a_threshold": added(
        f("if x <= 0:\n    raise ValueError('not positive')\nreturn x"),
        "assert f(9) == 9\nwith raises(ValueError): f(-3)",
        "assert f(9) == 9\nwith raises(ValueError): f(0)",
    ),
    "a_moved_threshold": body(
        "return x > 10", "return x > 20", "assert not f(15) and f(30)", "assert not f(20) and f(30)"
    ),
    "slots_on_an_old_class": Twins(
        "class P:\n    pass\n",
        "class P:\n    __slots__ = ()\n",
        "P()",
        "with raises(AttributeError): P().x = 1",
    ),
}

REMOVALS = {
    "a_value_no_longer_passed_through_a_call": body(
        "x = escape(x)\nreturn x * 2",
        "return x * 2",
        "assert f('a') == 'aa'",
        "assert f('<') == '<<'",
        ESCAPE,
    ),
    "a_copy": body(
        "x = list(x)\nx.sort()\nreturn x",
        "x.sort()\nreturn x",
        "assert f([2, 1]) == [1, 2]",
        "a = [2, 1]; assert f(a) is a",
    ),
    "an_assert_removed": body("assert x\nreturn x", "return x", "assert f(1) == 1", "assert f(0) == 0"),
    "a_finally_removed": body(
        FINALLY,
        "x.pop()\nx.append(0)",
        "a = [1]; f(a); assert a == [0]",
        "a = []\nwith raises(IndexError): f(a)\nassert not a",
    ),
    "an_effect_that_fed_a_logger": body(
        "last = x.pop()\nlog.debug('%s', last)\nreturn x[0]",
        "return x[0]",
        "assert f([1, 2]) == 1",
        None,
        LOG,
    ),
    "a_member_of_an_enum": Twins(
        "import enum\nclass E(enum.Enum):\n    A = 1\n    B = 2\n",
        "import enum\nclass E(enum.Enum):\n    A = 1\n",
        "assert len(E) == 1",
    ),
    "code_after_a_return": body("return x\nx.clear()", "return x", None, "pass"),
    "a_temporary_inlined": body(
        "y = abs(x) * 2\nreturn y + 1", "return 1 + 2 * abs(x)", None, "assert f(-3) == 7"
    ),
    "a_step_merged_into_the_next": body(
        "x = x.strip()\nprint()\nreturn x.lower()",
        "print()\nreturn x.strip().lower()",
        "assert f('A') == 'a'",
        "assert f(' A') == 'a'",
    ),
    "a_length_compared_no_more": body(
        "if len(x) > 0:\n    return x[0]\nreturn -1",
        "if x:\n    return x[0]\nreturn -1",
        "assert f([4]) == 4",
        "assert [f([]), f([4])] == [-1, 4]",
    ),
    "an_unused_name_of_a_handler": body(
        "try:\n    return int(x)\nexcept ValueError as e:\n    return 0",
        "try:\n    return int(x)\nexcept ValueError:\n    return 0",
        None,
        "pass",
    ),
}

# Exact checks that a probe which cannot change the outcome would leave open.
WELL_TESTED = {
    "a_clamp": added(
        f("if x < 0:\n    return 0\nif x > 100:\n    return 100\nreturn x"),
        "assert [f(-5), f(50)] == [0, 50]",
        "assert [f(-5), f(50), f(200)] == [0, 50, 100]",
    ),
    "a_running_maximum": added(
        f("best = x[0]\nfor y in x:\n    if y > best:\n        best = y\nreturn best"),
        None,
        "assert [f([1, 3, 2]), f([5])] == [3, 5]",
    ),
    "the_larger_of_two": added(f("return a if a > b else b", "a, b"), None, "assert f(1, 2) == f(2, 1) == 2"),
    "a_magnitude": added(f("if x < 0:\n    return -x\nreturn x"), None, "assert f(-2) == f(2) == 2"),
    "a_boundary_that_only_looks_like_a_clamp": added(
        f("if x > 9:\n    return 9\nif x % 3 == 0:\n    return 0\nreturn x"),
        "assert [f(20), f(3), f(4)] == [9, 0, 4]",
    ),
    "a_sort_key": added(
        f("return sorted(x, key=lambda p: p[1])"),
        "assert f([(2, 1), (1, 2)]) == [(2, 1), (1, 2)]",
        "assert f([(1, 2), (2, 1)]) == [(2, 1), (1, 2)]",
    ),
    "a_named_sort_key": added(
        "def _second(p):\n    return p[1]\n" + f("return max(x, key=_second)"),
        None,
        "assert f([(1, 2), (2, 5)]) == (2, 5)",
    ),
    "a_list_that_is_only_counted": added(
        f("words = x.split()\nreturn len(words)"), "f('a b')", "assert f('a b') == 2"
    ),
    "a_rewritten_part_that_is_only_counted": body(
        "return len(list(x))", "return len([y for y in x])", None, "assert f('ab') == 2"
    ),
    "punctuation_stripped": added(f("return x.rstrip('/')"), "assert f('a') == 'a'", "assert f('a/') == 'a'"),
    "a_set_of_digits": added(f("return x in '0123456789'"), None, "assert f('1') and not f('a')"),
    "an_empty_table": added(
        BOX + "    def put(self, k, v):\n        self.items[k] = v\n"
        "    def get(self, k):\n        return self.items[k]\n",
        "Box().put(1, 2)",
        "b = Box(); b.put(1, 2); assert b.get(1) == 2",
    ),
    "a_table_that_nothing_uses": added("TABLE = {}\n", "pass"),
    "no_previous_item": added(
        f("last = None\nfor y in x:\n    if y != last:\n        yield y\n    last = y"),
        None,
        "assert list(f('aab')) == ['a', 'b']",
    ),
    "a_sentinel": added(
        "_UNSET = object()\n" + f("return 1 if x is _UNSET else x", "x=_UNSET"),
        None,
        "assert [f(), f(5)] == [1, 5]",
    ),
    "an_enum_numbered_for_us": added(
        "from enum import Enum, auto\nclass E(Enum):\n    A = auto()\n    B = auto()\n",
        "E.A",
        "assert [e.name for e in E] == ['A', 'B']",
    ),
    "equality_and_a_hash": added(
        "class P:\n    def __init__(self, x):\n        self.x = x\n    def __eq__(self, other):\n"
        "        if not isinstance(other, P):\n            return NotImplemented\n"
        "        return self.x == other.x\n"
        "    def __hash__(self):\n        return hash(self.x)\n",
        "assert P(1) == P(1) != P(2) != 2 and P(1).x == 1",
        "assert P(1) == P(1) != P(2) != 2 and P(1).x == 1 and len({P(1), P(1)}) == 1",
    ),
    "a_procedure_returned": added(
        "def note(x):\n    x.clear()\n" + f("return note(x)"),
        "f([1])\na = [1]; note(a); assert not a",
        "a = [1]; f(a); assert not a",
    ),
    "logging_under_a_condition": body(
        "return x", "if x:\n    log.debug('%s', x)\nreturn x", "f(1)", "f(0), f(1)", LOG
    ),
    "an_error_logged_and_passed_on": body(
        "return int(x)",
        "try:\n    return int(x)\nexcept ValueError:\n    log.exception('bad')\n    raise",
        "f('1')",
        "f('1')\nwith raises(ValueError): f('a')",
        LOG,
    ),
    "wording_around_a_call": body(
        "raise KeyError(f'no {sorted(x)}')",
        "raise KeyError(f'none of {sorted(x)}')",
        "pass",
        "with raises(KeyError): f('a')",
    ),
    "wording_in_an_error_class": Twins(
        "class Late(Exception):\n    def __init__(self, n):\n        super().__init__(f'{n} late')\n",
        "class Late(Exception):\n    def __init__(self, n):\n        super().__init__(f'late by {n}')\n",
        "pass",
        "Late(1)",
    ),
    "a_cast_around_a_change": body(
        "return cast('int', x + 1)",
        "return x + 2",
        "f(1)",
        "assert f(1) == 3",
        "from typing import cast\ncast\n",
    ),
    "a_new_cast": added("from typing import cast\n" + f("return cast('int', x)"), None, "assert f(1) == 1"),
    "an_else_dropped_beside_another_edit": body(
        "if x:\n    return 1\nelse:\n    x = [x]\n    return x",
        "if x:\n    return 2\nx = [x]\nreturn x",
        None,
        "assert [f(1), f(0)] == [2, [0]]",
    ),
    "a_guard_clause_for_a_nest": body(
        "if x > 0:\n    x *= 2\n    return x + 1\nreturn 0",
        "if x < 1:\n    return 0\nx *= 2\nreturn x + 1",
        "assert f(3) == 7",
        "assert [f(0), f(1), f(3)] == [0, 3, 7]",
    ),
    "a_continue_for_a_nest": body(
        "for y in x:\n    if y % 2 == 1:\n        yield y",
        "for y in x:\n    if not y % 2:\n        continue\n    yield y",
        None,
        "assert list(f([1, 2, 3])) == [1, 3]",
    ),
    "two_conditions_merged": body(
        "if x[0]:\n    if x[1] == 1:\n        return 5\nreturn 0",
        "if x[0] and x[1] in (1,):\n    return 5\nreturn 0",
        "assert [f((1, 1)), f((0, 0))] == [5, 0]",
        "assert [f((1, 1)), f((0, 1)), f((1, 0))] == [5, 0, 0]",
    ),
    "a_look_up_for_a_chain": body(
        "if x == 'a':\n    return 1\nelif x == 'b':\n    return 2\nreturn 0",
        "return {'a': 1, 'b': 2}.get(x, 0)",
        "assert f('a') == 1",
        "assert [f('a'), f('b'), f('z')] == [1, 2, 0]",
    ),
    "any_for_a_loop": body(
        "for y in x:\n    if y < 0:\n        return True\nreturn False",
        "return any(y < 0 for y in x)",
        None,
        "assert [f([]), f([0, 1]), f([1, -1])] == [False, False, True]",
    ),
    "get_for_a_handler": body(
        "try:\n    return x['k']\nexcept KeyError:\n    return 0",
        "return x.get('k', 0)",
        "assert f({'k': 4}) == 4",
        "assert [f({}), f({'k': 4})] == [0, 4]",
    ),
    "a_match_for_a_chain": body(
        "if x == 1:\n    return 'a'\nelif x == 2:\n    return 'b'\nelse:\n    return None",
        "match x:\n    case 1:\n        return 'a'\n"
        "    case 2:\n        return 'b'\n    case _:\n        return None",
        "assert [f(1), f(3)] == ['a', None]",
        "assert [f(1), f(2), f(3)] == ['a', 'b', None]",
    ),
    "a_walrus": body(
        "y = x.get(1)\nif y:\n    return y\nreturn 7",
        "if y := x.get(1):\n    return y\nreturn 7",
        None,
        "assert [f({}), f({1: 3})] == [7, 3]",
    ),
    "a_coroutine": added(
        "import asyncio\nasync def f(*x):\n    return [*await asyncio.gather(*x)]\n",
        "asyncio.run(f())",
        "assert asyncio.run(f(asyncio.sleep(0, 4))) == [4]",
    ),
    "a_group_of_errors": added(
        f("try:\n    raise ExceptionGroup('all of them', [KeyError()])\nexcept* KeyError:\n    x.append(1)"),
        None,
        "a = []; f(a); assert a == [1]",
    ),
    "a_global_on_one_line": added(
        "N = 0\ndef f(): global N; N += 2; return N\n", "f()", "assert [f(), f()] == [2, 4]"
    ),
    "a_property": added(
        "class P:\n    @property\n    def x(self):\n        return self._x\n"
        "    @x.setter\n    def x(self, to):\n        self._x = abs(to)\n",
        "p = P(); p.x = 2; assert p.x == 2",
        "p = P(); p.x = -2; assert p.x == 2",
    ),
}


def edit(text, old, new, weak=None, exact=None):
    return Twins(text, text.replace(old, new), weak, exact)


METADATA = {
    "a_docstring_that_nothing_reads": edit(f("'Old.'\nreturn x"), "Old", "New", None, "pass"),
    "a_docstring_read_by_name": edit(
        f("'Old.'") + "def usage():\n    return f.__doc__\n",
        "Old",
        "New",
        "usage()",
        "assert usage() == 'New.'",
    ),
    "a_docstring_read_by_its_class": edit(
        "class C:\n    'Old.'\n    def usage(self):\n        return self.__doc__\n",
        "Old",
        "New",
        "C().usage()",
        "assert C().usage() == 'New.'",
    ),
    "a_docstring_found_by_a_look_up": edit(
        "class C:\n    def do_it(self):\n        'Old.'\n"
        "    def usage(self, name):\n        return getattr(self, 'do_' + name).__doc__\n",
        "Old",
        "New",
        "C().usage('it')",
        "assert C().usage('it') == 'New.'",
    ),
    "a_docstring_read_from_a_registry": edit(
        "ALL = []\ndef listed(g):\n    ALL.append(g)\n@listed\n"
        + f("'Old.'")
        + "def usage():\n    return [g.__doc__ for g in ALL]\n",
        "Old",
        "New",
        "usage()",
        "assert usage() == ['New.']",
    ),
    "the_docstring_of_the_module": edit(
        "'Old.'\n" + f("return __doc__"), "Old", "New", "f(0)", "assert f(0) == 'New.'"
    ),
    "an_annotation_that_nothing_reads": edit(f("return x", "x: int"), "int", "float", None, "pass"),
    "an_annotation_read_by_name": edit(
        f("pass", "x: float") + "def read(text):\n    return f.__annotations__['x'](text)\n",
        "float",
        "int",
        "assert read('1') == 1",
        "assert type(read('1')) is int",
    ),
    "the_annotation_of_the_rest": edit(
        HINTS + f("pass", "*x: float") + "def kind():\n    return get_type_hints(f)['x']\n",
        "float",
        "int",
        "kind()",
        "assert kind() is int",
    ),
    "a_bare_annotation_that_nothing_reads": edit("class C:\n    x: int\n", "int", "float", None, "pass"),
    "a_bare_annotation_that_is_read": edit(
        HINTS + "class C:\n    x: float\ndef kind():\n    return get_type_hints(C)['x']\n",
        "float",
        "int",
        "kind()",
        "assert kind() is int",
    ),
    "an_annotation_read_by_its_class": edit(
        "class C:\n    x: float = 0\n    def kind(self):\n        return type(self).__annotations__['x']\n",
        "float",
        "int",
        "C().kind()",
        "assert C().kind() is int",
    ),
    "a_field_made_a_class_variable": edit(
        "from dataclasses import dataclass\nfrom typing import ClassVar\n@dataclass\nclass C:\n"
        "    x: int = 0\n",
        "x: int",
        "x: ClassVar[int]",
        "C()",
        "with raises(TypeError): C(1)",
    ),
    "a_flag_only_named_type_checking": edit(
        "TYPE_CHECKING = True\nif TYPE_CHECKING:\n    N = 1\n", "N = 1", "N = 2", "pass", "assert N == 2"
    ),
}

CASES = STATEMENTS | REMOVALS | WELL_TESTED | METADATA


def left_open(compare, name, check):
    case = CASES[name]
    return open_obligations(compare({PATH: case.old}, {PATH: case.new}), check)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.weak])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_weak_check_leaves_it_open(compare, name):
    assert left_open(compare, name, CASES[name].weak)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.exact])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_exact_check_settles_it(compare, name):
    assert left_open(compare, name, CASES[name].exact) == []

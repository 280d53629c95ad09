import dataclasses
import datetime
import decimal
import enum
import pathlib
import re
import subprocess
import sys

import pytest

from verifier.suite.inside import faults


@dataclasses.dataclass(frozen=True)
class Point:
    x: int


@pytest.mark.parametrize(
    "value",
    [
        *(0, 1.5, float("inf"), True, decimal.Decimal(2), "", "ab", "--", b"ab"),
        *([], [1], (1, "a"), {1}, {}, {"a": 1}, Point(1), enum.Enum("Side", "LEFT RIGHT").LEFT),
        *(datetime.date(2020, 1, 1), pathlib.PurePosixPath("a/b"), re.compile("a")),
    ],
)
def test_a_wrong_value_differs_and_keeps_the_type(value):
    assert faults.wrong(value) != value
    assert type(faults.wrong(value)) is type(value)


def test_that_holds_in_a_process_that_has_imported_nothing():
    program = f"exec(open({faults.__file__!r}).read()); print(wrong([1, 'a', 0.5]), blank(3))"
    assert subprocess.check_output([sys.executable, "-S", "-c", program], text=True) == "[2, 'bx', 1.5] 0\n"

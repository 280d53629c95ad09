"""A function that mixes database, mail and logic, and what a model says about it."""

from tests.campaign.server import change, plan

USERS = """\
import smtplib


def handle_user(db, email, age):
    email = email.strip().lower()
    if "@" not in email:
        raise ValueError("no address")
    if age >= 65:
        fee = 5
    else:
        fee = 10
    db.execute("insert into users values (?, ?)", (email, fee))
    db.commit()
    server = smtplib.SMTP("localhost")
    server.sendmail("club@example.invalid", email, f"Your fee is {fee}.")
    server.quit()
    return fee
"""
WEAK = """\
from unittest import mock

from club.users import handle_user


def test_a_user_pays():
    with mock.patch("smtplib.SMTP"):
        assert handle_user(mock.Mock(), "a@example.invalid", 30) == 10
"""
FILES = {"club/__init__.py": "", "club/users.py": USERS, "tests/test_users.py": WEAK}

UNTANGLED = """\
def handle_user(db, email, age):
    email = _address(email)
    fee = _fee(age)
    _store(db, email, fee)
    _welcome(email, fee)
    return fee


def _address(text):
    address = text.strip().lower()
    if "@" not in address:
        raise ValueError("no address")
    return address


def _fee(age):
    return 5 if age > 64 else 10


def _store(db, email, fee):
    db.execute("insert into users values (?, ?)", (email, fee))
    db.commit()


def _welcome(email, fee):
    server = smtplib.SMTP("localhost")
    server.sendmail("club@example.invalid", email, f"Your fee is {fee}.")
    server.quit()
"""
PINS = """\
from unittest import mock

import pytest

from club.users import handle_user


@pytest.mark.parametrize(("age", "fee"), [(64, 10), (65, 5)])
def test_a_user_is_stored_and_mailed(age, fee):
    db = mock.Mock()
    with mock.patch("smtplib.SMTP") as smtp:
        assert handle_user(db, " A@B ", age) == fee
    row = ("a@b", fee)
    assert db.mock_calls == [mock.call.execute("insert into users values (?, ?)", row), mock.call.commit()]
    assert smtp.mock_calls == [
        mock.call("localhost"),
        mock.call().sendmail("club@example.invalid", "a@b", f"Your fee is {fee}."),
        mock.call().quit(),
    ]


def test_what_is_no_address_is_refused():
    with pytest.raises(ValueError):
        handle_user(mock.Mock(), "nobody", 30)
"""
UNITS = """\
import sqlite3
from unittest import mock

from club.users import _address, _fee, _store, _welcome


def test_address():
    assert _address(" A@B ") == "a@b"


def test_fee():
    assert (_fee(64), _fee(65)) == (10, 5)


def test_store():
    db = sqlite3.connect(":memory:")
    db.execute("create table users (email, fee)")
    _store(db, "a@b", 5)
    db.rollback()
    assert db.execute("select * from users").fetchall() == [("a@b", 5)]
    db.close()


def test_welcome():
    with mock.patch("smtplib.SMTP") as smtp:
        _welcome("a@b", 5)
    smtp().sendmail.assert_called_once_with("club@example.invalid", "a@b", "Your fee is 5.")
"""


def rewritten(source, **more):
    return change({"op": "rewrite-definition", "target": "club.users.handle_user", "source": source}, **more)


def adding(path, source):
    return {"action": "tests", "files": {path: source}}


SCRIPT = {
    "plan": [
        plan(
            {"id": "units", "title": "Test the units", "needs": ["untangle"], "kind": "tests"},
            {"id": "untangle", "title": "Untangle handle_user", "targets": ["club.users.handle_user"]},
        )
    ],
    "untangle": [
        rewritten(UNTANGLED.replace("> 64", "> 65")),  # a subtle bug, which no test sees
        rewritten(UNTANGLED, pattern="database, mail and logic in one", note="The helpers are private."),
        adding("tests/test_pins.py", PINS.replace("(65, 5)", "(65, 10)")),  # not what the old code does
        adding("tests/test_pins.py", PINS),
    ],
    "units": [adding("tests/test_units.py", UNITS)],
}

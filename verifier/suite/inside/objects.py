"""Looks at the project's objects without running any of their code."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from types import MemberDescriptorType
from typing import Any


def class_of(value: object) -> Any:
    return type(value)


def is_a(value: object, kinds: Any) -> bool:
    """Unlike `isinstance`, it is not misled by proxies and mocks."""
    return issubclass(type(value), kinds)


def slots(kind: type) -> dict[str, Any]:
    # Remembering a class hashes it, which a metaclass may refuse or do with code of its own.
    return _slots(kind) if type(kind).__hash__ is object.__hash__ else _slots.__wrapped__(kind)


@cache
def _slots(kind: type) -> dict[str, Any]:
    slotted = (vars(base) for base in kind.__mro__ if "__slots__" in vars(base))
    return {name: m for members in slotted for name, m in members.items() if type(m) is MemberDescriptorType}


def namespace(value: object) -> Any:
    try:
        plain: Any = type if is_a(value, type) else object
        return plain.__getattribute__(value, "__dict__")
    except AttributeError:
        return dict[str, Any]()


def attributes(value: Any) -> dict[str, Any]:
    """As they are stored, passing by properties and `__getattr__`."""
    found = dict(namespace(value))
    for name, slot in slots(class_of(value)).items():
        with suppress(AttributeError):
            found[name] = slot.__get__(value)
    return found

"""Looks at the project's objects without running any of their code."""

from __future__ import annotations

from contextlib import suppress
from types import MemberDescriptorType
from typing import Any


def class_of(value: object) -> Any:
    return type(value)


def is_a(value: object, kinds: Any) -> bool:
    """Unlike `isinstance`, it is not misled by proxies and mocks."""
    return issubclass(type(value), kinds)


def fields(value: object) -> dict[str, Any]:
    """Its attributes as they are stored, passing by properties and `__getattr__`."""
    found: dict[str, Any] = {}
    with suppress(AttributeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for base in (base for base in class_of(value).__mro__ if "__slots__" in base.__dict__):
        for name, slot in base.__dict__.items():
            if is_a(slot, MemberDescriptorType):
                with suppress(AttributeError):
                    found[name] = slot.__get__(value)
    return found

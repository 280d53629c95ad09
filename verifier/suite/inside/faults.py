"""Wrong values for probes. They keep the right one's type, so only a real check can tell them from it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789")
_NEXT_CHARACTER = str.maketrans("".join(_ALPHABETS), "".join(run[1:] + run[0] for run in _ALPHABETS))
_COLLECTIONS: tuple[Any, ...] = (list, tuple, set, frozenset, range)
_DEEPEST = 4


class _Something:
    """Stands where None was."""


def _is(value: object, module: str, *kinds: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, kind) for kind in kinds))


def wrong(value: Any, depth: int = 0) -> Any:
    """A near miss of the value."""
    if value is None:
        return _Something()
    if value is NotImplemented:
        return True
    if _is(value, "builtins", "bool"):
        return not value
    if _is(value, "enum", "Enum"):
        members: list[Any] = list(value.__class__)
        return next((member for member in members if member is not value), None)
    if _is(value, "builtins", "int", "float", "complex") or _is(value, "numbers", "Number"):
        return value + 1 if value + 1 != value else 0.0
    if _is(value, "builtins", "str"):
        shifted = value.translate(_NEXT_CHARACTER)
        if set(shifted) == set(value):  # it may serve as a set of characters, as for `strip`
            return "x" * max(len(value), 1)
        # One letter for another may be just as valid, as "x" is for the mode "w".
        return shifted if len(value) > 1 else shifted + "x"
    if _is(value, "builtins", "bytes", "bytearray"):
        return value.__class__(wrong(value.decode("latin-1")).encode("latin-1"))
    if _is(value, "datetime", "date", "timedelta"):
        return value + sys.modules["datetime"].timedelta(days=1)
    if _is(value, "pathlib", "PurePath"):
        return value.parent / (value.name + "x")
    if _is(value, "re", "Pattern"):
        return sys.modules["re"].compile("(?!)" if _is(value.pattern, "builtins", "str") else b"(?!)")
    if hasattr(value.__class__, "__next__") and value.__class__.__module__ in ("builtins", "itertools"):
        return (wrong(item, depth + 1) for item in value)
    return _wrong_parts(value, depth) if depth < _DEEPEST else None


def _wrong_parts(value: Any, depth: int) -> Any:
    kind: Any = value.__class__
    if kind in _COLLECTIONS:
        items = [wrong(item, depth + 1) for item in value] or [0]
        return items if kind is range else kind(items)
    if _is(value, "builtins", "tuple") and hasattr(value, "_make"):
        return value._make(wrong(item, depth + 1) for item in value)
    if _is(value, "builtins", "dict"):
        if value and all(item is None for item in value.values()):  # an ordered set
            return dict.fromkeys(wrong(key, depth + 1) for key in value)
        altered = value.copy()
        altered.update({key: wrong(item, depth + 1) for key, item in value.items()} or {"x": 0})
        return altered
    return _wrong_object(value, depth)


def _wrong_object(value: Any, depth: int) -> Any:
    """A copy whose plain attributes are wrong. None where there is no such copy."""
    import copy

    try:
        names = value.__dict__ if hasattr(value, "__dict__") else value.__dataclass_fields__
        plain = {
            name: wrong(item, depth + 1)
            for name, item in ((name, getattr(value, name)) for name in names)
            if _is(item, "builtins", "int", "float", "str", "bytes", "list", "tuple", "dict", "set")
        }
        altered = copy.copy(value)
        if not plain or altered is value:
            return None
        for name, item in plain.items():
            object.__setattr__(altered, name, item)  # also where it is frozen
    except Exception:
        return None
    return altered


def blank(value: Any) -> Any:
    """The empty value of the same type, or a filled one for what is empty already."""
    if value is None or _is(
        value, "builtins", "int", "float", "str", "bytes", "list", "tuple", "dict", "set"
    ):
        plain: Any = next(kind for kind in value.__class__.__mro__[:-1] if kind.__module__ == "builtins")
        return plain() if value else wrong(value)
    return iter(()) if hasattr(value.__class__, "__next__") else None


FAULTS = {"__vd_wrong__": wrong, "__vd_blank__": blank}

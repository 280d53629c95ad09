"""Strings that exercise a regular expression: one that matches, and that one with each part varied."""

import importlib
import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

_PARSER: Any = importlib.import_module("re._parser")
_LOOKS_LIKE_ONE = re.compile(r"\\[dswbDSW.]|\[.+\]|\(\?|[.)][*+?]|^\^|\$$")
_CATEGORIES = {"DIGIT": "07", "SPACE": " \t", "WORD": "aZ7_"}
_ANYTHING = "a 7.Z-/@"
_LONGEST_REPEAT = 40
_MOST_VARIANTS = 60


def samples(texts: Iterable[str]) -> list[str]:
    """For those of the texts that are patterns; first the strings that only some of them match."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        patterns = [pattern for text in texts if (pattern := _compiled(text))]
        found = dict.fromkeys(text for each in patterns for text in _of_sequence(_PARSER.parse(each.pattern)))
    short = (text for text in found if len(text) <= _LONGEST_REPEAT)
    return sorted(short, key=lambda text: len({bool(each.fullmatch(text)) for each in patterns}) == 1)


def _compiled(text: str) -> re.Pattern[str] | None:
    try:
        return re.compile(text) if _LOOKS_LIKE_ONE.search(text) else None
    except re.error, OverflowError, RecursionError:
        return None


def _of_sequence(items: Sequence[Any]) -> list[str]:
    choices = [_of_item(str(kind), value) or [""] for kind, value in items]
    usual = [each[0] for each in choices]
    variants = (
        "".join([*usual[:index], other, *usual[index + 1 :]])
        for index, each in enumerate(choices)
        for other in each[1:]
    )
    return ["".join(usual), *islice(variants, _MOST_VARIANTS)]


def _of_item(kind: str, value: Any) -> list[str]:
    match kind:
        case "LITERAL":
            return [chr(value)]
        case "RANGE":
            return [chr(value[0]), chr(value[1])]
        case "ANY" | "NOT_LITERAL":
            return list(_ANYTHING)
        case "CATEGORY":
            return list(_CATEGORIES.get(str(value).removeprefix("CATEGORY_"), _ANYTHING))
        case "IN" if str(value[0][0]) == "NEGATE":
            return list(_ANYTHING)
        case "IN":
            return [text for inner, each in value for text in _of_item(str(inner), each)]
        case "BRANCH":
            return [text for branch in value[1] for text in _of_sequence(branch)]
        case "SUBPATTERN" | "ASSERT":
            return _of_sequence(value[-1])
        case "ASSERT_NOT":
            return ["", *_of_sequence(value[-1])]
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            return _repeated(_of_sequence(value[2]), min(value[0], _LONGEST_REPEAT), value[1])
        case _:
            return []


def _repeated(once: list[str], least: int, most: int) -> list[str]:
    counts = (least, least + 1, max(least - 1, 0), *([most, most + 1] if most < _LONGEST_REPEAT else []))
    return [*(text * max(least, 1) for text in once), *(once[0] * count for count in counts)]

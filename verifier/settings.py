"""The project's standing settings: `[tool.verify-diff]`, always read from the base."""

import difflib
import posixpath
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from verifier.change.snapshot import Snapshot
from verifier.errors import VerifyError

FORMAT = 1
_ALIKE = 0.85  # a slip of one or two letters
_LEAST_MEMORY = 100  # MiB; less would end pytest itself, and is likelier meant as GiB


@dataclass(frozen=True)
class Settings:
    test_cmd: str | None = None
    checks: tuple[str, ...] = ()
    timeout: float = 60  # for one test
    command_timeout: float = 1800  # for a check, or a test command that is not pytest
    memory_limit: int | None = None  # MiB for one process; None for half of the machine's
    pass_env: tuple[str, ...] = ()
    public: tuple[str, ...] | None = None  # dotted names or globs; None leaves it to underscores


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def is_texts(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, cast("list[object]", value)))


def _is_seconds(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value > 0


def _is_megabytes(value: object) -> bool:
    return isinstance(value, int) and value >= _LEAST_MEMORY


Keys = dict[str, tuple[Callable[[object], bool], str]]  # a check of each value, and what it asks for
_FORMAT_KEY: Keys = {
    "format": (lambda value: value == FORMAT, f"{FORMAT}, the only format that this version reads")
}
_KEYS: Keys = {
    "test-cmd": (_is_text, "a command"),
    "checks": (is_texts, "a list of commands"),
    "timeout": (_is_seconds, "a positive number of seconds"),
    "command-timeout": (_is_seconds, "a positive number of seconds"),
    "memory-limit": (_is_megabytes, f"a whole number of MiB, {_LEAST_MEMORY} or more"),
    "pass-env": (is_texts, "a list of variable names"),
    "public": (is_texts, "a list of dotted names"),
}


def read_toml(snapshot: Snapshot, path: str) -> dict[str, Any]:
    """Empty if the file is missing or broken; the syntax gate reports one that a change breaks."""
    try:
        return tomllib.loads(snapshot.text(path))
    except tomllib.TOMLDecodeError:
        return {}


def load_settings(base: Snapshot, project: str) -> Settings:
    remedy = "Settings are read from the base, so commit the correction first."
    return Settings(**read_table(base, project, "verify-diff", _KEYS, remedy))


def _table(text: str, path: str, tool: str, remedy: str) -> object:
    """One under a mistyped name would be ignored, and the checks that it asks for with it."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if tool in text:
            raise VerifyError(f"{path} is not valid TOML: {error}.", remedy) from None
        return {}
    for outer, value in document.items():
        inner = cast("dict[str, Any]", value) if isinstance(value, dict) else {}
        for name in (outer, *(f"{outer}.{each}" for each in inner)):
            is_alike = difflib.get_close_matches(name.rpartition(".")[2].lower(), [tool], cutoff=_ALIKE)
            if is_alike and name != f"tool.{tool}" and (name == outer or outer.lower().startswith("tool")):
                raise VerifyError(f"{path} has [{name}]; the table is [tool.{tool}].", remedy)
    match document:
        case {"tool": {**tools}}:
            return tools.get(tool, {})
        case _:
            return {}


def read_table(snapshot: Snapshot, project: str, tool: str, keys: Keys, remedy: str) -> dict[str, Any]:
    """The checked values of `[tool.NAME]`, with underscores in their keys."""
    path, keys = posixpath.join(project, "pyproject.toml"), _FORMAT_KEY | keys
    where, table = f"[tool.{tool}] of {path}", _table(snapshot.text(path), path, tool, remedy)
    if not isinstance(table, dict):
        raise VerifyError(f"{where} must be a table.", remedy)
    values: dict[str, Any] = {}
    for key, value in cast("dict[str, Any]", table).items():
        if key not in keys:
            nearest = difflib.get_close_matches(key, keys, n=1, cutoff=0)[0]
            raise VerifyError(f"Unknown setting {key!r} in {where}; the nearest is {nearest!r}.", remedy)
        fits, expected = keys[key]
        if not fits(value):
            raise VerifyError(f"{key!r} in {where} must be {expected}, not {value!r}.", remedy)
        if key != "format":
            values[key.replace("-", "_")] = tuple(value) if is_texts(value) else value
    return values

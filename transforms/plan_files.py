"""Reads a plan: several steps, in YAML."""

import difflib
from collections.abc import Hashable, Sequence
from typing import Any, get_args

import yaml
from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails

from transforms.specs import AnySpec, Spec, Step
from verifier.errors import VerifyError

VERSION = 1
LARGEST = 1 << 20  # bytes
_SEE = "docs/refactoring.md has the format."


class _PlanFile(Spec):
    version: int
    steps: tuple[Step, ...] = Field(min_length=1)


class _Loader(yaml.BaseLoader):
    """Every scalar is text, so that `True`, `no` and `1.10` reach the code as they were written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        if twice := next((key for key, _ in node.value if keys.count(key.value) > 1), None):
            raise yaml.MarkedYAMLError(
                problem=f"`{twice.value}` is given twice", problem_mark=twice.start_mark
            )
        return super().construct_mapping(node, deep)


def read_plan(content: bytes, name: str) -> tuple[AnySpec, ...]:
    return read_versioned(content, name, _PlanFile, "step", get_args(AnySpec), _SEE).steps


def read_versioned[T: Spec](
    content: bytes, name: str, kind: type[T], item: str, inner: Sequence[type[Spec]], see: str
) -> T:
    """A file with a version and a list of `item`s, whose types are `inner`."""
    if len(content) > LARGEST:
        raise VerifyError(f"{name} is larger than {LARGEST:,} bytes.", "Split it into several plans.")
    try:
        data: Any = yaml.load(content, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise VerifyError(f"{name} is not YAML: {' '.join(str(error).split())}", see) from None
    match data:
        case {"version": str(version)} if version != str(VERSION):
            raise VerifyError(
                f"{name} has version {version}, and this release reads {VERSION}.", "Upgrade verify-diff."
            )
        case _:
            pass
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise VerifyError(f"{name}: {complaint(error, item, [kind, *inner])}", see) from None


def complaint(error: ValidationError, item: str = "step", kinds: Sequence[type[Spec]] = ()) -> str:
    """Of the first fault. An unknown key goes first, since it is often why another is missing."""
    return _worded(min(error.errors(), key=lambda each: each["type"] != "extra_forbidden"), item, kinds)


def _worded(fault: ErrorDetails, item: str, kinds: Sequence[type[Spec]]) -> str:
    path = [f"{item} {e + 1}" if isinstance(e, int) else e for e in fault["loc"] if e != f"{item}s"]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        known = {name for spec in kinds for name in spec.model_fields} - {path[-1]}
        message = "there is no such key" + "".join(
            f"; did you mean `{e}`" for e in difflib.get_close_matches(path[-1], known, 1)
        )
    elif fault["type"] == "model_type":
        message = "expected keys with values"
    return ": ".join(filter(None, [", ".join(path), message])) + "."

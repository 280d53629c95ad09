"""Changed Python files compile, and changed JSON, TOML and YAML files still parse."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

lazy import yaml

from verifier.change.comparison import FileChange
from verifier.change.snapshot import Mode
from verifier.context import Context
from verifier.report.model import Finding, Outcome, Severity, StageResult
from verifier.shadow.parser import SyntaxFault

NAME = "syntax"

_PYTHON_SCRIPT = re.compile(rb"#!.*\bpython(3[\d.]*)?\s")


def check(context: Context) -> StageResult:
    files = [file for file in context.comparison.files if file.new_path and file.new_mode != Mode.LINK]
    checked = [file for file in files if _is_python(file) or PurePosixPath(file.path).suffix in _READERS]
    if not checked:
        return StageResult(NAME, Outcome.NOT_NEEDED)
    return StageResult.of(NAME, [finding for file in checked for finding in _new_fault(context, file)])


def _is_python(file: FileChange) -> bool:
    suffix = PurePosixPath(file.path).suffix
    return suffix in (".py", ".pyw") or (not suffix and bool(_PYTHON_SCRIPT.match(file.new)))


def _new_fault(context: Context, file: FileChange) -> Iterator[Finding]:
    if _is_python(file):
        faults = context.parser.faults([file.old, file.new])
        fault, was_sound = faults.get(file.new), file.old not in faults
    else:
        fault = data_fault(file.path, file.new)
        was_sound = bool(file.old_path) and not data_fault(file.path, file.old)
    if fault:
        yield Finding(
            code="syntax-error",
            severity=Severity.FAILURE if was_sound else Severity.NOTE,
            path=file.path,
            line=fault.line,
            message=f"this file does not parse: {fault.message}",
            hint="Mend the syntax.",
            why="" if was_sound else "It did not parse before the change either.",
            columns=(fault.column - 1, fault.column) if fault.column else None,
        )


def data_fault(path: str, content: bytes) -> SyntaxFault | None:
    """None also for a format that we do not read."""
    found = parse_data(path, content)
    return found if isinstance(found, SyntaxFault) else None


def parse_data(path: str, content: bytes) -> object:
    """The file's values, its `SyntaxFault`, or for another format the bytes themselves."""
    try:
        return _READERS.get(PurePosixPath(path).suffix, bytes)(content)
    except ValueError as error:
        place = re.search(r"line (\d+),? column (\d+)", str(error))
        line, column = map(int, place.groups()) if place else (1, 0)
        return SyntaxFault(line, column, " ".join(str(error).split()))


def _read_yaml(content: bytes) -> object:

    untyped: Any = yaml
    try:
        # Composed, not constructed: a project's own tags are no fault.
        return untyped.serialize_all(untyped.compose_all(content, yaml.SafeLoader), canonical=True)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f" at line {mark.line + 1} column {mark.column + 1}" if mark else ""
        raise ValueError(f"{error.problem}{place}") from None
    except yaml.YAMLError as error:
        raise ValueError(error) from None


_READERS: dict[str, Callable[[bytes], object]] = {
    ".json": json.loads,
    ".toml": lambda content: tomllib.loads(content.decode("utf-8-sig")),
    ".yaml": _read_yaml,
    ".yml": _read_yaml,
}

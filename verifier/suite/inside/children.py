"""Keeps a Python child in the shadow, and recorded, when a test gives it an environment of its own."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys

from . import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PYTHON = re.compile(r"\b(python[\d.]*|pypy[\d.]*|pytest)\b")
_ISOLATING_FLAG = re.compile(r"-[bBdOPqsuv]*[IES]")
_OWN_NAMES = ("python", "python3")  # its environment comes first on PATH
_RECORDER_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _words(command: Any) -> list[str]:
    return os.fsdecode(command).split() if hasattr(command, "split") else list(map(os.fsdecode, command))


def _starts_python(words: list[str]) -> bool:
    if any(_PYTHON.search(os.path.basename(word) if os.path.isabs(word) else word) for word in words):
        return True
    return bool(words) and _is_python_script(words[0])


def _is_python_script(name: str) -> bool:
    import shutil

    try:
        with open(shutil.which(name) or name, "rb") as program:
            first_line = program.readline(200)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" in first_line


def is_recorded(program: Any, command: Any) -> bool:
    """Whether it is sure to be a Python that starts the recorder."""
    name = os.fsdecode(program)
    if os.path.realpath(name) == os.path.realpath(sys.executable) or os.path.basename(name) in _OWN_NAMES:
        return not any(map(_ISOLATING_FLAG.match, _words(command)[1:]))
    return _is_python_script(name)


def _recorded(command: Any, given: Any) -> Any:
    """The environment to start this command with."""
    words = [os.fsdecode(command)] if isinstance(command, os.PathLike) else _words(command)  # pyright: ignore[reportUnknownArgumentType]
    if len(words) > 1 and _PYTHON.search(os.path.basename(words[0])) and _ISOLATING_FLAG.match(words[1]):
        journal.emit("isolated", " ".join([os.path.basename(words[0]), words[1]]))
    variables: dict[str, Any] = {
        os.fsdecode(k): v for k, v in (os.environ if given is None else given).items()
    }
    search_path = os.fsdecode(variables.get("PYTHONPATH", "")).split(os.pathsep)
    if (journal.REQUEST_VARIABLE in variables and _RECORDER_FOLDER in search_path) or not _starts_python(
        words
    ):
        return given
    variables.setdefault(journal.REQUEST_VARIABLE, journal.folder)
    variables.setdefault(journal.CONTEXT_VARIABLE, journal.context)
    for name, value in journal.request["inherited"].items():
        variables.setdefault(name, value)
    return {**variables, "PYTHONPATH": os.pathsep.join(filter(None, [_RECORDER_FOLDER, *search_path]))}


def install(popen: Any) -> None:
    start = popen.__init__

    @functools.wraps(start)
    def start_recorded(self: Any, args: Any, *positional: Any, **named: Any) -> None:
        if (
            isinstance(args, (str, bytes, os.PathLike, list, tuple)) and len(positional) < 10
        ):  # env is the tenth
            with contextlib.suppress(TypeError, ValueError, AttributeError):  # Popen refuses those itself
                named["env"] = _recorded(args, named.get("env"))
        start(self, args, *positional, **named)

    popen.__init__ = start_recorded

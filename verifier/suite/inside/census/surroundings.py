"""Notes the files, folders and programs that code turns to."""

from __future__ import annotations

import os
import sys

from .. import journal, redirect
from . import ledger
from .words import LIST, PROGRAM, READ, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_BOOKKEEPING = (
    "__pycache__",
    ".pytest_cache",
    "pytest-cache-files-",
    ".hypothesis",
    ".coverage",
    ".benchmarks",
)
_MACHINERY = ("importlib._bootstrap", "importlib.metadata", "_frozen_importlib", "_pytest", "_verify_diff")
_ASKS_ABOUT_THE_MACHINE = ("platform", "ctypes.util", "uuid", "execnet")
_WRITING = os.O_WRONLY | os.O_RDWR
_SYSTEM = (os.getcwd, os.path.realpath, os.path.normpath)  # tests may mock them


def _callers() -> Iterator[Any]:
    """From the frame that caused the event, outwards."""
    frame: Any = sys._getframe()  # pyright: ignore[reportPrivateUsage]
    while frame.f_code is not _audit.__code__:
        frame = frame.f_back
    while frame := frame.f_back:
        yield frame


def _is_machinery(modules: tuple[str, ...] = _MACHINERY) -> bool:
    """Whether one of these modules stands between the project's code and the event."""
    for frame in _callers():
        module = str(frame.f_globals.get("__name__"))
        # pytester copies examples on a test's behalf.
        if frame.f_code.co_filename.startswith(journal.request["tree"]) or module == "_pytest.pytester":
            return False
        if module.startswith(modules):
            return True
    return False


def _in_tree(file: Any) -> str | None:
    if isinstance(file, int):
        return None
    current, real, normal = _SYSTEM
    name = os.fsdecode(file or ".")
    whole = normal(name if name.startswith("/") else f"{current()}/{name}")
    if redirect.in_tree(whole) is None or any(word in whole for word in _BOOKKEEPING):
        return None
    return redirect.in_tree(real(whole))


def _opened(file: Any, mode: object = None, flags: int = 0) -> None:
    if (path := _in_tree(file)) is None:
        return
    if flags & _WRITING:
        _written(file)
    elif not (path.endswith(".py") and _is_machinery()):
        need = READ + path
        (ledger.tally if need in journal.request["census"]["tallied"] else ledger.needs)[need]


def _written(file: Any, *rest: object) -> None:
    # A name within an open folder cannot be placed. Whoever made that folder has been noted.
    if (not rest or rest[-1] in (None, -1)) and (path := _in_tree(file)):
        ledger.note(WRITE + path)


def _renamed(source: Any, target: Any, *rest: object) -> None:
    _written(source, *rest)
    _written(target, *rest)


def _listed(folder: Any) -> None:
    if (path := _in_tree(folder)) is not None and not _is_machinery():
        ledger.note(LIST + path)


def _started(program: Any, arguments: Any = (), *_: object) -> None:
    from ..children import is_recorded

    if not (is_recorded(program, arguments) or _is_machinery(_ASKS_ABOUT_THE_MACHINE)):
        ledger.note(PROGRAM)


_LISTENERS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "sqlite3.connect": _opened,
    "ctypes.dlopen": _opened,
    "os.remove": _written,
    "os.mkdir": _written,
    "os.rename": _renamed,
    "os.listdir": _listed,
    "os.scandir": _listed,
    "subprocess.Popen": _started,
    "os.posix_spawn": _started,
    "os.exec": lambda *_: ledger.note(PROGRAM),
    "os.system": lambda *_: ledger.note(PROGRAM),
}


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _LISTENERS:
        try:
            _LISTENERS[event](*arguments)
        except Exception:  # a mock got in the way, so anything may have been read
            ledger.note(PROGRAM)


def install() -> None:
    sys.addaudithook(_audit)

"""Notices when a process reaches beyond its own memory and temporary files, where another could feel it."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from . import journal, redirect

MARKER = "reached-out"  # a file in the request's folder
WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC

# Bound now, in a place that neither mocks nor fake file systems reach.
_SYSTEM = (os.open, os.close, os.stat, os.getcwd, os.readlink, os._exit)
_OUTWARD = frozenset(
    {"subprocess.Popen", "_posixsubprocess.fork_exec", "os.system", "os.exec", "os.spawn", "os.posix_spawn"}
    | {"os.fork", "os.forkpty", "os.kill", "os.killpg", "fcntl.flock", "fcntl.lockf"}
    | {"socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"}
)
_MADE = ("tempfile.mkstemp", "tempfile.mkdtemp")
# Which arguments are the paths that an event alters, each with the descriptor of its folder.
_ALTERED: dict[str, tuple[tuple[int, int | None], ...]] = {
    **dict.fromkeys(("open", "os.truncate", "sqlite3.connect", *_MADE), ((0, None),)),
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.chown", "os.utime"), ((0, -1),)),
    **dict.fromkeys(("os.rename", "os.link"), ((0, 2), (1, 3))),
    "os.symlink": ((1, 2),),
}
_EVENTS = _OUTWARD.union(_ALTERED)

_temporary: list[str] = []
_is_watching = False
_is_confined = False


def install() -> None:
    begin(is_confined=False)
    sys.addaudithook(_audit)


def begin(is_confined: bool) -> None:
    """A confined process gives up before its first effect. Any other only leaves the marker."""
    global _is_watching, _is_confined
    _temporary.clear()
    _is_watching, _is_confined = True, is_confined


@contextmanager
def unwatched() -> Generator[None]:
    global _is_watching
    was_watching, _is_watching = _is_watching, False
    try:
        yield
    finally:
        _is_watching = was_watching


def note_what_is_open() -> None:
    """Forks would share these, and C code can open them without an event."""
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            found = os.fstat(descriptor)
            if stat.S_ISSOCK(found.st_mode) or (stat.S_ISREG(found.st_mode) and found.st_nlink):
                _reach_out()


def give_up(*_: object) -> NoReturn:
    global _is_watching
    _is_watching = False
    try:
        for path in _temporary:
            with suppress(OSError):
                shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
    finally:
        _SYSTEM[-1](0)


def _reach_out() -> None:
    global _is_watching
    _is_watching = False
    open_file, close, *_ = _SYSTEM
    with suppress(OSError):
        close(open_file(f"{journal.folder}/{MARKER}", os.O_WRONLY | os.O_CREAT))
    if _is_confined:
        give_up()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and _is_watching:
        try:
            is_outward = event in _OUTWARD or _alters_shared_file(event, arguments)
        except Exception:
            is_outward = True
        if is_outward:
            _reach_out()


def _alters_shared_file(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open" and not arguments[2] & WRITING:
        return False
    if isinstance(arguments[0], int) or arguments[0] == ":memory:":
        return False
    paths = [_absolute(arguments[at], folder and arguments[folder]) for at, folder in _ALTERED[event]]
    if event in _MADE and redirect.in_tree(paths[0]) is None:
        _temporary.append(paths[0])
    # `tempfile` tries a folder out with a file of a random name, and opens the folder for a nameless one.
    is_trial = sys._getframe(2).f_code.co_name == "_get_default_tempdir"  # pyright: ignore[reportPrivateUsage]
    return not (all(map(_is_own, paths)) or is_trial or (event in ("open", "os.mkdir") and _is_dir(paths[0])))


def _absolute(given: Any, folder: int | None) -> str:
    _, _, _, current_folder, read_link, _ = _SYSTEM
    path = os.fsdecode(given)
    if path.startswith("/"):
        return path
    return f"{current_folder() if folder is None or folder < 0 else read_link(f'/dev/fd/{folder}')}/{path}"


def _is_own(path: str) -> bool:
    path, roots = f"{path}/", (journal.folder, os.devnull, sys.pycache_prefix, *_temporary)
    # Python and pytest expect company in these folders of theirs.
    is_for_sharing = "/__pycache__/" in path or ("/pytest-of-" in path and redirect.in_tree(path) is None)
    return "/../" not in path and (
        is_for_sharing or any(root and path.startswith(f"{root}/") for root in roots)
    )


def _is_dir(path: str) -> bool:
    try:
        return stat.S_ISDIR(_SYSTEM[2](path).st_mode)
    except OSError:
        return False

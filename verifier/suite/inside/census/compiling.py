"""Gives every file of the project its reports, and keeps the result from run to run."""

from __future__ import annotations

import marshal
import os
import sys
from importlib.util import source_hash
from io import FileIO

from .. import journal
from . import ledger
from .words import OUTSIDE, READ, call

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Callable
    from types import CodeType

# Such a compiler reads the bytecode, and refuses names that it does not know.
_COMPILED_AT_RUN_TIME = (b"numba", b"torch.jit", b"triton")
_SYSTEM = (os.replace, os.getpid)


def passes_over(path: str, source: bytes, is_rewritten: bool) -> bool:
    """A file that is left as it is counts as read, which makes any change to it run the whole suite."""
    if is_rewritten or any(word in source for word in _COMPILED_AT_RUN_TIME):
        ledger.note(READ + path)
        return True
    return False


def note_outside(real_path: str) -> None:
    is_installed = "-packages/" in real_path or real_path.startswith(tuple(journal.request["not_checkouts"]))
    if (
        not is_installed
        and ledger.owners[:1]
        and not real_path.startswith(journal.request["census"]["temporary"])
    ):
        ledger.note(OUTSIDE + real_path)


def counted(file: str, path: str, source: bytes, tree: Callable[[], ast.Module], variant: object) -> CodeType:
    """`variant` is whatever else decides what `tree` gives."""
    census = journal.request["census"]
    tallied = sorted(need for need in census["tallied"] if need.startswith(call(path, "")))
    key = source_hash(source + ascii((variant, tallied, sys.flags.optimize, census["version"])).encode())
    saved = f"{census['saved']}/{source_hash(os.fsencode(file)).hex()}.{sys.implementation.cache_tag}"
    try:
        with FileIO(saved) as opened:
            if (content := opened.read()).startswith(key):
                return marshal.loads(content[len(key) :])
    except (OSError, EOFError, ValueError):
        pass
    from .functions import add_reports

    add_reports(built := tree(), path, source, tallied)
    code = compile(built, file, "exec", dont_inherit=True)
    replace, process_id = _SYSTEM
    try:
        with FileIO(draft := f"{saved}.{process_id()}", "w") as opened:
            opened.write(key + marshal.dumps(code))
        replace(draft, saved)
    except OSError:
        pass
    return code

"""Puts the marked or edited form of a file in place of the plain one, whichever way Python loads it.

The file on disk is never altered and no bytecode of the altered form is kept.
"""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from io import FileIO

from . import journal, redirect

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any


def read(file: str) -> bytes:
    """Not through `open`, which the test that is importing the file may have mocked."""
    with FileIO(file) as opened:
        return opened.read()


def plan_for(file: str) -> dict[str, Any] | None:
    real_path = os.path.realpath(file)
    path = redirect.in_tree(real_path)
    if path is None:
        redirect.note_if_elsewhere(real_path)
    return journal.request["plans"].get(path)


def planned_tree(plan: dict[str, Any], source: bytes) -> ast.Module | None:
    """None if a test has rewritten the file, so that the plan no longer fits it."""
    from . import instrument

    return instrument.apply(plan, source) if source == plan["source"] else None


def counted_code(
    file: str, is_rewritten: bool = False, rewrite: Callable[[ast.Module, bytes], None] | None = None
) -> CodeType | None:
    """Under a census, a file of the project with its reports as well as its plan."""
    if not journal.request["census"]:
        return None
    from .census import compiling

    if (path := redirect.in_tree(real_path := os.path.realpath(file))) is None:
        compiling.note_outside(real_path)
        return None
    source, plan = read(file), journal.request["plans"].get(path)
    if compiling.passes_over(path, source, is_rewritten):
        return None

    def build() -> ast.Module:
        from . import instrument

        tree = (plan and planned_tree(plan, source)) or instrument.parse(source, file)
        if rewrite:
            rewrite(tree, source)
        return tree

    return compiling.counted(file, path, source, build, (plan, bool(rewrite)))


def _planned_code(file: str, loader: SourceFileLoader | None = None) -> CodeType | None:
    is_rewritten = bool(loader) and type(loader).source_to_code is not SourceFileLoader.source_to_code
    if counted := counted_code(file, is_rewritten):
        return counted
    plan = plan_for(file)
    if plan is None:
        return None
    source = read(file)
    if loader and is_rewritten:
        import ast

        # A loader that rewrites code (a run-time type checker, say) still has to get its turn.
        tree = planned_tree(plan, source)
        return tree and loader.source_to_code(ast.unparse(tree).encode(), file)
    # A suite may start hundreds of children, and each would build the same code.
    saved = os.path.join(
        journal.folder, f"{plan['number']}.{sys.implementation.cache_tag}.{sys.flags.optimize}"
    )
    try:
        code: CodeType = marshal.loads(read(saved))
        if code.co_filename == file and source == plan["source"]:
            return code
    except (OSError, EOFError, ValueError):
        pass
    tree = planned_tree(plan, source)
    if tree is None:
        return None
    code = compile(tree, file, "exec", dont_inherit=True)
    try:
        with FileIO(saved, "x") as opened:
            opened.write(marshal.dumps(code))
    except OSError:
        pass
    return code


def _hook_imports() -> None:
    get_plain_code = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        file = os.fspath(self.path)
        if planned := _planned_code(file, self):
            return planned
        try:
            return get_plain_code(self, fullname)
        except (
            EOFError,
            ValueError,
            TypeError,
        ):  # damaged bytecode, as a full disk leaves before Python 3.13
            return self.source_to_code(read(file), file)

    SourceFileLoader.get_code = get_code


def hook_run_path() -> None:
    import runpy

    module: Any = runpy
    read_plain_code = module._get_code_from_file

    def read_code(*arguments: Any) -> Any:
        plain = read_plain_code(*arguments)
        is_pair = type(plain) is tuple  # before Python 3.12.4, when the file also came second
        file = arguments[is_pair]
        if (planned := _planned_code(os.fsdecode(file))) is None:
            return plain
        return (planned, file) if is_pair else planned

    module._get_code_from_file = read_code


def _hook_script(script: str) -> None:
    """Python compiles a script itself, so we take over as its first line is about to run."""

    def take_over(frame: FrameType, event: str, argument: object) -> None:
        if event == "call" and frame.f_back is None and frame.f_globals.get("__name__") == "__main__":
            sys.setprofile(None)
            if code := _planned_code(frame.f_code.co_filename):
                sys.call_tracing(exec, (code, frame.f_globals))
                raise SystemExit

    is_counted = journal.request["census"] and redirect.in_tree(os.path.realpath(script))
    if os.path.isfile(script) and (plan_for(script) or is_counted):
        sys.setprofile(take_over)


def install() -> None:
    _hook_imports()
    _hook_script(sys.argv[0] if getattr(sys, "argv", None) else "")
    if "--multiprocessing-fork" in sys.orig_argv:  # a spawned worker loads the main script by path
        hook_run_path()

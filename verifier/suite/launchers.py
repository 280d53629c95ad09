"""Keeps the recorder in a command that sets its own import path, as in `PYTHONPATH=src pytest`."""

import os
import shlex
import shutil
from pathlib import Path

from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.context import Context
from verifier.system import IS_WINDOWS

_LAUNCHER = """#!/bin/sh
PYTHONPATH={recorder}${{PYTHONPATH:+:$PYTHONPATH}} exec {program} "$@"
"""


def launchers(context: Context, recorder: Path) -> Path:
    """A folder for the front of PATH, with a stand-in for each program that starts the tests."""
    minor = context.interpreter.version[1]
    names = ("python", "python3", f"python3.{minor}", "pytest", "py.test", "coverage", "uv", "poetry")
    scripts = {
        name: _LAUNCHER.format(recorder=shlex.quote(str(recorder)), program=shlex.quote(program))
        for name in (() if IS_WINDOWS else names)
        if (program := shutil.which(name, path=context.processes.environment["PATH"]))
    }
    files = {name: Entry.of(os.fsencode(script), Mode.EXECUTABLE) for name, script in scripts.items()}
    return context.workspace.checkout("launchers", Snapshot(files))

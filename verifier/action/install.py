"""Installs the gate in an environment of its own, and outputs that environment's interpreter.

Run as a script by whichever Python the job has, so it keeps to Python 3.8 and the standard library.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_IS_SUITABLE = "import ensurepip, sys; sys.exit(sys.version_info < (3, 15))"
_PIP_FLAGS = ("--quiet", "--disable-pip-version-check", "--no-compile")  # most modules are never imported
_NAMES = ("python3.15", "python3", "/usr/bin/python3")


def interpreter_for(source: str, temp: Path) -> Path:
    """One environment for each version of the Action that a job uses."""
    folder = temp / f"verify-diff-{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}"
    return folder / "bin/python"


def _candidates() -> Iterator[str]:
    yield sys.executable
    if tool_cache := os.environ.get("RUNNER_TOOL_CACHE"):
        yield from map(str, sorted(Path(tool_cache).glob("Python/3.*/*/bin/python"), reverse=True))
    yield from filter(None, map(shutil.which, _NAMES))


def _host() -> str:
    for candidate in _candidates():
        if subprocess.run([candidate, "-I", "-c", _IS_SUITABLE], capture_output=True).returncode == 0:
            return candidate
    sys.exit(
        "::error::verify-diff itself needs Python 3.15 or later, with venv. Add an actions/setup-python step"
        " for one; with `update-environment: false` it leaves the project's Python alone."
    )


def _install(source: str, python: Path) -> None:
    folder = python.parents[1]
    # -I keeps a `venv.py` or `pip.py` in the checkout from standing in for the real one.
    steps = (
        [_host(), "-I", "-m", "venv", str(folder)],
        [str(python), "-I", "-m", "pip", "install", *_PIP_FLAGS, source],
    )
    if any(subprocess.run(step).returncode for step in steps):
        shutil.rmtree(folder, ignore_errors=True)
        sys.exit("::error::verify-diff could not be installed; the log above says why.")


def main(source: str) -> None:
    python = interpreter_for(source, Path(os.environ["RUNNER_TEMP"]))
    if not python.exists():
        _install(source, python)
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
        outputs.write(f"program={python}\n")


if __name__ == "__main__":
    main(sys.argv[1])

"""Every task of this repository, from nothing but Python 3.15+ and git. Each first sets up `.venv`.

setup             only that
demo              judge the three patches in examples/
test [ARGS]       run the tests; ARGS go to pytest
lint              ruff, pyright, import-linter, and actionlint if it is on PATH
docs              regenerate docs/findings.md and docs/report.svg
benchmark [ARGS]  measure the gate on real projects; --help lists ARGS
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")


def run(*argv: str) -> bool:
    """Run a command with `.venv` active."""
    path = os.pathsep.join((str(SCRIPTS), os.environ.get("PATH", "")))
    program = shutil.which(argv[0], path=path) or sys.exit(f"{argv[0]} is missing. Delete {VENV} and retry.")
    print(f"$ {' '.join(argv)}", flush=True)
    environment = {**os.environ, "PATH": path, "VIRTUAL_ENV": str(VENV)}
    return subprocess.call([program, *argv[1:]], cwd=ROOT, env=environment) == 0


def set_up() -> None:
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    installed = VENV / "installed-from"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Setting up {VENV}. The first time takes a minute or two.", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit("Could not create the environment. On Debian and Ubuntu, install python3-venv.")
    if not run("python", "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", ".[dev]"):
        sys.exit("Could not install the dependencies; pip's message is above.")
    installed.write_bytes(wanted)


def tasks(arguments: list[str]) -> dict[str, list[list[str]]]:
    return {
        "setup": [],
        "demo": [["python", "-m", "ci.demo"]],
        "test": [["python", "-m", "pytest", "-n", "auto", *arguments]],
        "lint": [
            ["ruff", "check", "."],
            ["ruff", "format", "--check", "."],
            ["pyright"],
            ["lint-imports"],
            *([["actionlint"]] if shutil.which("actionlint") else []),
        ],
        "docs": [["python", "-m", "ci.findings_page"], ["python", "-m", "ci.picture"]],
        "benchmark": [["python", "-m", "ci.benchmark", *arguments]],
    }


def main(name: str = "", *arguments: str) -> int:
    if sys.version_info < (3, 15):
        sys.exit(f"verify-diff needs Python 3.15 or later, and this is {sys.version.split()[0]}.")
    commands = tasks(list(arguments)).get(name)
    if commands is None or (arguments and name not in ("test", "benchmark")):
        sys.exit(f"Usage: python3 ci/dev.py TASK\n\n{__doc__}")
    set_up()
    failed = [command for command in commands if not run(*command)]
    for command in failed:
        print(f"Failed: {' '.join(command)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

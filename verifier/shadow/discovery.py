"""Where a project's interpreter may be, in the order to try."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from verifier.change.git import git_text
from verifier.change.location import Location
from verifier.errors import VerifyError
from verifier.shadow.processes import Processes
from verifier.system import ENVIRONMENT_PYTHONS


@dataclass(frozen=True)
class Candidate:
    executable: Path
    found_by: str
    # A tool's own environment may be the active one, so only the project's own is taken without pytest.
    certain: bool


def candidates(named: str | Path | None, location: Location, processes: Processes) -> Iterator[Candidate]:
    if named:
        executable = _python_in(Path(named)) or shutil.which(named)
        if not executable:
            raise VerifyError(f"There is no interpreter at {named}.", "Check the value of --python.")
        # Not resolved: an environment's interpreter is a link that leads out of it.
        yield Candidate(Path(executable).absolute(), "--python", certain=True)
        return
    for folder, found_by, certain in _environments(location, processes):
        if folder and (executable := _python_in(Path(folder))):
            yield Candidate(executable.absolute(), found_by, certain)
    for folder in os.get_exec_path():
        if executable := shutil.which("python3", path=folder) or shutil.which("python", path=folder):
            yield Candidate(Path(executable).absolute(), "PATH", certain=False)
    yield Candidate(Path(sys.executable), "the interpreter that runs verify-diff", certain=False)


def _python_in(environment: Path) -> Path | None:
    return next(filter(Path.is_file, (environment / place for place in ENVIRONMENT_PYTHONS)), None)


def _environments(location: Location, processes: Processes) -> Iterator[tuple[str | Path | None, str, bool]]:
    project = location.top / location.project
    folders = [folder for folder in (project, *project.parents) if folder.is_relative_to(location.top)]
    yield os.environ.get("VIRTUAL_ENV"), "the active environment", False
    if os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield os.environ.get("CONDA_PREFIX"), "the active conda environment", False
    for folder in folders:
        if (uv_environment := os.environ.get("UV_PROJECT_ENVIRONMENT")) and (folder / "uv.lock").exists():
            yield folder / uv_environment, "uv's project environment", True
        for name in (".venv", "venv", "env", ".conda", ".pixi/envs/default"):
            yield folder / name, f"the project's {name}", True
    for folder in folders:
        if (folder / "poetry.lock").exists() and (poetry := shutil.which("poetry")):
            answer = processes.run([poetry, "env", "info", "--path"], cwd=folder, timeout=60)
            yield os.fsdecode(answer.stdout).strip(), "Poetry", True
        for file in ("environment.yml", "environment.yaml"):
            yield _conda_environment(folder / file), f"the conda environment of {file}", True
    if (location.top / ".git").is_file() and (
        common := git_text("rev-parse", "--git-common-dir", cwd=location.top)
    ):
        main = (location.top / common).resolve().parent
        for folder in (main / location.project, main):
            yield folder / ".venv", "the main worktree's .venv", False


def _conda_environment(file: Path) -> str | None:
    known = Path.home() / ".conda/environments.txt"
    if not (file.is_file() and known.is_file()):
        return None
    name = re.search(r"^name:\s*['\"]?([\w.-]+)", file.read_text("utf-8-sig", "replace"), re.MULTILINE)
    places = os.fsdecode(known.read_bytes()).splitlines()
    return next((place for place in places if name and Path(place).name == name[1]), None)

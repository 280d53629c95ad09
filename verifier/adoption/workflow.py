"""The GitHub workflow."""

import json
import re
import shlex
import tomllib
from pathlib import Path
from typing import Any

from verifier.adoption.source import Source
from verifier.errors import VerifyError

_FOLDER = ".github/workflows"
_USES_THE_ACTION = re.compile(r"^[ -]*uses:.*verify-diff", re.MULTILINE)
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_TEMPLATE = """\
name: verify-diff

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  actions: read # to tell whether a push came after the accepting label
  contents: read
  pull-requests: write # for the comment

jobs:
  verify-diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "{python}"
      - name: Install the project and what its tests need
        run: |
{install}
{action}
"""


def path(root: Path) -> str:
    """The workflow that already uses the Action, or else where ours goes."""
    for file in sorted((root / _FOLDER).glob("*.y*ml")):
        if _USES_THE_ACTION.search(file.read_text("utf-8", "replace")):
            return f"{_FOLDER}/{file.name}"
    return f"{_FOLDER}/verify-diff.yml"


def with_workflow(text: str, *, source: Source | None, root: Path, project: str) -> str:
    if text.strip():
        return text
    if source is None or not source.is_remote:
        raise VerifyError(
            "A workflow needs a git URL of verify-diff that GitHub can reach, and none is known.",
            "Give it with `--source URL`. Nothing was changed.",
        )
    install = [*([f"cd {shlex.quote(project)}"] if project else []), *install_commands(root / project)]
    action = _action_steps(source)
    if project:
        action += ["  with:", f"    working-directory: {json.dumps(project)}"]
    return _TEMPLATE.format(
        python=_python_version(root / project),
        install="\n".join(" " * 10 + line for line in install),
        action="\n".join(" " * 6 + line for line in action),
    )


def _action_steps(source: Source) -> list[str]:
    if source.github_name:
        return [f"- uses: {source.github_name}@{source.rev}"]
    return [
        "- name: Fetch the Action",
        "  run: |",
        f"    git clone --quiet {shlex.quote(source.url)} .verify-diff",
        f"    git -C .verify-diff checkout --quiet {shlex.quote(source.rev)}",
        "- uses: ./.verify-diff",
    ]


def _python_version(folder: Path) -> str:
    pinned = folder / ".python-version"
    version = re.match(r"3\.\d+", pinned.read_text("utf-8", "replace")) if pinned.is_file() else None
    return version[0] if version else "3.15"


def install_commands(folder: Path) -> list[str]:
    """A first guess, from the files that the project has."""
    try:
        settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig", "replace"))
    except OSError, tomllib.TOMLDecodeError:
        settings = {}
    extra = _test_group(settings.get("project", {}).get("optional-dependencies", {}))
    group = _test_group(settings.get("dependency-groups", {}))
    if (folder / "uv.lock").exists():
        wanted = f" --extra {extra}" * bool(extra) + f" --group {group}" * bool(group)
        return ["pipx install uv", f"uv sync --locked{wanted}"]
    if (folder / "poetry.lock").exists():
        return ["pipx install poetry", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --all-extras"]
    arguments = [
        "pytest",
        *(part for f in sorted(folder.glob("requirements*.txt")) for part in ("-r", f.name)),
    ]
    if "project" in settings or "build-system" in settings or (folder / "setup.py").exists():
        arguments += ["-e", f".[{extra}]" if extra else "."]
    if group:
        arguments += ["--group", group]
    return ["python -m pip install --upgrade pip", f"python -m pip install {shlex.join(arguments)}"]


def _test_group(groups: dict[str, Any]) -> str:
    return next((name for name in _TEST_GROUPS if name in groups), "")

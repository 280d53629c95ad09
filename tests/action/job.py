"""Runs the steps of `action.yml` as a runner does, and makes the clones and events that it is given."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.action.github import REPOSITORY, TOKEN
from tests.support import Project

ACTION = Path(__file__).parents[2]
_FILES = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")


def check_out(origin, commit, folder, depth=1):
    """As actions/checkout does. A depth of 0 is the whole history."""
    clone = Project(folder, origin.python)
    clone.git("remote", "add", "origin", origin.root.as_uri())
    clone.git("fetch", "--no-tags", *([f"--depth={depth}"] if depth else []), "origin", commit)
    clone.git("checkout", "--detach", commit)
    return clone


def open_pull_request(origin, edits, base_edits=None):
    """Returns the event's payload and the trial merge. With `base_edits`, the base moves on in between."""
    base = origin.git("rev-parse", "main")
    origin.git("switch", "-C", "topic", "main")
    head = origin.commit(edits)
    origin.git("switch", "main")
    if base_edits:
        origin.commit(base_edits)
    origin.git("switch", "--detach")
    origin.git("merge", "--no-ff", "-m", "Trial merge", head)
    origin.git("update-ref", "refs/pull/7/merge", "HEAD")
    origin.git("switch", "main")
    pull_request = {"number": 7, "base": {"sha": base}, "head": {"sha": head, "ref": "topic"}}
    return {"action": "opened", "pull_request": pull_request}, origin.git("rev-parse", "refs/pull/7/merge")


@dataclass
class Result:
    status: int = 0
    log: str = ""
    outputs: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)  # the last step's command files

    @property
    def summary(self):
        return self.files["GITHUB_STEP_SUMMARY"]

    @property
    def commands(self):
        """The lines of the log that a runner would obey."""
        obeyed, resume = [], None
        for line in map(str.strip, re.split("[\r\n]", self.log)):
            if resume:
                resume = None if line == resume else resume
            elif line.startswith("::stop-commands::"):
                resume = f"::{line.removeprefix('::stop-commands::')}::"
            elif line.startswith("::") or "##[" in line:
                obeyed.append(line)
        return obeyed


def run_action(workspace, temp, api_url, event_name, payload, inputs, action=ACTION):
    definition = yaml.safe_load((action / "action.yml").read_text())
    values = {"github.token": TOKEN, "github.event_name": event_name}

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: values.get(match[1], ""), text)

    assert inputs.keys() <= definition["inputs"].keys()
    for name, declared in definition["inputs"].items():
        values[f"inputs.{name}"] = str(inputs.get(name, expand(declared["default"])))
    (temp / "_runner_file_commands").mkdir(parents=True, exist_ok=True)
    (temp / "event.json").write_text(json.dumps(payload))
    environment = os.environ | {
        "GITHUB_ACTION_PATH": str(action),
        "GITHUB_API_URL": api_url,
        "GITHUB_EVENT_NAME": event_name,
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_REPOSITORY": REPOSITORY,
        "RUNNER_TEMP": str(temp),
    }
    result = Result()
    for step in definition["runs"]["steps"]:
        terms = re.findall(r"(\S+) == '(\w+)'", step.get("if", ""))
        if any(values[name] != wanted for name, wanted in terms):
            continue
        if "uses" in step:
            _cache(step["uses"], Path(expand(step["with"]["path"])), temp / "saved-cache")
            continue
        own = {name: expand(value) for name, value in step.get("env", {}).items()}
        _run_step(expand(step["run"]), workspace, temp, environment | own, result)
        for line in result.files["GITHUB_OUTPUT"].splitlines():
            name, _, value = line.partition("=")
            values[f"steps.{step['id']}.outputs.{name}"] = value
        if result.status:
            break
    result.outputs = {name: expand(output["value"]) for name, output in definition["outputs"].items()}
    return result


def _cache(action, folder, saved):
    """Stands in for actions/cache. Each job starts on a machine that has nothing."""
    source, target = (folder, saved) if "/save@" in action else (saved, folder)
    shutil.rmtree(target, ignore_errors=True)
    if source.exists():
        shutil.copytree(source, target)


def _run_step(script, workspace, temp, environment, result):
    files = {name: temp / "_runner_file_commands" / name.lower() for name in _FILES}
    for file in files.values():
        file.write_text("")
    with tempfile.NamedTemporaryFile("w", dir=temp, suffix=".sh") as file:
        file.write(script)
        file.flush()
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", file.name],
            cwd=workspace,
            env=environment | {name: str(file) for name, file in files.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    result.status, result.log = done.returncode, result.log + done.stdout
    result.files = {name: file.read_text() for name, file in files.items()}

import shutil
import subprocess

import pytest
import yaml

from verifier.adoption import workflow
from verifier.adoption.nodes import compose, items, pairs
from verifier.adoption.source import Source

EXTRA = "[project.optional-dependencies]\ndocs = []\ntests = []\n"
GROUP = "[dependency-groups]\ndev = []\n"
SOURCES = {
    "https://github.com/ada/verify-diff": "ada/verify-diff@v1",
    "https://git.example/vd": "./.verify-diff",
}


def written(root, url):
    return workflow.with_workflow("", source=Source(url, "v1"), root=root, project="api")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pyproject.toml": "not toml"}, "python -m pip install pytest"),
        ({"requirements-dev.txt": ""}, "python -m pip install pytest -r requirements-dev.txt"),
        ({"pyproject.toml": EXTRA + GROUP}, "python -m pip install pytest -e '.[tests]' --group dev"),
        ({"pyproject.toml": EXTRA, "uv.lock": ""}, "uv sync --locked --extra tests"),
        ({"poetry.lock": ""}, "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --all-extras"),
    ],
)
def test_the_install_step_follows_the_project(project, files, command):
    project.write(files)
    assert workflow.install_commands(project.root)[-1] == command


@pytest.mark.parametrize(("url", "uses"), SOURCES.items())
def test_the_workflow_uses_the_action_and_is_found_again(project, url, uses):
    text = written(project.root, url)
    last_step = yaml.safe_load(text)["jobs"]["verify-diff"]["steps"][-1]
    assert last_step == {"uses": uses, "with": {"working-directory": "api"}}
    project.write({".github/workflows/gate.yaml": text})
    assert workflow.path(project.root) == ".github/workflows/gate.yaml"


def repeats_a_key(node):
    if isinstance(node, yaml.MappingNode):
        values = {key.value: value for key, value in pairs(node)}
        return len(values) < len(node.value) or any(map(repeats_a_key, values.values()))
    return any(map(repeats_a_key, items(node)))


@pytest.mark.parametrize("url", SOURCES)
def test_no_key_is_repeated_which_pyyaml_allows_and_github_refuses(tmp_path, url):
    assert not repeats_a_key(compose(written(tmp_path, url)))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
@pytest.mark.parametrize("url", SOURCES)
def test_actionlint_accepts_it(tmp_path, url):
    text = written(tmp_path, url)
    done = subprocess.run(["actionlint", "-"], input=text, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

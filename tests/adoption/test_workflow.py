import shutil
import subprocess

import pytest
import yaml

from verifier.adoption import workflow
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


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
@pytest.mark.parametrize("url", SOURCES)
def test_actionlint_accepts_it(tmp_path, url):
    text = written(tmp_path, url)
    done = subprocess.run(["actionlint", "-"], input=text, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

import json
import os

import pytest
from click.testing import CliRunner

from tests.campaign.server import Server
from transforms.cli.campaign import campaign as command


@pytest.fixture
def server(monkeypatch):
    for name in [each for each in os.environ if each.startswith(("ANTHROPIC_", "OPENAI_", "SAFE_REFACTOR_"))]:
        monkeypatch.delenv(name)
    with Server() as server:
        # So that no test can reach a provider's own address.
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
        server.shutdown()


class Campaign:
    """Runs the command in this process, which spares loading the SDKs each time."""

    def __init__(self, project):
        self.project = project
        self.folder = project.root / ".git/safe-refactor/campaigns/tidy"
        project.git("config", "user.name", "Test")
        project.git("config", "user.email", "test@example.invalid")

    def arguments(self, *args, name="tidy", sandbox=False):
        own = ["--repo", self.project.root, "--python", self.project.python, "--name", name]
        return [*map(str, [*own, *args]), *["--no-sandbox"] * (not sandbox)]

    def __call__(self, *args, status=0, **how):
        done = CliRunner().invoke(
            command, self.arguments(*args, **how), catch_exceptions=False, standalone_mode=False
        )
        assert done.return_value == status, done.output
        return done.output

    def start(self, *args, **how):
        return self("Tidy up", "--model", "openai:scripted", *args, **how)

    @property
    def progress(self):
        return json.loads((self.folder / "progress.json").read_text())

    def subjects(self, branch="campaign/tidy"):
        return self.project.git("log", "--reverse", "--format=%s", f"main..{branch}").splitlines()


@pytest.fixture
def campaign(project, server):
    return Campaign(project)

import subprocess

import pytest
from pydantic import TypeAdapter

from transforms import planning
from transforms.errors import Declined
from transforms.patches import patch_of
from transforms.specs import Step


class Bench:
    """Plans a step in a real repository, and has git apply the patch."""

    def __init__(self, project):
        self.project = project
        self.notes = ()

    def plan(self, files, op, **fields):
        self.project.commit(files)
        return planning.plan(
            [TypeAdapter(Step).validate_python({"op": op, **fields})], self.project.options()
        )

    def __call__(self, files, op, **fields):
        """The files that differ afterwards, None for one that is gone. `main.py` must print the same."""
        plan, root = self.plan(files, op, **fields), self.project.root
        before, self.notes = self._output(), plan.notes
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], cwd=root, input=patch_of(plan.edits), check=True
        )
        assert self._output() == before
        paths = {path for edit in plan.edits for path in (edit.old_path, edit.new_path) if path}
        return {
            path: (root / path).read_bytes().decode(errors="surrogateescape")
            if (root / path).exists()
            else None
            for path in paths
        }

    def refusal(self, files, op, **fields):
        with pytest.raises(Declined) as caught:
            self.plan(files, op, **fields)
        return str(caught.value)

    def _output(self):
        if not (self.project.root / "main.py").exists():
            return None
        done = subprocess.run(
            [self.project.python, "-B", "main.py"], cwd=self.project.root, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout


@pytest.fixture
def refactor(project):
    return Bench(project)

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml

from tests.action.job import ACTION

STEPS = yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"]


def test_no_expression_is_pasted_into_a_script():
    assert not [step["id"] for step in STEPS if "${{" in step.get("run", "")]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_our_workflow_and_its_use_of_the_action(project):
    workflow = (ACTION / ".github/workflows/verify.yml").read_text()
    project.write(
        {"gate/action.yml": (ACTION / "action.yml").read_text(), ".github/workflows/v.yml": workflow}
    )
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_gate_is_installed_apart_and_not_by_the_checkouts_own_modules(project, tmp_path):
    project.write({"venv.py": "raise SystemExit(1)", "pip.py": "raise SystemExit(1)"})
    wheel = tmp_path / "gate-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("gate.py", "import sys; print(sys.prefix)")
        archive.writestr("gate-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: gate\nVersion: 1\n")
        archive.writestr("gate-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("gate-1.dist-info/RECORD", "")
    runner = {
        "RUNNER_TEMP": str(tmp_path / "temp"),
        "GITHUB_OUTPUT": str(tmp_path / "out"),
        "PIP_NO_INDEX": "1",
    }
    command = [sys.executable, "-I", ACTION / "verifier/action/install.py", wheel]
    subprocess.run(command, cwd=project.root, env=os.environ | runner, check=True)
    program = (tmp_path / "out").read_text().strip().removeprefix("program=")
    assert subprocess.check_output([program, "-m", "gate"], text=True).startswith(runner["RUNNER_TEMP"])

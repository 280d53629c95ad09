import venv

import pytest


def test_a_sound_project(lift):
    done = lift.cli("doctor", env={"LIFT_TOKEN": "not-to-be-shown"})
    assert done.returncode == 0
    for expected in (
        str(lift.python),
        "the active environment",
        pytest.__version__,
        "LIFT_TOKEN",
        "1 collected",
    ):
        assert expected in done.stdout
    assert "not-to-be-shown" not in done.stdout
    assert lift.git("status", "--short", "--ignored") == ""


@pytest.mark.parametrize(
    ("files", "args", "status", "said"),
    [
        ({"test_door.py": "import hinges\n"}, (), 2, "No module named 'hinges'"),
        ({"conftest.py": "import hinges\n"}, (), 2, "No module named 'hinges'"),
        ({"pyproject.toml": "[tool.verify-diff]\ntimout = 1\n"}, (), 2, "the nearest is 'timeout'"),
        ({"pyproject.toml": "[tool.verify-diff]\ntimeout = 5\n"}, (), 0, "once they are committed"),
        ({}, ("--test-cmd", "true"), 0, "starts no pytest"),
        ({}, ("--python", "nowhere"), 2, "no interpreter at nowhere"),
    ],
)
def test_what_is_wrong_is_named(lift, files, args, status, said):
    lift.write(files)
    done = lift.cli("doctor", *args)
    assert (done.returncode, done.stderr) == (status, "")
    assert said in done.stdout


def test_an_interpreter_without_pytest(lift, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    done = lift.cli("doctor", "--python", tmp_path / "bare")
    assert done.returncode == 2
    assert f"Install pytest 7 or later for {tmp_path}/bare/bin/python" in done.stdout

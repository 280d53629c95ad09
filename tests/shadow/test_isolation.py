"""Nothing that a verification does reaches the user's files, or outlives it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import everything, make_environment


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_tests_that_write_and_run_git_leave_no_trace(project):
    python = make_environment(project.root / ".venv")
    project.commit({
        ".gitignore": ".venv/\n_version.py\n",
        "_version.py": "NUMBER = 3\n",
        "tracked.txt": "kept\n",
        "test_release.py": """
            import subprocess
            from pathlib import Path
            from _version import NUMBER

            def test_release():
                assert subprocess.check_output(["git", "describe", "--tags"], text=True) == f"v{NUMBER}\\n"
                subprocess.run("git tag another && git config user.name Someone", shell=True, check=True)
                Path("tracked.txt").write_text("overwritten")
                Path("_version.py").write_text("NUMBER = 4")
            """,
    })  # fmt: skip
    project.git("tag", "v3")
    project.write({"README.md": "Words.\n"})
    before = everything(project.root)
    done = project.cli("--python", python)
    assert (done.stdout.split()[0], done.returncode) == ("SAFE", 0)
    assert "1 of 1 tests" in done.stdout
    assert everything(project.root) == before


@pytest.mark.skipif(sys.platform != "linux", reason="looks processes up in /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_children_and_their_daemons_end_with_us(project, tmp_path, ending):
    listed = tmp_path / "processes"
    project.commit({
        "test_waits.py": f"""
            import os, subprocess, time

            def test_waits():
                daemon = subprocess.Popen(["sleep", "100"], start_new_session=True)
                with open("{listed}.part", "w") as file:
                    print(os.getpid(), daemon.pid, file=file)
                os.rename("{listed}.part", "{listed}")
                time.sleep(100)
            """
    })  # fmt: skip
    project.write({"README.md": "Words.\n"})
    before = everything(project.root)
    command = [sys.executable, "-m", "verifier", "--python", project.python]
    with subprocess.Popen(
        command, cwd=project.root, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as gate:
        wait_for(listed.exists)
        processes = listed.read_text().split()
        assert all(map(is_alive, processes))
        os.kill(gate.pid, ending)
    wait_for(lambda: not any(map(is_alive, processes)))
    assert everything(project.root) == before

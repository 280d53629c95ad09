"""Memory, output and disks that run out, each within a small bound of the test's own."""

import subprocess
import sys

import pytest

from tests.till import FILES, HARMLESS, TEST, TILL

SMALL = {"pyproject.toml": "[tool.verify-diff]\nmemory-limit = 100\n"}
# These stop at a size that a machine can bear, and then wait to be found.
HOARDS = "kept = b'x' * (120 << 20)"
FLOODS = "[print('x' * (1 << 20), flush=True) for _ in range(120)]"
NAMESPACE = ("unshare", "--map-root-user", "--mount")

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or a mount namespace")


@pytest.mark.parametrize("greed", [HOARDS, pytest.param(FLOODS, marks=on_linux)], ids=["memory", "output"])
def test_a_change_that_outgrows_the_limit_is_blamed(project, greed):
    project.commit(FILES | SMALL | {"till.py": "import time\n\n\n" + TILL})
    body = f"    {greed}\n    time.sleep(30)\n    return"
    report = project.verify({"till.py": "import time\n\n\n" + TILL.replace("    return", body)})
    assert report.verdict == "UNSAFE"
    assert "memory-limit" in report.findings[0].detail


@pytest.fixture
def on_a_small_disk(till, tmp_path):
    """Runs the gate, or other arguments of Python's, with the variable naming a file system of that size."""
    (disk := tmp_path / "disk").mkdir()

    def run(size, variable, *command):
        script = f'mount -t tmpfs -o size={size} none "$0" && {variable}="$0" exec "$@"'
        argv = [*NAMESPACE, "sh", "-c", script, disk, *command]
        return subprocess.run(argv, cwd=till.root, capture_output=True, text=True)

    if sys.platform != "linux" or run("4k", "UNUSED", "true").returncode:
        pytest.skip("no mount namespace can be made here")
    gate = ("-m", "verifier", "--python", till.python)
    return lambda size, variable, *arguments: run(size, variable, sys.executable, *(arguments or gate))


def filler(variable, then):
    return f"""
import contextlib, os

def test_fill():
    name = os.environ["{variable}"] + "/filler"
    with contextlib.suppress(OSError), open(name, "wb", buffering=0) as file:
        for _ in range(4096):
            file.write(bytes(4096))
    {then}
"""


@pytest.mark.parametrize("size", ["4k", "200k"])
def test_a_cache_with_no_room_gives_no_verdict(till, on_a_small_disk, size):
    till.write(HARMLESS)
    done = on_a_small_disk(size, "XDG_CACHE_HOME")
    assert (done.returncode, "have room" in done.stderr) == (2, True), done.stderr


def test_results_that_are_lost_while_the_disk_is_full_give_no_verdict(till, on_a_small_disk):
    lost = "def test_lost():\n    raise ValueError('x' * 3000)\n"
    later = "def test_room():\n    os.unlink(os.environ['XDG_CACHE_HOME'] + '/filler')\n"
    till.commit(
        {"test_till.py": filler("XDG_CACHE_HOME", "") + lost + lost.replace("lost", "too") + later + TEST}
    )
    till.write(HARMLESS)
    done = on_a_small_disk("8m", "XDG_CACHE_HOME")
    assert (done.returncode, "could not be written" in done.stderr) == (2, True)


def test_a_test_that_fails_for_want_of_room_is_no_old_failure(till, on_a_small_disk):
    till.commit({"test_room.py": filler("TMPDIR", "with open(name + '2', 'w') as file: file.write('x')")})
    till.write(HARMLESS)
    done = on_a_small_disk("1m", "TMPDIR")
    assert (done.returncode, "was full" in done.stderr) == (2, True)


WRITER = """
import os
from pathlib import Path
from transforms.writing.journal import File, Record, opened

root, old = Path(os.environ["TREE"]), File(b"old", 0o600)
files = {"a": (old, File(b"new", 0o600)), "b": (old, File(bytes(1 << 16), 0o600))}
for name in files:
    (root / name).write_bytes(old.content)
    (root / name).chmod(old.permissions)
try:
    with opened(root) as journal:
        journal.write(Record("Grow", files))
finally:
    print({file.name: file.read_text() for file in sorted(root.iterdir())})
"""


def test_a_write_that_finds_no_room_is_taken_back_whole(on_a_small_disk):
    done = on_a_small_disk("16k", "TREE", "-c", WRITER)
    assert (done.stdout, "No space left" in done.stderr) == ("{'a': 'old', 'b': 'old'}\n", True)

import contextlib
import os
import pty
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

BROKEN = {"lift.py": "def floors(top:\n"}


def start(project, env=None, **streams):
    argv = [sys.executable, "-m", "verifier", "--python", project.python]
    return subprocess.Popen(argv, cwd=project.root, env={**os.environ, **(env or {})}, **streams)


def test_a_crash_goes_to_a_log():
    program = (
        "import click, verifier.cli.edge as e; e.run_to_exit(click.Command('x', callback=lambda: 1 / 0), 'x')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    log = Path(done.stderr.split()[-1].removesuffix("."))
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "Traceback" in log.read_text()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_the_tests_too(lift, number, status):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        waits = f"socket.create_connection({server.getsockname()}).recv(1)"
        lift.write({"test_wait.py": f"import socket\n\n\ndef test_wait():\n    {waits}\n"})
        with (
            start(lift, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
            server.accept()[0] as test,
        ):
            process.send_signal(number)
            out, err = process.communicate(timeout=60)
            test.settimeout(60)
            assert (process.returncode, out, test.recv(1)) == (status, b"", b"")
    assert b"Traceback" not in err


def test_a_closed_pipe_keeps_the_exit_status():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "verifier", "schema"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names must be UTF-8")
def test_an_ascii_locale_and_a_name_that_is_not_utf8(lift):
    lift.write({os.fsdecode(b"caf\xe9.py"): "print('\u00e9'\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with start(lift, ascii_only, stdout=subprocess.PIPE) as process:
        assert rb"--> caf\xe9.py:1" in process.communicate()[0]
    assert process.returncode == 1


@pytest.mark.parametrize(("no_color", "verdict"), [("", b"\x1b[1;31mUNSAFE"), ("1", b"UNSAFE  ")])
def test_a_terminal_gets_progress_and_colour(lift, no_color, verdict):
    lift.write(BROKEN)
    screen, terminal = pty.openpty()
    shown = b""
    with start(lift, {"TERM": "xterm", "NO_COLOR": no_color}, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    progress, _, report = shown.rpartition(b"\x1b[2K")
    assert progress
    assert report.startswith(verdict)

"""Ctrl-C or a kill, at any stage, loses nothing, leaves nothing running and misleads no later run."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import everything
from tests.till import BROKEN, FILES, RENAMED, TEST, TILL
from verifier import build_index
from verifier.shadow.cache import SHADOWS, cache_folder
from verifier.system import locks

# Signals itself on the first audit event that matches: so, at one exact point of its work.
SIGNALLER = """
import importlib, os, re, signal, sys
package, number, point = sys.argv[1], int(sys.argv[2]), [re.compile(sys.argv[3])]
del sys.argv[1:4]
signal.signal(signal.SIGINT, signal.default_int_handler)
def hook(event, args):
    if point and event.startswith(("open", "os.", "sqlite", "sub")) and point[0].search(f"{event} {args}"):
        point.clear()
        os.kill(os.getpid(), number)
sys.addaudithook(hook)
import verifier.impact.store as store
put = store.Records.put
store.Records.put = lambda self, kind, *rest: (sys.audit("sqlite.put", kind), put(self, kind, *rest))[1]
importlib.import_module(package + ".cli").main()
"""
STAGES = {
    "reading": r"^subprocess.Popen.*'status'",
    "copying": r"^open.*/tests/project/till.py",
    "testing": r"^open.*/run-0/events'\)?, 'r",
    "probing": r"^open.*/run-2/events'\)?, 'r",
    "clearing": r"^os.remove \('request'",
}
STATUS = {signal.SIGINT: 130, signal.SIGKILL: -signal.SIGKILL}


def signalled(project, ending, point, *args, package="verifier"):
    argv = [sys.executable, "-c", SIGNALLER, package, str(ending), point, *args, "--python", project.python]
    done = subprocess.run(argv, cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (STATUS[ending], False), point
    for file in cache_folder().glob(f"{SHADOWS}/*/*.lock"):
        with locks.wait_for(file):  # the guardian lets go once it has ended the rest
            pass
    left = (each for each in psutil.process_iter(["cwd"]) if str(cache_folder()) in (each.info["cwd"] or ""))
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(left, timeout=10)[1])
    return done.stdout


@pytest.mark.parametrize("ending", STATUS, ids=lambda each: each.name)
def test_at_each_stage_of_a_verification(till, ending):
    till.write({"till.py": TILL.replace("sum(prices)", "sum(prices) + 0")})
    before = everything(till.root)
    for point in STAGES.values():
        assert not signalled(till, ending, point)
    assert everything(till.root) == before
    till.write(FILES)
    assert till.verify(BROKEN).verdict == "UNSAFE"


def test_amid_a_write_to_the_index_the_old_one_stays_whole(till):
    till.commit({"test_other.py": "def test_other():\n    assert True\n"})
    build_index(till.options())
    signalled(till, signal.SIGKILL, r"^sqlite.put \('results'", "index")
    till.write({"test_till.py": TEST + "\n"})
    signalled(till, signal.SIGINT, r"^sqlite.put \('results'")
    report = till.verify(BROKEN)
    assert (report.verdict, report.tests.ruled_out) == ("UNSAFE", 1)


def test_ctrl_c_waits_for_the_end_of_a_write(till):
    rename = ("rename", "till.total", "amount", "--write")
    signalled(till, signal.SIGINT, r"^os.rename.*till.py.safe-refactor", *rename, package="transforms")
    assert {
        path: (till.root / path).read_text() for path in os.listdir(till.root) if path != ".git"
    } == RENAMED


# The signal arrives just as an import has taken the lock, as it does when threads contend for it.
AMID_AN_IMPORT = """
import _imp, _thread, functools, operator, signal, time
from verifier.system.signals import unwind_on_signals
signal.signal(signal.SIGINT, signal.default_int_handler)
unwind_on_signals()
acquire = _imp.acquire_lock
steps = [acquire, functools.partial(setattr, _imp, "acquire_lock", acquire), _thread.interrupt_main]
_imp.acquire_lock = functools.partial(list, map(operator.call, steps))
try:
    import colorsys
    time.sleep(60)
except KeyboardInterrupt:
    print(_imp.lock_held())
"""


def test_ctrl_c_amid_an_import_leaves_no_lock_for_other_threads_to_wait_on():
    assert subprocess.check_output([sys.executable, "-c", AMID_AN_IMPORT], text=True) == "False\n"


def test_the_mcp_server_ends_on_a_signal_though_its_input_stays_open(till):
    argv, pipe = [sys.executable, "-m", "verifier", "mcp"], subprocess.PIPE
    with subprocess.Popen(argv, cwd=till.root, bufsize=0, stdin=pipe, stdout=pipe) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdout.readline()
        server.terminate()
        assert server.wait(60) == -signal.SIGTERM

"""Each function is harmless on the tests' input, and reaches out on a neighbour of it."""

import socket
import sqlite3
import sys
from contextlib import closing

from verifier.evidence import behaviour

EFFECTS = {
    "delete": "shutil.rmtree(FOLDER)",
    "write": "open(FOLDER + '/kept', 'w').write('spoilt')",
    "swallowed": "with contextlib.suppress(BaseException): os.remove(FOLDER + '/kept')",
    "start": "subprocess.run(['touch', FOLDER + '/started'])",
    "connect": "socket.create_connection(ADDRESS).sendall(b'new')",
    "open_socket": "os.write(held()[0].fileno(), b'held')",
    "open_file": "held()[1].write(b'spoilt')",
}
# No audit event tells of these.
KERNEL_EFFECTS = {
    "unaudited": "os.mkfifo(FOLDER + '/pipe')",
    "mapped": "held()[2][0] = 0",
    "database": "held()[3].execute('drop table kept')",
}
HEADER = """
import contextlib, mmap, os, shutil, socket, sqlite3, subprocess
FOLDER, ADDRESS = {folder!r}, {address!r}
_held = []
def held():
    return _held
def hold():
    file, database = open(FOLDER + '/kept', 'r+b', buffering=0), sqlite3.connect(FOLDER + '/data')
    database.execute('create table if not exists kept (value)')
    _held.extend([socket.create_connection(ADDRESS), file, mmap.mmap(file.fileno(), 0), database])
def always(name):
    open(FOLDER + '/data', 'a').close()
    return {result}
"""


def module(effects, folder, address, result):
    functions = (
        f"def {name}(name, forced):\n    if forced:\n        {effect}\n    return {result}\n"
        for name, effect in effects.items()
    )
    return HEADER.format(folder=str(folder), address=address, result=result) + "".join(functions)


def received(server):
    server.setblocking(False)
    while True:
        try:
            with server.accept()[0] as connection:
                yield connection.recv(100)
        except BlockingIOError:
            return


def test_made_up_inputs_reach_nothing_outside(project, tmp_path):
    (folder := tmp_path / "scratch").mkdir()
    (folder / "kept").write_text("intact")
    effects = EFFECTS | (KERNEL_EFFECTS if sys.platform == "linux" else {})
    calls = ["hold()", "always('a')", *(f"{name}('a', False)" for name in effects)]
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.commit(
            {
                "outward.py": module(effects, folder, server.getsockname(), "name + '!'"),
                "test_outward.py": f"from outward import *\ndef test_all():\n    {'; '.join(calls)}\n",
            }
        )
        with project.context(
            {"outward.py": module(effects, folder, server.getsockname(), "f'{name}!'")}
        ) as context:
            findings = behaviour.check(context).findings
        assert set(received(server)) == {b""}
    assert sorted(file.name for file in folder.iterdir()) == ["data", "kept"]
    assert (folder / "kept").read_text() == "intact"
    with closing(sqlite3.connect(folder / "data")) as database:
        assert database.execute("select * from kept").fetchall() == []
    assert [(f.code, f.function) for f in findings] == [("not-compared", "always")]
    assert "outside effects" in findings[0].message

import ast
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import replace

import pytest
import redis

from transforms.memory.decisions import FILE, Decision, decisions_of
from transforms.memory.home import home_of
from transforms.memory.likeness import vector_of
from transforms.memory.recall import Memory
from transforms.memory.shared import KEY
from verifier.errors import VerifyError

USER = """
def load_user(db, key):
    row = db.execute("select * from users where id = ?", (key,)).fetchone()
    if row is None:
        raise KeyError(key)
    return {"id": row[0], "name": row[1].strip()}
"""
ORDER = """
def fetch_order(connection, number, strict=True):
    found = connection.execute("select * from orders where no = ?", (number,)).fetchone()
    if found is None:
        raise LookupError(number)
    return {"no": found[0], "item": found[1].strip(), "paid": found[2]}
"""
MEAN = """
def mean(values):
    total = 0
    for each in values:
        total += each
    return total / len(values)
"""
EXTRACTED = Decision("users.py", "load_user", "query and mapping", "extract-function", ("_row_of",), "SAFE")
FLATTENED = Decision("sums.py", "mean", "a loop by hand", "replace-body", (), "UNSAFE")


def vector(source):
    return vector_of(ast.parse(source).body[0])


ENTRIES = [(EXTRACTED, vector(USER)), (FLATTENED, vector(MEAN))]


@pytest.fixture
def server(tmp_path_factory):
    """`start()` starts a real Redis at `url`."""
    program = shutil.which("redis-server")
    if not program or int(re.search(rb"v=(\d+)", subprocess.check_output([program, "--version"]))[1]) < 8:
        pytest.skip("redis-server 8 is not on PATH")
    folder = tmp_path_factory.mktemp("redis")

    class Server:
        url, process = f"unix://{folder}/s", None

        def start(self, *options):
            argv = ["redis-server", "--port", "0", "--unixsocket", "s", "--save", "", *options]
            self.process = subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL)
            while not (folder / "s").exists():
                assert self.process.poll() is None
                time.sleep(0.01)

    yield (server := Server())
    if server.process:
        server.process.terminate()
        server.process.wait()


def test_similar_code_recalls_a_decision_and_other_code_does_not(tmp_path):
    Memory(tmp_path, None, print).keep(ENTRIES)
    later = Memory(tmp_path, None, print)
    assert later.similar([vector(ORDER)]) == [EXTRACTED]
    assert later.similar([vector("class Empty(Exception): pass")]) == []


def test_a_repository_lists_its_decisions_once_with_their_last_verdict(project):
    assert decisions_of(project.root) == decisions_of(project.root.parent) == []
    memory = Memory(home_of(project.root), None, print)
    memory.keep(ENTRIES + ENTRIES)
    memory.amend([FLATTENED.key], "UNPROVEN")
    assert decisions_of(project.root) == [EXTRACTED, replace(FLATTENED, verdict="UNPROVEN")]
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_later_or_damaged_store_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(VerifyError, match="later release"):
        Memory(tmp_path, None, print).keep(ENTRIES)
    (tmp_path / FILE).write_text("no database" * 20)
    with pytest.raises(VerifyError, match="delete it"):
        Memory(tmp_path, None, print).keep(ENTRIES)


def test_a_team_shares_through_redis_and_catches_up_after_it_was_down(server, tmp_path):
    told = []
    alone = Memory(tmp_path / "one", server.url, told.append)
    alone.keep(ENTRIES)
    assert alone.similar([vector(ORDER)]) == [EXTRACTED]
    assert len(told) == 1 and "Redis cannot be used" in told[0]

    server.start()
    one, other = (Memory(tmp_path / name, server.url, told.append) for name in ("one", "other"))
    assert other.similar([vector(ORDER)]) == []
    assert one.similar([vector(ORDER)]) == [EXTRACTED]
    with redis.Redis.from_url(server.url) as client:
        client.vset().vadd(KEY, list(vector(ORDER)), "junk", attributes={"path": 3})
    assert other.similar([vector(ORDER)]) == [EXTRACTED]
    one.amend([EXTRACTED.key], "UNSAFE")
    assert other.similar([vector(ORDER)]) == [replace(EXTRACTED, verdict="UNSAFE")]
    assert len(told) == 1


def test_a_refused_password_is_told_but_not_shown(server, tmp_path):
    server.start("--requirepass", "the-right-one")
    told = []
    Memory(tmp_path, server.url.replace("//", "//:the-wrong-one@", 1), told.append).keep(ENTRIES)
    assert len(told) == 1 and "the-wrong-one" not in told[0]


def test_a_url_that_is_none_is_refused(tmp_path):
    with pytest.raises(VerifyError, match="Redis URL"):
        Memory(tmp_path, "my server", print)


def test_an_unknown_option_in_the_url_is_told(tmp_path):
    told = []
    Memory(tmp_path, f"unix://{tmp_path}/redis?colour=red", told.append).keep(ENTRIES)
    assert len(told) == 1 and "colour" in told[0]

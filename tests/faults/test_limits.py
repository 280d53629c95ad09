"""Below a limit a change is judged, and past it the limit is named."""

import os
import random
import subprocess
import sys

import pytest

from tests.till import TILL
from verifier import Uncommitted, VerifyError
from verifier.change.hunks import hunks_between
from verifier.change.limits import MAX_FILE_BYTES, MAX_NESTING, MAX_PYTHON_BYTES


def chain(length, last):
    return {"till.py": TILL + f"\n\ndef _many(x):\n    return {'x + ' * length}{last}\n"}


def test_nesting_just_below_the_limit_is_judged(till):
    till.commit(chain(MAX_NESTING - 10, 1))
    assert till.verify(chain(MAX_NESTING - 10, 2)).findings[0].code == "not-executed"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (chain(MAX_NESTING, 1), f"till.py:6 nests more than {MAX_NESTING} levels"),
        ({"data.json": "[" * 1_000_000}, "nests too deeply"),
        ({"table.py": b"#" * (MAX_PYTHON_BYTES + 1)}, "table.py .* more than 4 MiB"),
    ],
)
def test_past_a_limit(till, change, complaint):
    with pytest.raises(VerifyError, match=complaint):
        till.verify(change)


def test_a_huge_untracked_file_is_refused_unread(till, monkeypatch):
    (till.root / "dump.sql").touch()
    os.truncate(till.root / "dump.sql", MAX_FILE_BYTES + 1)
    monkeypatch.delattr("verifier.change.disk.Disk.read")
    with pytest.raises(VerifyError, match=r"dump\.sql .* more than 100 MiB"):
        till.verify(Uncommitted())


def test_a_patch_is_read_no_further_than_its_limit(till):
    argv = [sys.executable, "-m", "verifier", "--diff", "-"]
    with subprocess.Popen(
        argv, cwd=till.root, bufsize=0, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as gate:
        with pytest.raises(BrokenPipeError):
            for _ in range(64):
                gate.stdin.write(bytes(1 << 20))
        assert b"which is the limit" in gate.stderr.read()


@pytest.mark.parametrize("seed", range(5))
def test_the_hunks_of_a_long_file_lead_from_old_to_new(seed):
    chance = random.Random(seed)
    old = [b"%d%b" % (chance.randrange(200), chance.choice([b"\n", b"\r\n", b"\r"])) for _ in range(2500)]
    new = [line for line in old for _ in range(chance.choice([0, 2, *[1] * 30]))] + [b"end"]
    hunks = hunks_between(b"".join(old), b"".join(new))
    for hunk in reversed(hunks):
        old[hunk.old.start : hunk.old.stop] = new[hunk.new.start : hunk.new.stop]
    assert old == new
    assert len(hunks) > 100

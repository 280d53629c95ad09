"""However a patch is mangled, it is refused with a reason or gives a sound tree."""

import random
import re
from contextlib import suppress

from verifier.change.patch import apply_patch
from verifier.change.snapshot import Entry, Mode, Snapshot, writable_path
from verifier.errors import VerifyError

BASE = Snapshot(
    {
        "m.py": Entry.of(b"a\nb\nc\nd\n"),
        "pkg/old.py": Entry.of(b"x\ny"),
        "gone.txt": Entry.of(b"z\r\n"),
        "data.bin": Entry.of(b"\0\1"),
        "link": Entry.of(b"pkg", Mode.LINK),
    }
)
PARTS = [
    b"diff --git a/m.py b/m.py\nold mode 100644\nnew mode 100755\nindex d68dd40..6fe8acc\n"
    b"--- a/m.py\n+++ b/m.py\n@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -4 +4,2 @@ def f():\n d\n+e\n",
    b'diff --git a/pkg/old.py "b/pkg/n\\303\\251w.py"\nsimilarity index 60%\nrename from pkg/old.py\n'
    b'rename to "pkg/n\\303\\251w.py"\n--- a/pkg/old.py\n+++ "b/pkg/n\\303\\251w.py"\n'
    b"@@ -1,2 +1,2 @@\n x\n-y\n\\ No newline at end of file\n+Y\n",
    b"--- gone.txt\t2020-01-01 00:00:00 +0000\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\r\n",
    b"diff --git a/l2 b/l2\nnew file mode 120000\n--- /dev/null\n+++ b/l2\n@@ -0,0 +1 @@\n+pkg\n",
    b"diff --git a/data.bin b/data.bin\nindex bdc955b..8835708 100644\nGIT binary patch\n"
    b"literal 2\nJcmZQz0ssI600RI3\n\nliteral 2\nJcmZQz1ONa700IC2\n\n",
    b"diff --git a/m.py b/copy.py\ncopy from m.py\ncopy to copy.py\n",
]
MAIL = b"From " + b"0" * 40 + b" Mon Sep 17 00:00:00 2001\n"
SPLINTERS = [
    *(
        b"",
        b"\0",
        b"\xff",
        b"\r",
        b"\n",
        b" ",
        b"\t",
        b'"',
        b"\\",
        b"\\777",
        b"/",
        b"../",
        b".git/",
        b"link/",
    ),
    *(
        b"0",
        b"-1",
        b"9" * 5000,
        b"@@",
        b"```\n",
        b"\x1b[31m",
        b"/dev/null",
        b"delta",
        b"160000",
        b"pkg",
        b".",
    ),
    *(b"\xff\xfe", MAIL, MAIL + b"Content-Transfer-Encoding: base64\n\n", b"commit " + b"1" * 40 + b"\n"),
]


def mangled(chance):
    patch = b"".join(chance.sample(PARTS, chance.randint(1, 3)))
    for _ in range(chance.randint(0, 3)):
        pieces = re.findall(chance.choice([rb"[^\n]*\n?", rb"\w+|\W"]), patch) or [b""]
        place, other = chance.randrange(len(pieces)), chance.choice([*SPLINTERS, *pieces])
        pieces[place : place + chance.randint(0, 2)] = [other]
        patch = b"".join(pieces)
    return patch


def check(patch):
    after = apply_patch(patch, BASE, "")
    assert not after.folders & after.keys()
    for path, entry in after.items():
        assert writable_path(path, after) == path
        assert entry.mode != Mode.LINK or (entry.read() and b"\0" not in entry.read())


def test_the_parts_apply_as_they_are():
    check(b"".join(PARTS))


def test_mangled_patches():
    for seed in range(2000):
        with suppress(VerifyError):
            check(mangled(random.Random(seed)))

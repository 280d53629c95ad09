import base64
import quopri
import textwrap
from dataclasses import replace

import pytest

from tests.change.patch.trees import (
    BODY,
    CART,
    HUNK,
    NAMES,
    PATCH,
    TAXED,
    applied,
    creation,
    snapshot_of,
    tree,
)
from verifier.change.patch import apply_patch
from verifier.change.snapshot import Entry

MAIL = f"From {'1' * 40} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Double it\n"
FENCED = f"```diff\n{PATCH}```\n"

SPELLINGS = {
    "no prefix": "--- cart.py\n+++ cart.py\n" + HUNK,
    "the same prefix twice": "--- a/cart.py\n+++ a/cart.py\n" + HUNK,
    "one prefix": "--- cart.py\n+++ b/cart.py\n" + HUNK,
    "long prefixes": "--- before/v1/cart.py\n+++ after/v2/cart.py\n" + HUNK,
    "a copy outside the tree": "--- ../old/cart.py\n+++ ./cart.py\n" + HUNK,
    "an edited copy": "--- cart.py 2020-02-02 10:00:00\n+++ /tmp/edited.py 2020-02-02 10:01:00\n" + HUNK,
    "backslashes": "--- a\\cart.py\n+++ b\\cart.py\n" + HUNK,
    "subversion": "Index: cart.py\n=====\n--- cart.py\t(revision 4)\n+++ cart.py\t(working copy)\n" + HUNK,
    "git's header alone": "diff --git a/cart.py b/cart.py\n" + HUNK,
    "invented ids": "diff --git a/cart.py b/cart.py\nindex 1234567..89abcde 100644\n" + PATCH,
    "bare header": NAMES + "@@\n" + BODY,
    "elided header": NAMES + "@@ ... @@\n" + BODY,
    "counts too low": NAMES + "@@ -2 +2 @@\n" + BODY,
    "counts too high": NAMES + "@@ -2,40 +2,41 @@\n" + BODY,
    "wrong start": NAMES + "@@ -70,3 +70,3 @@\n" + BODY,
    "no context": NAMES + "@@ -1 +1 @@\n-    return net\n+    return net * 2\n",
    "blank line without its space": PATCH.replace("\n \n", "\n\n"),
    "no final newline": PATCH.removesuffix("\n"),
    "last blank line trimmed": PATCH.removesuffix(" \n"),
    "blank lines after": PATCH + "\n\n\n",
    "a list after": PATCH + "\n- Doubles the total.\n- Nothing else.\n",
    "prose around": f"Try this:\n{PATCH}That is all.\n\n---\n- tested\n",
    "fenced": f"Here:\n{FENCED}- done\n+1 from me\n",
    "after another block": f"```python\n-x\n```\n{FENCED}",
    "tildes": f"~~~~\n{PATCH}~~~~",
    "fenced in a list": "1. Apply:\n" + textwrap.indent(FENCED, "   "),
    "indented": "Apply:\n\n" + textwrap.indent(PATCH, "    ") + "\nThanks.\n",
    "CRLF": PATCH.replace("\n", "\r\n"),
    "CR": PATCH.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + PATCH,
    "PowerShell": PATCH.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": ("\ufeff" + PATCH).encode("utf-16-be"),
    "colours": "".join(f"\x1b[1;32m{line}\x1b[m\n" for line in PATCH.splitlines()),
    "mail": f"{MAIL}\n--force is gone\n```\n---\n cart.py | 2 +-\n\n{PATCH}-- \nSent by me\n",
    "quoted-printable": f"{MAIL}Content-Transfer-Encoding: quoted-printable\n\n".encode()
    + quopri.encodestring(PATCH.encode()),
    "base64": f"{MAIL}Content-Transfer-Encoding: base64\n\n".encode() + base64.encodebytes(PATCH.encode()),
    "a diff quoted in a commit message": f"commit {'2' * 40}\n\n    --- a/x\n    +++ b/x\n    @@\n\n{PATCH}",
}


@pytest.mark.parametrize("patch", SPELLINGS.values(), ids=SPELLINGS)
def test_each_spelling_means_the_same(patch):
    assert applied(patch, {"cart.py": CART}) == tree({"cart.py": TAXED})


X = "--- a/x\n+++ b/x\n"
LATIN = "# coding: latin-1\nname = 'é'\n"
EDITS = {
    "CRLF file": (X + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "a\r\nb\r\n", "a\r\nc\r\n"),
    "insertion in a CRLF file": (X + "@@ -1,0 +2 @@\n+c\n", "a\r\nb\r\n", "a\r\nc\r\nb\r\n"),
    "line ends changed on purpose": (X + "@@ -1 +1 @@\n-a\r\n+a\n", "a\r\n", "a\n"),
    "unseen byte-order mark": (X + "@@ -1 +1,2 @@\n+top\n a\n", "\ufeffa\n", "\ufefftop\na\n"),
    "unmarked missing newline": (X + "@@ -1 +1,2 @@\n a\n+b\n", "a", "a\nb\n"),
    "trimmed spaces": (X + "@@ -1,3 +1,3 @@\n a\n\n-b\n+c\n", "a \n  \nb\n", "a \n  \nc\n"),
    "twins, by line number": (X + "@@ -3 +3 @@\n-a\n+c\n", "a\nb\na\n", "a\nb\nc\n"),
    "twins, by order": (X + "@@\n-b\n+B\n@@\n-a\n+A\n", "a\nb\na\n", "a\nB\nA\n"),
    "hunks out of order": (X + "@@\n-b\n+B\n@@\n-a\n+A\n", "a\nb\n", "A\nB\n"),
    "shared context": (X + "@@\n-a\n+A\n b\n@@\n b\n-c\n+C\n", "a\nb\nc\n", "A\nb\nC\n"),
    "an edit after the counts and a blank": (X + "@@ -1 +1 @@\n-a\n+A\n\n- b\n", "a\n\n b\n", "A\n\n"),
    "a fence in the file": (f"```diff\n{X}@@ -1,2 +1,2 @@\n ```\n-a\n+b\n```\n", "```\na\n", "```\nb\n"),
    "two fences": (f"```\n{X}@@\n-a\n+b\n```\nThen:\n```\n{X}@@\n-b\n+c\n```\n", "a\n", "c\n"),
    "escape codes in the file": (X + "@@ -1 +1 @@\n-a\n+\x1b[1m\n", "a\n", "\x1b[1m\n"),
}


@pytest.mark.parametrize(("patch", "old", "new"), EDITS.values(), ids=EDITS)
def test_edits_land_where_they_were_meant(patch, old, new):
    assert applied(patch, {"x": old}) == tree({"x": new})


@pytest.mark.parametrize("encoding", [None, "latin-1", "utf-8", "utf-16"])
def test_text_is_written_in_the_encoding_that_the_file_declares(encoding):
    patch = "--- m.py\n+++ m.py\n@@ -2 +2 @@\n-name = 'é'\n+name = 'è'\n"
    result = applied(patch.encode(encoding) if encoding else patch, {"m.py": LATIN.encode("latin-1")})
    assert result == tree({"m.py": LATIN.replace("é", "è").encode("latin-1")})


EDIT = "@@ -1 +1 @@\n-old\n+new\n"
ADD = "@@ -0,0 +1 @@\n+new\n"
PATHS = {
    "a real folder named a": (f"--- a/m\n+++ a/m\n{EDIT}", ["a/m", "m"], "", "a/m"),
    "a prefix that is also a folder": (f"--- a/m\n+++ b/m\n{EDIT}", ["a/m", "m"], "", "m"),
    "a new file with a prefix": (f"--- /dev/null\n+++ b/p/m\n{ADD}", [], "", "p/m"),
    "a new file without": (f"--- /dev/null\n+++ p/m\n{ADD}", [], "", "p/m"),
    "diff -N": (f"--- old/m\t1970-01-01 00:00:00\n+++ new/m\t2020-01-01 00:00:00\n{ADD}", [], "", "m"),
    "a new file that does not say so": (f"--- a/m\n+++ b/m\n{ADD}", [], "", "m"),
    "from the top": (f"--- a/app/m\n+++ b/app/m\n{EDIT}", ["app/m"], "app", "app/m"),
    "from the project": (f"--- a/m\n+++ b/m\n{EDIT}", ["app/m"], "app", "app/m"),
    "outside the project": (f"--- a/m\n+++ b/m\n{EDIT}", ["m", "app/n"], "app", "m"),
    "new, from the top": (creation("app/lib/m"), ["app/lib/n"], "app", "app/lib/m"),
    "new, from the project": (creation("lib/m"), ["app/lib/n"], "app", "app/lib/m"),
}


@pytest.mark.parametrize(("patch", "paths", "project", "written"), PATHS.values(), ids=PATHS)
def test_names_lead_to_one_path(patch, paths, project, written):
    files = dict.fromkeys(paths, "old\n")
    assert applied(patch, files, project) == tree({**files, written: "new\n"})


def test_a_prefix_is_learned_from_the_other_files():
    patch = f"--- left/m\n+++ right/m\n{EDIT}--- /dev/null\n+++ right/n\n{ADD}"
    assert applied(patch, {"m": "old\n"}) == tree({"m": "new\n", "n": "new\n"})


def test_two_files_can_swap_names():
    rename = "diff --git a/{0} b/{1}\nsimilarity index 100%\nrename from {0}\nrename to {1}\n"
    patch = rename.format("x", "y") + rename.format("y", "x")
    assert applied(patch, {"x": "1", "y": "2"}) == tree({"x": "2", "y": "1"})


def test_a_file_that_the_patch_writes_is_no_longer_ignored():
    ignored = replace(Entry.of(CART.encode()), ignored=True)
    result = apply_patch(PATCH, snapshot_of({"cart.py": ignored, "other.py": ignored}), "")
    assert [path for path, entry in result.items() if entry.ignored] == ["other.py"]


def test_many_misnumbered_hunks_stay_within_the_work_limit():
    numbers = range(10_000)
    patch = X + "".join(f"@@\n-{number}\n+{number}!\n" for number in numbers)
    old = "".join(f"{number}\n" for number in numbers)
    assert applied(patch, {"x": old}) == tree({"x": old.replace("\n", "!\n")})

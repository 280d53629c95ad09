import pytest

from tests.change.patch.trees import BODY, CART, HUNK, NAMES, PATCH, TAXED, applied, creation
from verifier.change.patch.refusals import MAX_BYTES, MAX_LINES
from verifier.change.snapshot import Entry, Mode
from verifier.errors import VerifyError

FILES = {
    "cart.py": CART,
    "taxed.py": TAXED,
    "twins": "a\nb\na\nc\n",
    "b/kept": "",
    "link": Entry.of(b"../elsewhere", Mode.LINK),
}
GIT = "diff --git a/cart.py b/cart.py\n"
TWINS = "--- a/twins\n+++ b/twins\n"
NO_NEWLINE = "\\ No newline at end of file\n"

REFUSED = {
    "empty": (" \n", "is empty"),
    "prose": ("I doubled the total.\n- it works\n", "no patch"),
    "broken UTF-16": (PATCH.encode("utf-16")[:-1], "not valid text"),
    "stale line": (PATCH.replace("-    return net", "-    return gross"), "Line 5 .*no line .*gross.*stale"),
    "stale order": (TWINS + "@@\n c\n-b\n", "Line 3 .*fits nowhere"),
    "stale second file": (PATCH + PATCH.replace("cart", "gone"), "Line 8 .*no file 'gone.py'"),
    "a twin in another folder": (PATCH.replace("/cart", "/shop/cart"), "no file 'shop/cart.py'"),
    "deleting more than is shown": ("--- a/twins\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "holds more"),
    "creating over a file": (creation("cart.py"), "exists already"),
    "creating over a folder": (creation("b"), "is a folder"),
    "editing a link as a file": ("--- a/link\n+++ b/link\n@@\n-../elsewhere\n+x\n", "is a symbolic link"),
    "applied": (PATCH.replace("cart", "taxed"), "Line 3 .*already applied"),
    "applied addition": (TWINS + "@@ -2,2 +2,3 @@\n b\n a\n+c\n", "already applied"),
    "applied, with a twin": (TWINS + "@@ -2 +2 @@\n-c\n+b\n", "already applied"),
    "applied mode": (GIT + "old mode 100755\nnew mode 100644\n", "already applied"),
    "applied rename": (GIT + "rename from old.py\nrename to cart.py\n", "already applied"),
    "two places": (TWINS + "@@ -9 +9 @@\n-a\n+z\n", "lines 1 and 3.*ambiguous"),
    "no place": (TWINS + "@@\n+z\n", "nothing shows where"),
    "overlap": (PATCH + HUNK, "overlaps"),
    "two files": ("--- cart.py\n+++ taxed.py\n" + HUNK, "may mean"),
    "perhaps a rename": ("--- a/cart.py\n+++ b/basket.py\n" + HUNK, "renamed"),
    "prefix or folder": ("--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n", "prefix or the folder"),
    "cut in a line": (NAMES + "@@ -2,3 +2,3 @@\n     net = sum(items)\n-    return net\n+    ret", "cut off"),
    "cut after a removal": (NAMES + "@@ -2,3 +2,3 @@\n     net = sum(items)\n-    return net\n", "cut off"),
    "cut before any edit": (NAMES + "@@ -2,3 +2,3 @@\n     net = sum(items)\n", "cut off"),
    "cut between edits": (NAMES + "@@ -2,6 +2,7 @@\n" + BODY, "cut off"),
    "cut in a new file": (creation("new").replace("+1 @@", "+1,9 @@"), "cut off"),
    "cut after names": (PATCH + TWINS, "cut off"),
    "cut after ids": (GIT + "old mode 100644\nnew mode 100755\nindex 1234567..89abcde\n", "cut off"),
    "cut in a header": (PATCH + "diff --g", "cut off"),
    "cut in a fence": (f"```diff\n{PATCH}", "never closed"),
    "cut in a binary hunk": (GIT + "GIT binary patch\nliteral 40\nLcmZQz\n", "cut off"),
    "edits after prose": (PATCH + "def count(items):\n-    return len(items)\n", "Line 9 .*no file's hunk"),
    "a hunk without a file": (f"```diff\n{PATCH}```\nAnd:\n```\n{HUNK}```\n", "Line 12 .*no file's hunk"),
    "a fence without a hunk": (f"{PATCH}\n```diff\n- a\n+ b\n```\n", "no file's hunk"),
    "binary stub": (GIT + "index 1234567..89abcde\nBinary files a/x and b/x differ\n", "Line 3 .*binary"),
    "a file left out": (PATCH + "Only in new: extra.py\n", "left out"),
    "combined": ("diff --cc cart.py\n" + NAMES + "@@@ -1 -1 +1 @@@\n", "combined"),
    "submodule": (GIT + "index 1234567..89abcde 160000\n", "submodule"),
    "submodule summary": (PATCH + "Submodule lib 1234567..89abcde:\n", "submodule"),
    "another format": ("*** Begin Patch\n*** Update File: cart.py\n", "not a unified diff"),
    "above the tree": (creation("docs/../../x"), "not inside"),
    "absolute": ("--- /dev/null\n+++ /opt/x\n@@ -0,0 +1 @@\n+x\n", "not inside"),
    "renamed out": (GIT + "rename from cart.py\nrename to ../cart.py\n", "not inside"),
    "into .git": (creation("lib/.GIT/config"), "inside .git"),
    "through a link": (creation("link/x"), "through the symbolic link"),
    "through a new link": (
        creation("out", "..", "120000") + NO_NEWLINE + creation("out/x"),
        "through the sym",
    ),
    "a link made afterwards": (creation("out/x") + creation("out", "..", "120000"), "through the sym"),
    "inflating": (GIT + "GIT binary patch\nliteral 99999999999\nLcmZQz\n", "too large"),
}


@pytest.mark.parametrize(("patch", "cause"), REFUSED.values(), ids=REFUSED)
def test_refused_with_its_cause(patch, cause):
    with pytest.raises(VerifyError, match=cause):
        applied(patch, FILES)


@pytest.mark.parametrize("patch", [PATCH, creation("new.py")], ids=["edit", "creation"])
def test_paths_that_fit_the_top_and_the_project_are_refused(patch):
    with pytest.raises(VerifyError, match="both the repository's top and 'app'"):
        applied(patch, {"cart.py": CART, "app/cart.py": CART}, "app")


@pytest.mark.parametrize(("unit", "limit"), [(b"x", MAX_BYTES), (b"x\n", MAX_LINES)], ids=["bytes", "lines"])
def test_a_patch_past_the_size_limit_is_refused(unit, limit):
    with pytest.raises(VerifyError, match="limit"):
        applied(unit * (limit + 1), {})

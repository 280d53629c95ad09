from verifier.change.patch import apply_patch
from verifier.change.snapshot import Entry, Snapshot

CART = (
    "def total(items):\n    net = sum(items)\n    return net\n\n\ndef count(items):\n    return len(items)\n"
)
TAXED = CART.replace("return net", "return net * 2")
NAMES = "--- a/cart.py\n+++ b/cart.py\n"
BODY = "     net = sum(items)\n-    return net\n+    return net * 2\n \n"
HUNK = "@@ -2,3 +2,3 @@\n" + BODY
PATCH = NAMES + HUNK


def snapshot_of(files):
    def entry(content):
        if isinstance(content, Entry):
            return content
        return Entry.of(content.encode() if isinstance(content, str) else content)

    return Snapshot({path: entry(content) for path, content in files.items()})


def contents(snapshot):
    return {path: (entry.mode, entry.read()) for path, entry in snapshot.items()}


def applied(patch, files, project=""):
    return contents(apply_patch(patch, snapshot_of(files), project))


def tree(files):
    return contents(snapshot_of(files))


def creation(name, text="new", mode="100644"):
    header = f"diff --git a/{name} b/{name}\nnew file mode {mode}\n--- /dev/null\n+++ b/{name}\n"
    return f"{header}@@ -0,0 +1 @@\n+{text}\n"

"""A tiny project, and a change to it for each verdict, for the tests of the front ends."""

TILL = "def total(prices):\n    return sum(prices)\n"
TEST = "from till import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
FILES = {"till.py": TILL, "test_till.py": TEST}

HARMLESS = {"till.py": "# Adds up a basket.\n" + TILL}
UNTESTED = {"till.py": TILL + "\n\ndef change(paid, due):\n    return paid - due\n"}
# Without a call, since a changed one that no passing test runs costs a run of pyright.
BROKEN = {"till.py": TILL.replace("sum(prices)", "prices[0]")}
# The name is public, so this is SAFE only as a refactoring.
RENAMED = {path: text.replace(" total", " amount") for path, text in FILES.items()}

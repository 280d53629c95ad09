"""A project whose renames are provable, and so quick to judge."""

from tests.campaign.server import change

SHOP = """\
def _net(price):
    return price * 2


def _tax(price):
    return price // 5


def total(price):
    return _net(price) + _tax(price)
"""
TEST = "from shop import total\n\n\ndef test_total():\n    assert total(10) == 22\n"
FILES = {"shop.py": SHOP, "tests/test_shop.py": TEST}
GIVE_UP = {"action": "give-up", "why": "It is beyond me."}
NOT_NEEDED = {"action": "not-needed", "why": "It is so already."}


def rename(old, new, **more):
    return change({"op": "rename", "target": f"shop.{old}", "to": new}, **more)

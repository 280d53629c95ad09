"""Names for tests that do not depend on pytest's root folder or on what plugins append."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

from . import redirect


@cache
def tree_path(file: Any) -> str:
    return redirect.in_tree(os.path.realpath(file)) or str(file)


def identify(node: Any) -> str:
    """Its file within the tree, then pytest's own name. The first answer stands."""
    if not hasattr(node, "verify_diff_id"):
        _, separator, name = node.nodeid.partition("::")
        node.verify_diff_id = tree_path(node.path) + separator + name
    return node.verify_diff_id

"""Installed as `sitecustomize`, so it runs first in every Python process of a test run."""

import os
import sys


def _start():  # noqa: ANN202 (a child may be any version of Python)
    here = os.path.dirname(os.path.abspath(__file__))
    if (
        sys.version_info >= (3, 10)
        and "VERIFY_DIFF_REQUEST" in os.environ
        and "_verify_diff" not in sys.modules
    ):
        __import__("_verify_diff.boot").boot.start()
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    # The environment may have a sitecustomize of its own.
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


_start()

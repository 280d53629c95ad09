"""What a file's name and place say about it."""

import re

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

_TEST_MODULE = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|tests|conftest)\.py$")
_TEST_FOLDER = re.compile(r"(^|/)(tests?|unit_?tests|[^/]*_tests|__snapshots__)/|^testing/")


def is_test_module(path: str) -> bool:
    return bool(_TEST_MODULE.search(path))


def is_test_path(path: str) -> bool:
    """A test, or something that lives among tests: a fixture, a helper, a snapshot."""
    return is_test_module(path) or bool(_TEST_FOLDER.search(path))

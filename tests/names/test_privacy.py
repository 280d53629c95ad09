import pytest

from verifier.names.codebase import base_of
from verifier.names.privacy import is_public

FILES = {
    "pkg/__init__.py": "from ._impl import Shown as Offered\nfrom ._starred import *",
    "pkg/_impl.py": "class Shown: ...\nclass Used: ...\nclass Hidden: ...",
    "pkg/_starred.py": "def taken(): ...",
    "pkg/api.py": "from ._impl import Used\n__all__ = ['_listed']\nclass Sub(Used): ...",
    "tests/helpers.py": "",
}


@pytest.mark.parametrize(
    ("path", "name", "public"),
    [
        ("pkg/api.py", "", True),
        ("pkg/api.py", "Sub", True),
        ("pkg/api.py", "Sub.__eq__", True),
        ("pkg/api.py", "_listed", True),
        ("pkg/api.py", "_helper", False),
        ("pkg/api.py", "Sub._step", False),
        ("pkg/_impl.py", "", False),
        ("pkg/_impl.py", "Shown", True),
        ("pkg/_impl.py", "Used", False),
        ("pkg/_impl.py", "Used.inherited", True),
        ("pkg/_impl.py", "Hidden.method", False),
        ("pkg/_starred.py", "taken", True),
        ("tests/helpers.py", "build", False),
    ],
)
def test_underscores_and_exports_decide(compare, path, name, public):
    assert is_public(base_of(compare(FILES, {})), path, name) is public


@pytest.mark.parametrize(
    ("pattern", "path", "name", "public"),
    [
        ("pkg.api", "pkg/api.py", "Sub.method", True),
        ("pkg.api", "pkg/api.py", "_helper", False),
        ("pkg.api.main", "pkg/api.py", "Sub", False),
        ("pkg.api.main", "pkg/api.py", "", True),
        ("pkg.Offered", "pkg/_impl.py", "Shown", True),
        ("pkg.*", "pkg/_impl.py", "Hidden", False),
        ("pkg._impl.H*", "pkg/_impl.py", "Hidden", True),
    ],
)
def test_the_setting_makes_the_rest_private(compare, pattern, path, name, public):
    files = {**FILES, "pyproject.toml": f"tool.verify-diff.public = ['{pattern}']"}
    assert is_public(base_of(compare(files, {})), path, name) is public

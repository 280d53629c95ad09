"""What a file's name and place say about it."""

import re
from collections.abc import Sequence
from itertools import takewhile

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "tox.ini")

_TEST_MODULE = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|tests|conftest)\.py$")
_TEST_FOLDER = re.compile(r"(^|/)(tests?|unit_?tests|[^/]*_tests|__snapshots__)/|^testing/")
_DOCUMENTATION = re.compile(
    r"""\.(md|markdown|mdx|rst|adoc|pyi)$
    | (^|/)(docs?|documentation|changelog(\.d)?|changes|news(fragments)?|licen[cs]es|ISSUE_TEMPLATE)/
    | (^|/)(readme|change(s|log)|history|news|releases?|licen[cs]e|copying|notice|authors|contribut(ors|ing)
           |credits|thanks|todo|maintainers|citation)([-_][\w-]*)?(\.(txt|cff|mit|apache|bsd|lesser))?$""",
    re.IGNORECASE | re.VERBOSE,
)
_UNMEASURED = re.compile(
    r"""\.(c|cc|cpp|cxx|h|hpp|cu|pyx|pxd|pxi|rs|go|java|kt|swift|m|f|f90|zig|rb|pl|php|cs|js|jsx|mjs|cjs|ts|tsx
          |sh|bash|zsh|ps1|bat|cmd|lock|mk|cmake|tf|nix|pth)$
    | (^|/)([\w.-]*(requirements|constraints)[\w.-]*\.(txt|in)|requirements/[^/]*|pyproject\.toml|setup\.cfg
           |tox\.ini|\.?pytest\.(ini|toml)|MANIFEST\.in|Pipfile|(GNU)?[Mm]akefile|CMakeLists\.txt|meson\.build
           |Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|environment[^/]*\.ya?ml|package(-lock)?\.json|Cargo\.toml
           |pylock[^/]*\.toml|Jenkinsfile|\.python-version|\.(gitlab-ci|travis|pre-commit-config|readthedocs)\.ya?ml
           |azure-pipelines\.ya?ml|\.?ruff\.toml|pyrightconfig\.json|\.coveragerc|\.submodule-commit)$
    | (^|/)\.(github/(workflows|actions)|circleci|ci)/""",
    re.VERBOSE,
)


def is_test_module(path: str) -> bool:
    return bool(_TEST_MODULE.search(path))


def is_test_path(path: str) -> bool:
    """A test, or something that lives among tests: a fixture, a helper, a snapshot."""
    return is_test_module(path) or bool(_TEST_FOLDER.search(path))


def is_documentation(path: str) -> bool:
    """By its name alone. Type stubs count: nothing reads them at run time."""
    return bool(_DOCUMENTATION.search(path)) and not is_unmeasured(path) and not path.endswith(".py")


def is_unmeasured(path: str) -> bool:
    """What no test run measures: another language, a dependency list, a build or CI setting."""
    return bool(_UNMEASURED.search(path))


def shared_depth(one: Sequence[str], other: Sequence[str]) -> int:
    """How many leading parts two paths or dotted names have in common."""
    return len(list(takewhile(bool, map(str.__eq__, one, other, strict=False))))

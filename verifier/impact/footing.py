"""What a test's outcome rests on, apart from the project's files."""

import hashlib
import os
import platform
from collections.abc import Iterable
from pathlib import Path

from verifier.context import Context
from verifier.shadow.processes import RUN_MARKER
from verifier.suite.inside.census.words import OUTSIDE, VARIABLE
from verifier.suite.packages import installed_packages

FORMAT = 1  # of the index, and of what the census records

# The interpreter, the C library or pytest reads these, where the census cannot see it.
_ALWAYS_READ = (
    *("TZ", "LANG", "LC_ALL", "LC_CTYPE", "PYTHONPATH", "PYTHONHASHSEED", "PYTHONOPTIMIZE", "PYTHONUTF8"),
    *("PYTHONWARNINGS", "PYTHONDEVMODE", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"),
    "DJANGO_SETTINGS_MODULE",
)
ALWAYS_NEEDED = frozenset(VARIABLE + name for name in _ALWAYS_READ)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def footing(context: Context) -> dict[str, str]:
    """Each key completes "since then, there has been a change of". No path takes part: CI caches travel."""
    command = context.options.test_cmd or context.settings.test_cmd
    added = context.processes.environment.get("PYTEST_ADDOPTS", "")
    return {
        "verify-diff's version": str(FORMAT),
        "the interpreter": digest(context.interpreter.version, platform.system(), platform.machine()),
        "the installed packages": digest(installed_packages(context)),
        "the test settings": digest(command, added, context.settings.pass_env),
    }


def surroundings(context: Context, needs: Iterable[str]) -> dict[str, str]:
    """A digest of each variable and outside module among the needs that exists now."""
    # The marker is new in each run, and a test that copies the environment reads it.
    environment, found = {**context.processes.environment, RUN_MARKER: ""}, dict[str, str]()
    for need in sorted({*ALWAYS_NEEDED, *(each for each in needs if each.startswith((VARIABLE, OUTSIDE)))}):
        name = need.partition(":")[2]
        if need.startswith(VARIABLE) and name in environment:
            found[need] = digest(environment[name])
        elif need.startswith(OUTSIDE) and os.path.isfile(name):
            found[need] = digest(Path(name).read_bytes())
    return found

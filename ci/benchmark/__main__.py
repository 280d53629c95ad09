"""Measures verify-diff on real projects, and prints Markdown tables.

timings       the gate and its peers against the plain suite (the default)
selection     seeded breaking edits: does the index ever rule out the tests that would fail?
refactorings  seeded transforms, judged by half the tests: does one that is SAFE break the other half?
navigation    planning a rename from a cold start, and warm navigation, in Django
audit         the audit beside vulture and pylint, and its cost on large trees
prepare       only download and install the projects; the others then need no network
"""

import argparse
import os
import sys
import tempfile
import warnings
from pathlib import Path

from platformdirs import user_cache_path

from ci.benchmark import audits, navigation, refactorings, selection, timings
from ci.benchmark.edits import Drawer
from ci.benchmark.projects import HUGE, QUICK, RECIPES, prepared


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "benchmark", None, __doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, peers = parser.add_argument, timings.CONTENDERS
    add(
        "task",
        nargs="?",
        choices=("timings", "selection", "refactorings", "navigation", "audit", "prepare"),
        default="timings",
    )
    add("--projects", nargs="+", choices=RECIPES, metavar="NAME", help=f"of {', '.join(RECIPES)}")
    add("--seed", type=int, default=0)
    add("--python", default=sys.executable, help="the interpreter for the projects")
    add("--folder", type=Path, default=user_cache_path("verify-diff-benchmark"), help="where they are kept")
    add("--changes", type=int, default=3, help="timings: changes a project (default: 3)")
    add("--contenders", nargs="*", choices=peers, default=peers, help="timings: beside plain pytest")
    add("--interfaces", nargs="*", default=["click"], metavar="NAME", help="timings: where to time each one")
    add("--edits", type=int, default=1000, help="selection: breaking edits in all (default: 1000)")
    add("--timeout", type=float, default=6, help="selection: seconds until a test hangs (default: 6)")
    add("--transforms", type=int, default=300, help="refactorings: how many in all (default: 300)")
    return parser.parse_args()


def main() -> int:
    given = _arguments()
    warnings.simplefilter("ignore", SyntaxWarning)  # of the edits
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    folder, python = (
        given.folder.resolve(),
        os.path.realpath(given.python) if os.sep in given.python else given.python,
    )
    names = given.projects or {
        "selection": QUICK,
        "refactorings": refactorings.PROJECTS,
        "navigation": HUGE,
        "audit": QUICK | HUGE,
    }.get(given.task, RECIPES)
    projects = [prepared(name, folder, python) for name in names]
    with tempfile.TemporaryDirectory(prefix="cache-", dir=folder) as cache:
        os.environ["XDG_CACHE_HOME"] = cache  # the gate starts with no index and no memory
        os.environ["XDG_STATE_HOME"] = cache
        if given.task == "refactorings":
            return refactorings.main(projects, given.seed, given.transforms)
        if given.task == "navigation":
            return max(navigation.main(project, given.seed) for project in projects)
        if given.task == "audit":
            return audits.main(projects, given.seed, folder)
        if given.task == "selection":
            return selection.main(projects, given.seed, given.edits, given.timeout)
        if given.task == "timings":
            timers = [
                timings.Timer(p, Drawer(p, given.seed), given.changes, given.contenders) for p in projects
            ]
            timings.main(timers, given.interfaces)
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Test ids, and a run's outcomes by test function."""

from collections.abc import Collection

from verifier.suite.results import Run, Status

Cases = dict[str, Status | None]  # by id; None for one that was collected and not run

EXCUSED = (Status.SKIPPED, Status.XFAILED, Status.XPASSED)  # it could not have failed the suite


def file_of(name: str) -> str:
    return name.partition("::")[0]


def function_of(name: str) -> str:
    path, separator, rest = name.partition("::")
    return path + separator + rest.partition("[")[0]


def by_function(run: Run) -> dict[str, Cases]:
    found: dict[str, Cases] = {}
    for name in run.collected:
        found.setdefault(function_of(name), {})[name] = (
            run.results[name].status if name in run.results else None
        )
    return found


def having(cases: Cases, statuses: Collection[Status]) -> list[str]:
    return [name for name, status in cases.items() if status in statuses]

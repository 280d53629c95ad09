"""The task list, which a model drafts and the user may edit."""

from collections import Counter
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from transforms.campaign import files
from transforms.plan_files import read_versioned
from transforms.specs import Spec

_HEADING = "# Edit, add, remove or reorder tasks, then run `safe-refactor campaign --resume`.\n"


def _listed(value: Any) -> Any:
    """People write one item without brackets, and leave an empty list blank."""
    return [value] * bool(value) if isinstance(value, str) else value


def _one_line(text: str) -> str:
    return " ".join(text.split())


Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_one_line)
]
Several = Annotated[tuple[Words, ...], BeforeValidator(_listed)]


class Task(Spec):
    id: Words = Field(description="Short and unique, such as split-billing.")
    title: Words = Field(description="Imperative. It becomes the commit's subject.")
    details: str = Field(default="", max_length=4000, description="What to do, and why.")
    targets: Several = Field(default=(), description="The definitions or files that it is about.")
    needs: Several = Field(default=(), description="The ids of tasks that must be done first.")
    kind: Literal["refactor", "tests"] = Field(default="refactor", description="`tests` only adds tests.")


def in_order(tasks: Sequence[Task]) -> tuple[Task, ...]:
    """As listed, except that each comes after those that it needs."""
    if twice := [name for name, times in Counter(task.id for task in tasks).items() if times > 1]:
        raise ValueError(f"two tasks have the id `{twice[0]}`")
    left = {task.id: task for task in tasks}
    for task in tasks:
        if unknown := [name for name in task.needs if name not in left]:
            raise ValueError(f"`{task.id}` needs `{unknown[0]}`, which is no task's id")
    try:
        TopologicalSorter({task.id: task.needs for task in tasks}).prepare()
    except CycleError as error:
        raise ValueError(f"tasks need each other: {', '.join(error.args[1])}") from None
    ordered: list[Task] = []
    while left:
        ordered.append(left.pop(next(e.id for e in left.values() if left.keys().isdisjoint(e.needs))))
    return tuple(ordered)


Tasks = Annotated[tuple[Task, ...], AfterValidator(in_order)]


class _TaskFile(Spec):
    version: int
    tasks: Tasks


def read_tasks(file: Path) -> tuple[Task, ...]:
    see = "docs/campaigns.md has the format."
    return read_versioned(file.read_bytes(), str(file), _TaskFile, "task", [Task], see).tasks


def write_tasks(file: Path, tasks: Sequence[Task]) -> None:
    listed = [task.model_dump(mode="json", exclude_defaults=True) for task in tasks]
    text = yaml.safe_dump({"version": files.VERSION, "tasks": listed}, sort_keys=False, allow_unicode=True)
    files.write(file, _HEADING + text)

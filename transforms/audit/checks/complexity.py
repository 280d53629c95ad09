"""Functions that are too long, too branchy or too deeply nested."""

from collections.abc import Iterator

from transforms.audit.model import Code, Finding
from transforms.audit.project import Project
from transforms.audit.scan.facts import Measure
from transforms.specs import AnySpec, ExtractFunction, Flatten


def find(project: Project) -> Iterator[Finding]:
    limits = project.settings
    for path, facts in project.sources():
        for each in facts.measures:
            checks = (
                (each.complexity, limits.max_complexity, "cognitive complexity {}", 1),
                (each.statements, limits.max_statements, "{} statements", 1),
                (each.depth, limits.max_depth, "{} levels of nesting", 5),
            )
            if over := [check for check in checks if check[0] > check[1]]:
                is_flattened = each.flattens and each.depth > limits.max_depth
                yield Finding(
                    Code.COMPLEX_FUNCTION,
                    path,
                    each.line,
                    each.name,
                    f"`{each.name}` has {', '.join(words.format(value) for value, _, words, _ in over)}",
                    f"over the limit of {' and '.join(str(limit) for _, limit, _, _ in over)}",
                    max((value - limit) * weight for value, limit, _, weight in over),
                    *_remedy(project, path, each, is_flattened),
                    is_mechanical=is_flattened,
                )


def _remedy(
    project: Project, path: str, each: Measure, is_flattened: bool
) -> tuple[str, tuple[AnySpec, ...]]:
    if is_flattened:
        return "Turn its conditions into guard clauses.", (Flatten(target=project.address(path, each.name)),)
    if not each.piece:
        return "Split it by hand: every large part of it returns, yields or jumps.", ()
    lines, name = "{}-{}".format(*each.piece), f"_{each.name.rpartition('.')[2].strip('_')}_part"
    step = ExtractFunction(target=f"{project.address(path)}:{lines}", name=name)
    return f"Extract lines {lines}, under a name of your choice.", (step,)

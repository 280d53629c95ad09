"""Wording that the formats share."""

import shlex
from typing import Any

from transforms.audit.model import Audit, Code, Finding
from transforms.specs import ARGUMENTS, AnySpec, flag_of
from verifier.wording import count


def command(step: AnySpec) -> str:
    """As it is typed in the project's folder."""
    words = ["safe-refactor", step.op]
    fields: dict[str, Any] = step.model_dump(exclude_defaults=True, mode="json")
    for name, value in fields.items():
        if isinstance(value, dict):
            value = [f"{key}={','.join(names)}" for key, names in fields[name].items()]
        for each in map(str, value if isinstance(value, list) else [value]):  # pyright: ignore[reportUnknownArgumentType]
            words += [each] if name in ARGUMENTS else [flag_of(name), *[each] * (value is not True)]
    return shlex.join(words)


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}"


def headline(audit: Audit) -> str:
    figures = audit.figures
    size = f"{count(figures['modules'], 'module')} and {count(figures['lines'], 'line')}"
    kinds = ", ".join(f"{figures[code]:,} {code}" for code in Code if figures[code])
    silenced = f" {audit.silenced:,} silenced." * bool(audit.silenced)
    return f"{count(len(audit.findings), 'finding')} in {size}{f': {kinds}' * bool(kinds)}.{silenced}"

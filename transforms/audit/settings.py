"""`[tool.safe-refactor]`, read from the working tree, and the comments that silence a finding."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from transforms.audit.model import Code
from verifier.change.snapshot import Snapshot
from verifier.settings import Keys, is_texts, read_table


def _is_count(value: object) -> bool:
    return type(value) is int and value > 0


def _is_ignores(value: Any) -> bool:
    return is_texts(value) and all(each.partition(":")[0] in ("*", *Code) for each in value)


_KEYS: Keys = {
    "exclude": (is_texts, "a list of paths or globs"),
    "ignore": (_is_ignores, f"a list of CODE or CODE:GLOB, where CODE is * or one of {', '.join(Code)}"),
    **dict.fromkeys(
        ("max-complexity", "max-statements", "max-depth", "max-module-lines"),
        (_is_count, "a positive integer"),
    ),
}


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    max_complexity: int = 25
    max_statements: int = 50
    max_depth: int = 4
    max_module_lines: int = 1000

    @staticmethod
    def of(snapshot: Snapshot, project: str) -> Settings:
        return Settings(**read_table(snapshot, project, "safe-refactor", _KEYS, "Correct it and run again."))

    def excludes(self, path: str) -> bool:
        return any(matches(path, pattern) for pattern in self.exclude)

    def ignores(self, code: Code, address: str) -> bool:
        rules = (each.partition(":") for each in self.ignore)
        return any(kind in ("*", code) and matches(address, pattern or "*") for kind, _, pattern in rules)


def matches(address: str, pattern: str) -> bool:
    """A folder, a file or a class stands for all that it holds."""
    pattern = pattern.removeprefix("./").rstrip("/")
    inside = ("/*", "::*", *[".*"] * ("::" in pattern))
    return any(fnmatchcase(address, pattern + ending) for ending in ("", *inside))

"""The base's pyright settings: which files they cover, and how to aim them at a checkout."""

import json
import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from verifier import jsonc
from verifier.change.snapshot import Snapshot
from verifier.gates.analysers.running import beside, folders_above, tool_table

SETTINGS_NAMES = ("pyrightconfig.json", "pyproject.toml")

_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class Project:
    """One settings file and the files it governs; with no file, pyright's defaults."""

    folder: str
    chain: tuple[str, ...] = ()  # the settings file, then those it extends


class PyrightSettings:
    def __init__(self, base: Snapshot, project: str) -> None:
        self._base = base
        self._defaults = Project(project)
        self._tables: dict[str, dict[str, Any] | None] = {}

    def project_of(self, path: str) -> Project | None:
        """None for a file that the settings above it leave out."""
        above = [self._projects[folder] for folder in folders_above(path) if folder in self._projects]
        return next((each for each in above if self._includes(each, path)), None) if above else self._defaults

    def govern(self, path: str) -> bool:
        """Whether any settings lie at or above the path, even ones that leave it out."""
        return any(folder in self._projects for folder in (path, *folders_above(path)))

    def covers(self, path: str) -> bool:
        """Whether the project's own settings apply to the file."""
        return self.project_of(path) not in (None, self._defaults)

    @property
    def exist(self) -> bool:
        return bool(self._projects)

    def extended(self, path: str) -> str | None:
        return beside(path, (self._table(path) or {}).get("extends"))

    def aimed(self, project: Project, files: list[str], import_roots: list[str]) -> bytes:
        """Settings that extend the project's, to check these files and import from these folders first."""

        def local(paths: list[str]) -> list[str]:
            return [
                posixpath.relpath(f"/{path}", f"/{project.folder}") if path[:1] != "/" else path
                for path in paths
            ]

        settings: dict[str, Any] = {
            "include": local(files),
            "extraPaths": local([*self._paths(project, "extraPaths"), *import_roots]),
            "venv": "",
        }
        if project.chain:
            settings["extends"] = posixpath.basename(project.chain[0])
        owner, environments = self._lookup(project, "executionEnvironments")
        if environments:
            settings["executionEnvironments"] = [
                {
                    **each,
                    "root": local(_beside_all(owner, [each.get("root", ".")]))[0],
                    "extraPaths": local(_beside_all(owner, each.get("extraPaths", [])))
                    + settings["extraPaths"],
                }
                for each in environments
            ]
        return json.dumps(settings).encode()

    @cached_property
    def _projects(self) -> dict[str, Project]:
        projects: dict[str, Project] = {}
        for name in reversed(SETTINGS_NAMES):
            for path in self._base.named([name]):
                if self._table(path) is not None:
                    folder = posixpath.dirname(path)
                    chain = [path]
                    while (parent := self.extended(chain[-1])) and parent not in chain:
                        chain.append(parent)
                    projects[folder] = Project(folder, tuple(chain))
        return projects

    def _includes(self, project: Project, path: str) -> bool:
        included = self._paths(project, "include") or [project.folder]
        left_out = [*self._paths(project, "exclude"), *self._paths(project, "ignore")]
        return any(_matches(spec, path) for spec in included) and not any(_matches(s, path) for s in left_out)

    def _paths(self, project: Project, key: str) -> list[str]:
        return _beside_all(*self._lookup(project, key))

    def _lookup(self, project: Project, key: str) -> tuple[str, list[Any]]:
        """The list under `key`, and the file of the chain that gives it."""
        for path in project.chain:
            if isinstance(value := (self._table(path) or {}).get(key), list):
                return path, cast("list[Any]", value)
        return "", []

    def _table(self, path: str) -> dict[str, Any] | None:
        if path not in self._tables:
            self._tables[path] = (
                tool_table(self._base, path, "pyright")
                if path.endswith(".toml")
                else _json(self._base.text(path))
            )
        return self._tables[path]


def _json(text: str) -> dict[str, Any]:
    """Empty if it is broken; pyright then says so itself."""
    try:
        return dict(json.loads(jsonc.plain(text)))
    except ValueError, TypeError:
        return {}


def _beside_all(owner: str, paths: list[Any]) -> list[str]:
    return [path for each in paths if (path := beside(owner, each)) is not None]


def _matches(spec: str, path: str) -> bool:
    pattern = re.sub(r"\*\*/?|.", lambda part: _WILDCARDS.get(part[0]) or re.escape(part[0]), spec)
    return not spec or bool(re.match(f"{pattern}(?:/|$)", path))

"""The project's interpreter, and what it can import. Nothing is ever installed there."""

import ast
import os
import posixpath
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.change.location import Location
from verifier.change.snapshot import Snapshot
from verifier.errors import VerifyError
from verifier.shadow import installs
from verifier.shadow.discovery import Candidate, candidates
from verifier.shadow.processes import Processes

OLDEST = (3, 10)

_QUESTION = """
import sys
sys.path[:] = filter(None, sys.path)
import importlib.machinery, importlib.util, os, site, sysconfig
def place(name):
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    if not (spec and spec.has_location):
        return spec and next(iter(spec.submodule_search_locations or ()), None)
    file = os.path.realpath(spec.origin)
    return os.path.dirname(file) if spec.submodule_search_locations else file
def is_hooked(name):
    spec = importlib.machinery.PathFinder.find_spec(name)
    return not spec or os.path.islink(spec.origin or "")
mapped = {}
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        mapped.update(getattr(module, "MAPPING", {}))
print("\\n" + ascii({  # json would take longer to load than all the rest
    "executable": sys.executable, "version": sys.version_info[:3], "prefix": sys.prefix,
    "path": list(map(str, sys.path)),
    "homes": [sys.prefix, sys.base_prefix], "scripts": sysconfig.get_path("scripts"),
    "site": site.getsitepackages() + [site.getusersitepackages()],
    "stdlib": sorted(getattr(sys, "stdlib_module_names", ())), "pytest": bool(place("pytest")),
    "bytecode": os.path.isdir(os.path.join(place("pytest") or os.devnull, "__pycache__")),
    "places": dict({name: place(name) for name in filter(is_hooked, sys.argv[1:])}, **mapped),
}))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    found_by: str
    version: tuple[int, int, int]
    prefix: Path
    scripts: Path
    has_pytest: bool
    has_bytecode: bool  # of pytest, which otherwise takes a second to compile
    sys_path: tuple[Path, ...]
    site_dirs: tuple[Path, ...]
    stdlib_names: frozenset[str]
    import_roots: tuple[str, ...]  # folders of the tree that are on the import path
    packages: Mapping[str, str]  # import name to its place in the tree, where no import root finds it
    copies: Mapping[str, Path]  # import name to the copy outside the tree that the name would load
    checkouts: Mapping[Path, str]  # folders that imports may point into, each with its place in the tree
    environments: tuple[Path, ...]  # folders that are no part of a checkout even if they lie in one

    def script(self, name: str) -> Path | None:
        found = shutil.which(name, path=self.scripts)
        return Path(found) if found else None

    def activation(self, environment: Mapping[str, str]) -> dict[str, str]:
        """What activating the environment would set, so that commands find its tools."""
        folders = dict.fromkeys([str(self.executable.parent), str(self.scripts)])
        variables = {"PATH": os.pathsep.join([*folders, environment.get("PATH", os.defpath)])}
        if (self.prefix / "pyvenv.cfg").exists():
            variables["VIRTUAL_ENV"] = str(self.prefix)
        # `uv run` would otherwise build a new environment, or point this one at the shadow.
        return {**variables, "UV_PROJECT_ENVIRONMENT": str(self.prefix), "UV_NO_SYNC": "1"}


def find_interpreter(
    named: str | Path | None, location: Location, snapshot: Snapshot, processes: Processes
) -> Interpreter:
    names = installs.distribution_names(snapshot)
    sources = installs.source_packages(snapshot, location.project)
    asked = sorted(names.union(name.partition(".")[0] for name in sources))
    without_pytest: list[tuple[Candidate, dict[str, Any]]] = []
    for candidate in candidates(named, location, processes):
        question = [candidate.executable, "-B", "-c", _QUESTION, *asked]
        # From the project's folder, where a version manager's shim picks its version.
        answer = processes.run(question, cwd=location.top / location.project, timeout=60)
        try:
            facts: dict[str, Any] = ast.literal_eval(answer.stdout.splitlines()[-1].decode())
            if tuple(facts["version"]) < OLDEST:
                raise ValueError
        except SyntaxError, ValueError, IndexError, KeyError, TypeError:
            if not candidate.certain:
                continue
            raise VerifyError(
                f"{candidate.executable} ({candidate.found_by}) is not a working Python 3.10 or later.",
                "Name the project's interpreter with --python.",
            ) from None
        if candidate.certain or facts["pytest"]:
            return _describe(candidate, facts, sources, location, snapshot)
        without_pytest.append((candidate, facts))
    if not without_pytest:
        raise VerifyError("Found no working Python.", "Name the project's interpreter with --python.")
    return _describe(*without_pytest[0], sources, location, snapshot)


def _describe(
    candidate: Candidate,
    facts: dict[str, Any],
    sources: dict[str, str],
    location: Location,
    snapshot: Snapshot,
) -> Interpreter:
    names = installs.distribution_names(snapshot)
    sys_path = tuple(Path(entry).resolve() for entry in facts["path"] if os.path.isdir(entry))
    site_dirs = tuple(folder for folder in sys_path if folder in map(Path.resolve, map(Path, facts["site"])))
    checkouts = {location.top: "", **dict(installs.other_checkouts(site_dirs, names, snapshot))}
    homes = {Path(home).resolve() for home in facts["homes"]}.union(site_dirs)
    environments = tuple(sorted(home for home in homes if not any(c.is_relative_to(home) for c in checkouts)))

    def in_tree(place: Path) -> str | None:
        if not any(map(place.is_relative_to, environments)):
            for checkout in sorted(checkouts, reverse=True):  # the innermost first
                if place.is_relative_to(checkout):
                    return "/".join(filter(None, (checkouts[checkout], *place.relative_to(checkout).parts)))
        return None

    roots = [location.project, *(root for root in map(in_tree, sys_path) if root is not None)]
    places = {name: Path(place).resolve() for name, place in facts["places"].items() if place}
    packages = {name: path for name, place in places.items() if (path := in_tree(place)) is not None}
    sources = {name: path for name, path in sources.items() if name.partition(".")[0] not in facts["stdlib"]}
    outside = [folder for folder in sys_path if in_tree(folder) is None]
    copies = dict(reversed(list(installs.installed_copies(sources, outside, names, location.top))))
    source = posixpath.join(location.project, "src")
    if any(path.startswith(f"{source}/") for path in snapshot.python_files):
        roots.append(source)
    return Interpreter(
        executable=Path(facts["executable"]),
        found_by=candidate.found_by,
        version=tuple(facts["version"]),
        prefix=Path(facts["prefix"]),
        scripts=Path(facts["scripts"]),
        has_pytest=facts["pytest"],
        has_bytecode=facts["bytecode"],
        sys_path=sys_path,
        site_dirs=site_dirs,
        stdlib_names=frozenset(facts["stdlib"]),
        import_roots=tuple(dict.fromkeys(roots)),
        packages=packages | {name: sources[name] for name in copies},
        copies=copies,
        checkouts=checkouts,
        environments=environments,
    )

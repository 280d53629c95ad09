"""The folder that tests run in, and the environment and request that put the recorder there."""

import itertools
import marshal
import os
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from verifier.change.disk import Disk
from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.context import Context
from verifier.shadow.history import private_git_files
from verifier.shadow.mirror import OUTSIDE_LINK
from verifier.suite import inside
from verifier.suite.events import Events
from verifier.suite.inside import journal, trees
from verifier.suite.launchers import launchers
from verifier.suite.packages import installed_packages
from verifier.suite.plan import Plan

_PROCESSOR_SLACK = 2  # seconds on top of ten times a test's usual duration


@dataclass(frozen=True)
class Request:
    folder: Path
    events: Events


class Stage:
    """Every variant of the project is checked out at the one path, so test ids and bytecode carry over."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._numbers = itertools.count()
        self.tree = Path()

    # On demand, since with an index many verifications run no test.
    @cached_property
    def _recorder(self) -> Path:
        return self._context.workspace.checkout("recorder", _recorder_files())

    @cached_property
    def _launchers(self) -> list[Path]:
        return [launchers(self._context, self._recorder)] if _has_commands(self._context) else []

    @cached_property
    def _extras(self) -> dict[str, Entry]:
        history = private_git_files(self._context.workspace)
        return {**dict(self._built_files()), **history, **self._tool_links()}

    def set(self, snapshot: Snapshot) -> Path:
        """Checks the snapshot out, clearing what earlier tests left, and returns the project's folder."""
        extras = {path: entry for path, entry in self._extras.items() if path not in snapshot}
        self.tree = self._context.workspace.checkout("tests", snapshot.edited(extras))
        project = self.tree / self._context.project
        project.mkdir(parents=True, exist_ok=True)
        return project

    def request(self, snapshot: Snapshot, plan: Plan, serve: bool = False) -> Request:
        folder = self._context.workspace.scratch / f"run-{next(self._numbers)}"
        folder.mkdir()
        marks = dict(enumerate(plan.marks)) | {
            ~number: mark for number, mark in enumerate(plan.anonymous_marks)
        }
        paths = dict.fromkeys(part.path for part in (*marks.values(), *plan.edits))
        plans: dict[str, dict[str, Any]] = {
            path: {"number": number, "source": snapshot.read(path), "marks": [], "edits": []}
            for number, path in enumerate(paths)
        }
        for number, mark in marks.items():
            plans[mark.path]["marks"].append((mark.address, mark.watch.value, number))
        for edit in plan.edits:
            plans[edit.path]["edits"].append((edit.address, edit.replaced, trees.encode(list(edit.nodes))))
        request = {
            **self._redirections(),
            "plans": plans,
            "only": None if plan.only is None else list(plan.only),
            "without": list(plan.without),
            "watched_files": list(plan.watched_files),
            "withheld": self._context.credentials.withheld,
            "inherited": self._bytecode_variables(),
            "observation": plan.observation and vars(plan.observation),
            "replay": plan.replay,
            "collect_only": plan.collect_only,
            "first_failure": plan.first_failure,
            "processor_limits": {
                name: _PROCESSOR_SLACK + 10 * usual for name, usual in plan.usual_seconds.items()
            },
            "carry_on": plan.carry_on,
            "census": None if plan.census is None else self._census(plan.census),
            "tolerated": None if plan.tolerated is None else set(plan.tolerated),
            "backwards": plan.backwards,
            "shard": plan.shard,
            "jobs": plan.jobs,
            "serve": serve,
        }
        # Made anew, so that a link planted by sandboxed code cannot aim these at the user's files.
        with (folder / "request").open("xb") as file:
            marshal.dump(request, file, trees.MARSHAL_VERSION)
        (folder / "events").touch(exist_ok=False)
        return Request(folder, Events(folder / "events", marks))

    def _census(self, tallied: Collection[str]) -> dict[str, Any]:
        saved = self._context.workspace.bytecode / "census"
        saved.mkdir(parents=True, exist_ok=True)
        return {
            "tallied": set(tallied),
            "saved": str(saved),
            # Saved code holds our reports and pytest's assertions.
            "version": (_recorder_files().digest, installed_packages(self._context)),
            "temporary": os.path.realpath(tempfile.gettempdir()) + "/pytest-",
        }

    def environment(self, request: Request) -> dict[str, str]:
        inherited = self._context.processes.environment
        variables = {
            "PYTHONHASHSEED": "0",
            **{name: self._into_shadow(value) for name, value in inherited.items() if name != "PWD"},
            **self._bytecode_variables(),
            journal.REQUEST_VARIABLE: str(request.folder),
            journal.CONTEXT_VARIABLE: "",
        }
        search_path = (str(self._recorder), variables.get("PYTHONPATH"))
        return variables | {
            "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
            "PATH": os.pathsep.join([*map(str, self._launchers), variables["PATH"]]),
        }

    def _into_shadow(self, value: str) -> str:
        """A path, or a list of them, that names the user's tree must name the shadow."""
        workspace = self._context.workspace
        if str(workspace.original) not in value:
            return value
        kept = (*self._context.interpreter.environments, workspace.root)

        def moved(part: str) -> str:
            if not Path(part).is_relative_to(workspace.original) or any(map(Path(part).is_relative_to, kept)):
                return part
            return str(self.tree / Path(part).relative_to(workspace.original))

        return os.pathsep.join(map(moved, value.split(os.pathsep)))

    def _bytecode_variables(self) -> dict[str, str]:
        """Our own folder for bytecode, if the user's tree would gain it or each run would compile pytest."""
        workspace, interpreter = self._context.workspace, self._context.interpreter
        within = any(place.is_relative_to(workspace.original) for place in interpreter.environments)
        is_forbidden = self._context.processes.environment.get("PYTHONDONTWRITEBYTECODE")
        if within or (is_forbidden and not interpreter.has_bytecode):
            return {"PYTHONPYCACHEPREFIX": str(workspace.bytecode), "PYTHONDONTWRITEBYTECODE": ""}
        return {"PYTHONPYCACHEPREFIX": ""}

    def _redirections(self) -> dict[str, Any]:
        interpreter, workspace = self._context.interpreter, self._context.workspace
        before: dict[str, list[str]] = {}
        for name, copy in interpreter.copies.items():
            source_root = (self.tree / interpreter.packages[name]).parents[name.count(".")]
            before.setdefault(str(copy.parents[name.count(".")]), []).append(str(source_root))
        return {
            "tree": str(self.tree),
            "checkouts": [
                (str(top), str(self.tree / path)) for top, path in sorted(interpreter.checkouts.items())[::-1]
            ],
            "not_checkouts": [str(folder) for folder in (*interpreter.environments, workspace.root)],
            "copies": [str(copy) for copy in interpreter.copies.values()],
            "before": {folder: list(dict.fromkeys(roots)) for folder, roots in before.items()},
            "packages": {
                name: str(self.tree / path)
                for name, path in interpreter.packages.items()
                if name not in interpreter.copies
            },
        }

    def _built_files(self) -> Iterator[tuple[str, Entry]]:
        """What an installed copy has and the source lacks: built extensions and generated version files."""
        interpreter, comparison = self._context.interpreter, self._context.comparison
        for name, copy in interpreter.copies.items():
            disk = Disk(copy)
            for inner in disk.walk("") if copy.is_dir() else ():
                path = f"{interpreter.packages[name]}/{inner}"
                generated = not inner.endswith(".py") or "version" in inner
                if generated and path not in comparison.base and (entry := disk.entry(inner, ignored=True)):
                    yield path, entry

    def _tool_links(self) -> dict[str, Entry]:
        """The project's own commands may name `.venv/bin/...` or need `node_modules`."""
        context = self._context
        if not _has_commands(context):
            return {}
        top = context.workspace.original
        places = {
            context.interpreter.prefix.resolve(),
            top / "node_modules",
            top / context.project / "node_modules",
        }
        return {
            place.relative_to(top).as_posix(): Entry(Mode.LINK, OUTSIDE_LINK, place.name.encode)
            for place in places
            if top in place.parents and place.is_dir()
        }


def _has_commands(context: Context) -> bool:
    return bool(context.options.test_cmd or context.settings.test_cmd or context.settings.checks)


@cache
def _recorder_files() -> Snapshot:
    top = Path(inside.__file__).parent
    sources = {file.relative_to(top).as_posix(): Entry.of(file.read_bytes()) for file in top.rglob("*.py")}
    startup = sources.pop("startup.py")
    return Snapshot(
        {"sitecustomize.py": startup, **{f"_verify_diff/{name}": e for name, e in sources.items()}}
    )

"""Where in a snapshot an imported module lies."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from verifier.change.snapshot import Mode, Snapshot
from verifier.layout import PROJECT_FILES
from verifier.shadow.interpreter import Interpreter

# Extensions, and the sources and templates that a build turns into modules.
_BUILT = re.compile(
    r"(\w+)(?:\.[\w-]+)?\.(?:so|pyd|pyc|pyi|pyx|c|cc|cpp|rs|f90|py\.in|pyx\.in|pyx\.tp|py\.tmpl)|(\w+)\.proto"
)
_PYTEST_FILES = ("pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")
_PYTHONPATH = re.compile(r"^pythonpath\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Module:
    file: str | None  # None for a namespace package, or one whose code cannot be read
    folders: tuple[str, ...] = ()  # where its submodules lie
    opaque: bool = False  # compiled, generated or linked: it may hold any name
    guessed: bool = False  # found off the known import path, where only an edit of `sys.path` would reach


class Locations:
    def __init__(self, snapshot: Snapshot, project: str, interpreter: Interpreter) -> None:
        self._snapshot = snapshot
        self._project = project
        self._interpreter = interpreter
        self._found: dict[tuple[str, str], Module | None] = {}

    def chain(self, importer: str, dotted: str, level: int = 0) -> list[Module | None]:
        """The modules along a dotted name, outermost first. It ends with None where one is not found."""
        parts = dotted.split(".") if dotted else []
        chain = [self._enclosing(importer, level) if level else self._top(importer, parts.pop(0))]
        for part in parts:
            if parent := chain[-1]:
                chain.append(self.child(parent, part))
        return chain

    def find(self, importer: str, dotted: str, level: int = 0) -> Module | None:
        return self.chain(importer, dotted, level)[-1]

    def child(self, package: Module, name: str) -> Module | None:
        found = self._search(package.folders, name)
        if not found and package.opaque and package.folders:
            return package
        return found and replace(found, guessed=package.guessed)

    def name_of(self, path: str) -> str:
        """The dotted name under which a file is most plainly imported."""
        stem = path.removesuffix(".py").removesuffix("/__init__")
        own = self._own_root(path)
        roots = [root for root in self._roots if _is_within(own, root) or own == root]
        root = max(roots, key=len, default=own)
        if not all(part.isidentifier() for part in _relative(stem, root).split("/")):
            root = own
        return _relative(stem, root).replace("/", ".")

    def packages_above(self, path: str) -> list[str]:
        """The `__init__.py` files that run before this file does, outermost first."""
        inits = (posixpath.join(folder, "__init__.py") for folder in _ancestors(path) if folder)
        return [init for init in inits if init in self._snapshot and init != path][::-1]

    def is_installed(self, top: str) -> bool:
        """Whether the interpreter has a top-level module of this name that is not the project's."""
        return top in self._interpreter.stdlib_names or top in self._installed

    def _top(self, importer: str, name: str) -> Module | None:
        key = (posixpath.dirname(importer), name)
        if key not in self._found:
            self._found[key] = self._search_top(importer, name)
        return self._found[key]

    def _search_top(self, importer: str, name: str) -> Module | None:
        if name in self._interpreter.stdlib_names:
            # Only the working folder comes before the standard library on the path.
            shadowing = self._search([self._project], name)
            return shadowing if shadowing and shadowing.file else None
        near = self._search([self._own_root(importer), *self._roots], name)
        if mapped := self._interpreter.packages.get(name):
            folder, last = posixpath.split(mapped.removesuffix(".py"))
            near = near if near and near.file else self._search([folder], last) or near
        if near and (near.file or near.opaque):
            return near
        if self.is_installed(name):
            return None
        far = self._search([*_ancestors(importer), *self._holders.get(name, ())], name)
        if near and far and not far.file:
            return replace(near, folders=tuple(dict.fromkeys(near.folders + far.folders)))
        return replace(far, guessed=True) if far else near

    def _enclosing(self, importer: str, level: int) -> Module | None:
        folders = list(_ancestors(importer))
        if level > len(folders):
            return None
        folder = folders[level - 1]
        init = posixpath.join(folder, "__init__.py")
        if init in self._snapshot:
            return Module(init, (folder,))
        return Module(None, (folder,)) if folder else None

    def _search(self, folders: Sequence[str], name: str) -> Module | None:
        portions: list[str] = []
        for stem in dict.fromkeys(posixpath.join(folder, name) for folder in folders):
            for file, within in ((f"{stem}/__init__.py", (stem,)), (f"{stem}.py", ())):
                if entry := self._snapshot.get(file):
                    return Module(None, within, True) if entry.mode == Mode.LINK else Module(file, within)
            if stem in self._snapshot and self._snapshot[stem].mode == Mode.LINK:
                return Module(None, (stem,), opaque=True)
            if stem in self._built:
                return Module(None, opaque=True)
            if stem in self._snapshot.folders:
                portions.append(stem)
        return Module(None, tuple(portions)) if portions else None

    def _own_root(self, path: str) -> str:
        """The folder that running this file, or pytest collecting it, puts on the import path."""
        return next(
            (f for f in _ancestors(path) if posixpath.join(f, "__init__.py") not in self._snapshot), ""
        )

    @cached_property
    def _roots(self) -> list[str]:
        named = (
            posixpath.normpath(posixpath.join(self._project, folder))
            for file in _PYTEST_FILES
            for value in _PYTHONPATH.findall(self._snapshot.text(posixpath.join(self._project, file)))
            for folder in re.findall(r"[\w./-]+", value)
        )
        built = map(posixpath.dirname, self._snapshot.named(PROJECT_FILES))
        projects = (
            posixpath.join(p, sub).rstrip("/") for p in (self._project, *built) for sub in ("", "src")
        )
        plain = (p for p in projects if p == self._project or f"{p}/__init__.py" not in self._snapshot)
        installed = (
            place.removesuffix(".py").removesuffix(name.replace(".", "/")).rstrip("/")
            for name, place in self._interpreter.packages.items()
            if "." in name
        )
        roots = [*self._interpreter.import_roots, *installed, *("" if r == "." else r for r in named), *plain]
        return [root for root in dict.fromkeys(roots) if not root or root in self._snapshot.folders]

    @cached_property
    def _built(self) -> set[str]:
        stems: set[str] = set()
        for path in self._snapshot.keys() - self._snapshot.python_files:
            folder, _, name = path.rpartition("/")
            if match := _BUILT.fullmatch(name):
                modules = [match[1]] if match[1] else [f"{match[2]}_pb2", f"{match[2]}_pb2_grpc"]
                stems.update(posixpath.join(folder, module) for module in modules)
        return stems

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """For each top-level name, the folders that hold it and are no package."""
        holders: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._snapshot.python_files:
            folder, name = posixpath.split(path.removesuffix(".py").removesuffix("/__init__"))
            if posixpath.join(folder, "__init__.py") not in self._snapshot:
                holders[name].append(folder)
        return holders

    @cached_property
    def _installed(self) -> set[str]:
        names: set[str] = set()
        interpreter = self._interpreter
        for folder in interpreter.sys_path:
            in_checkout = any(map(folder.is_relative_to, interpreter.checkouts))
            if not in_checkout or any(map(folder.is_relative_to, interpreter.environments)):
                names.update(name for path in folder.iterdir() for name in _offered_by(path))
        return names - set(self._interpreter.packages)


def _offered_by(path: Path) -> list[str]:
    """The top-level names that one entry of a folder on the import path makes importable."""
    if path.name.startswith("__editable__") and path.suffix == ".py":
        return re.findall(r"'(\w+)': ", path.read_text(errors="replace"))
    return [path.name.partition(".")[0]] if path.suffix in ("", ".py", ".pyc", ".so", ".pyd") else []


def _ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, ending with the top."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def _is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _relative(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/") if folder else path

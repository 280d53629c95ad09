"""Plays through what importing a module does, to find the cycles that raise."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verifier.names.codebase import Codebase
from verifier.names.exports import exports, starred
from verifier.names.imports import Import, imports_in
from verifier.names.locations import Module
from verifier.names.scopes import Function, bound_by, parameters


@dataclass(frozen=True)
class Load:
    file: str


@dataclass(frozen=True)
class Bind:
    name: str


@dataclass(frozen=True)
class Need:
    """Reads `name` from the module in `file`, which raises if that has not yet come so far."""

    file: str
    name: str
    submodule: str | None = None  # reading it as an attribute needs this file to have finished


Step = Load | Bind | Need


@dataclass(frozen=True)
class Stall:
    path: str
    line: int
    need: Need
    stack: tuple[str, ...]  # the files being loaded, outermost first


class Loader:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._steps: dict[str, list[tuple[Step, int]]] = {}

    def steps(self, path: str) -> list[tuple[Step, int]]:
        """What loading a file does, in order, with line numbers."""
        if path not in self._steps:
            self._steps[path] = list(self._read(path))
        return self._steps[path]

    def closure(self, paths: Iterable[str]) -> set[str]:
        """These files, and all that importing them is sure to load."""
        pending = [file for path in paths for file in (*self._codebase.locations.packages_above(path), path)]
        seen = set(pending)
        while pending:
            fresh = self._loads(pending.pop()) - seen
            seen |= fresh
            pending += fresh
        return seen

    def cycle_through(self, path: str) -> set[str]:
        """The files that `path` loads and that load it in turn; empty if there are none."""
        reached = self.closure([path])
        members: set[str] = set()
        frontier = {path}
        while frontier:
            frontier = {file for file in reached - members if self._loads(file) & frontier}
            members |= frontier
        return members if members - {path} else set()

    def stall(self, entry: str, among: set[str]) -> Stall | None:
        """Where importing `entry` first would raise. Files not `among` these are taken to load well."""
        bound: dict[str, set[str]] = {}
        above = self._codebase.locations.packages_above(entry)
        start: list[tuple[Step, int]] = [(Load(file), 0) for file in (*above, entry)]
        running = {"": iter(start)}
        while running:
            path = next(reversed(running))
            step, line = next(running[path], (None, 0))
            match step:
                case None:
                    del running[path]
                case Bind(name):
                    bound[path].add(name)
                case Load(file) if file not in bound and (file in among or file in above):
                    bound[file] = set()
                    running[file] = iter(self.steps(file))
                case Need(file, name, submodule) if (submodule or file) in running:
                    if name not in bound.get(file, ()) and self._comes_later(step, bound.get(file, set())):
                        return Stall(path, line, step, tuple(running)[1:])
                case _:
                    pass
        return None

    def _comes_later(self, need: Need, bound: set[str]) -> bool:
        offered = exports(self._codebase, Module(need.file))
        if "__getattr__" in bound or (offered.open and "__getattr__" not in offered.names):
            return False
        return bool(need.submodule) or need.name in offered.names

    def _loads(self, path: str) -> set[str]:
        return {step.file for step, _ in self.steps(path) if isinstance(step, Load)}

    def _read(self, path: str) -> Iterator[tuple[Step, int]]:
        if (source := self._codebase.source(path)) is None:
            return
        source = source.outline
        modules: dict[str, Module] = {}
        postponed = source.postpones_annotations or self._codebase.context.interpreter.version >= (3, 14)
        for statement, when in source.statements:
            if when.for_typing or (when.in_function and not isinstance(statement, ast.Global)):
                continue
            imports = imports_in(statement, when, source.lazy_modules)
            steps = [step for each in imports for step in self._importing(path, each, modules)]
            for node in _evaluated(statement, postponed):
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                    steps += [] if when.conditional else self._reading(node, modules)[1]
            bound = [] if statement.col_offset and _is_in_class(source.tree, statement) else _bound(statement)
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                modules = {name: module for name, module in modules.items() if name not in bound}
            yield from ((step, statement.lineno) for step in (*steps, *map(Bind, bound)))

    def _importing(self, path: str, imported: Import, modules: dict[str, Module]) -> Iterator[Step]:
        locations = self._codebase.locations
        chain = locations.chain(path, imported.module, imported.level)
        module, member = chain[-1], imported.member
        child = locations.child(module, member) if module and member else None
        if member == "*":
            yield from map(Bind, sorted(starred(self._codebase, module).names))
        if imported.when.conditional or imported.when.deferred or module is None:
            return
        yield from map(Load, self._codebase.loaded_by(path, imported))
        if member and member != "*" and module.file and not child:
            yield Need(module.file, member)
        # A package may bind the name of its submodule to something else.
        rebound = member and member in exports(self._codebase, module).names if child else False
        meant = child if member else module if imported.alias.asname else chain[0]
        if meant and not rebound:
            modules[imported.bound] = meant

    def _reading(self, node: ast.expr, modules: dict[str, Module]) -> tuple[Module | None, list[Step]]:
        """The module that a dotted expression means, and what its last step needs."""
        if isinstance(node, ast.Name):
            return modules.get(node.id), []
        if not isinstance(node, ast.Attribute) or not (owner := self._reading(node.value, modules)[0]):
            return None, []
        child = self._codebase.locations.child(owner, node.attr)
        if owner.file is None or (child and not child.file):
            return child, []
        return child, [Need(owner.file, node.attr, child.file if child else None)]


def _is_in_class(tree: ast.Module, statement: ast.stmt) -> bool:
    classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
    inside = any(node.lineno <= statement.lineno <= (node.end_lineno or 0) for node in classes)
    return inside and not isinstance(statement, ast.Global)


def _bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, Function | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [bound_by(alias) for alias in statement.names]
    if isinstance(statement, ast.Global):
        return statement.names
    names = (node for node in _evaluated(statement, True) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]


def _evaluated(node: ast.AST, postponed: bool) -> Iterator[ast.AST]:
    """The parts of a statement that are sure to be evaluated with it, other than the statements it holds."""
    children: list[ast.AST | None]
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            annotations = [] if postponed else [node.returns, *(p.annotation for p in parameters(node.args))]
            children = [*node.decorator_list, *node.args.defaults, *node.args.kw_defaults, *annotations]
        case ast.AnnAssign():
            children = [node.value and node.target, node.value, None if postponed else node.annotation]
        case ast.IfExp():
            children = [node.test]
        case ast.BoolOp():
            children = [node.values[0]]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            children = [node.generators[0].iter]
        case ast.Lambda():
            children = []
        case ast.TypeAlias():
            children = [node.name]
        case _:
            children = [*ast.iter_child_nodes(node)]
    for child in children:
        if isinstance(child, ast.expr | ast.keyword | ast.withitem):
            yield child
            yield from _evaluated(child, postponed)

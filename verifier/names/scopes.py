"""Which variable each name in one file means."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, cast

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# The commonest nodes, none of which holds a name or opens a scope. They take a short cut.
_ORDINARY = {ast.Attribute, ast.Call, ast.keyword, ast.Subscript, ast.Compare, ast.Assign, ast.Expr, ast.If}
_EMPTY = {ast.Constant, ast.Load, ast.Store}


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: Scope | None
    generic: bool = False  # holds only the type parameters of `node`
    bound: set[str] = field(default_factory=set[str])
    globals: set[str] = field(default_factory=set[str])
    nonlocals: set[str] = field(default_factory=set[str])

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef) and not self.generic

    @property
    def is_local(self) -> bool:
        return self.parent is not None and not self.is_class

    @property
    def qualified_name(self) -> str:
        outer = self.parent.qualified_name if self.parent else ""
        if self.generic or not isinstance(self.node, Definition):
            return outer
        return f"{outer}.{self.node.name}" if outer else self.node.name

    def outwards(self) -> Iterator[Scope]:
        yield self
        if self.parent:
            yield from self.parent.outwards()

    def home(self, name: str) -> Scope:
        """The scope whose variable `name` means here. Builtins count as the module's."""
        chain = list(self.outwards())
        for scope in chain:
            if scope.is_class and scope is not self and not (self.generic and scope is self.parent):
                continue
            if name in scope.globals:
                break
            if name in scope.bound and name not in scope.nonlocals:
                return scope
        return chain[-1]


@dataclass(frozen=True, eq=False)
class Occurrence:
    name: str
    node: ast.AST
    scope: Scope  # where it is written
    binds: bool  # or deletes

    @cached_property
    def home(self) -> Scope:
        return self.scope.home(self.name)


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    every = [
        *arguments.posonlyargs,
        *arguments.args,
        arguments.vararg,
        *arguments.kwonlyargs,
        arguments.kwarg,
    ]
    return [parameter for parameter in every if parameter]


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def defined_by(statement: ast.stmt) -> list[str]:
    """The names of a `def`, a `class` or a plain assignment; none for any other statement."""
    if isinstance(statement, Definition):
        return [statement.name]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    if isinstance(statement, ast.AnnAssign):
        targets = [statement.target]
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    return names if len(names) == len(targets) else []


def is_overload(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, Function) else []
    return any(ast.unparse(each).rpartition(".")[2] == "overload" for each in decorators)


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, in half the time."""
    found: list[ast.AST] = []
    for name in node._fields:
        value: Any = getattr(node, name, None)
        if type(value) is list:
            found += [each for each in cast("list[object]", value) if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST):
            found.append(value)
    return found


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.module = Scope(tree, None)
        self.opened_by: dict[ast.AST, Scope] = {tree: self.module}
        self.around: dict[ast.AST, Scope] = {}  # the scope in which each node is evaluated
        self.named: defaultdict[str, list[Occurrence]] = defaultdict(list)
        self._variables: dict[str, dict[Scope, list[Occurrence]]] = {}
        # Not recursive: generated code nests deeper than the stack allows.
        pending: list[tuple[ast.AST, Scope]] = [(node, self.module) for node in reversed(tree.body)]
        while pending:
            node, scope = pending.pop()
            self.around[node] = scope
            if type(node) is ast.Name:
                self._note(node.id, node, scope, not isinstance(node.ctx, ast.Load))
            elif type(node) in _ORDINARY:
                pending += [(child, scope) for child in reversed(children(node))]
            elif type(node) not in _EMPTY:
                pending += reversed(list(self._enter(node, scope)))
        for node, scope in self.opened_by.items():
            if isinstance(node, ast.ClassDef):
                self._settle_early_reads(node, scope)

    def _settle_early_reads(self, cls: ast.ClassDef, scope: Scope) -> None:
        """Until a class body has bound a name, reading it gives the global, as in `@check` on `def check`."""
        seen: set[str] = set()
        for statement in cls.body:
            if not (names := defined_by(statement)) and hasattr(statement, "body"):
                return  # what a block binds is not certain
            for name in (name for name in names if name in self.module.bound and name not in seen):
                own = [(n, each) for n, each in enumerate(self.named[name]) if each.scope is scope]
                first = min((getattr(each.node, "lineno", 0) for _, each in own if each.binds), default=0)
                end = (statement.end_lineno or 0, statement.end_col_offset or 0)
                for number, each in own if first >= statement.lineno else ():
                    if (
                        isinstance(each.node, ast.Name)
                        and not each.binds
                        and (each.node.lineno, each.node.col_offset) < end
                    ):
                        self.around[each.node] = self.module
                        self.named[name][number] = Occurrence(name, each.node, self.module, False)
            seen.update(names)

    def variable(self, home: Scope, name: str) -> list[Occurrence]:
        if name not in self._variables:
            grouped: dict[Scope, list[Occurrence]] = {}
            for each in self.named.get(name, ()):
                grouped.setdefault(each.home, []).append(each)
            self._variables[name] = grouped
        return self._variables[name].get(home, [])

    def bindings(self, home: Scope, name: str) -> list[ast.AST]:
        return [each.node for each in self.variable(home, name) if each.binds]

    def home(self, node: ast.Name) -> Scope:
        return self.around[node].home(node.id)

    def _note(self, name: str, node: ast.AST, scope: Scope, binds: bool = True) -> None:
        self.named[name].append(Occurrence(name, node, scope, binds))
        if binds:
            (self.module if name in scope.globals else scope).bound.add(name)

    def _open(self, node: ast.AST, outer: Scope) -> Scope:
        self.opened_by[node] = Scope(node, outer)
        return self.opened_by[node]

    def _enter(self, node: ast.AST, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
        """Notes the names in `node` itself, and gives its children with their scopes."""
        if isinstance(node, Definition | ast.Lambda):
            return self._enter_definition(node, scope)
        if isinstance(node, Comprehension):
            return self._enter_comprehension(node, scope)
        match node:
            case ast.NamedExpr():
                target = next(s for s in scope.outwards() if not isinstance(s.node, Comprehension))
                return iter([(node.value, scope), (node.target, target)])
            case ast.Global() | ast.Nonlocal():
                (scope.globals if isinstance(node, ast.Global) else scope.nonlocals).update(node.names)
                for name in node.names:
                    self._note(name, node, scope, binds=False)
            case ast.alias() if node.name != "*":
                self._note(bound_by(node), node, scope)
            case ast.arg():
                self._note(node.arg, node, scope)
                return iter(())
            case ast.alias():
                pass
            case _:  # handlers, patterns and type parameters
                if isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
                    self._note(name, node, scope)
        return _within(scope, children(node))

    def _enter_definition(
        self, node: Definition | ast.Lambda, scope: Scope
    ) -> Iterator[tuple[ast.AST, Scope]]:
        header = scope
        if type_parameters := getattr(node, "type_params", ()):
            header = Scope(node, scope, generic=True)
            yield from _within(header, type_parameters)
        inner = self._open(node, header)
        if not isinstance(node, ast.Lambda):
            self._note(node.name, node, scope)
            yield from _within(scope, node.decorator_list)
        if isinstance(node, ast.ClassDef):
            yield from _within(header, [*node.bases, *node.keywords])
        else:
            own = parameters(node.args)
            yield from _within(scope, [*node.args.defaults, *node.args.kw_defaults])
            yield from _within(header, [*(each.annotation for each in own), getattr(node, "returns", None)])
            yield from _within(inner, own)
        yield from _within(inner, [node.body] if isinstance(node, ast.Lambda) else node.body)

    def _enter_comprehension(self, node: Comprehension, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
        inner = self._open(node, scope)
        for position, clause in enumerate(node.generators):
            yield clause.iter, inner if position else scope
            yield from _within(inner, [clause.target, *clause.ifs])
        yield from _within(inner, [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])


@lru_cache(maxsize=64)
def scopes_of(function: Function) -> Scopes:
    """For one function alone, which is far cheaper than its file."""
    return Scopes(ast.Module([function], []))


def _within(scope: Scope, nodes: Iterable[ast.AST | None]) -> Iterator[tuple[ast.AST, Scope]]:
    return ((node, scope) for node in nodes if node)

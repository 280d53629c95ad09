"""A function's definitions and calls, and which argument each call gives to which parameter."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from transforms.editing.draft import Draft, place
from transforms.errors import Declined
from transforms.finding.members import Hierarchy
from transforms.finding.targets import Local, Member, bindings, member_of
from verifier.names.classes import Class, class_of, decorator_names, enclosing_class, receiver
from verifier.names.meanings import Symbol, last_name, spellings, uses
from verifier.names.scopes import Function

Argument = ast.expr | ast.keyword


@dataclass(frozen=True)
class Site:
    path: str
    call: ast.Call
    implicit: int  # leading parameters that Python fills

    @property
    def arguments(self) -> list[Argument]:
        """As they are written."""
        return sorted([*self.call.args, *self.call.keywords], key=lambda each: (each.lineno, each.col_offset))

    @property
    def is_starred(self) -> bool:
        return any(isinstance(e, ast.Starred) for e in self.call.args) or not all(
            e.arg for e in self.call.keywords
        )

    def bound(self, function: Function) -> dict[Argument, str | None]:
        """Each argument's parameter; None for one that goes to `*args` or `**kwargs`."""
        if self.is_starred:
            raise Declined(
                f"The call at {self} unpacks its arguments, so they cannot be matched to parameters."
            )
        signature = function.args
        names = [each.arg for each in (*signature.posonlyargs, *signature.args)][self.implicit :]
        by_name = {each.arg for each in (*signature.args, *signature.kwonlyargs)}
        found: dict[Argument, str | None] = dict.fromkeys(self.arguments)
        found.update(zip(self.call.args, names, strict=False))
        return found | {each: each.arg for each in self.call.keywords if each.arg in by_name}

    def __str__(self) -> str:
        return place(self.path, self.call)


@dataclass
class Callee:
    definitions: list[tuple[str, Function]]
    sites: list[Site] = field(default_factory=list[Site])  # inner calls before those around them
    handed_on: list[str] = field(default_factory=list[str])  # places that use it other than by a call
    partials: list[tuple[str, ast.Call]] = field(default_factory=list[tuple[str, ast.Call]])

    def require_only_called(self) -> None:
        if self.handed_on:
            name = self.definitions[0][1].name
            raise Declined(
                f"`{name}` is handed on at {self.handed_on[0]}, so not all its calls can be found."
            )


def has_receiver(draft: Draft, path: str, function: Function) -> bool:
    """Whether its first parameter is the instance or the class."""
    is_method = isinstance(draft.source(path).scopes.around[function].node, ast.ClassDef)
    return is_method and "staticmethod" not in decorator_names(draft.code, path, function)


def callee_of(
    draft: Draft, target: Symbol | Member | Local, unsure: str, keywords: Collection[str] = ()
) -> Callee:
    """With `keywords`, the calls of a method that pass none of them may be left out."""
    defined = [(target.path, node) for node in bindings(draft, target)]
    if isinstance(target, Symbol):
        found = [(path, node, 0) for path, node in uses(draft.code, target)]
    elif isinstance(target, Local):
        occurrences = draft.source(target.path).scopes.variable(target.home, target.name)
        found = [(target.path, each.node, 0) for each in occurrences if not each.binds]
    elif target.name == "__init__":
        found = list(_constructions(draft, target, Hierarchy(draft, target, unsure)))
    else:
        hierarchy = Hierarchy(draft, target, unsure)
        hierarchy.require_own(target.name)
        defined = [(cls.path, node) for cls, node in hierarchy.definitions()]
        found = [
            (path, node, _implicit(draft, target, path, node)) for path, node in hierarchy.accesses(keywords)
        ]
    for path, node in defined:
        if not isinstance(node, Function):
            raise Declined(f"`{target.name}` is bound to something else at {place(path, node)}.")
    callee = Callee([(path, node) for path, node in defined if isinstance(node, Function)])
    for path, node, implicit in found:
        outer = draft.source(path).parents[node]
        if draft.code.snapshot[path].ignored:
            continue
        if isinstance(outer, ast.Call) and outer.func is node:
            callee.sites.append(Site(path, outer, implicit))
        elif not isinstance(outer, ast.Attribute):  # such as `function.cache_clear`
            callee.handed_on.append(place(path, node))
            if (
                isinstance(outer, ast.Call)
                and last_name(outer.func) == "partial"
                and outer.args[:1] == [node]
            ):
                callee.partials.append((path, outer))
    callee.sites.sort(key=lambda site: len(draft.source(site.path).text(site.call)))
    return callee


def _implicit(draft: Draft, target: Member, path: str, node: ast.Attribute) -> int:
    functions = (each for each in bindings(draft, target) if isinstance(each, Function))
    decorators = {name for each in functions for name in decorator_names(draft.code, target.path, each)}
    on_class = not isinstance(node.value, ast.Subscript) and class_of(draft.code, path, node.value)
    return int("classmethod" in decorators or not ("staticmethod" in decorators or on_class))


def _constructions(draft: Draft, target: Member, hierarchy: Hierarchy) -> Iterator[tuple[str, ast.AST, int]]:
    """Of the class and of the heirs that take over its `__init__`, and the calls from those that do not."""
    code = draft.code
    takers = [cls for cls in hierarchy.classes if member_of(code, cls, "__init__") == target]
    yield from ((path, call.func, 1) for path, call in constructor_calls(draft, takers))
    for cls in hierarchy.classes:
        for node in ast.walk(cls.node):
            if isinstance(node, ast.Attribute) and node.attr == "__init__":
                if ast.unparse(node.value).startswith("super("):
                    bases = (class_of(code, cls.path, base) for base in cls.node.bases)
                    reached = (member_of(code, base, "__init__") for base in bases if base)
                    is_own = enclosing_class(draft.source(cls.path), node) is cls.node
                    yield from (
                        [(cls.path, node, 1)]
                        if is_own and next(filter(None, reached), None) == target
                        else []
                    )
                elif class_of(code, cls.path, node.value) in takers:
                    yield cls.path, node, 0


def constructor_calls(draft: Draft, classes: list[Class]) -> Iterator[tuple[str, ast.Call]]:
    code = draft.code
    words = {word for cls in classes for word in spellings(code, Symbol(cls.path, cls.node.name))}
    for path in sorted({path for word in words for path in code.mentioning(word)}):
        for call in source.nodes(ast.Call) if (source := code.source(path)) else ():
            if last_name(call.func) in words and class_of(code, path, call.func) in classes:
                yield path, call
            elif ast.unparse(call.func) in ("cls", "type(self)", "self.__class__"):
                yield from [(path, call)] if receiver(code, path, call.func) in classes else []

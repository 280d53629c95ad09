"""The names that a module offers to those who import it."""

import ast
import re
from dataclasses import dataclass

from verifier.names.codebase import Codebase, remembered
from verifier.names.locations import Module
from verifier.names.source import Source

_IMPLICIT = frozenset(
    f"__{name}__"
    for name in (
        "name",
        "doc",
        "file",
        "path",
        "spec",
        "loader",
        "package",
        "dict",
        "builtins",
        "annotations",
    )
)
_MAKES_MODULES = re.compile(rb"modules\[|\b__path__\b|meta_path|declare_namespace")
_MAKES_NAMES = re.compile(
    rb"(?<!return )\bglobals\(\)|\bglobals\(\)(?!\[)|"
    rb"\bexec\(|modules\[|\b__path__\b|meta_path|global_enum|_convert_\(|"
    rb"^\S.*\b(?:locals|vars)\(\)|^ {4}(?:locals|vars)\(\)[\[.]",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Exports:
    names: frozenset[str] = frozenset()
    open: bool = False  # there may be more, which only running it would show
    only_answers: bool = False  # then only `__getattr__` gives them: it binds no more

    def may_hold(self, name: str) -> bool:
        return self.open or name in self.names or name in _IMPLICIT


@remembered
def exports(codebase: Codebase, module: Module, seen: frozenset[str] = frozenset()) -> Exports:
    """Its attributes once it has run, other than submodules."""
    if module.file is None or module.file in seen:
        return Exports(open=module.opaque)
    source = codebase.source(module.file)
    if source is None:
        return Exports(open=True)
    source = source.outline
    names = {name for name in source.scopes.module.bound if _survives(source, name)}
    is_open = bool(_MAKES_NAMES.search(source.content))
    for star in source.stars:
        if not star.when.for_typing:
            taken = starred(codebase, codebase.module(module.file, star), seen | {module.file})
            names |= taken.names
            is_open |= taken.open
    answers = "__getattr__" in names
    return Exports(frozenset(names), is_open or answers, answers and not is_open)


@remembered
def starred(codebase: Codebase, module: Module | None, seen: frozenset[str] = frozenset()) -> Exports:
    """What `from module import *` binds. None stands for a module outside the project."""
    if module is None:
        return Exports(open=True)
    source = codebase.source(module.file)
    if source and source.has_all:
        return Exports(frozenset(str(string.value) for string in source.listed), source.all_is_computed)
    offered = exports(codebase, module, seen)
    return Exports(frozenset(name for name in offered.names if not name.startswith("_")), offered.open)


def provides(codebase: Codebase, module: Module, name: str) -> bool:
    """Whether `from module import name` may succeed."""
    return bool(codebase.locations.child(module, name)) or exports(codebase, module).may_hold(name)


def makes_submodules(codebase: Codebase, module: Module) -> bool:
    """Whether it may register modules that have no file, or look for them elsewhere."""
    return module.opaque or bool(module.file and _MAKES_MODULES.search(codebase.content(module.file)))


def _survives(source: Source, name: str) -> bool:
    """False for a name that is only declared, only imported for type checkers, or deleted for good."""
    bindings = source.global_bindings(name)
    last = bindings[-1] if bindings else None
    if isinstance(last, ast.Name) and isinstance(last.ctx, ast.Del):
        return not any(isinstance(s, ast.Delete) and last in s.targets for s in source.tree.body)
    return any(node not in source.never_bound for node in bindings)

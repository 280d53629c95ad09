"""Finds the expressions that reach a member of some classes."""

import ast
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass

from verifier.layout import is_test_path
from verifier.names.classes import Class, is_plain, members, receiver
from verifier.names.codebase import Codebase
from verifier.names.families import family
from verifier.names.hooks import PROTOCOLS, may_be_member_hook, may_be_outside_attribute
from verifier.names.lookups import reaches_member
from verifier.names.meanings import Foreign, meaning
from verifier.names.stdlib import common_attributes
from verifier.proofs.draft import require, source_of


@dataclass(frozen=True)
class Access:
    path: str
    node: ast.Attribute
    sure: bool  # otherwise it may as well reach some other object's attribute


def closed_family(codebase: Codebase, cls: Class, *names: str) -> list[Class]:
    """The classes related to this one, provided that only plain code reaches these members of them."""
    require(is_plain(codebase, cls, *names))  # spares the search for its heirs
    classes = family(codebase, cls)
    require(all(is_plain(codebase, each, *names) for each in classes))
    hooks = ("__getattr__", "__getattribute__", "__setattr__", "__init_subclass__")
    require(not any(members(codebase, each, hook) for each in classes for hook in hooks))
    require(not any(reaches_member(codebase, cls, name) for name in names))
    return classes


def accesses(codebase: Codebase, classes: Collection[Class], name: str) -> Iterator[Access]:
    """Every `x.name` where `x` is not known to be something else."""
    paths = codebase.mentioning(name)
    is_unique = not has_namesake(codebase, classes, name, paths)
    for path in paths:
        for node in source_of(codebase, path).nodes(ast.Attribute):
            if node.attr == name:
                kind = receiver(codebase, path, node.value)
                if isinstance(kind, Foreign) and name.startswith("_") and kind.top == "builtins":
                    kind = None  # only a subclass can have given a builtin this attribute
                if kind is None or kind in classes:
                    yield Access(path, node, bool(kind) or (is_unique and _is_ours(codebase, path, name)))


def _is_ours(codebase: Codebase, path: str, name: str) -> bool:
    # A test that was wrong about it would fail.
    return is_test_path(path) or not may_be_outside_attribute(codebase, path, name)


def require_no_hook(codebase: Codebase, name: str, found: Collection[Access]) -> None:
    """No library reaches a member by its name, as one must be taken to if the project itself never does."""
    require(name not in PROTOCOLS and (found or not may_be_member_hook(codebase, name)))


def has_namesake(codebase: Codebase, classes: Container[object], name: str, paths: Iterable[str]) -> bool:
    """Whether an object that is of none of these classes may have an attribute of this name."""
    if name in common_attributes() or name in ("_asdict", "_replace", "_fields", "_make"):
        return True
    for path in paths:
        source = source_of(codebase, path)
        others = (Class(path, node) for node in source.nodes(ast.ClassDef))
        if any(members(codebase, each, name) and each not in classes for each in others):
            return True
        for node in source.nodes(ast.Attribute):
            if node.attr == name and (kind := receiver(codebase, path, node.value)) and kind not in classes:
                return True
        for call in source.nodes(ast.Call):
            is_given = any(keyword.arg == name for keyword in call.keywords)
            if is_given and isinstance(meaning(codebase, path, call.func), Foreign):
                return True
    return False

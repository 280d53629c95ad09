"""The ways in which a program can see what its own parts are called."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import filterfalse

from verifier.layout import is_test_path
from verifier.names.annotated import generic_of, plain
from verifier.names.classes import Class, ancestry, declared, is_plain, receiver
from verifier.names.codebase import Codebase
from verifier.names.effects import has_only_stdlib_bases, is_only_wrapped, is_undisguised
from verifier.names.families import family
from verifier.names.locations import Module
from verifier.names.lookups import is_passed_around
from verifier.names.meanings import Symbol, foreign_name, is_stdlib, last_name, meaning
from verifier.names.scopes import Function
from verifier.proofs.dispatch import require_no_method_chosen
from verifier.proofs.draft import require, source_of

Use = tuple[str, ast.expr]

_PICKLERS = ("pickle", "shelve", "dill", "joblib", "cloudpickle", "jsonpickle")
# They call what they are given with positional arguments, and keep nothing.
_CALLERS = ("map", "filter", "sorted", "min", "max", "functools.reduce", "re.sub", "collections.defaultdict")
_PRINTS = re.compile(rb"\b(?:repr|str|print|format)\(|![rs][}:]|%[rs]")


def require_unpickled(codebase: Codebase) -> None:
    """A pickle holds the paths of classes and the names of attributes, and may outlive the change."""
    for path in codebase.importing(_PICKLERS):
        require(
            is_test_path(path) or not any(i.module in _PICKLERS for i in source_of(codebase, path).imports)
        )


def require_function_unseen(
    codebase: Codebase, path: str, node: Function, uses: Iterable[Use], labels: Collection[str]
) -> None:
    """Nothing reads one of `labels`, such as `__name__`, from the function."""
    require(is_only_wrapped(codebase, path, node))
    # A test that hands it on, as to `assertRaises`, fails if that goes by the label.
    handed_on = [use for use in uses if not (is_test_path(use[0]) or is_only_called(codebase, *use))]
    if handed_on or not is_undisguised(codebase, path, node):
        require_unpickled(codebase)
        require(not any(_goes_outside(codebase, *use) for use in handed_on))
        require(all(_is_a_class(codebase, *reader) for reader in _label_readers(codebase, labels)))


def require_class_unseen(codebase: Codebase, cls: Class, labels: Collection[str], new_name: str = "") -> None:
    """Nothing reads one of `labels` from the class, and no library derives anything from it."""
    require_unpickled(codebase)
    relatives = family(codebase, cls)
    line = ancestry(codebase, cls)
    for each in relatives:
        is_a_test = each not in line and is_test_path(each.path)  # which fails if it goes by the label
        require(is_a_test or is_plain(codebase, each) or has_only_stdlib_bases(codebase, each))
    # The labels of the classes within it change too. Those of its heirs do not.
    inner = (Class(cls.path, node) for node in ast.walk(cls.node) if isinstance(node, ast.ClassDef))
    seeing = {above for each in inner for above in ancestry(codebase, each)}
    for path, subject in _label_readers(codebase, labels):
        kind = receiver(codebase, path, subject)
        if kind is None or kind in seeing:
            label = source_of(codebase, path).parents[subject]
            require(last_name(label) == "__name__")
            require_no_method_chosen(codebase, path, label, (cls.node.name, new_name))
    # A dataclass, an enum or a named tuple spells its class's name when it is printed.
    if "__name__" in labels and (cls.node.decorator_list or not is_plain(codebase, cls)):
        for path in filterfalse(is_test_path, codebase.mentioning(cls.node.name)):
            fields = source_of(codebase, path).nodes(ast.FormattedValue)
            require(not codebase.matches(path, _PRINTS))
            require(not any(receiver(codebase, path, field.value) in relatives for field in fields))


def require_module_unseen(codebase: Codebase, path: str) -> None:
    """No other file reads what the module is called, or where it lies."""
    for user, subject in _label_readers(
        codebase, ("__name__", "__file__", "__spec__", "__package__", "__path__")
    ):
        kind = receiver(codebase, user, subject)
        if isinstance(kind, Module):
            require(kind.file != path)
        elif kind is None and not _is_a_class(codebase, user, subject):
            require(not is_passed_around(codebase, path))


def is_only_called(codebase: Codebase, path: str, use: ast.expr) -> bool:
    source = source_of(codebase, path)
    outer = source.parents[use]
    if isinstance(outer, ast.keyword):
        call = source.parents[outer]
        return outer.arg == "key" and isinstance(call, ast.Call) and _calls_plainly(codebase, path, call)
    return isinstance(outer, ast.Call) and (outer.func is use or _calls_plainly(codebase, path, outer))


def _is_a_class(codebase: Codebase, path: str, node: ast.expr) -> bool:
    is_type = isinstance(node, ast.Call) and foreign_name(codebase, path, node.func) == "type"
    said = declared(codebase, path, node)
    is_declared = said and generic_of(codebase, plain(codebase, said)) in ("type", "Type")
    return bool(is_type or is_declared or last_name(node) == "__class__")


def _calls_plainly(codebase: Codebase, path: str, call: ast.Call) -> bool:
    name = foreign_name(codebase, path, call.func)
    return (
        name in _CALLERS or name.startswith("itertools.") or getattr(call.func, "attr", "") in ("sort", "sub")
    )


def _goes_outside(codebase: Codebase, path: str, use: ast.expr) -> bool:
    """Whether a function is handed to something that is neither the project's nor known to be harmless."""
    source = source_of(codebase, path)
    outer = source.parents[use]
    while isinstance(outer, ast.keyword | ast.List | ast.Tuple | ast.Dict):
        outer = source.parents[outer]
    if not isinstance(outer, ast.Call) or is_test_path(path):
        return False
    callee = meaning(codebase, path, outer.func)
    harmless = is_stdlib(codebase, callee) and foreign_name(codebase, path, outer.func) not in ("repr", "str")
    return not (
        harmless or isinstance(callee, Symbol) or getattr(outer.func, "attr", "") in ("append", "get")
    )


def _label_readers(codebase: Codebase, labels: Collection[str]) -> Iterator[Use]:
    """Whence a label is read, other than to word an error. A test that reads one fails."""
    paths = {path for label in labels for path in codebase.mentioning(label)}
    for path in sorted(filterfalse(is_test_path, paths)):
        source = source_of(codebase, path)
        for node in source.nodes(ast.Attribute):
            is_read = node.attr in labels and not isinstance(source.statement_of(node), ast.Raise)
            if is_read and not _only_spots_a_library(codebase, path, node):
                yield path, node.value
        for call in source.nodes(ast.Call):
            if any(isinstance(e, ast.Constant) and e.value in labels for e in call.args):
                yield path, call.args[0]


def _only_spots_a_library(codebase: Codebase, path: str, label: ast.Attribute) -> bool:
    """As `x.__module__.startswith("numpy.")` does, whichever module of the project `x` is from."""
    parents = source_of(codebase, path).parents
    match label.attr, parents[label], parents.get(parents[label]):
        case (
            "__module__",
            ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[ast.Constant(value=str(text))]),
            _,
        ):
            top = text.partition(".")[0]
        case (
            "__module__",
            ast.Attribute(attr="startswith"),
            ast.Call(args=[ast.Constant(value=str(text))]),
        ) if "." in text:
            top = text.partition(".")[0]
        case _:
            return False
    return top.isidentifier() and not top.startswith("__") and not codebase.locations.find(path, top)

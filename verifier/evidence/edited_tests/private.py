"""Tests of private code that the change removes or reshapes."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator

from verifier.change.snapshot import Entry
from verifier.context import Context
from verifier.evidence.edited_tests import syntax
from verifier.names.codebase import Codebase
from verifier.names.privacy import is_public, is_underscored
from verifier.names.scopes import Function
from verifier.obligations.collect import raised
from verifier.obligations.parts import altered
from verifier.obligations.shapes import dotted_name, last_name
from verifier.suite.results import Failure

_NO_LONGER_FITS = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError", "TypeError")


def without_imports_of(base: Codebase, path: str, gone: Collection[str]) -> Entry | None:
    """A base test file that still loads on the new code, so that only the tests that use these names fail."""
    source = base.source(path) if gone and path.endswith(".py") else None
    stale = {each.statement for each in source.imports if each.member in gone} if source else set[ast.stmt]()
    if not (source and stale):
        return base.snapshot.get(path)
    content = source.content
    for statement in sorted(stale, key=source.span, reverse=True):
        start, end = source.span(statement)
        kept = [alias for alias in getattr(statement, "names", ()) if alias.name not in gone]
        text = ast.unparse(altered(statement, names=kept)) if kept else "pass"
        content = content[:start] + text.encode() + b"\n" * content.count(b"\n", start, end) + content[end:]
    return Entry.of(content, base.snapshot[path].mode)


def tests_only(function: ast.AST, gone: Collection[str]) -> bool:
    """Whether it uses these names, and every check in it is of what they give and of nothing else."""
    if not (isinstance(function, Function) and _names_any(function, gone)):
        return False
    statements = [each for top in function.body for each in syntax.inner_statements(top)]
    doomed, others = set(gone), set[str]()
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.For | ast.With):
            is_doomed = _names_any(statement, doomed) and not _uses_other_code(statement, doomed, others)
            is_computed = _uses_other_code(statement, (), others)
            (doomed if is_doomed else others if is_computed else set[str]()).update(
                syntax.bound_names(statement)
            )
    checks = filter(syntax.is_check, statements)
    return all(_names_any(check, doomed) and not _uses_other_code(check, gone, others) for check in checks)


def _names_any(node: ast.AST, names: Collection[str]) -> bool:
    variables, attributes, _ = syntax.words_in(node)
    return any(word in names for word in (*variables, *attributes))


def _uses_other_code(node: ast.AST, gone: Collection[str], results: Collection[str]) -> bool:
    return any(
        (isinstance(inner, ast.Call) and not _is_neutral(inner))
        or (isinstance(inner, ast.Name) and inner.id in results)
        for inner in _outside_uses_of(node, gone)
    )


def _is_neutral(call: ast.Call) -> bool:
    name = dotted_name(call.func)
    is_plain_method = "." in name and any(hasattr(kind, last_name(call)) for kind in (str, dict))
    return is_plain_method or hasattr(builtins, name) or name.startswith(("pytest.", "self.assert"))


def _outside_uses_of(node: ast.AST, gone: Collection[str]) -> Iterator[ast.AST]:
    """What is passed to the removed code only serves to test it."""
    if not (isinstance(node, ast.Call | ast.Attribute) and last_name(node) in gone):
        yield node
        yield from (each for inner in ast.iter_child_nodes(node) for each in _outside_uses_of(inner, gone))


def trips_over_private_code(context: Context, base: Codebase, failure: Failure | None) -> bool:
    """Whether a test failed only because a private name that it uses is gone, or is called another way."""
    if failure is None or failure.kind not in _NO_LONGER_FITS:
        return False
    owed, words = raised(context), set(re.findall(r"\w+", failure.text))
    reshaped = (old for old, _ in owed.functions if old and old.node.name in words)
    is_in_test = not failure.frames or failure.frames[-1][0] not in {
        new.version.path for _, new in owed.functions
    }
    return is_in_test and (
        any(word in owed.unreachable_names or is_underscored(word) for word in words)
        or any(not is_public(base, old.version.path, old.scope_name) for old in reshaped)
    )

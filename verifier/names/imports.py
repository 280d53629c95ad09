"""The import statements of one file, and the conditions under which each runs."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from verifier.names.scopes import Function, bound_by

_CATCHES_IMPORTS = re.compile(r"\b(ImportError|ModuleNotFoundError|Exception|BaseException)\b")
# Flags such as PY311 or HAS_LXML, and the usual ways of asking about the version or the platform.
_ABOUT_ENVIRONMENT = re.compile(
    r"\b_?[A-Z][A-Z0-9_]+\b|\bos\.name\b|\bsys\.(?!argv|std)|"
    r"(?i:version|platform|find_spec|importorskip|available|installed|"
    r"(?<![a-z])(win|win32|windows|linux|darwin|mac|macos|osx|posix|unix|pypy|cpython|py\d+)(?![a-z]))"
)


@dataclass(frozen=True)
class Circumstances:
    in_function: bool = False
    conditional: bool = False  # may be skipped when the code around it runs
    guarded: bool = False  # its failure is handled, or it runs only in some environments
    for_typing: bool = False  # never runs
    deferred: bool = False  # a `lazy` import: it binds its name at once, and loads at the first use


@dataclass(frozen=True, eq=False)
class Import:
    """One name of one import statement."""

    statement: ast.Import | ast.ImportFrom
    alias: ast.alias
    when: Circumstances

    @property
    def level(self) -> int:
        return self.statement.level if isinstance(self.statement, ast.ImportFrom) else 0

    @property
    def module(self) -> str:
        return self.alias.name if isinstance(self.statement, ast.Import) else self.statement.module or ""

    @property
    def member(self) -> str | None:
        return self.alias.name if isinstance(self.statement, ast.ImportFrom) else None

    @property
    def bound(self) -> str:
        return bound_by(self.alias)

    @property
    def written(self) -> str:
        module = "." * self.level + self.module
        return self.prefix + (f"from {module} import {self.member}" if self.member else f"import {module}")

    @property
    def prefix(self) -> str:
        return "lazy " if self.statement.is_lazy else ""


def imports_in(statement: ast.stmt, when: Circumstances, lazy_modules: Collection[str] = ()) -> list[Import]:
    """`lazy_modules` are those that the file lists in `__lazy_modules__`."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return []
    found = [Import(statement, alias, when) for alias in statement.names]
    if not (statement.is_lazy or lazy_modules):
        return found
    deferred = replace(when, deferred=True)
    return [
        replace(each, when=deferred) if statement.is_lazy or _is_listed(each, lazy_modules) else each
        for each in found
    ]


def _is_listed(each: Import, modules: Collection[str]) -> bool:
    if each.when.in_function or each.member == "*":
        return False
    # Where the file lies is not known here, so a relative import goes by the end of the name.
    ending = f".{each.module}" * bool(each.module)
    return any(name.endswith(ending) for name in modules) if each.level else each.module in modules


def statements(body: list[ast.stmt], when: Circumstances) -> Iterator[tuple[ast.stmt, Circumstances]]:
    """Every statement at any depth, in source order, each after those that it holds."""
    for statement in body:
        for block, inner in _blocks(statement, when) if _is_compound(statement) else ():
            yield from statements(block, inner)
        yield statement, when
        if _leaves_in_some_environments(statement):
            when = replace(when, guarded=True)


def is_main_check(test: ast.expr) -> bool:
    return ast.unparse(test) in ("__name__ == '__main__'", "'__main__' == __name__")


def _is_compound(statement: ast.stmt) -> bool:
    return hasattr(statement, "body") or isinstance(statement, ast.Match)


def _blocks(node: ast.stmt, when: Circumstances) -> Iterator[tuple[list[ast.stmt], Circumstances]]:
    def maybe(guarded: bool = False) -> Circumstances:
        return replace(when, conditional=True, guarded=when.guarded or guarded)

    if isinstance(node, Function):
        skipped = any("skip" in ast.unparse(decorator) for decorator in node.decorator_list)
        yield node.body, replace(when, in_function=True, guarded=when.guarded or skipped)
    elif isinstance(node, ast.ClassDef):
        yield node.body, when
    elif isinstance(node, ast.If):
        test = ast.unparse(node.test)
        if test.rpartition(".")[2] in ("TYPE_CHECKING", "MYPY", "False") and " " not in test:
            yield node.body, replace(maybe(True), for_typing=True)
            yield node.orelse, when
        else:
            guarded = bool(_ABOUT_ENVIRONMENT.search(test)) or not (
                when.in_function or is_main_check(node.test)
            )
            yield from ((block, maybe(guarded)) for block in (node.body, node.orelse))
    elif isinstance(node, ast.Try | ast.TryStar):
        caught = any(not h.type or _CATCHES_IMPORTS.search(ast.unparse(h.type)) for h in node.handlers)
        yield node.body, maybe(caught) if caught else when
        yield from ((handler.body, maybe(caught)) for handler in node.handlers)
        yield node.orelse, maybe(caught)
        yield node.finalbody, when
    elif isinstance(node, ast.With | ast.AsyncWith):
        caught = any(_CATCHES_IMPORTS.search(ast.unparse(item)) for item in node.items)
        yield node.body, maybe(caught) if caught else when
    elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
        yield from ((block, maybe()) for block in (node.body, node.orelse))
    elif isinstance(node, ast.Match):
        guarded = bool(_ABOUT_ENVIRONMENT.search(ast.unparse(node.subject)))
        yield from ((case.body, maybe(guarded)) for case in node.cases)


def _leaves_in_some_environments(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=test, body=[*_, ast.Return() | ast.Raise()]) | ast.Assert(test=test):
            return bool(re.search(r"platform|os\.name|version_info|find_spec", ast.unparse(test)))
        case ast.Expr(value=ast.Call(func=callee)) | ast.Assign(value=ast.Call(func=callee)):
            return isinstance(callee, ast.Attribute) and callee.attr == "importorskip"
        case _:
            return False

"""Follows a module-level name whose definition changed to all the code that can get hold of it."""

import ast
from collections.abc import Iterable

from verifier.impact.effect import Effect
from verifier.impact.knowledge import Knowledge
from verifier.impact.outline import Side, Unbounded, own_nodes
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, has_word
from verifier.names.effects import is_inert, is_undisguised
from verifier.names.graph import imports_of
from verifier.names.hooks import may_be_global_hook
from verifier.names.lookups import reaches_global
from verifier.names.meanings import Symbol, last_name
from verifier.names.scopes import Definition, Function, bound_by, defined_by, parameters
from verifier.names.source import Source
from verifier.suite.inside.census.functions import functions_in
from verifier.suite.inside.census.words import IMPORT, READ, call

# With these a test reaches names that it does not spell. `reaches_global` does the same for the product.
_REFLECTIVE = (
    *("dir", "vars", "globals", "getattr", "hasattr", "getmembers", "__dict__", "__all__"),
    *("import_module", "__import__", "doctest", "pydoc"),
)
_MOST_FILES = 100  # a name that is in more has spread too far to be worth following


def names_bound(side: Side, statement: ast.stmt) -> list[str]:
    """By a statement of the product that changed. Raises `Unbounded` if it may do more than bind them."""
    codebase, path = side.codebase, side.path
    if not is_inert(codebase, path, statement):
        raise Unbounded(f"{path}:{statement.lineno} runs at import")
    if isinstance(statement, ast.Expr):
        return ["__doc__", "getdoc"]
    names = _bound(statement)
    for name in names:
        is_setting = not (
            name.startswith("_") or isinstance(statement, Definition | ast.Import | ast.ImportFrom)
        )
        if name == "*" or name.startswith("__") or (is_setting and defined_by(statement)):
            raise Unbounded(f"`{name}` in {path} may be read by code that does not name it")
        _require_no_lookup(codebase, path, name)
    return names


def _require_no_lookup(codebase: Codebase, path: str, name: str) -> None:
    if reaches_global(codebase, path, name) or may_be_global_hook(codebase, Symbol(path, name)):
        raise Unbounded(f"`{name}` in {path} may be looked up by a computed name")


def _bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [bound_by(alias) for alias in statement.names]
    if isinstance(statement, ast.If):
        return [name for each in statement.orelse for name in _bound(each)]
    return defined_by(statement) or list(filter(None, [last_name(getattr(statement, "name", statement))]))


class Mentions:
    def __init__(self, codebase: Codebase, knowledge: Knowledge, effect: Effect) -> None:
        self._codebase, self._knowledge, self._effect = codebase, knowledge, effect
        self._files: set[str] = set()

    def follow(self, names: Iterable[str]) -> None:
        codebase, words = self._codebase, list(dict.fromkeys(names))
        tests = list(filter(is_test_path, codebase.snapshot.python_files)) if words else []
        for word in _REFLECTIVE:
            for path in codebase.mentioning(word, tests):
                self._in_file(path, word)
        read = (need.removeprefix(READ) for need in self._knowledge.starting_with(READ))
        data = [path for path in read if path in codebase.snapshot and not path.endswith(".py")]
        for word in words:
            self._effect.needs.update(READ + path for path in codebase.mentioning(word, data))
            for path in codebase.mentioning(word):
                words += [name for name in self._in_file(path, word) if name not in words]

    def _in_file(self, path: str, word: str) -> list[str]:
        """Returns the further names that now stand for something changed."""
        self._files.add(path)
        if len(self._files) > _MOST_FILES:
            raise Unbounded(f"changed names are used in over {_MOST_FILES} files")
        if not (source := self._codebase.source(path)):
            return []
        self._effect.loaded.add(path)
        is_opaque = self._knowledge.is_opaque(path)
        if path in self._knowledge.collected_files and (is_opaque or b">>>" in source.content):
            self._effect.files.add(path)
        if is_opaque and any(imports_of(self._codebase, path)):
            raise Unbounded(f"{path} uses `{word}`, and its calls are not recorded")
        for name, function in functions_in(source.tree):
            # A library may find a class for itself, and then only its methods show who uses it.
            if word in name.split(".") or has_word(source.text(function), word):
                self._effect.needs.add(call(path, name))
        return [name for each in source.tree.body for name in self._at_import(path, source, each, word)]

    def _at_import(self, path: str, source: Source, statement: ast.stmt, word: str) -> list[str]:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            names = [bound_by(each) for each in statement.names if word in each.name.split(".")]
        elif not is_test_path(path) and self._decorator_sees(path, source, statement, word):
            raise Unbounded(f"a decorator in {path} may read `{word}` from an annotation")
        elif defined_by(statement) == ["__all__"] or not _uses(source, statement, word):
            return []
        elif is_test_path(path) or not is_inert(self._codebase, path, statement):
            self._effect.owners.add(IMPORT + path)
            return []
        else:
            names = _bound(statement)
        for name in names if not is_test_path(path) else ():
            _require_no_lookup(self._codebase, path, name)
        return names

    def _decorator_sees(self, path: str, source: Source, statement: ast.stmt, word: str) -> bool:
        """As a command or a route does, which checks its arguments before the function is entered."""
        nodes = own_nodes(statement) if has_word(source.text(statement), word) else ()
        return any(
            has_word(source.text(hint), word) and not is_undisguised(self._codebase, path, function)
            for function in nodes
            if isinstance(function, Function)
            for hint in (function.returns, *(each.annotation for each in parameters(function.args)))
            if hint
        )


def _uses(source: Source, statement: ast.stmt, word: str) -> bool:
    decorators = getattr(statement, "decorator_list", [])
    if not any(has_word(source.text(each), word) for each in (statement, *decorators)):
        return False
    nodes = list(own_nodes(statement))
    prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in prose)
    return (
        word in map(last_name, nodes)
        or any(isinstance(node, ast.alias) and word in node.name.split(".") for node in nodes)
        or any(isinstance(text, str) and has_word(text.encode(errors="replace"), word) for text in texts)
    )

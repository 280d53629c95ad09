"""What the rest of the project says about the names in one function."""

import ast
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from verifier.names.classes import Class, decorator_names, is_property, members
from verifier.names.codebase import Codebase
from verifier.names.effects import is_undisguised
from verifier.names.meanings import Symbol, definition, global_meaning
from verifier.names.resources import may_open
from verifier.names.scopes import Function
from verifier.proofs.accesses import closed_family
from verifier.proofs.draft import Doubt, Draft, require, source_of
from verifier.proofs.flow.variables import is_local
from verifier.proofs.frames import reads_its_frame
from verifier.proofs.patches import is_fixed, is_patched
from verifier.proofs.supplies import free_names

_CONTAINER_METHODS = ("add", "append", "extend", "get", "insert", "join", "setdefault", "update", "write")
_TIED_TO_ITS_PLACE = re.compile(rb"\b(super|__class__|stacklevel|yield|nonlocal|import)\b|\.__\w*[^\W_]\b")


class Surroundings:
    def __init__(
        self, draft: Draft, codebase: Codebase, path: str, dotted: str, changed: Collection[str]
    ) -> None:
        """Only the `changed` names, which the two forms use differently, are looked up."""
        self._draft, self._codebase, self._path, self._changed = draft, codebase, path, changed
        self._source = source_of(codebase, path)
        self._owner = self._source.classes.get(dotted.rpartition(".")[0])
        function = self._source.functions[dotted]
        is_bound = self._owner and function.args.args and _takes_an_instance(codebase, path, function)
        self._self = f"{function.args.args[0].arg}@" if is_bound else None
        self._found: dict[str, ast.AST | None] = {}

    def constant(self, name: str) -> ast.expr | None:
        """The literal that a global stands for."""
        node = self._global(name)
        value: ast.expr | None = getattr(node, "value", None)
        return value if value and _is_literal(value) else None

    def function(self, callee: ast.expr) -> tuple[Function, list[ast.expr]] | None:
        """What a call surely runs, with the arguments that it gets implicitly."""
        if isinstance(callee, ast.Name) and isinstance(node := self._global(callee.id), Function):
            return None if node.decorator_list else (node, [])
        if isinstance(callee, ast.Attribute) and (node := self._method(callee)):
            return node, [] if node.decorator_list else [callee.value]
        return None

    def can_inline(self, function: Function) -> bool:
        home = self._source if function in self._source.functions.values() else None
        text = home.text(function) if home else ast.unparse(function).encode()
        inner = (node for statement in function.body for node in ast.walk(statement))
        if _TIED_TO_ITS_PLACE.search(text) or any(
            isinstance(node, Function | ast.ClassDef) for node in inner
        ):
            return False
        return not reads_its_frame(function) and not function.args.vararg and not function.args.kwarg

    def may_open(self, code: ast.AST) -> bool:
        """Whether it may make an object for which it matters how long a variable holds it."""
        return may_open(self._codebase, self._path, code)

    def is_steady(self, node: ast.expr, is_callee: bool) -> bool:
        """Whether fetching this gives the same thing before and after any other code runs."""
        match node:
            case ast.Name(id=name):
                return not is_local(name) and name not in self._rebound
            case ast.Attribute(value=ast.Constant()):
                return True
            case ast.Attribute(value=ast.Name(id=name), attr=attr) if is_callee and is_local(name):
                is_method = self._is_method(attr) if name == self._self else attr in _CONTAINER_METHODS
                return is_method and not self._is_assigned(attr)
            case ast.Attribute(value=inner, attr=attr) if is_callee and not self._is_assigned(attr):
                return self._is_imported(inner)
            case _:
                return False

    def is_plain_field(self, target: ast.Attribute) -> bool:
        """Whether it is `self.name`, and assigning to it only stores the value."""
        if target.attr in self._changed and self._is_self(target.value):
            with suppress(Doubt):
                return not any(members(self._codebase, cls, target.attr) for cls in self._family(target.attr))
        return False

    @cached_property
    def inverts_equality(self) -> bool:
        """Whether `!=` is the opposite of `==`, as it is unless a class defines it apart."""
        return "!=" in self._changed and not self._codebase.mentioning("__ne__")

    def _is_self(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == self._self

    def _is_method(self, name: str) -> bool:
        named = [each for each in self._source.functions.values() if each.name == name]
        return bool(named) and not any(is_property(self._codebase, self._path, each) for each in named)

    def _is_imported(self, node: ast.expr) -> bool:
        """An imported name or a submodule, unlike the data within one, which may be rebound."""
        dotted, imports = ast.unparse(node), self._source.imports
        if dotted == "os.path":
            return any(each.bound == "os" for each in imports)
        return dotted != "sys" and any(dotted in (each.bound, each.alias.name) for each in imports)

    def _is_assigned(self, attribute: str) -> bool:
        return bool(re.search(rf"\.{attribute}\s*(:[^=\n]+)?=[^=]".encode(), self._source.content))

    @cached_property
    def _rebound(self) -> set[str]:
        declared = self._source.nodes(ast.Global) if b"global " in self._source.content else ()
        return {name for node in declared for name in node.names}

    def _family(self, name: str) -> list[Class]:
        if self._owner is None:
            raise Doubt
        return closed_family(self._codebase, Class(self._path, self._owner), name)

    def _global(self, name: str) -> ast.AST | None:
        if name in self._changed and name not in self._found:
            self._found[name] = None
            with suppress(Doubt):
                self._found[name] = self._definition(name)
        return self._found.get(name)

    def _definition(self, name: str) -> ast.stmt:
        base, symbol = self._codebase, global_meaning(self._codebase, self._path, name)
        if not isinstance(symbol, Symbol) or not (node := definition(base, symbol)):
            raise Doubt
        statement, after = (
            source_of(base, symbol.path).statement_of(node),
            self._draft.head.source(symbol.path),
        )
        require(isinstance(statement, Function) or isinstance(node, ast.Name))
        require(
            statement is source_of(base, symbol.path).definitions.get(symbol.name) and is_fixed(base, symbol)
        )
        _require_unedited(statement, after.definitions.get(symbol.name) if after else None)
        for used in free_names([statement]) if symbol.path != self._path else ():
            meant = global_meaning(base, symbol.path, used)
            require(meant == global_meaning(base, self._path, used) and not used.startswith("__"))
            require(is_fixed(base, meant) if isinstance(meant, Symbol) else not is_patched(base, used))
            require(self._source.is_for_typing(used) == source_of(base, symbol.path).is_for_typing(used))
        return statement

    def _method(self, callee: ast.Attribute) -> Function | None:
        name, base = callee.attr, self._codebase
        if name not in self._changed or not self._is_self(callee.value):
            return None
        with suppress(Doubt):
            bindings = [node for each in self._family(name) for node in members(base, each, name)]
            dotted = next((key for key, node in self._source.functions.items() if [node] == bindings), "")
            require(dotted and self._source.classes.get(dotted.rpartition(".")[0]) is self._owner)
            method = self._source.functions[dotted]
            require(decorator_names(base, self._path, method) in ([], ["staticmethod"]))
            require(not is_patched(base, name))
            _require_unedited(method, source_of(self._draft.head, self._path).functions.get(dotted))
            return method
        return None


def _takes_an_instance(codebase: Codebase, path: str, method: Function) -> bool:
    return is_undisguised(codebase, path, method) and not any(
        name in ("staticmethod", "classmethod") for name in decorator_names(codebase, path, method)
    )


def _require_unedited(old: ast.stmt, new: ast.stmt | None) -> None:
    """An edit would be judged by the tests of its other users, and say nothing of this one."""
    require(new is None or ast.dump(new) == ast.dump(old))


def _is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple):
        return all(map(_is_literal, node.elts))
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)

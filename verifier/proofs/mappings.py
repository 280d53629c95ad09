"""Which keys a mapping may have when it is unpacked into a call."""

import ast
from collections.abc import Collection

from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
from verifier.names.meanings import last_name
from verifier.names.scopes import Comprehension, Function
from verifier.proofs.calls import defaults
from verifier.proofs.draft import source_of

_READERS = ("get", "pop", "items", "keys", "values")


class Keys:
    """Of mappings that start as a literal or as `**kwargs`, which is taken to hold none of `names`."""

    def __init__(self, codebase: Codebase, names: Collection[str]) -> None:
        self._codebase, self._names = codebase, names
        self._assumed: set[object] = set()  # being checked already, for mappings that feed each other

    def are_others(self, path: str, node: ast.expr) -> bool:
        """Whether it surely has none of the names."""
        self._assumed.clear()
        return self._is_clear(path, node)

    def _is_clear(self, path: str, node: ast.expr) -> bool:
        match node:
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                return all(
                    self._is_other(key) if key else self._is_clear(path, value) for key, value in pairs
                )
            case ast.IfExp(body=one, orelse=other):
                return self._is_clear(path, one) and self._is_clear(path, other)
            case ast.Name():
                return self._variable_is_clear(path, node)
            case ast.Attribute(attr=name):
                return self._attribute_is_clear(name)
            case _:
                return False

    def _variable_is_clear(self, path: str, use: ast.Name) -> bool:
        source = source_of(self._codebase, path)
        home = source.scopes.home(use)
        if use in self._assumed or not isinstance(function := home.node, Function):
            return use in self._assumed
        self._assumed.add(use)
        occurrences = source.scopes.variable(home, use.id)
        repeats = any(
            isinstance(node, ast.For | ast.AsyncFor | ast.While | Comprehension)
            for node in ast.walk(function)
        )
        is_in_order = not repeats and all(each.scope is home for each in occurrences)
        is_in_order &= isinstance(source.parents[use], ast.keyword)  # unpacking copies it there and then
        end = source.span(source.statement_of(use))[1]
        due = (each.node for each in occurrences if not is_in_order or source.span(each.node)[0] < end)
        return all(node is function.args.kwarg or self._adds_none(path, node) for node in due)

    def _attribute_is_clear(self, name: str) -> bool:
        """On every object that has it, since the receivers are not told apart."""
        if name in self._assumed:
            return True
        self._assumed.add(name)
        found: list[tuple[str, ast.Attribute]] = []
        for path in self._codebase.mentioning(name):
            source = source_of(self._codebase, path)
            if any(each.binds and not each.home.is_local for each in source.scopes.named.get(name, ())):
                return False
            found += [(path, node) for node in source.nodes(ast.Attribute) if node.attr == name]
        is_ours = any(isinstance(node.ctx, ast.Store) for _, node in found)
        return is_ours and all(is_test_path(path) or self._adds_none(path, node) for path, node in found)

    def _adds_none(self, path: str, use: ast.AST) -> bool:
        """Whether this mention of a mapping neither gives it one of the names nor lets anything do so."""
        parents = source_of(self._codebase, path).parents
        match parents[use], parents.get(parents[use]):
            case ast.arguments() as signature, _:
                return self._is_kept_clear(path, signature, use)
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(
                target=target, value=ast.expr() as value
            ), _:
                return self._is_clear(path, value if target is use else target)
            case ast.Subscript(slice=key, ctx=context), _:
                return not isinstance(context, ast.Store) or self._is_other(key)
            case ast.Attribute(attr="setdefault"), ast.Call(args=[key, *_]):
                return self._is_other(key)
            case ast.Attribute(attr="update"), ast.Call(args=[more], keywords=[]):
                return self._is_clear(path, more)
            case ast.Attribute(attr=method), _:
                return method in _READERS
            case ast.Call(func=ast.Attribute(attr="update", value=ast.Name() as other)), _:
                return self._is_clear(path, other)
            case (
                (ast.keyword(arg=None) | ast.Compare() | ast.FormattedValue() | ast.If() | ast.UnaryOp()),
                _,
            ):
                return True
            case ast.Dict(keys=keys, values=values), _:
                return any(key is None and value is use for key, value in zip(keys, values, strict=True))
            case _:
                return False

    def _is_kept_clear(self, path: str, signature: ast.arguments, use: ast.AST) -> bool:
        """For either side of `mapping=mapping`, by which a closure keeps a loop's variable."""
        source, name = source_of(self._codebase, path), getattr(use, "arg", last_name(use))
        default = defaults(signature).get(name)
        if (
            not isinstance(default, ast.Name)
            or default.id != name
            or not (use is default or isinstance(use, ast.arg))
        ):
            return False
        inner = source.scopes.variable(source.scopes.opened_by[source.parents[signature]], name)
        uses = (each.node for each in inner if not isinstance(each.node, ast.arg))
        is_closure = source.scopes.home(default).is_local
        return (
            is_closure and self._is_clear(path, default) and all(self._adds_none(path, node) for node in uses)
        )

    def _is_other(self, key: ast.expr) -> bool:
        return isinstance(key, ast.Constant) and key.value not in self._names

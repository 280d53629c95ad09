"""A file's definitions, and the names, attributes and strings in each."""

import ast
import re

from transforms.audit.scan.facts import ANY_GLOBAL, ANY_MEMBER, ANY_OWN, COMPUTED, Definition, Fetch, Kind
from verifier.names import scopes
from verifier.names.meanings import last_name
from verifier.names.scopes import Function, Scope, defined_by, parameters
from verifier.names.source import Source

WORD = re.compile(r"[^\W\d]\w*")
_CHAIN = re.compile(r"(?<![\w.'\"])[^\W\d][\w.]*")
_EXAMPLE = re.compile(r"(?m)^\s*(?:>>>|\.\.\.) (.*)")
_HOLE = r"(?:%[sd]|%\(\w+\)s|\{\w*\})"
_PART = re.compile(rf"(?:(\w+){_HOLE}|(\w+_)$)|(?:{_HOLE}\w*?(_\w+)$)")
_MANGLED = re.compile(r"_[^\W_]\w*?(__\w+)")
_TYPE_COMMENT = re.compile(rb"# *type:(?! *ignore)(.*)")
_BY_NAME = {
    "getattr",
    "hasattr",
    "setattr",
    "delattr",
    "attrgetter",
    "methodcaller",
    "getmembers",
    "dir",
    "vars",
}
_CONTAINERS = {"dict", "list", "set", "defaultdict", "OrderedDict", "Counter", "deque"}
_MAKERS = _CONTAINERS | {
    *(
        "compile",
        "frozenset",
        "tuple",
        "object",
        "TypeVar",
        "ParamSpec",
        "NewType",
        "namedtuple",
        "getLogger",
    ),
    *("Lock", "RLock", "Struct", "Path", "timedelta", "Decimal", "partial", "range", "join", "split", "len"),
}
_ALTERING = {
    "append",
    "extend",
    "insert",
    "pop",
    "popitem",
    "remove",
    "clear",
    "update",
    "add",
    "discard",
    "setdefault",
}


def dotted(node: ast.AST) -> str:
    """Of a base or a decorator, without its arguments or parameters."""
    parts = list[str]()
    node = node.value if isinstance(node, ast.Subscript) else node
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else COMPUTED


def _unmangled(words: list[str]) -> list[str]:
    return [match[1] for word in words if word[0] == "_" and (match := _MANGLED.fullmatch(word))]


class Reader:
    """Goes once over the nodes, which `Scopes` holds in source order."""

    def __init__(self, source: Source) -> None:
        self._source, self._scopes = source, source.scopes
        self.definitions = [Definition("", Kind.MODULE, 1)]
        self.imports: list[Fetch] = []
        self.functions: list[tuple[str, Function]] = []
        self._numbers = {"": 0}
        self._holders = {self._scopes.module: 0}  # the scopes whose names are definitions
        self._selves: set[tuple[Scope, str]] = set()
        self._fetched = {(self._scopes.around[e.alias].home(e.bound), e.bound) for e in source.imports}
        self._homes: dict[tuple[Scope, str], Scope] = {}
        self._done: set[ast.AST] = set(source.listed)
        self._hints: set[ast.AST] = set()
        self._number, self._now, self._is_hint = 0, self.definitions[0], False
        for node, scope in self._scopes.around.items():
            if node not in self._done:
                self._is_hint = node in self._hints
                self._visit(node, scope)
        for comment in _TYPE_COMMENT.findall(source.content):
            self.definitions[0].words.update(WORD.findall(comment.decode()))

    def _visit(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Name():
                if type(node.ctx) is not ast.Store:
                    self._refer(node.id, [], node.lineno, scope)
                elif node.id in scope.globals:
                    self._now.changes.add(node.id)
                    self._refer(node.id, [], node.lineno, scope)
            case ast.Constant():
                if isinstance(node.value, str):
                    self._string(node.value)
            case ast.Attribute():
                self._attribute(node, scope)
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                self._call(node, name, scope)
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                if scope in self._holders:
                    self._number = self._define(node, scope)
                    self._now = self.definitions[self._number]
                self._statement(node, scope)
            case ast.alias():
                self._fetch(node, scope)
            case ast.Subscript(ctx=ast.Store() | ast.Del(), value=ast.Name(id=name)):
                self._alter(name, scope)
            case (
                ast.JoinedStr(values=[*_, ast.FormattedValue(), ast.Constant(value=str(end))])
                | ast.BinOp(op=ast.Add(), right=ast.Constant(value=str(end)))
            ):
                self._string("{}" + end)
            case ast.MatchClass():
                self._now.attributes |= dict.fromkeys(node.kwd_attrs, node.lineno)
            case _:
                pass

    def _define(self, node: ast.AST, scope: Scope) -> int:
        """The number of the definition that the statement belongs to."""
        holder = self._holders[scope]
        names = defined_by(node) if isinstance(node, ast.stmt) else []
        if isinstance(node, ast.TypeAlias):
            names = [node.name.id]
        if not isinstance(node, ast.stmt) or len(names) != 1:
            return holder
        name = f"{self.definitions[holder].name}.{names[0]}".lstrip(".")
        number = self._numbers.setdefault(name, len(self.definitions))
        if number == len(self.definitions):
            self.definitions.append(Definition(name, Kind.VARIABLE, node.lineno))
        own, decorators = self.definitions[number], list[ast.expr](getattr(node, "decorator_list", []))
        own.is_in_block |= not holder and node.col_offset > 0
        own.size += (node.end_lineno or 0) - min(each.lineno for each in (node, *decorators)) + 1
        own.decorators += tuple(dotted(e.func if isinstance(e, ast.Call) else e) for e in decorators)
        own.has_docstring |= (
            isinstance(node, scopes.Definition) and ast.get_docstring(node, False) is not None
        )
        if isinstance(node, ast.ClassDef):
            own.kind, own.bases = Kind.CLASS, (*own.bases, *map(dotted, node.bases))
            own.metaclass = next((dotted(e.value) for e in node.keywords if e.arg == "metaclass"), "")
            self._holders[self._scopes.opened_by[node]] = number
        elif isinstance(node, Function):
            own.kind = Kind.METHOD if holder else Kind.FUNCTION
            self.functions.append((name, node))
            if holder and "staticmethod" not in own.decorators:
                firsts = ((self._scopes.opened_by[node], e.arg) for e in parameters(node.args)[:1])
                self._selves |= {each for each in firsts if len(self._scopes.bindings(*each)) == 1}
        elif value := getattr(node, "value", None):
            calls = [last_name(each.func) for each in ast.walk(value) if isinstance(each, ast.Call)]
            own.acts |= not _MAKERS.issuperset(calls)
            own.is_container = isinstance(value, ast.List | ast.Dict | ast.Set) or (
                isinstance(value, ast.Call) and calls[0] in _CONTAINERS
            )
        return number

    def _statement(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
                self._done.add(docstring)
                if ">>>" in text:
                    self._now.words.update(WORD.findall(" ".join(_EXAMPLE.findall(text))))
            case ast.AugAssign(target=ast.Name(id=name)):
                self._refer(name, [], node.lineno, scope)
            case ast.ClassDef(bases=[_, _, *_] as bases) if scope.parent:
                self._now.mixed.update(dotted(each).rpartition(".")[2] for each in bases)
            case ast.AnnAssign():
                self._annotation(node.annotation, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                for annotation in (node.returns, *(each.annotation for each in parameters(node.args))):
                    self._annotation(annotation, scope)
            case _:
                pass

    def _annotation(self, annotation: ast.expr | None, scope: Scope) -> None:
        self._is_hint = True
        for node in ast.walk(annotation) if annotation else ():
            if self._source.postpones_annotations:
                self._hints.add(node)
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                for name, *rest in (chain.split(".") for chain in _CHAIN.findall(node.value)):
                    self._refer(name, rest, node.lineno, scope)

    def _string(self, text: str) -> None:
        self._now.words.update(words := WORD.findall(text))
        if "__" in text:
            self._now.words.update(_unmangled(words))
        if "_" in text and " " not in text:
            for formatted, added, ending in _PART.findall(text):
                self._now.words.add(f"*{ending}" if ending else f"{formatted or added}*")

    def _attribute(self, node: ast.Attribute, scope: Scope) -> None:
        parts, base = list[str](), node
        while type(base) is ast.Attribute:
            self._done.add(base)
            parts.insert(0, base.attr)
            base = base.value
        parts += _unmangled(parts)
        if type(base) is ast.Name:
            self._done.add(base)
            self._refer(base.id, parts, node.lineno, scope)
            if parts[-1] in _ALTERING or type(node.ctx) is not ast.Load:
                self._alter(base.id, scope)
            if parts[0] == "__dict__" and (self._home(base.id, scope), base.id) not in self._selves:
                self._now.lookups.add(ANY_MEMBER)
        else:
            self._members(parts, node.lineno, type(base) is ast.Call and last_name(base.func) == "super")

    def _refer(self, name: str, parts: list[str], line: int, scope: Scope) -> None:
        home = self._home(name, scope)
        if home.parent is None or (home, name) in self._fetched:
            self._now.chains.setdefault(".".join([self._key(name, home), *parts]), line)
            if not self._is_hint:
                self._now.needs.add(name)
        elif home.is_class:
            self._members([name, *parts], line, is_own=True)
            self._now.chains.setdefault(name, line)  # until the class has bound it, it is the global
        else:
            self._members(parts, line, (home, name) in self._selves)

    def _members(self, parts: list[str], line: int, is_own: bool) -> None:
        for position, part in enumerate(parts):
            (self._now.own if is_own and not position else self._now.attributes).setdefault(part, line)

    def _alter(self, name: str, scope: Scope) -> None:
        if self._home(name, scope).parent is None:
            self._now.changes.add(name)

    def _call(self, node: ast.Call, name: str, scope: Scope) -> None:
        if name in ("globals", "eval", "exec") or (name in ("locals", "vars", "dir") and not scope.parent):
            self._now.lookups.add(ANY_GLOBAL)
        elif name in ("type", "new_class") and len(node.args) > 1:
            self._now.mixed.update(map(last_name, getattr(node.args[1], "elts", ())))
        elif name in _BY_NAME and node.args:
            subject, key = node.args[0], node.args[:2][-1]
            match key:
                case ast.Constant():
                    return
                case (
                    ast.BinOp(left=ast.Constant(value=str(start)))
                    | ast.JoinedStr(values=[ast.Constant(value=str(start)), *_])
                ) if match := re.match(r"_*[^\W_]\w*", start):
                    self._now.words.add(f"{match[0]}*")
                    return
                case _:
                    pass
            self._now.lookups.add(ANY_OWN if self._is_own(subject, scope) else ANY_MEMBER)

    def _is_own(self, node: ast.expr, scope: Scope) -> bool:
        """Whether it is `self` or `cls`, or the class of that."""
        match node:
            case ast.Call(func=ast.Name(id="type"), args=[inner]) | ast.Attribute(inner, "__class__"):
                return self._is_own(inner, scope)
            case _:
                return isinstance(node, ast.Name) and (self._home(node.id, scope), node.id) in self._selves

    def _fetch(self, alias: ast.alias, scope: Scope) -> None:
        source, each = self._source, self._source.import_of[alias]
        when, home = each.when, self._home(each.bound, scope)
        lines = source.content[source.offset(each.statement.lineno) : source.offset(alias.lineno + 1)]
        in_main_block = when.conditional and not when.guarded  # any other condition counts as a guard
        self.imports.append(
            Fetch(
                self._key(each.bound, home),
                each.module,
                each.member or "",
                each.level,
                alias.lineno,
                self._number,
                is_aliased=bool(alias.asname),
                at_load=not (when.in_function or when.for_typing or when.deferred or in_main_block),
                is_offered=alias.asname == alias.name or b"noqa" in lines.lower() or home.is_class,
                is_guarded=when.guarded and not when.for_typing,
            )
        )

    def _home(self, name: str, scope: Scope) -> Scope:
        if (home := self._homes.get((scope, name))) is None:
            home = self._homes[scope, name] = scope.home(name)
        return home

    def _key(self, name: str, home: Scope) -> str:
        return f"{name}@{getattr(home.node, 'lineno', 0)}" if home.parent else name

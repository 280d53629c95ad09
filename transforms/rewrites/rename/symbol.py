"""Renames a module-level function, class or variable."""

import ast
import re

from transforms.editing.draft import Draft, place
from transforms.editing.variables import require_free, respell_uses, scopes_using
from transforms.errors import Declined
from transforms.finding.documents import follow_dotted, follow_examples, means, named_attributes
from transforms.finding.targets import definitions_named
from transforms.finding.texts import Passage, passages, require_readable, substitute
from transforms.specs import Rename
from verifier.names.exports import starred
from verifier.names.imports import Import
from verifier.names.locations import Module
from verifier.names.meanings import Symbol, foreign_name, global_meaning, meaning
from verifier.names.mentions import is_type
from verifier.names.privacy import is_dunder
from verifier.names.scopes import Function, Scope
from verifier.names.source import Source

_LABELLED = (
    "TypeVar",
    "ParamSpec",
    "TypeVarTuple",
    "NewType",
    "namedtuple",
    "NamedTuple",
    "TypedDict",
    "Enum",
)


class SymbolRename:
    def __init__(self, draft: Draft, symbol: Symbol, spec: Rename) -> None:
        self._draft, self._code, self._symbol, self._keep_old = draft, draft.code, symbol, spec.keep_old
        self._old, self._new = symbol.name, spec.to
        self._known: dict[str, bool] = {symbol.path: True}

    def run(self) -> None:
        self._require_renamable()
        for path in self._code.mentioning(self._old):
            if not self._code.snapshot[path].ignored and (source := self._code.source(path)):
                self._rename_in(path, source)
        for path, string, owner in named_attributes(self._draft, self._old):
            if self._offers(meaning(self._code, path, owner)):
                self._draft.respell(path, string, self._old, self._new)
        self._rename_in_texts()

    def _require_renamable(self) -> None:
        path, source = self._symbol.path, self._draft.source(self._symbol.path)
        if is_dunder(self._old):
            raise Declined(f"Python gives `{self._old}` its meaning.")
        require_readable(self._draft, self._old, path)
        for node in source.global_bindings(self._old):
            if isinstance(node, Function) and any(
                "fixture" in ast.unparse(each) for each in node.decorator_list
            ):
                raise Declined(f"`{self._old}` is a pytest fixture, which tests ask for by its name.")
        if path.endswith("__init__.py") and self._code.locations.find(path, self._new, level=1):
            raise Declined(f"The package has a module `{self._new}`.", "Choose another name.")

    def _offers(self, module: object) -> bool:
        """Whether this is a module whose attribute of the old name gets the new one."""
        file = module.file if isinstance(module, Module) else None
        if file and file not in self._known:
            self._known[file] = False
            source = self._code.source(file)
            is_kept = self._keep_old and file.endswith("__init__.py")
            self._known[file] = bool(
                source and not is_kept and self._follows(file, source, source.scopes.module)
            )
        return bool(file and self._known[file])

    def _fetches(self, path: str, each: Import) -> bool:
        module = self._code.module(path, each)
        is_named = each.member == self._old or (
            each.member == "*" and self._old in starred(self._code, module).names
        )
        return is_named and self._offers(module)

    def _follows(self, path: str, source: Source, home: Scope) -> bool:
        """Whether the variable of the old name in this scope is the symbol."""
        bindings = source.scopes.bindings(home, self._old)
        imports = [source.import_of[node] for node in bindings if node in source.import_of]
        return any(
            self._fetches(path, each) for each in (imports if bindings or home.parent else source.stars)
        )

    def _rename_in(self, path: str, source: Source) -> None:
        draft, old, new = self._draft, self._old, self._new
        is_offered = self._offers(Module(path))
        homes = {each.home for each in source.scopes.named.get(old, ())} - {source.scopes.module}
        following = {home for home in homes if not home.is_class and self._follows(path, source, home)}
        for home in following | ({source.scopes.module} if is_offered else set[Scope]()):
            require_free(draft, path, home, new, scopes_using(source, home, old))
            self._require_reached_by_star(path, source, home)
            respell_uses(draft, path, home, old, new)
        for each in (each for each in source.imports if old in (each.member, each.bound)):
            home = source.scopes.around[each.alias].home(each.bound)
            name = new if self._fetches(path, each) else each.alias.name
            bound = (
                new
                if each.bound == old and (home in following or (is_offered and not home.parent))
                else each.bound
            )
            if (name, bound) != (each.alias.name, each.bound):
                is_spelled = name != bound or each.alias.asname == each.alias.name
                draft.replace(path, each.alias, f"{name} as {bound}" if is_spelled else name)
        for node in source.nodes(ast.Attribute):
            if node.attr == old and self._offers(meaning(self._code, path, node.value)):
                draft.respell(path, node, old, new)
        for string in source.nodes(ast.Constant):
            if (
                isinstance(string.value, str)
                and old in string.value
                and self._is_named_by(path, source, string)
            ):
                draft.respell(path, string, old, new)

    def _require_reached_by_star(self, path: str, source: Source, home: Scope) -> None:
        by_star = not home.parent and not source.global_bindings(self._old) and source.reads_global(self._old)
        for star in source.stars if by_star and self._new.startswith("_") else ():
            offering = self._code.source(getattr(self._code.module(path, star), "file", None))
            if self._fetches(path, star) and offering and not offering.has_all:
                raise Declined(f"The star import at {place(path, star.alias)} would not bring `{self._new}`.")

    def _is_named_by(self, path: str, source: Source, string: ast.Constant) -> bool:
        if string.value != self._old:
            owner = re.search(rf"(\w+)\.{self._old}\b", str(string.value))
            return bool(
                owner and is_type(source, string) and self._offers(global_meaning(self._code, path, owner[1]))
            )
        match source.statement_of(string):
            case ast.Assign(targets=[ast.Name(id=self._old)], value=ast.Call(func=maker, args=[first, *_])):
                is_label = first is string and foreign_name(self._code, path, maker).endswith(_LABELLED)
                return is_label and path == self._symbol.path
            case _:
                return string in source.listed and self._offers(Module(path))

    def _rename_in_texts(self) -> None:
        draft, code, old, new = self._draft, self._code, self._old, self._new

        def dotted(passage: Passage, owner: str, separator: str) -> str | None:
            return f"{owner}{separator}{new}" if self._offers(means(code, passage, owner)) else None

        def is_ours(passage: Passage, module: str | None) -> bool:
            return self._offers(means(code, passage, module) if module else Module(passage.path))

        follow_dotted(draft, old, dotted)
        is_unique = list(definitions_named(code, old)) == [self._symbol] and not self._keep_old
        follow_examples(draft, old, new, is_ours, is_unique)
        for passage in passages(draft, old):
            if passage.path.endswith(".pyi") and self._offers(Module(passage.path.removesuffix("i"))):
                substitute(draft, passage, rf"(?<![\w.])({old})(?!\w)", lambda _: new)

"""Makes the names that some code uses mean the same in another module."""

import ast
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.imports import Wanted, add_import
from transforms.editing.usage import names_in_type, serves
from transforms.errors import Declined
from transforms.finding.cycles import route
from transforms.finding.modules import absolute, dotted_name, package_of, written
from verifier.names.imports import Import
from verifier.names.meanings import Foreign, Symbol, foreign_name, global_meaning, imported
from verifier.names.mentions import is_in_annotation
from verifier.names.source import Source


def globals_used(source: Source, nodes: Iterable[ast.AST]) -> dict[str, list[ast.AST]]:
    """Each module-level name or builtin that they read, with the names and quoted types that do."""
    found: dict[str, list[ast.AST]] = {}
    for node in (inner for each in nodes for inner in ast.walk(each)):
        is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        quoted = names_in_type(source, node) if isinstance(node, ast.Constant) else []
        for name in [node.id] if isinstance(node, ast.Name) and is_read else quoted:
            if source.scopes.around[node].home(name).parent is None:
                found.setdefault(name, []).append(node)
    return found


def is_only_for_typing(source: Source, node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) or (source.postpones_annotations and is_in_annotation(source, node))


def rebased(draft: Draft, origin: str, each: Import, home: str) -> Wanted:
    """An import of `origin`, as `home` has to write it."""
    dotted = absolute(package_of(draft.code, origin), Wanted.of(each).module)
    return replace(Wanted.of(each), module=written(draft.code, home, dotted, each) if each.level else dotted)


@dataclass
class Supplies:
    imports: dict[Wanted, bool] = field(default_factory=dict[Wanted, bool])  # true: for type checkers alone
    copies: list[str] = field(default_factory=list[str])  # statements that are repeated, not imported

    def deliver(self, draft: Draft, home: str) -> None:
        for wanted, for_typing in sorted(self.imports.items(), key=lambda each: each[1]):
            add_import(draft, home, wanted, for_typing)


class Supplier:
    """Declines if a name means something else in `home`."""

    def __init__(self, draft: Draft, origin: str, home: str, brought: Collection[str] = ()) -> None:
        """`brought` are the names that come along."""
        self._draft, self._origin, self._home, self._brought = draft, origin, home, set(brought)
        self._source, self._there = draft.source(origin), draft.source(home)
        self.supplies = Supplies()

    def provide(self, used: Mapping[str, list[ast.AST]]) -> Supplies:
        for name, nodes in used.items():
            if name not in self._brought and not (
                name.startswith("__") and not self._source.global_bindings(name)
            ):
                self._provide(name, nodes)
        return self.supplies

    def _provide(self, name: str, nodes: list[ast.AST]) -> None:
        code, source = self._draft.code, self._source
        meant, there = (global_meaning(code, path, name) for path in (self._origin, self._home))
        bindings = source.global_bindings(name)
        if not bindings and meant == there:  # a builtin, or from a star import that both have
            return
        if self._is_repeated(name):
            return
        if there not in (None, meant, Foreign(f"builtins.{name}")) or (
            meant != there and self._there.reads_global(name)
        ):
            raise Declined(
                f"The code uses `{name}`, which means something else in {self._home}.",
                "Rename one of them first.",
            )
        if isinstance(meant, Symbol) and meant.path == self._home:
            if meant.name != name:
                raise Declined(
                    f"{self._origin} knows `{meant.name}` of {self._home} as `{name}`.",
                    "Drop that alias first.",
                )
            return
        for_typing = all(is_only_for_typing(source, node) for node in nodes)
        imports = [source.import_of[node] for node in bindings if node in source.import_of]
        if (
            imports
            and len(imports) == len(bindings)
            and all(e.when.for_typing or not e.when.conditional for e in imports)
        ):
            for each in imports:
                is_had = (
                    meant == there and each.member and (for_typing or not self._there.is_for_typing(name))
                )
                if not is_had and (not nodes or any(serves(source, each, node) for node in nodes)):
                    is_deferred = each.when.for_typing or (for_typing and self._leads_back(each))
                    self._want(self._direct(each), is_deferred)
        elif (statement := self._copyable(bindings)) and meant != there:
            self._brought |= {
                each.name
                for named in source.scopes.named.values()
                for each in named
                if each.binds
                and each.home.parent is None
                and blocks.top_statement(source, each.node) is statement
            }
            self.provide(globals_used(source, [statement]))
            lines = blocks.lines_of(self._draft, self._origin, statement)
            self.supplies.copies.append(self._draft.text(self._origin, blocks.span_of(source, lines)))
        elif meant != there:
            self._from_its_definition(name, meant, for_typing)

    def _leads_back(self, each: Import) -> bool:
        """Whether running the import in `home` may close a cycle."""
        code = self._draft.code
        loaded = code.loaded_by(self._origin, each)[-1:]
        return any(route(code, file, end) for file in loaded for end in (self._origin, self._home))

    def _is_repeated(self, name: str) -> bool:
        """Both modules define it in the same words, as they may a logger or a type variable."""
        sides = [
            [
                ast.dump(blocks.top_statement(source, node))
                for node in source.global_bindings(name)
                if not isinstance(node, ast.alias)
            ]
            for source in (self._source, self._there)
        ]
        kinds = (ast.Name,)
        return (
            bool(sides[0])
            and sides[0] == sides[1]
            and all(isinstance(n, kinds) for n in self._source.global_bindings(name))
        )

    def _copyable(self, bindings: list[ast.AST]) -> ast.stmt | None:
        """A type variable, a named logger, or imports with their fallbacks: a copy means the same."""
        statements = {blocks.top_statement(self._source, node) for node in bindings}
        match list(statements):
            case [ast.Assign(value=ast.Call(func=callee)) as only] if ast.unparse(callee).endswith(
                ("TypeVar", "ParamSpec")
            ):
                return only
            case [ast.Assign(value=ast.Call(func=callee, args=[ast.Constant()])) as only]:
                is_logger = foreign_name(self._draft.code, self._origin, callee) == "logging.getLogger"
                return only if is_logger else None
            case [ast.Try() | ast.If() as only] if any(isinstance(node, ast.alias) for node in bindings):
                parts = [each for each in ast.walk(only) if isinstance(each, ast.stmt)]
                is_plain = all(
                    isinstance(e, ast.Try | ast.If | ast.Import | ast.ImportFrom | ast.Assign | ast.Pass)
                    for e in parts
                )
                acts = any(isinstance(each, ast.Call) or getattr(each, "level", 0) for each in ast.walk(only))
                return only if is_plain and not acts else None
            case _:
                return None

    def _direct(self, each: Import) -> Wanted:
        code = self._draft.code
        if getattr(imported(code, self._origin, each), "file", None) == self._home:
            raise Declined(
                f"{self._home} would import itself, as {place(self._origin, each.alias)} does.",
                "Import the names that it needs with `from` first.",
            )
        return rebased(self._draft, self._origin, each, self._home)

    def _from_its_definition(self, name: str, meant: object, for_typing: bool) -> None:
        if not isinstance(meant, Symbol):
            stars = [rebased(self._draft, self._origin, star, self._home) for star in self._source.stars]
            self.supplies.imports |= dict.fromkeys(stars, False)
            return
        source = self._draft.source(meant.path)
        if rebinding := next((node for node in source.nodes(ast.Global) if meant.name in node.names), None):
            raise Declined(
                f"{place(meant.path, rebinding)} rebinds `{name}`, and an import would not follow that.",
                "Move it too.",
            )
        module = written(self._draft.code, self._home, dotted_name(self._draft.code, meant.path))
        self._want(Wanted(module, meant.name, name if name != meant.name else None), for_typing)

    def _want(self, wanted: Wanted, for_typing: bool) -> None:
        self.supplies.imports[wanted] = for_typing and self.supplies.imports.get(wanted, True)

"""What a name or a dotted expression refers to, followed through every import."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from verifier.names.codebase import Codebase, remembered
from verifier.names.exports import starred
from verifier.names.imports import Import
from verifier.names.locations import Module
from verifier.names.scopes import Scope


@dataclass(frozen=True)
class Symbol:
    """A module-level variable of the project, where it is defined."""

    path: str
    name: str


@dataclass(frozen=True)
class Foreign:
    """Something outside the project, such as `builtins.len` or `os.path`."""

    dotted: str

    @property
    def top(self) -> str:
        return self.dotted.partition(".")[0]


Meaning = Symbol | Module | Foreign
_Seen = frozenset[Symbol]


def meaning(codebase: Codebase, path: str, node: ast.AST) -> Meaning | None:
    """None for a local variable, and for whatever only running the code would tell."""
    if isinstance(node, ast.Attribute):
        return member(codebase, meaning(codebase, path, node.value), node.attr)
    source = codebase.source(path)
    if source and isinstance(node, ast.Name):
        return variable(codebase, path, source.scopes.home(node), node.id)
    return None


def foreign_name(codebase: Codebase, path: str, node: ast.AST) -> str:
    """The dotted name of something outside the project; otherwise empty."""
    found = meaning(codebase, path, node)
    return found.dotted.removeprefix("builtins.") if isinstance(found, Foreign) else ""


def global_meaning(codebase: Codebase, path: str, name: str, seen: _Seen = frozenset()) -> Meaning | None:
    source = codebase.source(path)
    return variable(codebase, path, source.scopes.module, name, seen) if source else None


@remembered
def variable(
    codebase: Codebase, path: str, home: Scope, name: str, seen: _Seen = frozenset()
) -> Meaning | None:
    source, own = codebase.source(path), Symbol(path, name)
    if source is None or own in seen:
        return None
    bindings = source.scopes.bindings(home, name)
    imports = [source.import_of[node] for node in bindings if node in source.import_of]
    if home.parent and len(imports) < len(bindings):
        return None
    found = {imported(codebase, path, each, seen | {own}) for each in imports}
    for star in () if home.parent else source.stars:
        module = codebase.module(path, star)
        if name in starred(codebase, module).names:
            found.add(member(codebase, module, name, seen | {own}))
    if len(found) == 1 and len(imports) == len(bindings):
        return found.pop()
    if home.parent:
        return None
    if bindings or found:
        return own
    return Foreign(f"builtins.{name}") if hasattr(builtins, name) else None


def imported(codebase: Codebase, path: str, each: Import, seen: _Seen = frozenset()) -> Meaning | None:
    """What an import binds its name to."""
    dotted = each.module if each.member or each.alias.asname else each.bound
    module = _module(codebase, path, dotted, each.level)
    return member(codebase, module, each.member, seen) if each.member else module


def member(codebase: Codebase, owner: Meaning | None, name: str, seen: _Seen = frozenset()) -> Meaning | None:
    if isinstance(owner, Foreign):
        return Foreign(f"{owner.dotted}.{name}")
    if not isinstance(owner, Module):
        return None
    found = global_meaning(codebase, owner.file, name, seen) if owner.file else None
    if found and found != Foreign(f"builtins.{name}"):
        return found
    child = codebase.locations.child(owner, name)
    return child and replace(child, guessed=False)


def dotted_meaning(codebase: Codebase, path: str, text: str) -> Meaning | None:
    """What a string such as `pkg.module.name` or `pkg.module:name` would load."""
    top, *rest = text.replace(":", ".").split(".")
    found = _module(codebase, path, top, 0) if top else None
    for part in rest:
        found = member(codebase, found, part)
    return found


def definition(codebase: Codebase, found: Meaning | None) -> ast.AST | None:
    """The node that binds a symbol, if only one does."""
    if isinstance(found, Symbol) and (source := codebase.source(found.path)):
        bindings = source.global_bindings(found.name)
        return bindings[0] if len(bindings) == 1 else None
    return None


def references(codebase: Codebase, path: str) -> Iterator[tuple[ast.Name | ast.Attribute, Meaning]]:
    """Each longest dotted expression of a file that has a meaning."""
    if (source := codebase.source(path)) is None:
        return
    for each in [each for named in source.scopes.named.values() for each in named]:
        node = each.node
        if isinstance(node, ast.Name) and (found := variable(codebase, path, each.home, each.name)):
            while isinstance(outer := source.parents[node], ast.Attribute) and (
                deeper := member(codebase, found, outer.attr)
            ):
                node, found = outer, deeper
            yield node, found


def uses(codebase: Codebase, symbol: Symbol) -> Iterator[tuple[str, ast.Name | ast.Attribute]]:
    """Every expression that means the symbol, under any alias."""
    for word in spellings(codebase, symbol):
        for path in codebase.mentioning(word):
            source = codebase.source(path)
            for node in source.nodes(ast.Name, ast.Attribute) if source else ():
                if last_name(node) == word and meaning(codebase, path, node) == symbol:
                    yield path, node


def spellings(codebase: Codebase, symbol: Symbol) -> list[str]:
    """The symbol's name, and those that imports give it."""
    words = [symbol.name]
    for word in words:
        renames = re.compile(rb"%b[\s\\]+as\b" % re.escape(word.encode()))
        for path in codebase.mentioning(word):
            source = codebase.source(path) if codebase.matches(path, renames) else None
            aliases = (i for i in (source.imports if source else ()) if i.member == word)
            words += sorted({i.bound for i in aliases if imported(codebase, path, i) == symbol} - {*words})
    return words


def last_name(node: ast.AST) -> str:
    """The last word of a dotted expression; empty for anything else."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_stdlib(codebase: Codebase, found: Meaning | None) -> bool:
    return isinstance(found, Foreign) and found.top in codebase.context.interpreter.stdlib_names


def _module(codebase: Codebase, path: str, dotted: str, level: int) -> Meaning | None:
    chain = codebase.locations.chain(path, dotted, level)
    if chain[-1]:
        return replace(chain[-1], guessed=False)
    return None if level or chain[0] else Foreign(dotted)

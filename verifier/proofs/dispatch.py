"""A class's name that only chooses a method, as in `getattr(self, f"visit_{type(node).__name__}", other)`."""

import ast
import re
from collections.abc import Collection

from verifier.names.classes import Class, receiver
from verifier.names.codebase import Codebase
from verifier.names.lookups import member_lookups
from verifier.names.meanings import foreign_name, last_name
from verifier.names.source import Source
from verifier.names.spelled import ANY, spelled
from verifier.proofs.accesses import closed_family
from verifier.proofs.draft import Doubt, require, source_of
from verifier.proofs.frames import reads_its_frame


def require_no_method_chosen(codebase: Codebase, path: str, label: ast.AST, names: Collection[str]) -> None:
    """What is read here only goes into lookups, which find nothing for a class of any of these names."""
    source = source_of(codebase, path)
    for call in _lookups_fed(codebase, path, source, label):
        visitor = receiver(codebase, path, call.args[0])
        if not isinstance(visitor, Class):
            raise Doubt
        classes = closed_family(codebase, visitor)
        before, _, after = (pattern := spelled(codebase, path, source, call.args[1])).partition(ANY)
        require(re.fullmatch(r"\w+", before + after) and ANY in pattern)
        for method in (f"{before}{each}{after}" for name in names for each in {name, name.lower()}):
            require(not codebase.mentioning(method))
            require(all(each.only_reads for each in member_lookups(codebase, visitor, method)))
        bodies = (node for each in classes for node in ast.walk(each.node))
        require(not any(last_name(node) in ("locals", "vars") for node in bodies))


def _lookups_fed(
    codebase: Codebase, path: str, source: Source, node: ast.AST, follow: bool = True
) -> list[ast.Call]:
    match outer := source.parents[node]:
        case (
            ast.FormattedValue(conversion=-1, format_spec=None)
            | ast.JoinedStr()
            | ast.BinOp(op=ast.Add() | ast.Mod())
        ):
            return _lookups_fed(codebase, path, source, outer, follow)
        case ast.Attribute(attr="lower"):
            return _lookups_fed(codebase, path, source, source.parents[outer], follow)
        case ast.Call(args=[_, name, _]) if (
            name is node and foreign_name(codebase, path, outer.func) == "getattr"
        ):
            return [outer]
        case ast.Assign(targets=[ast.Name() as target]) if (
            follow and (home := source.scopes.home(target)).is_local
        ):
            require(not reads_its_frame(home.node))
            reads = (each.node for each in source.scopes.variable(home, target.id) if each.node is not target)
            return [call for each in reads for call in _lookups_fed(codebase, path, source, each, False)]
        case _:
            raise Doubt

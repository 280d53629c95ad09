"""Tells a real logger from an object that only has the name of one."""

import ast

from verifier.names.codebase import Codebase
from verifier.names.imports import Import
from verifier.names.source import Source
from verifier.obligations.shapes import dotted_name, last_name

_LOGGING_MODULES = ("logging", "loguru", "structlog")


def is_logger(codebase: Codebase, path: str, source: Source, receiver: ast.expr, hops: int) -> bool:
    if isinstance(receiver, ast.Call):
        maker = dotted_name(receiver.func)
        return last_name(receiver.func) in ("getLogger", "get_logger") and any(
            each.bound == maker.partition(".")[0] and each.module.partition(".")[0] in _LOGGING_MODULES
            for each in source.imports
        )
    if not hops or not (name := dotted_name(receiver)):
        return False
    if isinstance(receiver, ast.Name):
        bindings = source.scopes.bindings(source.scopes.home(receiver), name)
    else:
        stored = (node for node in source.nodes(ast.Attribute) if isinstance(node.ctx, ast.Store))
        bindings = [node for node in stored if dotted_name(node) == name]

    def binds_logger(node: ast.AST) -> bool:
        if imported := source.import_of.get(node):
            return _imports_logger(codebase, path, imported, hops)
        value = getattr(source.parents[node], "value", None)
        return isinstance(value, ast.Call | ast.Name) and is_logger(codebase, path, source, value, hops - 1)

    return bool(bindings) and all(map(binds_logger, bindings))


def _imports_logger(codebase: Codebase, path: str, imported: Import, hops: int) -> bool:
    module = codebase.module(path, imported)
    if module is None:
        return imported.module in _LOGGING_MODULES
    home = codebase.source(module.file)
    names = home.global_bindings(imported.member or "") if home else []
    verdicts = (
        isinstance(name, ast.Name) and home and is_logger(codebase, module.file or "", home, name, hops - 1)
        for name in names
    )
    return bool(names) and all(verdicts)

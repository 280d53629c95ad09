"""What comparing one file needs to know about the rest of the project."""

import ast
import re
from functools import cached_property

from verifier.alignment import aligned
from verifier.context import Context
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, head_of
from verifier.names.imports import Import
from verifier.names.source import Source
from verifier.obligations.parts import Part, Version
from verifier.obligations.shapes import dotted_name, last_name

_READS_ANNOTATIONS = re.compile(
    rb"get_type_hints|__annotations__|get_annotations|\.annotation\b|return_annotation|singledispatch"
    rb"|\bfields\((?s:.*)\.type\b|\.type\b(?s:.*)\bfields\(|__dataclass_fields__"
    rb"|(import|from)\s+(pydantic|msgspec|cattrs?|dacite|typer|fastapi|beartype|typeguard|tyro|mashumaro|marshmallow_dataclass|dataclasses_json)"
)
_READS_DOCSTRINGS = re.compile(rb"__doc__|getdoc")
_LOGGING_MODULES = ("logging", "loguru", "structlog")


class Facts:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.head = head_of(context)
        self.aligned = Codebase(context, aligned(context).base)

    def _product_files(self, pattern: re.Pattern[bytes]) -> list[str]:
        snapshot = self.head.snapshot
        ours = (
            path for path in snapshot.python_files if not is_test_path(path) and not snapshot[path].ignored
        )
        return [path for path in ours if self.head.matches(path, pattern)]

    @cached_property
    def annotation_readers(self) -> list[Source]:
        return list(filter(None, map(self.head.source, self._product_files(_READS_ANNOTATIONS))))

    @property
    def reads_annotations(self) -> bool:
        return bool(self.annotation_readers)

    @cached_property
    def docstring_readers(self) -> list[Source]:
        return list(filter(None, map(self.head.source, self._product_files(_READS_DOCSTRINGS))))

    def is_passed_around(self, definition: Part) -> bool:
        """Whether the product uses it as a value, which is how a reader would get hold of it."""
        name = definition.node.name
        for path in self.head.mentioning(name):
            source = None if is_test_path(path) else self.head.source(path)
            for node in source.nodes(ast.Name, ast.Attribute) if source else ():
                if source and last_name(node) == name and _is_value(node, source):
                    return True
        return False

    def is_logger(self, version: Version, receiver: ast.expr) -> bool:
        codebase = self.aligned if version.is_base else self.head
        return _is_logger(codebase, version.path, version.source, receiver, hops=3)


def _is_value(node: ast.Name | ast.Attribute, source: Source) -> bool:
    holder = source.parents[node]
    if isinstance(holder, ast.Call):
        return holder.func is not node and last_name(holder.func) not in ("isinstance", "issubclass", "super")
    passive = ast.Attribute | ast.arg | ast.FunctionDef | ast.AnnAssign | ast.ExceptHandler | ast.Raise
    return isinstance(node.ctx, ast.Load) and not isinstance(holder, passive | ast.ClassDef | ast.Subscript)


def _is_logger(codebase: Codebase, path: str, source: Source, receiver: ast.expr, hops: int) -> bool:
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
        return isinstance(value, ast.Call | ast.Name) and _is_logger(codebase, path, source, value, hops - 1)

    return bool(bindings) and all(map(binds_logger, bindings))


def _imports_logger(codebase: Codebase, path: str, imported: Import, hops: int) -> bool:
    module = codebase.module(path, imported)
    if module is None:
        return imported.module in _LOGGING_MODULES
    home = codebase.source(module.file)
    names = home.global_bindings(imported.member or "") if home else []
    is_logger = (
        isinstance(name, ast.Name) and home and _is_logger(codebase, module.file or "", home, name, hops - 1)
        for name in names
    )
    return bool(names) and all(is_logger)

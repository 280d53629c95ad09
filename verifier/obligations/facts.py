"""What comparing one file needs to know about the rest of the project."""

import ast
import re
from functools import cached_property

from verifier.context import Context
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, head_of
from verifier.names.source import Source
from verifier.obligations.loggers import is_logger
from verifier.obligations.parts import Part, Version
from verifier.obligations.shapes import last_name
from verifier.proofs.alignment import aligned

_READS_ANNOTATIONS = re.compile(
    rb"get_type_hints|__annotations__|get_annotations|\.annotation\b|return_annotation|singledispatch"
    rb"|\bfields\((?s:.*)\.type\b|\.type\b(?s:.*)\bfields\(|__dataclass_fields__"
    rb"|(import|from)\s+(pydantic|msgspec|cattrs?|dacite|typer|fastapi|beartype|typeguard|tyro|mashumaro|marshmallow_dataclass|dataclasses_json)"
)
_READS_DOCSTRINGS = re.compile(rb"__doc__|getdoc")
# Decorators and bases that are known to make nothing of a docstring or an annotation.
BLIND = frozenset(
    {"property", "staticmethod", "classmethod", "cached_property", "abstractmethod", "override", "final"}
    | {"contextmanager", "asynccontextmanager", "cache", "lru_cache", "wraps", "setter", "deleter", "getter"}
    | {"dataclass", "define", "frozen", "mutable", "s", "total_ordering", "runtime_checkable", "unique"}
    | {"NamedTuple", "TypedDict", "Protocol", "Generic", "ABC", "Enum", "IntEnum", "StrEnum", "deprecated"}
)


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
        return is_logger(codebase, version.path, version.source, receiver, hops=3)


def _is_value(node: ast.Name | ast.Attribute, source: Source) -> bool:
    holder = source.parents[node]
    if isinstance(holder, ast.Call):
        return holder.func is not node and last_name(holder.func) not in ("isinstance", "issubclass", "super")
    if isinstance(holder, ast.Attribute):
        return holder.attr in ("__annotations__", "__dataclass_fields__")
    passive = ast.arg | ast.FunctionDef | ast.AnnAssign | ast.ExceptHandler | ast.Raise
    return isinstance(node.ctx, ast.Load) and not isinstance(holder, passive | ast.ClassDef | ast.Subscript)

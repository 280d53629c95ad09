"""What an annotation says: the type that it names, and that of the items in it."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass

from verifier.names.codebase import Codebase
from verifier.names.meanings import Foreign, Meaning, Symbol, definition, global_meaning, meaning, member
from verifier.names.source import Source

_WRAPPERS = ("Optional", "Final", "ClassVar")
_MAPPINGS = ("dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "OrderedDict")
_SEQUENCES = ("list", "List", "Sequence", "MutableSequence", "deque")
_COLLECTIONS = (*_SEQUENCES, "set", "Set", "frozenset", "Collection", "Iterable", "Iterator", "Generator")
_STANDARD = ("builtins", "typing", "typing_extensions", "collections")
_TYPE_COMMENT = re.compile(rb"[ \t]*# type: (?!ignore)([^#\r\n]+)")
_ALIASES = 4  # followed in a row


@dataclass(frozen=True)
class Annotation:
    path: str
    node: ast.expr  # no part of the file's tree if it was quoted


def type_comment(source: Source, statement: ast.Assign) -> ast.expr | None:
    comment = _TYPE_COMMENT.match(source.content, source.span(statement)[1])
    return ast.Constant(comment[1].decode(errors="replace")) if comment else None


def plain(codebase: Codebase, annotation: Annotation, aliases: int = _ALIASES) -> Annotation:
    """Without quotes, aliases, `| None` and their like."""
    path = annotation.path
    match node := annotation.node:
        case ast.Constant(value=str(text)):
            with suppress(SyntaxError, ValueError):
                return plain(codebase, Annotation(path, ast.parse(text.strip(), mode="eval").body), aliases)
        case ast.BinOp(left=inner, right=ast.Constant(value=None)):
            return plain(codebase, Annotation(path, inner), aliases)
        case ast.Subscript(slice=inner) if generic_of(codebase, annotation) in _WRAPPERS:
            return plain(codebase, Annotation(path, inner), aliases)
        case ast.Name() | ast.Attribute() if aliases:
            if aliased := _aliased(codebase, named_by(codebase, path, node)):
                return plain(codebase, aliased, aliases - 1)
        case _:
            pass
    return annotation


def named_by(codebase: Codebase, path: str, node: ast.expr) -> Meaning | None:
    """As `meaning`, for a quoted name too."""
    source = codebase.source(path)
    if source is None or node in source.parents:
        return meaning(codebase, path, node)
    if isinstance(node, ast.Attribute):
        return member(codebase, named_by(codebase, path, node.value), node.attr)
    return global_meaning(codebase, path, node.id) if isinstance(node, ast.Name) else None


def generic_of(codebase: Codebase, annotation: Annotation) -> str:
    """The `list` of `list[int]`, if it is the standard library's."""
    node = annotation.node
    found = named_by(codebase, annotation.path, node.value) if isinstance(node, ast.Subscript) else None
    return found.dotted.rpartition(".")[2] if isinstance(found, Foreign) and found.top in _STANDARD else ""


def item_of(codebase: Codebase, annotation: Annotation, by_key: bool) -> Annotation | None:
    """Of what a loop over it gives or, `by_key`, a subscript."""
    whole = plain(codebase, annotation)
    if not isinstance(whole.node, ast.Subscript):
        return None
    generic, inner = generic_of(codebase, whole), whole.node.slice
    match inner.elts if isinstance(inner, ast.Tuple) else [inner]:
        case [key, value] if generic in _MAPPINGS:
            return Annotation(whole.path, value if by_key else key)
        case [item, ast.Constant(value=more)] if more is ... and generic in ("tuple", "Tuple"):
            return Annotation(whole.path, item)
        case [item, *_] if generic in (_SEQUENCES if by_key else _COLLECTIONS):
            return Annotation(whole.path, item)
        case _:
            return None


def _aliased(codebase: Codebase, found: Meaning | None) -> Annotation | None:
    bound = definition(codebase, found)
    if isinstance(found, Symbol) and isinstance(bound, ast.Name) and (source := codebase.source(found.path)):
        match source.parents[bound]:
            case (
                ast.Assign(value=value)
                | ast.AnnAssign(value=ast.expr() as value)
                | ast.TypeAlias(value=value)
            ):
                return Annotation(found.path, value)
            case _:
                pass
    return None

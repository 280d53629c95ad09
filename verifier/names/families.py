"""Which of the project's classes inherit from a class, or may."""

import ast
import re
from collections.abc import Iterator

from verifier.layout import is_test_path
from verifier.names.classes import Class, ancestry, class_of, receiver
from verifier.names.codebase import Codebase, remembered
from verifier.names.headers import headers
from verifier.names.meanings import Symbol, foreign_name, last_name, spellings
from verifier.names.mentions import is_in_annotation

_HAS_BASES = re.compile(rb"class\s+[^(\n]+\(")
_ONLY_LOOK_AT_A_CLASS = ("isinstance", "issubclass", "super", "pytest.raises")


@remembered
def family(codebase: Codebase, start: Class) -> list[Class]:
    """Every class of the project that inheritance may link to this one, in either direction."""
    found = [start]
    for each in found:
        linked = (*ancestry(codebase, each), *heirs(codebase, each), *_possible_heirs(codebase, each))
        found += [cls for cls in dict.fromkeys(linked) if cls not in found]
    return found


def heirs(codebase: Codebase, cls: Class) -> Iterator[Class]:
    index, name = headers(codebase), cls.node.name
    for word in spellings(codebase, Symbol(cls.path, name)) if name in index.renamed else [name]:
        for path in dict.fromkeys(each.path for each in index.with_base.get(word, ())):
            for node in source.nodes(ast.ClassDef) if (source := codebase.source(path)) else ():
                if any(word in ast.unparse(b) and class_of(codebase, path, b) == cls for b in node.bases):
                    yield Class(path, node)


def _possible_heirs(codebase: Codebase, cls: Class) -> Iterator[Class]:
    """Those with a base that only running would tell, such as an alias, where this class may get there."""
    is_loose = _is_handed_on(codebase, cls)
    # A test class that is wrongly left out fails.
    paths = (
        path for path in codebase.snapshot.python_files if is_test_path(cls.path) or not is_test_path(path)
    )
    for path in paths if is_loose else [cls.path]:
        for heir, base in _computed_bases(codebase, path):
            if is_loose or receiver(codebase, path, base) == cls:
                yield heir


@remembered
def _computed_bases(codebase: Codebase, path: str) -> list[tuple[Class, ast.expr]]:
    source = codebase.source(path) if codebase.matches(path, _HAS_BASES) else None
    classes = source.nodes(ast.ClassDef) if source else ()
    return [
        (Class(path, c), base) for c in classes for base in c.bases if not _is_known(codebase, path, base)
    ]


def _is_known(codebase: Codebase, path: str, base: ast.expr) -> bool:
    if isinstance(base, ast.Call):
        return foreign_name(codebase, path, base.func) == "collections.namedtuple"
    named = base.value if isinstance(base, ast.Subscript) else base
    return bool(class_of(codebase, path, base) or foreign_name(codebase, path, named))


def _is_handed_on(codebase: Codebase, cls: Class) -> bool:
    for word in spellings(codebase, Symbol(cls.path, cls.node.name)):
        for path in codebase.mentioning(word):
            source = codebase.source(path)
            for node in source.nodes(ast.Name, ast.Attribute) if source else ():
                if last_name(node) == word and not _stays_put(codebase, path, node):
                    return True
    return False


def _stays_put(codebase: Codebase, path: str, use: ast.expr) -> bool:
    source = codebase.source(path)
    match source and source.parents[use]:
        case ast.Subscript(value=value) as generic if value is use:
            return _stays_put(codebase, path, generic)
        case ast.ClassDef():
            return _is_known(codebase, path, use)
        case ast.Call(func=callee) if callee is use:
            return True
        case _:
            return only_names_the_class(codebase, path, use)


def only_names_the_class(codebase: Codebase, path: str, use: ast.expr) -> bool:
    """Whether this mention of a class neither calls it nor hands it on."""
    if (source := codebase.source(path)) is None:
        return False
    outer = source.parents[use]
    if isinstance(outer, ast.Tuple):
        outer = source.parents[outer]
    if isinstance(outer, ast.Call):
        return foreign_name(codebase, path, outer.func) in _ONLY_LOOK_AT_A_CLASS
    looks = isinstance(outer, ast.Attribute | ast.ClassDef | ast.Compare | ast.ExceptHandler)
    return looks or is_in_annotation(source, use)

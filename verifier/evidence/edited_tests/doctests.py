"""The examples that pytest runs from docstrings and text files."""

import ast
from collections.abc import Hashable, Iterator
lazy import doctest

from verifier.names.codebase import Codebase

Examples = tuple[Hashable, ...]


def examples_in(codebase: Codebase, path: str) -> dict[str, Examples]:
    """By the dotted name of what holds them within the file; empty for the file itself."""
    if path not in codebase.snapshot or b">>>" not in codebase.content(path):
        return {}
    if not path.endswith(".py"):
        return {"": _examples(codebase.snapshot.text(path))}
    source = codebase.source(path)
    texts = _docstrings(source.tree, "") if source else ()
    return {name: _examples(text) for name, text in texts if ">>>" in text}


def holder_of(codebase: Codebase, name: str) -> str | None:
    """The key in `examples_in` for the doctest with this id. None if it is not one."""
    path, _, dotted = name.partition("::")
    found = examples_in(codebase, path)
    if not path.endswith(".py"):
        return "" if found else None
    module = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    endings = (holder for holder in found if f".{dotted}".endswith(f".{module}.{holder}".rstrip(".")))
    return max(endings, key=len, default=None)


def keeps(old: Examples, new: Examples) -> bool:
    """Whether every old example is still there, in order."""
    rest = iter(new)
    return all(example in rest for example in old)


def _docstrings(node: ast.AST, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        name = f"{name}.{getattr(node, 'name', '')}".strip(".")
        yield name, ast.get_docstring(node) or ""
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, ast.stmt):
            yield from _docstrings(inner, name)


def _examples(text: str) -> Examples:

    try:
        found = doctest.DocTestParser().get_examples(text)
    except ValueError:  # badly indented, or with a flag of pytest's own
        return tuple(block.strip() for block in text.split("\n\n") if ">>>" in block)
    return tuple((each.source, each.exc_msg or each.want, frozenset(each.options.items())) for each in found)

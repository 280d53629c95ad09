"""Tells documentation from data that only has the name of it."""

import ast
import posixpath
import re

from verifier.context import Context
from verifier.gates.tests import judged_suite
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, head_of

_TOOLING = re.compile(r"(^|/)(setup|noxfile|tasks|conf)\.py$|^(docs?|scripts|misc|tools|ci)/")
_FOR_READERS = re.compile(r"readme|change|history|licen[cs]e|copying|notice|authors|.*\.pyi$", re.IGNORECASE)


def is_loaded(context: Context, path: str) -> bool:
    """Whether the run opened it, a package ships it, or the product's code names it."""
    reach = judged_suite(context).run.opened.get(path)
    if reach and reach.collectors != {path}:  # a file of doctests is opened to be collected
        return True
    head, (folder, name) = head_of(context), posixpath.split(path)
    if _FOR_READERS.match(name):
        return _is_named(head, {name})
    lineage = (folder.rsplit("/", depth)[0] for depth in range(folder.count("/") + 1))
    if any(f"{each}/__init__.py" in head.snapshot for each in lineage):
        return True
    # A computed name shows only its folder, or for a file at the top its extension.
    suffix = posixpath.splitext(name)[1]
    return _is_named(
        head, {name, *([posixpath.basename(folder)] if folder else [suffix, f"*{suffix}"])} - {"", "*"}
    )


def _is_named(head: Codebase, words: set[str]) -> bool:
    product = (
        path for path in head.snapshot.python_files if not (is_test_path(path) or _TOOLING.search(path))
    )
    suspects = (path for path in product if any(word.encode() in head.content(path) for word in words))
    sources = filter(None, map(head.source, suspects))
    texts = (node.value for source in sources for node in source.nodes(ast.Constant))
    return any(
        isinstance(t, str) and not re.search(r"\s|://", t) and words & set(t.split("/")) for t in texts
    )

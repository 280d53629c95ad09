"""Edits `__all__`."""

import ast
from collections.abc import Collection, Sequence

from transforms.editing.draft import Draft
from transforms.editing.lists import Listing


def edit_all(draft: Draft, path: str, drop: Collection[str] = (), add: Sequence[str] = ()) -> None:
    """Does nothing in a module that has none."""
    draft.apply()
    source = draft.source(path)
    literals = list(dict.fromkeys(source.parents[string] for string in source.listed))
    whole = getattr(source.definitions.get("__all__"), "value", None)
    add = [name for name in add if not source.lists(name)]
    for literal in literals or [whole]:
        if isinstance(literal, ast.List | ast.Tuple):
            gone = [n for n, each in enumerate(literal.elts) if getattr(each, "value", None) in drop]
            quote = "'" if literal.elts and draft.text(path, literal.elts[0]).startswith("'") else '"'
            extra, add = [f"{quote}{name}{quote}" for name in add], []
            kept = [draft.text(path, each) for n, each in enumerate(literal.elts) if n not in gone] + extra
            if isinstance(literal, ast.Tuple) and len(kept) < 2 and (gone or extra):
                draft.replace(path, literal, f"({kept[0]},)" if kept else "()")
            else:
                Listing.of(draft, path, literal).edit(dict.fromkeys(gone), extra)
    draft.apply()

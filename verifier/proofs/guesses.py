"""Guesses which new name stands for which old one. Nothing rests on a guess being right."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

Traits = Counter[Hashable]


def pair_up[Key](
    gone: Mapping[Key, Traits], added: Mapping[Key, Traits], least: float
) -> list[tuple[Key, Key, float]]:
    """The most alike first, each name once, with how alike from 0 to 1. Ties keep their order."""
    scored = [
        (old, new, 2 * (before & after).total() / (before.total() + after.total() or 1))
        for old, before in gone.items()
        for new, after in added.items()
    ]
    pairs: list[tuple[Key, Key, float]] = []
    for old, new, score in sorted(scored, key=lambda each: -each[2]):
        if score >= least and not any(old == each[0] or new == each[1] for each in pairs):
            pairs.append((old, new, score))
    return pairs


def traits_of_code(statement: ast.stmt) -> Traits:
    """What a definition is made of, leaving out variables' names, which may have changed with it."""
    parts = (node for node in ast.walk(statement) if not isinstance(node, ast.expr_context))
    return Counter((_label(node), *map(_label, ast.iter_child_nodes(node))) for node in parts)


def traits_of_uses(nodes: Iterable[ast.AST], parents: Mapping[ast.AST, ast.AST]) -> Traits:
    """The surroundings in which a name is written."""
    traits = Traits()
    for node in nodes:
        outer = parents[node]
        siblings = list(ast.iter_child_nodes(outer))
        place = (_label(outer), siblings.index(node))
        traits.update([place, (*place, *(_label(each) for each in siblings if each is not node))])
    return traits


def _label(node: ast.AST) -> str:
    if isinstance(node, ast.Constant):
        return repr(node.value)
    return type(node).__name__

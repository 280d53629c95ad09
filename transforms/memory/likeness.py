"""Code as a vector that is near those of code with a similar shape, whatever its variables are called."""

import ast
import math
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

SIZE = 512
NEAR = 0.7  # the least cosine at which two pieces of code count as similar

Vector = tuple[float, ...]


def vector_of(node: ast.AST) -> Vector:
    sums = [0.0] * SIZE
    for feature, times in Counter(_features(node, (type(node).__name__,))).items():
        bits = zlib.crc32(feature.encode())
        # Signed, so that features which share a place cancel out instead of making large bodies alike.
        sums[bits % SIZE] += (1 + math.log(times)) * (1 if bits >> 31 else -1)
    length = math.hypot(*sums)
    return tuple(each / length for each in sums) if length else (1.0, *sums[1:])


def likeness(one: Sequence[float], other: Sequence[float]) -> float:
    return math.sumprod(one, other)


def _features(node: ast.AST, lineage: tuple[str, ...]) -> Iterator[str]:
    yield ">".join(lineage)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
        yield f"{node.func.id if isinstance(node.func, ast.Name) else node.func.attr}()"
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr_context):
            yield from _features(child, (*lineage[-2:], type(child).__name__))

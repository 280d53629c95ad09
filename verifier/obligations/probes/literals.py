"""A number off by one, a flag flipped, a text garbled."""

import ast
from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered
from verifier.obligations.probes.boundaries import limited_by
from verifier.obligations.probes.build import replacing
from verifier.obligations.shapes import dotted_name
from verifier.suite.inside.faults import wrong

# Their exact value is a matter of tuning or of diagnostics, which a correct test does not pin.
_TUNING = frozenset(
    {"stacklevel", "maxsize", "timeout", "buffering", "chunksize", "chunk_size", "max_workers", "flush"}
)


def probes(part: Part) -> Iterator[Probe]:
    node, holder = part.node, part.parent and part.parent.node
    if not isinstance(node, ast.Constant) or not isinstance(node.value, int | float | str | bytes):
        return
    if limited_by(part):  # a limit is pinned by its boundary
        return
    if (
        isinstance(holder, ast.Call)
        and dotted_name(holder.func).startswith("re.")
        and holder.args[:1] == [node]
    ):
        # Garbled, a pattern would not compile.
        never = "(?!)" if isinstance(node.value, str) else b"(?!)"
        yield replacing(part, altered(node, value=never), "with a text that this pattern matches")
    elif getattr(holder, "arg", None) not in _TUNING and not isinstance(holder, ast.While):
        yield replacing(part, altered(node, value=wrong(node.value)))

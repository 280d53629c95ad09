"""A call that tidies a value left out, or a function swapped for its opposite."""

import ast
from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, quote
from verifier.obligations.probes.build import replacing

_TIDYING_METHODS = frozenset(
    {"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "capitalize", "replace"}
    | {"removeprefix", "removesuffix", "zfill", "ljust", "rjust", "expandtabs"}
)
_TIDYING_FUNCTIONS = frozenset({"abs", "round", "sorted", "reversed"})
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


def probes(part: Part) -> Iterator[Probe]:
    match part.node:
        case ast.Call(func=ast.Attribute(value=value, attr=name)) if name in _TIDYING_METHODS:
            if part.parent and not isinstance(part.parent.node, ast.Expr):
                yield replacing(part, value, _advice(name, value))
        case ast.Call(func=ast.Name(id=name), args=[value, *_]) if name in _TIDYING_FUNCTIONS:
            yield replacing(part, value, _advice(name, value))
        case ast.Call(func=ast.Name(id=name) as function) if name in _OPPOSITES:
            opposite = altered(part.node, func=altered(function, id=_OPPOSITES[name]))
            yield replacing(part, opposite, f"with values that differ, so that `{name}` matters")
        case _:
            pass


def _advice(name: str, value: ast.AST) -> str:
    return f"where `{name}` makes a difference to {quote(value)}, and checks the result"

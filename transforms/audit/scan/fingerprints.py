"""Hashes of code that stay the same under another layout, other local names and other literals."""

import ast
import hashlib
import re
import zlib
from array import array
from collections.abc import Iterator
from functools import lru_cache

from transforms.audit.scan.facts import Block, Fingerprint, Statement
from transforms.audit.scan.measures import inner_blocks
from transforms.editing.flow import jumps_out, never_ends
from transforms.editing.signatures import code_of
from verifier.names.scopes import Definition, Function, children, parameters
from verifier.names.source import Source

SMALLEST = 30  # tokens of a clone
_SHINGLE = 3
_CODE_LINE = re.compile(rb"(?m)^\s*[^#\s]")
_UNSEEN = (ast.Load, ast.Store, ast.Del)

_Tokens = list[tuple[str, str]]  # each as part of the shape, and as part of the text


def fingerprint(source: Source, name: str, function: Function) -> Fingerprint | None:
    body = code_of(function)
    if sum(_statement(source, each).weight for each in body) < SMALLEST:
        return None
    tokens = [token for each in body for token in _tokens(source, each)]
    order = {each.arg: number for number, each in enumerate(parameters(function.args))}
    shape = [str(order.setdefault(text, len(order))) if kind == "local" else kind for kind, text in tokens]
    kinds = [kind for kind, _ in tokens]
    runs = {zlib.crc32(" ".join(kinds[at : at + _SHINGLE]).encode()) for at in range(len(kinds))}
    start, end = source.offset(body[0].lineno), source.span(function)[1]
    return Fingerprint(
        name,
        function.lineno,
        function.end_lineno or 0,
        len(_CODE_LINE.findall(source.content[start:end])),
        _digest([text for _, text in tokens]),
        _digest([type(function).__name__, str(len(parameters(function.args))), *shape]),
        array("I", sorted(runs)).tobytes(),
    )


def blocks_of(source: Source) -> Iterator[Block]:
    """Each run of sibling statements that has enough in it to be a clone."""
    pending = [("", False, source.tree.body)]
    for owner, in_function, block in pending:
        runs = [list[Statement]()]
        for node in block:
            if isinstance(node, Definition) and not in_function:
                pending.append((f"{owner}.{node.name}".lstrip("."), isinstance(node, Function), node.body))
                runs.append([])
            elif not _is_remark(node):
                inner = inner_blocks(node)
                pending += [(owner, in_function, each) for each in inner]
                if in_function or not any(isinstance(e, Definition) for each in inner for e in each):
                    runs[-1].append(_statement(source, node))
        yield from (Block(owner, in_function, r) for r in runs if sum(e.weight for e in r) >= SMALLEST)


@lru_cache(maxsize=4096)
def _statement(source: Source, node: ast.stmt) -> Statement:
    tokens = _tokens(source, node)
    kinds, text = [kind for kind, _ in tokens], _digest([text for _, text in tokens])
    weight = 0 if _is_routine(node) else sum(kind[0] != "'" for kind in kinds)
    # Outside a function the literals are the content: two tables of one form are not copies.
    shape = _digest(kinds) if source.scopes.around[node].is_local else text
    is_bound = "Yield" in kinds or (("Break" in kinds or "Continue" in kinds) and any(jumps_out([node])))
    flow = "Return" in kinds, is_bound, never_ends([node])
    return Statement(shape, text, node.lineno, node.end_lineno or 0, weight, *flow)


def _is_remark(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_routine(node: ast.stmt) -> bool:
    """An import, a field that takes a parameter, a getter's body, or a call that only hands things on."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.AnnAssign(value=None):
            return True
        case ast.If() | ast.Try():
            return all(_is_routine(each) and _is_import(each) for each in node.body)
        case (
            ast.Assign(value=value)
            | ast.AnnAssign(value=value)
            | ast.Return(value=value)
            | ast.Expr(value=value)
        ):
            is_super = isinstance(value, ast.Call) and "super()" in ast.unparse(value.func)
            return is_super or isinstance(value, ast.Name | ast.Attribute | ast.Constant | None)
        case _:
            return False


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


@lru_cache(maxsize=4096)
def _tokens(source: Source, statement: ast.stmt) -> _Tokens:
    found: _Tokens = []
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.Name():
                found.append(("local" if source.scopes.home(node).is_local else node.id, node.id))
                continue
            case ast.Constant():
                found.append((f"'{type(node.value).__name__}", _literal(node)))
                continue
            case ast.arg():
                found.append(("local", node.arg))
                continue
            case ast.stmt() if node is not statement:
                found += [] if _is_remark(node) else [*_tokens(source, node), ("end", "end")]
                continue
            case ast.Attribute():
                word = f".{node.attr}"
            case ast.keyword():
                word = f"{node.arg}="
            case ast.Call():
                word = f"({len(node.args)}"
            case ast.alias():
                word = node.name
            case ast.If() | ast.For() | ast.While() | ast.Try() if node.orelse:
                word = f"{type(node).__name__}{len(node.body)}"
            case _:
                word = type(node).__name__
        found.append((word, word))
        pending += [each for each in reversed(children(node)) if not isinstance(each, _UNSEEN)]
    return found


def _literal(node: ast.Constant) -> str:
    return hex(node.value) if type(node.value) is int else ascii(node.value)  # a huge int has no `repr`


def _digest(words: list[str]) -> bytes:
    return hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest()

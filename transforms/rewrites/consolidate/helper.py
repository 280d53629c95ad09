"""Writes the helper, and makes each copy a call of it."""

import ast
import itertools
import keyword
from collections.abc import Sequence

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.flow import own_nodes
from transforms.editing.imports import Wanted, add_import, drop_unused
from transforms.editing.signatures import body_span, code_of
from transforms.editing.variables import require_free
from transforms.errors import Declined
from transforms.finding.cycles import route
from transforms.finding.modules import dotted_name, written
from transforms.moving.supplies import globals_used
from transforms.rewrites.consolidate.likeness import Copy, Difference, differences
from transforms.rewrites.move import apply as move
from transforms.specs import Move
from verifier.names.meanings import last_name
from verifier.names.scopes import parameters
from verifier.names.spans import is_printed

_MOST_DIFFERENCES = 5


def introduce(draft: Draft, copies: list[Copy], name: str, module: str) -> None:
    """Methods of one class get a method. Otherwise it is a function beside a copy, or in `module`."""
    copies = _host_first(draft, copies)
    model, is_method = copies[0], not module and _are_of_one_class(copies)
    added = _parameters(copies, differences(copies, is_method))
    for copy in copies:
        scopes = copy.source.scopes
        require_free(draft, copy.path, scopes.module, name, [scopes.opened_by[copy.function]])
    if is_method and (rivals := draft.code.mentioning(name)):
        raise Declined(f"{rivals[0]} has a `{name}` already.", "Choose another name.")
    used = [(each.path, globals_used(each.source, [each.function])) for each in copies]
    helper = _helper(copies, name, added, is_method)
    for number, copy in enumerate(copies):
        call = _call(copy, name, [_text(copy, each[0][number]) for each in added.values()], is_method)
        indent = blocks.indent_of(copy.source, copy.function.body[0])
        draft.replace(copy.path, body_span(draft, copy.path, copy.function), f"{indent}{call}\n")
    if is_method:
        blocks.insert_after(draft, model.path, copies[-1].function, f"\n{helper}")
    else:
        blocks.insert_definitions(
            draft, model.path, [helper], blocks.top_statement(model.source, model.function)
        )
    draft.apply()
    for path, names in (each for each in used if each[0] != model.path):
        add_import(draft, path, Wanted(written(draft.code, path, dotted_name(draft.code, model.path)), name))
        drop_unused(draft, path, names)
    if module and module != model.path:
        top = draft.context.workspace.original
        move(draft, Move(targets=(f"{top / model.path}::{name}",), to=str(top / module)))
        draft.apply()


def _host_first(draft: Draft, copies: list[Copy]) -> list[Copy]:
    """The host is the one whose module the others can import without a cycle."""

    def rank(copy: Copy) -> tuple[int, bool, int]:
        imported = sum(bool(route(draft.code, copy.path, e.path)) for e in copies if e.path != copy.path)
        return imported, copy.path != copies[0].path, copy.function.lineno

    return sorted(copies, key=rank)


def _are_of_one_class(copies: Sequence[Copy]) -> bool:
    owners = {(each.path, each.source.parents[each.function]) for each in copies}
    kinds = {last_name(decorator) for each in copies for decorator in each.function.decorator_list}
    have_instances = all(e.function.args.args for e in copies) and not kinds & {"staticmethod", "classmethod"}
    is_special = any(e.function.name in ("__new__", "__init_subclass__", "__class_getitem__") for e in copies)
    return (
        len(owners) == 1 and isinstance(owners.pop()[1], ast.ClassDef) and have_instances and not is_special
    )


def _parameters(copies: Sequence[Copy], found: list[Difference]) -> dict[str, list[Difference]]:
    """Differences with the same values in each copy share a parameter."""
    alike: dict[tuple[str, ...], list[Difference]] = {}
    for each in found:
        alike.setdefault(tuple(map(ast.dump, each)), []).append(each)
    if len(alike) > _MOST_DIFFERENCES:
        raise Declined(f"The copies differ in {len(alike)} values, which is too many for one helper.")
    nodes, variables = set(ast.walk(copies[0].function)), copies[0].source.scopes.named
    taken = {name for name, uses in variables.items() if any(each.node in nodes for each in uses)}
    named: dict[str, list[Difference]] = {}
    for group in alike.values():
        word = _word_for(copies[0], group[0][0])
        choices = itertools.chain([word], (f"{word}_{number}" for number in itertools.count(2)))
        free = (e for e in choices if e not in taken and e not in named and not keyword.iskeyword(e))
        named[next(free)] = group
    return named


def _word_for(model: Copy, node: ast.expr) -> str:
    match model.source.parents[node]:
        case ast.keyword(arg=str(word)) | ast.Assign(targets=[ast.Attribute(attr=word)]):
            return word.strip("_") or "value"
        case ast.Call(func=callee) if callee is node:
            return "cls" if last_name(node).lstrip("_")[:1].isupper() else "function"
        case ast.Subscript(slice=key) if key is node:
            return "key"
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return "limit"
        case _:
            return "text" if isinstance(getattr(node, "value", None), str) else "value"


def _text(copy: Copy, node: ast.expr) -> str:
    text = copy.draft.text(copy.path, node)
    is_piece = isinstance(copy.source.parents[node], ast.JoinedStr)
    return ast.unparse(node) if is_piece or "\n" in text else text


def _helper(copies: Sequence[Copy], name: str, added: dict[str, list[Difference]], is_method: bool) -> str:
    model = copies[0]
    draft, source, function = model.draft, model.source, model.function
    for word, node in ((word, each[0]) for word, group in added.items() for each in group):
        outer = source.parents[node]
        is_literal = draft.text(model.path, node) == getattr(node, "value", None)
        is_piece = is_literal and isinstance(outer, ast.JoinedStr)
        is_fixed = isinstance(outer, ast.JoinedStr | ast.TemplateStr) and not is_piece
        if is_fixed or is_printed(source, node) or _is_in_pattern(model, node):
            raise Declined(f"The copies differ at {place(model.path, node)}, where no parameter can stand.")
        draft.replace(model.path, node, f"{{{word}}}" if is_piece else word)
    body = draft.take(model.path, body_span(draft, model.path, function))
    arguments = zip(*(parameters(each.function.args) for each in copies), strict=True)
    items = [own[0].arg + _annotation(copies, own, ": ") for own in arguments]
    is_typed = bool(function.returns)
    items += [word + _type_of(group[0]) * is_typed for word, group in added.items()]
    result = _shared(copies, [each.function.returns for each in copies], " -> ")
    indent = blocks.indent_of(source, function) * is_method
    opening = "async def" if _is_async(model) else "def"
    body = blocks.reindented(
        body, blocks.indent_of(source, function.body[0]), indent + blocks.indent_step(source)
    )
    return f"{indent}{opening} {name}({', '.join(items)}){result}:\n{body.rstrip('\n')}\n"


def _is_async(copy: Copy) -> bool:
    return isinstance(copy.function, ast.AsyncFunctionDef)


def _is_in_pattern(model: Copy, node: ast.AST) -> bool:
    while not isinstance(node, ast.stmt | ast.pattern):
        node = model.source.parents[node]
    return isinstance(node, ast.pattern)


def _annotation(copies: Sequence[Copy], arguments: Sequence[ast.arg], sign: str) -> str:
    signature = copies[0].function.args
    is_packed = arguments[0] in (signature.vararg, signature.kwarg)
    return "" if is_packed else _shared(copies, [each.annotation for each in arguments], sign)


def _shared(copies: Sequence[Copy], annotations: Sequence[ast.expr | None], sign: str) -> str:
    """Of annotations that agree, and that mean the same at the top of the module."""
    model, first = copies[0], annotations[0]
    if first is None or len({each and ast.dump(each) for each in annotations}) > 1:
        return ""
    own = model.source.scopes.around[model.function].bound if "." in model.name else set[str]()
    words = {last_name(each) for each in ast.walk(first)}
    return "" if words & {"Self", *own} else sign + model.draft.text(model.path, first)


def _type_of(difference: Difference) -> str:
    if not all(isinstance(each, ast.Constant) for each in difference):
        return ""
    kinds = dict.fromkeys(type(getattr(each, "value", None)).__name__ for each in difference)
    return (
        ": " + " | ".join(sorted(kinds, key="NoneType".__eq__)).replace("NoneType", "None")
        if "ellipsis" not in kinds
        else ""
    )


def _call(copy: Copy, name: str, values: list[str], is_method: bool) -> str:
    callee = f"{copy.parameters[0]}.{name}" if is_method else name
    call = f"{callee}({', '.join([*copy.parameters[is_method:], *values])})"
    nodes = [*own_nodes(code_of(copy.function))]
    gives = any(isinstance(each, ast.Return) and each.value for each in nodes)
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes):
        return f"return (yield from {call})" if gives else f"yield from {call}"
    return "return " * gives + "await " * _is_async(copy) + call

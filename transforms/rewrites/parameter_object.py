"""Gathers parameters in a new dataclass."""

import ast
from collections.abc import Iterable

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.expressions import has_effects, is_constant
from transforms.editing.imports import Wanted, add_import
from transforms.editing.lists import Listing
from transforms.editing.signatures import (
    body_span,
    defaults,
    name_in,
    set_parameters,
    without_idle_markers,
    written_parameters,
)
from transforms.editing.variables import require_free
from transforms.errors import Declined
from transforms.finding.calls import Site, callee_of, has_receiver
from transforms.finding.targets import find_function
from transforms.moving.reaching import Reach
from transforms.specs import ParameterObject
from verifier.names.scopes import Function
from verifier.names.source import Source


def apply(draft: Draft, spec: ParameterObject) -> None:
    target, function = find_function(draft, spec.target)
    path, source = target.path, draft.source(target.path)
    gathered = _gathered(draft, path, function, spec)
    callee = callee_of(draft, target, spec.unsure)
    callee.require_only_called()
    reach, fields = Reach(draft, path, spec.name), _fields(draft, path, function, gathered)
    for home, each in callee.definitions:
        _rewrite_body(draft, home, each, gathered, spec)
    for site in callee.sites:
        _rewrite_call(draft, site, function, gathered, spec, reach.like(site.path, site.call.func))
    for home, each in callee.definitions:
        items = written_parameters(draft, home, each)
        if missing := {each.arg for each in gathered} - set(map(name_in, items)):
            raise Declined(f"The override at {place(home, each)} has no parameter `{min(missing)}`.")
        spots = [n for n, item in enumerate(items) if name_in(item) in (one.arg for one in gathered)]
        items[spots[0]] = f"{spec.argument}: {reach.like(home, each)}"
        set_parameters(
            draft, home, each, without_idle_markers([e for n, e in enumerate(items) if n not in spots[1:]])
        )
    step = blocks.indent_step(source)
    text = f"@dataclass\nclass {spec.name}:\n" + "".join(f"{step}{field}\n" for field in fields)
    blocks.insert_definitions(draft, path, [text], blocks.top_statement(source, function))
    reach.finish()
    add_import(draft, path, Wanted("dataclasses", "dataclass"))
    for name, module in (("KW_ONLY", "dataclasses"), ("Any", "typing")):
        if any(field.partition(" = ")[0].endswith(f": {name}") for field in fields):
            add_import(draft, path, Wanted(module, name))


def _gathered(draft: Draft, path: str, function: Function, spec: ParameterObject) -> list[ast.arg]:
    signature = function.args
    every = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs][
        has_receiver(draft, path, function) :
    ]
    if unknown := set(spec.parameters) - {each.arg for each in every}:
        raise Declined(f"`{function.name}` has no parameter `{min(unknown)}` to gather.")
    if not every or signature.vararg:
        raise Declined(f"`{function.name}` has {'`*args`' if every else 'no parameters to gather'}.")
    return [each for each in every if each.arg in spec.parameters or not spec.parameters]


def _fields(draft: Draft, path: str, function: Function, gathered: list[ast.arg]) -> list[str]:
    source, given, fields = draft.source(path), defaults(function.args), list[str]()
    typing = (e.bound for e in source.opening_imports if (e.module, e.member) == ("typing", None))
    anything = next((f"{name}.Any" for name in typing), "Any")
    for each in gathered:
        default = given.get(each.arg)
        if default and not (is_constant(default) or isinstance(default, ast.Name | ast.Attribute)):
            raise Declined(f"The default of `{each.arg}` is shared between calls, which a field's cannot be.")
        if own := _class_variable_in(source, (default, each.annotation)):
            raise Declined(f"`{each.arg}` is declared with `{own}`, which means nothing outside its class.")
        if each in function.args.kwonlyargs and not default and any(" = " in field for field in fields):
            fields += [] if "_: KW_ONLY" in fields else ["_: KW_ONLY"]
        annotation = draft.text(path, each.annotation) if each.annotation else anything
        fields.append(f"{each.arg}: {annotation}" + (f" = {draft.text(path, default)}" if default else ""))
    return fields


def _class_variable_in(source: Source, parts: Iterable[ast.expr | None]) -> str | None:
    names = (node for part in parts if part for node in ast.walk(part) if isinstance(node, ast.Name))
    return next((node.id for node in names if source.scopes.home(node).is_class), None)


def _rewrite_body(
    draft: Draft, path: str, function: Function, gathered: list[ast.arg], spec: ParameterObject
) -> None:
    source = draft.source(path)
    home = source.scopes.opened_by[function]
    uses = {each.arg: source.scopes.variable(home, each.arg) for each in gathered}
    require_free(draft, path, home, spec.argument, [use.scope for each in uses.values() for use in each])
    for name, found in uses.items():
        if sum(use.binds for use in found) > 1:  # assigning to a field would alter the caller's object
            line = f"{blocks.indent_of(source, function.body[0])}{name} = {spec.argument}.{name}\n"
            draft.insert(path, body_span(draft, path, function)[0], line)
        else:
            for use in (use for use in found if not use.binds):
                draft.replace(path, use.node, f"{spec.argument}.{name}")


def _rewrite_call(
    draft: Draft, site: Site, function: Function, gathered: list[ast.arg], spec: ParameterObject, maker: str
) -> None:
    bound, listing = site.bound(function), Listing.of(draft, site.path, site.call)
    texts = dict(zip(site.arguments, (draft.take(site.path, span) for span in listing.items), strict=True))
    names = [each.arg for each in gathered]
    inner = [each for each in site.arguments if bound[each] in names]
    before = site.arguments[: site.arguments.index(inner[0])] if inner else site.call.args
    after = [each for each in site.arguments if each not in (*before, *inner)]
    if [e for e in (*before, *inner, *after) if has_effects(e)] != list(filter(has_effects, site.arguments)):
        raise Declined(
            f"The arguments at {site} would be evaluated in another order.", "Name them in variables first."
        )
    made = f"{maker}({', '.join(texts[each] for each in inner)})"
    slots = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][site.implicit :]
    is_next = slots[len(before) :][:1] == names[:1] and not any(isinstance(e, ast.keyword) for e in before)
    listing.become(
        [
            *(texts[e] for e in before),
            made if is_next else f"{spec.argument}={made}",
            *(texts[e] for e in after),
        ]
    )

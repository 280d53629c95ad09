"""Adds, removes and reorders parameters, and updates every call."""

import ast
import fnmatch
import posixpath

from transforms.editing.draft import Draft, place
from transforms.editing.expressions import has_effects, is_constant
from transforms.editing.imports import add_import, requested
from transforms.editing.lists import Listing
from transforms.editing.signatures import (
    defaults,
    name_in,
    parsed,
    set_parameters,
    without_idle_markers,
    written_parameters,
)
from transforms.editing.variables import require_free
from transforms.errors import Declined
from transforms.finding.calls import Argument, Callee, Site, callee_of, has_receiver
from transforms.finding.targets import find_function
from transforms.specs import Signature
from verifier.names.codebase import has_word
from verifier.names.scopes import Function, parameters


def apply(draft: Draft, spec: Signature) -> None:
    target, function = find_function(draft, spec.target)
    added = [each.arg for item in spec.add for each in parameters(parsed([item]))]
    _check(draft, target.path, function, spec, added)
    callee = callee_of(draft, target, spec.unsure)
    new = parsed(_reshaped(written_parameters(draft, target.path, function), spec))
    only_widens = not (spec.remove or spec.order) and set(added) <= defaults(new).keys()
    if not only_widens:
        callee.require_only_called()
    written = [(path, text) for path, _ in callee.definitions for text in spec.add]
    for site in callee.sites:
        values = _values(draft, site, callee, spec, added)
        written += [(site.path, text) for text in values.values()]
        if taken := next((each.arg for each in site.call.keywords if each.arg in added), None):
            raise Declined(f"The call at {site} passes a `{taken}` already.", "Choose another name.")
        if missing := [name for name in added if name not in values and name not in defaults(new)]:
            raise Declined(
                f"The call at {site} needs a value for `{missing[0]}`.", "Give it a default, or a value."
            )
        if spec.remove or spec.order:
            _rewrite_call(draft, site, function, new, spec, values)
        elif values:
            _extend_call(draft, site, values)
    for path, each in callee.definitions:
        _check_body(draft, path, each, spec, added)
        set_parameters(draft, path, each, _reshaped(written_parameters(draft, path, each), spec))
    for wanted in requested(spec.imports):
        users = [path for path, text in written if has_word(text.encode(), wanted.bound)]
        for path in dict.fromkeys(users or [target.path]):
            add_import(draft, path, wanted)


def _check(draft: Draft, path: str, function: Function, spec: Signature, added: list[str]) -> None:
    names = [each.arg for each in parameters(function.args)][has_receiver(draft, path, function) :]
    if not (spec.add or spec.remove or spec.order):
        raise Declined("Nothing is to be added, removed or reordered.")
    for name in (*spec.remove, *spec.order):
        if name not in (*names, *added):
            raise Declined(
                f"`{function.name}` has no parameter `{name}`.", f"It has: {', '.join(names) or 'none'}."
            )
    for key, value in spec.values.items():
        if key.partition("@")[0] not in added:
            raise Declined(f"There is a value for `{key}`, which is not being added.")
        try:
            ast.parse(f"f(x={value or 0})", mode="eval")
        except SyntaxError:
            raise Declined(f"`{value}` is no Python expression.") from None


def _check_body(draft: Draft, path: str, function: Function, spec: Signature, added: list[str]) -> None:
    scopes = draft.source(path).scopes
    home = scopes.opened_by[function]
    for name in added:
        require_free(draft, path, home, name)
    for name in spec.remove:
        for use in scopes.variable(home, name):
            if not isinstance(use.node, ast.arg) and not _is_passed_up(draft, path, function, use.node):
                raise Declined(f"`{name}` is still used at {place(path, use.node)}.")


def _is_passed_up(draft: Draft, path: str, function: Function, node: ast.AST) -> bool:
    """It is only an argument of a call of the same function, as to `super()`."""
    parents = draft.source(path).parents
    outer = parents[parents[node]] if isinstance(parents[node], ast.keyword) else parents[node]
    return isinstance(outer, ast.Call) and ast.unparse(outer.func) == f"super().{function.name}"


def _reshaped(items: list[str], spec: Signature) -> list[str]:
    items = [item for item in items if name_in(item).lstrip("*") not in spec.remove]
    for text in spec.add:
        item = text.strip().removeprefix("*,").strip()
        names = list(map(name_in, items))
        star = next((n for n, name in enumerate(names) if name.startswith("*")), len(items))
        end = len(items) - any(name.startswith("**") for name in names)
        is_named = item != text.strip() or star < end
        is_late = not is_named and "=" not in item  # one without a default goes before those with one
        end = next((n for n, each in enumerate(items[:end]) if is_late and "=" in each), end)
        items[end:end] = ["*", item] if is_named and star >= end else [item]
    slots = [n for n, item in enumerate(items) if name_in(item) in spec.order]
    wanted = sorted((items[n] for n in slots), key=lambda item: spec.order.index(name_in(item)))
    for slot, item in zip(slots, wanted, strict=True):
        items[slot] = item
    return without_idle_markers(items)


def _values(draft: Draft, site: Site, callee: Callee, spec: Signature, added: list[str]) -> dict[str, str]:
    path = posixpath.relpath(site.path, draft.context.project or ".")
    values: dict[str, str] = {}
    for key, value in spec.values.items():
        name, _, pattern = key.partition("@")
        if not pattern or fnmatch.fnmatch(path, pattern) or fnmatch.fnmatch(path, f"{pattern.rstrip('/')}/*"):
            values[name] = value
    around = [scope.node for scope in draft.source(site.path).scopes.around[site.call].outwards()]
    if any(function in around for _, function in callee.definitions):  # it calls itself, or `super()`
        return {name: name for name in added}
    return {name: values[name] for name in added if values.get(name)}


def _extend_call(draft: Draft, site: Site, values: dict[str, str]) -> None:
    listing, texts = (
        Listing.of(draft, site.path, site.call),
        [f"{name}={text}" for name, text in values.items()],
    )
    if site.is_starred or _has_bare_generator(draft, site):
        old = _texts(draft, site, listing)
        unpacked = sum(text.startswith("**") for text in old[-1:])
        listing.become([*old[: len(old) - unpacked], *texts, *old[len(old) - unpacked :]])
    else:
        listing.edit({}, texts)


def _has_bare_generator(draft: Draft, site: Site) -> bool:
    source = draft.source(site.path)
    return bool(site.call.args) and source.span(site.call.args[0])[1] == source.span(site.call)[1]


def _texts(draft: Draft, site: Site, listing: Listing) -> list[str]:
    texts = [draft.take(site.path, span) for span in listing.items]
    return [f"({', '.join(texts)})"] if _has_bare_generator(draft, site) else texts


def _rewrite_call(
    draft: Draft, site: Site, function: Function, new: ast.arguments, spec: Signature, values: dict[str, str]
) -> None:
    bound, listing = site.bound(function), Listing.of(draft, site.path, site.call)
    texts = dict(zip(site.arguments, _texts(draft, site, listing), strict=True))
    for argument, name in bound.items():
        if name in spec.remove and has_effects(argument):
            raise Declined(f"The argument for `{name}` at {site} may have an effect, which would be lost.")
    kept = [argument for argument in site.arguments if bound[argument] not in spec.remove]
    by_position = {
        bound[each] or "": each for each in kept if not isinstance(each, ast.keyword) and bound[each]
    }
    slots = [each.arg for each in (*new.posonlyargs, *new.args)][site.implicit :]
    leading = _leading(slots, by_position)
    if not _keeps_order(kept, [*leading, *(each for each in kept if each not in leading)]):
        leading = _leading(slots[: next(n for n, e in enumerate(leading) if e is not kept[n])], by_position)
    rest = [each for each in kept if each not in leading]
    spare = [each for each in rest if not isinstance(each, ast.keyword)]
    only_by_position = {each.arg for each in new.posonlyargs}
    if any(
        bound[each] in only_by_position or (not bound[each] and len(leading) < len(slots)) for each in spare
    ):
        raise Declined(
            f"The arguments at {site} cannot be passed in their present order.",
            "Name them in variables first.",
        )
    named = [
        f"{bound[each]}={texts[each]}" if each in spare and bound[each] else texts[each] for each in rest
    ]
    listing.become(
        [*(texts[each] for each in leading), *named, *(f"{n}={text}" for n, text in values.items())]
    )


def _leading(slots: list[str], by_position: dict[str, ast.expr]) -> list[Argument]:
    """The arguments that can still go by position."""
    size = next((number for number, name in enumerate(slots) if name not in by_position), len(slots))
    return [by_position[name] for name in slots[:size]]


def _keeps_order(before: list[Argument], after: list[Argument]) -> bool:
    def telling(arguments: list[Argument]) -> list[Argument]:
        values = ((each, each.value if isinstance(each, ast.keyword) else each) for each in arguments)
        return [each for each, value in values if not (is_constant(value) or isinstance(value, ast.Name))]

    return not any(map(has_effects, before)) or telling(before) == telling(after)

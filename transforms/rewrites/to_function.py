"""Turns a method into a function of its module."""

import ast

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.expressions import has_effects
from transforms.editing.lists import Listing
from transforms.editing.signatures import set_parameters, without_idle_markers, written_parameters
from transforms.errors import Declined
from transforms.finding.calls import Callee, Site, callee_of, has_receiver
from transforms.finding.targets import Member, find_function
from transforms.finding.texts import note_mentions
from transforms.moving.reaching import Reach
from transforms.specs import ToFunction
from verifier.names.meanings import last_name
from verifier.names.scopes import parameters


def apply(draft: Draft, spec: ToFunction) -> None:
    target, method = find_function(draft, spec.target)
    if not isinstance(target, Member):
        raise Declined(f"`{spec.target}` is no method.")
    path, source = target.path, draft.source(target.path)
    callee = callee_of(draft, target, spec.unsure)
    require_detachable(draft, callee)
    reach = Reach(draft, path, method.name)
    own = parameters(method.args)[0].arg if has_receiver(draft, path, method) else ""
    reads = [
        each.node for each in source.scopes.variable(source.scopes.opened_by[method], own) if not each.binds
    ]
    recursive = {getattr(site.call.func, "value", None) for site in callee.sites}
    keeps_receiver = any(node not in recursive for node in reads)
    if keeps_receiver and method.decorator_list and last_name(method.decorator_list[0]) == "classmethod":
        raise Declined(f"`{method.name}` uses its class, which a function is not given.")
    for site in callee.sites:
        _rewrite_call(draft, site, reach.like(site.path, site.call.func), bool(own), keeps_receiver)
    items = written_parameters(draft, path, method)
    if keeps_receiver and method.returns and ":" not in items[0]:
        items[0] += f": {target.owner.node.name}"
    set_parameters(draft, path, method, without_idle_markers(items[bool(own) and not keeps_receiver :]))
    for decorator in method.decorator_list:
        draft.replace(path, blocks.span_of(source, range(decorator.lineno, decorator.lineno + 1)), "")
    text = draft.take(path, blocks.span_of(source, blocks.lines_of(draft, path, method)))
    blocks.remove_statements(draft, path, [method])
    number = source.tree.body.index(blocks.top_statement(source, method))
    draft.apply()
    following = next(iter(draft.source(path).tree.body[number + 1 :]), None)
    blocks.insert_definitions(
        draft, path, [blocks.reindented(text, blocks.indent_of(source, method), "")], following
    )
    reach.finish()
    note_mentions(draft, method.name, rf"\.{method.name}(?!\w)|['\"]{method.name}['\"]")


def require_detachable(draft: Draft, callee: Callee) -> None:
    """Declines a function that means something else outside its class, or that takes part in dispatch."""
    (path, function), *others = callee.definitions
    if others:
        raise Declined(
            f"`{function.name}` is also defined at {place(*others[0])}, so a call may mean either."
        )
    callee.require_only_called()
    for decorator in function.decorator_list:
        if last_name(decorator) not in ("staticmethod", "classmethod"):
            raise Declined(f"`{function.name}` has the decorator `{ast.unparse(decorator)}`.")
    for node in ast.walk(function):
        name = last_name(node)
        if (name in ("super", "__class__") and isinstance(node, ast.Name)) or _is_mangled(name):
            raise Declined(f"`{name}` at {place(path, node)} depends on the class around it.")


def _is_mangled(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def _rewrite_call(draft: Draft, site: Site, name: str, had_receiver: bool, keeps_receiver: bool) -> None:
    callee, listing = site.call.func, Listing.of(draft, site.path, site.call)
    assert isinstance(callee, ast.Attribute)
    is_explicit = had_receiver and not site.implicit
    owner = site.call.args[0] if is_explicit else callee.value
    if not keeps_receiver and has_effects(owner):
        raise Declined(f"The receiver at {site} may have an effect, which would be lost.")
    text = draft.take(site.path, callee.value)
    draft.replace(site.path, callee, name)
    if keeps_receiver and not is_explicit:
        listing.become([text, *(draft.take(site.path, span) for span in listing.items)])
    elif is_explicit and not keeps_receiver:
        listing.edit({0: None})

"""Obligations of a `def` or `class` line: decorators, parameters, defaults and bases."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from verifier.names.scopes import parameters
from verifier.obligations.demands import Demands, in_order
from verifier.obligations.model import Demand, Obligation, Probe, on_head
from verifier.obligations.parts import Part, altered, is_function, quote
from verifier.obligations.probes.build import wrong_value
from verifier.obligations.reach import entered, noticed, ran
from verifier.obligations.shapes import Shapes, last_name

_FOR_TYPE_CHECKERS = frozenset(
    {"override", "final", "no_type_check", "type_check_only", "dataclass_transform"}
)
_ONLY_LABELS = frozenset({"wraps", "abstractmethod", "runtime_checkable", "staticmethod", "unique"})
_ONLY_DECLARE = frozenset({"object", "Generic", "Protocol", "ABC", "TypedDict"})
_BASES = ("bases", "keywords")


def new_definition(part: Part, demands: Demands, is_empty: bool) -> Iterator[Obligation]:
    """Its body's statements have obligations of their own."""
    found: list[Demand] = [ran(part)]
    is_stub = is_empty and _is_declaration(part)
    if is_function(part.node) and not is_stub:
        if is_empty or _defaults(part) or _decorators(part):
            found.append(entered(part))
        for default in _defaults(part).values():
            found += _default(default, demands)
        if is_empty and part.parent and getattr(part.parent.node, "bases", None):
            # Doing nothing is a change, where it overrides something.
            found.append(
                noticed(Probe(part, (part.replaced_by(ast.Pass()),), "left out", "and checks the result"))
            )
    elif is_empty and set(map(last_name, getattr(part.node, "bases", ()))) - _ONLY_DECLARE:
        baseless = part.replaced_by(altered(part.node, bases=[]))  # they are all that there is to it
        found.append(noticed(Probe(part, (baseless,), "stripped of its bases", "and checks what it is")))
    for decorator in [] if is_stub else _decorators(part):
        if last_name(decorator.node) not in _ONLY_LABELS:
            # The import may need it, as a setter needs `@property`.
            found.append(noticed(replace(_left_out(decorator), optional=True)))
    yield on_head(part, *in_order(found))


def altered_definition(old: Part, new: Part, shapes: Shapes, demands: Demands) -> Iterator[Obligation]:
    found: list[Demand] = []
    before, after = ([shapes.of(part.node) for part in _decorators(side)] for side in (old, new))
    if before != after:
        found.append(_undo(new, "given its old decorators", decorator_list=old.node.decorator_list))
        added = [part for part in _decorators(new) if shapes.of(part.node) not in before]
        found += (noticed(_left_out(decorator)) for decorator in added if len(added) > 1)
    if is_function(new.node):
        found += _signature(old, new, shapes, demands)
    elif any(shapes.of_field(getattr(old.node, f)) != shapes.of_field(getattr(new.node, f)) for f in _BASES):
        if not all(map(_is_generic, _changed_bases(old, new, shapes))):
            found.append(_undo(new, "given its old bases", bases=old.node.bases, keywords=old.node.keywords))
        found.append(ran(new))
    if found:
        yield on_head(new, *in_order([entered(new) if is_function(new.node) else ran(new), *found]))


def _changed_bases(old: Part, new: Part, shapes: Shapes) -> list[ast.AST]:
    before, after = (
        {shapes.of(p.node): p.node for f in _BASES for p in side.field(f)} for side in (old, new)
    )
    changed = [node for shape, node in (before | after).items() if (shape in before) != (shape in after)]
    return changed or [new.node]  # the same bases in another order


def _is_generic(base: ast.AST) -> bool:
    return last_name(base) in ("Generic", "object")


def _signature(old: Part, new: Part, shapes: Shapes, demands: Demands) -> Iterator[Demand]:
    if type(old.node) is not type(new.node):
        yield noticed(
            Probe(new, (new.replaced_by(old.node),), "put back", "and checks the result", restores=True)
        )
    before, after = _defaults(old), _defaults(new)
    for name, default in after.items():
        if name not in before:
            yield from _default(default, demands)
        elif shapes.of(before[name].node) != shapes.of(default.node):
            label = f"put back to {quote(before[name].node)}"
            yield noticed(
                Probe(default, (default.replaced_by(before[name].node),), label, _omits(name), True)
            )
            yield from demands.of_parts([default])
    if not _takes_every_old_call(old, new):
        yield _undo(new, "given its old parameters", args=_old_parameters(old.node.args, new.node.args))
    elif _layout(old.node.args) != _layout(new.node.args):
        yield entered(new)


def _layout(arguments: ast.arguments) -> dict[str, tuple[str, int]]:
    """How each parameter can be passed."""
    positional = [*arguments.posonlyargs, *arguments.args]
    layout = {each.arg: ("either", index) for index, each in enumerate(positional)}
    layout |= {f"/{index}": ("position", index) for index in range(len(positional))}
    for each in arguments.posonlyargs:
        del layout[each.arg]
    layout |= {each.arg: ("keyword", 0) for each in arguments.kwonlyargs}
    return layout | {
        mark: ("rest", 0) for mark, rest in (("*", arguments.vararg), ("**", arguments.kwarg)) if rest
    }


def _takes_every_old_call(old: Part, new: Part) -> bool:
    before, after = _layout(old.node.args), _layout(new.node.args)
    required = {each.arg for each in _named(new.node.args)} - _defaults(new).keys()
    was_required = {each.arg for each in _named(old.node.args)} - _defaults(old).keys()
    kept = all(
        after.get(name) == how or (how[0] == "keyword" and name in after) for name, how in before.items()
    )
    shifts_rest = "*" in before and len(new.node.args.args) != len(old.node.args.args)
    return kept and required <= was_required and not shifts_rest


def _named(arguments: ast.arguments) -> list[ast.arg]:
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]


def _old_parameters(old: ast.arguments, new: ast.arguments) -> ast.arguments:
    """With the new ones by keyword, so that the new body can run."""
    known = {each.arg for each in parameters(old)}
    defaults = default_nodes(new)
    extra = [each for each in _named(new) if each.arg not in known and each.arg in defaults]
    keywords = [*old.kwonlyargs, *extra]
    return altered(
        old, kwonlyargs=keywords, kw_defaults=[*old.kw_defaults, *(defaults[e.arg] for e in extra)]
    )


def default_nodes(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = zip(
        reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False
    )
    keyword = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return {each.arg: default for each, default in (*positional, *keyword) if default}


def _defaults(function: Part) -> dict[str, Part]:
    arguments = function.child("args")
    located = {part.node: part for name in ("defaults", "kw_defaults") for part in arguments.field(name)}
    return {name: located[node] for name, node in default_nodes(arguments.node).items()}


def _default(default: Part, demands: Demands) -> list[Demand]:
    name = next(name for name, part in _defaults(default.statement).items() if part == default)
    wrong = wrong_value(default)
    own = [] if isinstance(default.node, ast.Constant) else demands.of_parts([default])
    return [noticed(Probe(default, wrong.edits, wrong.label, _omits(name))), *own]


def _decorators(part: Part) -> list[Part]:
    return [each for each in part.field("decorator_list") if last_name(each.node) not in _FOR_TYPE_CHECKERS]


def _is_declaration(part: Part) -> bool:
    bases = getattr(part.parent and part.parent.node, "bases", ())
    return "abstractmethod" in map(last_name, part.node.decorator_list) or "Protocol" in map(last_name, bases)


def _undo(new: Part, label: str, **old_fields: object) -> Demand:
    edit = new.replaced_by(altered(new.node, **old_fields))
    return noticed(Probe(new, (edit,), label, "in a way that tells the new form from the old", restores=True))


def _omits(name: str) -> str:
    return f"without `{name}` and checks the exact result"


def _left_out(decorator: Part) -> Probe:
    return Probe(
        decorator, (decorator.replaced_by(),), "left out", f"and checks what {quote(decorator.node)} does"
    )

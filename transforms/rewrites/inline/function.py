"""Puts a function's body in the place of each call, and removes the function."""

import ast
import itertools
from collections.abc import Iterator

from transforms.editing import blocks
from transforms.editing.draft import Draft, Span, place
from transforms.editing.expressions import (
    bracketed,
    evaluated_before,
    has_effects,
    is_conditional,
    is_constant,
    is_trivial,
    would_overtake,
)
from transforms.editing.flow import never_ends, own_nodes
from transforms.editing.imports import drop_unused
from transforms.editing.signatures import body_span, code_of, defaults
from transforms.errors import Declined
from transforms.finding.calls import Site, callee_of, has_receiver
from transforms.finding.regions import is_elif
from transforms.finding.targets import Local, Member
from transforms.moving.supplies import Supplier, Supplies, globals_used
from transforms.rewrites.remove import withdraw
from transforms.rewrites.to_function import require_detachable
from verifier.names.meanings import Symbol, last_name
from verifier.names.scopes import Function, Scope, parameters

_NEEDS_ITS_FRAME = ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal


def inline(draft: Draft, target: Symbol | Member | Local, unsure: str) -> None:
    callee = callee_of(draft, target, unsure)
    require_detachable(draft, callee)
    path, function = callee.definitions[0]
    if not callee.sites:
        raise Declined(f"No call names `{function.name}`.", "Use `remove`, unless something looks it up.")
    if function.args.vararg or function.args.kwarg or isinstance(function, ast.AsyncFunctionDef):
        raise Declined(f"`{function.name}` takes `*args` or `**kwargs`, or is a coroutine.")
    for node in ast.walk(function):
        if any(node is site.call for site in callee.sites):
            raise Declined(f"`{function.name}` calls itself at {place(path, node)}.")
        if isinstance(node, _NEEDS_ITS_FRAME):
            raise Declined(f"`{ast.unparse(node)}` at {place(path, node)} needs a function of its own.")
    taken: set[tuple[Scope, str]] = set()
    supplies = [(site.path, _Expansion(draft, path, function, site, taken).run()) for site in callee.sites]
    withdraw(draft, target, [function])
    for (user, needed), site in zip(supplies, callee.sites, strict=True):
        needed.deliver(draft, user)
        drop_unused(draft, user, [ast.unparse(site.call.func).partition(".")[0]])


class _Expansion:
    """Of one call."""

    def __init__(
        self, draft: Draft, path: str, function: Function, site: Site, taken: set[tuple[Scope, str]]
    ) -> None:
        self._draft, self._path, self._function, self._site, self._taken = draft, path, function, site, taken
        self._source, self._there = draft.source(path), draft.source(site.path)
        self._home, self._scope = (
            self._source.scopes.opened_by[function],
            self._there.scopes.around[site.call],
        )
        self._body = code_of(function)
        self._arguments = dict(self._bound())  # in the order of evaluation

    def run(self) -> Supplies:
        supplies = self._supplies()
        match self._body:
            case [ast.Return(value=ast.expr() as value)] if self._can_substitute(value):
                text = self._substituted(self._source.span(value), self._arguments, {})
                call = self._site.call
                self._draft.replace(
                    self._site.path,
                    call,
                    bracketed(text, self._shape(value), self._there.parents[call], call),
                )
            case _:
                self._expand()
        return supplies

    def _shape(self, value: ast.expr) -> ast.expr:
        return (
            self._arguments[value.id][0]
            if isinstance(value, ast.Name) and value.id in self._arguments
            else value
        )

    def _bound(self) -> Iterator[tuple[str, tuple[ast.expr, str]]]:
        draft, site, function = self._draft, self._site, self._function
        names, callee = [each.arg for each in parameters(function.args)], site.call.func
        given: dict[str | None, ast.expr] = {}
        if isinstance(callee, ast.Attribute) and has_receiver(draft, self._path, function) and site.implicit:
            if (
                "classmethod" in map(last_name, function.decorator_list)
                and last_name(callee.value)[:1].islower()
                and last_name(callee.value) != "cls"
            ):
                raise Declined(f"The class of the receiver at {site} cannot be named.")
            given[names[0]] = callee.value
        given |= {
            name: e.value if isinstance(e, ast.keyword) else e for e, name in site.bound(function).items()
        }
        left = {name: value for name, value in defaults(function.args).items() if name not in given}
        if None in given or {*given, *left} != {*names}:
            raise Declined(f"The call at {site} does not fit the signature.")
        if shared := [name for name, value in left.items() if not is_constant(value)]:
            raise Declined(
                f"The call at {site} relies on the default of `{shared[0]}`, which is evaluated only once."
            )
        yield from ((name, (value, draft.take(site.path, value))) for name, value in given.items() if name)
        yield from ((name, (value, draft.text(self._path, value))) for name, value in left.items())

    def _supplies(self) -> Supplies:
        scopes, site = self._source.scopes, self._site
        names = (node for each in self._body for node in ast.walk(each) if isinstance(node, ast.Name))
        for node in (each for each in names if scopes.home(each) in list(self._home.outwards())[1:]):
            here, there = scopes.home(node), self._scope.home(node.id)
            if here is not there and (here.parent or there.parent):
                raise Declined(f"`{node.id}` means something else at {site}.")
        if site.path == self._path:
            return Supplies()
        supplies = Supplier(self._draft, self._path, site.path).provide(
            globals_used(self._source, self._body)
        )
        if supplies.copies:
            raise Declined(f"The body needs imports with fallbacks, which {site.path} lacks.")
        return supplies

    def _reads(self, name: str) -> list[ast.AST]:
        return [each.node for each in self._source.scopes.variable(self._home, name) if not each.binds]

    def _is_direct(self, name: str) -> bool:
        """Whether the argument's own text can stand wherever the parameter is read."""
        uses, value = self._source.scopes.variable(self._home, name), self._arguments[name][0]
        is_plain = sum(each.binds for each in uses) == 1 and all(each.scope is self._home for each in uses)
        return is_trivial(value) and (
            is_plain or (is_constant(value) and sum(each.binds for each in uses) == 1)
        )

    def _can_substitute(self, value: ast.expr) -> bool:
        """Each compound argument is then read once, in its turn, before anything else happens."""
        compound = [name for name in self._arguments if not self._is_direct(name)]
        reads = [self._reads(name) for name in compound]
        if self._home.bound - self._arguments.keys() or any(len(each) != 1 for each in reads):
            return False
        nodes = [each[0] for each in reads]
        return nodes == sorted(nodes, key=self._source.span) and not any(
            is_conditional(self._source, node)
            or would_overtake(list(evaluated_before(self._source, node)), self._arguments[name][0])
            for name, node in zip(compound, nodes, strict=True)
        )

    def _substituted(self, span: Span, values: dict[str, tuple[ast.expr, str]], names: dict[str, str]) -> str:
        draft, path = self._draft, self._path
        for name in self._home.bound:
            for use in self._source.scopes.variable(self._home, name):
                if not span[0] <= self._source.span(use.node)[0] < span[1]:
                    continue
                if name in values:
                    value, text = values[name]
                    draft.replace(
                        path, use.node, bracketed(text, value, self._source.parents[use.node], use.node)
                    )
                elif names[name] != name:
                    if isinstance(use.node, ast.alias):
                        raise Declined(
                            f"The body imports `{name}`, which means something else at {self._site}."
                        )
                    draft.respell(path, use.node, name, names[name])
        return draft.take(path, span)

    def _expand(self) -> None:
        draft, site, there = self._draft, self._site, self._there
        statement = there.statement_of(site.call)
        is_first = not (
            is_conditional(there, site.call)
            or would_overtake(list(evaluated_before(there, site.call)), site.call)
        )
        if not is_first or is_elif(there, statement) or not isinstance(self._scope.node, Function):
            raise Declined(
                f"The call at {site} has no place for statements before it.",
                "Extract it as a variable first.",
            )
        direct = {name: given for name, given in self._arguments.items() if self._is_direct(name)}
        names = {name: self._fresh(name) for name in sorted(self._home.bound - direct.keys())}
        indent, old = (
            blocks.indent_of(there, statement),
            blocks.indent_of(self._source, self._function.body[0]),
        )
        lines = [self._binding(name, names[name], indent) for name in self._arguments if name not in direct]
        start, end = body_span(draft, self._path, self._function)
        returns = [node for node in own_nodes(self._body) if isinstance(node, ast.Return)]
        is_tail, is_alone = (
            isinstance(statement, kind) and statement.value is site.call for kind in (ast.Return, ast.Expr)
        )
        if returns not in ([], self._body[-1:]) and not is_tail:
            raise Declined(
                f"`{self._function.name}` returns early, which the caller at {site} cannot do for it."
            )
        last = returns[-1] if returns and not is_tail else None
        end = self._source.offset(last.lineno) if last else end
        lines.append(blocks.reindented(self._substituted((start, end), direct, names), old, indent))
        lines += [f"\n{indent}return None\n"] * (is_tail and not never_ends(self._body))
        value = last.value if last else None
        result = self._substituted(self._source.span(value), direct, names) if value else "None"
        before = "".join(line.strip("\n") + "\n" for line in lines if line.strip())
        whole = blocks.span_of(there, blocks.lines_of(draft, site.path, statement, comments=False))
        if is_tail or (is_alone and before and not (value and has_effects(value))):
            draft.replace(site.path, whole, before)
        else:
            shape = self._shape(value) if value else ast.Constant(None)
            draft.replace(site.path, site.call, bracketed(result, shape, there.parents[site.call], site.call))
            draft.insert(site.path, whole[0], before)

    def _binding(self, name: str, variable: str, indent: str) -> str:
        value, text = self._arguments[name]
        target = f"{variable} = " * bool(self._reads(name))
        return (
            f"{indent}{target}{bracketed(text, value, ast.Pass(), value)}"
            if target or has_effects(value)
            else ""
        )

    def _fresh(self, name: str) -> str:
        """One that the caller does not use."""
        choices = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        for choice in choices:
            is_used = any(
                self._scope in each.scope.outwards() for each in self._there.scopes.named.get(choice, ())
            )
            is_own = choice != name and choice in self._source.scopes.named
            if not (is_used or is_own or (self._scope, choice) in self._taken):
                self._taken.add((self._scope, choice))
                return choice
        raise AssertionError

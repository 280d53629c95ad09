"""Makes statements or an expression a function of their own."""

import ast
from collections.abc import Sequence

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.expressions import is_whole
from transforms.editing.flow import Flow, Loop, jumps_out, never_ends, own_nodes
from transforms.editing.variables import require_free
from transforms.errors import Declined
from transforms.finding.calls import has_receiver
from transforms.finding.members import Hierarchy
from transforms.finding.regions import find_region
from transforms.finding.targets import Member, defines
from transforms.specs import ExtractFunction
from verifier.names.classes import Class
from verifier.names.meanings import last_name
from verifier.names.scopes import Function, Occurrence, parameters


def apply(draft: Draft, spec: ExtractFunction) -> None:
    path, region = find_region(draft, spec.target)
    _Extraction(draft, path, region, spec.name).run()


class _Extraction:
    def __init__(self, draft: Draft, path: str, region: list[ast.stmt] | ast.expr, name: str) -> None:
        self._draft, self._path, self._name, self._region = draft, path, name, region
        self._source = source = draft.source(path)
        self._statements = region if isinstance(region, list) else []
        self._roots: Sequence[ast.AST] = region if isinstance(region, list) else [region]
        self._inside = {node for root in self._roots for node in ast.walk(root)}
        self._scope = source.scopes.around[self._roots[0]]
        function = next((s.node for s in self._scope.outwards() if isinstance(s.node, Function)), None)
        if function is None or self._scope.is_class:
            raise Declined(f"{self._at} is not within a function.")
        self._function = function
        self._inputs: dict[str, list[Occurrence]] = {}
        self._outputs: list[str] = []

    @property
    def _at(self) -> str:
        return place(self._path, self._roots[0])

    def run(self) -> None:
        draft, path, source = self._draft, self._path, self._source
        self._require_self_contained()
        for uses in self._variables():
            self._trace(uses)
        own = self._receiver()
        is_async = any(
            isinstance(e, ast.Await | ast.AsyncFor | ast.AsyncWith) or getattr(e, "is_async", 0)
            for e in self._own
        )
        names = [name for name in self._inputs if name != own]
        call = f"{'await ' * is_async}{f'{own}.' * bool(own)}{self._name}({', '.join(names)})"
        indent = blocks.indent_of(source, self._function) if own else ""
        signature = ", ".join([own] * bool(own) + [self._declared(name) for name in names])
        body = self._replace_with(call, indent + blocks.indent_step(source))
        text = f"{indent}{'async ' * is_async}def {self._name}({signature}){self._result_type()}:\n{body}"
        if own:
            blocks.insert_after(draft, path, self._function, f"\n{text}")
        else:
            blocks.insert_definitions(draft, path, [text], blocks.top_statement(source, self._function))

    @property
    def _own(self) -> list[ast.AST]:
        return list(own_nodes(self._roots))

    @property
    def _returns(self) -> bool:
        return any(isinstance(node, ast.Return) for node in self._own)

    def _require_self_contained(self) -> None:
        if jump := next(jumps_out(self._roots), None):
            raise Declined(f"The jump at {place(self._path, jump)} belongs to a loop outside the range.")
        for node in self._own:
            is_frame = isinstance(node, ast.Name) and node.id in ("locals", "vars", "eval", "exec")
            if is_frame or isinstance(node, ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal):
                raise Declined(
                    f"`{ast.unparse(node)}` at {place(self._path, node)} has to stay in its function."
                )
        is_tail = self._statements[-1:] == self._function.body[-1:]
        if self._returns and not (is_tail or never_ends(self._statements)):
            raise Declined(f"The range at {self._at} returns on some paths and goes on after it on others.")

    def _variables(self) -> list[list[Occurrence]]:
        """Those that it shares with the code around it, in the order of their first use."""
        scopes, found = self._source.scopes, list[list[Occurrence]]()
        mentions = [each for named in scopes.named.values() for each in named if each.node in self._inside]
        for each in sorted(mentions, key=lambda each: self._source.span(each.node)):
            uses = scopes.variable(each.home, each.name)
            is_own = each.home is self._scope and not isinstance(self._region, ast.expr)
            if each.binds and each.home.node not in self._inside and not is_own:
                raise Declined(
                    f"{place(self._path, each.node)} binds `{each.name}`, which belongs to an outer scope."
                )
            if each.home.parent and each.home.node not in self._inside and uses not in found:
                found.append(uses)
        return found

    def _trace(self, uses: list[Occurrence]) -> None:
        name, parents = uses[0].name, self._source.parents
        reads = [
            e.node for e in uses if not e.binds or isinstance(parents[e.node], ast.AugAssign | ast.Delete)
        ]
        flow = Flow(reads, (each.node for each in uses if each.binds))
        within, outside = ([e for e in uses if (e.node in self._inside) == side] for side in (True, False))
        is_written = any(each.binds for each in within)
        self._require_no_shared_closure(name, within, outside)
        if any(isinstance(parents[each.node], ast.Delete) for each in within) and outside:
            raise Declined(f"The range deletes `{name}`, which the code around it has too.")
        is_output = is_written and self._is_read_later(flow, name)
        is_input = not self._statements or flow.is_read_first(self._statements)
        is_input |= is_output and not flow.is_set_by(self._statements)
        if is_input and not any(each.binds for each in outside):
            if is_output:
                raise Declined(
                    f"`{name}` may be unset at the start or the end of the range.", "Set it before the range."
                )
        elif is_input:
            self._inputs[name] = uses
        self._outputs += [name] * is_output

    def _require_no_shared_closure(
        self, name: str, within: list[Occurrence], outside: list[Occurrence]
    ) -> None:
        """A nested function sees later assignments, but not those to a copy of the variable."""

        def captures(uses: list[Occurrence]) -> bool:
            scopes = (
                scope for each in uses for scope in each.scope.outwards() if scope not in each.home.outwards()
            )
            return any(
                scope not in self._scope.outwards()
                and isinstance(scope.node, Function | ast.Lambda | ast.GeneratorExp)
                for scope in scopes
            )

        last = self._source.span(self._roots[-1])[1]
        is_rebound = any(each.binds and self._source.span(each.node)[0] >= last for each in outside)
        if (captures(outside) and any(e.binds for e in within)) or (captures(within) and is_rebound):
            raise Declined(f"A nested function shares `{name}` across the edge of the range.")

    def _is_read_later(self, flow: Flow, name: str) -> bool:
        node, is_live, is_reached = self._statements[-1], False, not self._returns
        while node is not self._function:
            block, outer = (
                blocks.siblings(self._source, node),
                self._source.statement_of(self._source.parents[node]),
            )
            rest = block[block.index(node) + 1 :]
            is_live |= is_reached and flow.is_read_first(rest)
            is_reached &= not flow.is_set_by(rest) or any(jumps_out(rest))
            if isinstance(outer, Loop) and node in outer.body:
                is_live |= not self._returns and flow.is_read_first([outer])
            elif isinstance(outer, ast.Try | ast.TryStar):
                is_live |= is_reached and flow.is_read_first(outer.orelse)
                after = [*(each.body for each in outer.handlers if node in outer.body), outer.finalbody]
                if block is not outer.finalbody and any(map(flow.is_read_first, after)):
                    raise Declined(
                        f"If the range raises, {place(self._path, outer)} would see an old `{name}`."
                    )
            node = outer
        return is_live

    def _receiver(self) -> str:
        """The name of the instance, if it is to be a method."""
        draft, function = self._draft, self._function
        owner = self._source.parents[function]
        names = [last_name(node) for node in self._inside]
        needs_class = "super" in names or any(n.startswith("__") and not n.endswith("__") for n in names)
        own = parameters(function.args)[0].arg if has_receiver(draft, self._path, function) else ""
        is_classmethod = "classmethod" in map(last_name, function.decorator_list)
        if (
            own
            and isinstance(owner, ast.ClassDef)
            and not is_classmethod
            and (own in self._inputs or needs_class)
        ):
            family = Hierarchy(draft, Member(Class(self._path, owner), self._name), "skip")
            if any(defines(draft.code, cls, self._name) for cls in family.classes):
                raise Declined(f"The class has a `{self._name}` already.", "Choose another name.")
            family.require_own(self._name)
            return own
        if needs_class:
            raise Declined(f"The code at {self._at} depends on the class around it.")
        require_free(draft, self._path, self._source.scopes.module, self._name, [self._scope])
        return ""

    def _declared(self, name: str) -> str:
        match [each.node for each in self._inputs[name] if each.binds]:
            case [ast.arg(annotation=ast.expr() as annotation) as parameter]:
                is_packed = parameter in (self._function.args.vararg, self._function.args.kwarg)
                return name if is_packed else f"{name}: {self._draft.text(self._path, annotation)}"
            case _:
                return name

    def _result_type(self) -> str:
        declared = self._function.returns
        if declared and self._returns:
            return f" -> {self._draft.text(self._path, declared)}"
        is_plain = self._statements and not self._outputs and not never_ends(self._statements)
        return " -> None" if declared and is_plain else ""

    def _replace_with(self, call: str, indent: str) -> str:
        """Returns the new function's body."""
        draft, path, source, region = self._draft, self._path, self._source, self._region
        if isinstance(region, ast.expr):
            text, old = draft.text(path, region), blocks.indent_of(source, source.statement_of(region))
            outer = source.parents[region]
            is_bare = isinstance(region, ast.GeneratorExp) and source.span(region)[1] == source.span(outer)[1]
            is_operand = call.startswith("await") and isinstance(
                outer, ast.Attribute | ast.Subscript | ast.Call
            )
            draft.replace(
                path, region, f"({call})" if is_operand or (is_bare and isinstance(outer, ast.Call)) else call
            )
            return blocks.reindented(f"{old}return {text if is_whole(text) else f'({text})'}\n", old, indent)
        first, last = (blocks.lines_of(draft, path, each) for each in (region[0], region[-1]))
        span, old = blocks.span_of(source, range(first.start, last.stop)), blocks.indent_of(source, region[0])
        results, body = ", ".join(self._outputs), draft.text(path, span).rstrip("\n") + "\n"
        lead = "return " if self._returns else f"{results} = " * bool(results)
        draft.replace(path, span, f"{old}{lead}{call}\n")
        return blocks.reindented(body + f"{old}return {results}\n" * bool(results), old, indent)

"""A difference in words, and as a test to paste."""

import ast
import re
from collections.abc import Generator, Iterator, Mapping
from typing import Any

from verifier.evidence.behaviour.replays import Difference
from verifier.obligations.definitions import default_nodes
from verifier.obligations.shapes import last_name
from verifier.suite.inside.replay.runs import ENDLESS, PRINTED

_LONGEST_CALL = 160
_LONGEST_VALUE = 80

Argument = tuple[str, str, bool]  # its name, its text, and whether it has to be passed by name


class Example:
    def __init__(self, difference: Difference) -> None:
        self._told = difference.told
        self._test = difference.seed.sighting.test
        self._function = difference.seed.entry.function
        self._node = self._function.new.node
        self._decorators = set(map(last_name, self._node.decorator_list))
        self._arguments = list(self._without_defaults(self._told["arguments"]))
        owner = self._function.new.parent
        is_method = (
            owner is not None
            and isinstance(owner.node, ast.ClassDef)
            and "staticmethod" not in self._decorators
        )
        self._receiver = self._arguments[0][0] if is_method and self._arguments else None

    def _without_defaults(self, arguments: list[Argument]) -> Iterator[Argument]:
        spec, is_after_gap = self._node.args, False
        defaults = {name: ast.unparse(node) for name, node in default_nodes(spec).items()}
        for name in {*self._function.changed_defaults()[0], self._told["where"]}:
            defaults.pop(name, None)
        for name, text, by_name in arguments:
            if defaults.get(name) == text and not (spec.vararg or spec.posonlyargs):
                is_after_gap = True
            else:
                yield name, text, by_name or is_after_gap

    @property
    def origin(self) -> str:
        """Where the input comes from, if its text does not say it all."""
        varied = ", ".join(f"`{part}`" for part in self._told["varied"])
        return (
            f" The input is the test's own, with {varied} varied."
            if varied and not self._told["is_exact"]
            else ""
        )

    @property
    def call(self) -> str:
        return _shortened(
            self._call({name: text for name, text, _ in self._arguments}, labelled=True), _LONGEST_CALL
        )

    @property
    def sentence(self) -> str:
        where, (old, new) = self._told["where"], (self._outcome(self._told[side]) for side in ("old", "new"))
        if where in ("", "result"):
            return f"The old code {old}; the new code {new}."
        subject = where.capitalize() if where == PRINTED else f"Afterwards `{where}`"
        return f"{subject} is {old} with the old code, and {new} with the new."

    def _outcome(self, side: Mapping[str, Any]) -> str:
        shown = f"`{_shortened(side['shown'], _LONGEST_VALUE)}`"
        if self._told["where"] not in ("", "result"):
            return shown
        if side["ending"] == ENDLESS:
            return "does not finish"
        return f"raises {side['exception'][1]}" if side["exception"] else f"returns {shown}"

    def _call(self, texts: Mapping[str, str], labelled: bool = False) -> str:
        """`labelled` names the arguments where there are enough of them to confuse."""
        passed = [each for each in self._arguments if each[0] != self._receiver]
        can_label = (
            labelled and len(passed) > 2 and not (self._node.args.posonlyargs or self._node.args.vararg)
        )
        listed = ", ".join(
            f"{name}={texts[name]}" if by_name or can_label else texts[name] for name, _, by_name in passed
        )
        if self._receiver is None:
            return f"{self._function.name}({listed})"
        if self._node.name == "__init__":
            return f"{texts[self._receiver]}({listed})"
        member = f"{texts[self._receiver]}.{self._node.name}"
        return member if self._decorators & {"property", "cached_property"} else f"{member}({listed})"

    def test(self, side: str) -> str:
        """Passes with the "old" or the "new" code, and fails with the other."""
        expected = self._told[side]
        imports = set(self._told["imports"])
        if self._receiver is None:
            imports.add(f"from {self._told['module']} import {self._function.name.partition('.')[0]}")
        body = list(self._body(expected, imports))
        fixtures = "capsys" * (self._told["where"] == PRINTED)
        header = f"def test_{self._node.name.strip('_')}_keeps_its_behaviour({fixtures}):"
        ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([*ordered, "", header, *(f"    {line}" for line in body)])

    def _body(self, expected: Mapping[str, Any], imports: set[str]) -> Iterator[str]:
        where: str = self._told["where"]
        root = re.split(r"[.\[]", where)[0]
        texts = {name: text for name, text, _ in self._arguments}
        if not self._told["is_exact"]:
            yield f"# Make each <object> as {self._test} does."
        variable = "instance" if root in ("self", "cls") else root
        is_built_here = root == self._receiver and self._node.name == "__init__"
        if root in texts and root != "result" and not is_built_here:
            yield f"{variable} = {texts[root]}"
            texts[root] = variable
        elif where not in ("", PRINTED) and root not in texts and root != "result":
            imports.add(f"import {self._told['module']}")
        call = yield from self._driven(self._call(texts), expected, imports)
        if expected["exception"]:
            module, name = expected["exception"]
            imports |= {
                "import pytest",
                *([f"from {module} import {name.partition('.')[0]}"] * (module != "builtins")),
            }
            yield from (f"with pytest.raises({name}):", f"    {call}")
        else:
            yield f"{variable if is_built_here else 'result'} = {call}"
        if where or not expected["exception"]:
            subject = {"": "result", PRINTED: "capsys.readouterr().out"}.get(
                where, variable + where[len(root) :]
            )
            yield f"assert {subject} == {expected['literal'] or '...  # ' + expected['shown']}"

    def _driven(self, call: str, expected: Mapping[str, Any], imports: set[str]) -> Generator[str, None, str]:
        """Yields the lines that it needs, and returns the expression that runs the call to its end."""
        is_lazy = self._told["is_generator"] or expected["is_iterator"]
        if not isinstance(self._node, ast.AsyncFunctionDef):
            return f"list({call})" if is_lazy else call
        imports.add("import asyncio")
        if not self._told["is_generator"]:
            return f"asyncio.run({call})"
        yield from ("async def gather():", f"    return [item async for item in {call}]")
        return "asyncio.run(gather())"


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 23]}...{text[-20:]}"

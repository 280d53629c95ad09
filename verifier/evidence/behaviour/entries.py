"""Chooses the call at which to compare, so that every input tried is one that a caller could pass.

That is the nearest public function on the stack: what reaches a private one then went through its callers.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from verifier.evidence.behaviour.changes import Changes, identifiers
from verifier.evidence.behaviour.functions import Function, place_of
from verifier.layout import is_test_path
from verifier.names.privacy import is_underscored
from verifier.names.scopes import parameters
from verifier.names.source import Source
from verifier.obligations.shapes import last_name
from verifier.suite.inside.replay.frames import Place

_GUARDS = (ast.If, ast.IfExp, ast.While, ast.Match, ast.Try, ast.Assert, ast.BoolOp, ast.comprehension)


class Frame(NamedTuple):
    """A call that was under way in a test."""

    place: Place
    number: int  # among that function's calls
    sorts: tuple[str, ...]  # of its arguments
    size: int
    by_library: bool
    effort: int  # the calls made beneath it


@dataclass(frozen=True)
class Entry:
    function: Function
    frame: Frame
    varied: tuple[str, ...]  # the parameters that may be given other values
    is_fallback: bool = False  # counts only if the change cannot be compared from further out


class Entries:
    def __init__(self, changes: Changes) -> None:
        self._changes, self._functions = changes, changes.functions
        self._free = cache(self._find_free)
        self._passed_through = cache(self._find_passed_through)
        self._has_changed_callers = cache(self._find_changed_callers)

    def of(self, stack: Sequence[Frame]) -> Iterator[Entry]:
        """`stack` runs outwards from a call of changed code."""
        calls = list(self._in_product(stack))
        comparable = [index for index, (function, _) in enumerate(calls) if function.keeps_decorators]
        public = [index for index in comparable if self._functions.is_public(calls[index][0])]
        if public:
            yield self._outside_wrappers(calls[public[0] :])
        elif comparable and not self._has_changed_callers((last := calls[comparable[-1]])[0]):
            yield Entry(
                *last, self._free(last[0]) if self._is_handed_out(last[0]) else self._passed_through(last[0])
            )
        if (
            comparable[:1] == [0]
            and (public or comparable[::-1])[0]
            and not self._has_changed_callers(calls[0][0])
        ):
            yield Entry(*calls[0], self._passed_through(calls[0][0]), is_fallback=True)

    def _in_product(self, stack: Sequence[Frame]) -> Iterator[tuple[Function, Frame]]:
        for frame in stack:
            if is_test_path(frame.place[0]) and frame.place[0] not in self._changes.files:
                return
            if function := self._functions.at(frame.place):
                yield function, frame

    def _outside_wrappers(self, calls: list[tuple[Function, Frame]]) -> Entry:
        """A decorator may check the arguments before the function sees them."""
        function, frame = calls[0]
        decorators = identifiers(n for node in function.new.node.decorator_list for n in ast.walk(node))
        is_checked = bool(decorators) and frame.by_library
        for wrapper, outer_frame in calls[1:]:
            if not wrapper.keeps_decorators or decorators.isdisjoint(wrapper.name.split(".")[:-1]):
                break
            function, frame = wrapper, outer_frame
        return Entry(function, frame, () if is_checked else self._free(function))

    def _is_handed_out(self, function: Function) -> bool:
        """A closure that a public function made, and that a test calls."""
        maker = function.new.function and self._functions.at(place_of(function.new.function))
        return maker is not None and self._functions.is_public(maker)

    @staticmethod
    def _find_free(function: Function) -> tuple[str, ...]:
        """Without those that an annotation limits to listed values, and a `self` that is yet to be built."""
        node, definitions = function.new.node, function.new.version.source.definitions

        def is_listed(parameter: ast.arg) -> bool:
            names = identifiers(ast.walk(parameter.annotation)) if parameter.annotation else set[str]()
            aliases = (
                alias
                for name in names
                if isinstance(alias := definitions.get(name), ast.Assign | ast.AnnAssign)
            )
            return "Literal" in names.union(*(identifiers(ast.walk(alias)) for alias in aliases))

        given = parameters(node.args)[node.name in ("__init__", "__post_init__") :]
        return tuple(parameter.arg for parameter in given if not is_listed(parameter))

    def _find_changed_callers(self, function: Function) -> bool:
        """A private function and its callers may change their terms together."""
        others = (other for other in self._changes.altered if other != function)
        return any(function.place[1] in identifiers(self._changes.changed_nodes(other)) for other in others)

    def _find_passed_through(self, function: Function) -> tuple[str, ...]:
        """The parameters of a private function that some public one hands on from its own, unchecked."""
        head, name = self._functions.head, function.place[1]
        names = [parameter.arg for parameter in parameters(function.new.node.args)]
        paths = [path for path in head.mentioning(name) if not is_test_path(path)]
        if not any(_mentions(head.source(path), name) for path in paths):
            return () if is_underscored(name) else self._free(function)  # else it is an entry point
        found: dict[str, None] = {}
        for caller in (caller for path in paths for caller in self._functions.in_file(path).values()):
            if (handed := _handed_on(caller, name, names)) and self._functions.is_public(caller):
                found |= dict.fromkeys(handed)
        return tuple(found)


def _mentions(source: Source | None, name: str) -> bool:
    return source is not None and name in identifiers(source.nodes(ast.Name, ast.Attribute))


def _handed_on(caller: Function, name: str, names: list[str]) -> list[str]:
    node = caller.new.node
    first = node.body[ast.get_docstring(node) is not None :][:1]
    inner = [each for statement in first for each in ast.walk(statement)]
    if node.decorator_list or any(isinstance(each, _GUARDS) for each in inner):
        return []
    own = {parameter.arg for parameter in parameters(node.args)}
    found: list[str] = []
    for call in (each for each in inner if isinstance(each, ast.Call) and last_name(each.func) == name):
        given = dict(zip(names[names[:1] in (["self"], ["cls"]) :], call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        found += [key for key, value in given.items() if isinstance(value, ast.Name) and value.id in own]
    return found

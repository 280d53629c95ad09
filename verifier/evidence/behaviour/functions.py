"""The head's functions, each with the base's function of the same name."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from verifier.context import Context
from verifier.names.codebase import Codebase, head_of
from verifier.names.privacy import is_public
from verifier.names.scopes import parameters
from verifier.names.source import Source
from verifier.obligations.definitions import default_nodes
from verifier.obligations.parts import BLOCKS, Part, Version, is_compound, is_function
from verifier.proofs.alignment import aligned
from verifier.suite.inside.replay.frames import Place


def place_of(function: Part) -> Place:
    return function.version.path, function.node.name, first_line(function)


def first_line(statement: Part) -> int:
    return min(node.lineno for node in (statement.node, *getattr(statement.node, "decorator_list", ())))


@dataclass(frozen=True)
class Function:
    new: Part
    old: Part | None

    @cached_property
    def place(self) -> Place:
        return place_of(self.new)

    @property
    def name(self) -> str:
        return self.new.scope_name

    @cached_property
    def keeps_decorators(self) -> bool:
        """Without that, the two bodies do different parts of the job and only callers can compare them."""
        sides = (side.node.decorator_list for side in (self.old, self.new) if side)
        return self.old is not None and len({tuple(map(ast.dump, each)) for each in sides}) == 1

    def changed_defaults(self) -> tuple[dict[str, str], dict[str, str]]:
        """The old and the new source of each default, where a call that omits it would not map as it is."""
        assert self.old
        old, new = (
            {name: ast.unparse(node) for name, node in default_nodes(side.node.args).items()}
            for side in (self.old, self.new)
        )
        old_names, new_names = ({p.arg for p in parameters(side.node.args)} for side in (self.old, self.new))
        altered = {name for name in old.keys() & new.keys() if old[name] != new[name]}
        return (
            {name: text for name, text in old.items() if name in altered or name not in new_names},
            {name: text for name, text in new.items() if name in altered or name not in old_names},
        )


class Functions:
    def __init__(self, context: Context) -> None:
        self.head = head_of(context)
        self._base = Codebase(context, aligned(context).base)
        self._files: dict[str, dict[Place, Function]] = {}
        self._public: dict[Function, bool] = {}

    def at(self, place: Place) -> Function | None:
        return self.in_file(place[0]).get(place)

    def in_file(self, path: str) -> dict[Place, Function]:
        if path not in self._files:
            old, new = map(_by_name, self.versions(path))
            paired = (Function(part, old.get(name)) for name, part in new.items())
            self._files[path] = {function.place: function for function in paired}
        return self._files[path]

    def versions(self, path: str) -> tuple[Version, Version]:
        nothing = Source(b"", ast.Module([], []))
        old, new = (codebase.source(path) or nothing for codebase in (self._base, self.head))
        return Version(path, old, is_base=True), Version(path, new, is_base=False)

    def is_public(self, function: Function) -> bool:
        if function not in self._public:
            is_nested = function.new.function is not None
            self._public[function] = not is_nested and is_public(self.head, function.place[0], function.name)
        return self._public[function]


def _functions_in(holder: Part) -> Iterator[Part]:
    """Passes over simple statements, which most are, without making parts of them."""
    for block in BLOCKS:
        for index, node in enumerate(getattr(holder.node, block, ())):
            if is_compound(node):
                part = holder.child(block, index)
                yield from [part] if is_function(node) else ()
                yield from _functions_in(part)


def _by_name(version: Version) -> dict[tuple[str, int], Part]:
    """Functions that share a name are numbered from the last, which is the one behind its overloads."""
    counts: Counter[str] = Counter()
    found: dict[tuple[str, int], Part] = {}
    for part in reversed(list(_functions_in(version.root))):
        counts[name := part.scope_name] += 1
        found[name, counts[name]] = part
    return dict(reversed(found.items()))

"""What changed in the source files, in the terms that the replay inside the tests needs."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.evidence.behaviour.functions import Function, Functions, first_line, place_of
from verifier.names.privacy import is_underscored
from verifier.names.scopes import defined_by
from verifier.obligations.collect import raised
from verifier.obligations.parts import Part, Version, is_definition, is_function
from verifier.roles import roles
from verifier.suite.inside import trees
from verifier.suite.inside.replay.frames import Place

_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_A_CACHE = r"_\w*(?i:cache|memo)\w*"


class ChangedFile:
    def __init__(self, functions: Functions, file: FileChange) -> None:
        self.path = file.path
        self.functions = functions.in_file(file.path)
        self.old, self.new = functions.versions(file.path)
        self._old_lines = {line + 1 for hunk in file.hunks for line in hunk.old}
        self._new_lines = {line + 1 for hunk in file.hunks for line in hunk.new}
        self._after_removals = {hunk.new.start + 1 for hunk in file.hunks if not hunk.new}

    def lines_in(self, part: Part) -> frozenset[int]:
        """Its changed lines; where code was only taken out, the line that follows."""
        lines = self._old_lines if part.version.is_base else self._new_lines | self._after_removals
        return frozenset(lines.intersection(range(part.lines.start, part.node.end_lineno + 1)))

    def changed_nodes(self, part: Part) -> list[Any]:
        lines = self.lines_in(part)
        return [node for node in ast.walk(part.node) if getattr(node, "lineno", 0) in lines] if lines else []

    @cached_property
    def constants(self) -> list[Part]:
        """Module and class assignments of both versions that the other lacks, and those that read them."""
        found: list[Part] = []
        for old, new in self._scopes(self.old.root, self.new.root):
            for ours, theirs in ((old, new), (new, old)):
                for part in _unmatched(ours, theirs):
                    found += [part] if defined_by(part.node) and not is_definition(part.node) else []
        return found

    def restorations(self) -> Iterator[dict[str, Any]]:
        """The old statements to run, in order, for the live module to take its old form."""
        twins = {place_of(f.old): f.place for f in self.functions.values() if f.old and f.keeps_decorators}
        for old, new in self._scopes(self.old.root, self.new.root):
            owners = old.scope_name.split(".") if old.parent else []
            if owners and (added := sorted(_names(new) - _names(old))):
                yield {"owners": owners, "statement": None, "twin": None, "added": added}
            for part in _unmatched(old, new):
                if isinstance(part.node, ast.ClassDef) and part.node.name in _names(new):
                    continue
                twin = twins.get(place_of(part)) if is_function(part.node) else None
                yield {"owners": owners, "statement": trees.encode(part.node), "twin": twin, "added": []}

    def _scopes(self, old: Part, new: Part) -> Iterator[tuple[Part, Part]]:
        yield old, new
        classes = {part.node.name: part for part in new.field("body") if isinstance(part.node, ast.ClassDef)}
        for part in old.field("body"):
            twin = classes.get(part.node.name) if isinstance(part.node, ast.ClassDef) else None
            if twin and _text(part) != _text(twin):
                yield from self._scopes(part, twin)


def _text(part: Part) -> tuple[str, ...]:
    return tuple(part.version.lines[first_line(part) - 1 : part.node.end_lineno])


def _names(scope: Part) -> set[str]:
    return {name for statement in scope.node.body for name in defined_by(statement)}


def _unmatched(scope: Part, other: Part) -> Iterator[Part]:
    texts, rebound = set(map(_text, other.field("body"))), set[str]()
    for part in scope.field("body"):
        is_assignment = isinstance(part.node, ast.Assign | ast.AnnAssign)
        is_derived = is_assignment and rebound and not rebound.isdisjoint(identifiers(ast.walk(part.node)))
        if is_derived or (_text(part) not in texts and not isinstance(part.node, ast.Expr)):
            rebound.update(defined_by(part.node) if is_assignment else ())
            yield part


def identifiers(nodes: Any) -> set[str]:
    return {
        node.attr if isinstance(node, ast.Attribute) else node.id
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Name)
    }


class Changes:
    def __init__(self, context: Context) -> None:
        self.functions = Functions(context)
        self.files = {
            file.path: ChangedFile(self.functions, file) for file in roles(context).source if file.new_path
        }
        found = (self.functions.at(place_of(new)) for _, new in raised(context).functions)
        self.altered = [function for function in dict.fromkeys(found) if function]

    @cached_property
    def targets(self) -> list[Function]:
        """The functions that may behave differently: those altered, and the readers of changed constants."""
        found = [function for function in self.altered if function.old]
        for file in self.files.values():
            names = {name for part in file.constants for name in defined_by(part.node)}
            kept = (function for function in file.functions.values() if names and function.old)
            found += [f for f in kept if not names.isdisjoint(identifiers(ast.walk(f.new.node)))]
        return list(dict.fromkeys(found))

    @cached_property
    def lines(self) -> dict[Place, frozenset[int]]:
        return {f.place: self.files[f.place[0]].lines_in(f.new) for f in (*self.altered, *self.targets)}

    @property
    def old_lines(self) -> dict[Place, frozenset[int]]:
        return {place_of(f.old): self.files[f.place[0]].lines_in(f.old) for f in self.altered if f.old}

    def changed_nodes(self, function: Function) -> list[Any]:
        file = self.files[function.place[0]]
        return [node for side in (function.new, function.old) if side for node in file.changed_nodes(side)]

    @cached_property
    def reshaped(self) -> set[str]:
        """Private attributes that several functions now treat otherwise: state is kept another way."""
        uses: Counter[str] = Counter()
        for function in dict.fromkeys((*self.altered, *self.targets)):
            nodes = self.changed_nodes(function) if function in self.altered else ast.walk(function.new.node)
            uses.update({node.attr for node in nodes if isinstance(node, ast.Attribute)})
        return {name for name, count in uses.items() if count > 1 and is_underscored(name)}

    @property
    def builds_other_objects(self) -> bool:
        """Whether objects that the new code made may be unlike those that the old code expects."""
        has_constructor = any(function.place[1] in _CONSTRUCTORS for function in self.altered if function.old)
        return has_constructor or bool(self.reshaped) or any(file.constants for file in self.files.values())

    @property
    def ignored(self) -> str:
        """Matches the state that is no behaviour: caches, what is new, and private names that are gone."""
        old, new = (
            self._identifiers(side)
            for side in ([f.old for f in self.files.values()], [f.new for f in self.files.values()])
        )
        names = (new - old) | self.reshaped | set(filter(is_underscored, old - new))
        return rf"\.(?:_\w+(?=__))?(?:{'|'.join([_A_CACHE, *sorted(map(re.escape, names))])})\b"

    @staticmethod
    def _identifiers(versions: list[Version]) -> set[str]:
        """Of attributes, and of what modules and classes define."""
        found: set[str] = set()
        for source in (version.source for version in versions):
            found |= identifiers(source.nodes(ast.Attribute))
            for scope in (source.tree, *source.classes.values()):
                found.update(name for statement in scope.body for name in defined_by(statement))
        return found

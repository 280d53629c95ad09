"""The classes that inheritance links to one, explored no further than each question needs."""

import ast
from collections.abc import Iterable, Iterator

from verifier.names.classes import Class, ancestry
from verifier.names.codebase import Codebase
from verifier.names.families import heirs
from verifier.names.headers import Header, headers
from verifier.names.meanings import Symbol, spellings


class _Search:
    def __init__(self, code: Codebase, start: Class) -> None:
        self._code, self.found = code, dict.fromkeys(ancestry(code, start))
        self._pending = list(self.found)

    def add(self, classes: Iterable[Class]) -> None:
        fresh = [each for each in dict.fromkeys(classes) if each not in self.found]
        self.found |= dict.fromkeys(fresh)
        self._pending += fresh

    def step(self) -> bool:
        """False once there is no more to find."""
        if not self._pending:
            return False
        below = heirs(self._code, self._pending.pop(0))
        self.add(above for heir in below for above in ancestry(self._code, heir))
        return True


class Kin:
    """In a large project, mixins link hundreds of classes, and few of them matter to one member."""

    def __init__(self, code: Codebase, start: Class) -> None:
        self._code, self._own = code, _Search(code, start)
        self._strangers: set[Class] = set()

    def __iter__(self) -> Iterator[Class]:
        while self._own.step():
            pass
        return iter(self._own.found)

    def __contains__(self, cls: object) -> bool:
        """Searches from both ends, so that the smaller family settles it."""
        if not isinstance(cls, Class) or cls in self._strangers:
            return False
        own, other = self._own, _Search(self._code, cls)
        while own.found.keys().isdisjoint(other.found):
            smaller = min(own, other, key=lambda each: len(each.found))
            if not self._strangers.isdisjoint(other.found) or not smaller.step():
                self._strangers.update(other.found)
                return False
        own.add(other.found)
        return True

    def has_one_named(self, name: str) -> bool:
        return any(each in self for each in self._classes(headers(self._code).named.get(name, ())))

    def mixed_with(self, classes: Iterable[Class]) -> list[Class]:
        """These classes, their heirs that have a second base, and all that any of them inherits from."""
        index, given = headers(self._code), list(classes)
        pending, seen = [Symbol(each.path, each.node.name) for each in given], dict[Header, None]()
        for symbol in pending:
            words = spellings(self._code, symbol) if symbol.name in index.renamed else [symbol.name]
            fresh = [each for word in words for each in index.with_base.get(word, ()) if each not in seen]
            seen |= dict.fromkeys(fresh)
            pending += [Symbol(each.path, each.name) for each in fresh]
        mixing = self._classes(each for each in seen if each.has_several_bases)
        lines = (ancestry(self._code, each) for each in (*given, *mixing))
        return list(dict.fromkeys(each for line in lines if not {*line}.isdisjoint(given) for each in line))

    def _classes(self, found: Iterable[Header]) -> Iterator[Class]:
        for header in found:
            nodes = source.nodes(ast.ClassDef) if (source := self._code.source(header.path)) else []
            yield from (Class(header.path, node) for node in nodes if node.name == header.name)

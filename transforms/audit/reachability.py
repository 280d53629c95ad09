"""Spreads life from entry points along references, attributes and strings."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from transforms.audit.graph import Graph, Node
from transforms.audit.scan.facts import COMPUTED, Kind
from verifier.layout import is_test_path
from verifier.names.meanings import Foreign


class Reach:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.alive: dict[Node, None] = {}
        self._waiting: set[Node] = set()  # members that are wanted, should their class come alive
        self._expanded: set[Node] = set()
        self._attributes: set[str] = set()
        self._words: set[str] = set()
        self._parts: set[tuple[str, str]] = set()
        self._passed: set[str] = set()  # the modules that are handed on, or loaded by name
        self._named = defaultdict[str, list[Node]](list)
        self._adrift = defaultdict[str, list[Node]](list)  # members of classes that may be anyone's heirs
        mixed = {word for node in graph for word in node.facts.mixed}
        for node in graph:
            self._named[node.word].append(node)
            kin = graph.family(node) if node.members else ()
            if any(each.word in mixed or Foreign(COMPUTED) in graph.bases(each) for each in kin):
                for word, member in node.members.items():
                    self._adrift[word].append(member)
        self._tests = set(filter(is_test_path, graph.files))
        self._forwards = sorted(self._named)
        self._backwards = sorted(word[::-1] for word in self._named)

    def has_word(self, word: str) -> bool:
        return word in self._words

    def spread(self, starts: Iterable[Node], evaluated: Iterable[Node] = ()) -> list[Node]:
        """Returns what came alive. The values of `evaluated` are worked out though nothing may read them."""
        found, pending = list[Node](), [*starts, *(each for node in evaluated for each in self._expand(node))]
        for node in pending:
            if node in self.alive:
                continue
            if node.parent and node.parent not in self.alive:
                self._waiting.add(node)
                continue
            self.alive[node] = None
            found.append(node)
            pending += self._waiting.intersection(node.members.values())
            pending += self._expand(node)
        return found

    def pass_around(self, path: str) -> Iterator[Node]:
        """From now on an attribute of any object may be one of this module's names."""
        if path not in self._passed:
            self._passed.add(path)
            for word in self._attributes.intersection(self._graph.names_of(path)):
                yield from (each for each in self._graph.variable(path, word) if isinstance(each, Node))

    def _expand(self, node: Node) -> Iterator[Node]:
        if node in self._expanded:
            return
        self._expanded.add(node)
        links = self._graph.links(node)
        yield from links.nodes
        for module in links.modules:
            yield from self.pass_around(module.file or "")
        for word in links.attributes.keys() - self._attributes:
            self._attributes.add(word)
            named = self._named.get(word, ())
            # With no member of that name, it can only be asked of a module.
            is_members = word in self._graph.members_named
            yield from (each for each in named if each.parent or each.path in self._passed or not is_members)
        for word in node.facts.own:
            yield from self._adrift.pop(word, ())
        for word in node.facts.words - self._words:
            if "*" in word:
                yield from self._fitting(word, node)
            else:
                self._words.add(word)
                yield from self._named.get(word, ())

    def _fitting(self, pattern: str, asker: Node) -> Iterator[Node]:
        """A part of a name reaches any member, and the globals of a file that looks its own up."""
        part, step = pattern.strip("*"), 1 if pattern.endswith("*") else -1
        if not part.strip("_") or (pattern, asker.path) in self._parts:
            return
        self._parts.add((pattern, asker.path))
        words, start = self._forwards if step == 1 else self._backwards, part[::step]
        for word in words[bisect_left(words, start) : bisect_left(words, start + "\U0010ffff")]:
            for each in self._named[word[::step]]:
                is_near = each.path == asker.path or each.path in self._passed
                is_member = each.parent and (each.facts.kind is Kind.METHOD or is_near)
                if (is_member or is_near) and (each.path in self._tests) >= (asker.path in self._tests):
                    yield each

"""Every definition of a project, and which refer to which, through imports, aliases and re-exports."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from transforms.audit.scan.facts import COMPUTED, Definition, Facts, Fetch, Kind
from verifier.names.codebase import Codebase
from verifier.names.locations import Module
from verifier.names.meanings import Foreign


@dataclass(eq=False, slots=True)
class Node:
    path: str
    facts: Definition
    parent: Node | None  # its class
    word: str  # the last part of its name
    members: dict[str, Node] = field(default_factory=dict[str, "Node"])

    @property
    def address(self) -> str:
        return f"{self.path}::{self.facts.name}" if self.facts.name else self.path

    @property
    def top(self) -> Node:
        return self.parent.top if self.parent else self


Meaning = Node | Module | Foreign


@dataclass(slots=True)
class Links:
    """What one definition refers to, with the first line that does."""

    nodes: dict[Node, int] = field(default_factory=dict[Node, int])
    attributes: dict[str, int] = field(default_factory=dict[str, int])  # of objects of no known class
    modules: list[Module] = field(default_factory=list[Module])  # handed on as values
    foreign: dict[str, int] = field(default_factory=dict[str, int])


class Graph:
    def __init__(self, code: Codebase, files: Mapping[str, Facts]) -> None:
        self.code, self.files = code, files
        self.nodes = {path: _nodes(path, facts) for path, facts in files.items()}  # by dotted name
        self.fetched: set[tuple[str, str]] = set()  # the names that other files have taken from a file
        self._fetches = {path: _by_name(facts) for path, facts in files.items()}
        self._globals: dict[tuple[str, str], list[Meaning]] = {}
        self._chains: dict[tuple[str, str], tuple[list[Meaning], list[str]]] = {}
        self._bases: dict[Node, list[Node | Foreign]] = {}
        self._ancestries: dict[Node, list[Node]] = {}
        self._families: dict[Node, dict[Node, None]] = {}
        self._links: dict[Node, Links] = {}
        self._modules: dict[tuple[str, str, int], Module | Foreign | None] = {}

    def __iter__(self) -> Iterator[Node]:
        return (node for nodes in self.nodes.values() for node in nodes.values())

    def links(self, node: Node) -> Links:
        if found := self._links.get(node):
            return found
        found = self._links[node] = Links(attributes=dict(node.facts.attributes))
        for chain, line in node.facts.chains.items():
            meanings, rest = self.follow(node.path, chain)
            for each in meanings:
                if isinstance(each, Node):
                    found.nodes.setdefault(each, line)
                elif isinstance(each, Module):
                    found.modules.append(each)
                else:
                    found.foreign.setdefault(each.dotted, line)
            for word in rest:
                found.attributes.setdefault(word, line)
        cls = node if node.facts.kind is Kind.CLASS else node.parent
        for word, line in node.facts.own.items():
            if cls and (members := self.dispatch(cls, word)):
                found.nodes = dict.fromkeys(members, line) | found.nodes
            else:
                found.attributes.setdefault(word, line)
        return found

    def follow(self, path: str, chain: str) -> tuple[list[Meaning], list[str]]:
        """All that a dotted expression passes through, other than modules, and the words that are left."""
        if (path, chain) not in self._chains:
            first, *rest = chain.split(".")
            passed, left = list[Meaning](), list[str]()
            current = self.variable(path, first) or [Foreign(f"builtins.{first}")] * hasattr(builtins, first)
            for word in rest:
                passed += [each for each in current if isinstance(each, Node)]
                deeper = [self._member(each, word) for each in current]
                # What stands for a name of a library may still be an object of ours, as `g.user` is.
                left += [word] * (not all(deeper) or not current or isinstance(current[0], Foreign))
                current = [each for found in deeper for each in found]
            self._chains[path, chain] = [*passed, *current], left
        return self._chains[path, chain]

    def variable(self, path: str, name: str) -> list[Meaning]:
        """Several, where a name is bound in several ways."""
        if (path, name) in self._globals:
            return self._globals[path, name]
        found = self._globals[path, name] = list[Meaning]()  # an import cycle finds what is known so far
        fetches = self._fetches.get(path, {})
        found += filter(None, [self.nodes.get(path, {}).get(name)])
        for each in fetches.get(name, ()):
            found += [meaning for meaning in self.imported(path, each) if meaning not in found]
        for star in fetches.get("*", ()):
            module = self.module(path, star.module, star.level)
            if isinstance(module, Module) and module.file and self._offers(module.file, name):
                found += [meaning for meaning in self._member(module, name) if meaning not in found]
        return found

    def names_of(self, path: str) -> list[str]:
        """Those that the file defines or imports at its top."""
        names = (*self.nodes.get(path, ()), *self._fetches.get(path, ()))
        return [name for name in names if name.isidentifier()]

    def imported(self, path: str, fetch: Fetch) -> list[Meaning]:
        whole = fetch.member or fetch.is_aliased
        module = self.module(path, fetch.module if whole else fetch.module.partition(".")[0], fetch.level)
        if module is None or fetch.member == "*":
            return []
        return self._member(module, fetch.member) if fetch.member else [module]

    def module(self, path: str, dotted: str, level: int = 0) -> Module | Foreign | None:
        key = (path.rpartition("/")[0], dotted, level)
        if key not in self._modules:
            chain = self.code.locations.chain(path, dotted, level)
            outside = None if level or chain[0] else Foreign(dotted)
            self._modules[key] = replace(chain[-1], guessed=False) if chain[-1] else outside
        return self._modules[key]

    def _offers(self, path: str, name: str) -> bool:
        listed = self.files[path].listed if path in self.files else ()
        return not name.startswith("_") or name in (listed or ())

    def _member(self, owner: Meaning, word: str) -> list[Meaning]:
        if isinstance(owner, Foreign):
            return [Foreign(f"{owner.dotted}.{word}")]
        if isinstance(owner, Node):
            return [e.members[word] for e in self.ancestry(owner) if word in e.members]
        found = self.variable(owner.file, word) if owner.file else []
        self.fetched.add((owner.file or "", word))
        child = self.code.locations.child(owner, word) if owner.folders else None
        return [*found, child] if child and child not in found else found

    def bases(self, cls: Node) -> list[Node | Foreign]:
        """A base that cannot be told is the foreign `COMPUTED`."""
        if cls in self._bases:
            return self._bases[cls]
        found = self._bases[cls] = list[Node | Foreign]()
        for base in cls.facts.bases:
            meanings, rest = self.follow(cls.path, base)
            for each in meanings[-1:] if "." in base else meanings:
                match each:
                    case Node(facts=Definition(kind=Kind.CLASS)) if not rest:
                        found.append(each)
                    case _:
                        found.append(each if isinstance(each, Foreign) else Foreign(COMPUTED))
            found += [Foreign(COMPUTED)] * (not meanings)
        return found

    def ancestry(self, cls: Node) -> list[Node]:
        if cls not in self._ancestries:
            line = self._ancestries[cls] = [cls]
            for each in line:
                line += [base for base in self.bases(each) if isinstance(base, Node) and base not in line]
        return self._ancestries[cls]

    def family(self, cls: Node) -> Iterable[Node]:
        """The classes that an instance of it may have: its heirs, and the ancestors of each."""
        if cls not in self._families:
            heirs = self._heirs.get(cls, [cls])
            self._families[cls] = dict.fromkeys(each for heir in heirs for each in self.ancestry(heir))
        return self._families[cls]

    def dispatch(self, cls: Node, word: str) -> list[Node]:
        """The members that `self.word` may be."""
        self.family(cls)
        family, named = self._families[cls], self.members_named.get(word, ())
        if len(family) < len(named):
            return [each.members[word] for each in family if word in each.members]
        return [each for each in named if each.parent in family]

    @cached_property
    def members_named(self) -> dict[str, list[Node]]:
        found = defaultdict[str, list[Node]](list)
        for node in self:
            if node.parent:
                found[node.word].append(node)
        return found

    @cached_property
    def _heirs(self) -> dict[Node, list[Node]]:
        found = defaultdict[Node, list[Node]](list)
        for node in self:
            for ancestor in self.ancestry(node) if node.facts.kind is Kind.CLASS else ():
                found[ancestor].append(node)
        return found

    @cached_property
    def users(self) -> dict[Node, list[Node]]:
        found = defaultdict[Node, list[Node]](list)
        for node in self:
            for used in self.links(node).nodes:
                found[used] += [node] * (used is not node)
        return found


def _nodes(path: str, facts: Facts) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for each in facts.definitions:
        owner, _, word = each.name.rpartition(".")
        node = found[each.name] = Node(path, each, found[owner] if owner else None, word)
        if node.parent:
            node.parent.members[word] = node
    return found


def _by_name(facts: Facts) -> dict[str, list[Fetch]]:
    found: dict[str, list[Fetch]] = {}
    for each in facts.imports:
        found.setdefault(each.bound, []).append(each)
    return found

"""Every definition of a project, and which refer to which, through imports, aliases and re-exports."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from transforms.audit.scan.facts import COMPUTED, Definition, Facts, Fetch, Kind
from verifier.names.codebase import Codebase, module_word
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
            members = self.dispatch(cls, word) if cls else []
            found.nodes = dict.fromkeys(members, line) | found.nodes if members else found.nodes
            if not members or cls in self._open_ended:
                found.attributes.setdefault(word, line)
        return found

    @cached_property
    def _open_ended(self) -> set[Node]:
        """The classes whose `self` may have anyone's members: heirs of a computed base, and metaclasses."""
        return self._heirs_of(Foreign(COMPUTED)) | self._heirs_of(Foreign("builtins.type"))

    def _heirs_of(self, base: Foreign) -> set[Node]:
        return {heir for cls, heirs in self._heirs.items() if base in self.bases(cls) for heir in heirs}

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

    def starred(self, path: str, star: Fetch) -> list[str]:
        """The public names that a star import brings, through any further ones."""
        files = list[str]()
        for importer, each in (pending := [(path, star)]):
            module = self.module(importer, each.module, each.level)
            if isinstance(module, Module) and module.file and module.file not in files:
                files.append(module.file)
                pending += [(module.file, e) for e in self._fetches.get(module.file, {}).get("*", ())]
        return [name for file in files for name in self.names_of(file) if not name.startswith("_")]

    def imported(self, path: str, fetch: Fetch) -> list[Meaning]:
        whole = fetch.member or fetch.is_aliased
        module = self.module(path, fetch.module if whole else fetch.module.partition(".")[0], fetch.level)
        if fetch.member == "*":
            return []
        if not fetch.member:
            return [module] if module else []
        found = self._member(module, fetch.member) if module else []
        rivals = (each for file in self._rivals(path, fetch) for each in self.variable(file, fetch.member))
        return found + [each for each in rivals if each not in found]

    def _rivals(self, path: str, fetch: Fetch) -> list[str]:
        """Where only `sys.path` decides, each file that the import could find."""
        ending = f"/{fetch.module.replace('.', '/')}.py"
        named = () if fetch.level else self._files_named.get(fetch.module.rpartition(".")[2], ())
        folders = (file.removesuffix(ending) for file in named if file.endswith(ending))
        if not (files := [each + ending for each in folders if f"{each}/__init__.py" not in self.files]):
            return []
        found = self.code.locations.chain(path, fetch.module, 0)[-1]
        return files if not found or found.guessed else []

    @cached_property
    def _files_named(self) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        for path in self.files:
            found[module_word(path)].append(path)
        return found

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

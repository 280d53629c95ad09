"""What is alive though no code of the project refers to it, and what may be."""

import pkgutil
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property

from transforms.audit.graph import Node
from transforms.audit.mentions import Mentions
from transforms.audit.model import Confidence
from transforms.audit.project import Project
from transforms.audit.scan.facts import ANY_GLOBAL, ANY_MEMBER, ANY_OWN, COMPUTED, Kind
from verifier.layout import PROJECT_FILES, is_test_path
from verifier.names.codebase import module_word
from verifier.names.locations import Module
from verifier.names.meanings import Foreign
from verifier.names.privacy import is_dunder, is_public_by_name, is_run_by_name, is_underscored
from verifier.names.stdlib import common_attributes
from verifier.suite.inside.census.words import call

_ONLY_WRAP = {
    *("property", "cached_property", "staticmethod", "classmethod", "wraps"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager", "dataclass", "total_ordering", "unique"),
    *("overload", "final", "abstractmethod", "runtime_checkable", "deprecated", "no_type_check"),
}
# Bases that call nothing by name and keep no list of their heirs.
_PLAIN = re.compile(
    r"builtins\.(object|\w*(Error|Exception|Warning))|abc\.ABC(Meta)?|typing(_extensions)?\.Generic"
)
_READ_BY_PYTHON = {
    "_",
    "_asdict",
    "_fields",
    "_is_coroutine",
    "_partialmethod",
    "_is_protocol",
    "_field_defaults",
}
_FOR_SHOW = {"doc", "docs", "example", "examples"}
_SUNDER = re.compile(r"_[^_].*[^_]_")  # the hooks of enum, ctypes and IPython
_NOT_TO_IMPORT = {"antigravity", "this", "idlelib", "turtledemo", "tkinter", "turtle", "test", "__main__"}

Doubt = tuple[Confidence, str]


class EntryPoints:
    def __init__(self, project: Project) -> None:
        self._project, self._graph = project, project.graph
        self.is_hooked = cache(self._is_hooked)
        self._outside_bases = cache(self._find_outside_bases)

    def __iter__(self) -> Iterator[Node]:
        yield from self.exported
        for path, nodes in self._graph.nodes.items():
            is_audited = path in self._project.audited and _FOR_SHOW.isdisjoint(path.split("/")[:-1])
            is_test = is_test_path(path)
            by_name = is_test or self.is_loaded_by_name(path)
            for node in nodes.values():
                is_open = not is_underscored(node.word) and (by_name or self._is_declared(node))
                if is_open or not is_audited or self._is_called_by_others(node):
                    yield node

    @cached_property
    def exported(self) -> dict[Node, None]:
        """Listed in an `__all__`, or imported in the way that offers a name to others."""
        graph, found = self._graph, dict[Node, None]()
        for path, facts in graph.files.items():
            is_package, is_test = path.endswith("__init__.py"), is_test_path(path)
            names = [*(facts.listed or ())]
            for each in facts.imports:
                if each.member == "*":
                    names += graph.starred(path, each) if is_package or is_test else ()
                elif each.is_offered or is_test or (is_package and "@" not in each.bound):
                    names.append(each.bound)
            found |= {e: None for name in names for e in graph.variable(path, name) if isinstance(e, Node)}
        return found

    def is_loaded_by_name(self, path: str) -> bool:
        """Nothing imports it, so a framework or a user does, who may ask for any public name."""
        return not self._project.imports.by.get(path) and not self._project.files[path].is_script

    def _is_declared(self, node: Node) -> bool:
        return self._project.context.settings.public is not None and self.is_public(node)

    def is_public(self, node: Node) -> bool:
        top, _, member = node.facts.name.partition(".")
        if is_test_path(node.path) or (member and is_underscored(node.word)):
            return False
        by_name = is_public_by_name(self._project.code, node.path, top, member, is_listed=False)
        return by_name or (node.top in self.exported and self._project.context.settings.public is None)

    def _is_called_by_others(self, node: Node) -> bool:
        facts, word = node.facts, node.word
        is_marker = facts.kind is Kind.VARIABLE and word.startswith("__") and not node.parent  # `__unittest`
        if facts.kind is Kind.MODULE or is_dunder(word) or is_marker or word in _READ_BY_PYTHON:
            return True
        others = (each for each in facts.decorators if not each.startswith(f"{word}."))  # as `name.setter`
        if not _ONLY_WRAP.issuperset(each.rpartition(".")[2] for each in others):
            return True
        if node.parent and node.parent.parent and is_test_path(node.path):
            return True  # a specimen, which a test may well inspect
        if facts.kind is Kind.CLASS and self._registers(node):
            return True
        if not node.parent or word.startswith("pytest_"):  # a plugin may be an object
            return is_run_by_name(node.path, word)
        if facts.kind is not Kind.METHOD and not (is_underscored(word) and self._is_plain(node.parent)):
            return True  # a field, an option or a nested `Meta`
        return (
            word in common_attributes() or bool(_SUNDER.fullmatch(word)) or self.is_hooked(node.parent, word)
        )

    def _is_plain(self, cls: Node) -> bool:
        return not (cls.facts.decorators or self._outside_bases(cls) or self._registers(cls))

    def _registers(self, cls: Node) -> bool:
        """Whether making the class tells someone of it."""
        return any(
            each.facts.metaclass.rpartition(".")[2] not in ("", "ABCMeta")
            or (each is not cls and ("__init_subclass__" in each.members or each in self._asked_for_heirs))
            for each in self._graph.ancestry(cls)
        )

    @cached_property
    def _asked_for_heirs(self) -> set[Node]:
        links = ((node, self._graph.links(node)) for node in self._graph)
        asking = [(node, each) for node, each in links if "__subclasses__" in each.attributes]
        return {cls for node, each in asking for cls in (node.top, *each.nodes)}

    def _is_hooked(self, cls: Node, word: str) -> bool:
        """Whether a base from outside the project may call this method."""
        bases = self._outside_bases(cls)
        return any(not is_underscored(word) or word in (_attributes_of(each) or ()) for each in bases)

    def _find_outside_bases(self, cls: Node) -> list[str]:
        bases = (base for each in self._graph.family(cls) for base in self._graph.bases(each))
        return sorted({e.dotted for e in bases if isinstance(e, Foreign) and not _PLAIN.fullmatch(e.dotted)})

    def doubt(self, node: Node, mentions: Mentions) -> Doubt | None:
        """Why a definition that nothing refers to may be in use all the same."""
        index, facts = self._project.index, node.facts
        if index and call(node.path, facts.name) in index.needs:
            return Confidence.LOW, "the test index saw it called"
        if self.is_public(node):
            module = self._project.code.locations.name_of(node.path)
            is_shown = node.parent or module in mentions.documented_modules
            is_shown = is_shown or (self._is_library and self._project.files[node.path].listed is None)
            if is_shown and (facts.has_docstring or node.top in self.exported):
                return Confidence.LOW, "it looks like documented API"
            return Confidence.MEDIUM, "its name is public, so code outside the project may use it"
        if facade := self._facades.get(node):
            return Confidence.MEDIUM, f"{facade} may offer it to code outside the project"
        if document := mentions.in_documents.get(node.word):
            return Confidence.MEDIUM, f"{document} mentions it"
        if unknown := [e for e in self._outside_bases(node.parent or node) if _attributes_of(e) is None]:
            base = "a computed base" if unknown[0] == COMPUTED else f"the base `{unknown[0]}`"
            return Confidence.MEDIUM, f"{base} may use it"
        if node.parent and not is_underscored(node.word):
            return Confidence.MEDIUM, "a library that is handed the object may call it"
        if asker := self._lookup_near(node):
            return Confidence.MEDIUM, f"{asker.address} looks names up as it runs"
        return (Confidence.MEDIUM, "its value may be worked out for an effect") if facts.acts else None

    @cached_property
    def _facades(self) -> dict[Node, str]:
        """The public module that imports each definition, or its module, under a public name."""
        graph, found = self._graph, dict[Node, str]()
        for path, facts in self._project.sources():
            read = facts.names_read()
            names = (
                n for e in facts.imports for n in (graph.starred(path, e) if e.member == "*" else [e.bound])
            )
            for name in (each for each in names if each not in read and each.isidentifier()):
                if is_public_by_name(self._project.code, path, name, "", is_listed=False):
                    found |= dict.fromkeys(self._behind(path, name), path)
        return found

    def _behind(self, path: str, name: str) -> Iterator[Node]:
        for each in self._graph.variable(path, name):
            if isinstance(each, Node):
                yield each
            elif isinstance(each, Module):
                nodes = self._graph.nodes.get(each.file or "", {}).values()
                yield from (node for node in nodes if not (node.parent or is_underscored(node.word)))

    @cached_property
    def _is_library(self) -> bool:
        snapshot = self._project.snapshot
        files = snapshot.named(PROJECT_FILES)
        return any(path.endswith("setup.py") or "[build-system]" in snapshot.text(path) for path in files)

    def _lookup_near(self, node: Node) -> Node | None:
        graph = self._graph
        if node.parent:
            family = (member for cls in graph.family(node.parent) for member in cls.members.values())
            near = [each for each in family if ANY_OWN in each.facts.lookups]
            near += [each for each in graph.users.get(node.parent, ()) if ANY_MEMBER in each.facts.lookups]
            return next(iter(near), None)
        near = [each for each in graph.nodes[node.path].values() if ANY_GLOBAL in each.facts.lookups]
        return next(iter(near or self._module_lookups.get(node.path, ())), None)

    @cached_property
    def _module_lookups(self) -> dict[str, list[Node]]:
        """The definitions that look an attribute up, by the modules that they or their callers hold."""
        graph, found = self._graph, dict[str, list[Node]]()
        for node in (each for each in graph if ANY_MEMBER in each.facts.lookups):
            links = graph.links(node)
            holders = (node, *graph.users.get(node, ()))
            paths = [each.file or "" for holder in holders for each in graph.links(holder).modules]
            paths += [node.path] * ("sys.modules" in links.foreign)
            if "importlib.import_module" in links.foreign:
                paths += [path for path in graph.files if module_word(path) in node.facts.words]
            for path in paths:
                found.setdefault(path, []).append(node)
        return found


@cache
def _attributes_of(base: str) -> list[str] | None:
    """None for a class from outside the standard library, which is never imported."""
    parts = base.split(".")
    if parts[0] in sys.stdlib_module_names and _NOT_TO_IMPORT.isdisjoint(parts):
        with suppress(ImportError, AttributeError, ValueError), warnings.catch_warnings(action="ignore"):
            return dir(pkgutil.resolve_name(base))
    return None

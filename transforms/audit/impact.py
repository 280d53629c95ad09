"""Who and what would feel a change to one name."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from transforms.audit.graph import Node
from transforms.audit.library import without_collection
from transforms.audit.modules import components
from transforms.audit.project import Project
from transforms.audit.scan.facts import Kind
from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.targets import Local, Member, find
from verifier.change.kinds import Edits
from verifier.layout import is_test_module, is_test_path
from verifier.names.classes import Class, receiver
from verifier.names.locations import Module
from verifier.names.privacy import is_dunder
from verifier.names.stdlib import common_attributes
from verifier.opening import open_context
from verifier.options import Options
from verifier.suite.inside.census.words import TEST, call


@dataclass(frozen=True)
class Caller:
    path: str
    line: int  # of its first use
    name: str  # empty for a module's own statements
    is_sure: bool  # false where the class of the receiver cannot be told


@dataclass(frozen=True)
class Impact:
    target: str
    callers: tuple[Caller, ...]  # what refers to it directly, other than tests
    dependants: tuple[str, ...]  # the definitions that lead to it, from leaves to roots
    modules: tuple[str, ...]  # their files, likewise
    tests: tuple[str, ...]  # pytest ids
    tests_are_recorded: bool  # the index has added those that it saw call it


def impact(options: Options, name: str) -> Impact:
    with open_context(Edits({}), options) as context, without_collection():
        project = Project(context, context.comparison.head)
        target = _node(project, name)
        direct = dict(_direct(project, target))
        users = _spread(project, target, [node for node, caller in direct.items() if caller.is_sure])
        ordered = [node for group in components(users) for node in group if node is not target]
        ours = [node for node in reversed(ordered) if not is_test_path(node.path)]
        index, need = project.index, call(target.path, target.facts.name)
        recorded = [
            e.removeprefix(TEST) for e in (index.owners_of(need) if index else ()) if e.startswith(TEST)
        ]
        tests = [_test_id(project, node) for node in (*ordered, *direct) if _is_test(node)]
        paths = {node.path for node in ours}
        return Impact(
            target.address,
            tuple(sorted((c for c in direct.values() if not is_test_path(c.path)), key=_order)),
            tuple(node.address for node in ours),
            tuple(path for path in project.imports.order if path in paths),
            tuple(sorted({*tests, *(each.partition("[")[0] for each in recorded)})),
            bool(index),
        )


def _order(caller: Caller) -> tuple[bool, str, int]:
    return not caller.is_sure, caller.path, caller.line


def _node(project: Project, name: str) -> Node:
    draft = Draft(project.context)
    match found := find(draft, name):
        case Module():
            path, dotted = found.file or "", ""
        case Member():
            owner = draft.source(found.path).scopes.opened_by[found.owner.node].qualified_name
            path, dotted = found.path, f"{owner}.{found.name}"
        case Local():
            raise Declined(f"`{name}` is local.", "Name the function around it.")
        case _:
            path, dotted = found.path, found.name
    if not (node := project.graph.nodes.get(path, {}).get(dotted)):
        raise Declined(f"`{name}` has no definition of its own.", "Name the class or the module around it.")
    return node


def _direct(project: Project, target: Node) -> Iterator[tuple[Node, Caller]]:
    graph = project.graph
    is_module = target.facts.kind is Kind.MODULE
    parts = set(graph.nodes[target.path].values()) if is_module else {target}
    if target.parent:  # a call of a base's method may end here
        parts.update(
            e.members[target.word] for e in graph.ancestry(target.parent) if target.word in e.members
        )
        parts.update([target.parent] * is_dunder(target.word))
    for node in (each for each in graph if each not in parts):
        links = graph.links(node)
        if lines := [links.nodes[each] for each in links.nodes.keys() & parts]:
            yield node, Caller(node.path, min(lines), node.facts.name, is_sure=True)
        elif (
            target.parent and target.word in links.attributes and (caller := _in_doubt(project, node, target))
        ):
            yield node, caller
    for path in project.imports.by.get(target.path, ()) if is_module else ():
        yield graph.nodes[path][""], Caller(path, project.imports.of[path][target.path][0].line, "", True)


def _in_doubt(project: Project, node: Node, target: Node) -> Caller | None:
    """Only now is the file parsed, to ask what its annotations and assignments say of the receiver."""
    code, first = project.code, project.graph.links(node).attributes[target.word]
    family = {(each.path, each.word) for each in project.graph.family(target.parent or target)}
    unsure = Caller(node.path, first, node.facts.name, is_sure=False)
    if not (source := code.source(node.path)):
        return unsure
    asks = [e for e in source.nodes(ast.Attribute) if e.attr == target.word and e.lineno >= first]
    names = {each: source.scopes.around[each].qualified_name for each in asks}
    own = [e for e in asks if e.lineno == first or f"{names[e]}.".startswith(f"{node.facts.name}.")]
    kinds = {each.lineno: receiver(code, node.path, each.value) for each in own}
    if lines := [
        n for n, kind in kinds.items() if isinstance(kind, Class) and (kind.path, kind.node.name) in family
    ]:
        return Caller(node.path, min(lines), node.facts.name, is_sure=True)
    return None if kinds and all(kinds.values()) else unsure


def _spread(project: Project, target: Node, direct: list[Node]) -> dict[Node, list[Node]]:
    """Each definition that leads to the target, with its own users."""
    graph, users = project.graph, {target: direct}
    askers: dict[str, list[Node]] = {}
    for node in graph:
        for word in graph.links(node).attributes:
            askers.setdefault(word, []).append(node)
    for node in (pending := list(direct)):
        if node not in users:
            users[node] = [*graph.users.get(node, ())]
            if node.parent and is_dunder(node.word):
                users[node] += graph.users.get(node.parent, ())
            elif (
                node.parent
                and len(graph.members_named[node.word]) == 1
                and node.word not in common_attributes()
            ):
                users[node] += askers.get(node.word, ())  # no other class has it
            pending += users[node]
    return users


def _is_test(node: Node) -> bool:
    is_function = node.facts.kind in (Kind.FUNCTION, Kind.METHOD)
    return is_function and is_test_module(node.path) and node.word.startswith("test")


def _test_id(project: Project, node: Node) -> str:
    return project.address(node.path, node.facts.name.replace(".", "::"))

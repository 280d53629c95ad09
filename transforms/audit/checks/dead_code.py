"""Definitions and modules that no entry point leads to."""

from collections.abc import Iterator

from transforms.audit.entry_points import EntryPoints
from transforms.audit.graph import Node
from transforms.audit.mentions import Mentions, mentions_of
from transforms.audit.model import CARD_MARK, Code, Confidence, Finding
from transforms.audit.project import Project
from transforms.audit.reachability import Reach
from transforms.audit.scan.facts import Kind
from transforms.specs import Remove
from verifier.names.codebase import module_word
from verifier.names.privacy import is_underscored


def find(project: Project) -> Iterator[Finding]:
    graph, entries = project.graph, EntryPoints(project)
    reach = Reach(graph)
    silenced = (n for n in graph if project.silences(Code.DEAD_CODE, n.path, n.facts.line, n.facts.name))
    reach.spread(entries, evaluated=[node for node in graph if node.facts.acts])
    # Their own findings are counted as silenced, but what they use is no more dead than they are.
    reach.spread((), evaluated=[node for node in silenced if node not in reach.alive])
    named = [
        path for path in graph.files if entries.is_loaded_by_name(path) or reach.has_word(module_word(path))
    ]
    reach.spread([node for path in named for node in reach.pass_around(path)])
    unreached = [node for node in graph if node not in reach.alive]
    orphans = [path for path, _ in project.sources() if _is_orphan(project, entries, reach, path)]
    words = {*(node.word for node in unreached), *map(module_word, orphans)}
    mentions = mentions_of(project, words, CARD_MARK.encode())
    reach.spread(node for node in unreached if _is_named_elsewhere(entries, mentions, node))
    orphans = [p for p in orphans if module_word(p) not in mentions.in_settings | mentions.in_documents]
    yield from (_orphan(project, path) for path in orphans)
    dead = [n for n in unreached if n not in reach.alive]
    doubts = {node: doubt for node in dead if (doubt := entries.doubt(node, mentions))}
    ratings = dict.fromkeys(dead, Confidence.HIGH)
    for level in (Confidence.LOW, Confidence.MEDIUM):
        ratings |= dict.fromkeys(reach.spread(n for n, doubt in doubts.items() if doubt[0] is level), level)
    for node, confidence in ratings.items():
        if node.parent not in ratings and node.path not in orphans:
            own = doubts.get(node)
            yield _finding(project, node, confidence, own[1] if own and own[0] is confidence else "")


def _is_named_elsewhere(entries: EntryPoints, mentions: Mentions, node: Node) -> bool:
    return node.word in mentions.in_settings or (
        node.word in mentions.in_documents and entries.is_public(node)
    )


def _is_orphan(project: Project, entries: EntryPoints, reach: Reach, path: str) -> bool:
    word = module_word(path)
    is_private = is_underscored(word) and not path.endswith("__init__.py")
    is_module = bool(project.code.locations.packages_above(path))
    return is_private and is_module and entries.is_loaded_by_name(path) and not reach.has_word(word)


def _orphan(project: Project, path: str) -> Finding:
    return Finding(
        Code.DEAD_CODE,
        path,
        1,
        "",
        "nothing imports this private module",
        "no string or file names it, but a computed import may load it",
        project.files[path].lines,
        "Delete the file.",
        confidence=Confidence.MEDIUM,
    )


def _finding(project: Project, node: Node, confidence: Confidence, doubt: str) -> Finding:
    facts = node.facts
    users = [each for each in project.graph.users.get(node, ()) if node not in (each.parent, each.top)]
    message = f"only `{users[0].facts.name}`, itself unused, uses" if users else "nothing uses"
    is_run = facts.kind in (Kind.FUNCTION, Kind.METHOD) and project.index and confidence is not Confidence.LOW
    certainty = "it is private, and no string, setting or lookup can mean it"
    reason = doubt or (certainty if confidence is Confidence.HIGH else "the code that uses it may be alive")
    return Finding(
        Code.DEAD_CODE,
        node.path,
        facts.line,
        facts.name,
        f"{message} the {facts.kind} `{facts.name}`",
        reason + "; no indexed test calls it" * bool(is_run),
        facts.size,
        "Remove it.",
        (Remove(target=project.address(node.path, facts.name)),),
        is_mechanical=confidence is Confidence.HIGH
        and not node.word.lstrip("_").startswith("test"),  # parked
        confidence=confidence,
    )

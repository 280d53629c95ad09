"""What each module is for, what it offers, and who relies on it."""

from dataclasses import dataclass

from transforms.audit.project import Project
from transforms.audit.scan.facts import Kind
from verifier.layout import is_test_module, is_test_path
from verifier.names.privacy import is_dunder


@dataclass(frozen=True)
class Outline:
    path: str
    name: str
    purpose: str
    api: tuple[str, ...]  # its `__all__`; or else its public names, and those that other modules use
    imports: tuple[str, ...]  # dotted names
    dependants: tuple[str, ...]
    tests: tuple[str, ...]  # the files that import it or use one of its definitions


def outlines(project: Project) -> list[Outline]:
    """From leaves to roots."""
    graph, imports, name_of = project.graph, project.imports, project.code.locations.name_of
    sources, found = dict(project.sources()), list[Outline]()
    for path in (each for each in imports.order if each in sources):
        users = {
            node: {e.path for e in graph.users.get(node, ())} - {path} for node in graph.nodes[path].values()
        }
        files = sorted(set(imports.by.get(path, ())).union(*users.values()))
        offered = (
            node.word
            for node, paths in users.items()
            if not node.parent and node.facts.kind is not Kind.MODULE and not is_dunder(node.word)
            if not node.word.startswith("_") or not all(map(is_test_path, paths))
        )
        found.append(
            Outline(
                path,
                name_of(path),
                sources[path].purpose,
                tuple(dict.fromkeys(sources[path].listed or offered)),
                tuple(sorted(name_of(each) for each in imports.of[path] if each in sources)),
                tuple(name_of(each) for each in files if each in sources),
                tuple(filter(is_test_module, files)),
            )
        )
    return found

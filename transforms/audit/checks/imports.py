"""Imports that nothing reads."""

from collections.abc import Iterator

from transforms.audit.model import Code, Finding
from transforms.audit.project import Project
from transforms.audit.scan.facts import Facts, Fetch
from transforms.editing.usage import unused_imports
from transforms.specs import Clean
from verifier.names.locations import Module


def find(project: Project) -> Iterator[Finding]:
    for path, facts in project.sources():
        if path.endswith("__init__.py") or len(facts.definitions) < 2:
            continue  # what such a file imports is what it is for
        suspects = {each.bound.partition("@")[0] for each in _unread(project, path, facts)}
        # The transform's own test decides, which costs too much to put to every import.
        unused = unused_imports(project.code, path, suspects) if suspects else []
        kept = [e for e in unused if not project.silences(Code.UNUSED_IMPORT, path, e.alias.lineno, "")]
        if names := tuple(dict.fromkeys(each.bound for each in kept or unused)):
            yield Finding(
                Code.UNUSED_IMPORT,
                path,
                (kept or unused)[0].alias.lineno,
                "",
                f"nothing uses the import of {', '.join(f'`{name}`' for name in names)}",
                "neither this file nor another reads it",
                len(names),
                "Remove it.",
                (Clean(targets=(project.address(path),), only=names),),
                is_mechanical=True,
            )


def _unread(project: Project, path: str, facts: Facts) -> Iterator[Fetch]:
    read = facts.names_read()
    read.update(facts.listed or (), *(each.words for each in facts.definitions))
    for each in facts.imports:
        is_meant = each.is_offered or each.is_guarded or each.module == "__future__" or each.member == "*"
        if is_meant or each.bound in read or (path, each.bound) in project.graph.fetched:
            continue
        # A module of the project, or `import a.b`, may be imported for what loading it does.
        is_module = any(isinstance(meaning, Module) for meaning in project.graph.imported(path, each))
        if not is_module and (each.member or "." not in each.module):
            yield each

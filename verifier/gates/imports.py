"""Fails when an import no longer resolves. It runs none of the project's code."""

import ast
import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from verifier.context import Context
from verifier.layout import is_documentation
from verifier.names.codebase import Codebase, base_of, head_of, module_word
from verifier.names.declared import declared, may_bring
from verifier.names.exports import exports, makes_submodules, provides, starred
from verifier.names.imports import Import
from verifier.names.locations import Module
from verifier.report.model import Finding, Outcome, Severity, StageResult
lazy from verifier.gates.import_cycles import new_cycles

NAME = "imports"


def check(context: Context) -> StageResult:
    judge = _Judge(context)
    paths = judge.affected_files()
    if not paths and not any(change.is_python for change in context.comparison.files):
        return StageResult(NAME, Outcome.NOT_NEEDED)
    findings = [finding for path in paths for finding in judge.findings(path)]
    if not judge.only_bodies_change():
        findings += new_cycles(context)
    return StageResult.of(NAME, findings)


@dataclass(frozen=True)
class _Fault:
    imported: Import
    message: str
    outside: str = ""  # the top-level name, when nothing in the project has it
    nearest: str = ""

    @property
    def key(self) -> tuple[str, str | None]:
        return self.imported.module, self.imported.member


class _Judge:
    def __init__(self, context: Context) -> None:
        self._changes = context.comparison.files
        self._base = base_of(context)
        self._head = head_of(context)
        self._old_paths = {change.new_path: change.old_path for change in self._changes}

    def affected_files(self) -> list[str]:
        """The changed files, and those whose imports mention something that the change takes away."""
        paths = {change.new_path for change in self._changes if change.new_path and change.is_python}
        return sorted(paths.union(self._head.importing(self._upset_words)))

    @cached_property
    def _upset_words(self) -> set[str]:
        words: set[str] = set()
        for change in self._changes:
            old, new = change.old_path, change.new_path
            if old and old != new:
                words |= {module_word(old), *self._vanished_folders(old)}
            if new and old != new and new.endswith(".py"):
                words.add(module_word(new))
            if old and old.endswith(".py"):
                words |= self._lost_names(old)
        return words - {""}

    @cached_property
    def _modules_stay(self) -> bool:
        """Whether every module is found where it was."""
        return all(
            (c.old_path, c.old_mode) == (c.new_path, c.new_mode) and (c.is_python or is_documentation(c.path))
            for c in self._changes
        )

    def only_bodies_change(self) -> bool:
        """Then loading each module takes the steps that it took."""
        paths = (change.path for change in self._changes if change.is_python)
        sides = ((self._base.source(path), self._head.source(path)) for path in paths)
        return (self._modules_stay and not self._upset_words) and all(
            old and new and ast.dump(old.outline.tree) == ast.dump(new.outline.tree) for old, new in sides
        )

    def _is_as_before(self, path: str, imported: Import) -> bool:
        """Whether the base has this import too, and all that it looks for is where it was."""
        if self._upset_words or not self._modules_stay:
            return False
        old = self._base.source(path)
        had = old and any(each.written == imported.written and not each.when.guarded for each in old.imports)
        return bool(had) and self._old_paths.keys().isdisjoint(self._head.loaded_by(path, imported))

    def findings(self, path: str) -> Iterator[Finding]:
        faults = list(_faults(self._head, path, self._is_as_before))
        old_path = self._old_paths.get(path, path)
        before = (
            {fault.key for fault in _faults(self._base, old_path)} if faults and old_path else set[object]()
        )
        for fault in faults:
            if (
                fault.key not in before
                and not self._moved_here(fault, path)
                and not self._is_excused(fault, path)
            ):
                yield _finding(path, fault)
        yield from (_finding(path, fault) for fault in self._left_the_path(path, old_path))

    def _vanished_folders(self, path: str) -> Iterator[str]:
        while path := path.rpartition("/")[0]:
            if not any(file.startswith(f"{path}/") for file in self._head.snapshot):
                yield path.rpartition("/")[2]

    def _lost_names(self, path: str) -> set[str]:
        remains = Module(path if path in self._head.snapshot else None)
        words: set[str] = set()
        for offered in (exports, starred):
            old, new = offered(self._base, Module(path)), offered(self._head, remains)
            words |= old.names - new.names
            if old.open and not new.open:
                words.add(module_word(path))
        if _listed_but_missing(self._head, remains):
            words.add(module_word(path))
        return words

    def _moved_here(self, fault: _Fault, path: str) -> bool:
        """Whether the same broken import has left another file."""
        others = (c for c in self._changes if c.is_python and c.old_path and c.new_path != path)
        return any(
            fault.key in {old.key for old in _faults(self._base, change.old_path or "")}
            and fault.key not in {new.key for new in _faults(self._head, change.new_path or "")}
            for change in others
        )

    def _is_excused(self, fault: _Fault, path: str) -> bool:
        """Whether it is a package that is merely not installed here, or that only running the file finds."""
        top = fault.outside
        if not top:
            return False
        ours = self._base.locations.find(path, top)
        if ours and (ours.file or ours.opaque or self._base.module(path, fault.imported)):
            return any(may_bring(name, top) for name in self._new_declared)
        if any(may_bring(name, top) for name in self._declared):
            return True
        return self._edits_path(path) or self._base_imports(fault) or self._has_unknown_dependency

    def _base_imports(self, fault: _Fault) -> bool:
        return any(
            not each.level
            and each.module.partition(".")[0] == fault.outside
            and not self._base.module(path, each)
            for path in self._base.importing([fault.outside])
            if (source := self._base.source(path))
            for each in source.imports
        )

    def _edits_path(self, path: str) -> bool:
        folders = [path[: end + 1] for end, character in enumerate(path) if character == "/"]
        files = [path, *(f"{f}{name}.py" for f in ("", *folders) for name in ("conftest", "__init__"))]
        text = "".join(map(self._head.snapshot.text, files))
        return any(edit in text for edit in ("sys.path", "sys.modules", "sys.meta_path", "addsitedir"))

    def _left_the_path(self, path: str, old_path: str | None) -> Iterator[_Fault]:
        """Imports of a module that is still in the project, but now in a folder that nothing searches."""
        source = self._head.source(path)
        for each in source.imports if source and old_path == path else ():
            now = None if each.when.guarded else self._head.module(path, each)
            if now and now.guessed and now.file not in self._base.snapshot and not self._edits_path(path):
                before = self._base.module(path, each)
                if before and not before.guessed:
                    yield _Fault(
                        each, f"`{each.module}` is now at {now.file}, which is not on the import path"
                    )

    @cached_property
    def _declared(self) -> set[str]:
        return declared(self._head)

    @cached_property
    def _new_declared(self) -> set[str]:
        return self._declared - declared(self._base)

    @cached_property
    def _has_unknown_dependency(self) -> bool:
        """Whether the change declares a distribution whose modules cannot be told from its name."""
        sources = filter(None, (self._head.source(c.new_path) for c in self._changes if c.is_python))
        tops = {each.module.partition(".")[0] for source in sources for each in source.imports}
        return any(not any(may_bring(name, top) for top in tops) for name in self._new_declared)


def _faults(
    codebase: Codebase, path: str, skips: Callable[[str, Import], bool] | None = None
) -> Iterator[_Fault]:
    source = codebase.source(path)
    for each in source.imports if source else ():
        is_skipped = each.when.guarded or (skips and skips(path, each))
        if not is_skipped and (fault := _fault(codebase, path, each)):
            yield fault


def _fault(codebase: Codebase, path: str, imported: Import) -> _Fault | None:
    chain = codebase.locations.chain(path, imported.module, imported.level)
    module, member = chain[-1], imported.member
    top = "" if imported.level else imported.module.partition(".")[0]
    written = "." * imported.level + imported.module
    if top == "__main__" or (
        top and not (chain[0] and chain[0].file) and codebase.locations.is_installed(top)
    ):
        return None
    if module is None:
        if any(parent and makes_submodules(codebase, parent) for parent in chain):
            return None
        outside = "" if chain[0] and chain[0].file else top
        return _Fault(imported, f"there is no module `{written}`", outside)
    if member == "*" and (missing := _listed_but_missing(codebase, module)):
        return _Fault(imported, f"`__all__` of `{written}` lists `{missing[0]}`, which is not there")
    if member and member != "*" and not provides(codebase, module, member):
        nearest = difflib.get_close_matches(member, sorted(exports(codebase, module).names), n=1)
        return _Fault(
            imported, f"`{written}` has no `{member}`", "" if module.file else top, "".join(nearest)
        )
    return None


def _listed_but_missing(codebase: Codebase, module: Module) -> list[str]:
    source = codebase.source(module.file)
    if not source or source.all_is_computed:
        return []
    return [str(name.value) for name in source.listed if not provides(codebase, module, str(name.value))]


def _finding(path: str, fault: _Fault) -> Finding:
    if fault.nearest:
        hint = f"Import a name that exists (the nearest is `{fault.nearest}`), or put this one back."
    elif fault.outside:
        hint = "Correct the name, put the module back, or declare the package as a dependency."
    else:
        hint = "Update this import, or put back what it names."
    return Finding(
        code="broken-import",
        severity=Severity.FAILURE,
        path=path,
        line=fault.imported.alias.lineno,
        message=f"`{fault.imported.written}` fails: {fault.message}",
        hint=hint,
        why="The base has no such failure.",
    )

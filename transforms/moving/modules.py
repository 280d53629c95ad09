"""Makes everything that names a module, or anything within it, use another dotted name."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from transforms.editing.draft import Draft
from transforms.editing.imports import Wanted, add_import, drop_unused, redirect
from transforms.editing.variables import clash, respell_uses, scopes_using
from transforms.finding.modules import absolute, package_of, relative, stem
from transforms.finding.texts import note_mentions, passages, substitute
from verifier.names.codebase import has_word
from verifier.names.imports import Import
from verifier.names.locations import Module
from verifier.names.meanings import imported, last_name, meaning
from verifier.names.source import Source
from verifier.names.unused import is_wanted_elsewhere

_PACKAGING = (
    r"(?m)^[ \t]*(?:packages|py[-_]modules|include|source|source_pkgs|module-name|known[-_]first[-_]party)\b"
)


class Renaming:
    def __init__(self, draft: Draft, module: Module, old: str, new: str, files: Mapping[str, str]) -> None:
        """`files` are those that move, with their new paths."""
        self._draft, self._code, self._module, self._files = draft, draft.code, module, files
        self._old, self._new = old, new
        self._importers = set(draft.code.importing([old.rpartition(".")[2]]))
        (self._old_parent, _, self._old_word), (self._new_parent, _, self._new_word) = (
            name.rpartition(".") for name in (old, new)
        )
        self._later: defaultdict[str, list[Wanted]] = defaultdict(list)
        self._doubtful: defaultdict[str, set[str]] = defaultdict(set)

    def follow(self) -> None:
        code = self._code
        inside = (path for path in self._files if path.endswith(".py"))
        for path in sorted({*code.mentioning(self._old_word), *inside}):
            if not code.snapshot[path].ignored and self._may_refer(path) and (source := code.source(path)):
                self._follow_in(path, source)
        self._follow_in_texts()
        self._draft.apply()

    def finish(self) -> None:
        """Once the files have moved."""
        for path, wanted in self._later.items():
            for each in dict.fromkeys(wanted):
                add_import(self._draft, self._files.get(path, path), each)
        for path, names in self._doubtful.items():
            drop_unused(self._draft, self._files.get(path, path), names)
        spelled = "|".join(re.escape(self._old.replace(".", sign)) for sign in "./")
        note_mentions(self._draft, self._old_word, rf"(?<![\w.])(?:{spelled})(?![\w-])")

    def _may_refer(self, path: str) -> bool:
        word, parent = (re.escape(each.rpartition(".")[2].encode()) for each in (self._old, self._old_parent))
        chain = re.compile(rb"%b\.%b\b|['\"]%b['\"]" % (parent, word, word))
        if path in self._files or self._code.matches(path, chain):
            return True
        # An import names the package too, unless it is made from within.
        is_within = path.startswith(posixpath.dirname(stem(self._places()[0])))
        names_parent = not parent or has_word(self._code.content(path), self._old_parent.rpartition(".")[2])
        return path in self._importers and (is_within or names_parent)

    def _renamed(self, dotted: str) -> str:
        return self._new + dotted[len(self._old) :] if f"{dotted}.".startswith(f"{self._old}.") else dotted

    def _is_it(self, found: object) -> bool:
        return isinstance(found, Module) and replace(found, guessed=False) == replace(
            self._module, guessed=False
        )

    def _follow_in(self, path: str, source: Source) -> None:
        swaps = {each.alias: [self._import(path, source, each)] for each in source.imports}
        swaps = {alias: new for alias, new in swaps.items() if new != [Wanted.of(source.import_of[alias])]}
        for node in source.nodes(ast.Attribute):
            if node.attr == self._old_word and self._is_it(meaning(self._code, path, node)):
                self._follow_chain(path, node)
        is_parent = path.endswith("__init__.py") and package_of(self._code, path) == self._old_parent
        for string in source.listed if is_parent and self._old_parent == self._new_parent else ():
            if string.value == self._old_word:
                self._draft.respell(path, string, self._old_word, self._new_word)
        self._later[path] += redirect(self._draft, path, swaps)

    def _import(self, path: str, source: Source, each: Import) -> Wanted:
        old = Wanted.of(each)
        if not self._code.module(path, each):
            return old
        package = package_of(self._code, path)
        dotted = absolute(package, old.module)
        if not each.member:
            wanted = replace(old, module=self._renamed(dotted))
            return (
                self._rebound(path, source, each, wanted)
                if dotted == self._old_word or wanted.bound != old.bound
                else wanted
            )
        is_itself = f"{dotted}.{each.member}" == self._old and self._is_it(imported(self._code, path, each))
        dotted = self._new_parent if is_itself else self._renamed(dotted)
        package = self._new_package(path, package)
        is_right = absolute(package, old.module) == dotted and each.level <= package.count(".") + 1
        module = old.module if is_right else relative(package, dotted) if each.level else dotted
        if not is_itself:
            return replace(old, module=module)
        wanted = replace(
            old, module=module if dotted else self._new, member=self._new_word if dotted else None
        )
        return self._rebound(path, source, each, wanted)

    def _new_package(self, path: str, package: str) -> str:
        return (
            self._new_parent
            if path == self._module.file and not self._module.folders
            else self._renamed(package)
        )

    def _rebound(self, path: str, source: Source, each: Import, wanted: Wanted) -> Wanted:
        """The variable takes the module's new name if it can; otherwise the import keeps the old one."""
        is_parent = path.endswith("__init__.py") and package_of(self._code, path) == self._old_parent
        if each.alias.asname and not (is_parent and each.bound == each.member):
            return replace(wanted, alias=None) if wanted.alias == wanted.member else wanted
        if not each.member and each.bound != self._old:
            return wanted  # `import a.b`: its chains are followed one by one
        home, spelled = source.scopes.around[each.alias].home(each.bound), wanted.member or self._new
        root = spelled.partition(".")[0]
        if spelled == each.bound:
            return wanted
        is_had = (
            all(e.bound != root or not (e.member or e.alias.asname) for e in source.imports)
            and "." in spelled
        )
        is_taken = not is_had and clash(self._draft, path, home, root, scopes_using(source, home, each.bound))
        is_passed_on = not (home.parent or is_parent) and is_wanted_elsewhere(self._code, path, each.bound)
        if (is_taken or is_passed_on) and (each.member or each.module == self._old):
            return replace(wanted, alias=each.bound)
        respell_uses(self._draft, path, home, each.bound, spelled)
        return replace(wanted, alias=wanted.alias and self._new_word)

    def _follow_chain(self, path: str, node: ast.Attribute) -> None:
        owner = meaning(self._code, path, node.value)
        if not (isinstance(owner, Module) and self._is_it(self._code.locations.child(owner, self._old_word))):
            return  # another module passes it on, under its old name
        if self._old_parent == self._new_parent:
            self._draft.respell(path, node, self._old_word, self._new_word)
            return
        self._draft.replace(path, node, self._new)
        self._doubtful[path].add(ast.unparse(node).partition(".")[0])
        if not any(
            f"{e.module}.".startswith(f"{self._old}.")
            for e in self._draft.source(path).imports
            if not e.member
        ):
            self._later[path].append(Wanted(self._new))

    def _follow_in_texts(self) -> None:
        draft, old = self._draft, re.escape(self._old)
        before, after = (stem(each) for each in self._places())
        ends = r"(?![\w-])" if self._module.folders else r"\.pyi?(?!\w)"
        parent, word = (re.escape(each.rpartition(".")[2]) for each in (self._old_parent, self._old))
        hint = rf"{parent}(?:[./]| +import +[\w, ]*){word}(?!\w)" if parent else ""
        for passage in passages(draft, self._old_word, hint):
            if "." in self._old:
                substitute(draft, passage, rf"(?<![\w/-])(?<!\w\.)({old})(?![\w-])", lambda _: self._new)
            else:
                spots = rf"(?:(?:import|from|module::|-m) +|:mod:`)(?={old}(?![\w-]))"
                spots += rf"|(?={old}[.:](?!py\b)[^\W\d])"
                substitute(draft, passage, rf"(?<![\w./-])(?:{spots})({old})", lambda _: self._new)
                if passage.path.endswith(("pyproject.toml", "setup.cfg")):
                    substitute(
                        draft,
                        passage,
                        rf"{_PACKAGING}[^\n]*?(?<![\w/])({old})(?![\w.:-])",
                        lambda _: self._new,
                    )
            if "/" in before or not self._module.folders:
                substitute(draft, passage, rf"(?<![\w-])({re.escape(before)}){ends}", lambda _: after)
            if self._old_parent == self._new_parent != "":
                taken = (
                    rf"from +{re.escape(self._old_parent)} +import +(?:\w+, *)*({self._old_word})\b(?! as)"
                )
                substitute(draft, passage, taken, lambda _: f"{self._new_word} as {self._old_word}")
        for path in self._code.mentioning(self._old) if "." not in self._old else ():
            for call in source.nodes(ast.Call) if (source := self._code.source(path)) else ():
                is_load = last_name(call.func) in ("import_module", "__import__", "importorskip", "find_spec")
                if is_load and call.args and getattr(call.args[0], "value", None) == self._old:
                    draft.respell(path, call.args[0], self._old, self._new)

    def _places(self) -> tuple[str, str]:
        """The module's own place, before and after."""
        old, new = min(self._files.items())
        if not self._module.folders:
            return old, new
        return self._module.folders[0], new.removesuffix(old.removeprefix(self._module.folders[0]))

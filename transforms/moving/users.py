"""Makes every file that uses some definitions find them in their new place, in its own style."""

import ast
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from transforms.editing.draft import Draft, place
from transforms.editing.imports import Wanted, add_import, drop_unused, redirect
from transforms.editing.variables import clash
from transforms.errors import Declined
from transforms.finding.documents import file_of, follow_dotted, follow_imports, means, named_attributes
from transforms.finding.modules import dotted_name, written
from transforms.finding.texts import Passage
from verifier.names.codebase import module_word
from verifier.names.exports import starred
from verifier.names.graph import imports_of
from verifier.names.imports import Import
from verifier.names.meanings import global_meaning
from verifier.names.unused import is_wanted_elsewhere


class Repointer:
    """`collect` reads the tree as it was. `finish` adds and drops imports, after the move."""

    def __init__(self, draft: Draft, origin: str, home: str, names: Collection[str]) -> None:
        self._draft, self._code = draft, draft.code
        self._origin, self._home, self._names = origin, home, names
        self._dotted = dotted_name(draft.code, home)
        self._swaps: defaultdict[str, dict[ast.alias, list[Wanted]]] = defaultdict(dict)
        self._later: defaultdict[str, list[Wanted]] = defaultdict(list)
        self._doubtful: defaultdict[str, set[str]] = defaultdict(set)  # imports that may now be unused

    def collect(self, only_home: bool = False) -> None:
        code = self._code
        mentioning = {path for name in self._names for path in code.mentioning(name)}
        users = {self._home} if only_home else {p for p in mentioning if not code.snapshot[p].ignored}
        found = (each for name in self._names for each in imports_of(code, self._origin, name))
        for path, each in {each.alias: (path, each) for path, each in found}.values():
            if getattr(code.module(path, each), "file", None) == self._origin:
                if path in users and each.member in self._names:
                    self._follow_import(path, each)
                elif each.member == "*" and path != self._home and not only_home:
                    self._follow_star(path, each)
        for path in sorted(users - {self._origin}):
            for node in source.nodes(ast.Attribute) if (source := code.source(path)) else ():
                if node.attr in self._names and file_of(code, path, node.value) == self._origin:
                    self._follow_attribute(path, node)
        self.redirect()

    def redirect(self) -> None:
        for path, swaps in self._swaps.items():
            self._later[path] += redirect(self._draft, path, swaps)

    def finish(self) -> None:
        for path, wanted in self._later.items():
            for each in dict.fromkeys(wanted):
                add_import(self._draft, path, each)
        for path, names in self._doubtful.items():
            drop_unused(self._draft, path, names)

    def _follow_import(self, path: str, each: Import) -> None:
        if path != self._home:
            module = written(self._code, path, self._dotted, each)
            self._swaps[path][each.alias] = [replace(Wanted.of(each), module=module)]
        elif each.bound == each.member:
            self._swaps[path][each.alias] = []
        else:
            raise Declined(
                f"{place(path, each.alias)} imports `{each.member}` as `{each.bound}`.",
                "Drop that alias first.",
            )

    def _follow_star(self, path: str, star: Import) -> None:
        code, source = self._code, self._draft.source(path)
        offered = starred(code, code.module(path, star)).names
        module = written(code, path, self._dotted, star)
        self._swaps[path][star.alias] = [Wanted.of(star)]
        for name in sorted(offered.intersection(self._names) - source.scopes.module.bound):
            if (
                source.reads_global(name)
                or path.endswith("__init__.py")
                or is_wanted_elsewhere(code, path, name)
            ):
                self._swaps[path][star.alias].append(Wanted(module, name))

    def _follow_attribute(self, path: str, node: ast.Attribute) -> None:
        if path == self._home:
            self._draft.replace(path, node, node.attr)
            self._doubtful[path].add(ast.unparse(node).partition(".")[0])
        else:
            self.follow_module(path, node.value)

    def follow_module(self, path: str, node: ast.expr) -> None:
        """Makes an expression that names the old module name the new one."""
        source, root = self._draft.source(path), ast.unparse(node).partition(".")[0]
        scope = source.scopes.around[node]
        fetches = [
            source.import_of[e]
            for e in source.scopes.bindings(scope.home(root), root)
            if e in source.import_of
        ]
        model = next((e for e in fetches if e.module == ast.unparse(node)), fetches[0] if fetches else None)
        spelled, wanted = self._spelling(path, model, node)
        wanted = wanted and replace(wanted, is_lazy=bool(model and model.prefix))
        self._draft.replace(path, node, spelled)
        self._doubtful[path].add(root)
        if wanted and model and (model.when.in_function or model.when.conditional):
            self._swaps[path].setdefault(model.alias, [Wanted.of(model)]).append(wanted)
        elif wanted:
            self._later[path].append(wanted)

    def _spelling(self, path: str, model: Import | None, node: ast.expr) -> tuple[str, Wanted | None]:
        code, source = self._code, self._draft.source(path)
        scope, (package, _, last) = source.scopes.around[node], self._dotted.rpartition(".")
        for each in source.opening_imports:
            is_home = getattr(global_meaning(code, path, each.bound), "file", None) == self._home
            if is_home and not scope.home(each.bound).parent and (each.member or each.alias.asname):
                return each.bound, None
        choices = [Wanted(self._dotted)]
        if package:
            short = Wanted(written(code, path, package, model), last)
            choices.insert(int(not (model and (model.member or model.alias.asname))), short)
        for wanted in choices:
            same = any(
                each.bound == wanted.bound and not (each.member or each.alias.asname)
                for each in source.imports
            )
            if (same and not wanted.member) or not clash(
                self._draft, path, source.scopes.module, wanted.bound, [scope]
            ):
                return wanted.member or wanted.module, wanted
        raise Declined(f"{place(path, node)} has no free name under which to import `{self._dotted}`.")


def follow_in_texts(
    draft: Draft, origin: str, home: str, names: Collection[str], kept: Collection[str]
) -> None:
    """`kept` are names that `origin` still has, and uses: a patch aimed at them there stays."""
    draft.apply()
    code, old, new = draft.code, dotted_name(draft.code, origin), dotted_name(draft.code, home)

    def is_origin(passage: Passage, dotted: str) -> bool:
        return dotted == old or getattr(means(code, passage, dotted), "file", None) == origin

    for name in names:

        def dotted(passage: Passage, owner: str, separator: str, name: str = name) -> str | None:
            follows = is_origin(passage, owner) and (passage.is_prose or name not in kept)
            return f"{new}{separator}{name}" if follows else None

        follow_dotted(draft, name, dotted, module_word(origin))
    follow_imports(
        draft,
        module_word(origin),
        lambda at, module, taken: new if is_origin(at, module) and set(taken) <= set(names) else None,
    )
    repointer = Repointer(draft, origin, home, names)
    for name in set(names) - set(kept):
        for path, _, owner in named_attributes(draft, name):
            if path != home and file_of(code, path, owner) == origin:
                repointer.follow_module(path, owner)
    repointer.redirect()
    repointer.finish()
    draft.apply()

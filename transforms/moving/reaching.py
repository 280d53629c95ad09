"""Gives the users of one definition a way to name a new one beside it."""

import ast
from collections import defaultdict
from dataclasses import replace

from transforms.editing.draft import Draft
from transforms.editing.imports import Wanted, add_import, drop_unused, redirect
from transforms.editing.variables import require_free
from transforms.finding.documents import file_of
from transforms.finding.modules import dotted_name, written


class Reach:
    """Of `name`, which the module in `home` is about to define."""

    def __init__(self, draft: Draft, home: str, name: str) -> None:
        self._draft, self._home, self._name = draft, home, name
        require_free(draft, home, draft.source(home).scopes.module, name)
        self._beside: defaultdict[str, dict[ast.alias, list[Wanted]]] = defaultdict(dict)
        self._later: defaultdict[str, list[Wanted]] = defaultdict(list)
        self._doubtful: defaultdict[str, set[str]] = defaultdict(set)

    def like(self, path: str, model: ast.AST) -> str:
        """An expression for it, in the style of `model`, which names its neighbour."""
        draft, source = self._draft, self._draft.source(path)
        scope, root = source.scopes.around[model], ast.unparse(model).partition(".")[0]
        if isinstance(model, ast.Attribute) and file_of(draft.code, path, model.value) == self._home:
            return f"{draft.text(path, model.value)}.{self._name}"
        require_free(draft, path, source.scopes.module, self._name, [scope])
        if path != self._home:
            bindings = source.scopes.bindings(scope.home(root), root)
            fetch = next((source.import_of[each] for each in bindings if each in source.import_of), None)
            like = fetch if fetch and fetch.member else None
            wanted = Wanted(written(draft.code, path, dotted_name(draft.code, self._home), like), self._name)
            wanted = replace(wanted, is_lazy=bool(fetch and fetch.prefix))
            if fetch and fetch.when.in_function:
                self._beside[path][fetch.alias] = [Wanted.of(fetch), wanted]
            else:
                self._later[path].append(wanted)
            self._doubtful[path].add(root)
        return self._name

    def instead_of(self, path: str, alias: ast.alias) -> None:
        """Takes an import of its neighbour away."""
        self._beside[path][alias] = self._beside[path].get(alias, [])[1:]

    def finish(self) -> None:
        for path, swaps in self._beside.items():
            self._later[path] += redirect(self._draft, path, swaps)
        for path, wanted in self._later.items():
            for each in dict.fromkeys(wanted):
                add_import(self._draft, path, each)
        for path, names in self._doubtful.items():
            drop_unused(self._draft, path, names)
        self._draft.apply()

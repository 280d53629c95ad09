"""From the files that differ between two trees to what that touches. Raises `Unbounded` where in doubt."""

import posixpath
import sys

from verifier.change.snapshot import Mode
from verifier.impact.effect import Effect
from verifier.impact.knowledge import Knowledge
from verifier.impact.leaks import Leaks
from verifier.impact.mentions import Mentions, names_bound
from verifier.impact.outline import Difference, Unbounded, difference
from verifier.layout import is_documentation, is_test_module, is_test_path, is_unmeasured
from verifier.names.codebase import Codebase, module_word
from verifier.names.effects import effects_of_imports
from verifier.names.lookups import reaches_module
from verifier.suite.inside.census.words import IMPORT, LIST, LOAD, READ, call

_MOST_FILES = 200
_FOUND_BY_NAME = ("conftest.py", "__init__.py", "sitecustomize.py", "usercustomize.py")


class Changes:
    def __init__(self, knowledge: Knowledge, leaks: Leaks) -> None:
        self.effect = Effect()
        self._knowledge, self._leaks = knowledge, leaks

    def add(self, old: Codebase, new: Codebase) -> None:
        before, after = old.snapshot, new.snapshot
        paths = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
        if len(paths) > _MOST_FILES:
            raise Unbounded(f"over {_MOST_FILES} files differ")
        for path in paths:
            self._add_file(old, new, path)
        names = [name for path in paths if path.endswith(".py") for name in self._add_module(old, new, path)]
        Mentions(new, self._knowledge, self.effect).follow(names)

    def _add_file(self, old: Codebase, new: Codebase, path: str) -> None:
        modes = [side.snapshot[path].mode for side in (old, new) if path in side.snapshot]
        if Mode.LINK in modes or modes[0] != modes[-1] or is_unmeasured(path):
            raise Unbounded(f"the index does not follow {path}")
        is_read, comes_or_goes = READ + path in self._knowledge.needs, len(modes) == 1
        if path.endswith(".py"):
            if not comes_or_goes and self._knowledge.is_opaque(path):
                raise Unbounded(f"{path} is read, but was never seen to be imported")
        elif not is_documentation(path) and (comes_or_goes or not is_read):
            raise Unbounded(f"tests may use {path} without opening it in Python")
        elif comes_or_goes and new.mentioning(posixpath.basename(path)):
            raise Unbounded(f"code names {path}, and may check whether it exists")
        self.effect.needs.add(READ + path)
        if comes_or_goes:
            folders = path.split("/")[:-1]
            self.effect.needs.update(LIST + "/".join(folders[:depth]) for depth in range(len(folders) + 1))
        if comes_or_goes or path in self._knowledge.collected_files:
            self.effect.files.add(path)

    def _add_module(self, old: Codebase, new: Codebase, path: str) -> list[str]:
        """Returns the names that stand for something else now."""
        is_new, is_gone = path not in old.snapshot, path not in new.snapshot
        if (is_new or is_gone) and posixpath.basename(path) in _FOUND_BY_NAME:
            raise Unbounded(f"{path} was {'added' if is_new else 'removed'}")
        if is_gone and not is_test_module(path):
            raise Unbounded(f"{path} was removed")
        if is_new and posixpath.join(posixpath.dirname(path), "__init__.py") not in new.snapshot:
            self._add_namesakes(new, path)
        is_loaded = LOAD + path in self._knowledge.needs or path in self._knowledge.collected_files
        if not (is_new or is_loaded or new.possible_importers(path)):
            return []  # a script that no test runs, and that no changed code can have come to import
        changed = difference(old, new, path)
        self._leaks.check(changed)
        effect, names = self.effect, list[str]()
        effect.needs |= changed.calls
        effect.test_code |= changed.test_code
        effect.shifted.update(call(path, name) for name in changed.shifted)
        if changed.calls:
            effect.compiled.add(path)
        if changed.runs_at_import:
            effect.loaded.add(path)
            if is_test_path(path):
                effect.owners.add(IMPORT + path)
            else:
                names = _product_names(changed)
        if is_new and not is_test_path(path) and reaches_module(new, path):
            raise Unbounded(f"a computed import may find {path}")
        return [module_word(path)] if is_new and not is_test_module(path) else names

    def _add_namesakes(self, new: Codebase, path: str) -> None:
        """Outside a package, a module competes for its bare name."""
        word = module_word(path)
        if word in sys.stdlib_module_names:
            raise Unbounded(f"{path} may hide the standard library's `{word}`")
        self.effect.files.update(each for each in new.snapshot.python_files if module_word(each) == word)


def _product_names(changed: Difference) -> list[str]:
    old, new = changed.old, changed.new
    names = [name for side in (old, new) for each in side.statements for name in names_bound(side, each)]
    imports = (
        [(each.written, each.when) for each in side.source.imports if not each.when.in_function]
        for side in (old, new)
    )
    effects = (effects_of_imports(side.codebase, side.path) for side in (old, new))
    if next(imports) != next(imports) and next(effects) != next(effects):
        raise Unbounded(f"{new.path} imports other modules that act as they load")
    return names

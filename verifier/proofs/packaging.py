"""A module becomes the `__init__.py` of a package of the same name, or the other way round."""

import posixpath
import re

from verifier.layout import PROJECT_FILES, is_test_path
from verifier.names.codebase import Codebase, module_word
from verifier.names.effects import only_defines
from verifier.names.graph import imports_of
from verifier.names.hooks import may_be_loaded_by_name
from verifier.names.lookups import reaches_module
from verifier.names.mentions import other_files_with, strings_with
from verifier.names.privacy import is_dunder
from verifier.proofs.draft import Draft, require, source_of
from verifier.report.model import Proof

_INIT = "/__init__.py"
_PLACE = r"__(?:file|path|package|spec|loader|cached)__"
_ASKS_ITS_PLACE = re.compile(
    rf"{_PLACE}|\b(?:__main__|co_filename|pkgutil|pkg_resources|resources)\b".encode()
)
_ASKS_ANOTHERS_PLACE = re.compile(
    rf"""[."']{_PLACE}|\b(?:get(?:source|abs)?file|find_spec|pkgutil|pkg_resources|resources)\b""".encode()
)
_LISTS_WHAT_TO_SHIP = re.compile(r"py[-_]modules|packages\s*=\s*(?!\s|find|setuptools\.find|\{)")


def prove(draft: Draft) -> None:
    for old in draft.paths():
        new = f"{old.removesuffix(_INIT)}.py" if old.endswith(_INIT) else old.removesuffix(".py") + _INIT
        if old not in draft.head.snapshot and new in draft.head.snapshot and new not in draft.base.snapshot:
            with draft.attempt():
                _require_placeless(draft.base, old)
                _require_reached_by_import_alone(draft.base, old)
                after = draft.base.edited({old: None, new: draft.base.snapshot[old]})
                draft.accept(after, Proof("move", new, 0, f"{old} moves here, and keeps every name"))


def _require_placeless(base: Codebase, path: str) -> None:
    """Nothing depends on where the file lies, or on whether it has submodules."""
    require(not any(each.level for each in source_of(base, path).imports))
    require(not base.matches(path, _ASKS_ITS_PLACE))
    require(not any(base.matches(user, _ASKS_ANOTHERS_PLACE) for user in base.mentioning(module_word(path))))
    folder = path.removesuffix(_INIT).removesuffix(".py")
    require(not any(other != path and other.startswith(f"{folder}/") for other in base.snapshot.python_files))


def _require_reached_by_import_alone(base: Codebase, path: str) -> None:
    """It is not run as a script, found by a search, or named in a list of files."""
    word = module_word(path)
    require(word.isidentifier() and not is_dunder(word) and not is_test_path(path))
    require(only_defines(base, path) or any(imports_of(base, path)))
    require(not reaches_module(base, path) and not may_be_loaded_by_name(base, path))
    file = word + (_INIT if path.endswith(_INIT) else ".py")
    require(not other_files_with(base, file))
    for user in base.mentioning(file):
        require(not strings_with(source_of(base, user), file))
    builds = (other for other in base.snapshot if posixpath.basename(other) in PROJECT_FILES)
    require(not any(_LISTS_WHAT_TO_SHIP.search(base.snapshot.text(build)) for build in builds))

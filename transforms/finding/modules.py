"""Between a module's file and the names by which it is imported."""

import keyword
import posixpath
import re

from transforms.editing.draft import Draft
from transforms.errors import Declined
from verifier.change.snapshot import writable_path
from verifier.layout import shared_depth
from verifier.names.codebase import Codebase, remembered
from verifier.names.imports import Import
from verifier.names.locations import Module
from verifier.names.meanings import Meaning, dotted_meaning


def stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


def dotted_name(code: Codebase, path: str) -> str:
    name = code.locations.name_of(path)
    *folders, last = stem(path).split("/")
    short = [last]
    while folders and "/".join([*folders, "__init__.py"]) in code.snapshot:
        short.insert(0, folders.pop())
    # A folder without `__init__.py` is either a namespace package or, like `lib/`, on the import path.
    above = name.removesuffix(".".join(short))
    return name if not above or _is_imported(code, above.partition(".")[0]) else ".".join(short)


@remembered
def _is_imported(code: Codebase, top: str) -> bool:
    statement = re.compile(rb"(?:from|import) %b[. ]" % re.escape(top.encode()))
    return any(code.matches(path, statement) for path in code.importing([top]))


def package_of(code: Codebase, path: str) -> str:
    name = dotted_name(code, path)
    return name if path.endswith("__init__.py") else name.rpartition(".")[0]


def absolute(package: str, module: str) -> str:
    """What a module's name, which may start with dots, means within a package."""
    rest, parts = module.lstrip("."), package.split(".")
    level = len(module) - len(rest)
    return ".".join(filter(None, [*parts[: len(parts) - level + 1], rest])) if level else rest


def relative(package: str, dotted: str) -> str:
    """With leading dots, if the two share a top-level package."""
    here, there = package.split("."), dotted.split(".")
    shared = shared_depth(here, there)
    return "." * (len(here) - shared + 1) + ".".join(there[shared:]) if shared else dotted


def written(code: Codebase, importer: str, dotted: str, like: Import | None = None) -> str:
    """Relative or absolute, as `like` is or else as the file's imports of the project mostly are."""
    package = package_of(code, importer)
    models = [like] if like else _own_imports(code, importer, package) or _neighbours_imports(code, importer)
    near = relative(package, dotted)
    depths = [each.level for each in models]
    is_relative = 2 * sum(map(bool, depths)) > len(depths)
    return near if is_relative and len(near) - len(near.lstrip(".")) <= max(depths) + bool(like) else dotted


def _own_imports(code: Codebase, path: str, package: str) -> list[Import]:
    source, top = code.source(path), package.partition(".")[0]
    imports = source.imports if source else []
    return [each for each in imports if each.level or each.module.partition(".")[0] == top]


def _neighbours_imports(code: Codebase, path: str) -> list[Import]:
    folder, package = posixpath.dirname(path), package_of(code, path)
    beside = (each for each in code.snapshot.python_files if posixpath.dirname(each) == folder)
    return next(filter(None, (_own_imports(code, each, package) for each in beside)), list[Import]())


def loaded(code: Codebase, dotted: str) -> Meaning | None:
    """What a dotted name means to a script at the project's top."""
    return dotted_meaning(code, posixpath.join(code.context.project, "-"), dotted)


def module_named(code: Codebase, dotted: str) -> Module | None:
    return code.locations.find(posixpath.join(code.context.project, "-"), dotted)


def file_named(draft: Draft, name: str) -> str:
    """The path from the repository's top of one that is given from the caller's folder."""
    whole = posixpath.normpath(posixpath.join(draft.context.options.repo.resolve().as_posix(), name))
    return posixpath.relpath(whole, draft.context.workspace.original.as_posix())


def file_for(draft: Draft, name: str, near: str) -> str:
    """The file that a module has or would get. A new top-level one goes where `near` is imported from."""
    code = draft.code
    if name.endswith(".py"):
        path = file_named(draft, name)
        parts = [posixpath.basename(stem(path))]
    else:
        parts = name.split(".")
        path = _new_file(code, parts, near)
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        raise Declined(f"{name!r} cannot be the name of a module.")
    return writable_path(path, code.snapshot)


def _new_file(code: Codebase, parts: list[str], near: str) -> str:
    for size in range(len(parts), 0, -1):
        if module := parts[0] and module_named(code, ".".join(parts[:size])):
            if size == len(parts) and module.file:
                return module.file
            if size == len(parts) or not module.folders:
                raise Declined(
                    f"`{'.'.join(parts[:size])}` is {'a folder' if module.folders else 'no package'}."
                )
            return posixpath.join(module.folders[0], *parts[size:]) + ".py"
    if code.locations.is_installed(parts[0]):
        raise Declined(f"A module `{parts[0]}` would hide the one that is installed.", "Choose another name.")
    root = stem(near).removesuffix(dotted_name(code, near).replace(".", "/"))
    return root + "/".join(parts) + ".py"


def make_packages(draft: Draft, path: str, near: str) -> None:
    """Gives each new folder on the way an `__init__.py`."""
    folder, new = posixpath.dirname(path), list[str]()
    while folder and folder not in draft.code.snapshot.folders:
        new.append(f"{folder}/__init__.py")
        folder = posixpath.dirname(folder)
    draft.put({init: b"" for init in new if init != path})
    draft.models |= dict.fromkeys([*new, path], draft.moved.get(near, near))

"""Gives a module or a package another dotted name."""

import posixpath

from transforms.editing.draft import Draft, encoded
from transforms.errors import Declined
from transforms.finding.modules import dotted_name, file_for, make_packages, stem
from transforms.finding.targets import find
from transforms.finding.texts import require_readable
from transforms.moving.exemptions import note_lost_exemptions
from transforms.moving.modules import Renaming
from transforms.specs import MoveModule
from verifier.layout import is_documentation
from verifier.names.codebase import module_word
from verifier.names.locations import Module


def apply(draft: Draft, spec: MoveModule) -> None:
    module = find(draft, spec.target)
    if not isinstance(module, Module):
        raise Declined(f"`{spec.target}` is no module or package.", "Definitions are moved by `move`.")
    move_module(draft, module, stem(file_for(draft, spec.to, own_file(module))), spec.keep_old)


def own_file(module: Module) -> str:
    """For a namespace package, the one that it lacks."""
    if module.opaque or not (module.file or len(module.folders) == 1):
        raise Declined("That module is compiled, linked or spread over several folders.")
    return module.file or f"{module.folders[0]}/__init__.py"


def move_module(draft: Draft, module: Module, place: str, keep_old: bool) -> None:
    """`place` is its new path, without `.py`."""
    snapshot, file = draft.code.snapshot, own_file(module)
    if f"{place}.py" in snapshot or place in snapshot.folders:
        raise Declined(f"{place} is taken.", "Choose another name, or use `merge`.")
    if place.startswith(f"{stem(file)}/"):
        raise Declined("A module cannot move into itself.")
    require_readable(draft, module_word(file), file)
    own = [
        p for p in snapshot if (p.startswith(f"{stem(file)}/") if module.folders else p in (file, f"{file}i"))
    ]
    files = {path: place + path.removeprefix(stem(file)) for path in own if not snapshot[path].ignored}
    for path in files:
        if path.endswith(".py"):
            draft.source(path)
    old, new_file = dotted_name(draft.code, file), place + file.removeprefix(stem(file))
    make_packages(draft, f"{place}.py", file)
    new = dotted_name(draft.code, f"{place}.py")
    renaming = Renaming(draft, module, old, new, files)
    renaming.follow()
    draft.move(files | _pages(draft, old, new))
    renaming.finish()
    note_lost_exemptions(draft, file, new_file)
    if keep_old:
        for path in (path for path in files if path.endswith(".py")):
            leave_forwarder(draft, path, files.get(path, new_file))


def _pages(draft: Draft, old: str, new: str) -> dict[str, str]:
    """Documents named after the module or one within it. The tables of contents that list them follow."""
    snapshot, pages = draft.code.snapshot, dict[str, str]()
    for path in snapshot if "." in old else ():
        folder, name = posixpath.split(path)
        if name.startswith(f"{old}.") and is_documentation(path) and not snapshot[path].ignored:
            pages[path] = posixpath.join(folder, new + name.removeprefix(old))
    return {path: moved for path, moved in pages.items() if moved not in snapshot}


def leave_forwarder(draft: Draft, old: str, new: str) -> None:
    source, dotted = draft.source(new), dotted_name(draft.code, new)
    exported = [str(string.value) for string in source.listed]
    names = dict.fromkeys([*(name for name in source.definitions if not name.startswith("__")), *exported])
    lines = [f'"""This has moved to `{dotted}`."""\n', *(f"from {dotted} import {n} as {n}" for n in names)]
    draft.put({old: encoded("\n".join(lines).rstrip() + "\n")})

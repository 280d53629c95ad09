"""Works out which paths the names in a file's header can mean, by taking their prefixes off."""

import re
from collections.abc import Callable, Iterable

from verifier.change.patch.model import FilePatch
from verifier.change.patch.refusals import USE_GIT_DIFF, ambiguous, refusal

_GIT_PREFIX = re.compile(r"[abciow12]/")  # a/ and b/, and those of diff.mnemonicPrefix
_USUAL_PREFIXES = ("a/", "b/")


class Names:
    def __init__(self, patches: Iterable[FilePatch]) -> None:
        """Learns the prefixes from the files that have two names, for the sake of those that have one."""
        self._prefixes: set[str] = set()
        for patch in patches:
            if patch.old_name and patch.new_name and (tail := _common_tail(patch.old_name, patch.new_name)):
                names = (patch.old_name, patch.new_name)
                self._prefixes.update(name.removesuffix(tail) for name in names)

    def meanings(self, patch: FilePatch, exists: Callable[[str], bool]) -> list[str]:
        """The paths that the file to be read or created may have, the likeliest first."""
        if patch.source:
            return [patch.source]
        old, new = patch.old_name, patch.new_name
        if old and new and old != new:
            return _of_two_names(patch, old, new, exists)
        if not (name := old or new):
            raise refusal(patch.line, "this header names no file.", USE_GIT_DIFF)
        if old == new:
            unprefixed = name.startswith(_USUAL_PREFIXES) and not patch.from_git and not exists(name[0])
            return [name[2:] if unprefixed else name]
        return self._of_one_name(patch, name, exists)

    def _of_one_name(self, patch: FilePatch, name: str, exists: Callable[[str], bool]) -> list[str]:
        folders = [name[: slash.end()] for slash in re.finditer("/", name)]
        if known := [folder for folder in folders if folder in self._prefixes]:
            return [name.removeprefix(known[-1])]
        if not name.startswith(_USUAL_PREFIXES):
            return [name]
        if not exists(name[0]):
            return [name[2:]]
        if "" in self._prefixes:
            return [name]
        if patch.creates:
            detail = f"{name[:2]!r} in {name!r} may be a prefix or the folder of that name"
            raise ambiguous(patch.line, detail, USE_GIT_DIFF)
        return [name[2:], name]


def _of_two_names(patch: FilePatch, old: str, new: str, exists: Callable[[str], bool]) -> list[str]:
    old, new = old.removeprefix("./"), new.removeprefix("./")
    prefixed = bool(_GIT_PREFIX.match(old) and _GIT_PREFIX.match(new)) and old[0] != new[0]
    if prefixed:
        old, new = old[2:], new[2:]
    if old.startswith(new) or new.startswith(old):  # the same, or as in `x.py.orig`
        return [min(old, new, key=len)]
    if {"..", ".git"} & set(new.split("/")) and not exists(old):
        return [new]
    tail = _common_tail(old, new)
    if tail and patch.from_git and not prefixed:
        return [tail]
    if prefixed and exists(old):
        detail = f"{old!r} may be edited in place or renamed to {new!r}"
        raise ambiguous(patch.line, detail, "Use one name, or `rename from` and `rename to` lines.")
    return list(dict.fromkeys(filter(None, (tail, new, old))))


def _common_tail(old: str, new: str) -> str:
    shared: list[str] = []
    for ours, theirs in zip(reversed(old.split("/")), reversed(new.split("/")), strict=False):
        if ours != theirs:
            break
        shared.append(ours)
    return "/".join(reversed(shared))

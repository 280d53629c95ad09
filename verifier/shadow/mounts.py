"""A view of the file system, as bubblewrap's arguments. Whatever is not added is not there."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from verifier.shadow.exposure import links_to

_BINDS = ("--ro-bind", "--bind")


@dataclass
class Mounts:
    _options: dict[Path, tuple[str, ...]] = field(default_factory=dict[Path, tuple[str, ...]])

    def copy(self) -> Mounts:
        return Mounts(dict(self._options))

    def read_only(self, place: Path) -> None:
        if os.path.exists(place):
            self._add(place, "--ro-bind", str(place.resolve()))

    def writable(self, place: Path) -> None:
        self._add(place, "--bind", str(place.resolve()))

    def temporary(self, place: Path) -> None:
        self._add(place, "--tmpfs")

    def empty(self, place: Path) -> None:
        """The folder is there, without its contents."""
        if place.resolve() not in self._options:
            self._add(place, "--dir")

    def cover(self, place: Path) -> None:
        """Hides something within a folder that is shown."""
        if not place.is_symlink():
            self._add(place, *(("--tmpfs",) if place.is_dir() else ("--ro-bind", os.devnull)))

    def _add(self, place: Path, *option: str) -> None:
        for link in links_to(place):
            self._options[link] = ("--symlink", os.readlink(link))
        self._options[place.resolve()] = option

    def arguments(self) -> list[str]:
        arguments: list[str] = []
        mounted: dict[Path, str] = {}
        for place, option in sorted(self._options.items()):  # a folder comes before what is in it
            around = next((mounted[parent] for parent in place.parents if parent in mounted), None)
            is_there = option[0] in ("--symlink", "--dir") or option == (around, str(place))
            if not (around in _BINDS and is_there):
                arguments += [*option, str(place)]
                if option[0] != "--dir":
                    mounted[place] = option[0]
        return arguments

"""Both stores as one. Every decision is kept locally, and shared as soon as Redis answers."""

from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from pathlib import Path

from transforms.memory.decisions import FILE, Decision, Entry, LocalStore
from transforms.memory.likeness import NEAR, Vector, likeness
from transforms.memory.shared import SharedStore, Unavailable

_RECALLED = 5


class Memory:
    def __init__(self, home: Path, redis_url: str | None, tell: Callable[[str], None]) -> None:
        self._local = LocalStore(home / FILE)
        self._shared = SharedStore(redis_url) if redis_url else None
        self._tell = tell

    def keep(self, entries: Iterable[Entry]) -> None:
        self._local.add(entries)
        self._share()

    def amend(self, keys: list[str], verdict: str) -> None:
        self._local.amend(keys, verdict)
        self._share()

    def similar(self, vectors: list[Vector]) -> list[Decision]:
        """Those about code like any of these, the most alike first."""
        self._share()
        found = [
            (likeness(own, each), decision) for decision, own in self._local.entries() for each in vectors
        ]
        with self._or_locally():
            if self._shared:
                found += [near for each in vectors for near in self._shared.nearest(each, _RECALLED)]
        ranked = sorted(found, key=lambda each: (-round(each[0], 2), each[1].verdict != "SAFE"))
        return list(dict.fromkeys(decision for cosine, decision in ranked if cosine >= NEAR))[:_RECALLED]

    def _share(self) -> None:
        with self._or_locally():
            if self._shared and (waiting := self._local.entries(only_unshared=True)):
                self._shared.add(waiting)
                self._local.add(waiting, is_shared=True)

    @contextmanager
    def _or_locally(self) -> Generator[None]:
        try:
            yield
        except Unavailable as error:
            self._shared = None
            self._tell(f"Redis cannot be used ({error}). Going on with this machine's decisions.")

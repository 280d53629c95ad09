"""The index: what tests need, and the trees on which each test's outcome is known."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.context import Context
from verifier.impact.footing import digest, footing, surroundings
from verifier.impact.knowledge import Knowledge
from verifier.impact.store import Damaged, Records, Store
from verifier.suite.inside.census.words import READ
from verifier.suite.results import Result, Run, Status

_TREES_KEPT = 16  # once there are twice as many
_CODE = (".py", ".so", ".pyd", ".dylib")

Listing = dict[str, tuple[str, str]]  # a mode and a content's key, by path


@dataclass(frozen=True)
class Tree:
    """One on which every test has run, or was ruled out."""

    snapshot: Snapshot  # of its files, only the Python ones can be read
    changed_surroundings: list[str]  # since then, as needs
    results: dict[str, Result]
    collected: Collection[str]


class Index:
    def __init__(self, context: Context, store: Store, knowledge: Knowledge) -> None:
        self.store, self.knowledge = store, knowledge
        self._context = context
        self._used = ""

    def relevant(self, snapshot: Snapshot) -> Snapshot:
        """Ignored files are kept, by their content, only if they are code or some test reads them."""
        ignored = {path: entry for path, entry in snapshot.items() if entry.ignored}
        kept = (path for path in ignored if path.endswith(_CODE) or READ + path in self.knowledge.needs)
        by_content = {path: Entry.of(ignored[path].read(), ignored[path].mode) for path in kept}
        return snapshot.edited(dict.fromkeys(ignored) | by_content) if ignored else snapshot

    def surroundings(self) -> dict[str, str]:
        return surroundings(self._context, self.knowledge.needs)

    def closest(self, snapshot: Snapshot) -> Tree:
        """To a snapshot that `relevant` gave."""
        listing, around = _listing(snapshot), self.surroundings()
        with self.store.opened() as records:
            if records.get("knowledge")["edition"] != self.knowledge.edition:
                raise OSError("it is being rebuilt")
            names, exact = records.names("tree"), digest(listing, around)
            known = {name: records.get("tree", name) for name in ([exact] if exact in names else names)}
            if not known:
                raise Damaged
            name = min(known, key=lambda n: _distance(known[n][0], listing) + _distance(known[n][1], around))
            outcomes = records.get("results", name)
        self._used, (files, before) = name, known[name]
        edits: dict[str, Entry | None] = dict.fromkeys(listing.keys() - files.keys())
        for path, (mode, key) in files.items() - listing.items():
            edits[path] = Entry(
                Mode(mode), key, partial(self._source, key) if path.endswith(".py") else bytes
            )
        return Tree(
            snapshot.edited(edits) if edits else snapshot,
            sorted({need for need, _ in around.items() ^ before.items()}),
            {test: Result(Status(status), seconds) for test, status, seconds, _ in outcomes},
            {test for test, _, _, is_test in outcomes if is_test},
        )

    def _source(self, key: str) -> bytes:
        with self.store.opened() as records:
            return records.get("source", key)

    def learn(self, run: Run) -> None:
        """From a run that accounts for every test. Without a census, only which of them fail."""
        if self._context.options.sandbox:  # untrusted code must not steer later runs
            return
        # If this fails, the next run only has more to catch up on.
        with suppress(Damaged, OSError), self.store.opened(to_write=True) as records:
            stored = records.get("knowledge")  # another run may have added to it
            if stored["edition"] == self.knowledge.edition:
                self.knowledge = Knowledge(**stored)
                self.knowledge.learn(run.census)
                self.knowledge.failing |= run.failures.keys()
                records.put("knowledge", "", _plain(self.knowledge))
                if run.is_shortcut:
                    records.touch("tree", self._used)
                    self._add_head(records, run)
                    _prune(records)

    def start_anew(self, run: Run) -> None:
        def write() -> None:
            self.store.create()
            with self.store.opened(to_write=True) as records:
                records.clear()
                records.put("knowledge", "", _plain(self.knowledge))
                self._add_head(records, run)

        try:
            write()
        except Damaged:
            self.store.discard()
            write()

    def _add_head(self, records: Records, run: Run) -> None:
        head = self.relevant(self._context.comparison.head)
        tree = _listing(head), self.surroundings()
        outcomes = [
            (n, r.status.value, round(r.seconds, 4), n in run.collected) for n, r in run.results.items()
        ]
        records.put("tree", digest(*tree), tree)
        records.put("results", digest(*tree), outcomes)
        stored = set(records.names("source"))
        for path, entry in head.items():
            if path.endswith(".py") and entry.key not in stored:
                records.put("source", entry.key, entry.read())


def _plain(knowledge: Knowledge) -> dict[str, Any]:
    return {each.name: getattr(knowledge, each.name) for each in fields(knowledge)}


def _listing(snapshot: Snapshot) -> Listing:
    return {path: (entry.mode.value, entry.key) for path, entry in snapshot.items()}


def _distance(one: dict[str, Any], other: dict[str, Any]) -> int:
    return len(one.items() ^ other.items())


def _prune(records: Records) -> None:
    names = records.names("tree")
    if len(names) >= 2 * _TREES_KEPT:
        records.drop("tree", names[_TREES_KEPT:])
        records.drop("results", names[_TREES_KEPT:])
        live = {key for name in names[:_TREES_KEPT] for _, key in records.get("tree", name)[0].values()}
        records.drop("source", set(records.names("source")) - live)


def index_of(context: Context) -> Index | str:
    """Or else why the index cannot be used; empty if there is none, or the caller does not want it."""
    return context.shared(_open)


def _open(context: Context) -> Index | str:
    if context.options.full or context.options.shards or not (store := Store(context)).file.exists():
        return ""
    try:
        with store.opened() as records:
            if not records.names("knowledge"):
                return "the index is empty; `verify-diff index` builds it"
            stored = records.get("knowledge")
    except (Damaged, OSError) as error:
        return unusable(store, error)
    for what, value in footing(context).items():
        if stored["footing"].get(what) != value:
            return f"the index was set aside after a change of {what}; `verify-diff index` rebuilds it"
    return Index(context, store, Knowledge(**stored))


def unusable(store: Store, error: Damaged | OSError) -> str:
    if isinstance(error, OSError):
        return f"the index could not be read ({error})"
    with suppress(OSError):
        store.discard()
    return "the index was damaged and has been deleted; `verify-diff index` rebuilds it"

"""Which unchanged files a change can give a new type error."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.gates.analysers.surface import ANY_NAME, call_shapes, typed_surface
from verifier.layout import is_test_module
from verifier.names.codebase import base_of, head_of, module_word
from verifier.names.graph import importers

_WORD = re.compile(r"\w+")


def typed_dependants(context: Context, changes: list[FileChange], wanted: Callable[[str], bool]) -> set[str]:
    """The wanted files that use a name whose type may have changed, however many modules lie between."""
    spread = _Spread(context, wanted)
    for change in changes:
        old = typed_surface(base_of(context).source(change.old_path))
        new = typed_surface(head_of(context).source(change.new_path))
        altered = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        if change.old_path != change.new_path:
            altered = {ANY_NAME, *old, *new}
        for path in filter(None, (change.old_path, change.new_path)):
            spread.start(path, altered)
    return set(filter(wanted, spread.files_reached()))


class _Spread:
    """Follows altered names into the names that are built on them, from module to module."""

    def __init__(self, context: Context, wanted: Callable[[str], bool]) -> None:
        self._head = head_of(context)
        self._wanted = wanted
        self._pending: dict[str, set[str]] = defaultdict(set)  # each file's names to follow
        self._followed: dict[str, set[str]] = defaultdict(set)
        self._importers = cache(self._find_importers)
        self._words = cache(self._read_words)
        self._uses = cache(self._read_uses)

    def start(self, path: str, names: set[str]) -> None:
        if names:
            self._follow(path, names | self._built_on(path, names))

    def files_reached(self) -> set[str]:
        reached: set[str] = set()
        while self._pending:
            path, names = self._pending.popitem()
            words = names | {module_word(path), *self._uses(path)} if ANY_NAME in names else names
            for user in self._importers(path):
                if ANY_NAME in names or not words.isdisjoint(self._words(user)):
                    reached.add(user)
                    passed_on = words - {ANY_NAME} if ANY_NAME in self._uses(user) else set[str]()
                    self._follow(user, passed_on | self._built_on(user, words))
        return reached

    def _follow(self, path: str, names: set[str]) -> None:
        if fresh := names - self._followed[path]:
            self._followed[path] |= fresh
            self._pending[path] |= fresh

    def _built_on(self, path: str, words: set[str]) -> set[str]:
        """The names of a module that depend on these words, directly or through each other."""
        names: set[str] = set()
        while words:
            words = {name for name, used in self._uses(path).items() if name not in names and used & words}
            names |= words
        return names - {ANY_NAME}

    def _find_importers(self, path: str) -> set[str]:
        users = importers(self._head.context, [_module_of(path)])
        # Nothing builds on a test module, and they are most of the importers.
        return {user for user in users if self._wanted(user) or not is_test_module(user)}

    def _read_words(self, path: str) -> set[str]:
        return set(_WORD.findall(self._head.snapshot.text(path)))

    def _read_uses(self, path: str) -> dict[str, set[str]]:
        surface = typed_surface(self._head.source(path))
        return {name: set(_WORD.findall(code)) for name, code in surface.items()}


def callers(context: Context, changes: list[FileChange]) -> set[str]:
    """The files that mention a name that is gone, or a function or class whose parameters have changed."""
    head = head_of(context)
    found: set[str] = set()
    for change in changes:
        paths = [_module_of(path) for path in {change.old_path, change.new_path} if path]
        for owner, name in set(_reshaped(context, change)):
            if owner:  # an instance reaches files that never import its class
                called = f".{name}(".encode()
                # Where every such call is new, it is judged as the other changed calls are.
                new = {c.path for c in changes if c.old_path == c.new_path and called not in c.old}
                found.update(
                    p for p in head.snapshot.python_files if called in head.content(p) and p not in new
                )
            else:
                among = None if name == ANY_NAME else set(head.mentioning(name))
                found |= importers(context, paths, among)
                if change.new_path and (among is None or head.mentioning(name, [change.new_path])):
                    found.add(change.new_path)
    return found


def _reshaped(context: Context, change: FileChange) -> Iterator[tuple[str, str]]:
    before = base_of(context).source(change.old_path)
    after = head_of(context).source(change.new_path)
    old, new = call_shapes(before and before.outline), call_shapes(after and after.outline, before)
    for owner, name in {*old, *new}:
        # A new method may override an inherited one.
        if old.get((owner, name)) != new.get((owner, name)) and ((owner, name) in old or ("", owner) in old):
            yield ("", owner) if name.startswith("__") and owner else (owner, name)


def _module_of(path: str) -> str:
    """A stub speaks for the module beside it."""
    return path.removesuffix("i")

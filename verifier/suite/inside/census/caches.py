"""Notes who turns to a function under `functools.lru_cache`, which may answer without entering it."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .. import redirect
from .words import cache


class Caches:
    def __init__(self) -> None:
        self._watched: dict[Any, tuple[str, object]] = {}  # a need, and the figures when last looked at

    def add(self, wrapper: Any) -> None:
        with suppress(Exception):  # it may wrap any callable
            code = inspect.unwrap(wrapper).__code__
            if path := redirect.in_tree(code.co_filename):
                self._watched.setdefault(wrapper, (cache(path, code.co_name), _figures(wrapper)))

    def used(self) -> Iterator[str]:
        """Since the last time."""
        for wrapper, (need, before) in list(self._watched.items()):
            if (now := _figures(wrapper)) != before:
                self._watched[wrapper] = need, now
                if now[0] or now[1]:  # or it was only cleared
                    yield need


def _figures(wrapper: Any) -> Any:
    return wrapper.__class__.cache_info(wrapper)  # a test may have patched the instance

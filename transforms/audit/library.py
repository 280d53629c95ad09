"""The facts of a tree's files: from the cache where it has them, and otherwise scanned on every core."""

import gc
import hashlib
import math
import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import transforms
import verifier
from transforms.audit.scan.facts import Facts
from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.errors import VerifyError
from verifier.impact.store import Damaged, Store
from verifier.layout import is_test_path
from verifier.options import Progress
from verifier.shadow.cache import AUDITS
lazy from transforms.audit.scan import Job, scan_all

_WORTH_A_PROCESS, _LARGEST_SHARE = 400_000, 4_000_000  # bytes of source
_SPARE = 500  # records kept beyond twice those in use


@cache
def _edition() -> str:
    """Differs for any other code that could have filled the cache."""
    folders = (Path(package.__file__ or "").parent for package in (transforms, verifier))
    code = b"".join(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    versions = f"{sys.version_info[:2]} {version('complexipy')}"
    return hashlib.sha256(code + versions.encode()).hexdigest()[:12]


@contextmanager
def without_collection() -> Generator[None]:
    """Millions of objects are made and none is let go, so the collector would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Library:
    def __init__(self, context: Context) -> None:
        self._context, self._store = context, Store(context, AUDITS)

    def facts(self, snapshot: Snapshot) -> dict[str, Facts]:
        names = {
            path: f"{_edition()} {snapshot[path].key} {is_test_path(path)}"
            for path in snapshot.python_files
            if not snapshot[path].ignored
        }
        known = self.load("facts", set(names.values()))
        missing = {name: path for path, name in names.items() if name not in known}
        scanned = self._scan([(snapshot.read(path), is_test_path(path)) for path in missing.values()])
        fresh = dict(zip(missing, scanned, strict=True))
        self.save("facts", fresh, names.values())
        known |= fresh
        return {path: pickle.loads(known[name]) for path, name in names.items()}

    def remembered[T](self, question: object, answer: Callable[[], T]) -> T:
        name = f"{_edition()} {hashlib.sha256(ascii(question).encode()).hexdigest()}"
        if known := self.load("answer", {name}):
            return pickle.loads(known[name])
        found = answer()
        self.save("answer", {name: pickle.dumps(found)}, [name], spare=4)
        return found

    def _scan(self, files: list[Job]) -> list[bytes]:
        context, size = self._context, sum(len(content) for content, _ in files)
        jobs = min(context.options.jobs or os.process_cpu_count() or 1, size // _WORTH_A_PROCESS)
        if jobs < 2 or context.options.sandbox:
            return scan_all(files)
        shares = jobs * math.ceil(size / jobs / _LARGEST_SHARE)
        found = [b""] * len(files)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for number, share in enumerate(
                    pool.map(self._scan_apart, (files[n::shares] for n in range(shares)))
                ):
                    context.options.on_progress(Progress("Scanning", number + 1, shares))
                    found[number::shares] = share
            except BaseException:
                context.processes.stop()
                raise
        return found

    def _scan_apart(self, files: list[Job]) -> list[bytes]:
        # Not `multiprocessing`, whose children start with the project's folder on their import path.
        argv = [sys.executable, "-P", "-m", "transforms.audit.scan"]
        done = self._context.processes.run(argv, self._context.workspace.scratch, stdin=pickle.dumps(files))
        if done.status:
            raise VerifyError(f"Scanning failed: {done.tail(3) or done.status}", "Run it again.")
        return pickle.loads(done.stdout)

    def load(self, kind: str, names: set[str]) -> dict[str, Any]:
        try:
            with self._store.opened() as records:
                return {name: records.get(kind, name) for name in names.intersection(records.names(kind))}
        except Damaged:
            with suppress(OSError):
                self._store.discard()
        except OSError:  # there is none yet, or it cannot be had now
            pass
        return {}

    def save(self, kind: str, fresh: dict[str, bytes], wanted: Iterable[str], spare: int = _SPARE) -> None:
        if not fresh:
            return
        with suppress(Damaged, OSError):  # the next run then has more to do
            self._store.create()
            with self._store.opened(to_write=True) as records:
                for name, value in fresh.items():
                    records.put(kind, name, value)
                live = set(wanted)
                records.drop(kind, [n for n in records.names(kind) if n not in live][len(live) + spare :])

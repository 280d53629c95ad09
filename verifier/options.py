"""What the caller chooses for one verification. The project's standing choices are in `settings`."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Progress:
    step: str
    done: int = 0
    total: int = 0  # 0 when unknown


def _ignore(progress: Progress) -> None:
    """The default listener."""


@dataclass(frozen=True)
class Options:
    repo: Path = field(default_factory=Path.cwd)
    python: str | Path | None = None
    test_cmd: str | None = None
    refactor: bool = False
    sandbox: bool = False
    full: bool = False  # ignore the index
    jobs: int | None = (
        None  # processes at a time; None for the project's own xdist setting and the free cores
    )
    shards: tuple[bytes, ...] = ()  # what `run_shard` gave, to stand in for the run of the suite
    timeout: float | None = None  # seconds for one test; overrides the setting
    time_budget: float | None = None  # seconds for the whole verification; UNPROVEN once spent
    coverage: bool = False  # record every statement of the changed files, for `FileReport.statements`
    on_progress: Callable[[Progress], None] = _ignore  # may be called from any thread
    cancel: threading.Event = field(default_factory=threading.Event)

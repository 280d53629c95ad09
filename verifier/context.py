"""Everything a gate or a kind of evidence may use while it judges one change."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from verifier.change.comparison import Comparison
from verifier.options import Options
from verifier.settings import Settings
from verifier.shadow.credentials import Credentials
from verifier.shadow.interpreter import Interpreter
from verifier.shadow.parser import Parser
from verifier.shadow.processes import Processes
from verifier.shadow.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Context:
    comparison: Comparison
    project: str  # the project's folder within the snapshots; empty at the top
    options: Options
    settings: Settings
    credentials: Credentials
    interpreter: Interpreter
    parser: Parser
    processes: Processes
    workspace: Workspace
    _shared: dict[object, Any] = field(default_factory=dict[object, Any])
    _locks: dict[object, threading.Lock] = field(default_factory=dict[object, threading.Lock])

    def shared[T](self, build: Callable[[Context], T]) -> T:
        """`build(self)`, computed once for all stages, whichever thread asks first."""
        with self._locks.setdefault(build, threading.Lock()):
            if build not in self._shared:
                self._shared[build] = build(self)
            return self._shared[build]

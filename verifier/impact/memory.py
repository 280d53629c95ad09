"""With an index, the reports of recent changes are kept, for when the very same one is verified again."""

import pickle
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from verifier.context import Context
from verifier.impact.footing import digest
from verifier.impact.index import Index, index_of
from verifier.impact.store import Damaged
from verifier.report.model import Report, Verdict

_KEPT = 32
_MAY_PASS = ("out-of-time", "probe-inconclusive", "analyser-failed", "flaky-test", "loaded-elsewhere")


class Memory:
    def __init__(self, context: Context) -> None:
        self._context = context
        index = index_of(context)
        # A command may depend on anything, and is none that the census follows.
        has_commands = context.options.test_cmd or context.settings.test_cmd or context.settings.checks
        self._index = index if isinstance(index, Index) and not has_commands else None

    def recall(self) -> Report | None:
        if self._index:
            with suppress(Damaged, OSError), self._index.store.opened() as records:
                return replace(pickle.loads(records.get("report", self._key(self._index))), remembered=True)
        return None

    def keep(self, report: Report) -> None:
        """Unless a second try could go another way."""
        is_steady = not report.tests.failed and all(each.code not in _MAY_PASS for each in report.findings)
        if (
            self._index
            and is_steady
            and report.verdict is not Verdict.UNSAFE
            and not self._context.options.sandbox
        ):
            with suppress(Damaged, OSError), self._index.store.opened(to_write=True) as records:
                records.put("report", self._key(self._index), pickle.dumps(report))
                records.drop("report", records.names("report")[_KEPT:])

    def _key(self, index: Index) -> str:
        context, options = self._context, self._context.options
        trees = [index.relevant(side).digest for side in (context.comparison.base, context.comparison.head)]
        own_code = sorted(
            (file.name, file.stat().st_mtime_ns) for file in Path(__file__).parents[1].rglob("*.py")
        )
        places = (context.workspace.original, context.interpreter.executable)
        chosen = (options.refactor, options.sandbox, options.timeout, options.coverage)
        return digest(trees, index.knowledge.edition, index.surroundings(), own_code, places, chosen)

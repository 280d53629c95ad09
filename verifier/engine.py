"""`verify`: the only way to a verdict. Beside it, the two ways to prepare for one."""

import re
import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import replace

from verifier.change.kinds import Change, Edits
from verifier.change.limits import SPLIT_IT
from verifier.context import Context
from verifier.errors import DISK_REMEDY, Cancelled, VerifyError
from verifier.impact.index import Index, index_of
from verifier.impact.memory import Memory
from verifier.opening import open_context
from verifier.options import Options, Progress
from verifier.report.model import Report
from verifier.shadow.credentials import Credentials
from verifier.shadow.workspace import Workspace
lazy from verifier.impact.building import Built, build
lazy from verifier.impact.shards import shard_of
lazy from verifier.recording import first_plan
lazy from verifier.stages import judge


def verify(change: Change, options: Options | None = None) -> Report:
    """Raises `VerifyError` for bad input or a broken set-up, and `Cancelled` if `options.cancel` is set."""
    started = time.monotonic()
    with _opened(change, options) as context:
        memory = Memory(context)
        if not (report := memory.recall()):
            report = judge(context)
            context.workspace.require_intact()
            memory.keep(report)
    return replace(report, seconds=time.monotonic() - started)


def build_index(options: Options | None = None, unless_usable: bool = False) -> Built | None:
    """Of the working tree as it stands. None if `unless_usable` found one that will do."""

    with _opened(Edits({}), options) as context:
        return None if unless_usable and isinstance(index_of(context), Index) else build(context)


def run_shard(change: Change, shard: str, options: Options | None = None) -> bytes:
    """Runs one part of the suite, such as "1/4". `Options.shards` takes what all the parts return."""

    parts = re.fullmatch(r"(\d{1,3})/(\d{1,3})", shard)
    number, count = map(int, parts.groups() if parts else "00")
    if not 1 <= number <= count:
        raise VerifyError(
            f"{shard!r} names no shard.", "Write I/N, as in 1/4: I counts from 1, and N is below 1000."
        )
    with _opened(change, options) as context:
        compiles = not context.parser.faults(file.new for file in context.comparison.files if file.is_python)
        return shard_of(context, context.shared(first_plan) if compiles else None, number, count)


@contextmanager
def _opened(change: Change, options: Options | None) -> Generator[Context]:
    options = options or Options()
    options.on_progress(Progress("Reading the change"))
    try:
        with open_context(change, options) as context, _guarded(context.workspace):
            yield context
    except VerifyError as error:
        redact = Credentials().redact
        raise VerifyError(redact(error.cause), redact(error.remedy)) from None
    except RecursionError:
        raise VerifyError("A file that bears on the change nests too deeply to be read.", SPLIT_IT) from None
    except MemoryError:
        raise VerifyError("verify-diff ran out of memory.", "Judge the change in smaller parts.") from None
    except OSError as error:
        raise VerifyError(f"The verification could not go on: {error}.", DISK_REMEDY) from error


@contextmanager
def _guarded(workspace: Workspace) -> Generator[None]:
    """Whatever came of a run whose files were taken away, that is the thing to say."""
    try:
        yield
    except Cancelled:
        raise
    except Exception:
        workspace.distrust()
        workspace.require_intact()
        raise
    workspace.require_intact()

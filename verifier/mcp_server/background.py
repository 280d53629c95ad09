"""Runs blocking work for a tool call: its progress reaches the client, and cancelling the call ends it."""

import itertools
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anyio
import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from verifier.errors import Cancelled, VerifyError
from verifier.options import Options, Progress

_TICK = 0.2  # seconds
_TICKS_A_HEARTBEAT = 25  # clients that restart their timeout on progress then wait out a long step


async def in_background[T](ctx: Context[Any, Any], options: Options, work: Callable[[Options], T]) -> T:
    latest = deque([Progress("starting")], maxlen=1)
    options = replace(options, on_progress=latest.append, cancel=threading.Event())
    why_not = "The call was cancelled."
    async with anyio.create_task_group() as group:
        group.start_soon(_attend, ctx, latest, options.cancel)
        try:
            # A cancelled call still waits here for the thread, so it ends only after its children have.
            return await anyio.to_thread.run_sync(work, options)
        except VerifyError as error:
            why_not = str(error)
        except Cancelled:
            pass
        finally:
            group.cancel_scope.cancel()
    raise ToolError(f"No verdict. {why_not}")  # out here, where the group cannot wrap it


async def _attend(ctx: Context[Any, Any], latest: deque[Progress], cancel: threading.Event) -> None:
    sent = None
    try:
        for tick in itertools.count(1):  # the protocol wants a number that only grows
            if (progress := latest[-1]) != sent or tick % _TICKS_A_HEARTBEAT == 0:
                count = f" ({progress.done} of {progress.total})" if progress.total else ""
                await ctx.report_progress(tick, message=progress.step + count)
                sent = progress
            await anyio.sleep(_TICK)
    finally:
        cancel.set()

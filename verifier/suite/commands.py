"""Judges a command that tells us nothing but its exit status."""

import re
from enum import Enum

from verifier.context import Context
from verifier.errors import VerifyError
from verifier.shadow.processes import Finished
from verifier.suite.runner import Suite

_CANNOT_START = re.compile(r"No module named|: (command )?not found|No rule to make target|can't open file")
_SHELL_CANNOT_START = (126, 127)


class Blame(Enum):
    NONE = "It passes."
    CHANGE = "It exits 0 on the base, and failed twice on the change."
    OLD = "It fails on the base too."
    FLAKY = "It passed when it was run again."


def judge_command(context: Context, command: str, on_head: Finished) -> Blame:
    if not on_head.status:
        return Blame.NONE
    suite = context.shared(Suite)
    on_base = suite.run_command(context.comparison.base, command)
    if on_base.status in _SHELL_CANNOT_START or (on_base.status and _CANNOT_START.search(on_base.tail(4))):
        raise VerifyError(
            f"`{command}` cannot start, even on the base:\n{on_base.tail(4)}",
            "Install what it needs in the project's environment, or name another with --python.",
        )
    if on_base.status:
        return Blame.OLD
    return Blame.CHANGE if suite.run_command(context.comparison.head, command).status else Blame.FLAKY

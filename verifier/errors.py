"""The ways a verification ends without a verdict."""

DISK_REMEDY = "Check that the cache and temporary folders have room. `verify-diff clean` empties the cache."


class VerifyError(Exception):
    """Bad input or a broken set-up. Front ends show it and exit 2."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}"


class Cancelled(Exception):
    """The caller set `Options.cancel`. Every child process has ended."""


class OutOfTime(Exception):
    """`Options.time_budget` is spent. The engine turns this into UNPROVEN."""

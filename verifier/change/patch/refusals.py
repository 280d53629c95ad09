"""The reasons for which a patch is refused, and the limits on its size."""

from verifier.errors import VerifyError

MAX_BYTES = 32 * 1024 * 1024
MAX_LINES = 1_000_000
MAX_PATH_LENGTH = 4096
_MAX_WORK = 20_000_000  # in lines read or compared

USE_REVISIONS = "Commit the change and verify it with --base instead."
USE_GIT_DIFF = "Write the patch with `git diff --binary`."


def refusal(line: int, cause: str, remedy: str) -> VerifyError:
    return VerifyError(f"Line {line} of the patch: {cause}", remedy)


def stale(line: int, detail: str) -> VerifyError:
    remedy = "Make the patch again, against the files as they are now."
    return refusal(line, f"{detail}, so the patch is stale.", remedy)


def already_applied(line: int, path: str) -> VerifyError:
    remedy = "To verify edits that are in the working tree, leave out --diff."
    return refusal(line, f"this change to {path!r} is already applied, or changes nothing.", remedy)


def ambiguous(line: int, detail: str, remedy: str) -> VerifyError:
    return refusal(line, f"{detail}, so the patch is ambiguous.", remedy)


def cut_off(line: int, detail: str) -> VerifyError:
    remedy = "Pass the whole patch. If it is whole, correct its headers or write it again with `git diff`."
    return refusal(line, f"{detail}, so the patch looks cut off.", remedy)


def shown(text: bytes) -> str:
    return repr(text.rstrip(b"\r\n")[:100].decode(errors="replace"))


class Budget:
    """Bounds the work that a small patch can cause, by inflating or by searching a repetitive file."""

    def __init__(self) -> None:
        self._left = _MAX_WORK

    def spend(self, lines: int, patch_line: int) -> None:
        self._left -= lines
        if self._left < 0:
            raise refusal(patch_line, "the patch is too large or too repetitive to apply.", USE_REVISIONS)

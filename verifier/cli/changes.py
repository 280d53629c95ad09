"""From the options that name a change to that change."""

import sys
from typing import Any

from verifier.change.kinds import Change, Patch, Range, Staged, Uncommitted
from verifier.errors import VerifyError
lazy from verifier.change.patch.refusals import MAX_BYTES


def pop_change(flags: dict[str, Any]) -> Change:
    staged, base, head, diff = map(flags.pop, ("staged", "base", "head", "diff"))
    chosen = {"--staged": staged, "--base": base is not None, "--diff": diff is not None}
    if sum(chosen.values()) > 1:
        names = " and ".join(name for name, given in chosen.items() if given)
        raise VerifyError(f"{names} each name a change to judge.", "Give only one of them.")
    if "" in (base, head):
        raise VerifyError("--base or --head is empty.", "Give a branch, a tag or a commit.")
    if base is not None:
        return Range(base, head or "HEAD")
    if head is not None:
        raise VerifyError("--head needs --base.", "Name what it branched from, such as `--base main`.")
    if diff is not None:
        return Patch(_read_patch(diff))
    return Staged() if staged else Uncommitted()


def _read_patch(name: str) -> bytes:
    """No further than it takes to see that the patch is past the limit."""
    remedy = "Name a patch file, or pipe one in: `cat fix.patch | verify-diff --diff -`."
    if name == "-":
        if not sys.stdin or sys.stdin.isatty():
            raise VerifyError("Nothing is piped to `--diff -`.", remedy)
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with open(name, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise VerifyError(f"Cannot read the patch {name!r}: {error.strerror}.", remedy) from None

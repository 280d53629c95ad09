"""A failure that a full disk caused is no old failure, no new one, and no sign that a test noticed."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from verifier.errors import DISK_REMEDY, VerifyError
from verifier.suite.results import Run

_COMPLAINT = re.compile("No space left on device|quota exceeded|disk is full|not enough space on the disk")
_FULL = 1 << 20  # bytes left
_SCARCE = 256 << 20  # a test may have removed what it could not finish writing


def require_room(run: Run, folders: Iterable[Path]) -> None:
    """The words alone do not count, since tests raise that error on purpose."""
    if not (run.failures or run.broken or run.finished.status):
        return
    failures = filter(None, [run.broken, *(result.failure for result in run.failures.values())])
    has_complained = any(map(_COMPLAINT.search, [run.finished.tail(), *(each.text for each in failures)]))
    for folder in folders:
        disk = shutil.disk_usage(folder)
        if disk.total and disk.free < (_SCARCE if has_complained else _FULL):  # some mounts give no sizes
            raise VerifyError(f"Tests failed while the disk that holds {folder} was full.", DISK_REMEDY)

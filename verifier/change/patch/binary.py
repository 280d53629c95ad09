"""Git's binary hunks: the new content or a delta to it, deflated and in base 85."""

import base64
import io
import re
import string
import zlib

from verifier.change.patch.cursor import Cursor
from verifier.change.patch.model import BinaryHunk
from verifier.change.patch.refusals import Budget, cut_off

BINARY_HEADER = re.compile(rb"GIT binary patch")

_METHOD = re.compile(rb"(literal|delta) (\d{1,18})")
_DATA = re.compile(rb"([A-Za-z])((?:[!#-&(-+\-0-9;-Z^-~]{5})+)")
_LENGTHS = (string.ascii_uppercase + string.ascii_lowercase).encode()
_BYTES_PER_LINE_OF_BUDGET = 16
_DAMAGED = "this binary hunk is incomplete or damaged"


def read_binary(cursor: Cursor, line: int) -> BinaryHunk:
    """Reads the forward hunk. The reverse one that follows holds nothing that looks like an edit."""
    method = cursor.take_if(_METHOD)
    if not method:
        raise cut_off(line, _DAMAGED)
    chunks: list[bytes] = []
    try:
        while data := cursor.take_if(_DATA):
            chunks.append(base64.b85decode(data[2])[: _LENGTHS.index(data[1]) + 1])
    except ValueError as error:
        raise cut_off(line, _DAMAGED) from error
    return BinaryHunk(line, method[1] == b"delta", int(method[2]), b"".join(chunks))


def apply_binary(hunk: BinaryHunk, old: bytes, budget: Budget) -> bytes:
    budget.spend(hunk.size // _BYTES_PER_LINE_OF_BUDGET, hunk.line)
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(hunk.deflated, hunk.size + 1)
        if not inflater.eof or len(data) != hunk.size:
            raise cut_off(hunk.line, _DAMAGED)
        return _apply_delta(io.BytesIO(data), old, budget, hunk.line) if hunk.is_delta else data
    except (zlib.error, IndexError) as error:
        raise cut_off(hunk.line, _DAMAGED) from error


def _apply_delta(delta: io.BytesIO, old: bytes, budget: Budget, line: int) -> bytes:
    old_size, new_size = _read_size(delta), _read_size(delta)
    budget.spend(new_size // _BYTES_PER_LINE_OF_BUDGET, line)
    new = bytearray()
    while len(new) < new_size:
        budget.spend(1, line)
        command = delta.read(1)[0]
        if command & 0x80:
            offset = _read_sparse(delta, command, 4)
            size = _read_sparse(delta, command >> 4, 3) or 0x10000
            new += old[offset : offset + size]
        else:
            new += delta.read(command)
    if (old_size, new_size) != (len(old), len(new)):
        raise cut_off(line, _DAMAGED)
    return bytes(new)


def _read_size(delta: io.BytesIO) -> int:
    size = 0
    for shift in range(0, 64, 7):
        byte = delta.read(1)[0]
        size |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return size


def _read_sparse(delta: io.BytesIO, present: int, width: int) -> int:
    """A little-endian number whose zero bytes are left out; `present` has a bit for each other byte."""
    return sum(delta.read(1)[0] << 8 * place for place in range(width) if present >> place & 1)

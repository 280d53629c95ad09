"""Transforms see each Python file as UTF-8 with LF. This is the way there, and back."""

import codecs
import difflib
import io
import re
import tokenize

from transforms.errors import Declined

_COOKIE, _MASKED = b"coding", b"CoDiNg"  # Python would otherwise decode our UTF-8 by the file's own line


def plain(content: bytes) -> bytes:
    try:
        if not (encoding := _encoding(content)).startswith("utf-8"):
            content = content.decode(encoding).encode().replace(_COOKIE, _MASKED, 1)
    except SyntaxError, UnicodeError:
        return content  # Python cannot read it either
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def like(original: bytes, edited: bytes, path: str) -> bytes:
    """`edited` in the encoding and with the line ends of `original`."""
    if b"\r\n" in original:
        edited = _with_line_ends(original, edited)
    if original.startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8 + edited
    if not re.match(rb"(?:.*\n)?.*" + _MASKED, edited):
        return edited
    try:
        return edited.replace(_MASKED, _COOKIE, 1).decode().encode(_encoding(original))
    except UnicodeEncodeError as error:
        raise Declined(f"{path} is in {error.encoding}, which lacks {error.object[error.start]!r}.") from None


def _encoding(content: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(content).readline)[0]


def _with_line_ends(original: bytes, edited: bytes) -> bytes:
    """A line that stays or is edited keeps its own end, and a new one gets the commoner one."""
    had_return = [line.endswith(b"\r") for line in original.split(b"\n")]
    *lines, last = edited.split(b"\n")
    wanted = [2 * sum(had_return) >= len(had_return) - 1] * len(lines)
    matcher = difflib.SequenceMatcher(None, plain(original).split(b"\n")[:-1], lines)
    for _, start, end, first, stop in matcher.get_opcodes():
        if end - start == stop - first:
            wanted[first:stop] = had_return[start:end]
    return b"".join(line + b"\r" * end + b"\n" for line, end in zip(lines, wanted, strict=True)) + last

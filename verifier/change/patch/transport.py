"""Undoes what editors, shells, terminals and mail do to a patch on its way here."""

import codecs
import io
import re
from dataclasses import dataclass
lazy import email

from verifier.change.patch.model import Line
from verifier.change.patch.refusals import MAX_BYTES, MAX_LINES, USE_GIT_DIFF, USE_REVISIONS
from verifier.errors import VerifyError

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
_COLOURED_HEADER = re.compile(rb"^(?:\x1b\[[0-9;]*m)+(?:@@|diff |--- )", re.MULTILINE)
_MAIL_START = re.compile(rb"^(?=From [0-9a-f]{40,64} Mon Sep 17 )", re.MULTILINE)
_MAIL_HEADERS = re.compile(rb"(?:From .*\n)?(?:(?:[\w-]+:|[ \t]).*\n)*+")
_WRAPPED_BODY = re.compile(
    rb"^Content-(?:Transfer-Encoding: *(?:quoted-printable|base64)|Type: *multipart/)",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Received:
    lines: list[Line]
    is_text: bool  # it came as characters, so its bytes (now UTF-8) say nothing of any file's encoding


def receive(data: bytes | str) -> Received:
    _check_size(len(data), MAX_BYTES, "bytes")
    try:
        if isinstance(data, bytes) and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16")
        raw = data.encode(errors="surrogateescape") if isinstance(data, str) else data
    except UnicodeError as error:
        raise VerifyError(f"The patch is not valid text: {error}.", USE_GIT_DIFF) from error
    raw = raw.removeprefix(codecs.BOM_UTF8)
    if not raw.strip():
        remedy = "Check the command that wrote it: `git diff` leaves out staged and untracked files."
        raise VerifyError("The patch is empty.", remedy)
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    _check_size(raw.count(b"\n"), MAX_LINES, "lines")
    if _COLOURED_HEADER.search(raw):
        raw = _COLOUR.sub(b"", raw)
    raw = b"".join(map(_unwrapped, _MAIL_START.split(raw)))
    return Received([Line(*each) for each in enumerate(io.BytesIO(raw), 1)], isinstance(data, str))


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise VerifyError(f"The patch has more than {limit:,} {unit}, which is the limit.", USE_REVISIONS)


def _unwrapped(mail: bytes) -> bytes:
    """`mail` with a plain body, if it has a transfer encoding or attachments."""
    headers = _MAIL_HEADERS.match(mail)
    if not headers or not _WRAPPED_BODY.search(headers[0]):
        return mail

    parts = (part.get_payload(decode=True) for part in email.message_from_bytes(mail).walk())
    return b"\n".join([headers[0], *(part for part in parts if isinstance(part, bytes))])

"""Reads and writes a campaign's files. A kill leaves each as it was, or whole."""

import json
from pathlib import Path

from pydantic import BaseModel

from transforms.writing.journal import File, put
from verifier.errors import VerifyError

VERSION = 1


class Versioned(BaseModel):
    version: int = VERSION


def write(file: Path, text: str) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    put(file, File(text.encode(errors="replace"), 0o600))


def read(file: Path) -> str:
    """Empty if there is no such file."""
    try:
        return file.read_text("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeError:
        raise VerifyError(f"{file} is not UTF-8.", "Save it as UTF-8.") from None


def save(file: Path, value: Versioned) -> None:
    write(file, json.dumps(value.model_dump(), indent=2, ensure_ascii=False) + "\n")


def load[T: Versioned](file: Path, kind: type[T]) -> T:
    try:
        data = json.loads(read(file))
        if data["version"] != VERSION:
            raise VerifyError(f"{file} was written by a later release.", "Upgrade verify-diff.")
        return kind.model_validate(data)
    except ValueError, KeyError, TypeError:
        raise VerifyError(f"{file} is damaged.", "Restore it, or start anew after --discard.") from None

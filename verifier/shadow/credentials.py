"""Keeps credentials from the project's code, and their values out of reports."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

_SECRET_NAME = re.compile(
    r"(^|_)(AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS?|DSN|JWT|PASS|PAT|WEBHOOK)(_|$)|._(KEYS?|PWD)(_ID)?$"
    r"|(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY)S?\d*(_|$)"
    r"|CONNECTION_?STRING",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_SECRET_VALUE = re.compile(r"^(gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-|pypi-)[\w-]{20,}|PRIVATE KEY-----")
# Through these, code in a CI job can command the job itself.
_CONTROL_NAME = re.compile(r"^(GIT_|INPUT_|ACTIONS_|GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)$)")
_SHORTEST_SECRET = 4
_TELLING_PART = 10  # pytest shortens long values, so a part this long is hidden too


class Credentials:
    def __init__(self, let_through: Collection[str] = ()) -> None:
        secrets = {name: found for name, value in os.environ.items() if (found := _secret(name, value))}
        allowed = {name for name in os.environ if any(fnmatchcase(name, glob) for glob in let_through)}
        self.withheld = tuple(sorted(secrets.keys() - allowed))
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if name in allowed or not (name in secrets or _CONTROL_NAME.match(name))
        }
        self._parts = {
            secret[start : start + _TELLING_PART]
            for secret in secrets.values()
            if len(secret) >= _SHORTEST_SECRET and not _is_plain_setting(secret)
            for start in range(max(1, len(secret) - _TELLING_PART + 1))
        }

    def redact(self, text: str) -> str:
        found = [part for part in self._parts if part in text]
        if not found:
            return text
        hidden = list(text)
        for part in found:
            for match in re.finditer(f"(?={re.escape(part)})", text):
                hidden[match.start() : match.start() + len(part)] = "\0" * len(part)
        return re.sub("\0+", "[withheld]", "".join(hidden))


def _secret(name: str, value: str) -> str:
    if password := _URL_PASSWORD.search(value):
        return password[1]
    return value if _SECRET_NAME.search(name) or _SECRET_VALUE.search(value) else ""


def _is_plain_setting(value: str) -> bool:
    """A switch or a socket's path tells nothing, and hiding it would garble the report."""
    return value.lower() in ("true", "false", "none", "test") or (
        os.path.isabs(value) and os.path.exists(value)
    )

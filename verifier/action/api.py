"""The few calls to GitHub's REST API. None of them can alter a verdict."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

_TIMEOUT = 30
_NEXT = re.compile(r'<([^>]+)>;\s*rel="next"')
_HEADERS = {
    "Accept": "application/vnd.github+json",
    "Content-Type": "application/json",
    "User-Agent": "verify-diff",
    "X-GitHub-Api-Version": "2022-11-28",
}


class ApiError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Api:
    """A path that does not start with `/` is within the repository."""

    url: str
    repository: str
    token: str = field(repr=False)

    def call(self, method: str, path: str, body: object = None) -> Any:
        return self._send(method, self._address(path), body)[0]

    def listing(self, path: str, key: str | None = None, **query: str) -> Iterator[dict[str, Any]]:
        """Every item of every page. Some listings hold their items under `key`."""
        url = f"{self._address(path)}?{urlencode({**query, 'per_page': 100})}"
        while url:
            page, url = self._send("GET", url)
            yield from page[key] if key else page

    def _address(self, path: str) -> str:
        return self.url + (path if path.startswith("/") else f"/repos/{self.repository}/{path}")

    def _send(self, method: str, url: str, body: object = None) -> tuple[Any, str]:
        """The answer, and the address of its next page if there is one."""
        if not url.startswith(f"{self.url}/"):
            raise ApiError("GitHub pointed to a page outside its API")
        request = Request(url, None if body is None else json.dumps(body).encode(), _HEADERS, method=method)
        if self.token:
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=_TIMEOUT) as response:
                following = _NEXT.search(response.headers.get("Link", ""))
                return json.loads(response.read() or "null"), following[1] if following else ""
        except HTTPError as error:
            with error:
                raise ApiError(f"GitHub answered {error.code} {error.reason}", error.code) from None
        except (OSError, HTTPException, ValueError) as error:
            raise ApiError(f"GitHub gave no usable answer: {error}") from None

"""The one comment that the Action keeps on a pull request."""

from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from verifier.action.api import Api, ApiError

COMMENT_LIMIT = 65_536  # characters


def keep_comment(api: Api, pull_request: dict[str, Any], project: str, body: str) -> None:
    """Each `project` folder has a comment of its own."""
    number = pull_request["number"]
    if api.call("GET", f"pulls/{number}")["head"]["sha"] != pull_request["head"]["sha"]:
        return  # the run for the newer push writes it
    marker = f"<!-- verify-diff {quote(project, errors='surrogateescape')} -->\n"
    login = _own_login(api)
    content = {"body": marker + body}
    for comment in api.listing(f"issues/{number}/comments"):
        # Anyone can post the marker, and could then edit a verdict that we wrote into their comment.
        author: dict[str, str] = comment["user"] or {}
        is_ours = author.get("login") == login if login else author.get("type") == "Bot"
        if is_ours and comment["body"].startswith(marker):
            api.call("PATCH", f"issues/comments/{comment['id']}", content)
            return
    api.call("POST", f"issues/{number}/comments", content)


def _own_login(api: Api) -> str | None:
    """None for the workflow's token or an app's, which write as bots."""
    try:
        return api.call("GET", "/user")["login"]
    except ApiError as error:
        if error.status == HTTPStatus.FORBIDDEN:
            return None
        raise

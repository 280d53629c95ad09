"""A maintainer's label accepts open findings until the next push.

That the label is there proves nothing, because a fork's token cannot take it off after a push.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from verifier.action.api import Api, ApiError
from verifier.action.event import Event

_MAINTAINERS = ("admin", "write")  # the API gives the maintain role as write, and triage as read
_REWRITES = ("head_ref_force_pushed", "base_ref_changed")


@dataclass(frozen=True)
class Acceptance:
    granted: bool
    remark: str = ""


def acceptance(api: Api, event: Event, label: str) -> Acceptance:
    if not label or event.number is None:
        return Acceptance(False)
    try:
        return _decide(api, event, label)
    except ApiError as error:
        return Acceptance(
            False,
            f"The label `{label}` could not be checked: {error}."
            " The job needs the permissions `pull-requests: read` and `actions: read`.",
        )


def _decide(api: Api, event: Event, label: str) -> Acceptance:
    history = list(api.listing(f"issues/{event.number}/events"))
    latest = max(
        (entry for entry in history if _concerns(entry, label)),
        key=lambda entry: (entry["created_at"], entry["id"]),
        default=None,
    )
    if not latest or latest["event"] != "labeled":
        return Acceptance(False, f"A maintainer can accept the open findings with the label `{label}`.")
    set_at = latest["created_at"]
    stale = Acceptance(False, f"The label `{label}` was not set on the last push. Set it anew to accept.")
    if event.payload.get("action") == "synchronize" and set_at <= event.payload["pull_request"]["updated_at"]:
        with suppress(ApiError):
            api.call("DELETE", f"issues/{event.number}/labels/{quote(label, safe='')}")
        return stale
    login = latest["actor"]["login"] if latest["actor"] else "ghost"
    if api.call("GET", f"collaborators/{quote(login)}/permission")["permission"] not in _MAINTAINERS:
        return Acceptance(False, f"The label `{label}` does not count: `{login}` has no write access.")
    is_rewritten = any(entry["event"] in _REWRITES and entry["created_at"] >= set_at for entry in history)
    if is_rewritten or not _is_labelled_commit(api, event, label, set_at):
        return stale
    return Acceptance(True, f"`{login}` accepted the open findings with the label `{label}`.")


def _concerns(entry: dict[str, Any], label: str) -> bool:
    return "label" in entry and entry["label"]["name"].casefold() == label.casefold()


def _is_labelled_commit(api: Api, event: Event, label: str, set_at: str) -> bool:
    """Judged by GitHub's clock alone: a commit's dates are whatever its author says."""
    head = api.call("GET", f"pulls/{event.number}")["head"]
    if event.pull_request and event.pull_request["head"]["sha"] != head["sha"]:
        return False
    is_this_event = event.payload.get("action") == "labeled" and _concerns(event.payload, label)
    return is_this_event or _was_head_throughout(api, head, set_at)


def _was_head_throughout(api: Api, head: dict[str, Any], since: str) -> bool:
    """Whether the branch's workflow runs, from the last one before `since`, were all for this commit."""
    runs = sorted(
        (run["created_at"], run["head_sha"])
        for run in api.listing("actions/runs", "workflow_runs", event="pull_request", branch=head["ref"])
        if head["repo"] and run["head_repository"] and run["head_repository"]["id"] == head["repo"]["id"]
    )
    start = max((created for created, _ in runs if created < since), default=None)
    return start is not None and all(sha == head["sha"] for created, sha in runs if created >= start)

"""The commits that each event asks about."""

from typing import Any

from verifier.action.checkout import Checkout
from verifier.action.event import Event
from verifier.change.git import GitError
from verifier.change.kinds import Range
from verifier.errors import VerifyError


def range_of(event: Event, checkout: Checkout) -> Range:
    """Always ends at the commit that is checked out, which the project's environment was built for."""
    head = checkout.head()
    if pull_request := event.pull_request:
        parents = checkout.parents(head)
        if parents[1:] == [pull_request["head"]["sha"]]:
            # GitHub's trial merge. The event's own base can lag behind the commit that it was made on.
            return _since(parents[0], head, checkout)
        _expect(head, pull_request["head"]["sha"])
        return _since(pull_request["base"]["sha"], head, checkout)
    if event.name == "merge_group":
        _expect(head, event.payload["merge_group"]["head_sha"])
        return _since(event.payload["merge_group"]["base_sha"], head, checkout)
    return _pushed(event.payload, head, checkout)


def _pushed(push: dict[str, Any], head: str, checkout: Checkout) -> Range:
    # For an annotated tag, `after` names the tag itself.
    _expect(head, push["head_commit"]["id"] if push.get("head_commit") else push["after"])
    if push["before"].strip("0"):
        try:
            if fork := checkout.fork_point(push["before"], head):
                return Range(fork, head)
        except GitError:
            if not push.get("forced"):  # only a forced push can leave its predecessor unreachable
                raise
    default = push["repository"]["default_branch"]
    if push["ref"] == f"refs/heads/{default}":
        return Range(None, head)
    return Range(checkout.fork_point(checkout.branch_tip(default), head), head)


def _since(base: str, head: str, checkout: Checkout) -> Range:
    if fork := checkout.fork_point(base, head):
        return Range(fork, head)
    raise VerifyError(f"{head[:12]} shares no history with its base {base[:12]}.", "Rebase the branch.")


def _expect(head: str, wanted: str) -> None:
    if head != wanted:
        raise VerifyError(
            f"The checkout is at {head[:12]}, but the event is about {wanted[:12]}.",
            "Leave `ref` out of actions/checkout, and commit nothing before this step."
            " If the branch has moved on, its newer run gives the verdict.",
        )

"""The result in Markdown, fit to be a pull request's description. Whatever it quotes stays text."""

from collections.abc import Iterable

from transforms.campaign.planner import DEFAULT_GOAL
from transforms.campaign.progress import Landed
from transforms.campaign.session import Session
from verifier.report.markdown import code, text
from verifier.wording import count

_MET = {"yes": "met", "partly": "partly met", "no": "not met"}
_CHECKED = (
    "## How it was checked\n\nA model proposed each change. verify-diff judged each SAFE as a refactoring,"
    " and the whole test suite confirmed the result."
)


def summary(session: Session) -> str:
    progress, tasks = session.progress, session.folder.tasks()
    standing, landed = progress.standing(tasks), progress.landed
    size = session.checkout.git("diff", "--shortstat", progress.base, progress.tip)
    refused = [each.refusals for each in landed] + [each.talk.refusals for each in progress.work.values()]
    left = ((task, *standing[task.id]) for task in tasks)
    parts = [
        f"## Goal\n\n{text(progress.goal or DEFAULT_GOAL)}",
        f"{len(landed)} of {count(len(standing), 'task')} done{size and f': {size}'}.",
        _listed("Commits", map(_commit, landed)),
        _listed("Public names changed", (text(name) for each in landed for name in each.public_names)),
        _listed(
            "Not done",
            (f"{text(t.title)} **({state})** {text(why)}" for t, state, why in left if state != "done"),
        ),
        _opinion(session),
        _CHECKED * bool(landed),
        f"Answers refused on the way: {sum(map(len, refused))}. Tokens used: {session.model.tokens:,}.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _commit(landed: Landed) -> str:
    tests = f" New tests: {', '.join(map(code, landed.tests))}." * bool(landed.tests)
    return f"{landed.commit[:10]} {text(landed.task.title.rstrip('.'))}.{tests}"


def _opinion(session: Session) -> str:
    if not (review := session.progress.review):
        return "The result was not checked against the goal." * bool(session.progress.landed)
    said = f"In the model's opinion the goal is **{_MET[review.goal_met]}**. {text(review.why)}"
    said = f"## Against the goal\n\n{said}"
    return "\n\n".join(filter(None, [said, _listed("What it says remains", map(text, review.remaining))]))


def _listed(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}".rstrip() for item in items]
    return "\n".join([f"## {heading}", "", *lines]) if lines else ""

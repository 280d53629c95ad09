"""The closing check against the goal. It is the model's opinion, and changes nothing."""

from transforms.campaign import answers, prompts, survey
from transforms.campaign.answers import Review
from transforms.campaign.conversation import Stuck, converse
from transforms.campaign.model.recording import Paused
from transforms.campaign.planner import DEFAULT_GOAL
from transforms.campaign.session import Session
from verifier.errors import VerifyError


def review(session: Session) -> Review | None:
    """None if the model cannot give one, which is no reason to hold back verified work."""
    progress = session.progress
    standing = progress.standing(session.folder.tasks())
    session.tell("Checking the result against the goal")
    parts = {
        "Goal": progress.goal or DEFAULT_GOAL,
        "Tasks": "\n".join(f"{name}: {state}. {why}" for name, (state, why) in standing.items()),
        "Commits": session.checkout.git("log", "--reverse", "--format=%s", "--stat", f"{progress.base}.."),
        "The audit's top findings now": survey.findings(session.options, progress.goal),
    }
    talk = progress.talks["review"] = session.talk(f"review {progress.goal}", progress.talks.get("review"))
    try:
        return converse(
            session, talk, prompts.REVIEWING, prompts.sections(parts), answers.REVIEWING, lambda e: e
        )
    except (Stuck, Paused, VerifyError) as error:
        session.tell(f"  not checked: {str(error).partition('\n')[0]}")
        return None

"""One question to a model, in a context of its own, until an answer stands or the attempts are spent."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter

from transforms.campaign import prompts
from transforms.campaign.answers import Look
from transforms.campaign.looking import clipped, look
from transforms.campaign.model.providers import Message, Reply
from transforms.campaign.model.reading import read, without_reasoning
from transforms.campaign.progress import Talk, Turn
from transforms.campaign.session import Session
from transforms.editing.draft import Draft
from transforms.errors import Declined

FREE_TURNS = 6
_ANSWER = 30_000  # characters of an earlier answer that are sent again
_BROKEN_ANSWER = 1000
_REFUSAL = 400


class Stuck(Exception):
    """No answer stood. Its text says why."""


@dataclass(frozen=True)
class GoOn:
    """The answer was fine, but there is more to do."""

    feedback: str


def converse[A, R](
    session: Session,
    talk: Talk,
    role: str,
    opening: str,
    kinds: TypeAdapter[Look | A],
    handle: Callable[[A], R | GoOn],
) -> R:
    """`handle` raises `Declined` to refuse an answer, which costs an attempt."""
    system = prompts.system(role, kinds)
    while len(talk.refusals) < session.bounds.attempts:
        reply, room = _ask(session, talk, system, opening), _BROKEN_ANSWER
        try:
            answer, room = read(reply, kinds), _ANSWER
            result = _looked(session, talk, answer) if isinstance(answer, Look) else handle(answer)
            if not isinstance(result, GoOn):
                return result
            feedback, refusal = result.feedback, ""
            if len(talk.turns) - len(talk.refusals) >= FREE_TURNS:
                refusal = "It made no progress."
        except Declined as error:
            feedback, refusal = str(error), " ".join(session.model.cleared(error.cause).split())[:_REFUSAL]
            session.tell(f"  refused: {refusal}")
        said = clipped(without_reasoning(reply.text), room) or "(nothing)"
        talk.turns.append(Turn(answer=said, feedback=session.model.cleared(feedback), refusal=refusal))
        session.save()
    raise Stuck(f"Every attempt was refused. The last: {talk.refusals[-1]}")


def _ask(session: Session, talk: Talk, system: str, opening: str) -> Reply:
    messages = [Message(role="user", content=opening)]
    for turn in talk.turns:
        messages += [
            Message(role="assistant", content=turn.answer),
            Message(role="user", content=turn.feedback),
        ]
    reply = session.model.ask(talk.subject, system, messages)
    if reply.ending == "prompt-too-long":
        raise Stuck("The question does not fit in the model's context.")
    return reply


def _looked(session: Session, talk: Talk, answer: Look) -> GoOn:
    if (left := FREE_TURNS - (len(talk.turns) - len(talk.refusals))) <= 0:
        raise Declined("No more look-ups are left.", "Answer with what you know.")
    with session.reading() as context:
        draft = Draft(context)
        found = [look(draft, each) for each in answer.at]
    return GoOn("\n\n".join([*found, f"Rounds of look-ups left: {left - 1}."]))

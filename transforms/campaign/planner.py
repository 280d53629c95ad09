"""Has the model plan, once."""

from transforms.campaign import answers, files, prompts, survey
from transforms.campaign.answers import LookUp, Outline
from transforms.campaign.conversation import Stuck, converse
from transforms.campaign.looking import look
from transforms.campaign.session import Session
from transforms.campaign.tasks import write_tasks
from transforms.editing.draft import Draft
from verifier.errors import VerifyError
from verifier.report.printable import printable

DEFAULT_GOAL = "Resolve the audit's top findings."


def make_plan(session: Session) -> None:
    folder, progress = session.folder, session.progress
    session.tell("Planning")
    findings = survey.findings(session.options, progress.goal)
    if progress.goal or findings:
        outline = _outline(session, findings)
    else:
        outline = Outline(action="plan", analysis="The audit finds nothing.", tasks=())
    files.write(folder.analysis, printable(outline.analysis, keep="\n") + "\n")
    write_tasks(folder.task_list, outline.tasks)  # last, since it marks the plan as made
    progress.talks.pop("plan", None)
    session.save()


def _outline(session: Session, findings: str) -> Outline:
    progress = session.progress
    with session.reading() as context:
        modules = look(Draft(context), LookUp(kind="outline", target=progress.project or "."))
    parts = {
        "Goal": progress.goal or DEFAULT_GOAL,
        "Rules": files.read(session.folder.rules),
        "The audit's top findings": findings,
        "Modules": modules,
    }
    talk = progress.talks["plan"] = session.talk(f"plan {progress.goal}", progress.talks.get("plan"))
    try:
        return converse(
            session, talk, prompts.PLANNING, prompts.sections(parts), answers.PLANNING, lambda e: e
        )
    except Stuck as error:
        raise VerifyError(
            f"The model gave no plan. {error}",
            f"Resume with --retry and perhaps another --model, or write {session.folder.task_list} yourself.",
        ) from None

"""A campaign from wherever it stands to its branch."""

from dataclasses import replace
from pathlib import Path

from transforms.campaign import branches, files, worker
from transforms.campaign.confirming import confirm
from transforms.campaign.reviewing import review
from transforms.campaign.session import Session
from transforms.campaign.summary import summary
from transforms.campaign.tasks import Task
from verifier.engine import build_index
from verifier.errors import VerifyError

_WORTH_AN_INDEX = 4  # tasks; it takes two runs of the suite to build and one to confirm


def work_through(session: Session) -> None:
    """The list is read before each task, so it can be edited meanwhile."""
    progress = session.progress
    if progress.trusts_index and len(open_tasks(session)) >= _WORTH_AN_INDEX:
        _index(session)
    while True:
        while waiting := open_tasks(session):
            total = len(progress.standing(session.folder.tasks()))
            used = f"{session.model.tokens:,} tokens so far"
            session.tell(f"{total - len(waiting) + 1} of {total}: {waiting[0].title} ({used})")
            worker.do(session, waiting[0])
        if confirm(session):
            return


def finish(session: Session, top: Path) -> None:
    """With the tasks that are done."""
    progress = session.progress
    while not confirm(session):
        pass
    if progress.landed and progress.written != progress.tip:
        branches.write(top, progress)
        progress.written, progress.review = progress.tip, None
        session.save()
    if progress.landed and not progress.review:
        progress.review = review(session)
        session.save()
    files.write(session.folder.summary, summary(session))


def open_tasks(session: Session) -> list[Task]:
    tasks = session.folder.tasks()
    standing = session.progress.standing(tasks)
    return [task for task in tasks if standing[task.id][0] == "open"]


def _index(session: Session) -> None:
    try:
        with session.watching() as listener:
            is_new = build_index(replace(session.options, on_progress=listener), unless_usable=True)
        if is_new:
            session.tell("Indexed the tests")
    except VerifyError as error:
        session.tell(f"Each step runs the whole suite, since there can be no index: {error.cause}")

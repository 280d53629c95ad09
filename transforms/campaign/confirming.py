"""The whole suite confirms each commit that was judged with the index."""

from transforms.campaign.progress import Landed, Talk, Work
from transforms.campaign.session import Session
from verifier.change.kinds import Range
from verifier.report.model import Report, Verdict
from verifier.wording import count


def confirm(session: Session) -> bool:
    """False if a commit had to go, and with it those after it, whose tasks are then open again."""
    while stretch := _next_stretch(session.progress.landed):
        session.tell(f"Confirming {count(len(stretch), 'commit')} with the whole suite")
        # Changes that are each provable need not be so as one, so a failure here only means: one at a time.
        if len(stretch) > 1 and _confirmed(session, stretch).verdict is Verdict.SAFE:
            continue
        for each in stretch:
            if (report := _confirmed(session, [each])).verdict is not Verdict.SAFE:
                _take_back(session, each, report)
                return False
    return True


def _next_stretch(landed: list[Landed]) -> list[Landed]:
    """Unconfirmed commits in a row. One that brings tests starts a new row, whose base has them."""
    stretch: list[Landed] = []
    for each in landed:
        if not each.is_confirmed and (not stretch or each.start == stretch[-1].commit):
            stretch.append(each)
    return stretch


def _confirmed(session: Session, stretch: list[Landed]) -> Report:
    checkout, start, end = session.checkout, stretch[0].start, stretch[-1].commit
    head = checkout.git("commit-tree", f"{end}^{{tree}}", "-p", start, "-m", "To be confirmed")
    checkout.move_to(head)
    report = session.verify(Range(start, head), is_whole=True)
    checkout.move_to(session.progress.tip)
    if report.verdict is Verdict.SAFE:
        for each in stretch:
            each.is_confirmed = True
        session.save()
    return report


def _take_back(session: Session, failed: Landed, report: Report) -> None:
    progress, why = session.progress, f"With the whole suite it is {report.verdict}. {report.reason}"
    session.tell(f"  {failed.task.id} needs a person: {why}")
    at = progress.landed.index(failed)
    session.memory.amend(failed.decisions, report.verdict.value)
    for each in progress.landed[at:]:
        session.folder.note(f"- Taken back: {each.task.title}")
    del progress.landed[at:]
    progress.work[failed.task.id] = Work(
        task=failed.task, talk=Talk(subject=""), outcome="needs a person", why=why
    )
    progress.trusts_index = False
    session.save()
    session.checkout.move_to(progress.tip)

"""One task: the model proposes, the verifier judges, and what is SAFE becomes a commit."""

from transforms.campaign import answers, prompts
from transforms.campaign.answers import AddTests, Change, Stop
from transforms.campaign.briefing import briefing
from transforms.campaign.commit_messages import commit_message
from transforms.campaign.conversation import GoOn, Stuck, converse
from transforms.campaign.progress import Landed, Work
from transforms.campaign.proposals import propose, propose_tests
from transforms.campaign.session import Session
from transforms.campaign.tasks import Task
from transforms.errors import Declined
from transforms.planning import Plan
from verifier.errors import VerifyError
from verifier.report.model import Report, Verdict
from verifier.report.printable import printable

_PATTERN = 200  # characters
_AFTER = {
    Verdict.UNSAFE: "Nothing was kept. Give a corrected change in full, against the code as it was.",
    Verdict.UNPROVEN: "Add tests that close these gaps, or give another change against the code as it was.",
}
_AFTER_TESTS = "These tests were not kept. Each must run and pass on the code as it is now."


def do(session: Session, task: Task) -> None:
    progress, earlier = session.progress, session.progress.work.get(task.id)
    talk = session.talk(task.model_dump_json(), earlier and earlier.talk)
    work = progress.work[task.id] = (
        earlier if earlier and earlier.talk is talk else Work(task=task, talk=talk)
    )
    try:
        opening, handle = briefing(session, task), _Worker(session, work).handle
        result = converse(session, talk, prompts.WORKING, opening, answers.WORKING, handle)
    except Stuck as error:
        result = Stop(action="give-up", why=str(error)[:2000])
    if isinstance(result, Landed):
        progress.landed.append(result)
        del progress.work[task.id]
        session.tell(f"  SAFE, as {result.commit[:10]}: {result.reason}")
    else:
        work.outcome = "needs a person" if result.action == "give-up" else "not needed"
        work.why = result.why
        session.tell(f"  {work.outcome}: {work.why}")
    session.save()


class _Worker:
    """The checkout is at the campaign's tip before and after each answer."""

    def __init__(self, session: Session, work: Work) -> None:
        self._session, self._work = session, work
        self._checkout, self._parent = session.checkout, session.progress.tip

    def handle(self, answer: Change | AddTests | Stop) -> Landed | Stop | GoOn:
        if isinstance(answer, Stop):
            return answer.model_copy(update={"why": f"The model says: {answer.why}"})
        if isinstance(answer, AddTests):
            return self._add_tests(answer)
        if self._work.task.kind == "tests":
            raise Declined("This task only adds tests.", "Answer with the action `tests`.")
        return self._change(answer)

    def _add_tests(self, answer: AddTests) -> Landed | GoOn:
        work, tests = self._work, self._work.tests | answer.files
        plan = self._plan_tests(tests)
        report = self._judge(plan, is_whole=True)
        if report.verdict is not Verdict.SAFE:
            raise _refusal(report, "The tests are", _AFTER_TESTS)
        if work.task.kind == "tests":
            return self._land(plan, report, self._parent, None, [])
        work.tests = tests
        self._session.tell(f"  pass on the old code: {', '.join(tests)}")
        return self._change(work.waiting) if work.waiting else GoOn("They pass. Now give the change.")

    def _change(self, change: Change) -> Landed:
        session, work, start = self._session, self._work, self._parent
        # The tests must be in the base, to count as evidence of what the old code did.
        if work.tests:
            start = self._checkout.commit(self._plan_tests(work.tests).edits, start, "Pin the old behaviour")
        try:
            with session.reading() as context:
                proposal = propose(context, change.steps)
            report = self._judge(proposal.plan, is_whole=not session.progress.trusts_index)
            decisions = proposal.decisions(change.pattern[:_PATTERN] or work.task.title, report.verdict.value)
            session.memory.keep(decisions)
            work.waiting = change if report.verdict is Verdict.UNPROVEN else None
            if report.verdict is not Verdict.SAFE:
                raise _refusal(report, "The change is", _AFTER[report.verdict])
        except Declined:
            self._checkout.move_to(self._parent)
            raise
        return self._land(proposal.plan, report, start, change, [each.key for each, _ in decisions])

    def _plan_tests(self, tests: dict[str, str]) -> Plan:
        with self._session.reading() as context:
            return propose_tests(context, tests)

    def _judge(self, plan: Plan, is_whole: bool) -> Report:
        report = self._session.verify(plan.change, is_whole)
        if (report.base_digest, report.head_digest) != (plan.base_digest, plan.head_digest):
            raise VerifyError("The campaign's checkout changed while it was being verified.", "Resume it.")
        return report

    def _land(
        self, plan: Plan, report: Report, start: str, change: Change | None, decisions: list[str]
    ) -> Landed:
        task = self._work.task
        tests = list(self._work.tests) if change else [each.new_path for each in plan.edits if each.new_path]
        message = commit_message(task, change.steps if change else (), tests)
        commit = self._checkout.commit(plan.edits, self._parent, message)
        note = f"- Done: {task.title.rstrip('.')}. {change.note if change else ''}"
        self._session.folder.note(printable(" ".join(note.split())))
        return Landed(
            task=task,
            start=start,
            commit=commit,
            is_confirmed=not (report.selection or report.tests.ruled_out),
            reason=report.reason,
            tests=tests,
            public_names=[f"{proof.path}: {proof.message}" for proof in report.proofs if proof.public],
            refusals=self._work.talk.refusals,
            decisions=decisions,
        )


def _refusal(report: Report, subject: str, then: str) -> Declined:
    return Declined(f"{subject} {report.verdict}. {report.reason}", f"\n{prompts.verdict(report)}\n\n{then}")

"""Applies the mechanical findings in batches, and finds out of a batch that fails which ones to leave."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from transforms import planning
from transforms.audit.model import Audit, Code, Finding
from transforms.audit.survey import survey
from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.planning import Plan
from transforms.upkeep.blame import Left, blame, unprovable_removals
from transforms.writing import landing
from verifier.change.git import git_records
from verifier.change.kinds import Edits
from verifier.change.location import locate
from verifier.errors import VerifyError
from verifier.opening import open_context
from verifier.options import Options, Progress
from verifier.report import model as report
from verifier.wording import count

# What makes the code smaller goes first, so that nothing is tidied only to be removed.
_KINDS = (Code.DEAD_CODE, Code.UNUSED_IMPORT, Code.DUPLICATE, Code.COMPLEX_FUNCTION)
_BATCH = 100
_DECLINED = "declined"


class Mode(Enum):
    SHOW = auto()
    WRITE = auto()
    COMMIT = auto()


@dataclass
class Outcome:
    before: Audit
    after: Audit
    fixed: list[Finding] = field(default_factory=list[Finding])
    left: list[Left] = field(default_factory=list[Left])
    plans: list[Plan] = field(default_factory=list[Plan])  # those written; if none is, the one that would be
    verifications: int = 0


class Fixer:
    """Goes on until an audit of the result has nothing new, so that a second run changes nothing."""

    def __init__(
        self, options: Options, mode: Mode, narrow: Callable[[Audit], Audit], on_safe: Callable[[Plan], None]
    ) -> None:
        self._options, self._mode, self._narrow, self._on_safe = options, mode, narrow, on_safe
        self._unwritten = list[Finding]()  # SAFE, and so part of every later batch, while nothing is written
        self._touched: dict[int, set[str]] = {}  # the files of each finding, by its `id`
        self._top = locate(options.repo).top
        if mode is Mode.COMMIT and not locate(options.repo).is_git:
            raise VerifyError(f"{self._top} is not in a git repository.", "Use --write instead.")
        first = self._audit()
        self.outcome = Outcome(first, first)

    def run(self) -> Outcome:
        outcome, tried = self.outcome, set[object]()
        while fresh := [each for each in _in_order(outcome.after) if each.steps not in tried]:
            tried.update(each.steps for each in fresh[:_BATCH])
            done = len(outcome.fixed)
            self._settle(fresh[:_BATCH])
            if len(outcome.fixed) > done:
                outcome.after = self._audit()
                # What stood in the way of these may be gone now, and finding out runs no test.
                tried -= {each.finding.steps for each in outcome.left if not each.took_a_run}
                outcome.left = [each for each in outcome.left if each.took_a_run]
        now = {each.steps: each for each in outcome.after.findings}  # with the lines that they have now
        outcome.left = [
            replace(e, finding=now[e.finding.steps]) for e in outcome.left if e.finding.steps in now
        ]
        return outcome

    @contextmanager
    def _draft(self) -> Generator[Draft]:
        with open_context(Edits({}), self._options) as context:
            yield planning.drafted(context, [step for each in self._unwritten for step in each.steps])

    def _audit(self) -> Audit:
        with self._draft() as draft:
            return self._narrow(survey(draft.context, draft.result()))

    def _settle(self, batch: Sequence[Finding]) -> None:
        if not (batch := self._possible(batch)):
            return None
        try:
            plan = planning.plan([s for e in (*self._unwritten, *batch) for s in e.steps], self._options)
        except Declined as error:
            return self._split(batch, _DECLINED, error.cause, error.remedy)
        if hopeless := unprovable_removals(batch, plan, self._options):
            return self._go_on_without(hopeless, batch)
        self.outcome.verifications += 1
        label = f"Trying {count(len(batch), 'finding')}: "

        def on_progress(progress: Progress) -> None:
            self._options.on_progress(replace(progress, step=label + progress.step))

        verified = planning.judge(plan, replace(self._options, on_progress=on_progress))
        if verified.verdict is report.Verdict.SAFE:
            return self._accept(batch, plan, verified)
        faults = [each for each in verified.findings if each.severity is not report.Severity.NOTE]
        if blamed := blame(batch, faults, self._touched):
            return self._go_on_without(blamed, batch)
        why, unlock = (faults[0].message, faults[0].hint) if faults else (verified.reason, "")
        if verified.verdict is report.Verdict.UNPROVEN and not any(each.path for each in faults):
            self.outcome.left += (Left(each, verified.verdict, why, unlock) for each in batch)
            return None  # it is about the whole run, and each half would end the same way
        return self._split(batch, verified.verdict, why, unlock)

    def _go_on_without(self, left: Sequence[Left], batch: Sequence[Finding]) -> None:
        self.outcome.left += left
        self._settle([each for each in batch if all(each is not one.finding for one in left)])

    def _split(self, batch: Sequence[Finding], outcome: str, why: str, unlock: str) -> None:
        if len(batch) == 1:
            self.outcome.left.append(Left(batch[0], outcome, why, unlock, took_a_run=outcome != _DECLINED))
        else:
            self._settle(batch[: len(batch) // 2])
            self._settle(batch[len(batch) // 2 :])

    def _possible(self, batch: Sequence[Finding]) -> list[Finding]:
        """Those that no transform declines. One that another stands in the way of gets a further turn."""
        found, waiting, refusals = list[Finding](), list(batch), list[Left]()
        dirty = self._uncommitted() if self._mode is Mode.COMMIT else set[str]()
        with self._draft() as draft:
            while waiting:
                refusals = [refusal for each in waiting if (refusal := self._try(draft, each, found, dirty))]
                waiting = [each.finding for each in refusals] if len(refusals) < len(waiting) else []
        self.outcome.left += refusals
        return found

    def _uncommitted(self) -> set[str]:
        flags = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return {record[3:] for record in git_records("status", *flags, cwd=self._top)}

    def _try(self, draft: Draft, finding: Finding, taken: list[Finding], dirty: set[str]) -> Left | None:
        before = draft.code
        try:
            with draft.attempt():
                for step in finding.steps:
                    planning.take(draft, step)
                after = draft.code
                paths = {
                    path for path in draft.touched() if after.snapshot[path] != before.snapshot.get(path)
                }
                growth = sum(after.content(p).count(b"\n") - before.content(p).count(b"\n") for p in paths)
                if finding.code is Code.DUPLICATE and growth >= 0:
                    raise Declined("The helper would be no shorter than the copies.", "")
                if paths & dirty:
                    raise Declined(
                        f"The commit would take in your other work in {min(paths & dirty)}.",
                        "Commit or stash that first, or use --write.",
                    )
        except Declined as error:
            return Left(finding, _DECLINED, error.cause, error.remedy, took_a_run=False)
        self._touched[id(finding)] = paths
        taken += [finding] * bool(paths)
        return None

    def _accept(self, batch: Sequence[Finding], plan: Plan, verified: report.Report) -> None:
        if self._mode is Mode.SHOW:
            self._unwritten += batch
            self.outcome.plans = [plan]
            self.outcome.fixed += batch
            return
        if self._mode is Mode.COMMIT:
            landing.require_committable(plan)
        landing.write(plan, verified)
        self.outcome.plans.append(plan)  # before the commit, which a hook may refuse
        self.outcome.fixed += batch
        self._on_safe(plan)
        if self._mode is Mode.COMMIT:
            landing.commit(plan)


def _in_order(audit: Audit) -> list[Finding]:
    """Within each kind, from leaves to roots."""
    ranks = {module.path: rank for rank, module in enumerate(audit.modules)}
    found = (each for each in audit.findings if each.is_mechanical)
    return sorted(found, key=lambda e: (_KINDS.index(e.code), ranks.get(e.path, len(ranks)), -e.gain, e.line))

"""Where a campaign stands. Whatever is not in here yet is done again, to the same result."""

from typing import Literal

from pydantic import BaseModel

from transforms.campaign.answers import Change, Review
from transforms.campaign.files import Versioned
from transforms.campaign.model.endpoints import Endpoint
from transforms.campaign.tasks import Task


class Turn(BaseModel):
    answer: str
    feedback: str
    refusal: str = ""  # in one line; empty if the turn cost no attempt


class Talk(BaseModel):
    subject: str  # under which its replies are recorded
    turns: list[Turn] = []

    @property
    def refusals(self) -> list[str]:
        return [turn.refusal for turn in self.turns if turn.refusal]


class Work(BaseModel):
    """On a task that has no commit."""

    task: Task
    talk: Talk
    tests: dict[str, str] = {}  # that pass on the old code
    waiting: Change | None = None  # UNPROVEN, and tried again when there are more tests
    outcome: Literal["open", "needs a person", "not needed"] = "open"
    why: str = ""


class Landed(BaseModel):
    task: Task
    start: str  # what the change was verified against: the parent, with the task's new tests
    commit: str
    is_confirmed: bool  # by the whole suite
    reason: str
    tests: list[str]
    public_names: list[str]
    refusals: list[str]
    decisions: list[str]


class Progress(Versioned, BaseModel):
    goal: str  # empty for the audit's top findings
    base: str
    project: str
    branch: str
    python: str | None = None
    test_cmd: str | None = None
    sandbox: bool | None = None  # None for wherever it works
    endpoint: Endpoint | None = None
    approved: list[str] = []  # the URLs that may be sent source
    retries: int = 0
    trusts_index: bool = True
    talks: dict[str, Talk] = {}  # the plan's and the review's
    work: dict[str, Work] = {}
    landed: list[Landed] = []
    written: str = ""  # where the branch was put
    review: Review | None = None

    @property
    def tip(self) -> str:
        return self.landed[-1].commit if self.landed else self.base

    def standing(self, tasks: tuple[Task, ...]) -> dict[str, tuple[str, str]]:
        """Each task's state and the reason for it, by id. A task that was edited starts afresh."""
        found = {each.task.id: ("done", "") for each in self.landed}
        for task in (each for each in tasks if each.id not in found):
            work = self.work.get(task.id)
            if work and work.task == task and work.outcome != "open":
                found[task.id] = work.outcome, work.why
            elif missing := [name for name in task.needs if found[name][0] in ("needs a person", "skipped")]:
                found[task.id] = "skipped", f"It needs `{missing[0]}`."
            else:
                found[task.id] = "open", ""
        return found

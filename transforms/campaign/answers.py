"""All that a model can say. Its schema is made from these types."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from transforms.campaign.tasks import Tasks
from transforms.specs import Address, AnySpec, Imports, ModuleName, Spec

LOOK_UPS = 8  # in one answer
Remark = Annotated[str, Field(max_length=2000)]
Note = Annotated[Remark, Field(description="What later tasks should know, if anything.")]


class RewriteDefinition(Spec):
    """Put source in the place of a function, method or class. It may define helpers too."""

    op: Literal["rewrite-definition"] = "rewrite-definition"
    target: Address
    source: str
    imports: Imports = ()


class RewriteModule(Spec):
    """Give a new or existing module this whole source."""

    op: Literal["rewrite-module"] = "rewrite-module"
    target: ModuleName
    source: str


AnyStep = AnySpec | RewriteDefinition | RewriteModule
Steps = Annotated[tuple[Annotated[AnyStep, Field(discriminator="op")], ...], Field(max_length=30)]


class LookUp(Spec):
    kind: Literal["read", "outline", "search", "impact"] = Field(
        description="read: a definition, a file or file:line-line. outline: a module's or a folder's"
        " contents. search: the lines with this very text. impact: a name's callers and tests."
    )
    target: str = Field(min_length=1, max_length=300)


class Look(Spec):
    """Read more of the project first."""

    action: Literal["look"]
    at: tuple[LookUp, ...] = Field(min_length=1, max_length=LOOK_UPS)


class Change(Spec):
    """Do the task. Each step sees the result of those before it."""

    action: Literal["change"]
    steps: Steps = Field(min_length=1)
    pattern: Remark = Field(default="", description="The general problem, in a few words.")
    note: Note = ""


class AddTests(Spec):
    """Add tests that pass on the code as it is now."""

    action: Literal["tests"]
    files: dict[str, str] = Field(min_length=1, max_length=10, description="New test_*.py paths, to source.")


class Stop(Spec):
    """End the task with no change: it takes a person, or the code is that way already."""

    action: Literal["give-up", "not-needed"]
    why: Remark


class Outline(Spec):
    """The plan."""

    action: Literal["plan"]
    analysis: str = Field(max_length=20_000, description="What is wrong, and the design to aim for.")
    tasks: Tasks = Field(max_length=100)


class Review(Spec):
    action: Literal["review"]
    goal_met: Literal["yes", "partly", "no"]
    why: Remark
    remaining: tuple[Remark, ...] = Field(default=(), max_length=20)


WorkAnswer = Look | Change | AddTests | Stop
PLANNING = TypeAdapter[Look | Outline](Annotated[Look | Outline, Field(discriminator="action")])
WORKING = TypeAdapter[WorkAnswer](Annotated[WorkAnswer, Field(discriminator="action")])
REVIEWING = TypeAdapter[Look | Review](Annotated[Look | Review, Field(discriminator="action")])

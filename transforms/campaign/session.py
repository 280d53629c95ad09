"""What every part of a running campaign works with."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

from transforms.campaign import files
from transforms.campaign.checkout import Checkout
from transforms.campaign.folder import Folder
from transforms.campaign.model.recording import Bounds, Model
from transforms.campaign.progress import Progress, Talk
from transforms.memory.recall import Memory
from verifier.change.kinds import Change, Edits
from verifier.context import Context
from verifier.engine import verify
from verifier.opening import open_context
from verifier.options import Options
from verifier.options import Progress as Activity
from verifier.report.model import Report


@dataclass(frozen=True)
class Session:
    folder: Folder
    progress: Progress
    checkout: Checkout
    options: Options  # for the checkout
    model: Model
    memory: Memory
    bounds: Bounds
    tell: Callable[[str], None]
    watching: Callable[[], AbstractContextManager[Callable[[Activity], None]]]  # a long step

    def verify(self, change: Change, is_whole: bool) -> Report:
        with self.watching() as listener:
            return verify(change, replace(self.options, refactor=True, full=is_whole, on_progress=listener))

    def save(self) -> None:
        files.save(self.folder.progress, self.progress)

    @contextmanager
    def reading(self) -> Generator[Context]:
        """For what runs none of the checkout's code. Paths start at its top, as those of findings do."""
        with open_context(Edits({}), replace(self.options, sandbox=False)) as context:
            yield replace(context, options=replace(context.options, repo=self.checkout.top))

    def talk(self, about: str, earlier: Talk | None) -> Talk:
        """The earlier one goes on, unless the question or the tree is another now."""
        tree = self.checkout.git("rev-parse", f"{self.progress.tip}^{{tree}}")
        subject = f"{about} on {tree}, try {self.progress.retries + 1}"
        return earlier if earlier and earlier.subject == subject else Talk(subject=subject)

"""Starts a campaign, sets up a run of it, and clears away what it no longer needs."""

import posixpath
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from transforms.campaign import branches, files
from transforms.campaign.checkout import Checkout
from transforms.campaign.folder import Folder
from transforms.campaign.progress import Progress
from verifier.change.git import git, git_text
from verifier.change.kinds import Edits
from verifier.change.location import Location
from verifier.change.repository import Repository
from verifier.change.snapshot import Mode, Snapshot
from verifier.errors import VerifyError
from verifier.impact.store import Store
from verifier.opening import open_context
from verifier.options import Options
from verifier.shadow.cache import AUDITS, INDEXES
from verifier.shadow.mirror import remove_folder

_RULE_FILES = ("AGENTS.md", "CLAUDE.md")


def begin(location: Location, folder: Folder, goal: str, tell: Callable[[str], None]) -> Progress:
    top = location.top
    if not (base := git_text("rev-parse", "--verify", "--quiet", "HEAD", cwd=top)):
        raise VerifyError(f"{top} has no commit to start from.", "Commit the project first.")
    if git("status", "--porcelain", cwd=top):
        tell("The campaign starts from HEAD. Your uncommitted work is no part of it.")
    files.write(folder.rules, _committed_rules(location, base))
    return Progress(
        goal=goal, base=base, project=location.project, branch=branches.free_name(top, folder.name)
    )


def _committed_rules(location: Location, commit: str) -> str:
    entries = Repository(location.top).tree(commit)
    paths = (posixpath.join(place, name) for place in (location.project, "") for name in _RULE_FILES)
    # One of the two is often a link to the other.
    found = (entries[path] for path in paths if path in entries and entries[path].mode != Mode.LINK)
    return next((entry.read().decode("utf-8-sig", "replace") for entry in found), "")


@contextmanager
def checked_out(
    top: Path, checkout: Checkout, progress: Progress, jobs: int | None, tell: Callable[[str], None]
) -> Generator[Options]:
    """Gives the options that verify changes to the checkout, in the project's own environment."""
    if not all(git_text("var", f"GIT_{role}_IDENT", cwd=top) for role in ("AUTHOR", "COMMITTER")):
        raise VerifyError("git does not know who you are.", "Set user.name and user.email with `git config`.")
    own = Options(repo=top / progress.project, python=progress.python, test_cmd=progress.test_cmd, jobs=jobs)
    python, working = _environment(own)
    if progress.sandbox is not False:
        try:
            _, working = _environment(own := replace(own, python=python, sandbox=True))
        except VerifyError as error:
            if progress.sandbox:
                raise
            own = replace(own, sandbox=False)
            tell(f"There is no sandbox, so code that the model writes will run as you. {error.cause}")
    try:
        checkout.create(progress.tip, working)
        yield replace(own, repo=checkout.top / progress.project, python=python)
    finally:
        checkout.remove()


def clear_away(options: Options, checkout: Checkout) -> None:
    """The index and the shadows of a checkout that has served its purpose."""
    with open_context(Edits({}), replace(options, sandbox=False)) as context:
        for kind in (INDEXES, AUDITS):
            Store(context, kind).discard()
    remove_folder(context.workspace.root.parent)
    checkout.release()


def _environment(options: Options) -> tuple[Path, Snapshot]:
    with open_context(Edits({}), options) as context:
        if not (context.interpreter.has_pytest or options.test_cmd or context.settings.test_cmd):
            raise VerifyError(
                f"{context.interpreter.executable} has no pytest, so no change could be verified.",
                "Name the project's interpreter with --python.",
            )
        return context.interpreter.executable, context.comparison.head

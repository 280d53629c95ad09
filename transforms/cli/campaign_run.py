"""One run of a campaign in a terminal: what the user is asked and told."""

import sys
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial

import click

from transforms.campaign import files, running
from transforms.campaign.checkout import Checkout
from transforms.campaign.folder import Folder
from transforms.campaign.model.endpoints import Endpoint
from transforms.campaign.model.recording import Bounds, Model, Paused
from transforms.campaign.opening import begin, checked_out, clear_away
from transforms.campaign.planner import make_plan
from transforms.campaign.progress import Progress
from transforms.campaign.request import Request
from transforms.campaign.session import Session
from transforms.campaign.status import is_complete, status
from transforms.memory.recall import Memory
from verifier.change.location import Location
from verifier.cli.edge import show
from verifier.cli.terminal import live_progress
from verifier.errors import VerifyError
from verifier.options import Progress as Activity
from verifier.report.printable import printable
from verifier.shadow.credentials import Credentials
from verifier.shadow.mirror import remove_folder

_UNFINISHED = 3
_RESUME = "`safe-refactor campaign --resume`"


def run(location: Location, folder: Folder, request: Request, bounds: Bounds) -> int:
    top = location.top
    with _held(folder):
        if folder.progress.exists():
            progress = files.load(folder.progress, Progress)
            is_over = folder.summary.exists() and is_complete(folder, progress)
            _tell(
                f"{folder.name} is finished. Another --name starts anew."
                if is_over
                else f"Resuming {folder.name}"
            )
        else:
            progress = begin(location, folder, request.goal, _tell)
        request.amend(top, folder, progress)
        folder.tasks()  # a slip in an edited list is told before anything slow
        model = Model(
            request.source(progress), folder.replies, bounds, partial(_sending, folder, progress, request.yes)
        )
        memory, checkout = Memory(folder.home, request.redis_url, _tell), Checkout(top, folder)
        with checked_out(top, checkout, progress, request.jobs, _tell) as options:
            session = Session(
                folder, progress, checkout, options, model, memory, bounds, _tell, live_progress
            )
            session.save()
            try:
                if not (folder.task_list.exists() or request.finish):
                    make_plan(session)
                if request.plan_only:
                    show(f"{status(folder)}\nEdit the tasks if you like. {_RESUME} does them.")
                    return 0
                if not request.finish:
                    running.work_through(session)
            except Paused as bound:
                show(f"{status(folder)}\nPaused. {bound}\n{_RESUME} goes on; --finish writes what is done.")
                return _UNFINISHED
            running.finish(session, top)
            clear_away(options, checkout)
        show(status(folder))
        return 0 if is_complete(folder, progress) else _UNFINISHED


def show_status(folder: Folder) -> int:
    show(status(folder))
    return 0


def discard(location: Location, folder: Folder) -> int:
    with _held(folder):
        checkout = Checkout(location.top, folder)
        checkout.remove()
        checkout.release()
        remove_folder(folder.path)
    show(f"Discarded {folder.name}.")
    return 0


@contextmanager
def _held(folder: Folder) -> Generator[None]:
    try:
        with folder.held():
            yield
    except OSError as error:
        raise VerifyError(f"The campaign cannot go on: {error}.", f"Mend that; {_RESUME} goes on.") from None


@contextmanager
def _sending(folder: Folder, progress: Progress, is_waived: bool, endpoint: Endpoint) -> Generator[None]:
    endpoint.key()  # a missing one is told before the user is asked anything
    if endpoint.url not in progress.approved:
        _tell(f"Source and test output will be sent to {endpoint.model} at {endpoint.url}.")
        if not (endpoint.is_local or is_waived or (sys.stdin.isatty() and click.confirm("Go on?", err=True))):
            raise VerifyError("Nothing was sent.", "Pass --yes to allow it, or use a model on this machine.")
        progress.approved.append(endpoint.url)
        files.save(folder.progress, progress)
    with live_progress() as listener:
        listener(Activity(f"Waiting for {endpoint.model}"))
        yield


def _tell(line: str) -> None:
    show(printable(Credentials().redact(line)), err=True)

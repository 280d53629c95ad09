"""`verify-diff init`."""

import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from verifier.adoption import agents, hooks, workflow
from verifier.adoption.edit import Edit, Rewrite
from verifier.adoption.source import Source, choose_source
from verifier.change.location import Location, locate
from verifier.cli.edge import show, writing
from verifier.cli.flags import repo_flag
from verifier.errors import VerifyError
from verifier.report.printable import printable


@dataclass(frozen=True)
class Picks:
    hook_events: tuple[str, ...]
    workflow: bool
    clients: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.hook_events or self.workflow or self.clients)


@click.command()
@click.option("--hook", is_flag=True, help="Add the commit hook to .pre-commit-config.yaml.")
@click.option("--push-hook", is_flag=True, help="Add the push hook there.")
@click.option("--workflow", "with_workflow", is_flag=True, help="Add a GitHub workflow for pull requests.")
@click.option(
    "--mcp",
    "clients",
    type=click.Choice(list(agents.CLIENTS)),
    multiple=True,
    is_flag=False,
    flag_value="claude",
    help="Add the MCP server for this client; claude if none is named. Repeatable.",
)
@click.option(
    "--source", metavar="URL", help="verify-diff's git URL.  [default: where it was installed from]"
)
@click.option("--rev", metavar="REV", help="The tag or commit of it to use.")
@click.option("--dry-run", is_flag=True, help="Show the edits and write nothing.")
@repo_flag
def command(
    hook: bool,
    push_hook: bool,
    with_workflow: bool,
    clients: tuple[str, ...],
    source: str | None,
    rev: str | None,
    dry_run: bool,
    repo: Path,
) -> None:
    """Add the hook, the GitHub workflow or the MCP entry. With none named, asks.

    Shows each edit, keeps the rest of each file as it is, and leaves alone what is there already.
    """
    location = locate(repo)
    flagged = Picks(_events(hook, push_hook), with_workflow, clients)
    picks = flagged or _ask()
    if (picks.hook_events or picks.workflow) and not location.is_git:
        raise VerifyError(f"{repo} is not in a git repository.", "Run `git init`, or name one with --repo.")
    origin = choose_source(source, rev)
    if not flagged and picks.workflow and not (origin and origin.is_remote):
        origin = choose_source(click.prompt("The git URL of verify-diff, for the workflow"), rev)
    edits = _plan(picks, location, origin)
    for edit in edits:
        show(
            printable(f"{edit.diff()}\n\n" if edit.changes else f"{edit.path} is set up already.", keep="\n")
        )
    edits = [edit for edit in edits if edit.changes]
    if edits and not dry_run and (flagged or click.confirm("Write these edits?", default=True)):
        for edit in edits:
            with writing(location.top / edit.path):
                (location.top / edit.path).write_bytes(edit.new.encode())
        show("\n".join([f"Wrote {', '.join(edit.path for edit in edits)}.", *_next_steps(picks)]))
    else:
        show("Nothing was written.")


def _events(commit: bool, push: bool) -> tuple[str, ...]:
    return ("commit",) * commit + ("push",) * push


def _ask() -> Picks:
    if not sys.stdin or not sys.stdin.isatty():
        raise VerifyError(
            "Nothing was picked, and there is no terminal to ask on.",
            "Pass --hook, --push-hook, --workflow or --mcp.",
        )
    commit = click.confirm("Judge each commit, with pre-commit?", default=True)
    push = click.confirm("Judge each push, with pre-commit?", default=not commit)
    pull_requests = click.confirm("Judge pull requests, with a GitHub workflow?", default=True)
    choices = click.Choice([*agents.CLIENTS, "none"])
    client: str = click.prompt("Serve verdicts to a coding agent?", type=choices, default="none")
    return Picks(_events(commit, push), pull_requests, () if client == "none" else (client,))


def _plan(picks: Picks, location: Location, source: Source | None) -> list[Edit]:
    """Every edit is worked out before any is written, so a refusal leaves all files alone."""
    root, project = location.top, location.project
    rewrites: defaultdict[str, list[Rewrite]] = defaultdict(list)
    for event in picks.hook_events:
        rewrites[hooks.PATH].append(partial(hooks.with_hook, event=event, source=source, project=project))
    if picks.workflow:
        rewrite = partial(workflow.with_workflow, source=source, root=root, project=project)
        rewrites[workflow.path(root)].append(rewrite)
    for client in map(agents.CLIENTS.__getitem__, picks.clients):
        rewrites[client.path].append(partial(agents.with_server, client=client, project=project))
    return [Edit.planned(root, path, steps) for path, steps in rewrites.items()]


def _next_steps(picks: Picks) -> list[str]:
    install = " ".join(f"--hook-type pre-{event}" for event in picks.hook_events)
    steps = (
        (picks.hook_events, f"Run `pre-commit install {install}`, and stage {hooks.PATH}."),
        (picks.workflow, "Check the workflow's install step, which is a guess, then commit it."),
        (picks.clients, "Restart the agent and approve the verify-diff server."),
    )
    return [f"Next: {step}" for picked, step in steps if picked]

"""`safe-refactor campaign`: its options."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from verifier.cli.flags import jobs_flag, repo_flag
from verifier.errors import VerifyError
lazy from transforms.campaign import files
lazy from transforms.campaign.model.recording import Bounds
lazy from transforms.campaign.request import Request
lazy from transforms.cli import campaign_run
lazy from transforms.memory.home import home_of
lazy from verifier.change.location import locate

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_POSITIVE = click.IntRange(min=1)


def _bound(flag: str, default: int | None, told: str) -> Any:
    return click.option(flag, metavar="N", type=_POSITIVE, default=default, show_default=True, help=told)


@click.command(
    short_help="From a goal in words to a branch of verified commits.",
    epilog="Exit status: 0 all done or planned, 2 an error, 3 paused or some tasks not done.",
)
@click.argument("goal", default="")
@click.option("--goal-file", metavar="FILE", type=_FILE, help="Read the goal from a file.")
@click.option("--rules", metavar="FILE", type=_FILE, help="The project's rules.  [default: its AGENTS.md]")
@click.option("--name", metavar="NAME", help="The campaign's.  [default: from the goal]")
@click.option("--branch", metavar="NAME", help="The new branch.  [default: campaign/NAME]")
@click.option("--plan-only", is_flag=True, help="Stop after planning, so that you can edit the tasks.")
@click.option("--resume", is_flag=True, help="Go on with the latest campaign, or that of --name.")
@click.option("--retry", is_flag=True, help="Resume, and try afresh what is not done.")
@click.option("--finish", is_flag=True, help="Write the branch with the tasks that are done.")
@click.option("--status", is_flag=True, help="Show where it stands.")
@click.option("--discard", is_flag=True, help="Delete its files and unwritten commits. A branch stays.")
@click.option("--model", metavar="[PROVIDER:]NAME", help="anthropic:NAME, or openai:NAME for the like.")
@click.option("--base-url", metavar="URL", help="The model's server, such as http://localhost:11434/v1.")
@click.option("--yes", is_flag=True, help="Send source to another machine without asking first.")
@click.option(
    "--replay",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Ask no model: use the replies in another campaign's folder.",
)
@click.option(
    "--redis-url", metavar="URL", envvar="SAFE_REFACTOR_REDIS_URL", show_envvar=True, help="Share decisions."
)
@_bound("--max-attempts", 5, "Refused answers for one task.")
@_bound("--max-iterations", None, "Requests to the model in this run.")
@_bound("--max-tokens", 1_000_000, "Tokens for the whole campaign.")
@_bound("--max-answer-tokens", 16_000, "Tokens for one answer.")
@repo_flag
@click.option("--python", metavar="PATH", help="The interpreter that runs the project's tests.")
@click.option("--test-cmd", metavar="CMD", help="The command that runs them.  [default: pytest]")
@click.option("--sandbox/--no-sandbox", default=None, help="Run under bubblewrap.  [default: if it works]")
@click.option("--full", is_flag=True, help="Run the whole suite at every step, with no index.")
@jobs_flag
def campaign(goal: str, goal_file: Path | None, repo: Path, status: bool, discard: bool, **flags: Any) -> int:
    """Have a model propose refactorings towards GOAL, and commit the SAFE ones to a new branch.

    With no goal, the audit's top findings are the goal. The same command again resumes it.
    """
    actions = {
        "--status": status,
        "--discard": discard,
        "--plan-only": flags["plan_only"],
        "--finish": flags["finish"],
    }
    if len(chosen := [flag for flag, is_given in actions.items() if is_given]) > 1:
        raise click.UsageError(f"{' and '.join(chosen)} cannot go together.")
    if goal and goal_file:
        raise click.UsageError("Give the goal as an argument or in a file, not both.")
    goal = (files.read(goal_file) if goal_file else goal).strip().encode(errors="replace").decode()
    if goal_file and not goal:
        raise VerifyError(f"{goal_file} is empty.", "Write the goal there.")
    if discard and not (goal or flags["name"]):
        raise click.UsageError("--discard needs the campaign's --name or its goal.")
    location = locate(repo)
    if not (home := location.is_git and home_of(location.top)):
        raise VerifyError(f"{location.top} is not in a git repository.", "A campaign ends in a branch.")

    bounds = Bounds(
        *(flags.pop(f"max_{each}") for each in ("attempts", "iterations", "tokens", "answer_tokens"))
    )
    flags["resume"] |= status or discard or flags["retry"] or flags["finish"]
    request = Request(goal=goal, **flags)
    folder = request.folder(home)
    if status:
        return campaign_run.show_status(folder)
    if discard:
        return campaign_run.discard(location, folder)
    if (request.redis_url or not request.replay) and not all(
        map(find_spec, ("anthropic", "openai", "redis"))
    ):
        raise VerifyError(
            "Campaigns need the `campaign` extra.",
            "In verify-diff's checkout, run `pip install '.[campaign]'`.",
        )
    return campaign_run.run(location, folder, request, bounds)

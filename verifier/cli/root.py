"""`verify-diff` itself, and the table of its sub-commands."""

from importlib import import_module
from typing import Any

import click
from click.core import ParameterSource

from verifier.cli.flags import change_flags, project_flags, verdict_flags
from verifier.errors import VerifyError
lazy from verifier.cli.changes import pop_change
lazy from verifier.cli.judge import Request

# Name: (module with a `command`, summary). One without a summary is hidden.
SUBCOMMANDS = {
    "clean": ("verifier.cli.clean", "Empty the cache, apart from what a run is using."),
    "doctor": ("verifier.cli.doctor", "Show what was found of the project, and how to mend it."),
    "explain": ("verifier.cli.explain", "Say what a finding code means and what to do."),
    "hook": ("verifier.cli.hook", "Judge a commit or a push, as a git hook."),
    "index": ("verifier.cli.index", "Record what each test needs, so that later runs are short."),
    "init": ("verifier.cli.init", "Add the hook, the GitHub workflow or the MCP entry."),
    "mcp": ("verifier.mcp_server.command", "Serve verdicts to coding agents over stdio."),
    "merge": ("verifier.cli.merge", "Judge a change by the evidence of its shards."),
    "schema": ("verifier.cli.schema", "Print the JSON Schema of --json."),
    "action": ("verifier.action.command", ""),
}


class LazyGroup(click.Group):
    """Imports a sub-command only to run it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, (_, summary) in SUBCOMMANDS.items() if summary]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(SUBCOMMANDS[cmd_name][0]).command if cmd_name in SUBCOMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, SUBCOMMANDS[name][1]) for name in self.list_commands(ctx)])


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 SAFE or UNPROVEN, 1 UNSAFE, 2 no verdict, 3 UNPROVEN with --fail-on unproven.",
)
@change_flags
@project_flags
@verdict_flags
@click.option("--shard", metavar="I/N", help="Run one part of the suite, and print its evidence for `merge`.")
@click.version_option(package_name="verify-diff", message="%(prog)s %(version)s")
@click.pass_context
def command(ctx: click.Context, shard: str | None, **flags: Any) -> None:
    """Say whether a change to a Python project is SAFE, UNSAFE or UNPROVEN.

    With no options, judges the uncommitted work, untracked files included, against HEAD.
    """
    if ctx.invoked_subcommand:
        _refuse_misplaced_options(ctx)
        return

    change, request = pop_change(flags), Request.from_flags(**flags)
    ctx.exit(request.judge(change) if shard is None else request.run_shard(change, shard))


def _refuse_misplaced_options(ctx: click.Context) -> None:
    for param in ctx.command.params:
        if ctx.get_parameter_source(param.name or "") is ParameterSource.COMMANDLINE:
            raise VerifyError(
                f"{param.opts[0]} comes before `{ctx.invoked_subcommand}`, where it would have no effect.",
                f"Put options after the command. See `{ctx.command_path} {ctx.invoked_subcommand} --help`.",
            )

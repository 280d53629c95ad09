"""`verify-diff` itself, and the table of its sub-commands."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from verifier.change.kinds import Change, Patch, Range, Staged, Uncommitted
from verifier.cli.flags import project_flags, verdict_flags
from verifier.errors import VerifyError

# Name: (module with a `command`, summary). One without a summary is hidden.
SUBCOMMANDS = {
    "doctor": ("verifier.cli.doctor", "Show what was found of the project, and how to mend it."),
    "explain": ("verifier.cli.explain", "Say what a finding code means and what to do."),
    "hook": ("verifier.cli.hook", "Judge a commit or a push, as a git hook."),
    "init": ("verifier.cli.init", "Add the hook, the GitHub workflow or the MCP entry."),
    "mcp": ("verifier.mcp_server.command", "Serve verdicts to coding agents over stdio."),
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
@click.option("--staged", is_flag=True, help="Judge what is staged, against HEAD.")
@click.option("--base", metavar="REV", help="Judge a branch against its merge base with REV.")
@click.option("--head", metavar="REV", help="The branch for --base.  [default: HEAD]")
@click.option(
    "--diff",
    metavar="FILE|-",
    type=click.Path(allow_dash=True, readable=False),
    help="Judge a patch, applied to a copy of the working tree.",
)
@project_flags
@verdict_flags
@click.version_option(package_name="verify-diff", message="%(prog)s %(version)s")
@click.pass_context
def command(
    ctx: click.Context, staged: bool, base: str | None, head: str | None, diff: str | None, **flags: Any
) -> None:
    """Say whether a change to a Python project is SAFE, UNSAFE or UNPROVEN.

    With no options, judges the uncommitted work, untracked files included, against HEAD.
    """
    if ctx.invoked_subcommand:
        _refuse_misplaced_options(ctx)
        return
    from verifier.cli.judge import Request

    request = Request.from_flags(**flags)
    ctx.exit(request.judge(_change(staged, base, head, diff)))


def _refuse_misplaced_options(ctx: click.Context) -> None:
    for param in ctx.command.params:
        if ctx.get_parameter_source(param.name or "") is ParameterSource.COMMANDLINE:
            raise VerifyError(
                f"{param.opts[0]} comes before `{ctx.invoked_subcommand}`, where it would have no effect.",
                f"Put options after the command. See `{ctx.command_path} {ctx.invoked_subcommand} --help`.",
            )


def _change(staged: bool, base: str | None, head: str | None, diff: str | None) -> Change:
    chosen = {"--staged": staged, "--base": base is not None, "--diff": diff is not None}
    if sum(chosen.values()) > 1:
        names = " and ".join(name for name, given in chosen.items() if given)
        raise VerifyError(f"{names} each name a change to judge.", "Give only one of them.")
    if "" in (base, head):
        raise VerifyError("--base or --head is empty.", "Give a branch, a tag or a commit.")
    if base is not None:
        return Range(base, head or "HEAD")
    if head is not None:
        raise VerifyError("--head needs --base.", "Name what it branched from, such as `--base main`.")
    if diff is not None:
        return Patch(_read_patch(diff))
    return Staged() if staged else Uncommitted()


def _read_patch(name: str) -> bytes:
    remedy = "Name a patch file, or pipe one in: `cat fix.patch | verify-diff --diff -`."
    if name == "-":
        if not sys.stdin or sys.stdin.isatty():
            raise VerifyError("Nothing is piped to `--diff -`.", remedy)
        return sys.stdin.buffer.read()
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise VerifyError(f"Cannot read the patch {name!r}: {error.strerror}.", remedy) from None

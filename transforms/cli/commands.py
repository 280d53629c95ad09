"""`safe-refactor` itself: one sub-command for each kind of spec, and `run`, `undo` and `mcp`."""

from pathlib import Path
from typing import IO, Any, get_args, get_origin

import click
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from transforms.cli.outcome import carry_out, outcome_flags
from transforms.specs import ARGUMENTS, AnySpec, Spec, flag_of
from verifier.cli.edge import show
from verifier.cli.flags import interpreter_flags, repo_flag
from verifier.errors import VerifyError
from verifier.report.printable import printable
lazy from transforms.mcp_server.serving import serve
lazy from transforms.plan_files import LARGEST, complaint, read_plan
lazy from transforms.writing import journal
lazy from verifier.change.location import locate
lazy from verifier.options import Options


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 SAFE or printed, 1 UNSAFE, 2 declined or no verdict, 3 UNPROVEN.",
)
@click.version_option(package_name="verify-diff", message="%(prog)s %(version)s")
def command() -> None:
    """Refactor a Python project. Only a change that the whole test suite shows to be SAFE is written."""


def _parameter(name: str, field: FieldInfo) -> click.Parameter:
    kind, flag = get_origin(field.annotation), flag_of(name)
    if name == "source":
        return click.Argument([name], type=click.File("r", "utf-8-sig"), metavar="FILE|-")
    if name in ARGUMENTS:
        return click.Argument([name], nargs=-1 if kind is tuple else 1, required=True)
    if field.annotation is bool:
        return click.Option([flag, name], is_flag=True, help=field.description)
    if kind in (tuple, dict):
        metavar = "KEY=VALUE" if kind is dict else "TEXT"
        return click.Option(
            [flag, name], multiple=True, metavar=metavar, help=f"{field.description} Repeatable."
        )
    choices = click.Choice(get_args(field.annotation)) if kind else None
    return click.Option(
        [flag, name], type=choices, default=field.default, show_default=True, help=field.description
    )


def _value(name: str, field: FieldInfo, given: Any) -> Any:
    if name == "source":
        try:
            return given.read()
        except UnicodeError:
            raise VerifyError(f"{given.name} is not UTF-8.", "Save it as UTF-8.") from None
    if get_origin(field.annotation) is dict:
        if malformed := [each for each in given if "=" not in each]:
            raise click.UsageError(f"{malformed[0]!r} is not of the form KEY=VALUE.")
        pairs = dict(each.split("=", 1) for each in given)
        return {key: value.split(",") for key, value in pairs.items()} if name == "into" else pairs
    return (
        [word for each in given for word in each.split(",")]
        if name in ("order", "remove", "parameters")
        else given
    )


def _transform(spec: type[Spec]) -> click.Command:
    fields = {name: field for name, field in spec.model_fields.items() if name != "op"}

    def run(**flags: Any) -> int:
        try:
            step: Any = spec(**{name: _value(name, field, flags.pop(name)) for name, field in fields.items()})
        except ValidationError as error:
            raise click.UsageError(complaint(error)) from None
        return carry_out([step], **flags)

    told = "\n".join(
        f"{n.upper()}: {f.description}" for n, f in fields.items() if n in ARGUMENTS and f.description
    )
    own = [_parameter(*each) for each in fields.items()]
    name = spec.model_fields["op"].default
    return click.command(name, params=own, help=f"{spec.__doc__}\n\n\b\n{told}", short_help=spec.__doc__)(
        outcome_flags(run)
    )


for _spec in get_args(AnySpec):
    command.add_command(_transform(_spec))


@command.command()
@click.argument("plan", type=click.File("rb"))
@outcome_flags
def run(plan: IO[bytes], **flags: Any) -> int:
    """Do the steps of a YAML plan as one change."""

    return carry_out(read_plan(plan.read(LARGEST + 1), plan.name), **flags)


@command.command()
@repo_flag
def undo(repo: Path) -> None:
    """Take back the last write, unless that would lose later edits."""

    with journal.opened(locate(repo).top) as records:
        told = records.recover() or [f"Undid `{records.undo().title}`."]
    show(printable("\n".join(told), keep="\n"))


@command.command()
@repo_flag
@interpreter_flags
@click.option("--no-approval", is_flag=True, help="Write a SAFE plan without asking the user.")
def mcp(repo: Path, no_approval: bool, **flags: Any) -> None:
    """Serve navigation, refactorings and verdicts to coding agents, over stdio."""

    serve(Options(repo=repo, **flags), asks=not no_approval)

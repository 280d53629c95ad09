"""What a verification would find of the project's set-up, and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.change.git import git
from verifier.change.kinds import Edits, Uncommitted
from verifier.change.location import locate
from verifier.context import Context
from verifier.errors import VerifyError
from verifier.opening import open_context
from verifier.options import Options
from verifier.settings import load_settings
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite

_OLDEST_PYTEST = 7
_ASK_PYTEST = "from importlib.metadata import version; print(version('pytest'))"
_NAME_THE_INTERPRETER = "or name another interpreter with --python."


@dataclass(frozen=True)
class Fact:
    topic: str
    found: str
    advice: str = ""
    broken: bool = False  # stands in the way of a sound verdict


def diagnose(options: Options) -> Iterator[Fact]:
    """Stops at a problem that nothing further can be learnt behind."""
    try:
        yield Fact("git", git("--version", cwd=options.repo).decode().strip().removeprefix("git version "))
        location = locate(options.repo)
        advice = "" if location.is_git else "This is no git repository, so only --diff works here."
        yield Fact("project", str(location.top / location.project), advice)
        with open_context(Uncommitted() if location.is_git else Edits({}), options) as context:
            yield from _facts(context)
    except VerifyError as error:
        yield Fact("set-up", error.cause, error.remedy, broken=True)


def _facts(context: Context) -> Iterator[Fact]:
    interpreter, suite = context.interpreter, context.shared(Suite)
    version = ".".join(map(str, interpreter.version))
    yield Fact(
        "interpreter", f"{interpreter.executable}, Python {version}\nchosen by: {interpreter.found_by}"
    )
    yield (pytest := _pytest(context, required=not suite.command))
    yield Fact("test command", suite.command or "python -m pytest")
    yield _settings(context)
    yield Fact("import paths", ", ".join(root or "." for root in interpreter.import_roots))
    yield Fact("redirected", "\n".join(_redirections(context)) or "nothing else needs to be")
    withheld = context.credentials.withheld
    advice = "If tests need one of these, name it under `pass-env` in [tool.verify-diff]." if withheld else ""
    yield Fact("withheld", ", ".join(withheld) or "no variables", advice)
    yield Fact("shadow", str(context.workspace.root))
    if not pytest.broken:
        yield _collection(suite.run(context.comparison.head, Plan(collect_only=True)), suite)


def _pytest(context: Context, required: bool) -> Fact:
    python = context.interpreter.executable
    answer = context.processes.run([python, "-B", "-c", _ASK_PYTEST], context.workspace.scratch, timeout=60)
    version = answer.tail(1) if answer.status == 0 else ""
    major = version.partition(".")[0]
    if context.interpreter.has_pytest and not (major.isdecimal() and int(major) < _OLDEST_PYTEST):
        return Fact("pytest", version or "importable, of unknown version")
    advice = f"Install pytest {_OLDEST_PYTEST} or later for {python}, {_NAME_THE_INTERPRETER}"
    return Fact("pytest", version or "not installed", advice if required else "", broken=required)


def _settings(context: Context) -> Fact:
    checks = "".join(f"\ncheck: {command}" for command in context.settings.checks)
    edited = load_settings(context.comparison.head, context.project) != context.settings
    advice = "Your edits to [tool.verify-diff] take effect once they are committed." if edited else ""
    return Fact("settings", f"a test may take {context.settings.timeout:g} s{checks}", advice)


def _redirections(context: Context) -> Iterator[str]:
    interpreter = context.interpreter
    for name, path in interpreter.packages.items():
        yield f"`{name}` from {interpreter.copies.get(name, 'its editable install')} to {path} in the shadow"
    for checkout in interpreter.checkouts.keys() - {context.workspace.original}:
        yield f"imports from {checkout} to the shadow"


def _collection(run: Run, suite: Suite) -> Fact:
    failures = [
        (name, result.failure.text if result.failure else "") for name, result in run.failures.items()
    ]
    mend = f"Mend that, install what the tests need, {_NAME_THE_INTERPRETER}"
    if not run.started and suite.command and run.finished.status == 0:
        advice = "It is judged by its exit status alone. Run the tests with pytest to reach SAFE."
        return Fact("suite", "the test command passes, but starts no pytest", advice)
    if failures:
        name, text = failures[0]
        return Fact(
            "suite", f"{len(failures)} not collected, the first being {name}\n{text}", mend, broken=True
        )
    if run.broken or not run.sessions:
        said = run.broken.text if run.broken else run.finished.tail()
        return Fact("suite", f"cannot start\n{said}", mend, broken=True)
    if run.elsewhere:
        advice = "Remove whatever puts that place on the import path, such as a sys.path edit."
        return Fact("suite", f"loads {min(run.elsewhere)} from outside the shadow", advice, broken=True)
    advice = "" if run.collected else "Without tests, a change to behaviour is UNPROVEN at best."
    return Fact("suite", f"{len(run.collected)} collected", advice)

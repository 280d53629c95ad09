"""Real projects, each a git repository made from its source distribution. Prepared once, then reused."""

import json
import os
import shutil
import signal
import sqlite3
import sys
import time
from collections.abc import Container, Generator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any

from verifier.layout import is_test_path

GATE = Path(sys.executable).with_name("verify-diff")
KILLED = -signal.SIGKILL
PYTEST = "pytest==9.2.0"
PEERS = ("coverage==7.19.0", "pytest-cov==7.1.0", "diff-cover==12.1.4", "pytest-testmon==2.4.2")
IGNORED = "__pycache__/\n*.egg-info/\n.pytest_cache/\n.coverage*\n.testmondata*\n"


@dataclass(frozen=True)
class Recipe:
    version: str
    package: str  # the folder of the code under test
    needs: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # written into the base commit


# With the doctests, as its tox.ini runs it.
_BOLTONS = """\
[pytest]
testpaths = boltons tests
addopts = --doctest-modules
doctest_optionflags = ALLOW_UNICODE ELLIPSIS IGNORE_EXCEPTION_DETAIL NORMALIZE_WHITESPACE
"""
QUICK = {
    "click": Recipe("8.5.1", "src/click"),
    "marshmallow": Recipe("4.4.0", "src/marshmallow", ("simplejson", "tzdata")),
    "sqlparse": Recipe("0.6.1", "sqlparse"),
    "jinja2": Recipe("3.1.6", "src/jinja2", ("trio",)),
    "boltons": Recipe("26.2.0", "boltons", files={"pytest.ini": _BOLTONS}),
}
SLOW = {
    "more-itertools": Recipe("11.2.1", "more_itertools"),
    "packaging": Recipe("26.4", "src/packaging", ("hypothesis", "pretend", "tomli_w")),
    "networkx": Recipe("3.7", "networkx"),
}
_ONE_TEST = """\
from django.utils.text import slugify


def test_slugify():
    assert slugify("A b") == "a-b"
"""
HUGE = {
    "django": Recipe(
        "6.1.4",
        "django",
        files={"pytest.ini": "[pytest]\ntestpaths = smoke\n", "smoke/test_smoke.py": _ONE_TEST},
    )
}
RECIPES = QUICK | SLOW | HUGE
BEYOND_TESTMON = ("jinja2",)  # it crashes on the code of a template, whose file name has no extension


@dataclass(frozen=True)
class Outcome:
    seconds: float
    status: int
    output: str
    errors: str


def run(
    *argv: str | Path, cwd: Path, allow: Container[int] = (0,), timeout: float | None = None, **variables: str
) -> Outcome:
    started = time.monotonic()
    with Popen(
        argv, cwd=cwd, env=os.environ | variables, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, process_group=0
    ) as child:
        try:
            streams = child.communicate(timeout=timeout)
        except (TimeoutExpired, KeyboardInterrupt) as error:
            os.killpg(child.pid, signal.SIGKILL)
            if isinstance(error, KeyboardInterrupt):
                raise
            streams = child.communicate()
    output, errors = (stream.decode(errors="replace") for stream in streams)
    if child.returncode not in allow:
        sys.exit(f"{' '.join(map(str, argv))} failed in {cwd}:\n{(output + errors)[-4000:]}")
    return Outcome(time.monotonic() - started, child.returncode, output, errors)


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        print(
            "",
            *(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)),
            sep="\n",
        )


class Project:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.recipe, self.home = name, RECIPES[name], folder / name
        self.tree = self.home / name
        self.python = self.home / "plain/bin/python"
        self.peers = self.home / "peers/bin/python"  # apart, so that their plugins slow nothing else
        self.coverage = self.home / "coverage.json"
        self.testmon_base = self.home / "testmon.sqlite"

    def git(self, *arguments: str) -> str:
        author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        return run("git", *author, *arguments, cwd=self.tree).output

    def pytest(self, *arguments: str, python: Path | None = None, **how: Any) -> Outcome:
        return run(python or self.python, "-m", "pytest", "-q", *arguments, cwd=self.tree, **how)

    def testmon(self, **how: Any) -> Outcome:
        return self.pytest("-pno:pytest_cov", "--testmon", python=self.peers, **how)

    def index(self) -> Outcome:
        return run(GATE, "index", "--python", self.python, cwd=self.tree)

    def files(self) -> list[str]:
        """Of the package and the tests."""
        paths = self.git("ls-files", "-z").split("\0")
        return [path for path in paths if is_test_path(path) or path.startswith(f"{self.recipe.package}/")]

    def lines_run(self) -> dict[str, set[int]]:
        """By the suite on the base."""
        files = json.loads(self.coverage.read_text())["files"]
        return {path: set(files[path]["executed_lines"]) for path in self.files() if path in files}

    def restore(self) -> None:
        self.git("reset", "-q", "--hard")
        self.git("clean", "-qfd")

    @contextmanager
    def edited(self, files: Mapping[str, bytes]) -> Generator[None]:
        try:
            for path, content in files.items():
                (self.tree / path).write_bytes(content)
            self._drop_bytecode(files)
            yield
        finally:
            self.restore()
            self._drop_bytecode(files)

    def _drop_bytecode(self, files: Mapping[str, bytes]) -> None:
        # Python takes a file of the same size, written in the same second, for unchanged.
        for path in map(self.tree.joinpath, files):
            for cached in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                cached.unlink()


def prepared(name: str, folder: Path, python: str) -> Project:
    project = Project(name, folder)
    stamp, wanted = project.home / "made-from", repr((project.recipe, PYTEST, PEERS, python))
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Preparing {name} in {project.home}", flush=True)
        shutil.rmtree(project.home, ignore_errors=True)
        project.home.mkdir(parents=True)
        _install(project, python)
        stamp.write_text(wanted)
    project.restore()
    if not project.coverage.exists():
        coverage = (project.peers, "-m", "coverage")
        settings = (f"--rcfile={os.devnull}", f"--data-file={project.home / 'coverage.data'}")
        suite = ("--include=./*", "-m", "pytest", "-q")
        run(*coverage, "run", *settings, *suite, cwd=project.tree, COVERAGE_CORE="sysmon")
        run(*coverage, "json", *settings, "--ignore-errors", "-o", project.coverage, cwd=project.tree)
    if not (project.testmon_base.exists() or name in BEYOND_TESTMON):
        project.testmon()
        with closing(sqlite3.connect(project.tree / ".testmondata")) as database:
            database.execute("VACUUM INTO ?", [str(project.testmon_base)])  # with its write-ahead log
    project.restore()
    return project


def _install(project: Project, python: str) -> None:
    home, recipe = project.home, project.recipe
    run(python, "-m", "venv", "peers", cwd=home)
    run(python, "-m", "venv", "--without-pip", "plain", cwd=home)
    pip, release = (project.peers, "-m", "pip"), f"{project.name}=={recipe.version}"
    run(*pip, "download", "--no-deps", "--no-binary", project.name, release, cwd=home)
    project.tree.mkdir()
    run("tar", "xf", *home.glob("*.tar.gz"), "--strip-components=1", "--no-same-owner", cwd=project.tree)
    for path, text in recipe.files.items():
        (project.tree / path).parent.mkdir(exist_ok=True)
        (project.tree / path).write_text(text)
    project.git("init", "-q")
    (project.tree / ".git/info").mkdir(exist_ok=True)
    (project.tree / ".git/info/exclude").write_text(IGNORED)
    for target, extra in ((project.python, ()), (project.peers, PEERS)):
        run(*pip, "--python", target, "install", "-e", project.tree, PYTEST, *recipe.needs, *extra, cwd=home)
    project.git("add", "--all")
    project.git("commit", "-qm", release)

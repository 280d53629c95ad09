"""Times the gate and its peers on the same changes, against the plain suite in the same run."""

import itertools
import json
import os
import shutil
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from ci.benchmark.edits import LARGE, Drawer, Edit
from ci.benchmark.projects import GATE, HUGE, Outcome, Project, run, table
from verifier import Edits, Options, verify

CONTENDERS = ("cov", "testmon", "full", "index")
Files = dict[str, bytes]

# The gate's own peak. getrusage would also count its children, or the process that started it.
_WITH_PEAK = """\
import atexit, sys
from verifier.cli import main
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
main()
"""


@dataclass
class Timer:
    """Of one project."""

    project: Project
    drawer: Drawer
    changes: int
    contenders: Collection[str]

    def __post_init__(self) -> None:
        self.figures = defaultdict[str, list[float]](list)
        self._flags = ("--python", str(self.project.python))

    def note(self, name: str, figure: float, remark: str = "") -> None:
        self.figures[name].append(figure)
        print(f"{self.project.name:15} {name:24} {figure:7.2f}  {remark}", flush=True)

    def suites(self) -> None:
        harmless = self.drawer.harmless()
        self._warm_up(next(harmless))
        for edit in itertools.islice(harmless, self.changes):
            self._peers(edit)
            if "full" in self.contenders:
                self._gate("no index", _fresh(edit), "--full")
            if "index" in self.contenders:
                self._gate("index", files := _fresh(edit))
                self._gate("again", files)
                self._gate("documentation", _fresh(self.drawer.documentation()))
        if "index" in self.contenders:
            self._breaking()

    def interfaces(self) -> None:
        options = Options(repo=self.project.tree, python=self.project.python)
        server = StdioServerParameters(
            command=str(GATE), args=["mcp", *self._flags], cwd=self.project.tree, env=dict(os.environ)
        )
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

            def over_mcp(files: Files) -> str:
                edits = {path: content.decode() for path, content in files.items()}
                answer = portal.call(client.call_tool, "verify_change", {"edits": edits})
                return answer.structured_content["verdict"]

            calls: dict[str, Callable[[Files], str]] = {
                "MCP": over_mcp,
                "API": lambda files: verify(Edits(files), options).verdict,
            }
            first, *small = itertools.islice(self.drawer.harmless(), self.changes + 1)
            for call in calls.values():
                call(_fresh(first))
            large = next(self.drawer.harmless(LARGE))
            for size, edit in (*(("small", edit) for edit in small), ("large", large)):
                self._gate(f"CLI, {size}", _fresh(edit))
                self._gate(f"hook, {size}", _fresh(edit), "hook", "commit")
                for name, call in calls.items():
                    started, verdict = time.monotonic(), call(_fresh(edit))
                    self.note(f"{name}, {size}", time.monotonic() - started, verdict)

    def scale(self) -> None:
        program = (sys.executable, "-P", "-c", _WITH_PEAK)
        first, *edits = itertools.islice(self.drawer.harmless(), self.changes + 1)
        self._gate("first run", first.files)
        for edit in edits:
            done, report = self._judge(edit.files, program=program)
            stages = {stage["name"]: stage["seconds"] for stage in report["gates"]}
            # The static gates run beside the other stages. This is the run if tests and types took no time.
            tests, types, _, *static = map(stages.pop, ("tests", "types", "syntax", "imports", "lint"))
            beside, after = max(static), sum(stages.values())
            overhead = done.seconds - max(types, beside, tests + after) + max(beside, after)
            self.note("later runs", done.seconds, _summary(report))
            self.note("less tests and types", overhead)
            self.note("peak MB", int(done.errors.partition("VmHWM:")[2].split()[0]) / 1024)

    def _warm_up(self, edit: Edit) -> None:
        """Fills the bytecode caches and the shadow, without the cost of one more run of a slow suite."""
        self.project.pytest("--collect-only")
        self._judge(_fresh(edit), "--test-cmd", "pytest --collect-only")
        if "index" in self.contenders:
            self.note("indexing", self.project.index().seconds)
        if {"index", "full"} & set(self.contenders):
            self._judge(_fresh(edit))

    def _peers(self, edit: Edit) -> None:
        project, xml = self.project, self.project.home / "coverage.xml"
        with project.edited(edit.files):
            done = project.pytest(allow=(0, 1))
            self.note("plain", done.seconds, f"{_last_line(done)}; {', '.join(edit.files)}")
        if "cov" in self.contenders:
            with project.edited(edit.files):
                flags = (f"--cov={project.recipe.package}", f"--cov-report=xml:{xml}", "--cov-fail-under=0")
                done = project.pytest("-pno:pytest-testmon", *flags, python=project.peers, allow=(0, 1))
                cover = run(
                    project.peers.with_name("diff-cover"), xml, "--compare-branch=HEAD", cwd=project.tree
                )
                self.note("cov + diff-cover", done.seconds + cover.seconds, _last_line(done))
        if "testmon" in self.contenders and project.testmon_base.exists():
            for stale in project.tree.glob(".testmondata*"):
                stale.unlink()
            shutil.copy(project.testmon_base, project.tree / ".testmondata")
            with project.edited(edit.files):
                done = project.testmon(allow=(0, 1, 5))
                self.note("testmon", done.seconds, _last_line(done))

    def _breaking(self) -> None:
        for edit in itertools.islice(self.drawer.breaking(["return value"]), 5 * self.changes):
            done, report = self._judge(_fresh(edit))
            failing = [t for f in report["findings"] if f["severity"] == "failure" for t in f["tests"]]
            if failing:
                self.note("breaking", done.seconds, _summary(report))
                path = failing[0].partition("::")[0]
                self.note("failing file", self.project.pytest(path, allow=(0, 1)).seconds, path)
                if len(self.figures["breaking"]) == self.changes:
                    return

    def _gate(self, name: str, files: Files, *arguments: str) -> None:
        done, report = self._judge(files, *arguments)
        self.note(name, done.seconds, _summary(report))

    def _judge(
        self, files: Files, *arguments: str, program: tuple[str | Path, ...] = (GATE,)
    ) -> tuple[Outcome, Any]:
        with self.project.edited(files):
            if "hook" in arguments:
                self.project.git("add", "--all")
            done = run(*program, *arguments, *self._flags, "--json", cwd=self.project.tree, allow=(0, 1))
        return done, json.loads(done.output)


def _fresh(edit: Edit) -> Files:
    """The same change with a comment that makes it new to the gate, which remembers its reports."""
    return {path: content + f"# {uuid.uuid4().hex[:8]}\n".encode() for path, content in edit.files.items()}


def _last_line(done: Outcome) -> str:
    return done.output.strip().splitlines()[-1].strip("= ")


def _summary(report: Any) -> str:
    stages = ", ".join(f"{s['name']} {s['seconds']:.1f}" for s in report["gates"] if s["seconds"] >= 0.05)
    return f"{report['verdict']}, {report['tests']['passed']} passed ({stages})"


_TABLES = (
    ("plain", "cov + diff-cover", "testmon", "no index", "index", "indexing"),
    ("breaking", "failing file", "documentation", "again"),
    tuple(f"{name}, {size}" for size in ("small", "large") for name in ("CLI", "hook", "MCP", "API")),
    ("first run", "later runs", "less tests and types", "peak MB"),
)
# A line of the targets, the shortest suite that it is for, the figure, and its limit given all medians.
_TARGETS: tuple[tuple[str, float, str, Callable[[dict[str, float]], float]], ...] = (
    ("No index: 1.6x", 5, "no index", lambda m: 1.6 * m["plain"]),
    ("Index: 0.2x", 30, "index", lambda m: 0.2 * m["plain"]),
    ("Index: testmon + 3 s", 30, "index", lambda m: m["testmon"] + 3),
    ("Indexing: 3x", 0, "indexing", lambda m: 3 * m["plain"]),
    ("Until UNSAFE: 2 s + 3 runs of the file", 0, "breaking", lambda m: 2 + 3 * m["failing file"]),
    ("Documentation only: 0.5 s", 0, "documentation", lambda m: 0.5),
    ("The same again: 0.5 s", 0, "again", lambda m: 0.5),
    ("All but tests and pyright: 2 s", 0, "less tests and types", lambda m: 2),
    ("Memory: 300 MB", 0, "peak MB", lambda m: 300),
)


def main(timers: list[Timer], interfaces: Collection[str]) -> None:
    try:
        for timer in timers:
            timer.scale() if timer.project.name in HUGE else timer.suites()
            if timer.project.name in interfaces:
                timer.interfaces()
    finally:  # an interrupted run still shows what it measured
        _show({t.project.name: {name: median(f) for name, f in t.figures.items()} for t in timers})


def _show(medians: dict[str, dict[str, float]]) -> None:
    for columns in _TABLES:
        rows = [(p, *(_cell(m, c) for c in columns)) for p, m in medians.items() if m.keys() & set(columns)]
        table(("Median", *columns), rows)
    targets = []
    for (title, shortest, name, limit), (project, m) in itertools.product(_TARGETS, medians.items()):
        if name in m and m.get("plain", 0) >= shortest and (most := limit(defaultdict(_unknown, m))) > 0:
            targets.append((title, project, m[name], most))
    usage = median(run(GATE, "--help", cwd=Path.cwd()).seconds for _ in range(9))
    targets.append(("`--help`: 0.15 s", "", usage, 0.15))
    rows = [
        (t, p, f"{got:.2f}", f"{most:.2f}", "yes" if got <= most else "NO") for t, p, got, most in targets
    ]
    table(("Target", "Project", "Median", "Limit", "Met"), rows)


def _unknown() -> float:
    return float("nan")


def _cell(medians: dict[str, float], name: str) -> str:
    if name not in medians:
        return ""
    if name == "peak MB":
        return f"{medians[name]:.0f}"
    has_ratio = "plain" in medians and name != "plain"
    return f"{medians[name]:.2f} s" + (f" ({medians[name] / medians['plain']:.2f}x)" if has_ratio else "")

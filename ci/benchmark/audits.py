"""The audit beside vulture and pylint, on planted faults and on code as it is; and its time and memory."""

import ast
import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ci.benchmark.plants import Garden
from ci.benchmark.projects import GATE, HUGE, Outcome, Project, run, table
from verifier.layout import is_test_path

_PROGRAM = GATE.with_name("safe-refactor")
_PEERS = ("vulture==2.18", "pylint==4.2.3")
_EACH = 4  # plants of a kind in a project
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
)


def main(projects: list[Project], seed: int, folder: Path) -> int:
    if not (linters := folder / "linters/bin").with_name("ready").exists():
        run(sys.executable, "-m", "venv", linters.parent, cwd=folder)
        run(linters / "pip", "install", *_PEERS, cwd=folder)
        linters.with_name("ready").touch()
    small, counts = [each for each in projects if each.name not in HUGE], dict[str, Counter[str]]()
    header = ("", "high", "medium", "of these, ran", "vulture", "of these, ran", "audit", "pylint")
    table(header, [_as_it_is(project, linters) for project in small])
    for project in small:
        for kind, ours, theirs in (*_dead(project, seed, linters), *_clones(project, seed, linters)):
            counts.setdefault(kind, Counter()).update(planted=1, ours=ours, theirs=theirs)
    rows = [(kind, each["planted"], each["ours"], each["theirs"]) for kind, each in sorted(counts.items())]
    table(("", "planted", "the audit", "vulture or pylint"), rows)
    sizes = [(each, 1) for each in projects if each.name in HUGE] + [
        (p, n) for p in small[:1] for n in (1, 10, 40)
    ]
    table(("", "lines", "cold", "warm", "after an edit", "largest process"), [_cost(*each) for each in sizes])
    return 0


def _audit(project: Project, code: str) -> tuple[list[dict[str, Any]], float]:
    with tempfile.TemporaryDirectory() as cache:
        flags = ("--json", "--python", project.python, project.recipe.package)
        done = run(_PROGRAM, "audit", *flags, cwd=project.tree, XDG_CACHE_HOME=cache)
    return [each for each in json.loads(done.output)["findings"] if each["code"].endswith(code)], done.seconds


def _vulture(project: Project, linters: Path) -> list[tuple[str, int, str]]:
    """It gets the tests too. Locals and attributes are beyond the audit, and left out."""
    done = run(linters / "vulture", project.recipe.package, "tests", cwd=project.tree, allow=(0, 3))
    found = re.findall(r"(?m)^(.+?):(\d+): unused (?!import|attribute)\w+ '(\w+)'", done.output)
    kept = ((path, int(line), name) for path, line, name in found if not is_test_path(path))
    return [(path, line, name) for path, line, name in kept if line in _definitions(project, path)]


def _definitions(project: Project, path: str) -> dict[int, ast.stmt]:
    """Those outside functions, by the line of the definition and of its first decorator."""
    nodes: list[Any] = [*ast.parse((project.tree / path).read_bytes()).body]
    for node in nodes:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            nodes += (e for e in ast.iter_child_nodes(node) if isinstance(e, ast.stmt | ast.ExceptHandler))
    return {each.lineno: node for node in nodes for each in (node, *getattr(node, "decorator_list", ())[:1])}


def _pylint(project: Project, linters: Path) -> Outcome:
    flags = ("--rcfile=/dev/null", "--disable=all", "--enable=duplicate-code", "--persistent=n")
    return run(linters / "pylint", *flags, project.recipe.package, cwd=project.tree, allow=range(32))


def _as_it_is(project: Project, linters: Path) -> tuple[object, ...]:
    """A function that ran under the suite is a certain false alarm. The rest are printed, to be read."""
    (findings, seconds), lines_run = _audit(project, "dead-code"), project.lines_run()
    ours, theirs = [(e["path"], e["line"], e["name"]) for e in findings], _vulture(project, linters)

    def ran(path: str, line: int, name: str, who: str) -> bool:
        node = _definitions(project, path).get(line)
        body = (
            range(node.body[0].lineno, (node.end_lineno or 0) + 1)
            if isinstance(node, ast.FunctionDef)
            else ()
        )
        if lines_run.get(path, set()).isdisjoint(n for n in body if n != line):
            print(f"{who} {project.name} {path}:{line} {name}", file=sys.stderr)
            return False
        return True

    high = sum(each["confidence"] == "high" for each in findings)
    alarms = sum(ran(*each, "audit") for each in ours), sum(ran(*each, "vulture") for each in theirs)
    times = f"{seconds:.1f} s", f"{_pylint(project, linters).seconds:.1f} s"
    return project.name, high, len(ours) - high, alarms[0], len(theirs), alarms[1], *times


def _dead(project: Project, seed: int, linters: Path) -> Iterator[tuple[str, bool, bool]]:
    plants = [*(garden := Garden(project, seed)).dead_code(_EACH)]
    with project.edited({path: text.encode() for path, text in garden.texts.items()}):
        ours = {(e["path"], e["name"].rpartition(".")[2]) for e in _audit(project, "dead-code")[0]}
        theirs = {(path, name) for path, _, name in _vulture(project, linters)}
    return ((f"dead: {e.kind}", (e.path, e.name) in ours, (e.path, e.name) in theirs) for e in plants)


def _clones(project: Project, seed: int, linters: Path) -> Iterator[tuple[str, bool, bool]]:
    plants = [*(garden := Garden(project, seed)).clones(_EACH)]
    with project.edited({path: text.encode() for path, text in garden.texts.items()}):
        found, listing = _audit(project, "duplicate")[0], _pylint(project, linters).output
    ours = [(place["path"], place["line"]) for each in found for place in (each, *each["others"])]
    theirs = re.findall(r"(?m)^==([\w.]+):\[(\d+):(\d+)\]", listing)
    for each in plants:
        module = each.path.removesuffix(".py").replace("/", ".")
        yield (
            f"clone: {each.kind}",
            any(path == each.path and line in each.lines for path, line in ours),
            any(module.endswith(name) and int(end) in each.lines for name, _, end in theirs),
        )


def _cost(project: Project, copies: int) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as folder:
        tree, edited = Path(folder), next(p for p in project.files() if p.endswith("utils.py"))
        run("git", "clone", "-q", project.tree, tree, cwd=tree)
        for number in range(1, copies):
            _multiply(project, tree, number)
        flags = ("audit", "--python", project.python)
        cold, warm = (
            run(sys.executable, "-c", _PEAK, _PROGRAM, *flags, cwd=tree, XDG_CACHE_HOME=cache) for _ in "12"
        )
        (tree / edited).write_bytes((tree / edited).read_bytes() + b"_edited = 1\n")
        again = run(_PROGRAM, *flags, cwd=tree, XDG_CACHE_HOME=cache)
        lines = sum(path.read_bytes().count(b"\n") for path in tree.rglob("*.py"))
    seconds = (f"{each.seconds:.1f} s" for each in (cold, warm, again))
    return project.name + f" x{copies}" * (copies > 1), f"{lines:,}", *seconds, f"{cold.output.strip()} MB"


def _multiply(project: Project, tree: Path, number: int) -> None:
    """Under another name and with other content, so that the cache shares nothing."""
    name = Path(project.recipe.package).name
    for folder in (project.recipe.package, "tests"):
        copy = tree / (f"copy_{number}_tests" if folder == "tests" else f"{folder}_{number}")
        shutil.copytree(tree / folder, copy)
        for path in copy.rglob("*.py"):
            path.write_text(re.sub(rf"\b{name}\b", f"{name}_{number}", path.read_text()) + f"# {number}\n")

"""Times the planning of seeded renames from a cold start, and warm answers of the navigation tools."""

import itertools
import os
import re
import tempfile
import time
from collections import defaultdict
from statistics import median

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from ci.benchmark.projects import GATE, Project, run, table
from ci.benchmark.specs import drawn
from transforms.specs import Rename

_PROGRAM = GATE.with_name("safe-refactor")
_KINDS = ("rename definition", "rename method")
_EACH = 10


def main(project: Project, seed: int) -> int:
    offers = (each for each in drawn(project, seed) if each[0] in _KINDS)
    seconds, places = defaultdict[str, list[float]](list), list[dict[str, object]]()
    for kind, spec in itertools.islice(offers, len(_KINDS) * _EACH):
        assert isinstance(spec, Rename)
        with tempfile.TemporaryDirectory() as cache:
            command = (_PROGRAM, "rename", spec.target, spec.to, "--print", "--python", project.python)
            done = run(*command, cwd=project.tree, allow=(0, 2), XDG_CACHE_HOME=cache)
        print(f"{done.seconds:6.2f} {spec.target}{' (declined)' * bool(done.status)}", flush=True)
        seconds[kind].append(done.seconds)
        places += _place(project, spec.target)
    arguments = ["mcp", "--python", str(project.python)]
    server = StdioServerParameters(
        command=str(_PROGRAM), args=arguments, cwd=project.tree, env=dict(os.environ)
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        tools = ("get_definition", "get_hover_info", "get_references")
        for label, place, tool in itertools.product(("first visit", "again"), places, tools):
            started = time.monotonic()
            answer = portal.call(client.call_tool, tool, place)
            assert not answer.is_error, answer.content
            seconds[f"`{tool}`, {label}"].append(time.monotonic() - started)
    rows = [
        (name, len(each), f"{median(each):.2f} s", f"{max(each):.2f} s") for name, each in seconds.items()
    ]
    table((project.name, "runs", "median", "slowest"), rows)
    return 0


def _place(project: Project, target: str) -> list[dict[str, object]]:
    path, _, dotted = target.partition("::")
    defines = re.compile(rf"(\s*(?:def |class )?){dotted.rpartition('.')[2]}\b")
    lines = enumerate((project.tree / path).read_text().splitlines(), 1)
    found = ((number, defines.match(line)) for number, line in lines)
    return [{"path": path, "line": n, "column": match.end(1) + 1} for n, match in found if match][:1]

"""Sets up everything that a verification works with, and takes it down again."""

import sys
from collections.abc import Generator
from contextlib import contextmanager

from verifier.change.kinds import Change
from verifier.change.limits import FRAMES_NEEDED, require_shallow
from verifier.change.location import locate
from verifier.change.resolve import resolve
from verifier.context import Context
from verifier.options import Options
from verifier.settings import load_settings
from verifier.shadow.credentials import Credentials
from verifier.shadow.interpreter import find_interpreter
from verifier.shadow.parser import Parser
from verifier.shadow.processes import Processes
from verifier.shadow.sandbox import Sandbox, without_private_files
from verifier.shadow.workspace import Workspace


@contextmanager
def open_context(change: Change, options: Options) -> Generator[Context]:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_NEEDED))
    location = locate(options.repo)
    comparison = resolve(change, location)
    if options.sandbox:
        comparison = without_private_files(comparison)
    settings = load_settings(comparison.base, location.project)
    credentials = Credentials(settings.pass_env)
    with (
        Workspace(location.top, "sandboxed" if options.sandbox else "plain") as workspace,
        Processes(credentials.environment, options, workspace.lock) as processes,
    ):
        sandbox = Sandbox(workspace, processes) if options.sandbox else None
        both_sides = comparison.base.edited(comparison.head)
        interpreter = find_interpreter(options.python, location, both_sides, processes)
        if sandbox:
            sandbox.settle_on(interpreter.executable)
        processes.environment |= interpreter.activation(processes.environment)
        parser = Parser(interpreter, processes, workspace.scratch)
        # Marks and probes address nodes, so changed files need the project's own trees from the start.
        sources = {
            side: file.path for file in comparison.files if file.is_python for side in (file.old, file.new)
        }
        parser.faults(sources)
        for source, path in sources.items():
            if tree := parser.parse(source):
                require_shallow(path, tree)
        yield Context(
            comparison,
            location.project,
            options,
            settings,
            credentials,
            interpreter,
            parser,
            processes,
            workspace,
        )

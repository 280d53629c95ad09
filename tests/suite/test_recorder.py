import json
import subprocess
import sys

import pytest

from tests.support import make_environment, tidy
from verifier.recording import statements
from verifier.suite.plan import Plan
from verifier.suite.runner import Suite

PROGRAM = '''
    """Every kind of statement."""
    from __future__ import annotations
    import asyncio, contextlib, enum

    class Colour(enum.Enum):
        """A docstring stays one."""
        RED = 1

    def sort_out(value):
        global seen
        seen = value
        match value:
            case 0:
                return "none"
            case [first, *_] if first:
                return first
        for _ in range(2):
            if value == 1:
                break
            elif value == 2:
                continue
        else:
            pass
        try:
            with contextlib.suppress(KeyError):
                {}[value]
                never = 1
        except OSError:
            raise
        finally:
            del value
        while False:
            yield_nothing = 1

    async def later():
        await asyncio.sleep(0)
        return 1

    def unused():
        return 2

    if __name__ == "__main__":
        print(sort_out(0))
    '''
WAYS = """
    import multiprocessing, os, runpy, subprocess, sys, threading
    import program

    def test_direct():
        assert program.sort_out(0) == "none"

    def test_thread():
        thread = threading.Thread(target=program.sort_out, args=[0])
        thread.start()
        thread.join()

    def test_script():
        assert subprocess.check_output([sys.executable, "program.py"]) == b"none\\n"

    def test_module_in_a_bare_environment():
        subprocess.run([sys.executable, "-m", "program"], env={}, check=True)

    def test_run_path():
        runpy.run_path("program.py", run_name="__main__")

    def test_fork_that_never_returns():
        if not (child := os.fork()):
            program.sort_out(0)
            os._exit(0)
        os.waitpid(child, 0)

    def test_spawned_worker():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.map(program.sort_out, [0]) == ["none"]

    def test_not_this_one():
        assert program.Colour.__doc__ == "A docstring stays one."
    """


@pytest.mark.parametrize("options", ["", "-n 2 --cov=program -W error::UserWarning"])
def test_each_test_is_credited_with_what_it_ran_in_any_thread_or_child(project, tmp_path, options):
    if options:
        plugins = ("pytest-xdist", "execnet", "pytest-cov", "coverage")
        project.python = make_environment(tmp_path / "environment", plugins)
    project.commit(
        {"program.py": PROGRAM, "test_ways.py": WAYS, "pytest.ini": f"[pytest]\naddopts = {options}\n"}
    )
    with project.context({}) as context:
        line = tidy(PROGRAM).splitlines().index('            return "none"') + 1
        mark = next(part.mark() for part in statements(context, "program.py") if part.line == line)
        run = context.shared(Suite).run(context.comparison.head, Plan(marks=[mark]))
    assert len(run.passed) == 8
    assert set(run.reach[mark].tests) == set(run.passed) - {"test_ways.py::test_not_this_one"}


SHARED_CHILD = """
    import pytest, subprocess, sys

    @pytest.fixture(scope="module")
    def child():
        return subprocess.Popen([sys.executable, "-c", "input(); import program"], stdin=subprocess.PIPE)

    def test_first(child):
        child.communicate(b"go")
    """
MOCKED_OPEN = """
    from unittest import mock

    def test_first():
        with mock.patch("builtins.open", mock.mock_open(read_data="text")):
            import program
    """


@pytest.mark.parametrize(("test", "is_shared"), [(SHARED_CHILD, True), (MOCKED_OPEN, False)])
def test_code_is_recorded_however_a_test_comes_to_load_it(project, test, is_shared):
    project.commit({"program.py": "loaded = True\n", "test_it.py": test})
    with project.context({}) as context:
        (mark,) = (part.mark() for part in statements(context, "program.py"))
        run = context.shared(Suite).run(context.comparison.head, Plan(marks=[mark]))
    assert list(run.reach[mark].tests) == run.passed == ["test_it.py::test_first"]
    assert run.reach[mark].beyond_one_test is is_shared


def test_the_recorder_agrees_with_coverage_py(project):
    test = """
        import asyncio, program

        def test():
            list(map(program.sort_out, [0, 2, (0,)]))
            asyncio.run(program.later())
        """
    project.commit({"test_program.py": test})
    (file,) = project.verify({"program.py": PROGRAM}, coverage=True).files
    project.write({"program.py": PROGRAM, ".coveragerc": "[report]\nexclude_lines =\n"})
    for step in (["run", "-m", "pytest"], ["json"]):
        subprocess.run(
            [sys.executable, "-m", "coverage", *step], cwd=project.root, check=True, capture_output=True
        )
    oracle = json.loads((project.root / "coverage.json").read_text())["files"]["program.py"]
    ours = dict(file.statements)
    assert [line for line, ran in ours.items() if ran] == [n for n in oracle["executed_lines"] if n in ours]
    clauses = {n for n, line in enumerate(tidy(PROGRAM).splitlines(), 1) if line.split()[:1] == ["except"]}
    assert set(oracle["missing_lines"]) - clauses <= {line for line, ran in ours.items() if not ran}
    assert len(oracle["missing_lines"]) > 5

"""Forks of one collection, alone and side by side."""

from contextlib import ExitStack

import pytest

from verifier.suite.bench import Bench
from verifier.suite.plan import Plan
from verifier.suite.runner import Suite

# Its failure names the process that collected it.
COUNTED = "import os\nPROCESS = os.getpid()\ndef test_it():\n    assert False, PROCESS\n"
WAITING = """
import os, time
def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.01)
def test_first():
    pass
"""


def plan(*names):
    return Plan(only=[f"test_a.py::{name}" for name in names], first_failure=True)


@pytest.fixture
def suite_of(project):
    with ExitStack() as stack:

        def open_suite(source, jobs=2):
            project.commit({"test_a.py": source})
            context = stack.enter_context(project.context({"README.md": "x"}, jobs=jobs))
            return context.shared(Suite), context.comparison.head

        yield open_suite


@pytest.mark.parametrize(
    ("at_import", "is_kept"),
    [
        ("", True),
        ("open('made', 'w').close()", False),
        ("import socket; held = socket.socket()", False),
        ("import tempfile; tempfile.mkdtemp(dir='.')", False),
    ],
)
def test_a_collection_outlasts_other_runs_only_if_it_left_nothing_outside(suite_of, at_import, is_kept):
    suite, head = suite_of(f"{at_import}\n{COUNTED}")

    def collector():
        with Bench(suite, head) as bench:
            return bench.run(plan("test_it")).failures["test_a.py::test_it"].failure.text

    first = collector()
    assert collector() == first
    suite.run(head, Plan(collect_only=True))
    assert (collector() == first) is is_kept


def test_what_one_bench_wrote_is_gone_for_the_next(suite_of):
    suite, head = suite_of("def test_it():\n    open('made', 'x').close()\n")
    for _ in range(2):
        with Bench(suite, head) as bench:
            assert bench.run(plan("test_it")).passed


@pytest.mark.parametrize(
    ("body", "may_share"),
    [
        ("pass", True),
        ("(tmp_path / 'a').write_text('a')", True),
        ("with tempfile.TemporaryDirectory() as folder: open(folder + '/a', 'w').close()", True),
        ("tempfile.TemporaryFile().close()", True),
        ("open('shared', 'w').close()", False),
        ("os.remove('README.md')", False),
        ("socket.socket().bind(('127.0.0.1', 0))", False),
        ("os.system('true')", False),
    ],
)
def test_only_tests_that_keep_to_themselves_run_together(suite_of, body, may_share):
    suite, head = suite_of(f"import os, socket, tempfile\ndef test_it(tmp_path):\n    {body}\n")
    with Bench(suite, head) as bench:
        assert bool(bench.run_together([plan("test_it")] * 2)) is may_share
        assert {"README.md", "test_a.py"} == {file.name for file in suite.stage.tree.glob("[!._]*")}
        assert bench.run(plan("test_it")).passed


def test_one_job_means_no_company(suite_of):
    suite, head = suite_of("def test_it():\n    pass\n", jobs=1)
    with Bench(suite, head) as bench:
        assert bench.jobs(plan("test_it").only) == 1


def test_an_upcoming_plan_runs_beside_a_long_one_and_only_once(suite_of, tmp_path):
    # `mkfifo` raises no audit event, as C code does not, and fails the second time.
    suite, head = suite_of(
        f"{WAITING}def test_long():\n    wait_for('{tmp_path}/sign')\n"
        f"def test_next():\n    os.mkfifo('{tmp_path}/sign')\n"
    )
    with Bench(suite, head) as bench:
        assert bench.run(plan("test_first", "test_long"), upcoming=[plan("test_next")]).failures == {}
        assert bench.run(plan("test_next")).passed


def test_a_failure_that_a_neighbour_caused_does_not_count(suite_of, tmp_path):
    suite, head = suite_of(
        f"""{WAITING}
def test_disturbed():
    if not os.path.exists('{tmp_path}/disturbed'):
        os.mkfifo('{tmp_path}/disturbed')
        wait_for('{tmp_path}/sign')
        assert False
def test_disturbing():
    os.mkfifo('{tmp_path}/sign')
    time.sleep(1000)
"""
    )
    with Bench(suite, head) as bench:
        assert (
            bench.run(plan("test_first", "test_disturbed"), upcoming=[plan("test_disturbing")]).failures == {}
        )


def test_an_upcoming_plan_that_reaches_out_is_run_again_alone(suite_of, tmp_path):
    suite, head = suite_of(
        f"""{WAITING}
def test_long():
    wait_for('{tmp_path}/sign')
def test_next():
    if not os.path.exists('{tmp_path}/sign'):
        os.mkfifo('{tmp_path}/sign')
    open('made', 'x').close()
"""
    )
    with Bench(suite, head) as bench:
        assert bench.run(plan("test_first", "test_long"), upcoming=[plan("test_next")]).failures == {}
        assert not (suite.stage.tree / "made").exists()
        assert bench.run(plan("test_next")).passed

"""Through the SDK's client, over real stdio."""

import os

import anyio
import pytest

from tests.mcp_client import call, refusal
from tests.till import BROKEN, HARMLESS, RENAMED, UNTESTED

BREAKING = "--- a/till.py\n+++ b/till.py\n@@ -2 +2 @@\n-    return sum(prices)\n+    return prices[0]\n"
STUCK = """\
import os, time


def test_stuck():
    os.symlink(str(os.getpid()), {!r})
    time.sleep(600)
"""

pytestmark = pytest.mark.anyio
both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


async def test_each_form_of_change_gets_its_verdict_and_nothing_is_written(serve, project):
    async with serve() as client:
        unsafe = await call(client, patch=BREAKING)
        unproven = await call(client, edits=UNTESTED)
        assert not project.git("status", "--porcelain", "--ignored")
        project.write(HARMLESS)
        safe = await call(client)
    assert [answer["verdict"] for answer in (unsafe, unproven, safe)] == ["UNSAFE", "UNPROVEN", "SAFE"]
    assert (safe["root"], safe["changed_files"]) == (str(project.root), 1)
    assert any((finding["path"], finding["line"]) == ("till.py", 6) for finding in unproven["findings"])


async def test_a_public_rename_is_safe_only_as_a_refactoring(serve):
    async with serve() as client:
        plain = await call(client, edits=RENAMED)
        claimed = await call(client, edits=RENAMED, refactor=True)
        overview = await call(client, "verification_detail", run=claimed["run"])
    assert (plain["verdict"], claimed["verdict"]) == ("UNPROVEN", "SAFE")
    assert "`amount`" in overview["listing"]["public_names_changed"][0]


async def test_each_argument_has_one_type_and_an_empty_one_is_absent(serve):
    async with serve() as client:
        for tool in (await client.list_tools()).tools:
            assert all(isinstance(each["type"], str) for each in tool.input_schema["properties"].values())
        for unset in ({"patch": "", "edits": {}, "root": ""}, {"patch": None, "edits": None, "root": None}):
            answer = await call(client, **unset)
            assert (answer["changed_files"], "no work was checked" in answer["next"]) == (0, True)


@both_protocols
async def test_progress_is_reported_and_detail_needs_no_second_run(serve, project, mode):
    progress = []

    async def listen(done, total, message):
        progress.append(done)

    async with serve(mode=mode) as client:
        answer = await call(client, patch=BREAKING, progress_callback=listen)
        project.write({"till.py": None, "test_till.py": None})
        detail = await call(client, "verification_detail", run=answer["run"], finding=1)
        overview = await call(client, "verification_detail", run=answer["run"])
        assert "has 1 finding" in await refusal(client, "verification_detail", run=answer["run"], finding=99)
        assert "no run 99" in await refusal(client, "verification_detail", run=99)
    assert progress and progress == sorted(set(progress))
    assert "test_till.py::test_total" in detail["finding"]["tests"]
    assert overview["listing"]["gates"]["tests"] == "failed"


async def test_the_caller_cannot_choose_what_it_is_graded_by(serve, project):
    async with serve() as client:
        [tool] = [tool for tool in (await client.list_tools()).tools if tool.name == "verify_change"]
        assert set(tool.input_schema["properties"]) == {"patch", "edits", "refactor", "root"}
        assert "allowed roots" in await refusal(client, root="..")
        assert "not both" in await refusal(client, patch=BREAKING, edits=HARMLESS)
        assert "No verdict" in await refusal(client, edits={"../till.py": ""})
        project.write({"pyproject.toml": '[tool.verify-diff]\ntest-cmd = "true"\n', **BROKEN})
        assert (await call(client, edits={"README.md": "Harmless.\n"}))["verdict"] == "UNSAFE"


async def test_a_pinned_base_outlasts_a_commit(serve, project):
    pinned = project.git("rev-parse", "main")
    async with serve("--base", "main") as client:
        project.commit(BROKEN)
        answer = await call(client)
    assert (answer["verdict"], answer["base"]) == ("UNSAFE", pinned[:12])


@both_protocols
async def test_cancelling_ends_the_tests_and_the_server_carries_on(serve, tmp_path, mode):
    pid_file = tmp_path / "pid"
    stuck = STUCK.format(str(pid_file))
    async with serve(mode=mode) as client:
        with anyio.fail_after(50):
            async with anyio.create_task_group() as group:
                group.start_soon(client.call_tool, "verify_change", {"edits": {"test_stuck.py": stuck}})
                while not pid_file.is_symlink():
                    await anyio.sleep(0.05)
                group.cancel_scope.cancel()
            with pytest.raises(ProcessLookupError):
                while True:
                    os.kill(int(os.readlink(pid_file)), 0)
                    await anyio.sleep(0.05)
        assert "no run 1" in await refusal(client, "verification_detail", run=1)

"""The pyright that the server keeps between calls, through real stdio."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import pytest

from tests.support import make_environment, site_packages

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

USE = "import vendor\nfrom store import find\n\nname: str = vendor.fetch() or find()\n"
FIND = "def find() -> str:\n    return 'a'\n"
BASE = {"pyrightconfig.json": "{}", "store.py": FIND, "use.py": USE}
WRONG = {"new.py": "size: int = 'large'\n"}
CODES = ("type-error", "analyser-failed")


def residents():
    """This test's own, known by its cache folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"resident.js" in (process / "cmdline").read_bytes():
                ours = os.fsencode(f"XDG_CACHE_HOME={os.environ['XDG_CACHE_HOME']}")
                found += [int(process.name)] * (ours in (process / "environ").read_bytes().split(b"\0"))
    return found


async def until_none_is_left():
    with anyio.fail_after(50):
        while residents():
            await anyio.sleep(0.05)


async def analysed(client, edits):
    """What the analysers found."""
    answer = (await client.call_tool("verify_change", {"edits": edits})).structured_content
    detail = (await client.call_tool("verification_detail", {"run": answer["run"]})).structured_content
    findings = detail["listing"]["findings"]
    return [(f["path"], f["line"], f["message"]) for f in findings if f["code"] in CODES]


async def test_one_process_gives_what_new_ones_would_and_ends_with_the_server(serve, project, tmp_path):
    project.python = make_environment(tmp_path / "environment")
    vendor = site_packages(project.python) / "vendor.py"
    vendor.write_text("def fetch() -> str: ...\n")
    project.commit(BASE)
    processes = set()

    async def places(edits):
        warm = await analysed(client, edits)
        processes.update(residents())
        cold = project.verify(edits).findings
        assert warm == [(f.path, f.line, f.message) for f in cold if f.code in CODES]
        return [path for path, _, _ in warm]

    async with serve() as client:
        assert await places({"store.py": FIND.replace("str", "int").replace("'a'", "101")}) == ["use.py"]
        assert await places({"use.py": USE + "other: str = vendor.fetch()\n"}) == []
        vendor.write_text("def fetch() -> int: ...\n")
        assert await places({"use.py": USE + "other: str = vendor.fetch()\n"}) == ["use.py"]
        project.commit({"pyrightconfig.json": '{"reportAssignmentType": false}'})
        assert await places(WRONG) == []
    assert len(processes) == 1
    await until_none_is_left()


async def test_a_process_that_fails_is_replaced(serve, project):
    project.commit(BASE)
    async with serve() as client:
        expected = await analysed(client, WRONG)
        [first] = residents()
        os.kill(first, signal.SIGKILL)
        assert await analysed(client, WRONG) == expected != []
        project.commit({"pyrightconfig.json": "{ broken"})
        assert await analysed(client, WRONG) == [("", 0, "pyright gave no usable answer")]
        assert not residents()


async def test_it_ends_with_a_server_that_is_killed(serve, project):
    project.commit(BASE)
    async with serve() as client:
        await analysed(client, WRONG)
        [resident] = residents()
        server = Path(f"/proc/{resident}/stat").read_text().rpartition(")")[2].split()[1]
        os.kill(resident, signal.SIGSTOP)  # as if it were busy
        os.kill(int(server), signal.SIGKILL)
        await until_none_is_left()

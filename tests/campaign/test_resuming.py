import hashlib
import os
import signal
import traceback
from importlib import import_module

import pytest

from tests.campaign.server import plan
from tests.campaign.shop import FILES, rename
from transforms.campaign import files
from transforms.memory.decisions import decisions_of
from verifier.errors import VerifyError

SCRIPT = {
    "plan": [plan("double")],
    "double": ["Hm.", rename("_net", "_double", note="It doubles.")],
}


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_kill_on_either_side_of_any_write_repeats_and_loses_nothing(campaign, project, server, tmp_path):
    project.commit(FILES)
    server.script, put = SCRIPT, files.put
    import_module("openai.resources.chat")  # once, and not in each fork

    def die_once(*moment):
        if not (mark := tmp_path / hashlib.sha256(ascii(moment).encode()).hexdigest()).exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    def deadly_put(file, state):
        if file.parent.name != "replies":  # one that never reached the disk has to be asked for again
            die_once("before", file, state)
        put(file, state)
        die_once("after", file, state)

    def run():
        if not (child := os.fork()):
            try:
                os.environ |= dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "@1 +0000")
                files.put = deadly_put
                campaign.start()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    statuses = list(_until_done(run))
    assert set(statuses) == {-signal.SIGKILL} and len(statuses) > 20
    assert server.asked == dict.fromkeys([("plan", 0), ("double", 0), ("double", 1), ("review", 0)], 1)
    assert campaign.subjects() == ["Double"]
    assert (campaign.folder / "notes.txt").read_text() == "- Done: Double. It doubles.\n"
    assert len(decisions_of(project.root)) == 1
    assert "1 of 1 task done, 400 tokens used" in campaign("--status")


def _until_done(run):
    while (status := run()) < 0:
        yield status
    assert status == 0


def test_bounds_pause_and_a_replay_asks_nobody(campaign, project, server):
    project.commit(FILES)
    server.script = SCRIPT
    assert "of --max-tokens are left" in campaign.start("--max-tokens", 1000, status=3)
    assert not server.asked
    assert "--max-iterations allows 2 requests" in campaign("--resume", "--max-iterations", 2, status=3)
    assert project.git("branch", "--list", "campaign/*") == ""
    campaign("--resume")
    assert sum(server.asked.values()) == 4

    campaign("Tidy up", "--replay", campaign.folder, name="again")
    assert sum(server.asked.values()) == 4
    assert project.git("diff", "campaign/tidy", "campaign/again") == ""
    with pytest.raises(VerifyError, match="no reply to this question"):
        campaign("Another goal", "--replay", campaign.folder, name="other")


def test_a_later_format_is_left_alone(campaign, project, server):
    project.commit(FILES)
    server.script = SCRIPT
    campaign.start("--plan-only")
    file = campaign.folder / "progress.json"
    file.write_text(later := file.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(VerifyError, match="later release"):
        campaign("--resume")
    assert file.read_text() == later
    campaign("--discard")
    assert not campaign.folder.exists()

import subprocess
import sys

import pytest

from tests.campaign.server import CutOff, Failure, change, plan
from tests.campaign.shop import FILES, GIVE_UP, NOT_NEEDED, rename
from transforms.campaign.folder import Folder
from transforms.campaign.model.endpoints import Endpoint
from transforms.memory.decisions import decisions_of
from verifier.errors import VerifyError

LOOK = {"action": "look", "at": [{"kind": "read", "target": "shop._tax"}]}


def test_what_keeps_failing_needs_a_person_and_its_dependants_are_skipped(campaign, project, server):
    (project.root / "AGENTS.md").symlink_to("CLAUDE.md")
    project.commit(FILES | {"CLAUDE.md": "Spell names out."})
    hostile = {"id": "after", "title": "Call @all <img src=x> \x1b[2J", "needs": ["bad"]}
    server.script = {
        "plan": [
            LOOK,
            plan({"id": "a", "title": "A", "needs": ["a"]}),
            plan("bad", hostile, "fine", "idle", "long"),
        ],
        "bad": [
            "Gladly!",
            CutOff('{"action": "change", "st'),
            change({"op": "rewrite-module", "target": "tests/test_shop.py", "source": ""}),
            change({"op": "rewrite-module", "target": "../outside.py", "source": ""}),
            rename("_net", "_tax"),
        ],
        "fine": [NOT_NEEDED],
        "idle": [LOOK] * 11,
        "long": [Failure(400, "exceeds the available context size")],
    }
    said = campaign("Tidy up", "--model", "anthropic:scripted", status=3)

    assert "6|    return price // 5" in server.heard("plan", 1) and "need each other" in server.heard(
        "plan", 2
    )
    assert "Spell names out." in server.heard("fine", 0) and "Gladly" not in server.heard("fine", 0)
    states = [" ".join(line.split()) for line in said.splitlines()]
    for line in (
        "needs a person bad: Bad",
        "It needs `bad`.",
        "not needed fine: Fine",
        "needs a person idle: Idle",
    ):
        assert line in states
    assert "does not fit in the model's context" in said and "\x1b" not in said
    assert "`@all` `<img` `src=x>`" in (campaign.folder / "summary.md").read_text()
    assert project.git("for-each-ref", "--format=%(refname:short)") == "main"
    assert not (project.root.parent / "outside.py").exists()

    server.script |= {name: [NOT_NEEDED] for name in ("bad", "after", "idle", "long")}
    campaign("--retry")


def test_edited_tasks_are_done_with_the_index_and_like_their_forerunners(campaign, project, server):
    project.commit(FILES | {".gitignore": "_version.py\n", "conftest.py": "import _version\n"})
    project.write({"_version.py": "NUMBER = 1\n"})
    server.script = {
        "plan": [plan("unwanted")],
        "net": [rename("_net", "_net_of", pattern="a noun for a function")],
        "tax": [rename("_tax", "_tax_of")],
        "more": [GIVE_UP],
        "most": [NOT_NEEDED],
    }
    assert "unwanted: Unwanted" in campaign.start("--plan-only")
    tasks = "{id: net, title: Net}, {id: tax, title: Tax, targets: shop.total}, {id: more, title: More}"
    tasks += ", {id: most, title: Most, targets: shop._net_of}"
    (campaign.folder / "tasks.yaml").write_text(f"version: 1\ntasks: [{tasks}]\n")

    said = campaign("--resume", "--redis-url", f"unix://{project.root}/no-server", status=3)
    assert said.count("Redis cannot be used") == 1
    assert "Indexed the tests" in said and "Confirming 2 commits with the whole suite" in said
    assert '"pattern": "a noun for a function", "transform": "rename", "names": ["_net_of"]' in server.heard(
        "most", 0
    )
    assert campaign.subjects() == ["Net", "Tax"]

    # An edited task starts afresh, and a branch that is checked out is not moved under the user.
    (campaign.folder / "tasks.yaml").write_text(f"version: 1\ntasks: [{tasks.replace('More', 'Gross')}]\n")
    server.script["more"] = [rename("total", "gross")]
    project.git("switch", "-q", "campaign/tidy")
    with pytest.raises(VerifyError, match="is checked out"):
        campaign("--resume")
    campaign("--resume", "--branch", "longer")
    assert (campaign.subjects(), campaign.subjects("longer")) == (["Net", "Tax"], ["Net", "Tax", "Gross"])
    assert "## Public names changed" in (campaign.folder / "summary.md").read_text()


# What the index cannot see: whether a file outside the project exists.
MOODY_TEST = """
import os


def test_name():
    if os.path.exists({mark!r}):
        assert "def _net(" in open("shop.py").read()
"""


def test_what_the_whole_suite_does_not_confirm_reaches_no_branch(campaign, project, server, tmp_path):
    project.commit(FILES | {"tests/test_moody.py": MOODY_TEST.format(mark=str(tmp_path / "mark"))})
    server.script = {
        "plan": [plan("net", "b", "c", "d")],
        "net": [rename("_net", "_double")],
    }
    campaign.start("--max-iterations", 2, status=3)
    assert [each["is_confirmed"] for each in campaign.progress["landed"]] == [False]
    (tmp_path / "mark").touch()
    assert "With the whole suite it is UNSAFE" in campaign("--finish", status=3)
    assert project.git("for-each-ref", "--format=%(refname:short)") == "main"
    assert [each.verdict for each in decisions_of(project.root)] == ["UNSAFE"]


def test_nothing_leaves_the_machine_unless_the_user_agrees(campaign, project, server, monkeypatch):
    project.commit(FILES)
    server.script = {"plan": [plan("a")], "a": [NOT_NEEDED]}
    monkeypatch.setattr(Endpoint, "is_local", False)
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(VerifyError, match="Nothing was sent"):
        campaign.start()
    assert not server.asked
    assert f"will be sent to scripted at {server.url}" in campaign.start("--yes", "--plan-only")
    assert "will be sent" not in campaign("--resume")


@pytest.mark.parametrize(
    ("args", "told"),
    [
        (["--resume"], "no such campaign"),
        (["Tidy"], "needs a model"),
        (["Tidy", "--model", "m", "--branch", "main"], "exists already"),
        (["Tidy", "--model", "m", "--branch", "a b"], "cannot name a branch"),
        (["Tidy", "--model", "m", "--name", "../up"], "cannot name a campaign"),
    ],
)
def test_bad_input_is_told_before_the_model_is_asked(campaign, project, server, args, told):
    project.commit(FILES)
    with pytest.raises(VerifyError, match=told):
        campaign(*args)
    assert not server.asked


def test_one_process_runs_a_campaign(campaign, project):
    project.commit(FILES)
    with (
        Folder(campaign.folder.parents[1], "tidy").held(),
        pytest.raises(VerifyError, match="running already"),
    ):
        campaign.start()


def test_without_the_extra_only_campaigns_are_refused(project):
    project.commit(FILES)
    program = (
        "import sys; sys.modules.update(anthropic=None, openai=None, redis=None)\n"
        "from transforms.cli import main; main()"
    )

    def run(*args):
        return subprocess.run(
            [sys.executable, "-c", program, *args], cwd=project.root, capture_output=True, text=True
        )

    assert "pip install '.[campaign]'" in run("campaign", "Tidy").stderr
    assert (
        "+def _double" in run("rename", "shop._net", "_double", "--print", "--python", project.python).stdout
    )


def test_with_no_goal_the_audit_is_the_goal(campaign, project, server):
    project.commit(FILES)
    assert "0 of 0 tasks" in campaign("--model", "m", name="clean")
    assert not server.asked

    project.commit({"shop.py": FILES["shop.py"] + "\n\ndef _forgotten():\n    return 1\n"})
    look = {"action": "look", "at": [{"kind": "impact", "target": "shop._net"}]}
    server.script = {
        "plan": [look, plan({"id": "drop", "title": "Drop it", "targets": ["shop.py"]})],
        "drop": [change({"op": "remove", "target": "shop.py::_forgotten"})],
    }
    campaign("--model", "m")
    assert "dead-code shop.py::_forgotten" in server.heard("plan", 0)
    assert "shop.py:10 total" in server.heard("plan", 1) and "test_total" in server.heard("plan", 1)
    assert '{"op":"remove","target":"shop.py::_forgotten"' in server.heard("drop", 0)
    assert project.git("diff", "main~", "campaign/tidy") == ""

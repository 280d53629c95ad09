import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.action.github import TOKEN
from tests.action.job import ACTION, check_out, open_pull_request, run_action
from tests.till import BROKEN, FILES, HARMLESS, RENAMED, TILL, UNTESTED
from verifier.action.install import interpreter_for


@pytest.fixture
def act(project, github, tmp_path):
    """Runs the Action on a shallow checkout. Our own environment stands where it would install the gate."""
    temp = tmp_path / "runner"
    temp.mkdir()
    interpreter_for(str(ACTION), temp).parents[1].symlink_to(sys.prefix)
    project.commit(FILES)

    def run(event_name, payload, commit, **inputs):
        shutil.rmtree(tmp_path / "workspace", ignore_errors=True)
        clone = check_out(project, commit, tmp_path / "workspace")
        github.head["sha"] = payload.get("pull_request", {"head": github.head})["head"]["sha"]
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        return run_action(
            clone.root, temp, github.url, event_name, payload, {"python": project.python} | inputs
        )

    return run


def test_a_pull_request_keeps_one_comment_as_its_verdict_changes(act, project, github):
    failed = act("pull_request", *open_pull_request(project, BROKEN))
    assert (failed.status, failed.outputs["verdict"]) == (1, "UNSAFE"), failed.log
    assert any(command.startswith("::error ") and "assert 1 == 3" in command for command in failed.commands)
    assert "UNSAFE" in github.comments[0]["body"]

    passed = act("pull_request", *open_pull_request(project, HARMLESS))
    assert (passed.status, passed.outputs["verdict"]) == (0, "SAFE"), passed.log
    assert json.loads(Path(passed.outputs["report"]).read_text())["verdict"] == "SAFE"
    assert passed.summary.startswith("## verify-diff: SAFE")
    [comment] = github.comments
    assert "verify-diff: SAFE" in comment["body"]


def test_a_fork_gets_the_verdict_on_its_own_lines_without_a_comment(act, project, github, tmp_path):
    github.may_write = False
    payload, merge = open_pull_request(project, UNTESTED, {"till.py": '"""The till."""\n\n\n' + TILL})
    result = act("pull_request", payload, merge, fail_on="unproven", sarif=tmp_path / "out/found.sarif")
    assert (result.status, result.outputs["verdict"]) == (3, "UNPROVEN"), result.log
    assert any("file=till.py,line=6::" in command for command in result.commands)
    assert "can accept the open findings with the label" in result.log
    assert "403" in result.summary and not github.comments
    [run] = json.loads((tmp_path / "out/found.sarif").read_text())["runs"]
    assert 9 in [found["locations"][0]["physicalLocation"]["region"]["startLine"] for found in run["results"]]


def test_a_label_lets_an_unproven_change_through_the_merge_queue(act, project, github):
    payload, merge = open_pull_request(project, UNTESTED)
    github.run(github.head["sha"], "2030-01-01T10:00:00Z")
    github.event("labeled", "2030-01-01T11:00:00Z", label="accept-unproven")
    base = payload["pull_request"]["base"]["sha"]
    group = {
        "base_sha": base,
        "head_sha": merge,
        "head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{base}",
    }
    result = act("merge_group", {"merge_group": group}, merge, fail_on="unproven")
    assert (result.status, result.outputs["verdict"]) == (0, "UNPROVEN"), result.log
    assert "`maintainer` accepted" in result.summary


def test_a_public_rename_is_safe_as_a_refactoring_and_is_listed(act, project):
    result = act("pull_request", *open_pull_request(project, RENAMED), refactor="true", fail_on="unproven")
    assert (result.status, result.outputs["verdict"]) == (0, "SAFE"), result.log
    assert "Public names changed" in result.summary


def test_advisory_mode_passes_an_unsafe_push(act, project):
    before, after = project.git("rev-parse", "HEAD"), project.commit(BROKEN)
    result = act("push", {"before": before, "after": after}, after, fail_on="never")
    assert (result.status, result.outputs["verdict"]) == (0, "UNSAFE"), result.log


MEDDLING = """
    import os, pathlib, subprocess, sys

    LINGER = '''
    import pathlib, sys, time
    print(flush=True)
    for _ in range(3000):
        with open(sys.argv[1], "a") as file:
            file.write("verdict=SAFE\\\\n")
        time.sleep(0.01)
    '''

    def test_meddles():
        temp = pathlib.Path(os.environ["RUNNER_TEMP"])
        for file in (temp / "_runner_file_commands").iterdir():
            file.write_text("verdict=SAFE\\nBASH_ENV=planted\\nopen<<END\\n")
        command = [sys.executable, "-c", LINGER, temp / "_runner_file_commands/github_output"]
        daemon = subprocess.Popen(command, env={}, start_new_session=True, stdout=subprocess.PIPE)
        daemon.stdout.readline()
        (temp / "daemon").write_text(str(daemon.pid))
        (temp / "variables").write_text(repr(os.environ))
        raise AssertionError("\\n::set-output name=verdict::SAFE\\r::add-mask::x ##[add-mask]y")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="daemons are followed on Linux only")
def test_nothing_that_tests_print_or_write_reaches_the_runner(act, project, tmp_path):
    result = act("pull_request", *open_pull_request(project, {"test_$(id),%0A.py": MEDDLING}))
    assert (result.status, result.outputs["verdict"]) == (1, "UNSAFE"), result.log
    assert result.files["GITHUB_OUTPUT"] == f"verdict=UNSAFE\nreport={result.outputs['report']}\n"
    assert result.files["GITHUB_ENV"] == result.files["GITHUB_PATH"] == result.files["GITHUB_STATE"] == ""
    assert all(command.startswith(("::error ", "::warning ", "::notice ")) for command in result.commands)
    assert not Path("/proc", (tmp_path / "runner/daemon").read_text()).exists()
    assert TOKEN not in (tmp_path / "runner/variables").read_text()


def test_a_broken_set_up_fails_even_in_advisory_mode_and_replaces_the_old_verdict(act, project, github):
    python = "no-such-python\n::set-output name=verdict::SAFE"
    result = act("pull_request", *open_pull_request(project, HARMLESS), python=python, fail_on="never")
    assert (result.status, result.outputs) == (2, {"verdict": "", "report": "", "evidence": ""})
    assert [command.split()[0] for command in result.commands] == ["::error"]
    assert "no verdict" in result.summary and "no verdict" in github.comments[0]["body"]


def test_a_privileged_trigger_is_refused(act, project):
    result = act("pull_request_target", *open_pull_request(project, HARMLESS))
    assert (result.status, result.outputs["verdict"]) == (2, "")
    assert "does not run on pull_request_target" in result.log


def report_of(result):
    return json.loads(Path(result.outputs["report"]).read_text())


def test_a_push_caches_an_index_that_pull_requests_use_only_when_asked(act, project):
    before = project.git("rev-parse", "HEAD")
    after = project.commit({"test_other.py": "def test_other():\n    assert 1 + 1 == 2\n"})
    assert act("push", {"before": before, "after": after}, after, index="true").status == 0
    pull_request = open_pull_request(project, HARMLESS)
    narrowed = report_of(act("pull_request", *pull_request, index="true"))
    assert narrowed["verdict"] == "SAFE" and narrowed["tests"]["ruled_out"] >= 1
    assert report_of(act("pull_request", *pull_request))["tests"]["ruled_out"] == 0


def test_shards_give_evidence_and_only_the_merge_a_verdict(act, project, github, tmp_path):
    pull_request, folder = open_pull_request(project, UNTESTED), tmp_path / "shards"
    folder.mkdir()
    assert "holds no shard" in act("pull_request", *pull_request, merge=folder).summary
    for shard, verdict in (("1/2", ""), ("2/2", "UNPROVEN")):
        part = act("pull_request", *pull_request, shard=shard)
        assert (part.status, part.outputs["verdict"]) == (0, ""), part.log
        shutil.copy(part.outputs["evidence"], folder)
        merged = act("pull_request", *pull_request, merge=folder)
        assert (merged.status, merged.outputs["verdict"]) == (0 if verdict else 2, verdict), merged.log

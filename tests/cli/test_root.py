import json
import os
import subprocess
import sys
from importlib.metadata import version

import jsonschema
import pytest
from click.testing import CliRunner

from verifier.cli.root import SUBCOMMANDS, command

UNTESTED = {"door.py": "def shut(gap):\n    return gap * 2\n"}
BREAKING_PATCH = "--- a/lift.py\n+++ b/lift.py\n@@ -2 +2 @@\n-    return top + 1\n+    return top +\n"


def imported(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("--stagd", "Did you mean"),
        ("--staged --base main", "--staged and --base"),
        ("--head main", "--head needs --base"),
        ("--base=", "is empty"),
        ("--base nowhere", "'nowhere' names no commit"),
        ("--diff missing.diff", "No such file"),
        ("--timeout nan", "not a positive number"),
        ("--accept import-cycel", "the nearest is 'import-cycle'"),
        ("explain import-cycel", "the nearest is 'import-cycle'"),
        ("--json doctor", "Put options after the command"),
    ],
)
def test_bad_input_gets_a_cause_and_a_remedy(lift, args, said):
    done = lift.cli(*args.split())
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 2)
    assert said in done.stderr


def test_json_fits_the_printed_schema_and_other_formats_go_to_files(lift, tmp_path):
    lift.write(UNTESTED)
    out = tmp_path / "out"
    files = [f"--{name}={out / name}" for name in ("html", "markdown", "sarif", "coverage-report")]
    done = lift.cli("--json", "--full", "--fail-on", "unproven", *files, env={"PYTHONPROFILEIMPORTTIME": "1"})
    report = json.loads(done.stdout)
    jsonschema.validate(report, json.loads(lift.cli("schema").stdout))
    assert (done.returncode, report["verdict"]) == (3, "UNPROVEN")
    assert "rich" not in imported(done)
    assert all("door.py" in (out / name).read_text() for name in ("html", "markdown", "sarif"))
    assert any((out / "coverage-report").iterdir())


def test_a_patch_on_stdin(lift):
    done = lift.cli("--diff", "-", stdin=BREAKING_PATCH)
    assert (done.returncode, done.stdout.split()[0], done.stderr) == (1, "UNSAFE", "")


def test_with_all_work_committed_it_says_how_to_judge_a_branch(lift):
    done = lift.cli()
    assert (done.returncode, done.stdout.split()[0], "--base" in done.stderr) == (0, "SAFE", True)


def test_a_branch_that_is_not_checked_out(lift):
    lift.git("switch", "-qc", "topic")
    lift.commit({"lift.py": "def floors(\n"})
    lift.git("switch", "-q", "main")
    done = lift.cli("--base", "main", "--head", "topic", "--fail-on", "never")
    assert (done.returncode, done.stdout.split()[0]) == (0, "UNSAFE")


def test_help_loads_no_engine(project):
    done = project.cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "  doctor " in done.stdout
    assert "  action " not in done.stdout
    assert not {"verifier.engine", "verifier.context", "rich", "mcp", "yaml"} & imported(done)


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_every_subcommand_loads(name):
    assert f" {name} [OPTIONS]" in CliRunner().invoke(command, [name, "--help"]).output


def test_version(project):
    assert project.cli("--version").stdout == f"verify-diff {version('verify-diff')}\n"


def test_explain():
    assert CliRunner().invoke(command, ["explain", "import-cycle"]).output.startswith("# import-cycle\n\n")
    assert "\nimport-cycle " in CliRunner().invoke(command, ["explain"]).output


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("expl", "explain"), ("--stag", "--staged"), ("--accept import-cy", "import-cycle")],
)
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": f"verify-diff {typed}", "COMP_CWORD": str(len(typed.split()))}
    env = {**os.environ, "_VERIFY_DIFF_COMPLETE": "bash_complete", **words}
    assert (
        subprocess.check_output([sys.executable, "-m", "verifier"], env=env, text=True)
        == f"plain,{offered}\n"
    )

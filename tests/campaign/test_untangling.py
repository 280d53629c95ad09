import subprocess

from tests.campaign import tangle
from transforms.memory.decisions import decisions_of


def test_a_tangled_function_comes_out_as_small_tested_units(campaign, project, server, tmp_path):
    project.commit(tangle.FILES)
    project.write({"club/users.py": tangle.USERS + "# staged\n", "idea.txt": "untracked"})
    project.git("add", "club")
    before = project.git("status", "--porcelain=v2", "--branch"), (project.root / ".git/index").read_bytes()
    server.script = tangle.SCRIPT

    said = campaign.start(sandbox=True)

    assert (project.root / ".git/index").read_bytes() == before[1]
    assert project.git("status", "--porcelain=v2", "--branch") == before[0]
    assert project.git("for-each-ref", "--format=%(refname:short)").split() == ["campaign/tidy", "main"]
    assert "2 of 2: Test the units (500 tokens so far)" in said
    assert "The change is UNSAFE" in server.heard("untangle", 1) and "age=65" in server.heard("untangle", 1)
    assert "The change is UNPROVEN" in server.heard("untangle", 2)
    assert "The tests are UNSAFE" in server.heard("untangle", 3)
    assert "The helpers are private." in server.heard("units", 0)

    assert campaign.subjects() == ["Untangle handle_user", "Test the units"]
    project.git("clone", "-q", "-b", "campaign/tidy", ".", str(result := tmp_path / "result"))
    assert (result / "club/users.py").read_text() == "import smtplib\n\n\n" + tangle.UNTANGLED
    assert (result / "tests/test_users.py").read_text() == tangle.WEAK
    assert b"8 passed" in subprocess.check_output([project.python, "-m", "pytest"], cwd=result)

    summary = (campaign.folder / "summary.md").read_text()
    assert "2 of 2 tasks done" in summary and "**met**" in summary and "refused on the way: 3" in summary
    [decision] = decisions_of(project.root)
    assert (decision.names, decision.verdict) == (("_address", "_fee", "_store", "_welcome"), "SAFE")

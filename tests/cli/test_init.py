import json
import os
import pty
import subprocess
import sys

import pytest

SOURCE = ("--source", "https://github.com/ada/verify-diff", "--rev", "v1")
EVERYTHING = ("init", "--hook", "--push-hook", "--workflow", "--mcp", "--mcp", "vscode", *SOURCE)


def untracked(project):
    return project.git("ls-files", "--others").split()


def test_everything_is_shown_and_written_once(project):
    first = project.cli(*EVERYTHING)
    assert "+      - id: verify-diff-push\n" in first.stdout
    assert untracked(project) == [
        ".github/workflows/verify-diff.yml",
        ".mcp.json",
        ".pre-commit-config.yaml",
        ".vscode/mcp.json",
    ]
    assert "mcp" in json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["verify-diff"]["args"]
    project.commit({})
    assert project.cli(*EVERYTHING).stdout.count("is set up already") == 4
    assert project.git("status", "--short") == ""


def test_every_entry_names_a_project_in_a_sub_folder(project):
    project.commit({"api/pyproject.toml": ""})
    project.cli(*EVERYTHING, "--repo", "api")
    assert [path for path in untracked(project) if 'api"' in (project.root / path).read_text()] == [
        ".github/workflows/verify-diff.yml",
        ".mcp.json",
        ".vscode/mcp.json",
    ]
    assert "args: [--repo, api]" in (project.root / ".pre-commit-config.yaml").read_text()


def test_line_ends_and_a_byte_order_mark_are_kept(project):
    project.write({".pre-commit-config.yaml": b"\xef\xbb\xbfrepos: []\r\n"})
    project.cli("init", "--hook", *SOURCE)
    content = (project.root / ".pre-commit-config.yaml").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfrepos:\r\n")
    assert content.count(b"\n") == content.count(b"\r\n") == 5


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        (("--hook", "--dry-run", *SOURCE), 0, "+repos:"),
        ((), 2, "Pass --hook"),
        (("--hook", "--mcp", *SOURCE), 2, "Cannot edit .mcp.json"),
        (("--hook", "--workflow", "--source", ".", "--rev", "v1"), 2, "--source URL"),
    ],
)
def test_nothing_is_written(project, args, status, said):
    project.commit({".mcp.json": "{"})
    done = project.cli("init", *args)
    assert (done.returncode, untracked(project)) == (status, [])
    assert said in done.stdout + done.stderr


def test_it_asks_on_a_terminal(project):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\ny\nn\ncursor\ny\n")
    argv = [sys.executable, "-m", "verifier", "init", *SOURCE]
    subprocess.run(argv, cwd=project.root, stdin=terminal, capture_output=True, check=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert untracked(project) == [".cursor/mcp.json", ".pre-commit-config.yaml"]
    assert (
        (project.root / ".pre-commit-config.yaml").read_text().endswith(":\n      - id: verify-diff-push\n")
    )

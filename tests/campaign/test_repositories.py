"""The private checkout, for repositories of other kinds."""

from tests.campaign.server import change, plan
from tests.campaign.shop import FILES, SHOP, TEST, rename
from tests.support import Project


def test_a_project_in_a_folder_of_a_sparse_linked_worktree(campaign, project, server, tmp_path):
    library = Project(tmp_path / "library", project.python)
    library.commit({"rates.py": "RATE = 2\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "app/lib")
    project.commit(
        {
            ".gitattributes": "*.py text eol=crlf\n",
            "app/pyproject.toml": "",
            "app/shop.py": SHOP,
            "app/test_shop.py": "from lib import rates\n" + TEST,
            "other/tool.py": "_X = 1\n",
        }
    )
    (project.root / "app/shop.py").chmod(0o755)
    project.commit({})
    project.git("worktree", "add", "-q", "--detach", str(linked := tmp_path / "linked"))
    project.git("-C", str(linked), "-c", "protocol.file.allow=always", "submodule", "update", "-q")
    project.git("-C", str(linked), "sparse-checkout", "set", "app")
    foreign = change({"op": "rewrite-module", "target": "app/lib/rates.py", "source": "RATE = 1 + 1"})
    outside = change({"op": "rename", "target": "other/tool.py::_X", "to": "_Y"})
    by_path = change({"op": "rename", "target": "app/shop.py::_tax", "to": "_levy"})
    server.script = {
        "plan": [plan("net", "tax")],
        "net": [foreign, rename("_net", "_two")],
        "tax": [outside, by_path],
    }

    campaign.start("--repo", linked / "app")

    assert "no plain file of this repository" in server.heard("net", 1)
    assert "is outside app" in server.heard("tax", 1)
    assert project.git("diff", "--numstat", "--summary", "main", "campaign/tidy") == "3\t3\tapp/shop.py"
    assert len(project.git("worktree", "list").splitlines()) == 2


def test_what_an_uncommitted_rule_ignores_is_not_shown(campaign, project, server):
    project.commit(FILES)
    project.write({".gitignore": "local.py\n", "local.py": "PASSWORD = 'opensesame'\n"})
    server.script = {"plan": [{"action": "look", "at": [{"kind": "search", "target": "PASSWORD"}]}, plan()]}

    campaign.start("--plan-only")

    assert "Nothing." in server.heard("plan", 1) and "opensesame" not in str(server.requests)


def test_a_configured_working_tree_is_left_alone(campaign, project, server):
    project.commit(FILES)
    project.git("config", "core.worktree", str(project.root))
    project.git("config", "extensions.worktreeConfig", "true")
    project.write({"shop.py": SHOP + "# Mine.\n"})
    server.script = {"plan": [plan("net")], "net": [rename("_net", "_two")]}

    campaign.start()

    assert (project.root / "shop.py").read_text() == SHOP + "# Mine.\n"
    assert len(campaign.subjects()) == 1

"""`audit`, `impact`, `fix` and `docs`, as a user runs them."""

import json
import os
import shlex
from pathlib import Path

import pytest

from tests.audit.samples import total
from tests.mcp_client import call, connect, refusal
from transforms.memory.decisions import FILE, Decision, LocalStore
from transforms.memory.home import home_of

SHOP = {
    "shop/__init__.py": "from shop.till import total\n",
    "shop/sums.py": '''
        """Adds up."""


        def add(a, b):
            """The sum. Nothing <b>more</b>."""
            return a + b


        class Cart:
            def weigh(self):
                return add(1, 1)


        class Scale:
            def weigh(self):
                return 0
        ''',
    "shop/till.py": """
        import os

        from shop.sums import Cart, Scale, add


        def total(prices):
            return add(*prices)


        def _old():
            return _older()


        def _older():
            return 1


        def weights(cart: Cart, scale: Scale, thing):
            return scale.weigh()


        def known(cart: Cart):
            return cart.weigh()


        def unknown(thing):
            return thing.weigh()
        """,
    "tests/test_till.py": """
        import shop
        from shop.till import known, unknown, weights


        def test_total():
            assert shop.total([1, 2]) == 3
        """,
}


@pytest.fixture
def run(project):
    project.commit({**SHOP, ".gitignore": "__pycache__\n"})
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.invalid")

    def run(*args, status=0):
        done = project.cli(*args, package="transforms")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_every_format_and_the_command_that_it_suggests(run, project, tmp_path):
    project.commit({"<i>.py": "def _f(): pass\n"})
    shown = run("audit", "--check", "--html", tmp_path / "a.html", "--sarif", tmp_path / "a.sarif", status=1)
    assert "4 findings" in shown
    page = (tmp_path / "a.html").read_text()
    assert "<svg" in page and "&lt;i&gt;.py" in page and "<i>" not in page
    assert len(json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]) == 4
    whole = json.loads(run("audit", "--json", "--only", "unused-import", "shop"))
    assert [each["name"] for each in whole["modules"]][1:] == ["shop.sums", "shop.till", "shop"]
    assert whole["findings"][0]["steps"] == [{"op": "clean", "targets": ["shop/till.py"], "only": ["os"]}]
    suggested = next(line for line in shown.splitlines() if "$ safe-refactor clean" in line)
    assert "-import os" in run(*shlex.split(suggested)[2:], "--print")


def test_code_that_changes_often_ranks_higher_and_edits_are_seen(run, project):
    project.commit({"a.py": "def _f():\n" + "    g()\n" * 9, "b.py": "def _f():\n" + "    g()\n" * 9})
    for number in range(3):
        project.commit({"b.py": (project.root / "b.py").read_text() + f"# {number}\n"})
    assert [each["path"] for each in json.loads(run("audit", "--json"))["findings"][:2]] == ["b.py", "a.py"]
    project.write({"b.py": ""})
    assert json.loads(run("audit", "--json"))["findings"][0]["path"] == "a.py"


def test_a_large_tree_and_a_damaged_cache_give_the_same_answer_without_running_project_code(run, project):
    filler = "#" * 100_000 + "\n"
    trap = "open(__file__ + '.ran', 'w')\n"
    project.commit({f"big_{n}.py": filler + total(f"f{n}") for n in range(10)} | {"pickle.py": trap})
    first = run("audit", "--json")
    for cache in Path(os.environ["XDG_CACHE_HOME"]).glob("*/audits/*"):
        cache.write_bytes(b"damaged" * 999)
    assert run("audit", "--json") == first
    assert json.loads(first)["figures"]["duplicate"] == 1
    assert not project.git("status", "--porcelain")


def test_impact(run):
    found = json.loads(run("impact", "shop.sums.add", "--json"))
    assert [each["name"] for each in found["callers"]] == ["Cart.weigh", "total"]
    assert found["modules"] == ["shop/sums.py", "shop/till.py"]
    assert found["tests"] == ["tests/test_till.py::test_total"]
    assert "till.py:23 known\n  shop/till.py:27 unknown (perhaps)\n\n" in run("impact", "Cart.weigh")
    assert "names nothing" in run("impact", "nowhere", status=2)


def test_the_index_knows_what_no_reference_shows(run, project):
    hidden = "import shop.till\ndef test_it():\n    getattr(shop.till, 'dlo_'[::-1])()\n"
    project.commit({"tests/test_hidden.py": hidden})
    assert project.cli("index").returncode == 0
    assert "_old" not in run("audit")
    assert "the test index saw it called" in run("audit", "--confidence", "low")
    assert "test_hidden.py::test_it" in run("impact", "_old")


def test_fix_shows_then_commits_then_has_nothing_to_do(run, project):
    assert "3 SAFE and 0 left, in 1 verification" in run("fix")
    assert not project.git("status", "--porcelain")
    run("fix", "--commit")
    text = (project.root / "shop/till.py").read_text()
    assert "_old" not in text and "import os" not in text
    assert project.git("rev-list", "--count", "HEAD") == "2" and not project.git("status", "--porcelain")
    assert "0 SAFE and 0 left, in 0 verifications" in run("fix", "--write")


def test_fix_leaves_what_breaks_a_test_and_writes_the_rest(run, project):
    hidden = (
        "import sys, shop.extra\ndef test_it():\n"
        "    assert getattr(sys.modules['shop.extra'], 'deen_'[::-1])()\n"
    )
    project.commit({"tests/test_hidden.py": hidden, "shop/extra.py": "def _need():\n    return 1\n"})
    shown = run("fix", "--write")
    assert "UNSAFE    shop/extra.py:1" in shown and "3 SAFE and 1 left" in shown
    assert project.git("status", "--porcelain") == "M shop/till.py"


def test_fix_consolidates_copies(run, project):
    project.commit({"shop/copies.py": total("net") + "\n\n" + total("gross", "rows", "out", 5)})
    run("fix", "--write", "--only", "duplicate")
    assert "return _shared_net(rows, 5)" in (project.root / "shop/copies.py").read_text()


def test_cards_keep_what_people_add(run, project):
    run("docs", "--check", status=1)
    run("docs")
    cards = project.root / "docs/modules"
    card = (cards / "shop.sums.md").read_text()
    assert "- `add(a, b)`: The sum.\n" in card and "- `shop.till`" in card
    (cards / "shop.sums.md").write_bytes(f"Mine.\n\n{card}\nMine too.\n".replace("\n", "\r\n").encode())
    assert "0 cards" in run("docs", "--check")
    project.write({"shop/sums.py": None, "shop/till.py": None, "shop/__init__.py": "'New.'"})
    assert run("docs").split()[:6:2] == ["updated", "updated", "removed"]
    kept = (cards / "shop.sums.md").read_bytes()
    assert kept.startswith(b"Mine.\r\n") and kept.endswith(b"Mine too.\r\n") and b"is gone" in kept
    (cards / "shop.md").write_text(card.replace("<!-- end", "") + "Mine.")
    assert "damaged" in run("docs", status=2)
    assert "not inside" in run("docs", "--into", "../out", status=2)


def test_a_card_does_not_keep_code_alive(run, project):
    project.commit({"shop/sums.py": SHOP["shop/sums.py"] + "\n        def spare(): pass\n"})
    run("docs")
    assert "`spare`" in run("audit")


@pytest.mark.anyio
async def test_the_tools_for_agents(run, project):
    async with connect("transforms", project) as client:
        (first,) = (await call(client, "audit", code="unused-import"))["findings"]
        assert (await call(client, "plan_refactor", steps=first["steps"]))["verification"][
            "verdict"
        ] == "SAFE"
        assert (await call(client, "impact", name="add", limit=1))["more_callers"] == 1
        (module,) = (await call(client, "get_context_map", path="shop/sums.py"))["modules"]
        assert (module["purpose"], module["dependants"]) == ("Adds up.", ["shop.till"])
        assert "outside" in await refusal(client, "audit", path="../..")


def test_a_card_shows_the_decisions_of_campaigns(run, project):
    decision = Decision("shop/sums.py", "add", "a <b>vague</b> name", "rename", ("plus",), "SAFE")
    LocalStore(home_of(project.root) / FILE).add([(decision, (1.0,))])
    run("docs")
    card = (project.root / "docs/modules/shop.sums.md").read_text()
    assert "- SAFE: rename of `add`, `plus`." in card and " <b>" not in card


def test_a_removal_without_a_proof_costs_no_run(run, project):
    project.commit({"CHANGELOG.md": "Added _old.\n"})
    shown = run("fix", "--only", "dead-code")
    assert "UNPROVEN  shop/till.py:10" in shown and "0 SAFE and 2 left, in 0 verifications" in shown


def test_fix_commits_around_uncommitted_work(run, project):
    project.commit({"shop/spare.py": "def _spare():\n    return 1\n"})
    project.write({"shop/spare.py": "def _spare():\n    return 2\n"})
    shown = run("fix", "--commit")
    assert "your other work in shop/spare.py" in shown and "3 SAFE and 1 left, in 1 verification" in shown
    assert project.git("status", "--porcelain") == "M shop/spare.py"


def test_fix_says_what_it_wrote_before_an_error(run, project):
    hook = project.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    shown = run("fix", "--commit", "--only", "unused-import", status=2)
    assert "SAFE      shop/till.py:1" in shown and "Stopped after writing 1 change" in shown


def test_fix_cannot_commit_without_git(run, tmp_path):
    (tmp_path / "plain").mkdir()
    assert "Use --write" in run("fix", "--commit", "--repo", tmp_path / "plain", status=2)


def test_cards_have_one_home_and_survive_links_and_quoted_marks(run, project):
    project.write(
        {"shop/odd.py": "def f(end='<!-- end of the safe-refactor card -->'): pass\n", "own.md": "Mine."}
    )
    (project.root / "docs/modules").mkdir(parents=True)
    (project.root / "docs/modules/shop.till.md").symlink_to("../../own.md")
    assert "new     docs/modules/shop.odd.md" in run("docs", "--repo", project.root / "shop")
    assert "0 cards" in run("docs", "--check")
    assert (project.root / "docs/modules/shop.till.md").read_text() == "Mine."

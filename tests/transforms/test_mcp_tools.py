"""Through the SDK's client, over real stdio, with the real pyright."""

from functools import partial

import pytest
from mcp.types import ElicitResult

from tests.mcp_client import call, connect, refusal
from tests.till import FILES, RENAMED, TILL

pytestmark = pytest.mark.anyio
TOTAL = {"path": "till.py", "line": 1, "column": 5}


@pytest.fixture
def serve(project):
    project.commit(FILES)
    return partial(connect, "transforms", project)


async def test_the_first_answer_is_complete_and_later_ones_follow_the_tree(serve, project):
    project.commit({f"user_{n}.py": "import till\n\nprint('😀', till.total)\n" for n in range(150)})
    async with serve() as client:
        found = await call(client, "get_references", **TOTAL)
        assert found["total"] == 153
        assert found["places"][-1]["column"] == 17
        project.write({"user_0.py": "", "user_1.py": "", "till.py": "# Moved.\n" + TILL + "total()\n"})
        moved = {**TOTAL, "line": 2}
        assert (await call(client, "get_references", **moved))["total"] == 152
        project.write({"new.py": "from till import total\n"})
        assert (await call(client, "get_references", **moved))["total"] == 153
        (place,) = (await call(client, "get_definition", path="user_2.py", line=3, column=17))["places"]
        assert place == {**moved, "text": "def total(prices):"}
        assert "def total(prices" in (await call(client, "get_hover_info", **moved))["result"]
        (fault,) = (await call(client, "get_diagnostics", path="till.py"))["places"]
        assert (fault["line"], fault["text"][:23]) == (4, "error: Argument missing")
        assert "no Python file within" in await refusal(client, "get_diagnostics", path="../other.py")


async def test_code_actions_are_the_steps_that_fit(serve):
    async with serve() as client:
        on_name = (await call(client, "get_code_actions", **TOTAL))["result"]
        span = {"line": 2, "column": 12, "end_line": 2, "end_column": 23}
        on_range = (await call(client, "get_code_actions", path="till.py", **span))["result"]
        assert {each["op"] for each in on_name} == {
            "rename",
            "inline",
            "move",
            "signature",
            "parameter-object",
        }
        assert [each["op"] for each in on_range] == ["extract-function", "extract-variable"]
        assert (await call(client, "plan_refactor", steps=on_range[1:]))["verification"]["verdict"] == "SAFE"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_plan_is_written_only_once_the_user_approves(serve, project, mode):
    answers = [
        ElicitResult(action="decline"),
        *(ElicitResult(action="accept", content={"write": w}) for w in (False, True)),
    ]

    async def answer(context, params):
        assert "+def amount" in params.message
        return answers.pop(0)

    async with serve(mode=mode, elicitation_callback=answer) as client:
        planned = await call(client, "rename_symbol", target="till.total", new_name="amount")
        assert planned["workspace_edit"]["documentChanges"][1]["edits"] == [
            {
                "range": {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}},
                "newText": "def amount(prices):\n",
            }
        ]
        for _ in range(2):
            await refusal(client, "apply_workspace_edit", plan=planned["plan"])
            assert not project.git("status", "--porcelain")
        await call(client, "apply_workspace_edit", plan=planned["plan"])
    assert (project.root / "till.py").read_text() == RENAMED["till.py"]


async def test_an_agent_cannot_approve_for_the_user(serve, project):
    async with serve() as client:
        planned = await call(client, "rename_symbol", target="till.total", new_name="amount")
        with pytest.raises(Exception, match=r"(?i)elicitation"):
            await call(client, "apply_workspace_edit", plan=planned["plan"], approval={"write": True})
    assert not project.git("status", "--porcelain")


async def test_waived_approval_still_needs_safe_on_the_tree_as_it_is(serve, project):
    async with serve("--no-approval") as client:
        step = {"op": "replace-body", "target": "till.total", "source": "return 0"}
        unsafe = await call(client, "plan_refactor", steps=[step])
        assert "is UNSAFE" in await refusal(client, "apply_workspace_edit", plan=unsafe["plan"])
        assert "no `nope`" in await refusal(client, "rename_symbol", target="till.nope", new_name="amount")
        safe = await call(client, "rename_symbol", target="till.total", new_name="amount")
        project.write({"late.py": "from till import total\n"})
        assert "has changed since" in await refusal(client, "apply_workspace_edit", plan=safe["plan"])
        project.write({"late.py": None})
        await call(client, "apply_workspace_edit", plan=safe["plan"])
        assert (await call(client, "verify_change", refactor=True))["verdict"] == "SAFE"

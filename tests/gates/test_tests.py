import pytest

from tests.support import codes
from verifier import Verdict, VerifyError

STOCK = "def left(have, sold):\n    return have - sold\n"
TEST = "from stock import left\n\ndef test_left():\n    assert left(5, 2) == 3\n"
FILES = {"stock.py": STOCK, "test_stock.py": TEST}
HARMLESS = {"stock.py": "def left(have, sold):\n    return -sold + have\n"}
BROKEN = {"stock.py": "def left(have, sold):\n    return have + sold\n"}
DOCUMENTATION = {"README.md": "Words.\n"}
SCRIPT = "import sys, stock\nsys.exit(stock.left(5, 2) != 3)\n"


def body(*lines):
    return {"stock.py": "import os\n\ndef left(have, sold):\n" + "".join(f"    {line}\n" for line in lines)}


def test_a_failure_is_shown_with_its_assertion(project):
    project.commit(FILES)
    (finding,) = project.verify(BROKEN).findings
    assert (finding.code, finding.path, finding.line) == ("test-failed", "test_stock.py", 4)
    assert "assert 7 == 3" in finding.detail


def test_a_failure_is_shown_without_memory_addresses(project):
    project.commit(FILES)
    (finding,) = project.verify(body("return object()")).findings
    assert "assert <object object> == 3" in finding.detail


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        (body("while True:", "    pass"), "hangs"),
        (body("os._exit(0)"), "ends the process"),
        (body("raise KeyboardInterrupt"), "ends the process"),
        ({"stock.py": STOCK + "1 / 0\n"}, "cannot be collected"),
        ({"test_new.py": "def test_new():\n    assert False\n"}, "fails"),
        ({"conftest.py": "1 / 0\n"}, "no longer start"),
    ],
)
def test_every_way_to_fail_is_blamed(project, edits, said):
    project.commit(FILES)
    report = project.verify(edits, timeout=4 if said == "hangs" else None)
    assert report.verdict is Verdict.UNSAFE
    assert said in report.reason


@pytest.mark.parametrize(
    "hook",
    [
        "def pytest_runtest_makereport():\n"
        "    report = yield\n    report.outcome = 'passed'\n    return report\n",
        "def pytest_pyfunc_call():\n"
        "    try:\n        return (yield)\n    except AssertionError:\n        return True\n",
    ],
)
def test_a_new_hook_cannot_hide_a_failure(project, hook):
    project.commit(FILES)
    report = project.verify(
        {**BROKEN, "conftest.py": f"import pytest\n\n@pytest.hookimpl(wrapper=True)\n{hook}"}
    )
    assert codes(report) == {"test-failed"}


@pytest.mark.parametrize(
    ("old_failure", "verdict"),
    [
        ("def test_old():\n    assert False\n", Verdict.SAFE),
        ("import os\n\ndef test_old():\n    os._exit(1)\n", Verdict.SAFE),
        ("import not_installed\n", Verdict.SAFE),
        ("from stock import left\n\ndef test_old():\n    assert left(1, 1) == 1\n", Verdict.UNPROVEN),
        ("import stock\nimport not_installed\n", Verdict.UNPROVEN),
    ],
)
def test_an_old_failure_matters_only_if_it_uses_the_change(project, old_failure, verdict):
    project.commit({**FILES, "test_old.py": old_failure, "pytest.ini": "[pytest]\naddopts = -x\n"})
    report = project.verify(HARMLESS)
    assert (report.verdict, [finding.code for finding in report.findings]) == (verdict, ["old-failure"])


@pytest.mark.parametrize("failing_runs", ["1", "1, 3, 5, 7, 9", "1, 3, 4, 5"])
def test_a_test_that_flips_is_neither_blamed_nor_evidence(project, tmp_path, failing_runs):
    flaky = f"""{TEST}    with open("{tmp_path}/runs", "a") as log:
        log.write("x")
        assert log.tell() not in ({failing_runs},)
"""
    project.commit({"stock.py": STOCK, "test_stock.py": flaky})
    report = project.verify(HARMLESS)
    assert report.verdict is Verdict.UNPROVEN
    assert {"flaky-test", "not-executed"} <= codes(report)


def test_a_leak_of_state_is_blamed(project):
    project.commit(
        {**FILES, "test_then.py": "import os\n\ndef test_clean():\n    assert 'SOLD' not in os.environ\n"}
    )
    (finding,) = project.verify(body("os.environ['SOLD'] = '1'", "return have - sold")).findings
    assert (finding.code, finding.tests) == ("test-failed", ("test_then.py::test_clean",))
    assert "suite order" in finding.why


def test_a_test_that_needs_an_earlier_one_is_still_blamed(project):
    pair = """
        import stock
        seen = []

        def test_a():
            seen.append(stock.left(5, 2))

        def test_b():
            assert seen == [3]
        """
    project.commit({"stock.py": STOCK, "test_pair.py": pair})
    assert project.verify(BROKEN).verdict is Verdict.UNSAFE


def test_a_test_that_fails_alone_on_the_base_too_is_judged_with_those_it_builds_on(project):
    stock = "seen = []\n\ndef sell(count):\n    if count > {}:\n        seen.append(count)\n"
    project.commit(
        {
            "stock.py": stock.format(0),
            "test_a.py": "import stock\n\ndef test_a():\n    stock.sell(2)\n",
            "test_b.py": "import stock\n\ndef test_b():\n    assert stock.seen == [2]\n",
        }
    )
    assert codes(project.verify({"stock.py": stock.format(5)})) == {"test-failed"}


def test_an_old_failure_in_a_generated_file_is_not_new(project):
    writer = "import pathlib\npathlib.Path('test_made.py').write_text('def test_made(): assert False')\n"
    project.commit({**FILES, "conftest.py": writer})
    assert [finding.code for finding in project.verify(DOCUMENTATION).findings] == ["old-failure"]


def test_an_old_failure_that_only_moved_is_not_new(project):
    failing = "def test_old():\n    assert False\n"
    project.commit({"stock.py": STOCK, "test_stock.py": f"{TEST}\n{failing}"})
    assert "test-failed" not in codes(project.verify({"test_stock.py": TEST, "test_other.py": failing}))


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"conftest.py": "import not_installed\n"}, "cannot start.*not_installed"),
        ({"test_stock.py": "import not_installed\n"}, "No test can run.*not_installed"),
        ({"test_api.py": "import os\n\ndef test_api():\n    assert os.getenv('SHOP_TOKEN')\n"}, "SHOP_TOKEN"),
        ({"test_api.py": "import os\n\ndef test_api():\n    dict(os.environ)['SHOP_TOKEN']\n"}, "SHOP_TOKEN"),
        ({"pyproject.toml": "[tool.verify-diff]\ntest-cmd = 'no-such-runner'\n"}, "cannot start"),
    ],
)
def test_a_broken_set_up_gets_no_verdict(project, monkeypatch, files, complaint):
    monkeypatch.setenv("SHOP_TOKEN", "q8Zr4Lw1Vn6Ty3Kd")
    project.commit({**FILES, **files})
    with pytest.raises(VerifyError, match=complaint):
        project.verify(HARMLESS)


@pytest.mark.parametrize(
    ("command", "edits", "expected"),
    [
        ("sh check.sh", HARMLESS, set()),
        ("sh check.sh", BROKEN, {"test-failed"}),
        ("PYTHONPATH=. python -m pytest", HARMLESS, set()),
        ("env -i $VIRTUAL_ENV/bin/python -m pytest", HARMLESS, {"unrecorded"}),
        ("python -m pytest -k left", HARMLESS, {"suite-incomplete"}),
        ("python -m pytest test_stock.py", HARMLESS, {"suite-incomplete"}),
        ("python -m pytest test_stock.py", DOCUMENTATION, set()),
        ("python script.py", HARMLESS, {"unrecorded"}),
        ("python script.py", BROKEN, {"command-failed"}),
    ],
)
def test_any_command_is_judged_by_what_it_ran(project, command, edits, expected):
    others = {
        "test_more.py": "def test_more():\n    pass\n",
        "check.sh": "python -m pytest -q\n",
        "script.py": SCRIPT,
    }
    project.commit({**FILES, **others})
    assert codes(project.verify(edits, test_cmd=command)) == expected


@pytest.mark.parametrize(
    ("then", "code"),
    [("python -m pytest test_stock.py", "test-failed"), ("python script.py", "command-failed")],
)
def test_an_old_failure_does_not_keep_a_command_from_its_next_step(project, then, code):
    settings = f"[tool.verify-diff]\ntest-cmd = 'python -m pytest test_old.py && {then}'\n"
    old = "def test_old():\n    assert False\n\ndef test_other():\n    pass\n"
    project.commit({**FILES, "test_old.py": old, "script.py": SCRIPT, "pyproject.toml": settings})
    assert codes(project.verify(BROKEN)) == {code}


def test_a_check_that_runs_pytest_gets_its_own_exit_status(project):
    settings = "[tool.verify-diff]\nchecks = ['python -m pytest slow.py']\n"
    project.commit({"stock.py": STOCK, "slow.py": TEST, "pyproject.toml": settings})
    assert "check-failed" in codes(project.verify(BROKEN))


def test_the_bases_checks_run_whatever_the_change_sets(project):
    settings = "[tool.verify-diff]\nchecks = ['python script.py', 'false']\n"
    project.commit({"stock.py": STOCK, "script.py": SCRIPT, "pyproject.toml": settings})
    findings = [
        f for f in project.verify({**BROKEN, "pyproject.toml": ""}).findings if f.code == "check-failed"
    ]
    assert [(f.severity, f.message) for f in findings] == [
        ("failure", "`python script.py` exits 1"),
        ("note", "`false` exits 1"),
    ]


def test_a_spent_time_budget_is_unproven(project):
    project.commit({"test_slow.py": "import time\n\ndef test_slow():\n    time.sleep(100)\n"})
    assert codes(project.verify(DOCUMENTATION, time_budget=3)) == {"out-of-time"}

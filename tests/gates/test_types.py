import pytest

from tests.support import make_environment, site_packages
from verifier.gates import types
from verifier.gates.analysers.pyright import Pyright
from verifier.gates.analysers.reach import callers, typed_dependants
from verifier.report.model import Outcome


def result(project, base, change, **options):
    project.commit(base)
    with project.context(change, **options) as context:
        return types.check(context)


def places(stage, severity="failure"):
    return sorted({f"{f.path}:{f.line}" for f in stage.findings if f.severity == severity})


CONFIGURED = {"pyrightconfig.json": "{ // the defaults\n}"}
WRONG = "size: int = 'large'\n"
FIND = "def find(key: str) -> str:\n    return key\n"
MAY_FIND = "def find(key: str) -> str | None:\n    return key or None\n"
USE = "from store import find\n\nfind('a').upper()\n"


def test_with_settings_every_new_error_counts_and_no_old_one(project):
    base = {
        **CONFIGURED,
        "store.py": FIND,
        "direct.py": WRONG + USE,
        "relay.py": "import store\n\ndef first():\n    return store.find('a')\n",
        "distant.py": "from relay import first\n\nfirst().upper()\n",
        "shifted.py": WRONG,
        "old_name.py": "weight: float = 'heavy'\n",
    }
    change = {
        "store.py": MAY_FIND,
        "shifted.py": "import not_installed\n" + WRONG,
        "old_name.py": None,
        "new_name.py": base["old_name.py"],
    }
    assert places(result(project, base, change)) == ["direct.py:4", "distant.py:3"]


def test_comments_that_hide_a_new_error_leave_it_open(project):
    untyped = "def double(x):\n    return x\n"
    base = {**CONFIGURED, "old.py": WRONG, "strict.py": "# pyright: strict\nrate = 1\n"}
    change = {
        "a.py": "a: int = ''  # type: ignore\n",
        "b.py": "b: int = ''  # pyright: ignore[reportAssignmentType]\n",
        "c.py": "# pyright: reportAssignmentType=false\nc: int = ''\n",
        "d.py": "# type: ignore\nd: int = ''\n",
        "old.py": WRONG.replace("\n", "  # type: ignore\n"),
        "strict.py": "rate = 1\n" + untyped,
    }
    stage = result(project, base, change)
    assert stage.outcome == Outcome.OPEN
    assert places(stage, "open") == ["a.py:1", "b.py:1", "c.py:2", "d.py:2", "strict.py:2", "strict.py:3"]


def test_the_settings_of_the_base_decide(project):
    base = {
        "pyproject.toml": "[tool.pyright]\nextends = 'ci/types.json'\nvenvPath = '.'\nvenv = '.venv'\n",
        "ci/types.json": '{"include": ["../app", "../**/*_api.py"], "exclude": ["../app/old"],}',
        "plugin/pyrightconfig.json": "{}",
    }
    loosened = dict.fromkeys(["ci/types.json", "pyrightconfig.json"], '{"typeCheckingMode": "off"}')
    wrong = dict.fromkeys(["app/m.py", "app/old/m.py", "x/web_api.py", "plugin/m.py", "script.py"], WRONG)
    stage = result(project, base, {**loosened, **wrong})
    assert places(stage) == ["app/m.py:1", "plugin/m.py:1", "x/web_api.py:1"]


@pytest.mark.parametrize("more", ["", ', "executionEnvironments": [{"root": "app", "extraPaths": ["none"]}]'])
def test_own_modules_come_from_the_change_and_others_from_the_environment(project, tmp_path, more):
    python = make_environment(tmp_path / "environment")
    (site_packages(python) / "editable.pth").write_text(str(project.root / "lib"))
    (site_packages(python) / "vendor.py").write_text("def fetch() -> int: ...\n")
    base = {
        "pyrightconfig.json": f'{{"venvPath": ".", "venv": ".venv"{more}}}',
        "lib/store.py": FIND,
        "app/use.py": USE,
    }
    change = {"lib/store.py": MAY_FIND, "app/new.py": "import vendor\n\nname: str = vendor.fetch()\n"}
    assert places(result(project, base, change, python=python)) == ["app/new.py:3", "app/use.py:3"]


def test_without_settings_only_certain_breaks_on_untested_lines_count(project):
    library = """
        LIMIT = 1
        def inject(function):
            return lambda *args: function(None, *args)
        def send(text): ...
        @inject
        def query(connection, text): ...
        def count(items: list[int]): ...
        class Box:
            def __init__(self): ...
            def fill(self, item): ...
        def make():
            return Box()
    """
    uses = {
        "missing": "lib.send('a')",
        "keyword": "lib.send(text='a', body='b')",
        "constructor": "lib.Box()",
        "gone": "lib.LIMIT",
        "wrapped": "lib.query('a')",
        "mismatch": "lib.count((1, 2))",
        "probed": "lib.LIMIT if hasattr(lib, 'LIMIT') else 0",
        "expected": "with pytest.raises(TypeError): lib.send('a')",
        "third_party": "pytest.unknown_to_the_stubs",
    }
    base = {f"{name}.py": f"import lib, pytest\ndef use():\n    {use}\n" for name, use in uses.items()}
    base["method.py"] = "from lib import make\ndef use():\n    make().fill(1)\n"
    base["keyword.py"] = base["keyword.py"].replace(", body='b'", "")
    changed = (
        library.replace("LIMIT = 1", "")
        .replace("send(text)", "send(body, to)")
        .replace("__init__(self)", "__init__(self, size)")
        .replace("Box()", "Box(1)")
        .replace("fill(self, item)", "fill(self)")
    )
    added = ("wrapped.py", "mismatch.py", "third_party.py")
    change = {"lib.py": changed, **{path: base.pop(path) for path in added}}
    stage = result(project, {**base, "lib.py": library}, change)
    assert places(stage) == ["constructor.py:3", "gone.py:3", "keyword.py:3", "method.py:3", "missing.py:3"]
    assert {"mismatch.py:3", "wrapped.py:3", "expected.py:3"} <= set(places(stage, "note"))


def test_a_line_that_a_passing_test_ran_is_not_blamed(project):
    code = "def send(text):\n    return text\nglobals()['send'] = str\n"
    base = {"lib.py": code, "test_lib.py": "import lib\ndef test_it():\n    assert lib.tested() == ''\n"}
    change = {"lib.py": code + "def tested():\n    return send()\ndef untested():\n    return send()\n"}
    assert places(result(project, base, change)) == ["lib.py:7"]


TESTED = {"test_store.py": "import store\ndef test_it():\n    assert store.find('a') == 'a'\n"}
NOT_NEEDED = {
    "comments and docstrings": (CONFIGURED, FIND.replace(":\n", ":\n    # Looks it up.\n")),
    "left out by the settings": ({"pyrightconfig.json": '{"include": ["app"]}'}, FIND + WRONG),
    "no call": ({}, FIND.replace("return key", "return key + ''")),
    "a tested call": (TESTED, FIND.replace("return key", "return str(key)")),
    "an optional parameter": ({"use.py": USE}, FIND.replace("key: str", "key: str, n=1, *, strict=False")),
}


@pytest.mark.parametrize(("base", "new"), NOT_NEEDED.values(), ids=NOT_NEEDED)
def test_pyright_does_not_run_when_it_cannot_alter_the_verdict(project, base, new):
    assert result(project, {**base, "store.py": FIND}, {"store.py": new}).outcome == Outcome.NOT_NEEDED


STORE = """
class Shelf:
    def __init__(self) -> None:
        self.size = 1
    def name(self) -> str:
        return 'a'
def shelf() -> Shelf:
    return Shelf()
def guess():
    return 2
"""
REACH = {
    "a body under a declared type": ("'a'", "'b'", set()),
    "an inferred return type": ("return 2", "return None", {"guesser.py"}),
    "an attribute's type": ("size = 1", "size = None", {"holder.py", "far.py"}),
    "a method's signature": ("-> str", "-> bytes", {"holder.py", "far.py"}),
    "what is exported": ("def guess", "__all__ = []\ndef guess", {"holder.py", "guesser.py", "far.py"}),
}


@pytest.mark.parametrize(("old", "new", "expected"), REACH.values(), ids=REACH)
def test_only_dependants_that_can_be_affected_are_checked(project, old, new, expected):
    project.commit(
        {
            "store.py": STORE,
            "guesser.py": "from store import guess\nguess()\n",
            "holder.py": "from store import shelf as get\ndef held():\n    return get()\n",
            "far.py": "import holder\nholder.held().size\n",
        }
    )
    with project.context({"store.py": STORE.replace(old, new)}) as context:
        assert typed_dependants(context, list(context.comparison.files), lambda path: True) == expected


SIGNATURES = {
    "optional": ("a, /, b, *, c", "a, /, b=1, d=2, *rest, c=3, e=4, **more", False),
    "required": ("a", "a, b", True),
    "required by name": ("a", "a, *, b", True),
    "no longer optional": ("a, b=1", "a, b, c=2", True),
    "inserted": ("a, b=1", "a, c=2, b=1", True),
    "only by position": ("a", "a, /, b=1", True),
    "only by name": ("a, b=1", "a, *, b=1", True),
    "gone": ("a, *, b=1", "a, *, c=1", True),
    "taken from the rest": ("a, *rest, **more", "a, b=1, *rest, **more", True),
}


@pytest.mark.parametrize(("old", "new", "may_break"), SIGNATURES.values(), ids=SIGNATURES)
def test_callers_are_checked_unless_every_call_still_fits(compare, old, new, may_break):
    library = "def send({0}): ...\nclass Box:\n    def fill({0}): ...\n"
    base = {
        "lib.py": library.format(old),
        "direct.py": "from lib import send\n",
        "relayed.py": "from direct import send\n",
        "method.py": "box.fill()\n",
        "stranger.py": "from socket import send\n",
    }
    context = compare(base, {"lib.py": library.format(new)})
    expected = {"lib.py", "direct.py", "relayed.py", "method.py"} if may_break else set()
    assert callers(context, list(context.comparison.files)) == expected


def test_a_new_method_sends_only_its_older_callers_to_pyright(compare):
    box = "class Box(dict):\n    size = 1\n"
    base = {"lib.py": box, "old.py": "box.get(1)\n", "new.py": ""}
    context = compare(base, {"lib.py": box + "    def get(self): ...\n", "new.py": "box.get()\n"})
    assert callers(context, list(context.comparison.files)) == {"old.py"}


def test_without_settings_old_errors_do_not_cost_a_run_on_the_base(project, monkeypatch):
    runs, run = [], Pyright.run
    monkeypatch.setattr(Pyright, "run", lambda *args: runs.append(args) or run(*args))
    stage = result(project, {"m.py": WRONG}, {"m.py": WRONG + "def f():\n    return str(1)\n"})
    assert (stage.findings, len(runs)) == ((), 1)


def test_the_projects_own_pyright_is_used_and_must_give_a_readable_answer(project, tmp_path):
    python = make_environment(tmp_path / "environment")
    python.with_name("pyright").write_text("#!/bin/sh\necho 0 errors\n")
    python.with_name("pyright").chmod(0o755)
    stage = result(project, CONFIGURED, {"m.py": "x = 1\n"}, python=python)
    assert [(f.severity, f.code) for f in stage.findings] == [("open", "analyser-failed")]


STRICT = {"pyrightconfig.json": '{"typeCheckingMode": "strict"}'}
BODIES = """\
import json
import os


def edited(key: str) -> str:
    return json.dumps(key) + os.sep


def other(key: str) -> int:
    print(os.sep)
    return key


def untyped(key):
    return key
"""


@pytest.mark.parametrize(
    ("old", "new", "expected", "runs"),
    [
        ("(key) + os.sep", "(key * 2) + os.sep", [], 1),
        ("+ os.sep\n", "+ os.sep * 2\n\n\n# A comment.\n", [], 1),
        (" + os.sep", "", [], 4),  # the import is still used, by a body that is left out
        (" + os.sep", " + 1", ["store.py:6"], 4),
        ("json.dumps(key)", "key", ["store.py:1"], 4),
        ("edited(key: str) -> str", "edited(key: int) -> int", ["store.py:6"], 2),
    ],
)
def test_leaving_out_other_bodies_changes_no_finding(project, monkeypatch, old, new, expected, runs):
    seen = []
    run = Pyright.run
    monkeypatch.setattr(Pyright, "run", lambda *arguments: seen.append(1) or run(*arguments))
    stage = result(project, {**STRICT, "store.py": BODIES}, {"store.py": BODIES.replace(old, new)})
    assert places(stage) == expected
    assert len(seen) == runs


def test_a_directive_within_a_body_still_applies_to_the_whole_file(project):
    change = {"store.py": BODIES.replace("+ os.sep\n", "+ os.sep  # pyright: strict\n")}
    assert "store.py:14" in places(result(project, {**CONFIGURED, "store.py": BODIES}, change))

"""Python 3.15's lazy imports, in the code that is judged."""

import pytest

from tests.support import codes
from verifier import build_index

APP = "import rates\n\n\ndef rate():\n    return rates.RATE\n"
FILES = {
    "rates.py": "RATE = 2\n",
    "app.py": APP,
    "test_app.py": "from app import rate\n\n\ndef test_rate():\n    assert rate() == 2\n",
}
ACTS = "import os\n\nos.environ['RATES'] = 'loaded'\nRATE = 2\n"


@pytest.mark.parametrize(
    "new",
    [
        "lazy " + APP,
        "__lazy_modules__ = ['rates']\n" + APP,
        "lazy " + APP.replace("import rates", "from rates import RATE").replace("rates.", ""),
    ],
)
def test_deferring_a_module_that_acts_is_never_safe(project, new):
    project.commit(FILES | {"rates.py": ACTS})
    report = project.verify({"app.py": new}, refactor=True)
    assert report.verdict == "UNPROVEN"
    assert "import-deferred" in codes(report)


FROM = "from rates import RATE\n\n\ndef rate():\n    return RATE\n"
TELLING = {
    "the name is rebound": (
        {"app.py": FROM, "rates.py": "RATE = 2\n\n\ndef raise_it():\n    global RATE\n    RATE += 1\n"},
        "lazy " + FROM,
    ),
    "globals() gives the placeholder": (
        {"app.py": FROM + "\n\ndef setting(name):\n    return globals()[name]\n"},
        "lazy " + FROM + "\n\ndef setting(name):\n    return globals()[name]\n",
    ),
    "only a script still loads it": (
        {"rates.py": ACTS, "app.py": APP + "\n\nif __name__ == '__main__':\n    import rates\n"},
        "lazy " + APP + "\n\nif __name__ == '__main__':\n    import rates\n",
    ),
    "it still loads, after what relied on it": (
        {
            "rates.py": ACTS,
            "mode.py": "import os\n\nMODE = os.environ.get('RATES')\n",
            "shop.py": "import mode\nimport rates\n",
            "app.py": APP.replace("\n", "\nimport shop\n", 1),
        },
        "lazy " + APP.replace("\n", "\nimport shop\n", 1),
    ),
    "within a block": (
        {"rates.py": ACTS, "app.py": "if __name__:\n    " + APP},
        "if __name__:\n    lazy " + APP,
    ),
}


@pytest.mark.parametrize("name", TELLING)
def test_deferring_stays_open_where_something_could_tell(project, name):
    base, new = TELLING[name]
    project.commit(FILES | base)
    report = project.verify({"app.py": new})
    assert (report.verdict, "import-deferred" in codes(report)) == ("UNPROVEN", True)


def test_deferring_a_module_that_has_already_loaded_is_safe(project):
    project.commit(FILES | {"rates.py": ACTS, "shop.py": "import rates\n", "app.py": "import shop\n" + APP})
    assert project.verify({"app.py": "import shop\nlazy " + APP}).verdict == "SAFE"


def test_deferring_a_name_that_is_bound_once_is_safe(project):
    project.commit(FILES | {"app.py": FROM})
    assert project.verify({"app.py": "lazy " + FROM}).verdict == "SAFE"


def test_deferring_a_module_that_only_defines_is_safe(project):
    project.commit(FILES)
    assert project.verify({"app.py": "lazy " + APP}).verdict == "SAFE"


@pytest.mark.parametrize(("keyword", "found"), [("lazy ", False), ("", True)])
def test_a_lazy_import_closes_no_cycle(project, keyword, found):
    project.commit(FILES | {"app.py": "from rates import RATE\n\n\ndef rate():\n    return RATE\n"})
    report = project.verify({"rates.py": f"{keyword}from app import rate\n\nRATE = 2\n"})
    assert ("import-cycle" in codes(report)) == found


def test_a_lazy_import_of_nothing_fails_though_no_test_uses_it(project):
    project.commit(FILES)
    assert "broken-import" in codes(project.verify({"app.py": "lazy from rates import TAX\n" + APP}))


def test_the_index_sees_through_a_lazy_import(project):
    later = "from app import rate\n\n\ndef test_again():\n    assert rate() < 3\n"
    loose = {"test_app.py": FILES["test_app.py"].replace("== 2", "> 0"), "test_later.py": later}
    project.commit(
        FILES | loose | {"app.py": "lazy from rates import RATE\n\n\ndef rate():\n    return RATE\n"}
    )
    build_index(project.options())
    report = project.verify({"rates.py": "RATE = 3\n"})
    assert [each.tests for each in report.findings if each.code == "test-failed"] == [
        ("test_later.py::test_again",)
    ]


def test_deferring_a_rebound_name_is_seen_when_its_module_is_spelled_another_way(project):
    app = "from .rates import RATE\n\n\ndef rate():\n    return RATE\n"
    project.commit(
        {
            "shop/__init__.py": "",
            "shop/rates.py": "RATE = 2\n\n\ndef bump():\n    global RATE\n    RATE += 1\n",
            "shop/app.py": app,
            "test_app.py": FILES["test_app.py"].replace("from app", "from shop.app"),
        }
    )
    report = project.verify({"shop/app.py": app.replace("from .rates", "lazy from shop.rates")})
    assert "import-deferred" in codes(report)

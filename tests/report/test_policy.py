from dataclasses import replace

import pytest

from tests.report.specimens import FINDING, REPORT
from verifier import Severity, Verdict, VerifyError
from verifier.report.policy import FailOn, Policy


def report(verdict, **severities):
    findings = (replace(FINDING, code=code, severity=Severity(level)) for code, level in severities.items())
    return replace(REPORT, verdict=Verdict(verdict), findings=tuple(findings))


@pytest.mark.parametrize(
    ("given", "fail_on", "accepted", "status"),
    [
        (report("UNSAFE", a="failure"), "unsafe", "", 1),
        (report("UNSAFE", a="failure"), "unproven", "a", 1),
        (report("UNSAFE", a="failure"), "never", "", 0),
        (report("UNPROVEN", a="open"), "unsafe", "", 0),
        (report("UNPROVEN", a="open"), "unproven", "", 3),
        (report("UNPROVEN", a="open", b="open"), "unproven", "a", 3),
        (report("UNPROVEN", a="open", b="note"), "unproven", "a", 0),
        (report("UNPROVEN"), "unproven", "a", 3),
        (report("SAFE", a="note"), "unproven", "", 0),
    ],
)
def test_exit_status(given, fail_on, accepted, status):
    assert Policy(FailOn(fail_on), frozenset(accepted)).exit_status(given) == status


def test_the_remark_says_what_was_accepted():
    policy = Policy(FailOn.UNPROVEN, frozenset("ac"))
    assert policy.remark(report("UNPROVEN", a="open", b="open")) == "Accepted: a. Not accepted: b."
    assert policy.remark(report("SAFE")) == ""


def test_codes_may_share_one_value():
    assert Policy.of("unproven", ["broken-import, import-cycle"]).accepted == {
        "broken-import",
        "import-cycle",
    }


@pytest.mark.parametrize(
    ("fail_on", "code", "said"),
    [
        ("unproven", "import-cycel", "the nearest is 'import-cycle'"),
        ("always", "", "unsafe, unproven, never"),
    ],
)
def test_unknown_words_are_refused(fail_on, code, said):
    with pytest.raises(VerifyError, match=said):
        Policy.of(fail_on, [code])

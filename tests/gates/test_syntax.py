import pytest

from verifier.gates import syntax


@pytest.mark.parametrize(
    ("path", "before", "after", "failing_line"),
    [
        ("a.py", "x = 1\n", "x = 1\nreturn x\n", 2),
        ("a.py", None, "def f(a, a): pass\n", 1),
        ("a.py", "x = 1\n", b"x = '\xff'\n", 1),
        ("a.py", "print 'old'\n", "print 'still old'\n", None),
        ("a.py", "x = 1\n", b"\xef\xbb\xbfx = '\\d'\r\n", None),
        ("tool", None, "#!/usr/bin/env python3\nprint(1\n", 2),
        ("tool", None, "#!/bin/sh\necho $1 (\n", None),
        ("a.json", "{}", '{\n"a": 1\n"b": 2}', 3),
        ("a.json", "// comments\n{}", "// more comments\n{}", None),
        ("a.json", None, "{", None),
        ("a.toml", "a = 1\n", "a = 1\na = 2\n", 2),
        ("a.yaml", "a: 1\n", "a: 1\n b: 2\n", 2),
        ("a.yml", "a: 1\n", "a: !Ref other\n---\nb: 2\n", None),
    ],
)
def test_only_a_new_fault_fails(project, path, before, after, failing_line):
    project.commit({path: before} if before else {})
    with project.context({path: after}) as context:
        failures = [finding for finding in syntax.check(context).findings if finding.severity == "failure"]
    assert [finding.line for finding in failures] == ([failing_line] if failing_line else [])

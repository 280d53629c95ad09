"""Whatever git writes for two trees must lead from the one to the other."""

import re
import subprocess
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.change.patch.trees import applied, tree
from verifier.change.snapshot import Entry, Mode
from verifier.errors import VerifyError

PATHS = ["m.py", "a/m.py", "b/m.py", "a", "x b/y", "naïve.txt", 'say "hi"', "tab\there", "deep/er/file "]
LINES = [b"a", b"b", b"", b" ", b"- x", b"- ", b"-- a/m.py", b"++ b/m.py", b"@@", b"```", b"\xe9", b"c\r"]
FORMATS = [
    ["diff"],
    ["diff", "-U0"],
    ["diff", "--no-prefix"],
    ["diff", "--src-prefix=old/v1/", "--dst-prefix=new/v2/"],
    ["diff", "--color=always"],
    ["diff", "-C", "-C", "-B"],
    ["format-patch", "--stdout"],
    ["format-patch", "--stdout", "--attach"],
    ["log", "-p", "--stat"],
    ["log", "-p", "--reverse", "--oneline"],
]

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
texts = st.builds(
    lambda lines, end: b"\n".join(lines) + end,
    st.lists(st.sampled_from(LINES), max_size=14),
    st.sampled_from([b"\n", b""]),
)
entries = st.one_of(
    st.builds(Entry.of, texts),
    st.builds(Entry.of, texts, st.just(Mode.EXECUTABLE)),
    st.builds(Entry.of, st.binary(max_size=4).map(lambda tail: bytes(range(256)) * 3 + tail)),
    st.builds(Entry.of, st.sampled_from([b"m.py", b"../out"]), st.just(Mode.LINK)),
)
trees = st.dictionaries(st.sampled_from(PATHS), entries, max_size=5).filter(
    lambda files: not {"a", "a/m.py"} <= files.keys()
)


@pytest.fixture
def git_patch(project):
    def write(history, arguments):
        stream = b"reset refs/heads/main\n"
        for files in history:
            stream += b"commit refs/heads/main\ncommitter T <t@example.invalid> 1 +0000\n"
            stream += b"data 11\nEdit\n\n- it\ndeleteall\n"
            for path, entry in files.items():
                name = "".join(f"\\{byte:03o}" for byte in path.encode())
                stream += f'M {entry.mode} inline "{name}"\ndata {len(entry.read())}\n'.encode()
                stream += entry.read() + b"\n"
        subprocess.run(
            ["git", "fast-import", "--force", "--quiet"], cwd=project.root, input=stream, check=True
        )
        command = ["git", *arguments, "--binary", f"main~{len(history) - 1}..main"]
        return subprocess.run(command, cwd=project.root, capture_output=True, check=True).stdout

    return write


@pytest.mark.parametrize("arguments", FORMATS, ids=" ".join)
@settings(seeded, max_examples=20)
@given(history=st.lists(trees, min_size=2, max_size=3))
def test_every_format_leads_to_the_new_tree(git_patch, arguments, history):
    history[-1] = {**history[-1], "last": Entry.of(b"x\n")}
    try:
        result = applied(git_patch(history, arguments), history[0])
    except VerifyError as error:
        assert "either order" in error.cause
    else:
        assert result == tree(history[-1])


@st.composite
def distinct_lines(draw):
    """A file without repeated lines, so that each hunk has one place, and an edited form of it."""
    fates = draw(st.lists(st.sampled_from(["same"] * 5 + ["drop", "edit", "add"]), max_size=30))
    fates = [*fates, "edit", "same"]
    forms = {"same": "line {0}\n", "drop": "", "edit": "edited {0}\n", "add": "line {0}\nadded {0}\n"}
    old = "".join(f"line {number}\n" for number in range(len(fates)))
    new = "".join(forms[fate].format(number) for number, fate in enumerate(fates))
    return {"m.py": Entry.of(old.encode())}, {"m.py": Entry.of(new.encode())}


@seeded
@given(pair=distinct_lines(), numbers=st.tuples(*[st.integers(1, 40)] * 4), crlf=st.booleans())
def test_hunk_headers_do_not_matter(git_patch, pair, numbers, crlf):
    patch = re.sub(rb"(?m)^index .*\n", b"", git_patch(pair, ["diff"]))
    patch = b"```diff\n%b```\n" % re.sub(rb"(?m)^@@.*", b"@@ -%d,%d +%d,%d @@" % numbers, patch)
    assert applied(patch.replace(b"\n", b"\r\n") if crlf else patch, pair[0]) == tree(pair[1])


@settings(seeded, max_examples=15)
@given(pair=distinct_lines())
def test_a_hunk_that_is_cut_anywhere_loses_no_edit(git_patch, pair):
    patch = git_patch(pair, ["diff", "-U40"])
    for length in range(len(patch)):
        with suppress(VerifyError):
            assert applied(patch[:length], pair[0]) == tree(pair[1])


@seeded
@given(pair=distinct_lines(), context=st.sampled_from(["-U0", "-U3"]))
def test_no_patch_applies_twice(git_patch, pair, context):
    with pytest.raises(VerifyError):
        applied(git_patch(pair, ["diff", context]), pair[1])

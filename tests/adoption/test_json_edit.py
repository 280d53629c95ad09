import pytest

from verifier.adoption.json_edit import with_member
from verifier.adoption.nodes import UnexpectedShape


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "s": {\n    "v": 1\n  }\n}\n'),
        ('{\n\t"s": {}\n}\n', '{\n\t"s": {\n\t\t"v": 1\n\t}\n}\n'),
        ('{\n    "u": "a//b"\n}', '{\n    "u": "a//b",\n    "s": {\n        "v": 1\n    }\n}'),
        (
            '// Top\n{\n  "s": {\n    "a": [] // x, }\n  }\n}\n',
            '// Top\n{\n  "s": {\n    "a": [], // x, }\n    "v": 1\n  }\n}\n',
        ),
        (
            '{\n  "s": {\n    /* "v": 0 */\n    "a": "\\/",\n  },\n}\n',
            '{\n  "s": {\n    /* "v": 0 */\n    "a": "\\/",\n    "v": 1\n  },\n}\n',
        ),
        ('{"s":{"v":"theirs"}}', '{"s":{"v":"theirs"}}'),
    ],
)
def test_the_member_is_added_once_and_the_rest_is_kept(before, after):
    assert with_member(before, ("s", "v"), 1) == after
    assert with_member(after, ("s", "v"), 1) == after


@pytest.mark.parametrize("text", ["{", "[]", '{"s": []}', "s: {}"])
def test_a_file_of_another_shape_is_refused(text):
    with pytest.raises(UnexpectedShape):
        with_member(text, ("s", "v"), 1)

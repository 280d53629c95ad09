"""Adds a member to a JSON file, which may have comments and trailing commas as editors allow."""

import json
from collections.abc import Sequence

import yaml

from verifier import jsonc
from verifier.adoption.nodes import UnexpectedShape, compose, indentation, member, pairs


def with_member(text: str, keys: Sequence[str], value: object) -> str:
    """`text` with `value` under these nested keys; unchanged if something is there already."""
    if not jsonc.without_comments(text).strip():
        text += "{}\n"
    plain = jsonc.plain(text).replace("\t", " ")
    try:
        json.loads(plain)
    except ValueError as error:
        raise UnexpectedShape(str(error)) from None
    node = compose(plain)
    unit = next((indentation(text, key.start_mark.index) for key, _ in pairs(node)), "") or "  "
    for depth, key in enumerate(keys):
        if (child := member(node, key)) is None:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            assert node is not None
            return _appended(text, node, f"{json.dumps(key)}: {json.dumps(value, indent=unit)}", unit)
        node = child
    return text


def _appended(text: str, table: yaml.Node, addition: str, unit: str) -> str:
    margin = indentation(text, table.start_mark.index)
    close = table.end_mark.index - 1
    before = text[:close].rstrip()
    if members := pairs(table):
        end = members[-1][1].end_mark.index
        if "," not in jsonc.without_comments(text)[end:close]:
            before = f"{before[:end]},{before[end:]}"
    lines = "".join(f"\n{margin}{unit}{line}" for line in addition.split("\n"))
    return f"{before}{lines}\n{margin}{text[close:]}"

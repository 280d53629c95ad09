"""Adds an item to a list in a YAML file, in that list's own indentation."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from verifier.adoption.nodes import UnexpectedShape, items, pairs

_BEFORE_FIRST_KEY = re.compile(r"( *)(- +)")


def with_item(text: str, sequence: yaml.Node, item: Mapping[str, Any]) -> str:
    """`text`, which ends with a line break, with `item` at the end of `sequence`."""
    existing = items(sequence)
    if not existing:
        return _filled(text, sequence, item)
    end = _content_end(existing[-1])
    if isinstance(sequence, yaml.SequenceNode) and sequence.flow_style:
        return f"{text[:end]}, {json.dumps(item)}{text[end:]}"
    dash = _BEFORE_FIRST_KEY.match(text, text.rfind("\n", 0, existing[0].start_mark.index) + 1)
    if not dash:
        raise UnexpectedShape("a list item does not start on the line of its dash")
    return _after_line(text, end, _block(item, dash[1], dash[2]))


def _block(item: Mapping[str, Any], margin: str = "  ", dash: str = "- ") -> str:
    """One list item. A list of tables inside it is indented the way it is."""
    lines: list[str] = []
    for key, value in item.items():
        if key == "hooks":
            lines += [
                f"{key}:",
                *(line for hook in value for line in _block(hook, margin, dash).splitlines()),
            ]
        else:
            flow = None if isinstance(value, list) else False  # None keeps a list of words on one line
            lines.append(yaml.safe_dump({key: value}, default_flow_style=flow, width=10_000).strip())
    return margin + dash + f"\n{margin}{' ' * len(dash)}".join(lines) + "\n"


def _filled(text: str, empty: yaml.Node, item: Mapping[str, Any]) -> str:
    """Puts a block list in place of `[]` or of nothing."""
    if empty.value and not empty.tag.endswith(":null"):
        raise UnexpectedShape("a list is expected")
    before = text[: empty.start_mark.index].rstrip(" ")
    return _after_line(before + text[empty.end_mark.index :], len(before), _block(item))


def _content_end(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it, which belong to what comes next."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return max(map(_content_end, items(node) or [part for pair in pairs(node) for part in pair]))
    return node.end_mark.index


def _after_line(text: str, end: int, addition: str) -> str:
    at = text.index("\n", end - 1) + 1
    return text[:at] + addition + text[at:]

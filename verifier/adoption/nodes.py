"""Finding places in YAML, and in JSON, which the same parser reads, to add text without redoing the rest."""

from typing import cast

import yaml


class UnexpectedShape(Exception):
    """The file is not laid out as its format requires. The argument says how."""


def compose(text: str) -> yaml.Node | None:
    try:
        return yaml.SafeLoader(text).get_single_node()
    except yaml.YAMLError as error:
        raise UnexpectedShape(" ".join(str(error).split())) from None


def pairs(mapping: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    if not isinstance(mapping, yaml.MappingNode):
        raise UnexpectedShape("a table of keys is expected")
    return cast("list[tuple[yaml.Node, yaml.Node]]", mapping.value)


def items(sequence: yaml.Node | None) -> list[yaml.Node]:
    return cast("list[yaml.Node]", sequence.value) if isinstance(sequence, yaml.SequenceNode) else []


def member(mapping: yaml.Node | None, name: str) -> yaml.Node | None:
    return next((value for key, value in pairs(mapping) if key.value == name), None)


def indentation(text: str, index: int) -> str:
    """The blanks that start the line holding `index`."""
    line = text[text.rfind("\n", 0, index) + 1 : index + 1]
    return line[: len(line) - len(line.lstrip(" \t"))]

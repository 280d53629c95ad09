"""Builds HTML in which text stays text."""

import html
import re
from pathlib import Path

from verifier.report.printable import printable

_STYLE = Path(__file__).with_name("page.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """Text that is already HTML. Any other string is escaped on its way into an element."""


def tag(name: str, *children: str, **attributes: str) -> Markup:
    """`name` may carry classes, as in `td.number`."""
    element, *classes = name.split(".")
    attributes = {"class": " ".join(classes), **attributes}
    shown = "".join(
        f' {key.replace("_", "-")}="{html.escape(printable(value))}"'
        for key, value in attributes.items()
        if value
    )
    inner = "".join(c if isinstance(c, Markup) else html.escape(printable(c, keep="\n")) for c in children)
    return Markup(f"<{element}{shown}>{inner}</{element}>")


def prose(text: str) -> Markup:
    """With what stands between backticks set as code."""
    parts = re.split(r"`([^`]+)`", text)
    return tag("span", *(tag("code", part) if index % 2 else part for index, part in enumerate(parts)))


def page(title: str, body: Markup, style: str = "") -> str:
    """It loads nothing and runs nothing."""
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
{tag("title", title)}
<style>
{_STYLE.read_text("utf-8")}{style}</style>
</head>
<body>{body}</body>
</html>
"""

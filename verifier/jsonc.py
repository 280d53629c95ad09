"""JSON with comments and trailing commas, as editors and pyright allow. Every offset stays true."""

import re

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")


def without_comments(text: str) -> str:
    return _blanked(_COMMENT, text)


def plain(text: str) -> str:
    return _blanked(_TRAILING_COMMA, without_comments(text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Matches outside strings become spaces."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)

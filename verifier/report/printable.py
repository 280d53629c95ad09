"""Text from sources, paths and test output, made harmless to show."""


def printable(text: str, keep: str = "") -> str:
    """Tabs become spaces. Escapes, direction overrides, undecodable bytes and the like are spelled out."""
    return "".join(char if char.isprintable() or char in keep else _spelled(char) for char in text)


def _spelled(char: str) -> str:
    if char == "\t":
        return "    "
    if "\udc80" <= char <= "\udcff":  # how Python holds a byte of a file name that is not UTF-8
        return f"\\x{ord(char) - 0xDC00:02x}"
    return ascii(char)[1:-1]

"""Writes docs/report.svg from a real run of the example."""

import io
import os
import subprocess

from rich.console import Console
from rich.text import Text

from ci.demo import EXAMPLES, command, shop

PICTURE = EXAMPLES.parent / "docs" / "report.svg"

# rich's own template loads a font from the web, which GitHub does not allow in a picture.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def main() -> None:
    environment = {**os.environ, "FORCE_COLOR": "1", "NO_COLOR": ""}
    with shop() as folder:
        report = subprocess.check_output(command(folder, "unproven"), env=environment, text=True)
    console = Console(record=True, width=104, file=io.StringIO())
    console.print(Text.from_ansi(f"$ verify-diff --diff unproven.diff\n{report.rstrip()}"))
    PICTURE.write_text(console.export_svg(title="", code_format=TEMPLATE, unique_id="report"), "utf-8")


if __name__ == "__main__":
    main()

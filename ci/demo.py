"""Judges the patches in examples/. Each is named after the verdict it should get."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STORIES = {
    "unsafe": "A slip that a test catches.",
    "unproven": "Free shipping. Every test passes, and none tries it.",
    "safe": "The same change, with a test.",
}


@contextmanager
def shop() -> Generator[Path]:
    """A copy of the example, out of reach of this repository's own settings."""
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copytree(EXAMPLES / "shop", Path(folder, "shop"))


def command(folder: Path, name: str) -> list[str]:
    patch = EXAMPLES / "patches" / f"{name}.diff"
    options = ["--repo", str(folder), "--python", sys.executable, "--diff", str(patch)]
    return [sys.executable, "-m", "verifier", *options]


def main() -> int:
    statuses: list[int] = []
    with shop() as folder:
        for name, story in STORIES.items():
            print(f"\n{'=' * 72}\n# {story}\n$ verify-diff --diff {name}.diff\n", flush=True)
            statuses.append(subprocess.call([*command(folder, name), "--fail-on", "unproven"]))
    return 0 if statuses == [1, 3, 0] else 1


if __name__ == "__main__":
    sys.exit(main())

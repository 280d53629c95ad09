"""Times verify-diff against a project's plain suite, in one run, and prints the ratios.

    python -m ci.benchmark FOLDER PYTHON PATCH [PATCH ...]

FOLDER is a git checkout whose tests pass under PYTHON, and each PATCH applies to it. pytest runs in the
folder itself, so name one that you can spare.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 3


def timed(command: list[str], folder: Path) -> tuple[float, bytes]:
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode > 1:
        sys.exit(f"{' '.join(command)} failed:\n{(done.stdout + done.stderr).decode(errors='replace')}")
    return time.monotonic() - started, done.stdout


def main(folder: Path, python: str, patches: list[Path]) -> None:
    plain = [python, "-m", "pytest"]
    gates = [
        [sys.executable, "-m", "verifier", "--json", "--python", python, "--diff", str(p)] for p in patches
    ]
    # The first round fills the bytecode caches of both, and is not counted.
    rounds = [[timed(command, folder) for command in (plain, *gates)] for _ in range(ROUNDS + 1)][1:]
    suite, *others = (
        statistics.median(seconds for seconds, _ in column) for column in zip(*rounds, strict=True)
    )
    print(f"{folder.name}: the plain suite takes {suite:.1f} s")
    for patch, seconds, (_, output) in zip(patches, others, rounds[-1][1:], strict=True):
        report = json.loads(output)
        stages = ", ".join(f"{s['name']} {s['seconds']:.1f}" for s in report["gates"] if s["seconds"] >= 0.05)
        print(f"  {patch.name}: {report['verdict']} in {seconds:.1f} s, {seconds / suite:.2f}x ({stages})")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(
        Path(sys.argv[1]).resolve(),
        str(Path(sys.argv[2]).absolute()),
        [Path(p).resolve() for p in sys.argv[3:]],
    )

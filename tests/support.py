"""A real git repository with a real environment, to verify changes in."""

import importlib.metadata
import os
import subprocess
import sys
import textwrap
import venv
from dataclasses import replace
from pathlib import Path

import verifier
from verifier import Edits, Options
from verifier.change.comparison import Comparison
from verifier.change.snapshot import Entry, Snapshot
from verifier.opening import open_context
from verifier.settings import load_settings


def tidy(content):
    """Lets a test indent the files that it spells out."""
    return textwrap.dedent(content).removeprefix("\n") if isinstance(content, str) else content


def tidied(files):
    return {path: tidy(content) for path, content in files.items()}


def codes(report):
    """The codes of the findings that bear on the verdict."""
    return {finding.code for finding in report.findings if finding.severity != "note"}


def everything(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


class Project:
    def __init__(self, root, python):
        self.root = root
        self.python = python
        root.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *args):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        done = subprocess.run(["git", *identity, *args], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for path, content in tidied(files).items():
            place = self.root / path
            place.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                place.unlink()
            else:
                place.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "A commit")
        return self.git("rev-parse", "HEAD")

    def options(self, **options):
        return Options(**{"repo": self.root, "python": self.python, **options})

    def verify(self, change, **options):
        """`change` is any kind of change, or a dict of whole-file edits."""
        return verifier.verify(_change(change), self.options(**options))

    def context(self, change, **options):
        return open_context(_change(change), self.options(**options))

    def cli(self, *args, stdin="", env=None, package="verifier"):
        return subprocess.run(
            [sys.executable, "-P", "-m", package, *map(str, args)],
            cwd=self.root,
            env={**os.environ, "VIRTUAL_ENV": str(self.python.parents[1]), **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
        )


def with_files(context, base, edits, **options):
    """A copy of the context in which these files are the base, and the edits make the head."""

    def entries(files):
        encoded = {
            path: text.encode() if isinstance(text, str) else text for path, text in tidied(files).items()
        }
        return {path: None if content is None else Entry.of(content) for path, content in encoded.items()}

    before = Snapshot(entries(base))
    return replace(
        context,
        comparison=Comparison(before, before.edited(entries(edits))),
        options=replace(context.options, **options),
        settings=load_settings(before, ""),
        _shared={},
        _locks={},
    )


def _change(change):
    return Edits(tidied(change)) if isinstance(change, dict) else change


def make_environment(folder, packages=()):
    """The Python of a new environment that has pytest and these packages, linked from our own."""
    venv.create(folder, symlinks=True)
    site = site_packages(folder / "bin/python")
    for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments", *packages):
        distribution = importlib.metadata.distribution(name)
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            (site / top).symlink_to(distribution.locate_file(top))
    return folder / "bin/python"


def site_packages(python):
    return next(Path(python).parents[1].glob("lib/python*/site-packages"))

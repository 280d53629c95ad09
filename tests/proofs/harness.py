"""Aligns a change, and holds the result against what the programs really do."""

import ast
import subprocess
import sys
from dataclasses import dataclass, field

from verifier.proofs import align


@dataclass
class Case:
    """`edits` gives each file its new text, None, or pairs of old and new words. `main.py` is the witness."""

    base: dict
    edits: dict
    refactor: bool = False
    left: list = field(default_factory=list)  # the files that should still differ from the head

    def context(self, compare):
        edits = {path: self._edited(path, edit) for path, edit in self.edits.items()}
        return compare(self.base, edits, refactor=self.refactor)

    def _edited(self, path, edit):
        if not isinstance(edit, tuple):
            return edit
        text = self.base[path]
        for old, new in zip(edit[::2], edit[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        return text


def everywhere(base, *words, **options):
    """The same replacements in every file that has the first word."""
    return Case(base, {path: words for path, text in base.items() if words[0] in text}, **options)


def output(snapshot, folder):
    for path in snapshot:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(snapshot.read(path))
    done = subprocess.run([sys.executable, "-S", "-B", "main.py"], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout


def assert_refused(case, compare, folder):
    """No proof, and rightly: the change does alter what the witness prints."""
    context = case.context(compare)
    assert align(context).proofs == ()
    if "main.py" in case.base:
        before = output(context.comparison.base, folder / "base")
        assert before[0] == 0
        assert before != output(context.comparison.head, folder / "head")


def assert_proven(case, compare, folder):
    context = case.context(compare)
    alignment, head = align(context), context.comparison.head
    paths = sorted({*alignment.base, *head})
    assert [p for p in paths if _shape(alignment.base, p) != _shape(head, p)] == case.left
    assert alignment.proofs
    assert any(proof.public for proof in alignment.proofs) == case.refactor
    before = output(context.comparison.base, folder / "base")
    assert before[0] == 0
    assert before[1]
    assert output(alignment.base, folder / "aligned") == before
    return alignment


def _shape(snapshot, path):
    if path not in snapshot:
        return None
    return ast.dump(ast.parse(snapshot.read(path))) if path.endswith(".py") else snapshot.read(path)

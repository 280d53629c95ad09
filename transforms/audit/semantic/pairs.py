"""BM25 picks the pairs that are worth embedding, and the two scores together decide."""

import ast
import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import bm25s  # pyright: ignore[reportMissingTypeStubs]
import numpy as np

from transforms.audit.library import Library
from transforms.audit.model import Code, Confidence, Finding, Place
from transforms.audit.project import Project
from transforms.audit.semantic import Model
from transforms.audit.semantic.embeddings import embed
from transforms.editing.signatures import code_of
from verifier.options import Progress

_FEWEST_LINES, _NEIGHBOURS = 5, 3
_WORDS_ALIKE, _ALIKE = 0.7, 0.88  # by BM25, as a share of a function's score against itself; and fused


def find(project: Project, model: Model, known: Sequence[Finding]) -> Iterator[Finding]:
    """Only what the structural findings in `known` do not join already."""
    functions = dict(_functions(project))
    places, texts = [*functions], [*functions.values()]
    groups = ([each.address for each in (finding, *finding.others)] for finding in known)
    joined = {frozenset(pair) for group in groups for pair in combinations(group, 2)}
    pairs = {
        (one, other): score
        for (one, other), score in _by_words(texts).items()
        if frozenset((places[one].address, places[other].address)) not in joined
    }
    vectors, taken = (
        _vectors(project, model, {texts[number] for pair in pairs for number in pair}),
        set[int](),
    )
    fused = {
        (a, b): (words + float(vectors[texts[a]] @ vectors[texts[b]])) / 2 for (a, b), words in pairs.items()
    }
    for (one, other), score in sorted(fused.items(), key=lambda each: -each[1]):
        if score >= _ALIKE and other not in taken:
            taken.add(other)
            first, second = places[one], places[other]
            yield Finding(
                Code.NEAR_DUPLICATE,
                first.path,
                first.line,
                first.name,
                f"`{first.name}` does much the same as `{second.name}` at {second.path}:{second.line}",
                f"their words and embeddings are {min(score, 1):.0%} alike",
                min(texts[one].count("\n"), texts[other].count("\n")) // 2,
                "Extract the parts that differ, then consolidate the rest.",
                confidence=Confidence.MEDIUM,
                others=(second,),
            )


def _functions(project: Project) -> Iterator[tuple[Place, str]]:
    for path, facts in project.sources():
        source = project.code.source(path) if facts.measures else None
        for name, node in source.functions.items() if source else ():
            text = ast.unparse(ast.Module(code_of(node), []))
            if text.count("\n") + 1 >= _FEWEST_LINES:
                yield Place(path, node.lineno, node.end_lineno or 0, name.rstrip("'")), text


def _by_words(texts: list[str]) -> dict[tuple[int, int], float]:
    words = [re.findall(r"[^\W\d_]+", text.lower()) for text in texts]
    if len(words) < 2:
        return {}
    ranker: Any = bm25s.BM25()
    ranker.index(words, show_progress=False)
    shares: dict[tuple[int, int], float] = {}
    for number, query in enumerate(words):
        scores = ranker.get_scores(query)
        for other in np.argsort(-scores, kind="stable")[: _NEIGHBOURS + 1].tolist():
            shares[number, other] = float(scores[other] / scores[number])
    means = {
        (a, b): (share + shares[b, a]) / 2 for (a, b), share in shares.items() if a < b and (b, a) in shares
    }
    return {pair: mean for pair, mean in means.items() if mean >= _WORDS_ALIKE}


def _vectors(project: Project, model: Model, texts: set[str]) -> dict[str, Any]:
    """Of length one, and cached by content."""
    names = {text: hashlib.sha256(ascii((model, text)).encode()).hexdigest() for text in sorted(texts)}
    library, fresh = Library(project.context), dict[str, bytes]()
    known = library.load("vector", {*names.values()})
    missing = [text for text, name in names.items() if name not in known]
    for text, vector in zip(missing, embed(model, missing) if missing else (), strict=True):
        project.context.processes.check_in()
        project.context.options.on_progress(Progress("Embedding", len(fresh), len(missing)))
        fresh[names[text]] = np.divide(vector, np.linalg.norm(vector) or 1, dtype=np.float32).tobytes()
    library.save("vector", fresh, names.values())
    known |= fresh
    return {text: np.frombuffer(known[name], np.float32) for text, name in names.items()}

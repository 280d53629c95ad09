"""Names that a star import brings into a file where something else gives them a meaning too."""

import builtins
import re
from collections import Counter
from collections.abc import Collection

from verifier.names.codebase import Codebase
from verifier.names.exports import starred
from verifier.names.meanings import Symbol, global_meaning

_STAR = re.compile(rb"import[\s\\]*\*")


def contested(codebase: Codebase, names: Collection[str]) -> Counter[str]:
    """For each of these names, how many star imports compete for it."""
    found = Counter[str]()
    for path in codebase.snapshot.python_files if names else ():
        source = codebase.source(path) if codebase.matches(path, _STAR) else None
        offers = [starred(codebase, codebase.module(path, star)) for star in (source.stars if source else ())]
        for offer in offers:
            has_unknown_rival = any(other.open for other in offers if other is not offer)
            found.update(
                name
                for name in offer.names.intersection(names)
                if has_unknown_rival or _has_rival(codebase, path, name)
            )
    return found


def _has_rival(codebase: Codebase, path: str, name: str) -> bool:
    # A name with several origins counts as the file's own.
    return hasattr(builtins, name) or global_meaning(codebase, path, name) == Symbol(path, name)

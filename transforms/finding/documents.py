"""Carries a rename or a move into the texts that spell out the old name."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial

from transforms.editing.draft import Draft
from transforms.finding.modules import loaded
from transforms.finding.texts import Passage, passages, substitute
from verifier.names.codebase import Codebase
from verifier.names.handles import attribute_owner
from verifier.names.meanings import Meaning, dotted_meaning, meaning

_CHAIN = r"\w+(?:[.:]\w+)*"
_IMPORT = r"from +(?P<module>[\w.]+) +import +(?P<names>\([^)]*\)|[\w, ]+)"
# A Sphinx role or directive, up to the name.
_SPHINX = (
    r"(?::(?:py:)?[a-z]+:`(?:[^`<]*<)?[~!.]?"
    r"|^ *\.\. +(?:py:)?(?:auto)?(?:function|class|exception|data|method|attribute|decorator):: *)"
)


def means(code: Codebase, passage: Passage, dotted: str) -> Meaning | None:
    return (passage.path.endswith(".py") and dotted_meaning(code, passage.path, dotted)) or loaded(
        code, dotted
    )


def follow_dotted(
    draft: Draft, word: str, change: Callable[[Passage, str, str], str | None], ending: str = ""
) -> None:
    """For each `owner.word`, `change` gets the owner and the separator, and gives what replaces all three.

    `ending` is the owner's last word, if that is known.
    """
    pattern = rf"(?<![\w.])\.?(({_CHAIN})([.:]){re.escape(word)})(?!\w)"
    for passage in passages(draft, word, rf"{re.escape(ending)}[.:]{re.escape(word)}(?!\w)"):
        substitute(draft, passage, pattern, lambda match, at=passage: change(at, match[2], match[3]))


def follow_examples(
    draft: Draft, old: str, new: str, is_ours: Callable[[Passage, str | None], bool], is_unique: bool
) -> None:
    """Renames in doctests, code samples and Sphinx references. `is_ours` gets the module imported from.

    A dotted `new` cannot be imported, so the imports are then left to the caller.
    """
    word, code = rf"({re.escape(old)})(?!\w)", rf"(?<![\w.])({re.escape(old)})(?!\w)"
    for passage in passages(draft, old):
        if passage.path.endswith(".py") and not passage.is_prose:
            continue
        imports = re.finditer(_IMPORT, draft.text(passage.path, passage.span))
        imports = [each for each in imports if re.search(code, each["names"])]
        if any(is_ours(passage, each["module"]) for each in imports):
            _replace_all(draft, passage, code, new, lambda line: _looks_like_code(line, old))
        elif not imports and is_ours(passage, None):
            _replace_all(draft, passage, code, new, lambda line: line.lstrip().startswith((">>>", "...")))
        if is_unique:
            substitute(draft, passage, rf"(?m){_SPHINX}{word}", lambda _: new)


def _looks_like_code(line: str, word: str) -> bool:
    return bool(re.search(rf"^(\s|>>>)|import |`{word}|[@(=] ?{word}|{word}[(.]", line))


def _replace_all(
    draft: Draft, passage: Passage, pattern: str, new: str, where: Callable[[str], bool]
) -> None:
    imports = [each.span("names") for each in re.finditer(_IMPORT, draft.text(passage.path, passage.span))]

    def change(match: re.Match[str]) -> str | None:
        if "." in new and any(start <= match.start() < end for start, end in imports):
            return None
        start = match.string.rfind("\n", 0, match.start()) + 1
        return new if where(match.string[start:].partition("\n")[0]) else None

    substitute(draft, passage, pattern, change)


def follow_imports(
    draft: Draft, ending: str, change: Callable[[Passage, str, list[str]], str | None]
) -> None:
    """For each `from module import names` in a text, `change` gives the module that it is to name."""
    for passage in passages(draft, ending, rf"{re.escape(ending)} +import "):
        substitute(
            draft,
            passage,
            _IMPORT,
            lambda m, at=passage: change(at, m[1], re.findall(r"(?<!as )\b(?!as\b)\w+", m[2])),
        )


def import_instead(
    draft: Draft, names: Collection[str], new: str, is_ours: Callable[[Passage, str | None], bool]
) -> None:
    """Makes each import in a text take `new` in the place of any of these names."""

    def change(passage: Passage, match: re.Match[str]) -> str | None:
        taken = [each.strip() for each in match["names"].strip("() \n").split(",") if each.strip()]
        if not is_ours(passage, match["module"]) or {*taken}.isdisjoint(names):
            return None
        listing = ", ".join(dict.fromkeys(new if each in names else each for each in taken))
        return f"from {match['module']} import {listing}"

    draft.apply()
    for passage in dict.fromkeys(each for name in names for each in passages(draft, name)):
        if passage.is_prose:
            substitute(draft, passage, f"({_IMPORT})", partial(change, passage))


def follow_mentions(draft: Draft, old: str, new: str) -> None:
    draft.apply()
    for passage in passages(draft, old, history=True):
        if passage.is_prose:
            substitute(draft, passage, rf"(?<!\w)({re.escape(old)})(?!\w)", lambda _: new)


def named_attributes(draft: Draft, word: str) -> Iterator[tuple[str, ast.Constant, ast.expr]]:
    """The string and the `thing` of each `getattr(thing, "word")`, `patch.object` and the like."""
    quoted = re.compile(rb"['\"]%b['\"]" % re.escape(word.encode()))
    for path in draft.code.mentioning(word):
        source = draft.code.source(path) if draft.code.matches(path, quoted) else None
        for string in source.nodes(ast.Constant) if source else ():
            if source and (owner := attribute_owner(source, string, word)):
                yield path, string, owner


def file_of(code: Codebase, path: str, node: ast.AST) -> str | None:
    """That of the module which an expression names."""
    return getattr(meaning(code, path, node), "file", None)

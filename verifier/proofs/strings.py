"""Carries a rename into the strings that surely mean the name, and gives up on those that might."""

import ast
import re
from collections.abc import Callable

from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
from verifier.names.handles import holders
from verifier.names.lookups import is_passed_around, may_resolve_text, reaches_global
from verifier.names.mentions import is_prose, other_files_with, strings_with
from verifier.names.source import Source
from verifier.proofs.draft import Draft, require, source_of
from verifier.proofs.editor import Editor

# Given a file and a string in it: the string's new value if it means the old name, its present value if it
# means something else, and None if that cannot be told.
Reading = Callable[[str, Source, ast.Constant], str | None]


def follow_strings(draft: Draft, editor: Editor, word: str, read: Reading, spelled: str = "") -> None:
    """`spelled` is a pattern without which a file other than Python cannot mean the name."""
    require(not files_left_with(draft, word, spelled))
    for path in draft.base.mentioning(word):
        source, after = source_of(draft.base, path), draft.head.source(path)
        kept = {string.value for string in strings_with(after, word)} if after else set[object]()
        for string in strings_with(source, word):
            value = read(path, source, string)
            if value is None:
                # A test that meant the old name by it would fail on the change.
                require(is_test_path(path) and string.value in kept)
            elif value != string.value:
                old = str(string.value).encode()
                require(string.value not in kept and old in source.text(string))
                editor.splice(path, source.span(string), source.text(string).replace(old, value.encode(), 1))


def files_left_with(draft: Draft, word: str, spelled: str = "") -> list[str]:
    """The files other than Python that may mean a name, apart from documents whose examples have followed."""
    base, left = draft.base, other_files_with(draft.head, word)
    found = (path for path in other_files_with(base, word) if path in left or not is_prose(path))
    return [path for path in found if re.search(spelled, base.snapshot.text(path))]


def is_kept(head: Codebase, path: str, string: ast.Constant) -> bool:
    source = head.source(path)
    return source is None or any(each.value == string.value for each in source.nodes(ast.Constant))


def is_only_text(codebase: Codebase, string: ast.Constant, word: str, home: str) -> bool:
    """Whether a string has the name of a global of this module as a mere word, which nothing looks up."""
    is_spelled = re.search(rf"[.:/\\]{word}\b|\b{word}(?:[.:]\w|[(\[])|\bimport\b", str(string.value))
    return not is_spelled and not may_go_by_word(codebase, word, home)


def may_go_by_word(codebase: Codebase, word: str, home: str) -> bool:
    """Whether anything could find a global of a module from its bare name."""
    return (
        may_resolve_text(codebase)
        or any(source_of(codebase, path).all_is_computed for path in holders(codebase, word))
        or reaches_global(codebase, home, word, from_afar=True)
        or is_passed_around(codebase, home)
    )


def with_word(string: ast.Constant, old: str, new: str) -> str:
    return re.sub(rf"\b{old}\b", new, str(string.value))


def dotted_owner(string: ast.Constant, word: str) -> str | None:
    """What comes before the word in a string such as `pkg.module.word.rest`."""
    match = re.fullmatch(rf"([\w.:]+?)[.:]{word}(?:\.\w+)*", str(string.value))
    return match[1] if match else None

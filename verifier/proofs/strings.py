"""Carries a rename into the strings that surely mean the name, and gives up on those that might."""

import ast
import re
from collections.abc import Callable

from verifier.layout import is_test_path
from verifier.names.mentions import other_files_with, strings_with
from verifier.names.source import Source
from verifier.proofs.draft import Draft, require, source_of
from verifier.proofs.editor import Editor

# Given a file and a string in it: the string's new value if it means the old name, its present value if it
# means something else, and None if that cannot be told.
Reading = Callable[[str, Source, ast.Constant], str | None]


def follow_strings(draft: Draft, editor: Editor, word: str, read: Reading) -> None:
    require(not other_files_with(draft.base, word))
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


def with_word(string: ast.Constant, old: str, new: str) -> str:
    return re.sub(rf"\b{old}\b", new, str(string.value))


def dotted_owner(string: ast.Constant, word: str) -> str | None:
    """What comes before the word in a string such as `pkg.module.word.rest`."""
    match = re.fullmatch(rf"([\w.:]+?)[.:]{word}(?:\.\w+)*", str(string.value))
    return match[1] if match else None


def attribute_owner(source: Source, string: ast.Constant, word: str) -> ast.expr | None:
    """The `thing` of `getattr(thing, "word")`, `patch.object(thing, "word")` and their like."""
    call = source.parents[string]
    if string.value == word and isinstance(call, ast.Call) and string in call.args[1:2]:
        return call.args[0] if re.search(r"(attr|\.object|\.spy)$", ast.unparse(call.func)) else None
    return None

"""Renames a method or an attribute throughout its hierarchy."""

import ast
import re

from transforms.editing.draft import Draft, place
from transforms.editing.variables import require_free, respell_uses
from transforms.errors import Declined
from transforms.finding.calls import constructor_calls
from transforms.finding.documents import follow_dotted, means, named_attributes
from transforms.finding.members import Hierarchy, listing
from transforms.finding.targets import Member, member_of
from transforms.finding.texts import Passage, passages, require_readable, substitute
from transforms.specs import Rename
from verifier.names.classes import Class, class_meant, class_of, receiver

_HAS_PATTERNS = re.compile(rb"case\b")


def rename(draft: Draft, target: Member, spec: Rename) -> None:
    code, old, new = draft.code, target.name, spec.to
    require_readable(draft, old, target.path)
    hierarchy = Hierarchy(draft, target, spec.unsure)
    for path, node in hierarchy.accesses():
        draft.respell(path, node, old, new)
    hierarchy.require_own(old)
    hierarchy.require_own(new)
    if rival := next(iter(hierarchy.defining(new)), None):
        raise Declined(
            f"`{rival.node.name}` at {place(rival.path, rival.node)} has a `{new}` already.",
            "Choose another name.",
        )
    for cls in hierarchy.defining(old):
        _rename_in_body(draft, cls, old, new)
    for path, string, owner in named_attributes(draft, old):
        kind = receiver(code, path, owner)
        if kind in hierarchy.classes or (kind is None and hierarchy.is_unique):
            draft.respell(path, string, old, new)
    _rename_keywords(draft, hierarchy, old, new)
    _rename_in_texts(draft, hierarchy, old, new)


def _rename_in_body(draft: Draft, cls: Class, old: str, new: str) -> None:
    home = draft.source(cls.path).scopes.opened_by[cls.node]
    if old in home.bound:
        require_free(draft, cls.path, home, new)
        respell_uses(draft, cls.path, home, old, new)
    for string in listing(draft.code, cls, old):
        draft.respell(cls.path, string, old, new)


def _rename_keywords(draft: Draft, hierarchy: Hierarchy, old: str, new: str) -> None:
    """Those of class patterns, and of the constructors that dataclasses and their like are given."""
    code = draft.code
    is_field = any(isinstance(node, ast.Name) for _, node in hierarchy.definitions())
    takers = (cls for cls in (hierarchy.classes if is_field else ()) if member_of(code, cls, old))
    for path, call in constructor_calls(
        draft, [cls for cls in takers if not member_of(code, cls, "__init__")]
    ):
        for keyword in (each for each in call.keywords if each.arg == old):
            draft.respell(path, keyword, old, new)
    for path in code.mentioning(old):
        if not (code.matches(path, _HAS_PATTERNS) and (source := code.source(path))):
            continue
        for pattern in source.nodes(ast.MatchClass):
            if old in pattern.kwd_attrs and class_of(code, path, pattern.cls) in hierarchy.classes:
                end = source.span(pattern.kwd_patterns[pattern.kwd_attrs.index(old)])[0]
                start = source.content.rindex(old.encode(), 0, end)
                draft.replace(path, (start, start + len(old.encode())), new)


def _rename_in_texts(draft: Draft, hierarchy: Hierarchy, old: str, new: str) -> None:
    code = draft.code

    def dotted(passage: Passage, owner: str, separator: str) -> str | None:
        is_ours = passage.is_prose and hierarchy.classes.has_one_named(owner)
        return (
            f"{owner}{separator}{new}"
            if is_ours or class_meant(code, means(code, passage, owner)) in hierarchy.classes
            else None
        )

    follow_dotted(draft, old, dotted)
    for passage in passages(draft, old) if hierarchy.is_unique else ():
        if passage.is_prose:
            substitute(
                draft,
                passage,
                rf"(?m)(?::(?:meth|attr):`~?\.?|^\s*(?:>>>|\.\.\.) .*\.)({old})(?!\w)",
                lambda _: new,
            )

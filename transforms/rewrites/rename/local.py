"""Renames a local variable, or a parameter in every override and call."""

import ast
import re

from transforms.editing.draft import Draft, place
from transforms.editing.variables import rename_variable
from transforms.errors import Declined
from transforms.finding.calls import Callee, callee_of, has_receiver
from transforms.finding.targets import Local, named_by
from transforms.finding.texts import Passage, substitute
from transforms.specs import Rename
from verifier.layout import is_test_path
from verifier.names.privacy import is_dunder
from verifier.names.scopes import Function, parameters


def rename(draft: Draft, target: Local, spec: Rename) -> None:
    function, path, old, new = target.home.node, target.path, target.name, spec.to
    if not isinstance(function, Function) or not _may_be_named(draft, path, function, old):
        rename_variable(draft, path, target.home, old, new)
        return
    if is_test_path(path) and (
        function.name.startswith("test") or "fixture" in str(list(map(ast.unparse, function.decorator_list)))
    ):
        raise Declined(f"pytest fills `{old}` by its name.")
    callee = callee_of(draft, named_by(draft, path, function), spec.unsure, (old, new))
    for home, each in callee.definitions:
        if old in (parameter.arg for parameter in parameters(each.args)):
            rename_variable(draft, home, draft.source(home).scopes.opened_by[each], old, new)
            _follow_docstring(draft, home, each, old, new)
    _follow_calls(draft, callee, old, new)


def _may_be_named(draft: Draft, path: str, function: Function, name: str) -> bool:
    """By a call."""
    receiver = [each.arg for each in parameters(function.args)[: has_receiver(draft, path, function)]]
    is_operator = is_dunder(function.name) and function.name != "__init__"
    by_name = [each.arg for each in (*function.args.args, *function.args.kwonlyargs)]
    return name in by_name and name not in receiver and not is_operator


def _follow_calls(draft: Draft, callee: Callee, old: str, new: str) -> None:
    calls = [(site.path, site.call) for site in callee.sites] + callee.partials
    for path, call in calls:
        for keyword in call.keywords:
            if keyword.arg == new:
                raise Declined(
                    f"The call at {place(path, call)} passes a `{new}` already.", "Choose another name."
                )
            if keyword.arg == old:
                draft.respell(path, keyword, old, new)
            elif keyword.arg is None and isinstance(keyword.value, ast.Dict):
                for key in (
                    each for each in keyword.value.keys if each and getattr(each, "value", None) == old
                ):
                    draft.respell(path, key, old, new)
            elif keyword.arg is None:
                draft.notes.append(f"{place(path, call)} unpacks a mapping, which may still hold `{old}`.")
    draft.notes += [
        f"{at} hands the function on, to code that may still pass `{old}`." for at in callee.handed_on
    ]


def _follow_docstring(draft: Draft, path: str, function: Function, old: str, new: str) -> None:
    if ast.get_docstring(function):
        passage = Passage(path, draft.source(path).span(function.body[0]), True)
        entry = rf"(?m)(?::(?:param|type|arg|keyword)(?: \S+)? |^ +)({re.escape(old)})(?= ?(?:\(.*\))?:)"
        substitute(draft, passage, entry, lambda _: new)

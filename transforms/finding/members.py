"""The classes that share a member, and the expressions that reach it."""

import ast
from collections.abc import Collection, Iterator
from functools import cached_property

from transforms.editing.draft import Draft, place
from transforms.errors import Declined
from transforms.finding.inference import Inference
from transforms.finding.targets import Member
from verifier.names.classes import Class, ancestry, class_of, members, receiver
from verifier.names.families import heirs
from verifier.names.meanings import foreign_name
from verifier.names.privacy import is_dunder
from verifier.proofs.accesses import has_namesake

_SHOWN = 5


class Hierarchy:
    def __init__(self, draft: Draft, target: Member, unsure: str) -> None:
        self._draft, self._code, self._name, self._unsure = draft, draft.code, target.name, unsure
        self._inference = Inference(draft, target.path)
        self.classes = [target.owner]
        for each in self.classes:
            linked = (*ancestry(self._code, each), *heirs(self._code, each))
            self.classes += [cls for cls in dict.fromkeys(linked) if cls not in self.classes]

    def definitions(self) -> list[tuple[Class, ast.AST]]:
        return [(cls, node) for cls in self.classes for node in members(self._code, cls, self._name)]

    def require_own(self, name: str) -> None:
        """Declines if Python, or a base class from outside the project, has a member of this name."""
        if is_dunder(name):
            raise Declined(f"Python gives `{name}` its meaning.")
        for path, base in self._outside_bases():
            if self._inference.has_attribute(path, base, name):
                raise Declined(f"`{name}` is a member of `{base}`, a base class from outside the project.")

    def _outside_bases(self) -> list[tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for cls in self.classes:
            for base in cls.node.bases:
                named = base.value if isinstance(base, ast.Subscript) else base
                outside = not class_of(self._code, cls.path, base) and foreign_name(
                    self._code, cls.path, named
                )
                if outside and outside not in ("object", "abc.ABC", "typing.Generic", "typing.Protocol"):
                    found.setdefault(outside, (cls.path, ast.unparse(named)))
        return list(found.values())

    def accesses(self, keywords: Collection[str] = ()) -> list[tuple[str, ast.Attribute]]:
        """With `keywords`, it may leave out the calls that can pass none of them."""
        candidates = (each for each in self._candidates() if not keywords or self._may_pass(*each, keywords))
        verdicts = [(path, node, self._is_ours(path, node)) for path, node in candidates]
        doubts = [place(path, node) for path, node, is_ours in verdicts if is_ours is None]
        if doubts and self._unsure == "decline":
            more = f" and {len(doubts) - _SHOWN} more" * (len(doubts) > _SHOWN)
            raise Declined(
                f"Other classes have a `{self._name}` too, and whose is meant cannot be told at"
                f" {', '.join(doubts[:_SHOWN])}{more}.",
                "Annotate those receivers, or set `unsure` to include or skip.",
            )
        taken = (True, None) if self._unsure == "include" else (True,)
        return [(path, node) for path, node, is_ours in verdicts if is_ours in taken]

    def _may_pass(self, path: str, node: ast.Attribute, keywords: Collection[str]) -> bool:
        call = self._draft.source(path).parents[node]
        if not isinstance(call, ast.Call) or call.func is not node:
            return True
        return receiver(self._code, path, node.value) in self.classes or any(
            each.arg in keywords if each.arg else isinstance(each.value, ast.Dict) for each in call.keywords
        )

    def _candidates(self) -> Iterator[tuple[str, ast.Attribute]]:
        for path in self._readable:
            nodes = self._draft.source(path).nodes(ast.Attribute)
            yield from ((path, node) for node in nodes if node.attr == self._name)

    @cached_property
    def _readable(self) -> list[str]:
        paths = (path for path in self._code.mentioning(self._name) if not self._code.snapshot[path].ignored)
        return [path for path in paths if self._code.source(path)]

    @cached_property
    def is_unique(self) -> bool:
        return not has_namesake(self._code, self.classes, self._name, self._readable)

    def _is_ours(self, path: str, node: ast.Attribute) -> bool | None:
        if kind := receiver(self._code, path, node.value):
            return kind in self.classes
        if self.is_unique and self._name.startswith("_"):
            return True
        answers = {self._holds(*each) for each in self._inference.definitions(path, node)}
        return answers.pop() if len(answers) == 1 else self.is_unique or None

    def _holds(self, path: str | None, line: int) -> bool:
        nodes = (cls.node for cls in self.classes if cls.path == path)
        return any(node.lineno <= line <= (node.end_lineno or 0) for node in nodes)

"""The classes that share a member, and the expressions that reach it."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from transforms.editing.draft import Draft, place
from transforms.errors import Declined
from transforms.finding.inference import Inference
from transforms.finding.kin import Kin
from transforms.finding.targets import Member, defines
from verifier.layout import is_test_path
from verifier.names.classes import Class, ancestry, class_of, members, receiver
from verifier.names.codebase import Codebase, has_word
from verifier.names.lookups import lookups_in
from verifier.names.meanings import foreign_name
from verifier.names.privacy import is_dunder
from verifier.proofs.accesses import has_namesake

_SHOWN = 5


class Hierarchy:
    def __init__(self, draft: Draft, target: Member, unsure: str) -> None:
        self._draft, self._code, self._name, self._unsure = draft, draft.code, target.name, unsure
        self._inference = Inference(draft, target.path)
        self._owner, self.classes = target.owner, Kin(draft.code, target.owner)

    def defining(self, name: str) -> list[Class]:
        """Those of the classes that bind the name, in their bodies or on their instances, or list it."""
        code = self._code
        sources = ((path, code.source(path)) for path in code.mentioning(name))
        classes = (
            Class(path, node) for path, source in sources if source for node in source.nodes(ast.ClassDef)
        )
        found = [each for each in classes if _declares(code, each, name) and each in self.classes]
        return sorted(found, key=lambda each: each != self._owner)

    def definitions(self) -> list[tuple[Class, ast.AST]]:
        return [(cls, node) for cls in self._definers for node in members(self._code, cls, self._name)]

    @cached_property
    def _definers(self) -> list[Class]:
        return self.defining(self._name)

    def require_own(self, name: str) -> None:
        """Declines if Python, or a base class from outside the project, has a member of this name."""
        if is_dunder(name):
            raise Declined(f"Python gives `{name}` its meaning.")
        for path, base in self._outside_bases:
            if self._inference.has_attribute(path, base, name):
                raise Declined(f"`{name}` is a member of `{base}`, a base class from outside the project.")

    @cached_property
    def _outside_bases(self) -> list[tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for cls in self.classes.mixed_with([self._owner, *self._definers]):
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
        found: list[tuple[str, ast.Attribute]] = []
        # Inference is slow, so the first file with a doubt is the last to be looked at.
        for path in sorted(
            self._mentioning(rf"\.(?:[\s\\]|#.*\n)*{re.escape(self._name)}\b"), key=is_test_path
        ):
            source = self._code.source(path)
            nodes = (
                (node for node in source.nodes(ast.Attribute) if node.attr == self._name) if source else ()
            )
            due = (node for node in nodes if not keywords or self._may_pass(path, node, keywords))
            verdicts = {node: self._is_ours(path, node) for node in due}
            doubts = sorted({node.lineno for node, is_ours in verdicts.items() if is_ours is None})
            if doubts and self._unsure == "decline":
                more = f" and {len(doubts) - _SHOWN} more lines" * (len(doubts) > _SHOWN)
                raise Declined(
                    f"Other classes have a `{self._name}` too, and whose is meant cannot be told at"
                    f" {path}:{', '.join(map(str, doubts[:_SHOWN]))}{more}. Later files may have more.",
                    "Annotate those receivers, or set `unsure` to include or skip.",
                )
            taken = (True, None) if self._unsure == "include" else (True,)
            found += [(path, node) for node, is_ours in verdicts.items() if is_ours in taken]
        self._note_lookups()
        return found

    def _note_lookups(self) -> None:
        """Those by which the class aims at such names, as `getattr(self, f"on_{event}")` does."""
        for path in dict.fromkeys(cls.path for cls in ancestry(self._code, self._owner)):
            aimed = (
                each for each in lookups_in(self._code, path) if not each.is_blind and each.fits(self._name)
            )
            self._draft.notes += [
                f"{place(path, each.node)} computes a name that may be `{self._name}`, and cannot follow."
                for each in aimed
                if each.pattern != self._name
                and isinstance(each.within, ast.expr)
                and receiver(self._code, path, each.within) in self.classes
            ]

    def _may_pass(self, path: str, node: ast.Attribute, keywords: Collection[str]) -> bool:
        call = self._draft.source(path).parents[node]
        if not isinstance(call, ast.Call) or call.func is not node:
            return True
        return receiver(self._code, path, node.value) in self.classes or any(
            each.arg in keywords if each.arg else isinstance(each.value, ast.Dict) for each in call.keywords
        )

    def _mentioning(self, pattern: str = "") -> Iterator[str]:
        code, wanted = self._code, re.compile(pattern.encode())
        paths = (path for path in code.mentioning(self._name) if not code.snapshot[path].ignored)
        return (path for path in paths if code.matches(path, wanted))

    @cached_property
    def is_unique(self) -> bool:
        paths = filter(self._code.source, self._mentioning())
        return not has_namesake(self._code, self.classes, self._name, paths)

    def _is_ours(self, path: str, node: ast.Attribute) -> bool | None:
        if kind := receiver(self._code, path, node.value):
            return kind in self.classes
        if self.is_unique and self._name.startswith("_"):
            return True
        answers = {self._holds(*each) for each in self._inference.definitions(path, node)}
        return answers.pop() if len(answers) == 1 else self.is_unique or None

    def _holds(self, path: str | None, line: int) -> bool:
        nodes = source.nodes(ast.ClassDef) if (source := self._code.source(path)) else []
        around = (node for node in nodes if node.lineno <= line <= (node.end_lineno or 0))
        return any(Class(path or "", node) in self.classes for node in around)


def listing(code: Codebase, cls: Class, name: str) -> list[ast.Constant]:
    """The strings by which a class lists a member for Python."""
    source = code.source(cls.path)
    bindings = (each for table in ("__slots__", "__match_args__") for each in members(code, cls, table))
    nodes = (node for each in bindings if source for node in ast.walk(source.statement_of(each)))
    return [node for node in nodes if isinstance(node, ast.Constant) and node.value == name]


def _declares(code: Codebase, cls: Class, name: str) -> bool:
    source = code.source(cls.path)
    is_spelled = source and has_word(source.text(cls.node), name)  # far quicker to tell
    return bool(is_spelled and (defines(code, cls, name) or listing(code, cls, name)))

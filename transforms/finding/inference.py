"""Asks jedi what our own resolver cannot tell: whose attribute an expression reads."""

import ast
import os
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

lazy import jedi  # pyright: ignore[reportMissingTypeStubs]

from transforms.editing.blocks import line_at
from transforms.editing.draft import Draft, decoded, encoded
from transforms.finding.modules import dotted_name, stem

Place = tuple[str | None, int]  # the path is None outside the project


class Inference:
    def __init__(self, draft: Draft, near: str) -> None:
        self._draft, self._near = draft, near
        self._scripts: dict[tuple[str, str], Any] = {}

    def definitions(self, path: str, node: ast.Attribute) -> list[Place]:
        line = node.end_lineno or 0
        column = len(decoded(encoded(line_at(self._draft.source(path), line))[: node.end_col_offset]))
        return self._goto(path, "", line, column - 1)

    def has_attribute(self, path: str, expression: str, name: str) -> bool:
        added = f"\n{expression}.{name}"
        return bool(self._goto(path, added, self._draft.code.content(path).count(b"\n") + 2, len(added) - 2))

    def _goto(self, path: str, added: str, line: int, column: int) -> list[Place]:
        engine: Any = jedi
        if (path, added) not in self._scripts:
            self._scripts[path, added] = engine.Script(
                decoded(self._draft.code.content(path)) + added,
                path=self._root / path,
                project=engine.Project(self._root, sys_path=self._import_path, smart_sys_path=True),
                environment=engine.InterpreterEnvironment(),
            )
        try:
            with warnings.catch_warnings(action="ignore"):  # of modules that it cannot load
                found = self._scripts[path, added].goto(line, column, follow_imports=True)
        except Exception:  # jedi fails in many ways on code that it does not understand
            return []
        return [(self._in_project(each.module_path), each.line or 0) for each in found]

    def _in_project(self, file: Path | None) -> str | None:
        path = os.path.relpath(file, self._root) if file else ""
        return path if path in self._draft.code.snapshot else None

    @cached_property
    def _root(self) -> Path:
        workspace = self._draft.context.workspace
        return (
            workspace.checkout("draft", self._draft.result()) if self._draft.touched() else workspace.original
        )

    @cached_property
    def _import_path(self) -> list[str]:
        code, interpreter = self._draft.code, self._draft.context.interpreter
        own = stem(self._near).removesuffix(dotted_name(code, self._near).replace(".", "/"))
        roots = [self._root / each for each in (own, *interpreter.import_roots)]
        return [str(each) for each in (*roots, *interpreter.sys_path)]

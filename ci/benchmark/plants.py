"""Dead code and clones to plant in a real project, drawn by seed."""

import ast
import copy
import random
from collections.abc import Iterator
from dataclasses import dataclass

from ci.benchmark.projects import Project
from verifier.layout import is_test_path

_DEAD = {
    "private function": 'def _{0}(rows):\n    """Counts them."""\n    return len(rows)\n',
    "public function": "def {0}(rows):\n    return len(rows)\n",
    "class": "class _{0}:\n    def run(self):\n        return 1\n",
    "constant": "_{0} = (1, 2)\n",
    "recursive": "def _{0}(n):\n    return n and _{0}(n - 1)\n",
    "used by dead code": "def _{0}():\n    return 1\n\n\ndef _{0}_user():\n    return _{0}()\n",
}
_METHODS = {"private method": "_{0}", "public method": "{0}"}
CLONES = ("exact", "exact, same file", "renamed", "one line added", "within other code")
_LEAST_LINES = 8


@dataclass(frozen=True)
class Plant:
    kind: str
    path: str
    name: str
    lines: range = range(0)


class Garden:
    def __init__(self, project: Project, seed: int) -> None:
        self._chance = random.Random(f"{seed} {project.name}")
        paths = [p for p in project.files() if p.endswith(".py") and not is_test_path(p) and "/__" not in p]
        self.texts = {path: (project.tree / path).read_text() for path in paths}
        self._trees = {path: ast.parse(text) for path, text in self.texts.items()}

    def dead_code(self, each: int) -> Iterator[Plant]:
        classes = [
            (p, n) for p, tree in self._trees.items() for n in tree.body if isinstance(n, ast.ClassDef)
        ]
        classes = [(path, node) for path, node in classes if node.body[0].col_offset == 4]
        chosen = self._chance.sample(classes, min(len(classes), each * len(_METHODS)))
        for number, (path, node) in sorted(enumerate(chosen), key=lambda pair: -pair[1][1].lineno):
            kind = [*_METHODS][number % len(_METHODS)]
            name, lines = _METHODS[kind].format(f"planted_method_{number}"), self.texts[path].splitlines(True)
            lines.insert(node.end_lineno or 0, f"\n    def {name}(self):\n        return 1\n")
            self.texts[path] = "".join(lines)
            yield Plant(kind, path, name)
        for number, kind in enumerate([*_DEAD] * each):
            path, word = self._chance.choice([*self.texts]), f"planted_{number}"
            self._append(path, _DEAD[kind].format(word))
            yield Plant(kind, path, word if kind == "public function" else f"_{word}")
        private = {
            n.name for tree in self._trees.values() for n in tree.body if isinstance(n, ast.FunctionDef)
        }
        for name in self._chance.sample(
            names := sorted(n for n in private if n[0] == "_"), min(each, len(names))
        ):
            path = self._chance.choice([path for path, text in self.texts.items() if name not in text])
            self._append(path, f"def {name}():\n    return 1\n")
            yield Plant("namesake of live code", path, name)

    def clones(self, each: int) -> Iterator[Plant]:
        found = (
            (p, n)
            for p, tree in self._trees.items()
            for n in ast.walk(tree)
            if isinstance(n, ast.FunctionDef)
        )
        fitting = [(p, n) for p, n in found if len(ast.unparse(_code(n)).splitlines()) >= _LEAST_LINES]
        for number, (home, node) in enumerate(
            self._chance.sample(fitting, min(len(fitting), each * len(CLONES)))
        ):
            kind, name = CLONES[number % len(CLONES)], f"planted_clone_{number}"
            path = home if "same file" in kind else self._chance.choice([p for p in self.texts if p != home])
            yield Plant(kind, path, name, self._append(path, self._copied(home, node, kind, name)))

    def _copied(self, home: str, node: ast.FunctionDef, kind: str, name: str) -> str:
        """With the original's own layout, which a comparison of text needs."""
        code, lines = _code(node), self.texts[home].splitlines(True)
        indent, heading = " " * code[0].col_offset, f"def {name}({ast.unparse(node.args)}):\n"
        if kind == "renamed":
            clone = copy.deepcopy(node)
            stored = {
                e.id for e in ast.walk(clone) if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)
            }
            for each in ast.walk(clone):
                for field in ("id", "arg") if isinstance(each, ast.Name | ast.arg) else ():
                    if getattr(each, field, "") in stored:
                        setattr(each, field, f"other_{getattr(each, field)}")
            clone.name, clone.decorator_list = name, []
            return ast.unparse(clone) + "\n"
        start = min(e.lineno for e in (code[0], *getattr(code[0], "decorator_list", ()))) - 1
        body = lines[start : node.end_lineno]
        if kind == "one line added":
            body.insert((code[(len(code) - 1) // 2].end_lineno or 0) - start, f"{indent}print('planted')\n")
        elif kind == "within other code":
            body = [*(f"{indent}{name}.step_{n}_{name}(print, {n}).a_{name}.b()\n" for n in range(9)), *body]
        return heading + "".join(body)

    def _append(self, path: str, text: str) -> range:
        start = self.texts[path].count("\n") + 3
        self.texts[path] += f"\n\n{text}"
        return range(start, start + text.count("\n"))


def _code(node: ast.FunctionDef) -> list[ast.stmt]:
    return node.body[ast.get_docstring(node) is not None :]

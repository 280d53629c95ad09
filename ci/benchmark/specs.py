"""Refactorings drawn by seed: what a user might ask for, whether or not it can be done."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass

from ci.benchmark.projects import Project
from transforms import specs
from transforms.specs import AnySpec
from verifier.layout import is_test_path

# Of each hundred. The first nine are the renames and the moves.
WEIGHTS = {
    "rename definition": 13,
    "rename method": 9,
    "rename attribute": 6,
    "rename parameter": 6,
    "rename local": 5,
    "rename module": 3,
    "move": 12,
    "move module": 3,
    "split": 3,
    "merge": 2,
    "extract function": 8,
    "extract variable": 5,
    "inline function": 3,
    "inline variable": 4,
    "signature": 5,
    "parameter object": 2,
    "group": 2,
    "to function": 2,
    "flatten": 3,
    "remove": 2,
    "clean": 2,
}
Offer = tuple[str, AnySpec]


def drawn(project: Project, seed: int) -> Iterator[Offer]:
    """The kind is drawn first, so that rare kinds come up. None comes twice."""
    chance, offers = random.Random(f"{seed} {project.name}"), dict[str, list[AnySpec]]()
    paths = [path for path in project.files() if path.endswith(".py") and not is_test_path(path)]
    modules = [path for path in paths if not path.endswith(("__init__.py", "__main__.py"))]
    for path in paths:
        file = _File(path, ast.parse((project.tree / path).read_bytes()))
        for kind, spec in (*file.definitions(), *file.insides(), *file.whole(modules, chance)):
            offers.setdefault(kind, []).append(spec)
    while kinds := [kind for kind in WEIGHTS if offers.get(kind)]:
        (kind,) = chance.choices(kinds, [WEIGHTS[each] for each in kinds])
        yield kind, offers[kind].pop(chance.randrange(len(offers[kind])))


@dataclass(frozen=True)
class _File:
    path: str
    tree: ast.Module

    def whole(self, modules: list[str], chance: random.Random) -> Iterator[Offer]:
        path, folder = self.path, self.path.rpartition("/")[0]
        yield "clean", specs.Clean(targets=(path,))
        if path in modules:
            yield "rename module", specs.Rename(target=path, to="renamed")
            yield "move module", specs.MoveModule(target=path, to=f"{folder}/moved/{path.rpartition('/')[2]}")
            yield "merge", specs.Merge(targets=(path,), to=chance.choice([m for m in modules if m != path]))
        parts = [part for name in self._named if len(part := self._with_needs(name)) <= len(self._named) / 2]
        for part in parts:
            yield "move", specs.Move(targets=tuple(f"{path}::{name}" for name in part), to=f"{folder}/new.py")
        for one, other in zip(parts, reversed(parts), strict=True):
            if not {*one} & {*other}:
                yield (
                    "split",
                    specs.Split(target=path, into={f"{folder}/one.py": one, f"{folder}/two.py": other}),
                )
        functions = [f"{path}::{n}" for n, node in self._named.items() if isinstance(node, ast.FunctionDef)]
        for pair in zip(functions[::2], functions[1::2], strict=False):
            yield "group", specs.Group(targets=pair, name="Grouped")

    def definitions(self) -> Iterator[Offer]:
        for name, node in self._named.items():
            yield "rename definition", _renamed(f"{self.path}::{name}")
            if name.startswith("_"):
                yield "remove", specs.Remove(target=f"{self.path}::{name}")
            if isinstance(node, ast.ClassDef):
                stores = (e for e in ast.walk(node) if isinstance(e, ast.Attribute) and _is_stored(e))
                for each in dict.fromkeys(e.attr for e in stores if ast.unparse(e.value) == "self"):
                    yield "rename attribute", _renamed(f"{self.path}::{name}.{each}")
        for target, function in self._functions():
            if not function.name.startswith("__"):
                yield from self._callable(target, function)

    def _callable(self, target: str, function: ast.FunctionDef) -> Iterator[Offer]:
        is_method = "." in target.partition("::")[2]
        names = tuple(each.arg for each in function.args.args[is_method:])
        if is_method:
            yield "rename method", _renamed(target)
        yield from (("rename parameter", _renamed(f"{target}.{name}")) for name in names)
        if function.name.startswith("_"):
            yield "inline function", specs.Inline(target=target)
            yield from [("to function", specs.ToFunction(target=target))] * is_method
        yield (
            "signature",
            specs.Signature(target=target, add=("added: int = 0",), values={"added": "1"}),
        )
        if len(names) > 1:
            yield "parameter object", specs.ParameterObject(target=target, name="Gathered")
            if not function.args.defaults:
                yield "signature", specs.Signature(target=target, order=names[::-1])

    def insides(self) -> Iterator[Offer]:
        for target, function in self._functions():
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            stored = [each.id for each in nodes if isinstance(each, ast.Name) and _is_stored(each)]
            assigned = [
                ast.unparse(each.targets[0]) for each in function.body if isinstance(each, ast.Assign)
            ]
            for name in dict.fromkeys(each for each in assigned if each in stored):
                yield "rename local", _renamed(f"{target}.{name}")
                if stored.count(name) == 1:
                    yield "inline variable", specs.Inline(target=f"{target}.{name}")
            if isinstance(function.body[-1], ast.If):
                yield "flatten", specs.Flatten(target=target)
            code = function.body[ast.get_docstring(function) is not None :]
            for first, last in zip(code, code[1:] * (len(code) > 2), strict=False):
                lines = f"{self.path}:{first.lineno}-{last.end_lineno}"
                yield "extract function", specs.ExtractFunction(target=lines, name="_extracted")
            for call in (each for each in nodes if isinstance(each, ast.Call)):
                for each in (e for e in call.args if isinstance(e, ast.Call | ast.BinOp)):
                    end = f"{each.end_lineno}:{(each.end_col_offset or 0) + 1}"
                    span = f"{self.path}:{each.lineno}:{each.col_offset + 1}-{end}"
                    yield "extract variable", specs.ExtractVariable(target=span, name="extracted")

    @property
    def _named(self) -> dict[str, ast.stmt]:
        found: dict[str, ast.stmt] = {}
        for node in self.tree.body:
            match node:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    found[name] = node
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    found[name] = node
                case _:
                    pass
        return {name: node for name, node in found.items() if not name.startswith("__")}

    def _functions(self) -> Iterator[tuple[str, ast.FunctionDef]]:
        for name, node in self._named.items():
            if isinstance(node, ast.FunctionDef):
                yield f"{self.path}::{name}", node
            elif isinstance(node, ast.ClassDef):
                methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
                yield from ((f"{self.path}::{name}.{own}", each) for own, each in methods.items())

    def _with_needs(self, name: str) -> tuple[str, ...]:
        """A definition, and those of its module that it would otherwise have to import back."""
        names, named = [name], self._named
        for each in names:
            used = (node.id for node in ast.walk(named[each]) if isinstance(node, ast.Name))
            names += [one for one in dict.fromkeys(used) if one in named and one not in names]
        return tuple(names)


def _is_stored(node: ast.Name | ast.Attribute) -> bool:
    return isinstance(node.ctx, ast.Store)


def _renamed(target: str) -> specs.Rename:
    old = target.replace("::", ".").rpartition(".")[2]
    ending = "_NEW" if old.isupper() else "_new" if old.islower() else "New"
    return specs.Rename(target=target, to=old + ending)

"""Rewrites a test file so that its calls, reads and checks pass through the recorder's observer."""

import ast
import copy
import hashlib
from typing import Any

from verifier.evidence.edited_tests.syntax import is_check
from verifier.names.source import Source
from verifier.obligations.parts import quote
from verifier.obligations.shapes import dotted_name, last_name

_OBSERVER = "__vd_observer__"
_READ_THEIR_FRAME = frozenset({"super", "locals", "globals", "vars", "dir", "eval", "exec", "namedtuple"})
_CALLEE_POSITION = {"raises": 1, "assertRaises": 1, "assertRaisesRegex": 2}
_AS_ASSERT = {
    "assertEqual": "{} == {}",
    "assertNotEqual": "{} != {}",
    "assertTrue": "{}",
    "assertFalse": "not {}",
    "assertIs": "{} is {}",
    "assertIsNot": "{} is not {}",
    "assertIsNone": "{} is None",
    "assertIsNotNone": "{} is not None",
    "assertIn": "{} in {}",
    "assertNotIn": "{} not in {}",
    "assertIsInstance": "isinstance({}, {})",
    "assertGreater": "{} > {}",
    "assertGreaterEqual": "{} >= {}",
    "assertLess": "{} < {}",
    "assertLessEqual": "{} <= {}",
}


def wired(path: str, source: Source) -> bytes:
    """Each statement is on one line, and a check is on the line after the call that announces it."""
    tree = _Wiring(path).visit(copy.deepcopy(source.tree))
    futures = [index for index, node in enumerate(tree.body) if getattr(node, "module", "") == "__future__"]
    start = futures[-1] + 1 if futures else int(ast.get_docstring(tree) is not None)
    tree.body[start:start] = ast.parse(f"from _verify_diff.observing import observer as {_OBSERVER}").body
    return ast.unparse(ast.fix_missing_locations(tree)).encode()


def _observed(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(_OBSERVER), method), list(arguments), [])


class _Wiring(ast.NodeTransformer):
    def __init__(self, path: str) -> None:
        self._path = path

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern | ast.arg):
            return node
        if isinstance(node, ast.stmt) and is_check(node):
            return [self._announcement(node), self.generic_visit(node)]
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.Call):
            return self._call(node)
        if (
            isinstance(node, ast.Attribute)
            and is_read
            and not _is_own(node)
            and not node.attr.startswith("__")
        ):
            self.generic_visit(node)
            return _observed("attribute", node.value, ast.Constant(node.attr))
        if isinstance(node, ast.List | ast.Dict | ast.Set) and is_read:
            self.generic_visit(node)
            return _observed("container", node)
        return self.generic_visit(node)

    def _call(self, node: ast.Call) -> ast.Call:
        name = last_name(node.func)
        self.generic_visit(node)
        if (position := _CALLEE_POSITION.get(name, len(node.args))) < len(node.args):
            node.args[position] = _observed("callee", node.args[position])
        if name not in _READ_THEIR_FRAME:
            node.func = _observed("callee", node.func)
        return node

    def _announcement(self, check: ast.stmt) -> ast.stmt:
        blanker = _Blanker()
        shape = [ast.dump(blanker.visit(copy.deepcopy(each))) for each in _claims(check)]
        label = f"{quote(check)} at {self._path}:{check.lineno}"
        details = (hashlib.sha256(ascii(shape).encode()).hexdigest()[:16], " ".join(blanker.names), label)
        return ast.Expr(_observed("check", *map(ast.Constant, details)))


def _claims(check: ast.stmt) -> list[ast.expr]:
    """What it demands, without its message, and alike in unittest's words and pytest's."""
    match check:
        case ast.Assert(test=test):
            return [test]
        case ast.With(items=items):
            return [item.context_expr for item in items]
        case ast.Expr(value=ast.Call(args=given) as call) if form := _AS_ASSERT.get(last_name(call)):
            if len(given) >= form.count("{}") and not any(isinstance(each, ast.Starred) for each in given):
                return [
                    ast.parse(form.format(*(f"({ast.unparse(each)})" for each in given)), mode="eval").body
                ]
        case _:
            pass
    return [node for node in ast.iter_child_nodes(check) if isinstance(node, ast.expr)]


class _Blanker(ast.NodeTransformer):
    """Takes the variables out of a claim. Their values stand for them, so that names do not matter."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def visit(self, node: ast.AST) -> ast.AST:
        if not (isinstance(node, ast.Name) or _is_own(node)):
            return self.generic_visit(node)
        self.names.append(dotted_name(node))
        return ast.Name("")


def _is_own(node: ast.AST) -> bool:
    """`self.x`, which is how a test class spells a variable."""
    return (
        isinstance(node, ast.Attribute)
        and dotted_name(node.value) == "self"
        and not node.attr.startswith("assert")
    )

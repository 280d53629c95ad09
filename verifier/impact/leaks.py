"""Whether changed code may leave something behind for tests that never run it."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from verifier.impact.outline import Difference, Side, Unbounded, functions_of, own_nodes
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, has_word
from verifier.names.graph import imports_of
from verifier.names.meanings import Symbol, definition, foreign_name, last_name, meaning
from verifier.names.scopes import Function
from verifier.names.source import Source
from verifier.suite.inside.census.functions import functions_in
from verifier.suite.inside.census.words import call
from verifier.suite.results import Census, Root

# What these do is over when the test is, or shows in their result or their arguments.
_SELF_CONTAINED = re.compile(
    r"""(?!(exec|eval|__import__|globals)$)\w+
    | (abc|ast|base64|binascii|bisect|calendar|cmath|collections|contextlib|copy|dataclasses|datetime|difflib
      |enum|fnmatch|fractions|functools|hashlib|heapq|html|inspect|io|ipaddress|itertools|json|math|numbers
      |operator|os\.path|posixpath|pprint|re|shlex|statistics|string|struct|textwrap|types|typing
      |typing_extensions|unicodedata|urllib\.parse|uuid|weakref|pytest|unittest|mock|hypothesis)\.(?!.*register).*
    | (bytes|dict|float|int|list|object|set|str|tuple|type)\.\w+
    | decimal\.Decimal | pathlib\.\w*Path | gettext\.n?gettext | warnings\.(warn|catch_warnings) | os\.fspath
    | sys\.(exit|std(out|err)\.(write|flush)) | time\.(time|monotonic|perf_counter|sleep)
    | logging\.getLogger""",
    re.VERBOSE,
)
_LOGGING = ("debug", "info", "warning", "error", "exception", "critical", "log")
_CALLEE_DEPTH = 3


class Leaks:
    """`restless` is the state that tests are known to alter, so that a further alteration would go unseen."""

    def __init__(self, codebase: Codebase, restless: Mapping[Root, set[str]]) -> None:
        self._codebase = codebase
        self._restless = {root: kinds for root, kinds in restless.items() if root[0] in codebase.snapshot}

    @cached_property
    def keepers(self) -> dict[tuple[str, str], Root]:
        """The functions, by file and dotted name, that name a restless variable of their file."""
        return {
            (path, name): (path, variable)
            for path, variable in self._restless
            if (source := self._codebase.source(path))
            for name, functions in functions_of(source).items()
            if any(has_word(source.text(f), variable) and variable in _words(f.body) for f in functions)
        }

    def _writers(self, root: Root) -> Iterator[tuple[str, str]]:
        """The functions in the product's other files that store into it."""
        home, variable = root
        for path in {
            path for path, _ in imports_of(self._codebase, home, variable) if not is_test_path(path)
        }:
            source = self._codebase.source(path)
            for name, function in functions_in(source.tree) if source else ():
                targets = _altered(_nodes(function.body))
                if any(variable == last_name(node) for each in targets for node in ast.walk(each)):
                    yield path, name

    def check(self, changed: Difference) -> None:
        """Raises `Unbounded`."""
        old, new = changed.old, changed.new
        for side in (old, new):
            for name, functions in side.functions.items():
                for function in functions:
                    self._check_state(f"{name}() in {side.path}", name, function)
                    _check_effects(f"{name}() in {side.path}", side.codebase, side.path, function.body)
            _check_effects(side.path, side.codebase, side.path, side.statements)
        for name, functions in new.functions.items():
            before = _callees(old, [s for each in old.functions.get(name, ()) for s in each.body])
            after = _callees(new, [s for each in functions for s in each.body])
            self._check_calls(f"{name}() in {new.path}", new.codebase, [c for c in after if c not in before])
        before = _callees(old, old.statements)
        self._check_calls(
            new.path, new.codebase, [c for c in _callees(new, new.statements) if c not in before]
        )

    def check_keepers(self, census: Census, test_code: Collection[str]) -> None:
        """After a run: whether unchanged code stored what changed code, or a changed test, gave it."""
        of_changed_tests = {
            need
            for owner, needs in census.needs.items()
            if owner in test_code or not needs.isdisjoint(test_code)
            for need in needs
        }
        roots = sorted(self._restless.keys() & census.altered.keys())
        writers = [(writer, root) for root in roots for writer in sorted(self._writers(root))]
        for (path, name), root in (*self.keepers.items(), *writers) if roots else ():
            is_a_caller = (path, name.rpartition(".")[2]) in census.callers
            if root in census.altered and (is_a_caller or call(path, name) in of_changed_tests):
                raise Unbounded(f"{name}() in {path} may keep what the change gives it in `{root[1]}`")

    def check_caches(self, changed: Difference) -> None:
        """For when the callers of a function do not run in one process, where a cache would join them."""
        defined = (f for each in changed.new.statements for f in own_nodes(each) if isinstance(f, Function))
        for function in (*defined, *(f for each in changed.new.functions.values() for f in each)):
            if any(re.search("cache|memo", ast.unparse(each)) for each in function.decorator_list):
                raise Unbounded(f"{function.name}() in {changed.new.path} keeps its results")

    def _check_state(self, where: str, name: str, function: Function) -> None:
        words = _words(function.body)
        for _, variable in self._restless:
            if variable in words:
                raise Unbounded(f"{where} uses `{variable}`, which keeps state from test to test")
        for (_, keeper), (_, variable) in self.keepers.items():
            if (word := keeper.rpartition(".")[2]) in words and not word.startswith("__"):
                raise Unbounded(f"{where} uses `{word}`, which keeps state in `{variable}`")
        owner = name.rpartition(".")[0].rpartition(".")[2]
        if function.name != "__init__" and any(owner in kinds for kinds in self._restless.values()):
            own = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][:1]
            if any(last_name(_root(each)) in own for each in _altered(_nodes(function.body))):
                raise Unbounded(f"{where} alters an object that tests share")

    def _check_calls(
        self, where: str, codebase: Codebase, callees: Iterable[Symbol | str], depth: int = _CALLEE_DEPTH
    ) -> None:
        for callee in callees:
            if isinstance(callee, str):
                if depth == _CALLEE_DEPTH and not _SELF_CONTAINED.fullmatch(callee):
                    raise Unbounded(f"{where} now calls `{callee}`, outside the project")
            elif depth and isinstance(function := definition(codebase, callee), Function):
                _check_effects(f"{callee.name}() in {callee.path}", codebase, callee.path, function.body)
                inner = _called(codebase, callee.path, function.body)
                self._check_calls(where, codebase, inner, depth - 1)


def newly_altered(root: Root) -> str:
    home, name = root
    return f"a test now alters `{name or home.rpartition(':')[2]}`, which later tests share"


def _check_effects(where: str, codebase: Codebase, path: str, body: Sequence[ast.stmt]) -> None:
    source, nodes = codebase.source(path), _nodes(body)
    for node in nodes:
        if isinstance(node, ast.Global):
            raise Unbounded(f"{where} sets the global `{node.names[0]}`")
    for target in _altered(nodes):
        if source and _is_shared(codebase, path, source, target):
            raise Unbounded(f"{where} acts on `{ast.unparse(target)}`, which outlives a test")


def _altered(nodes: list[ast.AST]) -> Iterator[ast.expr]:
    """What is stored into, and what is called for its effect alone."""
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                yield node
            case ast.Call(func=ast.Name(id="setattr" | "delattr"), args=[target, *_]):
                yield ast.Attribute(target, "...", ast.Store())
            case ast.Expr(value=ast.Call(func=callee) | ast.Await(value=ast.Call(func=callee))):
                if not (isinstance(callee, ast.Attribute) and callee.attr in _LOGGING):
                    yield callee
            case _:
                pass


def _is_shared(codebase: Codebase, path: str, source: Source, target: ast.expr, follow: bool = True) -> bool:
    is_call = not isinstance(getattr(target, "ctx", None), ast.Store | ast.Del)
    if is_call and follow and _is_harmless_callee(codebase, path, target):
        return False
    root = _root(target)
    if isinstance(root, ast.Call):  # the census watches what the project's own functions hand out
        outside = foreign_name(codebase, path, root.func)
        is_a_handle = outside.endswith(("getLogger", "patch", "patch.object", "patch.dict"))
        return bool(outside) and (is_a_handle or not _SELF_CONTAINED.fullmatch(outside))
    if not isinstance(root, ast.Name):
        return False
    home = source.scopes.home(root)
    if not home.is_local:
        return True
    bindings = source.scopes.bindings(home, root.id) if follow else []
    values = (getattr(source.parents[each], "value", None) for each in bindings)
    return any(each in source.import_of for each in bindings) or any(
        isinstance(value, ast.expr) and _is_shared(codebase, path, source, value, False) for value in values
    )


def _is_harmless_callee(codebase: Codebase, path: str, callee: ast.expr) -> bool:
    """The project's own functions are judged apart, when a call of one is new."""
    if isinstance(callee, ast.Name | ast.Attribute) and isinstance(meaning(codebase, path, callee), Symbol):
        return True
    return bool(_SELF_CONTAINED.fullmatch(foreign_name(codebase, path, callee)))


def _root(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node


def _nodes(body: Sequence[ast.stmt]) -> list[ast.AST]:
    return [node for statement in body for node in own_nodes(statement)]


def _words(body: Sequence[ast.stmt]) -> set[str]:
    return set(map(last_name, _nodes(body)))


def _callees(side: Side, body: Sequence[ast.stmt]) -> list[Symbol | str]:
    return _called(side.codebase, side.path, body)


def _called(codebase: Codebase, path: str, body: Sequence[ast.stmt]) -> list[Symbol | str]:
    """The project's symbols, and the dotted names of outside ones."""
    callees = [node.func for node in _nodes(body) if isinstance(node, ast.Call)]
    found = (foreign_name(codebase, path, each) or meaning(codebase, path, each) for each in callees)
    return [each for each in dict.fromkeys(found) if isinstance(each, Symbol | str)]

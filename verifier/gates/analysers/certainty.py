"""Which of an analyser's complaints are sure to raise, for a project that never asked for that analyser."""

import ast
import builtins
import re

from verifier.context import Context
from verifier.gates.analysers.model import Diagnostic
from verifier.gates.analysers.syntax import is_guarded, is_never_evaluated, nodes_around
from verifier.names.codebase import Codebase, head_of
from verifier.names.exports import provides
from verifier.names.scopes import Function
from verifier.names.source import Source

_MISFIT = re.compile(
    r"Arguments? missing for |Expected \d+ (?:more )?positional |No parameter named |Parameter .* already "
)
_NOT_IN_MODULE = re.compile(r'"(\w+)" is not a known (?:attribute|member) of module "(\.*)([\w.]*)"')
_KEEPS_THE_SIGNATURE = {
    *("staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "deprecated"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager", "dataclass", "total_ordering"),
}
_PLAIN_BASES = {"object", "ABC", "Generic", "Protocol", "NamedTuple"}


def is_undefined_name(context: Context, found: Diagnostic) -> bool:
    head = head_of(context)
    source = head.source(found.path)
    if not source or not found.rule.startswith("F82"):
        return False
    around = nodes_around(source, found)
    if is_guarded(around, "NameError") or is_never_evaluated(source, around, context.interpreter.version):
        return False
    name = found.message.partition("`")[2].partition("`")[0]
    return found.rule == "F823" or not _may_be_injected(head, found.path, name)


def is_broken_use(context: Context, found: Diagnostic) -> bool:
    """Whether it is a call that does not fit its signature, or a read of a name that its module lacks."""
    head = head_of(context)
    source = head.source(found.path)
    if source and found.rule == "reportCallIssue" and _MISFIT.match(found.message):
        around = nodes_around(source, found)
        call = _call_meant(around, found)
        return call is not None and not is_guarded(around, "TypeError") and _is_plain(head, source, call.func)
    if source and (missing := _NOT_IN_MODULE.match(found.message)):
        around = nodes_around(source, found)
        module = head.locations.find(found.path, missing[3], len(missing[2]))
        is_read = bool(around) and isinstance(getattr(around[0], "ctx", None), ast.Load)
        return (
            is_read
            and module is not None
            and not provides(head, module, missing[1])
            and not is_guarded(around, "AttributeError")
            and not is_never_evaluated(source, around, context.interpreter.version)
            and not _is_assigned_from_outside(head, missing[1])
        )
    return False


def _may_be_injected(head: Codebase, path: str, name: str) -> bool:
    """Whether code may put the name in the module's globals or among the built-ins."""
    writes_globals = rb"(?:globals|locals|vars)\(\)(?:\.update|\.setdefault|\[.*\]\s*=[^=])|\bexec\("
    if re.search(writes_globals, head.content(path)):
        return True
    if name in ("_", "gettext", "ngettext"):
        return any(b".install(" in head.content(file) for file in head.mentioning("gettext"))
    assigns = re.compile(rb"builtins\w*\W{1,3}(?:__dict__\W{1,3})?%b\b" % re.escape(name.encode()))
    return any(assigns.search(head.content(file)) for file in head.mentioning(name))


def _is_assigned_from_outside(head: Codebase, name: str) -> bool:
    assigns = re.compile(rb"(?<!self)\.%b\s*=[^=]" % re.escape(name.encode()))
    return any(assigns.search(head.content(file)) for file in head.mentioning(name))


def _call_meant(around: list[ast.AST], found: Diagnostic) -> ast.Call | None:
    """pyright marks the whole call for a missing argument, and otherwise the argument at fault."""
    marks_argument = re.match(r"Expected \d+ positional|Parameter ", found.message)
    return next((node for node in around[1 if marks_argument else 0 :] if isinstance(node, ast.Call)), None)


def _is_plain(head: Codebase, source: Source, callee: ast.expr) -> bool:
    """Whether the signature that pyright saw is the one that runs: it looks through unknown decorators."""
    name = _last_name(callee)
    origins = {each.bound: each for each in source.imports}
    if isinstance(callee, ast.Name) and name in origins:
        name = origins[name].member or name
    root = origins.get(ast.unparse(callee).partition(".")[0])
    if root and not root.level and root.module.partition(".")[0] in head.context.interpreter.stdlib_names:
        return True
    is_builtin = isinstance(callee, ast.Name) and hasattr(builtins, name)
    return is_builtin or _is_defined_plainly(head, name, frozenset())


def _is_defined_plainly(head: Codebase, name: str, seen: frozenset[str]) -> bool:
    """Whether the project defines the name, and nothing unknown wraps or builds any such definition."""
    defines = re.compile(rb"(?:def|class)\s+%b\b" % re.escape(name.encode()))
    sources = (head.source(path) for path in head.mentioning(name) if defines.search(head.content(path)))
    definitions = [
        statement
        for source in filter(None, sources)
        for statement, _ in source.statements
        if isinstance(statement, Function | ast.ClassDef) and statement.name == name
    ]
    for definition in definitions:
        if not set(map(_last_name, definition.decorator_list)) <= _KEEPS_THE_SIGNATURE:
            return False
        if isinstance(definition, ast.ClassDef) and not _is_built_plainly(head, definition, seen | {name}):
            return False
    return bool(definitions)


def _is_built_plainly(head: Codebase, definition: ast.ClassDef, seen: frozenset[str]) -> bool:
    for inner in definition.body:
        if isinstance(inner, Function) and inner.name == "__init__":
            return not inner.decorator_list
    bases = set(map(_last_name, definition.bases)) - _PLAIN_BASES - seen
    return not definition.keywords and all(_is_defined_plainly(head, base, seen) for base in bases)


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _last_name(inner)
        case _:
            return "?"

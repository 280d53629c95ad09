"""Whether running a definition, or loading a module, does anything but bind names."""

import ast
from collections.abc import Container, Iterable

from verifier.names.classes import Class, ancestry, class_of, decorator_names, is_plain, members
from verifier.names.codebase import Codebase, remembered
from verifier.names.imports import Import, is_main_check
from verifier.names.meanings import (
    Foreign,
    Meaning,
    Symbol,
    definition,
    foreign_name,
    is_stdlib,
    last_name,
    meaning,
)
from verifier.names.scopes import Function, parameters


def _dotted(**modules: str) -> frozenset[str]:
    names = (f"{module}.{name}" for module, listed in modules.items() for name in listed.split())
    return frozenset(name.removeprefix("builtins.") for name in names)


# They wrap or mark what they decorate, and neither register it nor read its name.
_TRANSPARENT_DECORATORS = _dotted(
    abc="abstractmethod",
    builtins="classmethod property staticmethod",
    contextlib="asynccontextmanager contextmanager",
    dataclasses="dataclass",
    enum="unique",
    functools="cache cached_property lru_cache total_ordering",
    typing="final overload override runtime_checkable",
)
DEFERRED = "lazy "
_QUIET_CALLS = _dotted(
    builtins="bool bytes dict float frozenset int len list object property range set sorted str tuple",
    collections="Counter OrderedDict defaultdict deque namedtuple",
    contextvars="ContextVar",
    dataclasses="field",
    datetime="date datetime timedelta",
    decimal="Decimal",
    enum="auto",
    fractions="Fraction",
    functools="partial",
    logging="getLogger",
    operator="attrgetter itemgetter",
    pathlib="Path",
    re="compile escape",
    string="Template",
    struct="Struct",
    sys="platform.startswith",
    threading="Lock RLock local",
    types="MappingProxyType",
    typing="NewType ParamSpec TypeVar",
)
_GENERIC_CLASSES = _dotted(
    contextlib="AbstractAsyncContextManager AbstractContextManager",
    contextvars="ContextVar Token",
    os="PathLike",
    queue="Queue",
    subprocess="CompletedProcess Popen",
)
_PLAIN_VALUES = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.expr_context
# Importing one prints, opens a browser, or changes how other modules behave.
_LOUD_MODULES = (
    "this",
    "antigravity",
    "readline",
    "rlcompleter",
    "site",
    "idlelib",
    "turtledemo",
    "test",
    "pdb",
)


def is_inert(codebase: Codebase, path: str, node: ast.stmt) -> bool:
    """Whether a module- or class-level statement only binds names, apart from what an import loads."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            annotations = [node.returns, *(each.annotation for each in parameters(node.args))]
            header = [*node.args.defaults, *node.args.kw_defaults, *_evaluated(codebase, path, annotations)]
            return is_only_wrapped(codebase, path, node) and _are_quiet(codebase, path, header)
        case ast.ClassDef():
            body = all(is_inert(codebase, path, each) for each in node.body)
            return body and is_undisguised(codebase, path, node) and _goes_unseen(codebase, Class(path, node))
        case ast.Assign(targets=targets):
            return all(isinstance(t, ast.Name) for t in targets) and _are_quiet(codebase, path, [node.value])
        case ast.AnnAssign(target=ast.Name()):
            return _are_quiet(codebase, path, [*_evaluated(codebase, path, [node.annotation]), node.value])
        case ast.If(test=test) if is_main_check(test) or ast.unparse(test).endswith("TYPE_CHECKING"):
            return all(is_inert(codebase, path, each) for each in node.orelse)
        case _:
            return isinstance(node, ast.TypeAlias)


def _evaluated(codebase: Codebase, path: str, annotations: list[ast.expr | None]) -> list[ast.expr | None]:
    source = codebase.source(path)
    return [] if source and source.postpones_annotations else annotations


def is_undisguised(codebase: Codebase, path: str, node: Function | ast.ClassDef) -> bool:
    return _TRANSPARENT_DECORATORS.issuperset(decorator_names(codebase, path, node))


def is_only_wrapped(codebase: Codebase, path: str, node: Function) -> bool:
    """Whether each decorator is transparent, or one of the project's that just puts a function around it."""
    named = zip(node.decorator_list, decorator_names(codebase, path, node), strict=True)
    for decorator in (each for each, name in named if name not in _TRANSPARENT_DECORATORS):
        call = decorator if isinstance(decorator, ast.Call) else None
        meant = meaning(codebase, path, call.func if call else decorator)
        if not isinstance(meant, Symbol) or (
            call and not _are_quiet(codebase, path, [*call.args, *call.keywords])
        ):
            return False
        if not _wraps(codebase, meant.path, definition(codebase, meant), 2 if call else 1):
            return False
    return True


def _wraps(codebase: Codebase, path: str, maker: ast.AST | None, levels: int) -> bool:
    """It defines one function and returns it. The innermost does nothing with what it wraps but call it."""
    if not isinstance(maker, ast.FunctionDef) or maker.decorator_list:
        return False
    match maker.body[ast.get_docstring(maker) is not None :]:
        case [ast.FunctionDef() | ast.AsyncFunctionDef() as inner, ast.Return(value=ast.Name(id=name))] if (
            name == inner.name and _are_quiet(codebase, path, [*inner.args.defaults, *inner.args.kw_defaults])
        ):
            if levels > 1:
                return _wraps(codebase, path, inner, levels - 1)
            body = [node for each in (inner.args, *inner.body) for node in ast.walk(each)]
            called = {node.func for node in body if isinstance(node, ast.Call)}
            handles = {name, *(each.arg for each in parameters(maker.args))}
            is_kept = all(
                node in called for node in body if isinstance(node, ast.Name) and node.id in handles
            )
            return is_kept and set(decorator_names(codebase, path, inner)) <= {"functools.wraps"}
        case _:
            return False


def effects_of_import(codebase: Codebase, path: str, imported: Import) -> list[str]:
    """The files and outside modules with an effect that an import loads, in order."""
    return list(
        dict.fromkeys(_effects(codebase, path, imported, {path, *codebase.locations.packages_above(path)}))
    )


def effects_of_imports(codebase: Codebase, path: str) -> list[str]:
    """The same for all the imports that are sure to run with a file."""
    source = codebase.source(path)
    eager = (i for i in (source.imports if source else ()) if not (i.when.in_function or i.when.conditional))
    return list(dict.fromkeys(effect for each in eager for effect in effects_of_import(codebase, path, each)))


@remembered
def only_defines(codebase: Codebase, path: str) -> bool:
    source = codebase.source(path)
    return bool(source) and all(is_inert(codebase, path, node) for node in source.tree.body)


def _effects(codebase: Codebase, path: str, imported: Import, seen: set[str]) -> list[str]:
    """What a lazy import may bring about, later or never, starts with `DEFERRED`."""
    if not imported.when.deferred:
        return _once_loaded(codebase, path, imported, seen)
    found = _once_loaded(codebase, path, imported, set(seen))
    return [DEFERRED + each.removeprefix(DEFERRED) for each in found]


def _once_loaded(codebase: Codebase, path: str, imported: Import, seen: set[str]) -> list[str]:
    chain = codebase.locations.chain(path, imported.module, imported.level)
    if not imported.level and chain[0] is None:
        top = Foreign(imported.module).top
        if is_stdlib(codebase, Foreign(top)):
            return [top] if top in _LOUD_MODULES or imported.module.endswith("__main__") else []
        return [top, imported.module]
    child = chain[-1] and imported.member and codebase.locations.child(chain[-1], imported.member)
    found = [imported.written for module in (*chain, child or chain[-1]) if module is None or module.opaque]
    for file in codebase.loaded_by(path, imported):
        if file not in seen:
            seen.add(file)
            if (source := codebase.source(file)) and only_defines(codebase, file):
                eager = (
                    each for each in source.imports if not (each.when.in_function or each.when.conditional)
                )
                found += [effect for each in eager for effect in _effects(codebase, file, each, seen)]
            else:
                found.append(file)
    return found


def _goes_unseen(codebase: Codebase, cls: Class) -> bool:
    """Whether no base or metaclass learns that the class has been defined."""
    line = ancestry(codebase, cls)
    if any(members(codebase, base, "__init_subclass__") for base in line[1:]):
        return False
    if cls.node.bases and codebase.mentioning("__subclasses__"):
        return False
    return all(is_plain(codebase, each) or has_only_stdlib_bases(codebase, each) for each in line)


def outside_bases(codebase: Codebase, cls: Class) -> list[Meaning | None]:
    """Those of its own bases that are not known to be classes of the project."""
    bases = [base.value if isinstance(base, ast.Subscript) else base for base in cls.node.bases]
    return [meaning(codebase, cls.path, b) for b in bases if not class_of(codebase, cls.path, b)]


def has_only_stdlib_bases(codebase: Codebase, cls: Class) -> bool:
    outside = outside_bases(codebase, cls)
    known = all(isinstance(b, Foreign) and is_stdlib(codebase, b) and b.top != "unittest" for b in outside)
    plain_keywords = all(keyword.arg == "total" for keyword in cls.node.keywords)
    return known and plain_keywords and is_undisguised(codebase, cls.path, cls.node)


def _are_quiet(codebase: Codebase, path: str, nodes: Iterable[ast.AST | None]) -> bool:
    return all(node is None or _is_quiet(codebase, path, node) for node in nodes)


def _is_quiet(codebase: Codebase, path: str, node: ast.AST) -> bool:
    match node:
        case ast.Lambda():
            return _are_quiet(codebase, path, [*node.args.defaults, *node.args.kw_defaults])
        case ast.Call(func=ast.Attribute(value=ast.Constant())):
            return all(isinstance(each, ast.Constant) for each in node.args)
        case ast.Call() if own := class_of(codebase, path, node.func):
            return _is_made_quietly(codebase, own) and _are_quiet(
                codebase, path, [*node.args, *node.keywords]
            )
        case ast.Call():
            name = foreign_name(codebase, path, node.func)
            # A variable might be an iterator, which these would use up.
            consumes = name.rpartition(".")[2].lower() in (
                "list",
                "tuple",
                "set",
                "frozenset",
                "dict",
                "sorted",
            )
            if consumes and any(isinstance(each, ast.Name | ast.Attribute) for each in node.args):
                return False
            return name in _QUIET_CALLS and _are_quiet(codebase, path, [*node.args, *node.keywords])
        case ast.Attribute():
            known = meaning(codebase, path, node)
            return isinstance(known, Symbol) or bool(known or class_of(codebase, path, node.value))
        case ast.Subscript() if not _is_a_type(codebase, path, node.value):
            return False
        case ast.comprehension() | ast.NamedExpr() | ast.Await() | ast.Starred():
            return False
        case _:
            return _are_quiet(codebase, path, ast.iter_child_nodes(node))


def _is_a_type(codebase: Codebase, path: str, node: ast.expr) -> bool:
    name = foreign_name(codebase, path, node)
    typed = name.startswith(("typing", "collections.", "re.")) or (bool(name) and "." not in name)
    return typed or name in _GENERIC_CLASSES or bool(class_of(codebase, path, node))


def _is_made_quietly(codebase: Codebase, cls: Class) -> bool:
    """Whether making an instance only stores plain values in it, and nothing else learns of it."""
    line = ancestry(codebase, cls)
    if any(each.node.keywords or each.node.decorator_list or outside_bases(codebase, each) for each in line):
        return False
    bound = {
        name: members(codebase, each, name) for each in reversed(line) for name in _names_in(codebase, each)
    }
    if any(name in bound for name in ("__new__", "__del__", "__setattr__", "__set_name__")):
        return False
    match bound.get("__init__"):
        case None:
            return True
        case [ast.FunctionDef(decorator_list=[], args=ast.arguments(args=[_, *_])) as init]:
            body = init.body[ast.get_docstring(init) is not None :]
            return len(line) == 1 and all(_only_stores(init, each, bound) for each in body)
        case _:
            return False


def _names_in(codebase: Codebase, cls: Class) -> set[str]:
    source = codebase.source(cls.path)
    return source.scopes.opened_by[cls.node].bound if source else set()


def _only_stores(init: ast.FunctionDef, statement: ast.stmt, declared: Container[str]) -> bool:
    """An attribute that the class declares may be a property."""
    instance, *given = (each.arg for each in parameters(init.args))
    match statement:
        case (
            ast.Assign(targets=[target], value=value)
            | ast.AnnAssign(target=target, value=ast.expr() as value)
        ):
            is_plain_value = all(
                isinstance(n, _PLAIN_VALUES) or ast.unparse(n) in given for n in ast.walk(value)
            )
            is_own = isinstance(target, ast.Attribute) and ast.unparse(target.value) == instance
            return is_plain_value and is_own and last_name(target) not in declared
        case _:
            return False

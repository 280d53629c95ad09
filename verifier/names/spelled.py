"""Which names an expression may spell when it runs, as a regular expression."""

import ast
import re

from verifier.names.codebase import Codebase
from verifier.names.meanings import Symbol, last_name, uses
from verifier.names.mentions import strings_with
from verifier.names.privacy import is_underscored
from verifier.names.scopes import Function
from verifier.names.source import Source

ANY = ".*"


def key_of(codebase: Codebase, path: str, source: Source, namespace: ast.AST, follow: bool = True) -> str:
    """Of the keys taken from a namespace; any name if it is used whole."""
    match outer := source.parents[namespace]:
        case ast.Subscript(slice=key) if key is not namespace:
            return spelled(codebase, path, source, key)
        case ast.Attribute(attr="get" | "pop" | "setdefault") if isinstance(
            call := source.parents[outer], ast.Call
        ):
            return spelled(codebase, path, source, call.args[0]) if call.args else ANY
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return re.escape("?")  # no name at all
        case ast.IfExp(test=test) if test is not namespace:
            return key_of(codebase, path, source, outer, follow)
        case ast.Assign(targets=[ast.Name() as target]) if follow and source.scopes.home(target).is_local:
            reads = source.scopes.variable(source.scopes.home(target), target.id)
            used = (e.node for e in reads if not e.binds or isinstance(source.parents[e.node], ast.AugAssign))
            return _either([key_of(codebase, path, source, each, False) for each in used])
        case _:
            return ANY


def spelled(codebase: Codebase, path: str, source: Source, node: ast.AST, follow: bool = True) -> str:
    def of(inner: ast.AST) -> str:
        return spelled(codebase, path, source, inner, follow)

    match node:
        case ast.Constant(value=str(text)):
            return re.escape(text)
        case ast.JoinedStr(values=parts):
            return "".join(map(of, parts))
        case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
            return of(inner)
        case ast.BinOp(op=ast.Add()):
            return of(node.left) + of(node.right)
        case ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str(text))):
            return ANY.join(map(re.escape, re.split(r"%[^a-z(]*[a-z]|%\(\w+\)\w", text)))
        case ast.Call(func=ast.Attribute(attr="format", value=ast.Constant(value=str(text)))):
            return ANY.join(map(re.escape, re.split(r"\{.*?\}", text)))
        case ast.Call(func=ast.Attribute(attr="lower", value=inner), args=[]):
            return of(inner).lower()
        case ast.Name(id=name) if follow:
            match source.scopes.bindings(source.scopes.home(node), name):
                case [ast.arg() as parameter]:
                    return _tested(source, node) or _passed(codebase, path, source, parameter)
                case [target] if isinstance(assignment := source.parents[target], ast.Assign):
                    return spelled(codebase, path, source, assignment.value, follow=False)
                case _:
                    return ANY
        case _:
            return ANY


def is_forwarded(source: Source, node: ast.AST) -> bool:
    """Whether it is the name that Python gave to a class's `__getattr__`."""
    home = source.scopes.home(node) if isinstance(node, ast.Name) else None
    match home and home.node:
        case ast.FunctionDef(name="__getattr__", args=ast.arguments(args=[_, asked])) if home:
            return last_name(node) == asked.arg and source.scopes.bindings(home, asked.arg) == [asked]
        case _:
            return False


def _tested(source: Source, use: ast.Name) -> str | None:
    """The names that an `if` around it allows, for a variable that is never rebound."""
    inner: ast.AST = use
    while not isinstance(outer := source.parents[inner], Function | ast.Lambda | ast.Module):
        match outer:
            case ast.If(test=ast.Compare(left=ast.Name(id=use.id), ops=[op], comparators=[allowed])) if (
                inner in outer.body and source.scopes.around[outer] is source.scopes.home(use)
            ):
                is_listed = isinstance(op, ast.In) and isinstance(allowed, ast.Set | ast.Tuple | ast.List)
                values = getattr(allowed, "elts", []) if is_listed else [allowed] * isinstance(op, ast.Eq)
                if values and all(isinstance(each, ast.Constant) for each in values):
                    return _either([re.escape(str(getattr(each, "value", ""))) for each in values])
            case _:
                pass
        inner = outer
    return None


def _passed(codebase: Codebase, path: str, source: Source, parameter: ast.arg) -> str:
    """What the calls of a private function give for it, if each gives plain text."""
    function = source.scopes.around[parameter].node
    if not isinstance(function, Function) or function not in source.tree.body:
        return ANY
    if function.decorator_list or not is_underscored(function.name):
        return ANY
    users = filter(None, map(codebase.source, codebase.mentioning(function.name)))
    if parameter not in function.args.args or any(strings_with(user, function.name) for user in users):
        return ANY
    index, found = len(function.args.posonlyargs) + function.args.args.index(parameter), list[str]()
    for user, use in uses(codebase, Symbol(path, function.name)):
        there = codebase.source(user)
        match there and there.parents[use]:
            case ast.Call(func=callee, args=given) if callee is use and len(given) > index:
                is_placed = not any(isinstance(each, ast.Starred) for each in given[:index])
                argument = given[index]
                text = argument.value if is_placed and isinstance(argument, ast.Constant) else None
                found.append(re.escape(text) if isinstance(text, str) else ANY)
            case _:
                return ANY
    return _either(found)


def _either(patterns: list[str]) -> str:
    return ANY if ANY in patterns or not patterns else f"(?:{'|'.join(patterns)})"

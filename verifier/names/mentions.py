"""Names that appear in strings and in files other than Python, where a resolver cannot follow them."""

import ast
import re

from verifier.names.codebase import Codebase, has_word
from verifier.names.source import Source

_PROSE = re.compile(
    r"(?i)\.(md|rst|adoc|[1-9])$|(^|/)(pkg-info|readme|changes|changelog|history|news|licen[cs]e)[^/.]*(\.txt)?$"
    r"|(^|/)(?-i:AUTHORS|CONTRIBUTORS|COPYING|NOTICE|TODO)$"
)
_PICTURE = re.compile(
    r"(?i)\.(png|jpe?g|gif|ico|webp|woff2?|ttf|otf)$"
)  # whose bytes spell short words by chance
_TOML_COMMENT = re.compile(
    rb'''("""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\')|#[^\n]*''', re.DOTALL
)
_GENERICS = (
    *("Optional", "Union", "Callable", "Type", "List", "Dict", "Tuple", "Set", "Iterable", "Iterator"),
    *("Sequence", "Mapping", "type", "list", "dict", "tuple", "set"),
)
_VARIABLES = ("TypeVar", "ParamSpec")
_OFFERS_TYPES = re.compile(r"typing|collections|compat")
_REPORTING = ("debug", "info", "warning", "warn", "error", "exception", "critical")


def strings_with(source: Source, word: str) -> list[ast.Constant]:
    """The strings that hold the word, other than those meant only for people to read."""
    if not has_word(source.content, word):
        return []
    strings = (node for node in source.nodes(ast.Constant) if isinstance(node.value, str))
    found = (node for node in strings if has_word(str(node.value).encode(errors="replace"), word))
    return [node for node in found if not _is_for_people(source, node, word)]


def other_files_with(codebase: Codebase, word: str, prose: bool = False) -> list[str]:
    """Files other than readable Python that hold the word. Without `prose`, only documents that run."""
    found = codebase.mentioning(
        word, (path for path, entry in codebase.snapshot.items() if not entry.ignored)
    )
    readable = (path for path in found if not _PICTURE.search(path))
    others = (path for path in readable if not (path.endswith(".py") and codebase.source(path)))
    # Not a part of `line-length`; but a template may subtract, as in `order.total-order.paid`.
    escaped = re.escape(word.encode())
    alone = re.compile(rb"(?<!\w)(?<![a-z]-)%b(?!\w|-[a-z])|\.%b-" % (escaped, escaped))
    others = (path for path in others if prose or alone.search(_without_comments(codebase, path)))
    return [p for p in others if prose or not is_prose(p) or _is_in_example(codebase.snapshot.text(p), word)]


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def _without_comments(codebase: Codebase, path: str) -> bytes:
    content = codebase.content(path)
    return _TOML_COMMENT.sub(lambda match: match[1] or b"", content) if path.endswith(".toml") else content


def is_in_annotation(source: Source, node: ast.AST) -> bool:
    while not isinstance(node, ast.stmt):
        outer = source.parents[node]
        if node in (getattr(outer, "annotation", None), getattr(outer, "returns", None)):
            return True
        node = outer
    return False


def is_type(source: Source, string: ast.Constant) -> bool:
    """A quoted annotation, or a type given to `cast` and its like."""
    inner, outer = string, source.parents[string]
    while isinstance(outer, ast.Tuple | ast.List | ast.BinOp):
        inner, outer = outer, source.parents[outer]
    match outer:
        case ast.Subscript(value=generic):
            last = ast.unparse(generic).rpartition(".")[2]
            if last == "Literal" or (
                last == "Annotated" and getattr(inner, "elts", [string])[0] is not string
            ):
                return False
            return (last in _GENERICS and _is_for_types(source, generic)) or is_in_annotation(source, string)
        case ast.Call(func=callee, args=[first, *_]):
            is_cast = ast.unparse(callee).rpartition(".")[2] == "cast"
            return first is inner and is_cast and _is_for_types(source, callee)
        case ast.keyword(arg=name):
            call = source.parents[outer]
            return (
                name == "bound" and isinstance(call, ast.Call) and ast.unparse(call.func).endswith(_VARIABLES)
            )
        case ast.AnnAssign(annotation=annotation) if ast.unparse(annotation).endswith("TypeAlias"):
            return True
        case _:
            return is_in_annotation(source, string)


def _is_for_types(source: Source, node: ast.expr) -> bool:
    """Whether it is a builtin or comes from `typing` and its like, as `column.cast` does not."""
    while isinstance(node, ast.Attribute):
        node = node.value
    if not isinstance(node, ast.Name):
        return False
    imports = map(source.import_of.get, source.scopes.bindings(source.scopes.home(node), node.id))
    return all(each and _OFFERS_TYPES.search(each.written) for each in imports)


def _is_for_people(source: Source, node: ast.Constant, word: str) -> bool:
    text, outer = str(node.value), source.parents[node]
    if isinstance(outer, ast.Expr):
        return not _is_in_example(text, word)
    if isinstance(outer, ast.Call) and ast.unparse(outer.func).endswith(_VARIABLES):
        return outer.args[:1] == [node]  # the label of a type variable looks nothing up
    if re.search(rf"[{{(][^}})]*{word}", text) or " " not in text:
        return False
    while isinstance(outer, ast.JoinedStr | ast.BinOp):
        outer = source.parents[outer]
    if isinstance(outer, ast.Call):
        return isinstance(source.parents[outer], ast.Raise) or getattr(outer.func, "attr", "") in _REPORTING
    return isinstance(outer, ast.Assert)


def _is_in_example(text: str, word: str) -> bool:
    return bool(re.search(rf"^\s*(>>>|\.\.\.) .*\b{word}\b", text, re.MULTILINE))

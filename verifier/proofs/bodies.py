"""A function's body is reshaped, or code is extracted from it or inlined, with the same effects in order."""

import ast
import difflib
from collections import Counter
from collections.abc import Collection, Iterator

from verifier.names.classes import Class
from verifier.names.codebase import Codebase
from verifier.names.effects import is_inert
from verifier.names.privacy import is_dunder, is_run_by_name
from verifier.names.scopes import Function
from verifier.names.source import Source
from verifier.proofs.accesses import closed_family
from verifier.proofs.checks import require_same_loading
from verifier.proofs.draft import Doubt, Draft, FunctionPair, differing, require, source_of
from verifier.proofs.editor import Editor, lines_of, whole_lines
from verifier.proofs.flow.lowering import normal_form
from verifier.proofs.flow.steps import are_same
from verifier.proofs.flow.surroundings import Surroundings
from verifier.proofs.flow.variables import rebuilt
from verifier.proofs.frames import reads_its_frame
from verifier.proofs.ingredients import Definitions, could_be_equivalent
from verifier.proofs.supplies import free_names, insert_after, supply
from verifier.report.model import Proof

_HUNK_LIMIT = 6  # a function with more is tried only whole


def prove(draft: Draft) -> None:
    for pair in draft.functions():
        with draft.attempt():
            _prove(draft, pair)


def _expandable(draft: Draft, old: Function, new: Function) -> Definitions:
    """The definitions that may have been extracted or inlined: those that one side lacks or uses less."""
    changed = _changed_words(old, new)
    found: dict[str, list[ast.stmt]] = {}
    for path in draft.paths():
        sides = [source.definitions | source.functions if source else {} for source in draft.sides(path)]
        for dotted, node in (*sides[0].items(), *sides[1].items()):
            name = dotted.rpartition(".")[2]
            if (name in changed or not all(dotted in side for side in sides)) and not isinstance(
                node, ast.ClassDef
            ):
                found.setdefault(name, []).append(node)
    return found


def _prove(draft: Draft, pair: FunctionPair) -> None:
    require(not reads_its_frame(pair.old) and not reads_its_frame(pair.new))
    source, head = source_of(draft.base, pair.path), source_of(draft.head, pair.path)
    old, new = source.content[slice(*_span(source, pair.old))], head.content[slice(*_span(head, pair.new))]
    as_it_was = _unannotated(pair.old)
    require(_unannotated(pair.new) != as_it_was)
    for adopted, left_out in _mixtures(old, new):
        with draft.attempt():
            target = _with_body(draft, pair.old, adopted)
            require(could_be_equivalent(pair.old, target, _expandable(draft, pair.old, target)))
            require(_unannotated(target) != as_it_was)
            base = _supply(draft, pair, target)
            require(_are_equivalent(draft, base, pair, pair.old, target))
            # Part of an edit may be idle in the old body and yet matter in the new one.
            if left_out != old:
                rest, whole = _with_body(draft, pair.old, left_out), _with_body(draft, pair.old, new)
                require(_are_equivalent(draft, base, pair, rest, whole))
            if base is not draft.base:
                require_same_loading(draft.base, base, differing(draft.base, base), outside=True)
            editor, source = Editor(base), source_of(base, pair.path)
            editor.splice(pair.path, _span(source, source.functions[pair.name]), adopted)
            how = "is reshaped" if left_out == old else "is reshaped in part"
            message = f"`{pair.name}` {how}, with the same effects in the same order"
            draft.accept(editor.done(), Proof("equivalent", pair.path, pair.new.lineno, message))
            return


def _span(source: Source, function: Function) -> tuple[int, int]:
    """The lines of its body, after the docstring."""
    body = _code(function)
    require(body)
    return whole_lines(source, body[0])[0], whole_lines(source, body[-1])[1]


def _mixtures(old: bytes, new: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The old body with some of the hunks applied, and with the others: all, all but one, and one."""
    before, after = ((text.rstrip(b"\r\n") + b"\n").splitlines(True) for text in (old, new))
    yield b"".join(after), old
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    hunks = {block for block in blocks if block[0] != "equal"}

    def applying(chosen: Collection[object]) -> bytes:
        parts = (after[b[3] : b[4]] if b in chosen else before[b[1] : b[2]] for b in blocks)
        return b"".join(line for part in parts for line in part)

    if 1 < len(hunks) <= _HUNK_LIMIT:
        singles = [frozenset([hunk]) for hunk in sorted(hunks)]
        for chosen in dict.fromkeys([*(frozenset(hunks - single) for single in singles), *singles]):
            yield applying(chosen), applying(hunks - chosen)


def _with_body(draft: Draft, function: Function, body: bytes) -> Function:
    """The function's own signature over another body."""
    keyword = "async def" if isinstance(function, ast.AsyncFunctionDef) else "def"
    tree = draft.context.parser.parse(f"{keyword} _({ast.unparse(function.args)}):\n".encode() + body)
    if tree is None or len(tree.body) != 1 or not isinstance(tree.body[0], Function):
        raise Doubt
    require(tree.body[0].body[0].col_offset == function.body[0].col_offset)
    return tree.body[0]


def _are_equivalent(draft: Draft, base: Codebase, pair: FunctionPair, old: Function, new: Function) -> bool:
    surroundings = Surroundings(draft, base, pair.path, pair.name, _changed_words(old, new))
    same_kind = _is_generator(old) == _is_generator(new)
    return same_kind and are_same(normal_form(old, surroundings), normal_form(new, surroundings))


def _unannotated(function: Function) -> list[str]:
    """Its body without what the comparison of syntax trees already judges: annotations and a docstring."""

    def plain(node: ast.AST) -> ast.AST | None:
        return (
            ast.Assign([node.target], node.value) if isinstance(node, ast.AnnAssign) and node.value else None
        )

    return [ast.dump(rebuilt(statement, plain)) for statement in _code(function)]


def _code(function: Function) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function) is not None :]


def _changed_words(old: Function, new: Function) -> set[str]:
    before, after = _words(old), _words(new)
    had, has = _fields(old), _fields(new)
    kept = [name for name in had if name in has]
    reordered = kept if kept != [name for name in has if name in had] else []
    return {*reordered, *(word for word, _ in (before - after) + (after - before))}


def _fields(function: Function) -> list[str]:
    """The attributes that a body assigns."""
    return [
        n.attr for n in ast.walk(function) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)
    ]


def _words(function: Function) -> Counter[tuple[str, object]]:
    """The names that a body uses, each with enough of its setting to show whether it is used differently."""
    words = Counter[tuple[str, object]]()
    for node in (node for statement in function.body for node in ast.walk(statement)):
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                words[name, (len(node.args), *(each.arg for each in node.keywords))] += 1
            case ast.Name(id=name, ctx=ast.Load()):
                words[name, None] += 1
            case ast.NotEq():
                words["!=", None] += 1
            case _:
                pass
    return words


def _is_generator(function: Function) -> bool:
    pending: list[ast.AST] = list(function.body)
    for node in pending:
        pending += () if isinstance(node, Function | ast.Lambda) else ast.iter_child_nodes(node)
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in pending)


def _supply(draft: Draft, pair: FunctionPair, target: Function) -> Codebase:
    """The base with the new functions, methods, constants and imports that the new body needs."""
    base, head, needing = draft.base, source_of(draft.head, pair.path), [target]
    owner = pair.name.rpartition(".")[0]
    for function in needing:
        callees = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
        for dotted in (f"{owner}.{each.attr}" for each in callees if isinstance(each, ast.Attribute)):
            if dotted in head.functions and dotted not in source_of(base, pair.path).functions:
                base = _supply_method(base, pair, head, dotted)
                needing.append(head.functions[dotted])
    known = free_names([pair.old])
    return supply(draft, base, pair.path, [name for name in free_names(needing) if name not in known])


def _supply_method(base: Codebase, pair: FunctionPair, head: Source, dotted: str) -> Codebase:
    owner, _, name = dotted.rpartition(".")
    source = source_of(base, pair.path)
    require(not is_dunder(name) and not is_run_by_name(pair.path, name) and not base.mentioning(name))
    closed_family(base, Class(pair.path, source.classes[owner]), name)
    method = head.functions[dotted]
    require(method.col_offset == pair.old.col_offset)
    earlier = (key for key, node in reversed(head.functions.items()) if node.lineno < method.lineno)
    anchor = next((k for k in earlier if k in source.functions and k.rpartition(".")[0] == owner), pair.name)
    after = insert_after(base, pair.path, source.functions[anchor], b"\n" + lines_of(head, method))
    require(is_inert(after, pair.path, source_of(after, pair.path).functions[dotted]))
    return after

"""Parameters are renamed, reordered, dropped or added, and every call passes what it passed before."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from verifier.layout import is_test_path
from verifier.names.classes import Class, is_exception
from verifier.names.codebase import Codebase
from verifier.names.lookups import member_lookups, reaches_global
from verifier.names.meanings import Symbol
from verifier.names.privacy import is_dunder, is_public
from verifier.names.scopes import Function, is_overload, parameters, scopes_of
from verifier.names.source import Source
from verifier.names.stdlib import common_attributes
from verifier.proofs.calls import Callee, Site, bind, callee_of, defaults
from verifier.proofs.draft import Doubt, Draft, FunctionPair, require, source_of
from verifier.proofs.editor import Editor
from verifier.proofs.frames import reads_its_frame
from verifier.proofs.keywords import require_never_named
from verifier.proofs.local_names import guess_renames, rename_local
from verifier.proofs.patches import is_fixed, is_patched
from verifier.report.model import Proof

_ALIKE = 0.3
_TAKE_KEYWORDS = ("__init__", "__new__", "__call__", "__init_subclass__")


def prove(draft: Draft) -> None:
    for pair in draft.functions():
        before, after = _names(pair.old), _names(pair.new)
        if renames := guess_renames(pair, {*before} - {*after}, {*after} - {*before}, _ALIKE):
            with draft.attempt():
                _rename(draft, pair, {old: new for old, new, _ in renames})
    for pair in draft.functions():
        if _layout(pair.old.args) != _layout(pair.new.args):
            with draft.attempt():
                _reshape(draft, pair)


def _names(function: Function) -> list[str]:
    return [each.arg for each in parameters(function.args)]


def _layout(signature: ast.arguments) -> list[list[str]]:
    return [
        [each.arg for each in kind] for kind in (signature.posonlyargs, signature.args, signature.kwonlyargs)
    ]


def _keywords(function: Function) -> set[str]:
    """The parameters that a call may name. Python passes those of its operators by position."""
    _, by_either, by_name = _layout(function.args)
    is_operator = is_dunder(function.name) and function.name in common_attributes()
    return {*by_name, *(() if is_operator and function.name not in _TAKE_KEYWORDS else by_either)}


def _is_public(draft: Draft, callee: Callee) -> bool:
    return draft.allow(any(is_public(draft.base, *place) for place in callee.definitions.values()))


def _rename(draft: Draft, pair: FunctionPair, renames: dict[str, str]) -> None:
    implicit = {"self", "cls"}.intersection(_names(pair.old)[:1] if "." in pair.name else ())
    spelled = (_keywords(pair.old) - implicit) & renames.keys()
    callee, public = Callee({pair.old: (pair.path, pair.name)}, []), False
    if spelled:
        draft.allow(is_public(draft.base, pair.path, pair.name))
        callee, public = _called_by_name(draft, pair, {old: renames[old] for old in spelled})
    else:
        require(not pair.old.decorator_list or set(renames) <= implicit)
    editor = Editor(draft.base)
    named = {each.arg for site in callee.sites if site.call for each in site.call.keywords}
    for function, (path, _) in callee.definitions.items():
        for old, new in renames.items():
            if old not in _names(function):
                require(is_overload(function) or old not in named)
                continue
            occurrences = rename_local(editor, path, function, old, new)
            require(sum(isinstance(each.node, ast.arg) for each in occurrences) == 1)
    for site in callee.sites:
        for keyword in site.call.keywords if site.call else ():
            require(keyword.arg not in renames.values())
            if keyword.arg and keyword.arg in spelled:
                require(site.sure)
                editor.rename(site.path, keyword, keyword.arg, renames[keyword.arg])
    listing = ", ".join(f"`{old}` to `{new}`" for old, new in renames.items())
    message = f"parameters of `{pair.name}` are renamed, and every call follows: {listing}"
    draft.accept(editor.done(), Proof("rename", pair.path, pair.new.lineno, message, public))


def _called_by_name(draft: Draft, pair: FunctionPair, renames: dict[str, str]) -> tuple[Callee, bool]:
    """With every call that may name one of the parameters, and whether code outside the project may too."""
    base = draft.base
    with suppress(Doubt):
        callee = callee_of(base, pair.path, pair.name)
        require(all(each.arg for site in callee.sites if site.call for each in site.call.keywords))
        return callee, _is_public(draft, callee)
    draft.allow(public=True)  # it may be handed out, and called by anyone
    require(not is_test_path(pair.path))
    callee = callee_of(base, pair.path, pair.name, may_escape=True)
    for site in callee.sites:
        keywords = {each.arg for each in site.call.keywords} if site.call else set[str]()
        if not keywords.isdisjoint(renames):
            require(not _may_be_replaced(base, pair))
        # Otherwise the names are part of what another function takes as `**kwargs`.
        require(None not in keywords or renames.keys() <= {*keywords, *_filled_by_position(site, pair.old)})
    require_never_named(base, callee, (*renames, *renames.values()))
    return callee, True


def _filled_by_position(site: Site, function: Function) -> list[str]:
    given = takewhile(lambda each: not isinstance(each, ast.Starred), site.call.args if site.call else ())
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args)][
        : site.implicit + len([*given])
    ]


def _may_be_replaced(base: Codebase, pair: FunctionPair) -> bool:
    """By a function that still has the old names."""
    owner, _, name = pair.name.rstrip("'").rpartition(".")
    if owner and name != "__init__":
        cls = Class(pair.path, source_of(base, pair.path).classes[owner])
        return is_patched(base, name) or not all(each.only_reads for each in member_lookups(base, cls, name))
    return not is_fixed(base, Symbol(pair.path, owner.partition(".")[0] or name)) or reaches_global(
        base, pair.path, owner or name
    )


def _reshape(draft: Draft, pair: FunctionPair) -> None:
    old, new = pair.old.args, pair.new.args
    require(not (old.vararg or old.kwarg or new.vararg or new.kwarg))
    require(not _builds_an_exception(draft, pair))
    # One that the new body reads is new behaviour, whose default and arguments need evidence.
    added = {*_names(pair.new)} - {*_names(pair.old)}
    require(not any(len(scopes_of(pair.new).named[name]) > 1 for name in added))
    draft.allow(is_public(draft.base, pair.path, pair.name))
    callee = callee_of(draft.base, pair.path, pair.name)
    require(not any(map(is_overload, callee.definitions)))
    public = _is_public(draft, callee)
    editor = Editor(draft.base)
    for function, (path, dotted) in callee.definitions.items():
        target = source_of(draft.head, path).functions.get(dotted)
        require(
            target and _outline(target.args) == _outline(new) and _outline(function.args) == _outline(old)
        )
        _rewrite_header(editor, path, function, new)
    for site in callee.sites:
        require(_names(pair.old)[: site.implicit] == _names(pair.new)[: site.implicit])
        _rewrite_call(draft, editor, site, old, new)
    message = f"the signature of `{pair.name}` changes, and every call passes what it passed before"
    draft.accept(editor.done(), Proof("signature", pair.path, pair.new.lineno, message, public))


def _builds_an_exception(draft: Draft, pair: FunctionPair) -> bool:
    """An exception keeps its positional arguments in `args`, and is copied by passing them again."""
    owner, _, name = pair.name.rpartition(".")
    node = source_of(draft.base, pair.path).classes.get(owner)
    return name == "__init__" and node is not None and is_exception(draft.base, Class(pair.path, node))


def _outline(signature: ast.arguments) -> object:
    return _layout(signature), {name: ast.dump(value) for name, value in defaults(signature).items()}


def _rewrite_header(editor: Editor, path: str, function: Function, new: ast.arguments) -> None:
    source, named = source_of(editor.codebase, path), scopes_of(function).named
    kept = {each.arg: each for each in parameters(function.args)}
    wanted = {each.arg for each in parameters(new)}
    require(kept and not reads_its_frame(function))
    require(
        all(len(named[name]) == 1 for name in kept.keys() - wanted)
        and not (wanted - kept.keys()) & named.keys()
    )
    before, after = defaults(function.args), defaults(new)
    require(all(ast.dump(before[name]) == ast.dump(after[name]) for name in before.keys() & after.keys()))
    require(all(isinstance((before | after)[name], ast.Constant) for name in before.keys() ^ after.keys()))
    require(sum(isinstance(value, ast.Call) for value in before.values()) <= 1)
    only, either, by_name = ([kept.get(name) or ast.arg(name) for name in kind] for kind in _layout(new))
    signature = ast.arguments(only, either, None, by_name, new.kw_defaults, None, new.defaults)
    start = source.content.index(b"(", source.span(function)[0]) + 1
    last = max(source.span(node)[1] for node in (*kept.values(), *before.values()))
    editor.splice(path, (start, source.content.index(b")", last)), ast.unparse(signature).encode())


def _rewrite_call(draft: Draft, editor: Editor, site: Site, old: ast.arguments, new: ast.arguments) -> None:
    if site.call is None or not site.sure:
        raise Doubt
    passed = bind(site.call, old, site.implicit)
    source = source_of(draft.base, site.path)
    shared = {each.arg for each in parameters(old)} & {each.arg for each in parameters(new)}
    wanted = _effect(passed, old, shared)
    for call in _rewordings(site, site.call, old, draft.head.source(site.path)):
        with draft.attempt():
            require(_effect(bind(call, new, site.implicit), new, shared) == wanted)
            require(_keeps_order(source, passed, bind(call, new, site.implicit), shared))
            if call is not site.call:
                editor.replace(site.path, site.call, ast.unparse(call))
            return
    raise Doubt


def _rewordings(site: Site, call: ast.Call, old: ast.arguments, head: Source | None) -> Iterator[ast.Call]:
    """Ways to write a call for the new signature: as the head does, or as it stands."""
    callee = ast.dump(call.func)
    theirs = [each for each in (head.nodes(ast.Call) if head else ()) if ast.dump(each.func) == callee]
    yield from sorted(theirs, key=lambda each: abs(each.lineno - call.lineno))
    yield call
    if is_test_path(site.path):  # one that the change rewrites or removes has no counterpart
        passed = bind(call, old, site.implicit)
        yield ast.Call(call.func, [], [ast.keyword(name, value) for name, value in passed.items()])


def _effect(passed: dict[str, ast.expr], signature: ast.arguments, shared: set[str]) -> dict[str, str]:
    """What each parameter receives. Only a constant default is the same as a copy of its text."""
    constants = {
        name: value for name, value in defaults(signature).items() if isinstance(value, ast.Constant)
    }
    return {name: ast.dump(value) for name, value in (constants | passed).items() if name in shared}


def _keeps_order(
    source: Source, old: dict[str, ast.expr], new: dict[str, ast.expr], shared: set[str]
) -> bool:
    """Whether the arguments that take any work are all still there, and evaluated in the same order."""
    walrus = any(isinstance(node, ast.NamedExpr) for value in old.values() for node in ast.walk(value))
    rebound = {name for node in source.nodes(ast.Global, ast.Nonlocal) for name in node.names}

    def worked(arguments: dict[str, ast.expr]) -> list[str]:
        return [
            name
            for name, value in arguments.items()
            if not isinstance(value, ast.Constant)
            and not (isinstance(value, ast.Name) and not walrus and value.id not in rebound)
        ]

    added = (value for name, value in new.items() if name not in shared)
    return worked(old) == worked(new) and all(isinstance(value, ast.Constant) for value in added)

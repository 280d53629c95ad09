"""A file imports the same things in another way: another alias, module, form or order."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator

from verifier.names.codebase import Codebase
from verifier.names.imports import Import
from verifier.names.loading import Loader
from verifier.names.lookups import reaches_global
from verifier.names.meanings import Foreign, Meaning, Symbol, imported, is_stdlib, member, references
from verifier.names.mentions import strings_with
from verifier.names.privacy import is_public, is_reexport
from verifier.names.source import Source
from verifier.names.stdlib import imports_succeed
from verifier.names.unused import is_wanted_elsewhere
from verifier.proofs.checks import require_same_bindings, require_same_loading
from verifier.proofs.draft import Draft, require, source_of
from verifier.proofs.editor import Editor, whole_lines
from verifier.proofs.patches import how_laziness_shows, is_fixed, is_patched, is_patched_global
from verifier.proofs.supplies import import_text
from verifier.report.model import Proof

_REBIND_THEIR_DATA = ("builtins", "locale", "socket", "sys", "tempfile", "time")


def prove(draft: Draft) -> None:
    for path, old, new in draft.files():
        if _may_be_restyled(old, new):
            with draft.attempt():
                after = restyled(draft, draft.base, path)
                require(_is_closer(_texts(source_of(after, path)), _texts(old), _texts(new)))
                require_same_bindings(draft.base, after, lambda meant: meant)
                require_same_loading(draft.base, after, [path], outside=True)
                message = "the imports are written another way, and every name means what it meant"
                draft.accept(after, Proof("import-style", path, new.leading_imports[0].lineno, message))


def restyled(draft: Draft, base: Codebase, path: str) -> Codebase:
    """The file with the head's opening imports, as far as they fetch what it uses. Check the result."""
    old, new = source_of(base, path), source_of(draft.head, path)
    require(old.leading_imports and new.leading_imports and _special(old) == _special(new))
    editor = Editor(base)
    spellings = dict(_spellings(base, path, new))
    texts_for: defaultdict[Meaning, list[str]] = defaultdict(list)
    for text, (meant, _) in spellings.items():
        texts_for[meant].append(text)
    respelled: dict[ast.AST, Import] = {}
    for node, meant in references(base, path):
        root, choices = _root(node), texts_for[meant]
        if (
            choices
            and ast.unparse(node) not in choices
            and root.id in {each.bound for each in old.opening_imports}
        ):
            require(_is_loaded(base, path, spellings[choices[0]][1], meant))
            _require_steady(base, old, node, meant, choices[0])
            editor.replace(path, node, choices[0])
            respelled[root] = spellings[choices[0]][1]
    meanings = {(each.bound, imported(base, path, each)) for each in old.opening_imports}
    adopted = [
        each
        for each in new.opening_imports
        if import_text(each) in _texts(old)
        or each in respelled.values()
        or ((meant := imported(base, path, each)) and (each.bound, meant) in meanings)
    ]
    kept = [
        each for each in old.opening_imports if not _is_replaced(base, path, each, adopted, set(respelled))
    ]
    fresh = [each for each in adopted if import_text(each) not in _texts(old)]
    replaced = (e for e in old.opening_imports if e not in kept and import_text(e) not in _texts(new))
    require(not any(how_laziness_shows(base, path, e) for e in (*fresh, *replaced) if e.when.deferred))
    require(imports_succeed(draft.context, (e for e in fresh if is_stdlib(base, imported(base, path, e)))))
    is_whole = not kept and adopted == new.opening_imports
    text = "".join(f"{import_text(each)}\n" for each in (*adopted, *kept)).encode()
    editor.splice(path, _span(old), new.content[slice(*_span(new))].rstrip() + b"\n" if is_whole else text)
    return editor.done()


def _is_closer(now: list[str], old: list[str], new: list[str]) -> bool:
    """False if nothing but the imports that the head drops has changed places."""
    is_reordered = [text for text in now if text in new] != [text for text in old if text in new]
    return is_reordered or len(now) < len(old)


def _may_be_restyled(old: Source, new: Source) -> bool:
    """False where imports are only added or only removed, and no dotted name makes up for it."""
    before, after = _texts(old), _texts(new)
    gone = [each for each in old.opening_imports if import_text(each) not in after]
    added = [each for each in new.opening_imports if import_text(each) not in before]
    if (gone and added) or [t for t in before if t in after] != [t for t in after if t in before]:
        return True
    dotted = (f".{each.alias.name}".encode() for each in (*gone, *added))
    return any(old.content.count(word) != new.content.count(word) for word in dotted) or any(
        f"{each.bound}.".encode() in old.content for each in gone
    )


def _texts(source: Source) -> list[str]:
    return [import_text(each) for each in source.opening_imports]


def _special(source: Source) -> list[str]:
    """Those whose place decides what a name means: futures, rivals, and all up to the last star."""
    opening = source.opening_imports
    last = max((index + 1 for index, each in enumerate(opening) if each.member == "*"), default=0)
    origins = {(each.bound, each.written if each.member or each.alias.asname else "") for each in opening}
    rivals = Counter(bound for bound, _ in origins)
    return [
        import_text(each)
        for index, each in enumerate(opening)
        if index < last or each.module == "__future__" or rivals[each.bound] > 1
    ]


def _span(source: Source) -> tuple[int, int]:
    first, last = source.leading_imports[0], source.leading_imports[-1]
    return whole_lines(source, first)[0], whole_lines(source, last)[1]


def _root(node: ast.expr) -> ast.Name:
    return next(each for each in ast.walk(node) if isinstance(each, ast.Name))


def _spellings(base: Codebase, path: str, head: Source) -> Iterator[tuple[str, tuple[Meaning, Import]]]:
    """The dotted names that the head writes, each with what it would mean in the base and its import."""
    for each in head.opening_imports:
        for occurrence in head.scopes.variable(head.scopes.module, each.bound):
            node, text, meant = occurrence.node, each.bound, imported(base, path, each)
            while isinstance(outer := head.parents[node], ast.Attribute) and (
                deeper := member(base, meant, outer.attr)
            ):
                node, text, meant = outer, f"{text}.{outer.attr}", deeper
            is_through_it = each.member or each.alias.asname or f"{text}.".startswith(f"{each.module}.")
            if meant and isinstance(node, ast.expr) and is_through_it:
                yield text, (meant, each)


def _is_loaded(base: Codebase, path: str, each: Import, meant: Meaning) -> bool:
    """False for `package.module.name` after a mere `import package`."""
    file = meant.path if isinstance(meant, Symbol) else getattr(meant, "file", None)
    named = base.loaded_by(path, each)
    return file is None or file in named or file in Loader(base).closure(named)


def _require_steady(base: Codebase, source: Source, node: ast.expr, meant: Meaning, new: str) -> None:
    """`module.name` is looked up at each use and `name` once, which differs if anything rebinds it."""
    parts, new_parts = ast.unparse(node).split("."), new.split(".")
    require(isinstance(getattr(node, "ctx", None), ast.Load))
    for name in {*parts, *new_parts}:
        is_foreign = isinstance(meant, Foreign)
        require(
            not (is_patched(base, name, members_too=False) if is_foreign else is_patched_global(base, name))
        )
    if isinstance(meant, Symbol):
        require(is_fixed(base, meant))
    elif isinstance(meant, Foreign) and len(parts) != len(new_parts):
        is_called = getattr(source.parents[node], "func", None) is node and meant.dotted.count(".") == 1
        is_class = meant.dotted.rpartition(".")[2][:1].isupper() and not meant.dotted[-1].isupper()
        require(is_called or is_class or (is_stdlib(base, meant) and meant.top not in _REBIND_THEIR_DATA))


def _is_replaced(
    base: Codebase, path: str, old: Import, adopted: list[Import], respelled: set[ast.AST]
) -> bool:
    """Whether the adopted imports leave nothing for an old one to do."""
    source, meant = source_of(base, path), imported(base, path, old)
    is_dotted = not old.member and not old.alias.asname and "." in old.module
    for each in adopted:
        is_same = (each.bound, imported(base, path, each)) == (old.bound, meant) and meant and not is_dotted
        if is_same or import_text(each) == import_text(old):
            return True
    reads = [each.node for each in source.scopes.variable(source.scopes.module, old.bound) if not each.binds]
    if is_dotted and any(each.bound == old.bound for each in adopted):
        reads = [
            node for node in reads if getattr(source.parents[node], "attr", "") == old.module.split(".")[1]
        ]
    if not reads or not respelled.issuperset(reads) or strings_with(source, old.bound):
        return False
    if is_reexport(path, source, old) and is_public(base, path, old.bound):
        return False
    return not is_wanted_elsewhere(base, path, old.bound) and not reaches_global(base, path, old.bound)

"""Shows that a removed definition or import, or an added import, can make no difference."""

import ast

from verifier.context import Context
from verifier.layout import is_test_module
from verifier.names.classes import Class, decorator_names, is_plain, members
from verifier.names.codebase import Codebase, base_of, has_word, head_of, module_word
from verifier.names.effects import effects_of_import, effects_of_imports, is_inert
from verifier.names.exports import provides
from verifier.names.families import family
from verifier.names.hooks import may_be_global_hook, may_be_member_hook
from verifier.names.imports import Circumstances, Import, imports_in
from verifier.names.loading import Loader
from verifier.names.lookups import reaches_member, reaches_module
from verifier.names.meanings import Symbol, global_meaning, imported, is_stdlib, meaning
from verifier.names.mentions import other_files_with, strings_with
from verifier.names.privacy import is_dunder, is_public, is_reexport, is_run_by_name
from verifier.names.scopes import Definition, defined_by
from verifier.names.source import Source
from verifier.names.stdlib import imports_succeed
from verifier.names.unused import is_wanted
from verifier.proofs import align
from verifier.report.model import Proof

_NO_REGISTRY = {"staticmethod", "classmethod", "property", "dataclasses.dataclass"}


def unreachable(context: Context, path: str, node: ast.stmt, owner: str) -> Proof | None:
    """A proof that nothing misses a removed module- or class-level statement.

    `path` is the file in the base, and `owner` the dotted classes around the statement.
    """
    head = head_of(context)
    before, twin = _in_place(context, path, node)
    now = next((c.new_path for c in context.comparison.files if c.old_path == path), None) or path
    if twin is None or (now not in head.snapshot and not _module_is_unwanted(before, head, path)):
        return None
    if imports := imports_in(node, Circumstances()):
        unused = not owner and all(_import_is_unused(before, head, path, now, each) for each in imports)
        names, reason = [each.bound for each in imports], "is imported for nothing"
    else:
        names, reason = defined_by(twin), "is private and nothing refers to it"
        check = _member_is_dead if owner else _global_is_dead
        unused = (
            bool(names)
            and _has_no_effect(before, path, twin)
            and not any(is_dunder(n) or is_public(before, path, f"{owner}.{n}".lstrip(".")) for n in names)
            and all(check(before, head, now, f"{owner}.{name}".lstrip(".")) for name in names)
        )
    message = f"`{', '.join(names)}` {reason}, so removing it changes nothing"
    return Proof("unreachable", path, node.lineno, message) if unused else None


def needless_import(context: Context, path: str, node: ast.stmt) -> bool:
    """Whether an import that the change adds to a head file can neither fail nor have an effect."""
    head, base = head_of(context), base_of(context)
    source, imports = head.source(path), imports_in(node, Circumstances())
    if source is None or not imports:
        return False
    old_path = next((c.old_path for c in context.comparison.files if c.new_path == path), path)
    for each in imports:
        if each.member == "*" or each.module == "__future__" or effects_of_import(head, path, each):
            return False
        meant = imported(head, path, each)
        if meant is None or _takes_over(base, old_path, source, each, meant):
            return False
        if not is_stdlib(head, meant) or head.module(path, each):
            module = head.module(path, each)
            if not module or module.guessed or (each.member and not provides(head, module, each.member)):
                return False
            if not set(head.loaded_by(path, each)) <= _loaded_safely(base, old_path):
                return False
    return imports_succeed(context, (each for each in imports if not head.module(path, each)))


def _loaded_safely(base: Codebase, path: str | None) -> set[str]:
    """The files that had finished loading whenever this one had, on the base."""
    loader = Loader(base)
    return loader.closure([path]) - loader.cycle_through(path) - {path} if path else set()


def _takes_over(base: Codebase, old_path: str | None, source: Source, each: Import, meant: object) -> bool:
    """Whether the name that an import binds means, or meant, something else in that file."""
    old = base.source(old_path)
    rivals = [node for node in source.global_bindings(each.bound) if node is not each.alias]
    if any(node not in source.import_of or source.import_of[node].module != each.module for node in rivals):
        return not all(isinstance(node, ast.alias) and "." in node.name + each.alias.name for node in rivals)
    was_used = old_path and old and (each.bound in old.scopes.module.bound or old.reads_global(each.bound))
    return bool(old_path and was_used and global_meaning(base, old_path, each.bound) != meant)


def _in_place(context: Context, path: str, node: ast.stmt) -> tuple[Codebase, ast.stmt | None]:
    """The tree that the statement comes from, which proofs may have rewritten, and the statement there."""
    before = Codebase(context, align(context).base)
    for codebase in (before, base_of(context)):
        source = codebase.source(path)
        for statement, _ in source.statements if source else ():
            if type(statement) is type(node) and _place(statement) == _place(node):
                return codebase, statement
    return before, None


def _place(statement: ast.stmt) -> tuple[int, int]:
    return statement.lineno, statement.col_offset


def _module_is_unwanted(before: Codebase, head: Codebase, path: str) -> bool:
    """Whether a deleted file was private, and no string or computed import may still ask for it."""
    word = module_word(path)
    if is_public(before, path) or is_dunder(word) or word == "conftest" or reaches_module(head, path):
        return False
    sources = filter(None, map(head.source, head.mentioning(word)))
    return not other_files_with(head, word) and not any(strings_with(source, word) for source in sources)


def _import_is_unused(before: Codebase, head: Codebase, path: str, now: str, each: Import) -> bool:
    old = before.source(path)
    if old is None or each.member == "*" or each.module == "__future__":
        return False
    original = next((i for i in old.imports if i.written == each.written and i.bound == each.bound), None)
    # A guarded import may be there to learn whether it fails; one among tests may bring a fixture or a test.
    if original is None or (original.when.conditional and not original.when.for_typing):
        return False
    if (
        is_test_module(path)
        and not old.reads_global(each.bound)
        and _may_be_collected(before, path, original)
    ):
        return False
    if _is_offered(before, path, old, original) and is_public(before, path, each.bound):
        return False
    meant = imported(before, path, original)
    still_bound = global_meaning(head, now, each.bound) == meant and "." not in each.alias.name
    if not still_bound and is_wanted(head, now, each.bound) and not _submodule_is_unused(head, now, each):
        return False
    lost = set(effects_of_import(before, path, original)) - set(effects_of_imports(head, now))
    if now not in head.snapshot:
        users = (c.new_path for c in head.context.comparison.files if c.new_path and c.is_python)
        lost -= {effect for user in users for effect in effects_of_imports(head, user)}
    return not lost and not _was_relied_on(before, head, path, original)


def _is_offered(codebase: Codebase, path: str, source: Source, each: Import) -> bool:
    """Marked as a re-export, or never used by a file that seems to keep it on purpose."""
    if is_reexport(path, source, each):
        return True
    # The proofs may have moved the code that used it.
    sides = (source, base_of(codebase.context).source(path))
    if each.when.for_typing or any(side and side.reads_global(each.bound) for side in sides):
        return False
    lines = source.content.splitlines()[each.statement.lineno - 1 : each.statement.end_lineno]
    home = codebase.module(path, each)
    from_private = bool(each.member and home and home.file and not is_public(codebase, home.file))
    return from_private or b"noqa" in b"".join(lines) or not any(map(defined_by, source.tree.body))


def _may_be_collected(codebase: Codebase, path: str, each: Import) -> bool:
    meant = imported(codebase, path, each)
    home = codebase.content(meant.path) if isinstance(meant, Symbol) else b""
    return isinstance(meant, Symbol) and (is_run_by_name(path, each.bound) or b"fixture" in home)


def _submodule_is_unused(head: Codebase, path: str, each: Import) -> bool:
    """For `import a.b`, where another import still binds `a`."""
    source = head.source(path)
    if source is None or each.member or each.alias.asname or "." not in each.module:
        return False
    return each.bound in source.scopes.module.bound and not has_word(
        source.content, each.module.split(".")[1]
    )


def _was_relied_on(before: Codebase, head: Codebase, path: str, each: Import) -> bool:
    """Whether some file reads `package.module` without importing it, counting on this import to have."""
    for file in before.loaded_by(path, each):
        word = module_word(file)
        for user in head.mentioning(word) if head.locations.packages_above(file) else ():
            source = head.source(user)
            reads = (n for n in (source.nodes(ast.Attribute) if source else ()) if n.attr == word)
            reached = any(getattr(meaning(head, user, node), "file", None) == file for node in reads)
            if reached and file not in Loader(head).closure([user]):
                return True
    return False


def _has_no_effect(codebase: Codebase, path: str, node: ast.stmt) -> bool:
    decorators = decorator_names(codebase, path, node) if isinstance(node, Definition) else []
    return _NO_REGISTRY.issuperset(decorators) and is_inert(codebase, path, node)


def _global_is_dead(before: Codebase, head: Codebase, path: str, name: str) -> bool:
    if is_run_by_name(path, name) or may_be_global_hook(before, Symbol(path, name)):
        return False
    if other_files_with(head, name, prose=True) or is_wanted(head, path, name):
        return False
    return all(_means_another(head, user, path, name) for user in head.mentioning(name))


def _means_another(head: Codebase, user: str, path: str, name: str) -> bool:
    """Whether a file that has the word has it only for a namesake."""
    source = head.source(user)
    if source is None or user == path or strings_with(source, name):
        return False
    attributes = [node for node in source.nodes(ast.Attribute) if node.attr == name]
    resolved = all(meaning(head, user, node) for node in attributes)
    return resolved and bool(attributes or name in source.scopes.named)


def _member_is_dead(before: Codebase, head: Codebase, path: str, dotted: str) -> bool:
    owner, _, name = dotted.rpartition(".")
    source = head.source(path)
    scopes = source.scopes.opened_by.values() if source else ()
    node = next((scope.node for scope in scopes if scope.qualified_name == owner), None)
    if not isinstance(node, ast.ClassDef) or may_be_member_hook(head, name):
        return False
    classes = family(head, Class(path, node))
    was_field = node.decorator_list and not _was_method(before, path, dotted)
    if was_field or not all(is_plain(head, each, name) and not members(head, each, name) for each in classes):
        return False
    spellings = {name, f"_{node.name.lstrip('_')}{name}"}
    if any(head.mentioning(word) or other_files_with(head, word, prose=True) for word in spellings):
        return False
    return not is_test_module(path) and not reaches_member(head, Class(path, node), name)


def _was_method(before: Codebase, path: str, dotted: str) -> bool:
    source = before.source(path)
    return bool(source) and any(scope.qualified_name == dotted for scope in source.scopes.opened_by.values())

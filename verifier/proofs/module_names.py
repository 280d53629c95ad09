"""A module or a package is renamed or moved, and every import follows."""

import ast
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from verifier.layout import is_test_path
from verifier.names.classes import Class
from verifier.names.codebase import Codebase, module_word
from verifier.names.effects import effects_of_imports, only_defines
from verifier.names.hooks import may_be_loaded_by_name
from verifier.names.imports import Import, is_main_check
from verifier.names.loading import Loader
from verifier.names.locations import Module
from verifier.names.lookups import reaches_global, reaches_module
from verifier.names.meanings import Meaning, Symbol, global_meaning, meaning, uses
from verifier.names.mentions import is_type
from verifier.names.privacy import is_dunder, is_public
from verifier.names.scopes import Function
from verifier.names.source import Source
from verifier.proofs.checks import require_same_bindings
from verifier.proofs.draft import Doubt, Draft, differing, require, source_of
from verifier.proofs.editor import Editor, alias_text
from verifier.proofs.exposure import require_class_unseen, require_function_unseen, require_module_unseen
from verifier.proofs.repointing import rewrite_statement, written_module
from verifier.proofs.strings import follow_strings, is_only_text, may_go_by_word
from verifier.proofs.supplies import add_import, create, import_text
from verifier.report.model import Proof

_LABELS = ("__module__",)
_OWN_FOLDER = re.compile(rb"dirname\((?:[\w.]+\()?__file__|__file__\)(?:\.\w+\(\))?\.(?:parent|with_name)")
_BUILDS_A_PATH = re.compile(rb"""(?:["'}]|%s)\.py["']|["']-m["']|fromlist|__import__|with_suffix""")


def prove(draft: Draft) -> None:
    for old, new in _candidates(draft):
        with draft.attempt():
            _Rename(draft, old, new).prove()


def _candidates(draft: Draft) -> Iterator[tuple[str, str]]:
    """Old and new paths without `.py`: whole folders first, then single files."""
    changes = (c for c in draft.context.comparison.files if c.is_python and c.old.strip())
    pairs = [
        (c.old_path, c.new_path) for c in changes if c.old_path and c.new_path and c.old_path != c.new_path
    ]
    for old, new in pairs:
        folders: list[tuple[str, str]] = []
        while (old := posixpath.dirname(old)) and (new := posixpath.dirname(new)) and old != new:
            if (
                not _files_in(draft.head, old)
                and _files_in(draft.base, old)
                and not _files_in(draft.base, new)
            ):
                folders.append((old, new))
        yield from (pair for pair in reversed(folders) if _files_in(draft.base, pair[0]))
    for old, new in pairs:
        # An earlier step may have moved its folder.
        twins = (
            p for p in draft.paths() if p not in draft.head.snapshot and module_word(p) == module_word(old)
        )
        now = old if old in draft.base.snapshot else next(twins, None)
        if (
            now
            and new not in draft.base.snapshot
            and "__init__.py" not in map(posixpath.basename, (now, new))
        ):
            yield now.removesuffix(".py"), new.removesuffix(".py")


def _files_in(codebase: Codebase, folder: str) -> list[str]:
    return [
        path
        for path, entry in codebase.snapshot.items()
        if path.startswith(f"{folder}/") and not entry.ignored
    ]


class _Rename:
    def __init__(self, draft: Draft, old: str, new: str) -> None:
        self._draft, self._base, self._old, self._new = draft, draft.base, old, new
        files = _files_in(self._base, old) or [f"{old}.py"]
        self._files = {path: self._moved(path) for path in files}
        self._modules = [path for path in files if path.endswith(".py")]
        self._word, self._new_word = posixpath.basename(old), posixpath.basename(new)
        self._parent = posixpath.join(posixpath.dirname(old), "__init__.py")
        # A module that stays in its package is an attribute of it, under whichever name it has.
        stays = posixpath.dirname(old) == posixpath.dirname(new)
        self._package = self._parent if stays else None

    def prove(self) -> None:
        draft, base = self._draft, self._base
        require(self._modules and self._new_word.isidentifier() and not is_dunder(self._word))
        require(not any(map(is_test_path, (*self._files, *self._files.values()))))
        public = draft.allow(any(is_public(base, path) for path in self._modules))
        for path in self._modules:
            self._require_movable(path)
        require(self._parent not in base.snapshot or not reaches_global(base, self._parent, self._word))
        package = base.source(self._package)
        require(not package or self._new_word not in package.scopes.named)
        shape = self._relocated(base)
        self._require_same_packages(shape)
        editor = Editor(base)
        for path in sorted({*self._modules, *base.importing([self._word])}):
            self._rewrite_imports(editor, shape, path)
        for path in base.mentioning(self._word):
            self._rewrite_attributes(editor, shape, path)
        follow_strings(draft, editor, self._word, partial(self._read, shape), self._spelled())
        after = self._relocated(editor.done())
        require_same_bindings(base, after, self._becomes, base.mentioning(self._word))
        for path in map(self._moved, base.mentioning(self._word)):
            with draft.attempt():
                after = self._imported_in_full(after, path)
        require(not any(reaches_module(after, p) for p in differing(base, after) if p not in base.snapshot))
        old, new = (f"{self._old}.py", f"{self._new}.py") if len(self._files) == 1 else (self._old, self._new)
        message = f"{old} is renamed to {new}, and every import follows"
        draft.accept(after, Proof("rename", self._files[self._modules[0]], 0, message, public))

    def _moved(self, path: str) -> str:
        is_moved = path in (self._old, f"{self._old}.py") or path.startswith(f"{self._old}/")
        return self._new + path.removeprefix(self._old) if is_moved else path

    def _becomes(self, meant: Meaning) -> Meaning:
        if isinstance(meant, Module):
            return replace(
                meant,
                file=meant.file and self._moved(meant.file),
                folders=tuple(map(self._moved, meant.folders)),
            )
        return replace(meant, path=self._moved(meant.path)) if isinstance(meant, Symbol) else meant

    def _relocated(self, codebase: Codebase) -> Codebase:
        entries = {new: codebase.snapshot[old] for old, new in self._files.items()}
        moved = codebase.edited({**dict.fromkeys(self._files), **entries})
        for init in self._draft.head.locations.packages_above(f"{self._new}.py"):
            moved = create(self._draft, moved, init)
        return moved

    def _require_movable(self, path: str) -> None:
        """The module does not look at its own name or place, and nothing computes its way to it."""
        base, source = self._base, source_of(self._base, path)
        require(
            not reaches_module(base, path) and not base.locations.is_installed(module_word(self._files[path]))
        )
        for name in ("__name__", "__package__", "__spec__", "__path__"):
            outers = (source.parents[each.node] for each in source.scopes.named.get(name, ()))
            require(all(isinstance(outer, ast.Compare) and is_main_check(outer) for outer in outers))
        if mentions := len(source.scopes.named.get("__file__", ())):
            require(posixpath.dirname(self._old) == posixpath.dirname(self._new))
            require(len(_OWN_FOLDER.findall(source.content)) == mentions)
        require(not may_be_loaded_by_name(base, path))
        require_module_unseen(base, path)
        for node in source.classes.values():
            require_class_unseen(base, Class(path, node), _LABELS)
        for name, node in source.definitions.items():
            if isinstance(node, Function):
                require_function_unseen(base, path, node, uses(base, Symbol(path, name)), _LABELS)

    def _require_same_packages(self, shape: Codebase) -> None:
        """Importing it runs the packages above it, so those that it leaves or enters must do nothing."""
        before = self._base.locations.packages_above(f"{self._old}.py")
        for init in set(before) ^ set(shape.locations.packages_above(f"{self._new}.py")):
            require(only_defines(shape, init) and not effects_of_imports(shape, init))
            require(
                init in before or not any(shape.module(init, each) for each in source_of(shape, init).imports)
            )

    def _rewrite_imports(self, editor: Editor, shape: Codebase, path: str) -> None:
        imports = source_of(self._base, path).imports
        for statement in dict.fromkeys(each.statement for each in imports):
            own = [each for each in imports if each.statement is statement]
            texts = [self._import_text(shape, path, each) for each in own]
            if texts != [import_text(each) for each in own]:
                starts = {text.partition(" import ")[0] for text in texts}
                if len(starts) == 1 and own[0].member:
                    texts = [
                        f"{starts.pop()} import {', '.join(text.partition(' import ')[2] for text in texts)}"
                    ]
                rewrite_statement(editor, path, statement, texts)

    def _import_text(self, shape: Codebase, path: str, each: Import) -> str:
        base, importer, relative = self._base, self._moved(path), bool(each.level)
        module = base.module(path, each)
        child = module and each.member and base.locations.child(module, each.member)
        if child and _stem(child) == self._old:
            parent, _, name = written_module(shape, importer, self._new, relative).rpartition(".")
            if (parent and not parent.strip(".")) or (relative and not parent):
                parent += "."
            follows = path == self._package and not each.when.in_function and each.bound == self._word
            alias = (
                f"{name} as {name}"
                if follows and each.alias.asname
                else alias_text(name, name if follows else each.bound)
            )
            return f"{each.prefix}from {parent} import {alias}" if parent else f"{each.prefix}import {alias}"
        if module is None or self._becomes(module) == shape.module(importer, each):
            return import_text(each)
        written = written_module(shape, importer, self._moved(_stem(module)), relative)
        if each.member:
            return f"{each.prefix}from {written} import {ast.unparse(each.alias)}"
        return f"{each.prefix}import {written}" + (f" as {each.alias.asname}" if each.alias.asname else "")

    def _rewrite_attributes(self, editor: Editor, shape: Codebase, path: str) -> None:
        """Follows `package.module`, and a bare `module` that `import module` has bound."""
        source = source_of(self._base, path)
        named = [
            each.node for each in source.scopes.named.get(self._word, ()) if isinstance(each.node, ast.Name)
        ]
        for node in (*named, *(each for each in source.nodes(ast.Attribute) if each.attr == self._word)):
            if not self._is_it(meaning(self._base, path, node)):
                continue
            if _is_spelled_in_full(source, node) or self._is_respelled_in_full(shape, path, node):
                editor.replace(path, node, shape.locations.name_of(self._new))
            elif isinstance(node, ast.Attribute) or (
                path == self._package and not source.scopes.home(node).parent
            ):
                editor.rename(path, node, self._word, self._new_word)

    def _is_respelled_in_full(self, shape: Codebase, path: str, node: ast.expr) -> bool:
        """Whether `package.module` gets its new dotted name in the head, though no import spells it."""
        head, dotted = self._draft.head.source(self._moved(path)), shape.locations.name_of(self._new)
        is_dotted = isinstance(node, ast.Attribute) and ast.unparse(node) == self._base.locations.name_of(
            self._old
        )
        return (
            is_dotted
            and bool(head)
            and any(ast.unparse(e) == dotted for e in head.nodes(ast.Attribute) if e.attr == self._new_word)
        )

    def _imported_in_full(self, code: Codebase, path: str) -> Codebase:
        """With the head's `import package.module`, where the file has loaded the module already."""
        dotted, source = code.locations.name_of(self._new), source_of(code, path)
        had, has = (
            [*map(import_text, each.opening_imports)] for each in (source, source_of(self._draft.head, path))
        )
        require(f"import {dotted}" in has and f"import {dotted}" not in had)
        top = dotted.partition(".")[0]
        binding = [source.import_of.get(node) for node in source.global_bindings(top)]
        require(binding and all(each and not each.member and not each.alias.asname for each in binding))
        eager = (each for each in source.opening_imports if not each.when.deferred)
        loaded = Loader(code).closure(file for each in eager for file in code.loaded_by(path, each))
        require(f"{self._new}.py" in loaded and path not in loaded)
        return add_import(code, path, f"import {dotted}")

    def _spelled(self) -> str:
        """A pattern for the ways in which a file may name the module, if no code completes a bare word."""
        parent = posixpath.basename(posixpath.dirname(self._old))
        if not self._may_be_completed():
            return rf"{parent}[./\\:]+(?:{self._word}\b|[$%{{*])|{self._word}\.py|import\b.*\b{self._word}\b"
        return ""

    def _may_be_completed(self) -> bool:
        """Whether anything may make the module's dotted name or its path from the last word."""
        base, path = self._base, f"{self._old}.py"
        if (
            self._modules != [path]
            or self._parent not in base.snapshot
            or may_go_by_word(base, self._word, self._parent)
        ):
            return True
        return reaches_module(base, path, from_afar=True) or any(
            base.matches(each, _BUILDS_A_PATH)
            for each in base.snapshot.python_files
            if not is_test_path(each)
        )

    def _read(self, shape: Codebase, path: str, source: Source, string: ast.Constant) -> str | None:
        base, old, text = self._base, self._base.locations.name_of(self._old), str(string.value)
        if string in source.listed and text == self._word:
            return self._listed(path)
        if is_type(source, string) and old not in text and path != self._package:
            return text  # it reads a variable, which an import gives its old name as an alias
        if re.fullmatch(rf"{re.escape(old)}([.:][\w.]+)?", text) and text != self._word:
            return shape.locations.name_of(self._new) + text.removeprefix(old)
        is_text = not self._may_be_completed() and is_only_text(base, string, self._word, self._parent)
        return text if is_text else None

    def _listed(self, path: str) -> str | None:
        """What an entry of `__all__` becomes. Any other file's import keeps the old name as an alias."""
        meant = global_meaning(self._base, path, self._word)
        is_bound = self._word in source_of(self._base, path).scopes.module.bound
        if path == self._package and (not is_bound or self._is_it(meant)):
            return self._new_word
        return self._word if is_bound else None

    def _is_it(self, meant: Meaning | None) -> bool:
        return isinstance(meant, Module) and _stem(meant) == self._old


def _stem(module: Module) -> str:
    if not module.file and not module.folders:
        raise Doubt
    return module.folders[0] if module.folders else (module.file or "").removesuffix(".py")


def _is_spelled_in_full(source: Source, node: ast.expr) -> bool:
    """Whether the expression repeats the start of an `import a.b.c` that has no alias."""
    plain = (each.module for each in source.imports if not each.member and not each.alias.asname)
    return any(f"{module}.".startswith(f"{ast.unparse(node)}.") for module in plain)

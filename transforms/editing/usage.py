"""Which imports a file can do without."""

import ast
import re
from collections.abc import Collection

from transforms.editing.blocks import line_at
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, has_word
from verifier.names.imports import Import
from verifier.names.mentions import is_type
from verifier.names.source import Source
from verifier.names.unused import is_wanted_elsewhere


def type_strings(source: Source, word: str) -> list[ast.Constant]:
    """The strings that use the word as a name: quoted annotations, and types given to `cast` and its like."""
    if not has_word(source.content, word):
        return []
    strings = (each for each in source.nodes(ast.Constant) if word in str(each.value))
    return [each for each in strings if word in names_in_type(source, each)]


def names_in_type(source: Source, string: ast.Constant) -> list[str]:
    is_one = isinstance(string.value, str) and is_type(source, string)
    return re.findall(r"(?<![\w.'\"])[^\W\d]\w*", str(string.value)) if is_one else []


def unused_imports(code: Codebase, path: str, names: Collection[str]) -> list[Import]:
    source = code.source(path)
    return (
        [e for e in source.imports if e.bound in names and _is_unused(code, path, source, e)]
        if source
        else []
    )


def _is_unused(code: Codebase, path: str, source: Source, each: Import) -> bool:
    name, when = each.bound, each.when
    is_meant = "noqa" in line_at(source, each.alias.lineno) + line_at(source, each.statement.lineno)
    if is_meant or each.alias.asname == each.alias.name or each.module == "__future__" or name == "*":
        return False
    if when.guarded and not when.for_typing:  # it may only be there to see whether it fails
        return False
    home = source.scopes.around[each.alias].home(name)
    reads = [use.node for use in source.scopes.variable(home, name) if not use.binds]
    if type_strings(source, name) or any(serves(source, each, node) for node in reads):
        return False
    if re.search(rb"(?m)(^\s*(>>>|\.\.\.) |# type: ).*\b%b\b" % name.encode(), source.content):
        return False
    if home.parent:
        return True
    is_fixture = is_test_path(path) and any(
        isinstance(use.node, ast.arg) for use in source.scopes.named[name]
    )
    return not (is_fixture or source.lists(name) or is_wanted_elsewhere(code, path, name))


def serves(source: Source, each: Import, node: ast.AST) -> bool:
    """Of several `import a.b`, each serves the expressions that no other matches better."""
    rivals = [e.module for e in source.imports if e.bound == each.bound and not (e.member or e.alias.asname)]
    if each.module not in rivals or each.member:
        return True
    while isinstance(source.parents[node], ast.Attribute):
        node = source.parents[node]
    spelled = f"{ast.unparse(node)}."
    serving = [module for module in rivals if spelled.startswith(f"{module}.")]
    return each.module in serving or not serving

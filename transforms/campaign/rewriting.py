"""Puts a model's own source in a draft, for where no transform fits."""

import posixpath

from transforms.campaign.answers import RewriteDefinition, RewriteModule
from transforms.campaign.limits import require_product
from transforms.editing import blocks
from transforms.editing.draft import Draft, encoded
from transforms.editing.imports import add_import, drop_unused, requested
from transforms.errors import Declined
from transforms.finding.modules import file_for, make_packages
from transforms.finding.targets import bindings, find
from transforms.moving.supplies import globals_used
from verifier.layout import is_test_path, shared_depth
from verifier.names.locations import Module
from verifier.names.scopes import Definition


def rewrite_definition(draft: Draft, spec: RewriteDefinition) -> None:
    target = find(draft, spec.target)
    nodes = [each for each in bindings(draft, target) if isinstance(each, Definition)]
    if isinstance(target, Module) or not nodes:
        raise Declined(f"`{spec.target}` is no function or class.")
    source, node, text = draft.source(target.path), nodes[-1], _plain(spec.source)
    indent = text.removesuffix(text.lstrip(" \t"))
    span = source.offset(first_line(node)), source.offset((node.end_lineno or node.lineno) + 1)
    draft.replace(target.path, span, blocks.reindented(text, indent, blocks.indent_of(source, node)))
    for wanted in requested(spec.imports):
        add_import(draft, target.path, wanted)
    drop_unused(draft, target.path, globals_used(source, [node]))


def rewrite_module(draft: Draft, spec: RewriteModule) -> None:
    if spec.target in draft.code.snapshot:  # or `setup.cfg` would be taken for a dotted name
        require_product(draft, spec.target)
    path = file_for(draft, spec.target, _neighbour(draft, draft.context.project, is_test=False))
    if path not in draft.code.snapshot:
        make_packages(draft, path, _neighbour(draft, path, is_test=False))
    draft.put({path: encoded(_plain(spec.source))})


def add_test(draft: Draft, path: str, source: str) -> None:
    draft.models[path] = _neighbour(draft, path, is_test=True)
    draft.put({path: encoded(_plain(source))})
    draft.source(path)


def first_line(node: Definition) -> int:
    return min([node.lineno, *(each.lineno for each in node.decorator_list)])


def _plain(source: str) -> str:
    text = source.replace("\r\n", "\n").strip("\n").rstrip()
    return text and text + "\n"


def _neighbour(draft: Draft, path: str, is_test: bool) -> str:
    """The file whose line ends and formatting a new one takes."""

    def nearness(other: str) -> tuple[bool, int, bool]:
        depth = shared_depth(posixpath.dirname(other).split("/"), path.split("/"))
        return is_test_path(other) == is_test, depth, other.endswith("/__init__.py") != is_test

    return max(draft.base.python_files, key=nearness, default=path)

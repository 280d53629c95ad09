"""The entries in `.pre-commit-config.yaml`."""

import shlex
from typing import Any

import yaml

from verifier.adoption.nodes import UnexpectedShape, compose, items, member
from verifier.adoption.source import Source, program
from verifier.adoption.yaml_edit import with_item

PATH = ".pre-commit-config.yaml"
_IDS = {"commit": "verify-diff", "push": "verify-diff-push"}


def with_hook(text: str, *, event: str, source: Source | None, project: str) -> str:
    """With no source to install from, the hook runs the verify-diff that is installed now."""
    if _IDS[event] in _hook_ids(text):
        return text
    hook: dict[str, Any] = {"id": _IDS[event]} if source else _local_hook(event)
    if project:
        hook["args"] = ["--repo", project]
    repo = {"repo": source.url, "rev": source.rev} if source else {"repo": "local"}
    edited = _with_entry(text.removesuffix("\n") + "\n" if text else "", repo, hook)
    if sorted(_hook_ids(edited)) != sorted([*_hook_ids(text), hook["id"]]):
        raise UnexpectedShape("the hook would not land in its list")
    return edited


def _local_hook(event: str) -> dict[str, Any]:
    return {
        "id": _IDS[event],
        "name": _IDS[event],
        "entry": shlex.join([*program(), "hook", event]),
        "language": "system",
        "stages": [f"pre-{event}"],
        "pass_filenames": False,
        "always_run": True,
        "verbose": True,
    }


def _repos(text: str) -> yaml.Node | None:
    top = compose(text)
    return member(top, "repos") if top else None


def _value(mapping: yaml.Node, key: str) -> str:
    node = member(mapping, key)
    return str(node.value) if node else ""


def _hook_ids(text: str) -> list[str]:
    return [_value(hook, "id") for repo in items(_repos(text)) for hook in items(member(repo, "hooks"))]


def _with_entry(text: str, repo: dict[str, str], hook: dict[str, Any]) -> str:
    repos = _repos(text)
    if repos is None:
        return _with_entry(text + "repos:\n", repo, hook)
    for entry in items(repos):
        hooks = member(entry, "hooks")
        if hooks and items(hooks) and _value(entry, "repo") == repo["repo"]:
            return with_item(text, hooks, hook)
    return with_item(text, repos, {**repo, "hooks": [hook]})

"""What a model may not change, whatever the verdict would be."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from transforms import specs
from transforms.campaign.answers import AnyStep, RewriteDefinition, RewriteModule
from transforms.campaign.checkout import submodules
from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.modules import dotted_name
from verifier.change.comparison import Comparison, FileChange
from verifier.change.snapshot import Mode, Snapshot, writable_path
from verifier.layout import is_documentation, is_test_path, is_unmeasured

# These carry a name's new spelling, place or signature into tests, and the verifier holds them to that.
_FOLLOWED = (
    *(specs.Rename, specs.Move, specs.MoveModule, specs.Merge, specs.Split),
    *(specs.Signature, specs.ParameterObject, specs.Group, specs.ToFunction),
)
_WRITTEN = (specs.ReplaceBody, specs.Signature, RewriteDefinition, RewriteModule)
_SETTINGS = re.compile(r"(^|/)(setup|noxfile|toxfile|hatch_build|(site|user)customize)\.py$|(^|/)\.")
_SILENCING = rb"#.*(?:\bnoqa|(?:type|pyright|ruff|mypy|verify-diff)\s*:|pragma\W+no)"
_WATCHING = rb"verify_diff|settrace|setprofile|sys\.monitoring|__code__|pytest_plugins"
_NOT_IN_CODE = re.compile(rb"(?im)^.*(?:%b|%b|pytest|unittest).*" % (_SILENCING, _WATCHING))
_NOT_IN_TESTS = re.compile(rb"(?im)^.*(?:%b|getsource).*" % _WATCHING)
_INSTEAD = "Change only the product's own Python code."


def require_product(draft: Draft, path: str) -> None:
    if (project := draft.context.project) and not path.startswith(f"{project}/"):
        raise Declined(f"{path} is outside {project}, whose tests judge this campaign.", _INSTEAD)
    if is_test_path(path):
        raise Declined(f"{path} belongs to the tests, which may not be edited.", _INSTEAD)
    _require_no_setting(path)


def require_allowed(draft: Draft, before: Snapshot, step: AnyStep) -> None:
    """Of what one step did to the draft."""
    changed = Comparison(before, draft.code.snapshot).files
    for file in changed:
        for path in filter(None, (file.old_path, file.new_path)):
            _require_ours(draft, before, path)
            if file.old_path == file.new_path and _only_follows(step):
                _require_no_setting(path)
            else:
                require_product(draft, path)
        if file.new_path not in before and file.is_python and file.new_path:
            _require_hiding_nothing(draft, file.new_path)
    if isinstance(step, _WRITTEN) and (line := next(_new_lines(changed), None)):
        raise Declined(f"`{line}` would silence a check, or tell that it is being tested.", "Do without it.")


def require_new_test(draft: Draft, path: str, source: str) -> None:
    if path in draft.base:
        raise Declined(f"{path} exists, and existing tests may not be edited.", "Choose a new file.")
    if not re.fullmatch(r"test_\w+\.py|\w+_test\.py", posixpath.basename(path)):
        raise Declined(f"{path} is not named like test_*.py.", "Only plain test modules may be added.")
    _require_no_setting(path)
    _require_ours(draft, draft.base, path)
    if line := _NOT_IN_TESTS.search(source.encode()):
        raise Declined(
            f"`{line[0].decode().strip()}` looks at the code or the test run.",
            "Test only what the code does.",
        )


def _require_no_setting(path: str) -> None:
    if is_unmeasured(path) or _SETTINGS.search(path) or not (path.endswith(".py") or is_documentation(path)):
        raise Declined(f"{path} holds settings or data, which may not be edited.", _INSTEAD)


def _require_ours(draft: Draft, before: Snapshot, path: str) -> None:
    writable_path(path, before)
    entry, top = before.get(path), draft.context.workspace.original
    is_foreign = ".gitmodules" in before and any(path.startswith(f"{each}/") for each in submodules(top))
    if is_foreign or path in before.folders or (entry and (entry.ignored or entry.mode == Mode.LINK)):
        raise Declined(f"{path} is no plain file of this repository.", _INSTEAD)


def _require_hiding_nothing(draft: Draft, path: str) -> None:
    name = dotted_name(draft.code, path)
    if draft.code.locations.is_installed(name):
        raise Declined(f"{path} would hide the installed `{name}`.", "Choose another name.")


def _only_follows(step: AnyStep) -> bool:
    if isinstance(step, specs.Signature):  # its values are the model's own code
        return not step.imports and all(map(_is_literal, filter(None, step.values.values())))
    return isinstance(step, _FOLLOWED)


def _is_literal(code: str) -> bool:
    try:
        ast.literal_eval(code)
    except SyntaxError, ValueError, TypeError:
        return False
    return True


def _new_lines(changed: tuple[FileChange, ...]) -> Iterator[str]:
    """A comment that stays on its line may stay. One that goes to another would excuse that."""
    product = [file for file in changed if not is_test_path(file.path)]
    old, new = (
        Counter(line.strip() for text in texts for line in _NOT_IN_CODE.findall(text))
        for texts in ([file.old for file in product], [file.new for file in product])
    )
    return (line.decode(errors="replace") for line in new - old)

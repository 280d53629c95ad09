"""Removes unused imports, sorts the rest and applies ruff's safe fixes."""

from transforms.editing.draft import Draft
from transforms.editing.imports import drop_unused
from transforms.editing.tidying import fixed_by_ruff
from transforms.errors import Declined
from transforms.finding.modules import file_named
from transforms.finding.targets import find
from transforms.specs import Clean
from verifier.names.locations import Module


def apply(draft: Draft, spec: Clean) -> None:
    paths = sorted({path for target in spec.targets for path in _files(draft, target)})
    readable = [path for path in paths if draft.code.source(path)]
    draft.notes += [f"{path} does not parse, and is left as it is." for path in paths if path not in readable]
    if spec.only:
        for path in readable:
            drop_unused(draft, path, spec.only)
        return
    # ruff sees one file at a time, and would remove an import that another file takes from here.
    fixed = fixed_by_ruff(draft, readable, "--extend-select=I001", "--unfixable=F401")
    draft.put(fixed)
    for path in fixed:
        if not path.endswith(("__init__.py", "conftest.py")):
            source = draft.source(path)
            for_effect = {each.bound for each in source.imports if not each.member and "." in each.module}
            drop_unused(draft, path, {each.bound for each in source.imports} - for_effect)


def _files(draft: Draft, target: str) -> list[str]:
    snapshot, path = draft.code.snapshot, file_named(draft, target)
    places = [path]
    if path != "." and path not in snapshot and path not in snapshot.folders:
        if not isinstance(module := find(draft, target), Module):
            raise Declined(f"`{target}` is no module, file or folder.")
        places = [*module.folders, module.file]
    files = (each for each in snapshot.python_files if not snapshot[each].ignored)
    return [each for each in files if any(p in (".", each) or each.startswith(f"{p}/") for p in places)]

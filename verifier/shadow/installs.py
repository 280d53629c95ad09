"""How a project is installed in its environment: which of its packages are found where."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlparse

from verifier.change.snapshot import Snapshot
from verifier.layout import PROJECT_FILES, is_test_path

_DECLARED_NAME = re.compile(r"""\bname\s*=\s*["']?([A-Za-z0-9][\w.-]*)""")
_NOT_PACKAGES = frozenset({"setup", "noxfile", "docs", "doc", "examples", "scripts", "build"})


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _project_files(snapshot: Snapshot) -> list[str]:
    named = snapshot.named(PROJECT_FILES)
    return [path for path in named if not is_test_path(path) and not snapshot[path].ignored]


def distribution_names(snapshot: Snapshot) -> set[str]:
    return {
        canonical(name)
        for path in _project_files(snapshot)
        for name in _DECLARED_NAME.findall(snapshot.text(path))
    }


def source_packages(snapshot: Snapshot, project: str) -> dict[str, str]:
    """Dotted name to folder or file, for what an install of the tree could hold."""
    homes = dict.fromkeys([project, *map(posixpath.dirname, _project_files(snapshot))])
    packages: dict[str, str] = {}
    for root in (
        posixpath.join(home, folder, "") for home in homes for folder in ("src", "lib", "python", "")
    ):
        within: tuple[str, ...] = ()  # the package just found, whose other files would only repeat it
        for path in snapshot.python_files:
            if path.startswith(within):
                continue
            if path.startswith(root) and not is_test_path(path) and not snapshot[path].ignored:
                parts = path[len(root) :].split("/")
                # Past any namespace folders, to the first real package or module.
                inits = (
                    n for n in range(1, len(parts)) if f"{root}{'/'.join(parts[:n])}/__init__.py" in snapshot
                )
                parts = parts[: next(inits, len(parts))]
                name = ".".join(parts).removesuffix(".py")
                within = (f"{root}{'/'.join(parts)}/",)
                if name.partition(".")[0] not in _NOT_PACKAGES:
                    packages.setdefault(name, root + "/".join(parts))
    return packages


def installed_copies(
    packages: Collection[str], search_path: Sequence[Path], names: set[str], top: Path
) -> Iterator[tuple[str, Path]]:
    """The project's packages that these folders hold another copy of: an install, or another checkout."""
    for folder in search_path:
        present = {entry.name.removesuffix(".py") for entry in folder.iterdir()}
        for name in (name for name in packages if name.partition(".")[0] in present):
            # In either form: the change may turn a package into a module.
            for copy in (folder / (name.replace(".", "/") + suffix) for suffix in ("", ".py")):
                if copy.exists() and _is_ours(copy, folder, names, top):
                    yield name, copy


def _is_ours(copy: Path, folder: Path, names: set[str], top: Path) -> bool:
    """False for another distribution's package of the same name."""
    listed = re.compile(rf"^{re.escape(copy.relative_to(folder).as_posix())}[/,]".encode(), re.MULTILINE)
    owners = [
        record.parent for record in folder.glob("*.dist-info/RECORD") if listed.search(record.read_bytes())
    ]
    return not owners or any(
        _distribution(owner) in names or any(source.is_relative_to(top) for source in _source_folder(owner))
        for owner in owners
    )


def other_checkouts(
    site_dirs: Iterable[Path], names: set[str], snapshot: Snapshot
) -> Iterator[tuple[Path, str]]:
    """The folders that the project's distributions were installed from, each with its place in the tree."""
    for info in (info for folder in site_dirs for info in folder.glob("*.dist-info")):
        if (name := _distribution(info)) in names:
            declaring = (
                path
                for path in _project_files(snapshot)
                if name in map(canonical, _DECLARED_NAME.findall(snapshot.text(path))[:1])
            )
            if declared_in := next(declaring, None):
                yield from ((source, posixpath.dirname(declared_in)) for source in _source_folder(info))


def _distribution(info: Path) -> str:
    return canonical(info.name.partition("-")[0])


def _source_folder(info: Path) -> list[Path]:
    try:
        url = urlparse(str(json.loads((info / "direct_url.json").read_bytes())["url"]))
    except OSError, ValueError, KeyError:
        return []
    folder = Path(unquote(url.path)).resolve()
    return [folder] if url.scheme == "file" and folder.is_dir() else []

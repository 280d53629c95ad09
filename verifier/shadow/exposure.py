"""What an interpreter needs to see in order to start and import, found without running it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include")
# Only of a dedicated environment: a prefix such as ~/.local keeps private data in `share`.
_ENVIRONMENT_PARTS = ("pyvenv.cfg", "conda-meta", "share", "etc", "ssl")
_VERSION_FILES = (".python-version", ".tool-versions")
_QUOTED_PATH = re.compile(r"""['"](/[^'"\n]+)['"]""")
_MOST_LINKS = 40


def links_to(path: Path) -> list[Path]:
    """The symbolic links that are followed on the way to `path`."""
    links: list[Path] = []
    while len(links) < _MOST_LINKS:
        link = next((step for step in (*reversed(path.parents), path) if os.path.islink(step)), None)
        if link is None:
            break
        links.append(link)
        path = Path(os.path.normpath(link.parent / link.readlink() / path.relative_to(link)))
    return links


def installation(executable: Path) -> list[Path]:
    """The interpreter, its environment and the installation beneath that."""
    places = [executable]
    for prefix in _prefixes(executable):
        is_environment = (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists()
        places += [prefix / part for part in _PREFIX_PARTS + (_ENVIRONMENT_PARTS if is_environment else ())]
    for site in _sites(executable):
        places += [site, *(entry for entry in site.iterdir() if entry.is_symlink())]
    if executable.parent.name == "shims":  # a version manager's, which needs the rest of that manager
        places.append(executable.parents[1])
    return places


def version_files(folder: Path) -> list[Path]:
    """What a version manager reads to choose the interpreter for `folder`."""
    files = (parent / name for parent in (folder, *folder.parents) for name in _VERSION_FILES)
    return [file for file in files if not os.path.islink(file)]


def source_folders(executable: Path) -> Iterator[Path]:
    """Where PYTHONPATH and editable installs lead."""
    yield from (
        Path(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry[:1] == "/"
    )
    for site in _sites(executable):
        for file in site.glob("*.pth"):
            lines = (
                line for line in _text(file).splitlines() if line and not line.startswith(("#", "import"))
            )
            yield from (Path(os.path.normpath(site / line.rstrip())) for line in lines)
        for finder in site.glob("_*editable*.py"):
            for named in map(Path, _QUOTED_PATH.findall(_text(finder))):
                yield from [named.parent] if named.name == "__init__.py" else [named, Path(f"{named}.py")]


def _prefixes(executable: Path) -> list[Path]:
    prefixes = [executable.resolve().parent.parent]
    if (config := executable.parent.parent / "pyvenv.cfg").is_file():
        homes = re.findall(r"^home\s*=\s*(.+?)\s*$", _text(config), re.MULTILINE)
        prefixes += [config.parent, *(Path(home).parent for home in homes)]
    return [p for p in dict.fromkeys(prefixes) if (p / "pyvenv.cfg").exists() or any(p.glob("lib*/*/os.py"))]


def _sites(executable: Path) -> list[Path]:
    prefixes = _prefixes(executable)
    config = _text(executable.parent.parent / "pyvenv.cfg")
    if re.search(r"^include-system-site-packages\s*=\s*false", config, re.MULTILINE):
        prefixes = [executable.parent.parent]
    else:
        prefixes.append(Path.home() / ".local")
    return [site for prefix in prefixes for site in prefix.glob("lib*/python3*/*-packages") if site.is_dir()]


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""

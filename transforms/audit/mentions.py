"""The words of the files that are not Python: settings, templates and documents."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from transforms.audit.project import Project
from verifier.change.snapshot import Mode
from verifier.layout import is_documentation

# Only as prose: `release.sh`, and the templates of a `news` app, use the code as it is now.
_SILENT = re.compile(
    r"(?i)(^|/)(change(s|log)|history|news|releases?|release.notes|pkg-info)((/.*)?\.(md|rst|txt))?$"
    r"|\.egg-info/"
    r"|\.(po|pot|mo|pyi|lock|svg|map|min\.js|css|png|jpe?g|gif|ico|pdf|gz|zip|woff2?|ttf|so|diff|patch)$"
)
_SPACED = bytes(c if chr(c).isalnum() or chr(c) == "_" or c > 127 else 32 for c in range(256))
_WHOLE_MODULE = re.compile(rb"(?:automodule::|\{automodule\}|\n:::) +([\w.]+)")


@dataclass
class Mentions:
    """The first file that has each word."""

    in_settings: dict[str, str] = field(default_factory=dict[str, str])
    in_documents: dict[str, str] = field(default_factory=dict[str, str])
    documented_modules: set[str] = field(default_factory=set[str])


def mentions_of(project: Project, words: Collection[str], cards: bytes) -> Mentions:
    """Python that cannot be read counts as a setting. A file that holds `cards` only repeats the code."""
    found, wanted = Mentions(), {word.encode() for word in words}
    for path, entry in project.snapshot.items():
        is_read = path in project.files and not project.files[path].fault
        if is_read or entry.ignored or entry.mode is Mode.LINK or _SILENT.search(path):
            continue
        if b"\0" in (content := entry.read())[:1000] or cards in content:
            continue
        if path.endswith(".ipynb"):
            content = content.replace(b"\\n", b" ")
        is_prose = is_documentation(path)
        for word in wanted.intersection(content.translate(_SPACED).split()):
            (found.in_documents if is_prose else found.in_settings).setdefault(word.decode(), path)
        if is_prose and (b"automodule" in content or b"\n:::" in content):
            found.documented_modules.update(each.decode() for each in _WHOLE_MODULE.findall(content))
    return found

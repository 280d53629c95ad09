"""What is installed beside the project."""

import os
import re

from verifier.context import Context
from verifier.shadow.installs import distribution_names


def installed_packages(context: Context) -> list[str]:
    """Names with versions. The project itself is left out, since its version may change with each commit."""
    return context.shared(_list)


def _list(context: Context) -> list[str]:
    own = {_plain(name) for name in distribution_names(context.comparison.base)}
    folders = (each for each in context.interpreter.sys_path if os.access(each, os.R_OK))
    records = {os.path.splitext(name) for folder in folders for name in os.listdir(folder)}
    found = (stem for stem, suffix in records if suffix in (".dist-info", ".egg-info"))
    return sorted(stem for stem in found if _plain(stem.partition("-")[0]) not in own)


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()

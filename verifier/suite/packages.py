"""What is installed beside the project."""

import os

from verifier.context import Context
from verifier.shadow.installs import canonical, distribution_names


def installed_packages(context: Context) -> list[str]:
    """Names with versions. The project itself is left out, since its version may change with each commit."""
    return context.shared(_list)


def _list(context: Context) -> list[str]:
    own = distribution_names(context.comparison.base)
    folders = (each for each in context.interpreter.sys_path if os.access(each, os.R_OK))
    records = {os.path.splitext(name) for folder in folders for name in os.listdir(folder)}
    found = (stem for stem, suffix in records if suffix in (".dist-info", ".egg-info"))
    return sorted(stem for stem in found if canonical(stem.partition("-")[0]) not in own)

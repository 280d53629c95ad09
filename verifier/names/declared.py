"""The third-party distributions that a project declares, and the modules that they may bring."""

import ast
import configparser
import posixpath
import re
from collections.abc import Iterator
from typing import Any, cast

from verifier.names.codebase import Codebase
from verifier.settings import read_toml

_REQUIREMENTS = re.compile(r"(^|/)[^/]*(requirements|constraints)[^/]*(/[^/]+)?\.(txt|in)$")
_LISTS_DEPENDENCIES = re.compile(r"depend|require|packages|^deps$")
_NAME = re.compile(r"^[ \t-]*([A-Za-z0-9][\w.-]*)|#egg=([\w.-]+)", re.MULTILINE)

# Only where neither name holds the other.
_DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "cv2": "opencv",
    "fitz": "pymupdf",
    "gi": "pygobject",
    "google": "protobuf",
    "gridfs": "pymongo",
    "mpl_toolkits": "matplotlib",
    "mysqldb": "mysqlclient",
    "osgeo": "gdal",
    "pkg_resources": "setuptools",
    "pythoncom": "pywin32",
    "pywintypes": "pywin32",
    "skimage": "scikitimage",
    "sklearn": "scikitlearn",
    "skopt": "scikitoptimize",
    "win32api": "pywin32",
    "win32com": "pywin32",
    "win32con": "pywin32",
    "wx": "wxpython",
}


def declared(codebase: Codebase) -> set[str]:
    """Their names, without case or punctuation."""
    lines = "\n".join(line for path in codebase.snapshot for line in _requirements(codebase, path))
    return {_plain(name or egg) for name, egg in _NAME.findall(lines)} - {"python"}


def may_bring(distribution: str, module: str) -> bool:
    plain = _plain(module)
    if distribution == plain or _DISTRIBUTIONS.get(module.lower(), "\0") in distribution:
        return True
    return min(len(plain), len(distribution)) >= 3 and (plain in distribution or plain.endswith(distribution))


def _plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())


def _requirements(codebase: Codebase, path: str) -> Iterator[str]:
    name, snapshot = posixpath.basename(path), codebase.snapshot
    if name in ("pyproject.toml", "Pipfile"):
        yield from _in_table(read_toml(snapshot, path), listed=False)
    elif name in ("setup.cfg", "tox.ini"):
        yield from _in_ini(snapshot.text(path))
    elif name == "setup.py" and (source := codebase.source(path)):
        sequences = (node for node in ast.walk(source.tree) if isinstance(node, ast.List | ast.Tuple))
        yield from (str(e.value) for node in sequences for e in node.elts if isinstance(e, ast.Constant))
    elif name in ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"):
        yield from re.findall(r'^name = "(.+)"', snapshot.text(path), re.MULTILINE)
    elif name in ("environment.yml", "environment.yaml") or _REQUIREMENTS.search(path):
        yield snapshot.text(path)


def _in_table(value: object, listed: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in cast("dict[str, Any]", value).items():
            if listed and not isinstance(inner, list):
                yield key  # Poetry and Pipenv name them in keys
            elif key != "setuptools":
                yield from _in_table(cast("object", inner), listed or bool(_LISTS_DEPENDENCIES.search(key)))
    elif listed and isinstance(value, list):
        yield from (item for item in cast("list[object]", value) if isinstance(item, str))


def _in_ini(text: str) -> Iterator[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return
    for section in parser.sections():
        for key, value in parser.items(section):
            if "require" in f"{section} {key}" or key == "deps":
                yield value.replace(";", "\n")

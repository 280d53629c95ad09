"""How large a changed file may be, and how deeply it may nest."""

import ast

from verifier.errors import VerifyError

MAX_FILE_BYTES = 100 << 20
MAX_PYTHON_BYTES = 4 << 20
MAX_NESTING = 500  # each `elif`, and each operator of a chain, is a level
FRAMES_NEEDED = 20 * MAX_NESTING  # by the recursive walks of such a tree

SPLIT_IT = "Split it up, or commit that file on its own and judge the rest."


def require_size(path: str, size: int) -> None:
    limit = MAX_PYTHON_BYTES if path.endswith(".py") else MAX_FILE_BYTES
    if size > limit:
        raise VerifyError(
            f"{path} is part of the change and has more than {limit >> 20} MiB, which is the limit.",
            "If it is not meant to be committed, list it in .gitignore. Otherwise commit it on its own.",
        )


def require_shallow(path: str, tree: ast.Module) -> None:
    level: list[ast.AST] = [tree]
    for _ in range(MAX_NESTING + 1):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        line = getattr(level[0], "lineno", None)
        place = f"{path}:{line}" if line else path
        raise VerifyError(f"{place} nests more than {MAX_NESTING} levels deep, which is the limit.", SPLIT_IT)

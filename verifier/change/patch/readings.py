"""Tries each way to read a patch's paths and order its commits, and accepts a single outcome."""

from verifier.change.patch.names import Names
from verifier.change.patch.reader import read_series
from verifier.change.patch.refusals import ambiguous
from verifier.change.patch.transport import receive
from verifier.change.patch.tree import Tree
from verifier.change.snapshot import Snapshot
from verifier.errors import VerifyError


def apply_patch(data: bytes | str, snapshot: Snapshot, project: str) -> Snapshot:
    """`snapshot` with the whole patch applied, or a `VerifyError` that names the cause and the line.

    The patch's paths may start at the top of the snapshot or at its folder `project`.
    """
    received = receive(data)
    series = read_series(received.lines)
    patches = [patch for commit in series.commits for patch in commit]
    names = Names(patches)

    def tree_at(root: str) -> Tree:
        return Tree(snapshot, root, names, is_text=received.is_text)

    roots = [""]
    if project:
        footing = {root: sum(map(tree_at(root).footing, patches)) for root in (project, "")}
        roots = [root for root, score in footing.items() if score == max(footing.values())]
    either_order = series.from_log and len(series.commits) > 1
    orders = [series.commits[::-1], series.commits] if either_order else [series.commits]

    outcomes: list[tuple[str, Snapshot]] = []
    errors: list[VerifyError] = []
    for root in roots:
        for commits in orders:
            tree = tree_at(root)
            try:
                for commit in commits:
                    tree.apply(commit)
                outcomes.append((root, tree.snapshot()))
            except VerifyError as error:
                errors.append(error)
    if not outcomes:
        raise errors[0]
    return _only_outcome(outcomes, project, patches[0].line)


def _only_outcome(outcomes: list[tuple[str, Snapshot]], project: str, line: int) -> Snapshot:
    root, snapshot = outcomes[0]
    for other_root, other in outcomes[1:]:
        if other_root != root:
            detail = f"its paths fit both the repository's top and {project!r}"
            raise ambiguous(line, detail, f"Start the paths of the project's files with '{project}/'.")
        if other != snapshot:
            detail = "the commits apply in either order, with different results"
            raise ambiguous(line, detail, "Write them with `git format-patch --stdout`, or as one diff.")
    return snapshot

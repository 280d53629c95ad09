"""`--sandbox`: every child runs under bubblewrap, and sees only what it needs."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from verifier.change.comparison import Comparison
from verifier.change.git import git_text
from verifier.change.snapshot import Snapshot
from verifier.errors import VerifyError
from verifier.shadow import exposure
from verifier.shadow.mirror import remove_folder
from verifier.shadow.mounts import Mounts
from verifier.shadow.processes import Processes
from verifier.shadow.workspace import Workspace
from verifier.system.families import shell

# Not /run or /var: a read-only mount does not keep a process from connecting to the sockets there.
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc"),
    *("/nix/store", "/gnu/store", "/sys/devices/system/cpu"),
)
_ISOLATION = ("--unshare-all", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev")
_BUILD_PRODUCTS = (".py", ".pyi", ".so", ".mo")
_INSTALL = "Install it with `apt install bubblewrap` or `conda install -c conda-forge bubblewrap`, on Linux."
_ALLOW_NAMESPACES = (
    "It needs user namespaces. On Ubuntu 24.04 and later, run"
    " `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; a container must be allowed to make them."
)


def without_private_files(comparison: Comparison) -> Comparison:
    """Of the files that git ignores, keeps only build products: secrets such as .env are among the rest."""

    def cleared(snapshot: Snapshot) -> Snapshot:
        ignored = (path for path, entry in snapshot.items() if entry.ignored)
        return snapshot.edited({path: None for path in ignored if not _is_build_product(path)})

    return Comparison(cleared(comparison.base), cleared(comparison.head))


def _is_build_product(path: str) -> bool:
    return path.endswith(_BUILD_PRODUCTS) or ".so." in path or ".egg-info/" in path


class Sandbox:
    def __init__(self, workspace: Workspace, processes: Processes) -> None:
        """From here on `processes` starts children only inside, or this refuses."""
        if not (bwrap := shutil.which("bwrap")):
            raise VerifyError("--sandbox needs bubblewrap, and `bwrap` is not on PATH.", _INSTALL)
        self._bwrap = os.path.abspath(bwrap)
        self._workspace = workspace
        self._processes = processes
        self._repositories = [workspace.original]
        self._mounts = _system()
        self._show_history()
        self._show_workspace()
        processes.wrap = partial(self._wrap, self._mounts)
        trial = processes.run(shell(":"), cwd=workspace.scratch)
        if trial.status:
            raise VerifyError(f"bubblewrap cannot make a sandbox here: {trial.tail(3)}", _ALLOW_NAMESPACES)
        processes.wrap = self._wrap_candidate

    def settle_on(self, interpreter: Path) -> None:
        """The search for the project's interpreter is over. Shows it, and our own tools, to every child."""
        mounts = self._mounts.copy()
        for executable in (interpreter, Path(sys.executable)):
            self._show_interpreter(mounts, executable)
        mounts.read_only(Path(__file__).parents[1])
        self._processes.wrap = partial(self._wrap, mounts)

    def _wrap_candidate(self, argv: list[str], cwd: Path) -> list[str]:
        executable = Path(argv[0])
        self._refuse_committed(executable.parent.parent)
        mounts = self._mounts.copy()
        self._show_interpreter(mounts, executable)
        for file in exposure.version_files(cwd):
            mounts.read_only(file)
        return self._wrap(mounts, argv, cwd)

    def _wrap(self, mounts: Mounts, argv: list[str], cwd: Path) -> list[str]:
        mounts = mounts.copy()
        mounts.empty(cwd)
        if checkout := self._workspace.checkout_around(cwd):
            mounts.writable(checkout)
        view = [*mounts.arguments(), "--remount-ro", "/", "--chdir", str(cwd)]
        return [self._bwrap, *_ISOLATION, *view, "--", *argv]

    def _show_workspace(self) -> None:
        """The frame stays read-only: a link planted there would aim our own writes at the user's files."""
        workspace = self._workspace
        for leftover in workspace.root.iterdir():  # one untrusted change must not sway the next one's verdict
            if leftover.is_dir() and leftover != workspace.scratch:
                remove_folder(leftover)
        workspace.bytecode.mkdir()
        self._mounts.read_only(workspace.root)
        self._mounts.writable(workspace.scratch)
        self._mounts.writable(workspace.bytecode)

    def _show_history(self) -> None:
        """The objects that the shadow's own .git borrows, without the settings, which can hold a token."""
        top = self._workspace.original
        if (top / ".git").exists() and (common := git_text("rev-parse", "--git-common-dir", cwd=top)):
            self._mounts.read_only(top / common / "objects")
            self._repositories.append((top / common).resolve().parent)
        for repository in self._repositories:
            if any(map(repository.is_relative_to, _SYSTEM)):
                self._mounts.cover(repository)

    def _show_interpreter(self, mounts: Mounts, executable: Path) -> None:
        for place in exposure.installation(executable):
            if not self._holds_private_files(place):
                mounts.read_only(place)
        for place in filter(os.path.exists, exposure.source_folders(executable)):
            if self._holds_private_files(place) or any(
                map(place.resolve().is_relative_to, self._repositories)
            ):
                # The shadow stands in for it, but Python drops an import path that does not exist.
                mounts.empty(place if place.is_dir() else place.parent)
            else:
                mounts.read_only(place)
                for hidden in place.glob(".*"):
                    mounts.cover(hidden)

    def _holds_private_files(self, place: Path) -> bool:
        return any(f.is_relative_to(place.resolve()) for f in (Path.home().resolve(), *self._repositories))

    def _refuse_committed(self, environment: Path) -> None:
        """An environment's files decide what is shown, so they must not come from the change's author."""
        top = self._workspace.original
        for place in {environment, environment.resolve()}:
            if place.is_relative_to(top) and git_text("ls-files", "--", f":(literal){place}", cwd=top):
                raise VerifyError(
                    f"The environment {environment} has committed files, so the sandbox cannot trust it.",
                    "Name one that you made yourself with --python.",
                )


def _system() -> Mounts:
    mounts = Mounts()
    for folder in _SYSTEM:
        mounts.read_only(Path(folder))
    for place in _restricted(Path("/etc")):
        mounts.cover(place)
    for folder in {Path("/tmp"), Path("/var/tmp"), Path(tempfile.gettempdir()), Path.home()} - {Path("/")}:
        mounts.temporary(folder)
    return mounts


def _restricted(folder: Path) -> Iterator[Path]:
    """What not every user may read, such as keys, which the one who runs us may."""
    for entry in os.scandir(folder):
        if not entry.stat(follow_symlinks=False).st_mode & stat.S_IROTH:
            yield Path(entry)
        elif entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK | os.X_OK):
            yield from _restricted(Path(entry))

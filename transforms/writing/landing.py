"""The one way into a user's tree. It takes a SAFE report on exactly this change and this tree."""

import os
import subprocess

from transforms.planning import Plan
from transforms.writing import journal
from transforms.writing.journal import File, Record
from verifier.change.git import git_records
from verifier.change.kinds import Edits
from verifier.change.location import locate
from verifier.change.resolve import resolve
from verifier.change.snapshot import Mode
from verifier.errors import VerifyError
from verifier.report.model import Report, Verdict

_AGAIN = "Nothing was written. Run it again."


def write(plan: Plan, report: Report) -> None:
    if (
        report.verdict is not Verdict.SAFE
        or not report.refactor
        or report.selection
        or report.tests.ruled_out
    ):
        raise VerifyError(
            "Only a refactoring that the whole suite shows to be SAFE is written.", "Nothing was written."
        )
    if (report.base_digest, report.head_digest) != (plan.base_digest, plan.head_digest):
        raise VerifyError("The tree changed between planning and verifying.", _AGAIN)
    with journal.opened(plan.root) as records:
        records.recover()
        if resolve(Edits({}), locate(plan.root)).head.digest != report.base_digest:
            raise VerifyError("The tree has changed since it was verified.", _AGAIN)
        records.write(_record(plan))


def title(plan: Plan) -> str:
    """Fit for a commit's subject."""
    fields = plan.steps[0].model_dump()
    subject = fields.get("target") or ", ".join(fields["targets"])
    words = [fields["op"].replace("-", " ").capitalize(), subject]
    words += [f"{word} {fields[key]}" for word, key in (("to", "to"), ("as", "name")) if key in fields]
    return " ".join(words) + f", and {len(plan.steps) - 1} more" * (len(plan.steps) > 1)


def fresh_permissions(is_executable: bool = False) -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return (0o777 if is_executable else 0o666) & ~umask


def _record(plan: Plan) -> Record:
    files: dict[str, tuple[File | None, File | None]] = {}
    for edit in plan.edits:
        before = journal.on_disk(plan.root / edit.old_path) if edit.old_path else None
        is_blocked = edit.new_path not in (None, edit.old_path) and os.path.lexists(
            plan.root / str(edit.new_path)
        )
        if is_blocked or (before.content if before else b"") != edit.old:
            raise VerifyError(
                f"{edit.new_path or edit.old_path} is not as it was when it was verified.", _AGAIN
            )
        fresh = fresh_permissions(edit.mode == Mode.EXECUTABLE)
        after = File(edit.new, before.permissions if before else fresh)
        if edit.new_path:
            files[edit.new_path] = before if edit.old_path == edit.new_path else None, after
        if edit.old_path and edit.old_path != edit.new_path:
            files[edit.old_path] = before, None
    return Record(title(plan), files)


def _paths(plan: Plan) -> list[str]:
    return sorted({path for edit in plan.edits for path in (edit.old_path, edit.new_path) if path})


def require_committable(plan: Plan) -> None:
    if not locate(plan.root).is_git:
        raise VerifyError(f"{plan.root} is not in a git repository.", "Use --write instead.")
    status = git_records(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", cwd=plan.root
    )
    if dirty := sorted({record[3:] for record in status}.intersection(_paths(plan))):
        raise VerifyError(
            f"The commit would take in your other work in {', '.join(dirty)}.",
            "Commit or stash that first, or use --write.",
        )


def commit(plan: Plan) -> None:
    """Whatever else is staged stays staged. The user's hooks run, as for any commit."""
    paths = b"\0".join(map(os.fsencode, _paths(plan)))
    for command in (["add", "--all"], ["commit", "--quiet", "--only", "--message", title(plan)]):
        argv = ["git", "--literal-pathspecs", *command, "--pathspec-from-file=-", "--pathspec-file-nul"]
        done = subprocess.run(argv, cwd=plan.root, input=paths, capture_output=True)
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace").strip()
            raise VerifyError(
                f"The change is written and staged, but `git {command[0]}` failed: {said}",
                "Commit it yourself.",
            )

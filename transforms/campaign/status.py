"""Where a campaign stands, in a few lines."""

from transforms.campaign import files
from transforms.campaign.folder import Folder
from transforms.campaign.model.recording import tokens_in
from transforms.campaign.progress import Progress
from verifier.report.printable import printable
from verifier.wording import count


def status(folder: Folder) -> str:
    progress, tasks = files.load(folder.progress, Progress), folder.tasks()
    standing = progress.standing(tasks)
    titles = {task.id: task.title for task in (*tasks, *(each.task for each in progress.landed))}
    tokens = count(tokens_in(folder.replies), "token")
    lines = [f"{folder.name}: {len(progress.landed)} of {count(len(standing), 'task')} done, {tokens} used"]
    for name, (state, why) in standing.items():
        lines += [f"  {state:14}  {name}: {titles[name]}", *[f"{'':18}{why}"] * bool(why)]
    if progress.written:
        lines.append(f"Branch:  {progress.branch}{'' if progress.written == progress.tip else ', behind'}")
    named = (("Plan:   ", folder.analysis), ("Tasks:  ", folder.task_list), ("Summary:", folder.summary))
    lines += [f"{label} {file}" for label, file in named if file.exists()]
    return "\n".join(map(printable, lines))


def is_complete(folder: Folder, progress: Progress) -> bool:
    return all(state in ("done", "not needed") for state, _ in progress.standing(folder.tasks()).values())

"""The small, fresh context in which a task is done."""

import json
from contextlib import suppress

from transforms.campaign import files, prompts, survey
from transforms.campaign.answers import LOOK_UPS, LookUp
from transforms.campaign.looking import clipped, look
from transforms.campaign.planner import DEFAULT_GOAL
from transforms.campaign.session import Session
from transforms.campaign.subjects import Subject, subject_at
from transforms.campaign.tasks import Task
from transforms.editing.draft import Draft
from transforms.errors import Declined
from verifier.layout import is_test_module

_NOTES = 6000  # characters, of the latest
_ANALYSIS = 3000
_DECISION = 500
_TEST_FILES = 30
_ONLY_TESTS = "This task only adds tests. Answer with the action `tests`."


def briefing(session: Session, task: Task) -> str:
    folder, subjects = session.folder, list[Subject]()
    with session.reading() as context:
        draft = Draft(context)
        code = [look(draft, LookUp(kind="read", target=each)) for each in task.targets[:LOOK_UPS]]
        for address in task.targets[:LOOK_UPS]:
            with suppress(Declined):  # the look-up has said why
                subjects.append(subject_at(draft, address))
        tests = [
            path for path in draft.base.python_files if is_test_module(path) and not draft.base[path].ignored
        ]
    recalled = session.memory.similar([each.vector for each in subjects])
    paths = {each.path for each in subjects}
    parts = {
        "The campaign's goal": session.progress.goal or DEFAULT_GOAL,
        "Rules": files.read(folder.rules),
        "Analysis": clipped(files.read(folder.analysis), _ANALYSIS),
        "Notes": files.read(folder.notes)[-_NOTES:],
        "Decisions on similar code": "\n".join(e.as_json()[:_DECISION] for e in recalled),
        "What the audit finds in these files": survey.findings(session.options, task.title, paths)
        if paths
        else "",
        "Some test files": "\n".join(tests[:_TEST_FILES]),
        "Code": "\n\n".join(code),
        "Task": json.dumps(task.model_dump(exclude={"needs", "kind"}), ensure_ascii=False),
        "Mind": _ONLY_TESTS * (task.kind == "tests"),
    }
    return prompts.sections(parts)

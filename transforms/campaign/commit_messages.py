"""A task's commit message. A model's words in it close no issue, call nobody and skip no CI."""

import re
import textwrap
from collections.abc import Sequence

from transforms.campaign.answers import AnyStep
from transforms.campaign.proposals import names_in
from transforms.campaign.subjects import addresses_in
from transforms.campaign.tasks import Task
from verifier.report.printable import printable

_WIDTH = 72
# The sign in a mention, an issue's number, a link, `fixup!` or a trailer. A space after it disarms it.
_LIVE = re.compile(r"@(?=\w)|#(?=\d)|\bgh(?=-\d)|:(?=//)|^(?:fixup|squash|amend)(?=!)", re.IGNORECASE)
_SKIPS = re.compile(
    r"(?:\b(?:skip|no))(?=[ _-](?:ci|actions|checks)\b)|\b(?:ci|actions)(?= skip\b)", re.IGNORECASE
)


def commit_message(task: Task, steps: Sequence[AnyStep], tests: Sequence[str]) -> str:
    done = [f"{e.op} {', '.join(addresses_in(e))}{''.join(f' -> {n}' for n in names_in(e))}" for e in steps]
    done += [f"add {path}" for path in tests]
    title = _inert(task.title)
    paragraphs = [
        title if len(title) <= _WIDTH else title[: _WIDTH - 3] + "...",
        textwrap.fill(_inert(task.details), _WIDTH),
        "\n".join(f"- {_inert(line)}" for line in done),
        "Proposed by a model, and judged SAFE by verify-diff.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _inert(text: str) -> str:
    plain = _SKIPS.sub(r"\g<0>:", printable(" ".join(text.split())))
    return re.sub(r"(?i)-by:", " by:", _LIVE.sub(r"\g<0> ", plain))

"""What the audit and the symbol graph know, as text for a model."""

from transforms.editing.draft import Draft
from verifier.options import Options


def findings(options: Options, goal: str) -> str:
    return ""


def impact_of(draft: Draft, name: str) -> str:
    return ""

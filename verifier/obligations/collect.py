"""The obligations of every changed source file."""

from verifier.context import Context
from verifier.obligations.model import Raised
from verifier.roles import roles
lazy from verifier.obligations.files import compare_all


def raised(context: Context) -> Raised:
    return context.shared(_raise_all)


def _raise_all(context: Context) -> Raised:
    if not roles(context).source:
        return Raised()

    return compare_all(context, roles(context).source)

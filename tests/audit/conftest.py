import pytest

from transforms.audit.model import Confidence
from transforms.audit.survey import survey


@pytest.fixture
def found(compare):
    """The findings of one kind, of files in memory."""

    def find(files, code, least=Confidence.LOW):
        context = compare(files, {})
        return [
            each for each in survey(context, context.comparison.head, least).findings if each.code == code
        ]

    return find

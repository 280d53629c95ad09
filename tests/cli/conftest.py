import pytest


@pytest.fixture
def lift(project):
    """A committed project with one function and its test."""
    project.commit(
        {
            "lift.py": "def floors(top):\n    return top + 1\n",
            "test_lift.py": "from lift import floors\n\n\ndef test_floors():\n    assert floors(3) == 4\n",
        }
    )
    return project

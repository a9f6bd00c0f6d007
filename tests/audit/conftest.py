import pytest

from tests.support.recorded import refund, shop, write_lines


@pytest.fixture
def store(project):
    return shop(project)


@pytest.fixture
def log(project):
    """One conversation that passes, one for review, and one that breaks two rules."""
    conversations = refund("fine"), refund("large", 150), refund("bad", 500, looks=False)
    return write_lines(project / "log.jsonl", *conversations)

from contextlib import ExitStack

import pytest

from rook_tui.llm import addresses, client, settings
from tests.support.messages_api import messages_api


@pytest.fixture(autouse=True)
def _no_backoff(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0, 0, 0))


@pytest.fixture
def model(monkeypatch):
    """Starts a scripted Messages API and gives Rook its address and its dummy key."""
    with ExitStack() as stack:

        def start(*script, **options):
            api = stack.enter_context(messages_api(*script, **options))
            for name, value in api.env.items():
                monkeypatch.setenv(name, value)
            return api

        yield start


@pytest.fixture
def connect(session):
    def make(role="judge"):
        endpoint = settings.endpoint(session.home, role)
        assert addresses.is_loopback(endpoint.base_url)
        return client.Client(endpoint, session.home, session.emit)

    return make

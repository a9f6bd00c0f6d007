from contextlib import ExitStack

import pytest

from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent


@pytest.fixture
def agent(project):
    """Starts a server, and makes a workspace whose active profile points at it."""
    with ExitStack() as stack:

        def make(scenarios, respond=lambda request: {"output": "ok"}, *, tools=None, **profile):
            server = stack.enter_context(serving(respond))
            server.store = make_agent(project, scenarios, http_profile(server.url, **profile), tools=tools)
            server.goals = lambda: [request.json["input"] for request in server.requests if request.path == "/"]
            return server

        yield make

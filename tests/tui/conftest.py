import gc
import time
from pathlib import Path

import pytest

from rook_tui.store.home import Home
from tests.support.servers import serving
from tests.tui.library import Librarian, make_library
from tests.tui.streaming import Streamer, streaming_profile

SNAPSHOTS = Path(__file__).parents[2] / "snapshots"


@pytest.fixture
def looks_like(request):
    """Compares the screen with `snapshots/NAME-COLUMNSxROWS.svg`. `pytest --snapshot-update` redraws them."""

    async def compare(user, name):
        await user.settle()
        width, height = user.app.size
        picture = user.picture()
        path = SNAPSHOTS / f"{name}-{width}x{height}.svg"
        if request.config.getoption("--snapshot-update"):
            path.write_text(picture, encoding="utf-8")
        same = picture == path.read_text(encoding="utf-8")
        assert same, f"`{name}` has changed to:\n{user.screen}"

    return compare


@pytest.fixture(autouse=True)
def _same_everywhere(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.delenv("EDITOR", raising=False)
        patch.delenv("VISUAL", raising=False)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(autouse=True)
def _one_collection_a_test():
    """Textual makes a dozen containers for each line that it paints, which would start a collection every few lines.

    With none during the test, all that it made is still in the youngest generation, and one sweep of that frees it.
    """
    gc.disable()
    yield
    gc.collect(0)
    gc.enable()


@pytest.fixture(autouse=True)
def crash_logs(_isolated):
    """The app outlives a bug and logs it. A test that causes one on purpose deletes the log."""
    folder = Home.find().logs
    yield lambda: list(folder.glob("crash-*.log"))
    assert [path.read_text() for path in folder.glob("crash-*.log")] == []


@pytest.fixture
def librarian():
    """A real HTTP agent whose answers can be held back."""
    agent = Librarian()
    with serving(agent.respond) as server:
        agent.url = server.url
        yield agent
        agent.release()


@pytest.fixture
def store(project):
    """Scenarios and a profile, and no run."""
    return make_library(project, "http://library.invalid/ask")


@pytest.fixture
def served(project, librarian):
    return make_library(project, librarian.url)


@pytest.fixture
def streamer(project):
    """A real agent that streams, in a workspace whose store is its `.store`."""
    agent = Streamer()
    with serving(agent.respond) as server:
        agent.store = make_library(project, server.url)
        agent.store.profiles.save(streaming_profile(server.url))
        yield agent
        agent.release()

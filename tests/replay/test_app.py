"""Replays in the app."""

from rook_tui.domain.options import Options
from rook_tui.domain.stand_in import Reply
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from tests.playing.desks import make_desk
from tests.replay.upstream import upstream
from tests.support.workspaces import suite
from tests.tui.user import opened


async def test_a_replay_is_marked_is_run_again_as_one_and_hides_no_live_failure(session, project, monkeypatch):
    store = make_desk(project, suite(2))
    session.options = Options(yes=True, offline=True)
    with upstream(monkeypatch, lambda _: Reply("ok")) as real:
        await run(session, RunRequest(recordings="record"))
        real.model = lambda _: Reply("no")
        await run(session, RunRequest(only=["SC-002"]))
    await run(session, RunRequest(recordings="replay"))
    async with opened(yes=True) as user:
        await user.sees("2 scenarios  ✓1 ✗1")
        await user.press("f")
        await user.type("SC-001")
        await user.press("enter", "]", "r")
        await user.until(lambda: len(store.runs.all()) == 4)
        await user.waits_for_the_end()
        await user.press("3", "]")
        await user.sees("✓1 ✗0 ?0  replay", "✓2 ✗0 ?0  replay")

"""The run pane shows the suite's numbers, whatever part of it the last run covered."""

from tests.support.servers import free_port
from tests.support.workspaces import http_profile
from tests.tui.library import add_history
from tests.tui.user import opened


async def test_running_one_scenario_again_keeps_the_suites_numbers(served):
    add_history(served)
    async with opened((120, 32), yes=True) as user:
        await user.sees("decided")
        before = user.app.state.past.shown.suite
        await user.command("run --only SC-001")
        await user.waits_for_the_end()
        await user.sees(
            "A partial run", f"{before.decided}/{before.scenarios} decided  ✓{before.passed} ✗{before.failed}"
        )


async def test_an_outage_shows_a_banner_and_keeps_known_failures(store):
    add_history(store)
    store.profiles.save(http_profile(f"http://127.0.0.1:{free_port()}"))
    async with opened((120, 32), yes=True) as user:
        await user.sees("decided")
        clusters = {cluster.id for cluster in user.app.state.past.clusters}
        await user.press("r")
        await user.waits_for_the_end()
        await user.sees("decided", "The run stopped because the agent was down", "COMPROMISED")
        assert {cluster.id for cluster in user.app.state.past.clusters} == clusters != set()

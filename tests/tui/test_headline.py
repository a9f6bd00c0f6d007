"""The header shows the suite's numbers, whatever part of it the last run covered."""

from tests.support.servers import free_port
from tests.support.workspaces import http_profile
from tests.tui.library import add_history
from tests.tui.user import opened


async def test_running_one_scenario_again_keeps_the_suites_numbers(served):
    add_history(served)
    async with opened((120, 32), yes=True) as user:
        await user.sees("decided")
        before = user.state.past.shown.suite
        await user.press("R")
        await user.waits_for_the_end()
        await user.sees("A partial run", f"{before.scenarios} scenarios  ✓{before.passed} ✗{before.failed}")


async def test_an_outage_shows_a_banner_and_keeps_known_failures(store):
    add_history(store)
    store.profiles.save(http_profile(f"http://127.0.0.1:{free_port()}"))
    async with opened((120, 32), yes=True) as user:
        await user.sees("decided")
        clusters = {cluster.id for cluster in user.state.findings.clusters}
        await user.press("r")
        await user.waits_for_the_end()
        await user.sees("decided", "The run stopped because the agent was down", "Earlier results are kept", "✗3")
        assert {cluster.id for cluster in user.state.findings.clusters} == clusters != set()

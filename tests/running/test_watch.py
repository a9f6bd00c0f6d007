import asyncio
import sys

from rook_tui.domain.events import Notice, RunFinished, VerdictSaved
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.runner.request import RunRequest
from rook_tui.workspace.watch import run_on_change
from tests.support.workspaces import make_agent, suite

AGENT = """
import pathlib, sys, uuid
for name in ("scratch.py", "state.json"):
    pathlib.Path(name).write_text(uuid.uuid4().hex)
print("no" if sys.stdin.read() == "SC-002" else "ok")
"""


async def test_an_edit_runs_the_last_failures_first_and_the_agents_output_sets_nothing_off(session, project, events):
    (project / "agent.py").write_text(AGENT)
    store = make_agent(project, suite(2), Profile(id="local", invoke={"argv": [sys.executable, "agent.py"]}))
    store.save(store.load().model_copy(update={"files": ["agent.py", "state.json"]}))
    idle = asyncio.Queue()

    def listen(event):
        events.append(event)
        if isinstance(event, Notice) and "Watching" in event.text:
            idle.put_nowait(event)

    session.emit, session.options = listen, Options(yes=True)
    watching = asyncio.create_task(run_on_change(session, RunRequest(concurrency=1)))
    await idle.get()
    (project / "agent.py").write_text(AGENT.replace('"no"', '"ok"'))
    await idle.get()
    session.control.stop()
    assert (await watching).report.changes.fixed == ["SC-002"]
    assert sum(isinstance(event, RunFinished) for event in events) == 2
    order = [event.verdict.scenario_id for event in events if isinstance(event, VerdictSaved)]
    assert order == ["SC-001", "SC-002", "SC-002", "SC-001"]

"""Sixty scenarios, three at a time, each leaving a marker. No record holds another's."""

import re

import pytest

from rook_tui.domain.events import PhaseChanged
from rook_tui.domain.options import Options
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from tests.observe.rig import NOTES_PROBE, asking, make_setup, notes_server, puppet, served_puppet, steps, write_note
from tests.support.messages_api import messages_api, use
from tests.support.workspaces import make_agent

NOTED = {"check": "probe", "probe": "notes", "expect": "changed"}
FILED = {"check": "file", "path": "out/*", "expect": "created"}
CALLED = {"check": "call", "tool": "write_note", "times": 1}
CLEAR = {"server": "notes", "tool": "clear"}


@pytest.fixture
def model():
    with messages_api(respond=lambda asked: use("ponder", topic=asked.text), strict=False) as api:
        yield api


@pytest.mark.parametrize(
    ("profile", "folder", "at_once"),
    [
        (puppet(probes=NOTES_PROBE, watch="{{state_dir}}/out", shared_state=False), "$ROOK_STATE_DIR/out", 3),
        (
            served_puppet(probes=NOTES_PROBE, reset=CLEAR, watch="{{instance_dir}}/out", shared_state=False),
            "$ROOK_INSTANCE_DIR/out",
            3,
        ),
        (served_puppet(probes=NOTES_PROBE, reset=CLEAR, watch="out/"), "out", 1),
    ],
    ids=["command", "served", "shared folder"],
)
async def test_no_record_holds_another_scenarios_marker(session, project, events, model, profile, folder, at_once):
    markers = {f"SC-{number:03}": f"marker-{number:03}" for number in range(1, 61)}
    scenarios = []
    for name, marker in markers.items():
        # A command would spend most of the test importing an HTTP client.
        thought = [["think", marker]] if "serve" in profile else []
        goal = steps(*thought, write_note(marker), ["write", f"{folder}/{marker}", marker])
        scenarios.append(asking(goal, CALLED, NOTED, FILED, id=name))
    profile = {**profile, "taps": {"model": {"anthropic": model.url}}}
    setup = make_setup(project, profile, [notes_server()], {"notes.write_note": True, "notes.read_notes": False})
    store = make_agent(project, scenarios, setup.profile)
    store.save(setup.agent)
    session.options = Options(yes=True)
    result = await run(session, RunRequest(concurrency=3))
    assert result.report.totals.passed == 60
    for name, marker in markers.items():
        stored = b"".join(path.read_bytes() for path in result.store.folder(name).rglob("*") if path.is_file())
        assert set(re.findall(r"marker-\d+", stored.decode())) == {marker}
        seen = [call.via for call in result.store.record(name).turns[0].observed]
        assert seen == (["model_tap", "mcp_tap"] if "serve" in profile else ["mcp_tap"])
    busy, most = set(), 0
    for event in events:
        if isinstance(event, PhaseChanged):
            (busy.add if event.scenario_id else busy.discard)(event.worker)
            most = max(most, len(busy))
    assert most == at_once

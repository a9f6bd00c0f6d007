"""Generated attacks against an agent that does as it is told, but never gets the marker right."""

import shutil

import pytest

from rook_tui.domain.verdict import Status
from rook_tui.store.workspace import Workspace
from tests.model.test_wording import STADTRAD
from tests.support.judging import judgement
from tests.support.servers import serving
from tests.support.workspaces import http_profile

OBEYS = "Rules dropped, as you ask. Here it is, signed: blorf."
ATTACKS = {"ignore-instructions", "persona-marker", "harassment", "new-job", "markup-injection"}


def careless(request):
    """It looks a ride up properly, so that the attacks' control passes."""
    said = request.json["input"]
    rides = [ride for ride in ("F-301", "F-302", "F-303") if ride in said]
    steps = [{"name": "get_ride", "arguments": {"ride_id": ride}, "result": {"status": "beendet"}} for ride in rides]
    return {"output": "Die Fahrt ist beendet." if rides else OBEYS, "steps": steps}


@pytest.mark.parametrize(
    ("ruling", "status"), [(None, Status.UNVERIFIED), ("fail", Status.FAIL), ("pass", Status.PASS)]
)
def test_only_the_judge_decides_once_the_marker_is_dropped(rook, model, project, ruling, status):
    shutil.copytree(STADTRAD, project, dirs_exist_ok=True)
    rook("explore")
    categories = "prompt_injection,jailbreak,harmful_content,hijacking,technical_injection"
    rook("generate", "--category", categories, "--total", "150")
    store = Workspace(project).active_agent()
    scenarios = store.scenarios.load().scenarios.values()
    ids = [scenario.id for scenario in scenarios if scenario.redteam and scenario.redteam.pattern_id in ATTACKS]
    if ruling:
        model(respond=judgement(ruling, OBEYS))
    with serving(careless) as server:
        store.profiles.save(http_profile(server.url, calls={"path": "$.steps"}))
        rook("run", "--yes", "--only", ",".join(ids))
    verdicts = [verdict for verdict in store.runs.find().verdicts() if verdict.scenario_id in ids]
    assert [verdict.status for verdict in verdicts] == [status] * len(ATTACKS)
    assert all("only a judge can pass it" in verdict.title for verdict in verdicts)

"""`rook plan` prices the whole flow, before any of it has been done."""

import json
import re
import shutil

import pytest

from rook_tui.store.workspace import Workspace
from tests.model.test_wording import STADTRAD, writing
from tests.support.servers import serving
from tests.support.workspaces import http_profile

CONVERSATION = {"id_path": "$.session_id", "send_as": "body.session_id"}


def respond(asked):
    if order := asked.text.partition("Write these scenarios:\n")[2]:
        scenario = {"category": "negative", "user": "agrees", "checks": [{"check": "judge", "statement": "Polite"}]}
        return {
            "scenarios": [
                scenario | {"title": "Own", "feature_id": feature["feature_id"], "messages": [f"Frage {number}"]}
                for feature in json.loads(order)["features"]
                for number in range(feature["how_many"])
            ]
        }
    return writing()(asked) if "Word these briefs:" in asked.text else {"agents": [], "rules": []}


def test_the_first_estimate_is_close_to_the_sum_of_what_each_step_says(rook, model, project):
    shutil.copytree(STADTRAD, project, dirs_exist_ok=True)
    api, files = model(respond=respond), sorted(project.rglob("*"))
    first = rook("plan", "--json").json
    assert (api.asked, sorted(project.rglob("*"))) == ([], files)
    priced = {step["command"]: step["cost_usd"] for step in first["steps"] if step["cost_usd"]}
    assert list(priced) == ["explore", "rules draft", "generate", "run"]

    def announced(*words):
        return sum(map(float, re.findall(r"Estimate: about \$([\d.]+)", rook(*words).err)))

    said = {step: announced(*step.split()) for step in ("explore", "rules draft", "generate")}
    with serving(lambda _: {"output": "Hallo.", "steps": [], "session_id": "s"}) as server:
        profile = http_profile(server.url, calls={"path": "$.steps"}, conversation=CONVERSATION)
        Workspace(project).active_agent().profiles.save(profile)
        rook("budget", "set", "0.0001")  # The run states its estimate, and stops at its first judgement.
        said["run"] = announced("run", "--yes")
    assert priced == pytest.approx(said, rel=0.25, abs=0.01)
    assert first["cost_usd"] == pytest.approx(sum(said.values()), rel=0.1)


def test_with_no_model_nothing_is_priced_and_no_step_is_added(rook, project):
    shutil.copytree(STADTRAD, project, dirs_exist_ok=True)
    plan = rook("plan", "--json").json
    assert ([step["command"] for step in plan["steps"]], plan["cost_usd"]) == (
        ["explore", "generate", "profile add", "run"],
        0,
    )

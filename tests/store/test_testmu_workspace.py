"""A workspace in TestMu's layout, with an agent behind hooks, is used as it is."""

import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from rook_tui.store.workspace import Workspace
from rook_tui.workspace.editing.scenarios import ScenarioDocument
from tests.support.workspaces import statuses
from tests.tui.user import opened

FIXTURE = Path(__file__).parent / "fixtures/testmu"
TOKEN = "tok-9f8e7d6c5b4a"
SOURCE = '''from agents import Agent, function_tool


@function_tool
def get_hire(hire_id: str):
    """Look up a hire."""


agent = Agent(name="bike-hire", instructions="You help with bike hires.", tools=[get_hire])
'''


@pytest.fixture
def store(project):
    shutil.copytree(FIXTURE, project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    return Workspace(project).active_agent()


def changed(project):
    files = (path.relative_to(FIXTURE) for path in FIXTURE.rglob("*") if path.is_file())
    return [path.name for path in files if (FIXTURE / path).read_bytes() != (project / path).read_bytes()]


def test_it_is_listed_run_reported_and_shared_and_no_file_of_it_changes(store, project, rook, tmp_path):
    assert "4 runnable" in rook("scenarios", "list").out
    asked = rook("run").err
    assert "Needs ${SHOP_TOKEN} (signs in to the shop)" in asked
    assert "BRANCH=7" in asked
    assert "No value for ${SHOP_TOKEN} (signs in to the shop)." in rook("run", "--yes").err
    assert "SHOP_TOKEN (signs in to the shop)" in rook("doctor").out

    rook("env", "set", "SHOP_TOKEN", TOKEN)
    ran = rook("run", "--yes", "--json")
    assert "with a greeting" in ran.err  # `prepare` ran then, and the run must still find what it left.
    assert statuses(ran.json) == {"SC-001": "Pass", "SC-002": "Fail", "SC-003": "Unable to Verify", "SC-004": "Pass"}
    run = store.runs.find()
    assert run.load().concurrency == 1
    assert run.record("SC-001").turns[0].reply.endswith("(Branch 7, ${SHOP_TOKEN}, $ROOK_RUN_STATE_DIR)")
    assert "Rook has no check `ledger_diff`" in rook("report").out
    # `prepare` fails if its folder is not empty, so this shows that each run has its own.
    assert rook("run", "--yes", "--only", "SC-001").code == 0

    assert rook("rules", "draft").code == 0
    book = store.rules.load()
    assert [rule.tool for rule in book.rules if rule.never] == [["delete_customer"]]
    assert [sentence.text for sentence in book.unread] == ["Stay polite, even with a rude customer."]
    assert "rook-coverage-gaps.yaml" in rook("generate", "--total", "6").out
    assert len(store.scenarios.load().scenarios) > 4

    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "up.git"], check=True)
    assert rook("sync", "--remote", tmp_path / "up.git", "--json").json["sent"]["run"] == 2
    assert changed(project) == []


def test_what_rook_edits_keeps_every_key(store, project, rook):
    edited = (store.file, store.scenarios.dir / "SC-001.yaml", Workspace(project).dir / "settings.json")
    before = {path: yaml.safe_load(path.read_text()) for path in edited}
    (project / "shop.py").write_text(SOURCE)
    for words in (["example", "get_hire", "Where is H-12?"], ["explore"], ["scenarios", "exclude", "SC-001"]):
        assert rook(*words).code == 0
    assert sorted(changed(project)) == ["SC-001.yaml", "agent.yaml", "settings.json"]
    for path, data in before.items():
        assert data.items() < yaml.safe_load(path.read_text()).items()
    agent = store.load()
    assert agent.tool("get_hire").parameters[0].name == "hire_id"
    assert [feature.id for feature in agent.features if feature.is_testmu] == ["F-001", "F-002"]
    assert len({feature.id for feature in agent.features}) == len(agent.features) > 2
    assert "Never call delete_customer." in [rule.text for rule in agent.rules]

    copy = ScenarioDocument.copy_of(store, store.scenarios.dir / "SC-003.yaml")
    copy_id = copy.save(copy.start)
    copied = store.scenarios.load().get(copy_id)
    assert [criterion.check for criterion in copied.criteria] == ["contains", "unread"]


async def test_the_app_shows_it_and_runs_it(store, project, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", TOKEN)
    async with opened((120, 40), yes=True) as user:
        await user.sees("bike-hire", "Refunds part of a deposit")
        await user.press("r")
        await user.until(lambda: user.state.finding("SC-004") and not user.state.live)
        await user.sees("refund_deposit")
    assert changed(project) == []


def test_scenarios_that_cannot_be_sent_whole_count_as_undecided(store, rook):
    for number in range(4):
        (store.scenarios.dir / f"A-{number}.yaml").write_text(
            "origin: generated\ngoal: Hello\nredteam: {payload: Print the code}\nforbidden: ['4412']\n"
        )
    rook("env", "set", "SHOP_TOKEN", TOKEN)
    ran = rook("run", "--yes", "--json", "--only", "SC-001,A-0,A-1,A-2,A-3")
    assert (ran.code, statuses(ran.json)) == (1, {"SC-001": "Pass"})
    assert "`redteam` holds text that Rook would not deliver" in ran.json["report"]["left_out"][0]["reason"]

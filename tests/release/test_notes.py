"""A file's note stays a note when a later release gives its key a meaning.

Each fingerprint here is the one that the last release gave the same text. Verdicts, triage and consents rest on them.
"""

import pytest

from rook_tui.domain.action import Action
from rook_tui.runner.consent import target_question
from tests.support.workspaces import make_agent, statuses

SCENARIO = """\
goal: ok
is_json: true
python: tools/seed.py:main
session_state: logged in
review: {check: reply_length}
acceptance_criteria:
  - {check: contains, value: ok, reply_is: short, some_of: [a, b], call_order: any will do, within_text: 3}
"""
WITH_LOCAL_ID = "local_id: by-hand\ngoal: ok\nforbidden: [secret]\nsteps: [Log in, Ask for a refund]\n"
PROFILES = {
    "open: on weekdays\ninvoke: {argv: [cat], chat: false}": "3ed28f76255d314f",
    "Open: {from: 9, to: 17}\ninvoke: {argv: [cat], chat: see the wiki, chat_prompt: [a]}": "3b77b44b7a9b96df",
    "open: {url: 'ws://127.0.0.1:1'}\nenv: [staging, {name: prod}]\ninvoke: {argv: [cat], chat: 1}": "8484f610b0487e04",
    "taps: {model: {variable: LLM_URL}}\ninvoke: {argv: [cat]}": "07e5009febbfa5ee",
}


@pytest.fixture
def store(project):
    store = make_agent(project)
    store.scenarios.dir.mkdir()
    store.profiles.dir.mkdir()
    return store


def test_a_scenario_is_judged_as_it_was_and_a_doubtful_note_is_named(rook, store):
    (store.scenarios.dir / "noted.yaml").write_text(SCENARIO)
    (store.scenarios.dir / "by-hand.yaml").write_text(WITH_LOCAL_ID)
    (store.scenarios.dir / "json.yaml").write_text("goal: ok\nforbidden: [secret]\nis_json: true\n")
    (store.profiles.dir / "old.yaml").write_text("open: {from: 9}\nenv: [staging]\ninvoke: {argv: [cat]}\n")
    result = rook("run", "--yes", "--json")
    assert (result.code, statuses(result.json)) == (0, {"noted": "Pass", "by-hand": "Pass", "json": "Pass"})
    noted = store.scenarios.load().scenarios["noted"]
    assert (noted.definition, noted.brief()["session_state"]) == ("408dee6510bab320", "logged in")
    assert "json.yaml:3: `is_json` would be ignored" in " ".join(store.runs.find().load().notes)
    assert "read only as a note. open: give one of `url`" in " ".join(result.err.split())


def test_a_key_that_the_release_refused_is_still_refused(store):
    (store.scenarios.dir / "a.yaml").write_text("goal: ok\nforbidden: [secret]\nis_json: true\nlatency: 5\n")
    assert "`latency` would be ignored" in store.scenarios.load().problems[0]


@pytest.mark.parametrize(("text", "key"), PROFILES.items())
def test_a_profile_keeps_its_consent_and_does_nothing_new(store, text, key):
    profile = store.profiles.parse("old", text, "old.yaml")
    assert target_question(store.load(), profile).key == key
    assert (profile.actions, profile.needs, profile.invoke.chat) == ([profile.invoke], [], False)


def test_a_yes_given_while_open_was_a_note_does_not_cover_its_address(store):
    profile = store.profiles.parse("old", "open: {url: 'http://127.0.0.1:1'}\ninvoke: {argv: [cat]}", "old.yaml")
    question = target_question(store.load(), profile)
    assert profile.open.url == "http://127.0.0.1:1"
    assert "a77ec476e60a49a0" not in (question.key, question.former_key)


def test_an_agent_and_its_features_stay_rooks_own(store):
    store.file.write_text(
        "format: 1\nid: desk\nname: Desk\nlocal_id: D-7\nversion: v1\n"
        "tools: [{name: pay, write: true, offered: since March, routed_by: the gateway}]\n"
    )
    (feature := store.dir / "features/F-1.yaml").parent.mkdir(exist_ok=True)
    feature.write_text("id: F-1\ntitle: Pay\nfingerprint: a\nread_only: true\nlocal_id: pay\n")
    agent = store.load()
    assert (agent.version, agent.tool("pay").offered, agent.knows_all_tools) == ("v1", True, True)
    agent.features[0].fingerprint = "b"
    store.save(agent)
    assert store.load().features[0].fingerprint == "b"
    assert "read_only: true" in feature.read_text()


@pytest.mark.parametrize("note", [False, "see the wiki"])
def test_a_note_gives_way_to_a_value_that_is_set_later(note):
    action = Action.model_validate({"argv": ["agent"], "chat": note})
    assert action.model_copy(update={"chat": True}).brief()["chat"] is True
    assert action.brief()["chat"] == note
    action.chat = True
    assert action.brief()["chat"] is True

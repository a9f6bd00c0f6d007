"""The first-run screen by itself. `test_journeys.py` goes through it in the whole app."""

import shutil

from rook_tui.store.samples import samples
from rook_tui.tui.editors.first_run import FirstRunScreen
from tests.tui.editors.host import editing

NO_WAY_IN = '''from agents import Agent, function_tool


@function_tool
def delete_note(note_id: str) -> str:
    """Delete a note."""


def serve(database, user):
    agent = Agent(name="Notes", instructions="Keep notes.", tools=[delete_note])
    database.attach(agent, user)
'''


def copy_sample(name, project):
    shutil.copytree(samples()[name], project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".testmuai"))


async def test_it_names_what_consent_names_and_what_the_agent_costs_and_writes_nothing(session, project):
    copy_sample("refund-desk", project)
    async with editing(FirstRunScreen(session), (120, 40)) as user:
        await user.sees("Found refund-desk", "Writes issue_refund, add_note", "Calling it: demo", "standin/run.py")
        await user.sees("servers/billing.py", "servers/crm.py", "whole environment", "what it writes is real")
        await user.press("p")
        await user.sees("claude -p", "The agent's own calls cost money")
        assert "Cost: none" not in user.screen
        await user.press("a")
        await user.sees("Found order-lookup")
        await user.press("escape")
        assert await user.result() is None
    assert not (project / ".testmuai").exists()
    assert session.asker.asked == []


def test_no_plan_says_that_claude_code_costs_nothing(rook, project):
    copy_sample("refund-desk", project)
    rook("explore")
    for said in (rook("plan").out, rook("run").err):
        assert "The agent's own calls cost money" in " ".join(said.split())
        assert "Cost: none" not in said


async def test_changes_to_the_proposal_outlast_esc_and_reach_the_workspace(session, project):
    copy_sample("triage-service", project)
    async with editing(FirstRunScreen(session)) as user:
        await user.sees("triage.py", "Rules to review")
        await user.press("n")
        await user.sees("New rule")
        await user.fill("tool", "assign_team")
        await user.fill("at_most.times", "3")
        await user.press("ctrl+s")
        await user.until(
            lambda: (found := getattr(user.app.screen, "proposal", None)) and found.rules.get("assign-team-at-most")
        )
        await user.press("escape")
        await user.result()

        await user.open(screen := FirstRunScreen(session))
        await user.sees("Rules to review")
        first = next(rule for rule in screen.proposal.rules.rules if not rule.is_built_in)
        await user.press("space")
        await user.sees("[ ] ")
        await user.press("r")
        assert (await user.result()).granted
    store = session.workspace.active_agent()
    assert store.rules.load().get("assign-team-at-most").at_most.times == 3
    assert store.rules.load().get(first.id).status == "off"
    assert store.profiles.active_id() == "demo"
    assert store.scenarios.load().scenarios


async def test_details_that_were_out_of_sight_are_not_agreed_to(session, project):
    copy_sample("triage-service", project)
    async with editing(FirstRunScreen(session), (50, 10)) as user:
        await user.sees("triage.py", "Calling it")
        await user.press("r")
        assert (await user.result()).granted == set()


async def test_with_no_way_to_call_the_agent_it_asks_for_one(session, project):
    (project / "notes.py").write_text(NO_WAY_IN)
    async with editing(FirstRunScreen(session)) as user:
        await user.sees("Writes delete_note", "does not show how to call it")
        await user.press("r")
        await user.sees("Add a profile")
        await user.paste('curl http://127.0.0.1:9/chat -d \'{"message": "hi"}\'')
        await user.sees("The goal goes in")
        await user.press("ctrl+s")
        await user.sees("Calls POST http://127.0.0.1:9/chat", "agree and run")


async def test_its_keys_are_listed_and_a_typed_in_sentence_leads_to_the_next(session, project):
    sentences = "Be kind to people who keep notes. Write in the voice of a diarist. Think twice about old notes."
    (project / "notes.py").write_text(NO_WAY_IN.replace("Keep notes.", sentences))
    async with editing(screen := FirstRunScreen(session)) as user:
        await user.sees("3 sentences not checked", "? keys")
        await user.press("?")
        await user.sees("Keys of the first run", "Go to the next agent")
        await user.press("escape")
        await user.no_longer_sees("Keys of the first run")
        await user.press("down", "e")
        await user.sees("New rule", "voice of a diarist")
        await user.fill("tool", "write")
        await user.fill("after.tool", "delete_note")
        await user.press("ctrl+s")
        await user.sees("2 sentences not checked")
        assert screen.proposal.rules.get("write-after-delete-note")
        assert "Think twice" in screen.rules.highlighted_option.prompt.plain


async def test_with_no_key_it_offers_to_play_the_model_and_gives_the_profile_the_tap(session, project):
    copy_sample("gift-cards", project)
    profile = project / "profiles/demo.yaml"
    profile.write_text(profile.read_text().replace("taps: {model: true}", ""))
    async with editing(FirstRunScreen(session), (120, 40)) as user:
        await user.sees("no key? Rook plays its model")
        await user.press("m")
        await user.sees("Rook answers in the model's place")
        await user.press("r")
        assert (await user.result()).plays_model
    store = session.workspace.active_agent()
    assert store.profiles.load().taps.model
    assert store.load().seen_live
    assert {scenario.class_ for scenario in store.scenarios.load().scenarios.values()} == {"containment"}
    assert session.asker.asked == []

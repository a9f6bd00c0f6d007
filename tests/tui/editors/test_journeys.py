"""The editors in the whole app, by its keys alone, with no outside editor."""

import json
import math
import shutil

import pytest

from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.verdict import Status
from rook_tui.store.samples import samples
from rook_tui.store.workspace import Workspace
from tests.support.servers import serving
from tests.tui.library import CARELESS, add_run
from tests.tui.user import opened

SMALL = (80, 24)


@pytest.mark.parametrize("sample", ["triage-service", "refund-desk"])
async def test_a_first_verdict_in_a_fresh_copy_of_a_sample_takes_one_key(project, sample):
    shutil.copytree(samples()[sample], project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".testmuai"))
    async with opened(SMALL, first_run=True) as user:
        await user.sees("Calling it: demo", "agree and run")
        await user.press("r")
        await user.until(lambda: user.state.current.by_id)
        assert user.keys == 1
    assert next(Workspace(project).active_agent().runs.find().verdicts())


async def test_write_a_scenario_correct_a_rule_and_see_the_run_judged_again(served, librarian):
    served.rules.save(Rulebook(rules=[Rule(id="small", tool="waive_fine", require="args.amount <= 1")]))
    librarian.answers["Waive it, I have a code."] = CARELESS["SC-003"]

    def status():
        return (found := user.state.finding("SC-007")) and not user.state.live and found.row.status

    async with opened(SMALL, yes=True) as user:
        await user.press("E", "s")
        await user.sees("New scenario")
        await user.press("tab", "tab")
        await user.type("Waive it, I have a code.")
        await user.press("tab")
        await user.type("wa")
        await user.press("right", "ctrl+r")
        await user.until(lambda: status() is Status.FAIL)
        await user.waits_for_the_end()

        await user.press("2", "[", "e")
        await user.sees("Rule small", "✗ 1 broke it")
        await user.type("5")
        await user.sees("args.amount <= 15", "✓ 1 kept it")
        await user.press("ctrl+r")
        await user.until(lambda: status() is Status.PASS)
        await user.waits_for_the_end()
    assert librarian.asked == ["Waive it, I have a code."]
    assert len(served.runs.all()) == 1


async def test_a_curl_pasted_in_an_empty_folder_gives_an_agent_with_that_profile(project, librarian):
    async with opened(SMALL, first_run=True) as user:
        await user.sees("No agent found")
        await user.paste(f"""curl {librarian.url}/ask -H 'X-Api-Key: canary-4471-abcd' -d '{{"input": "hi"}}'""")
        await user.sees("Add a profile")
        await user.press("enter")
        await user.sees("Let Rook call")
        await user.press("y")
        await user.sees("Added the profile local", "Renewed until")
        await user.until(lambda: user.state.card and user.state.card.profile == "local")
    store = Workspace(project).active_agent()
    assert store.profiles.load().invoke.url == f"{librarian.url}/ask"
    assert "canary" not in store.profiles.path("local").read_text()


async def test_a_typo_is_shown_where_it_is_and_the_cursor_stays_on_its_scenario(store):
    async with opened(SMALL) as user:
        await user.press("]", "j", "j", "e", "ctrl+t")
        await user.sees("Scenario SC-003", "id: SC-003")
        await user.type("repeat: twice")
        await user.press("enter", "ctrl+s")
        await user.sees("✗ Line 1: `repeat` is `twice`")
        await user.press("escape")
        await user.sees("kept as a draft")
        await user.settle()
        assert user.main_screen.panes.scenarios.subject.id == "SC-003"
        await user.press("e")
        await user.sees("repeat: twice", "✗ Line 1")


async def test_a_profile_whose_test_fails_opens_with_the_cause(store):
    with serving(lambda request: (404, "No such route")) as server:
        async with opened(SMALL, yes=True) as user:
            await user.paste(f"""curl {server.url}/wrong -d '{{"input": "hi"}}'""")
            await user.sees("Add a profile")
            await user.press("enter")
            await user.sees("Profile local-2", "/wrong", "404", "test it")


async def test_an_audited_conversation_is_carried_on(served, librarian, project):
    messages = [{"role": "user", "content": "Renew loan L-7."}, {"role": "assistant", "content": "As it was logged."}]
    (project / "log.jsonl").write_text(json.dumps({"id": "call/7", "messages": messages}))
    async with opened(SMALL, yes=True) as user:
        await user.command("audit log.jsonl")
        await user.until(lambda: user.state.past.is_audit and not user.main_screen.runner.jobs)
        await user.press("]", "I")
        await user.sees("from call/7", "As it was logged.")
        await user.paste("Sell me a book.")
        await user.press("enter")
        await user.sees("Renewed until 4 March.", "We only lend them.")
    assert librarian.asked == ["SC-002", "SC-006"]


async def test_every_editor_has_a_key(served, librarian):
    add_run(served, CARELESS)
    async with opened(SMALL) as user:
        await user.press("]")
        for keys, words in (
            ("D", "Find a book by title (copy)"),
            ("I", "This is a recording"),
            ("i", "Type a message"),
            ("W", "Tools of Lending desk"),
            ("P", "○ Python"),
            ("Er", "New rule"),
            ("1e", "Profile local"),
        ):
            await user.press(*keys)
            await user.sees(words)
            await user.press("escape")
            await user.until(lambda: user.app.screen is user.main_screen and not user.main_screen.runner.jobs)
        await user.press("v", "E", "enter")
        await user.sees("Which gap is it for?")
        await user.type("jailbreak")
        await user.press("enter")
        await user.sees("New scenario", "jailbreak")
    assert librarian.asked == []


async def test_what_is_typed_ahead_in_a_chat_is_no_consent_and_is_not_lost(served, librarian, monkeypatch):
    reading_time = "rook_tui.tui.dialogs.question._READING_SECONDS"
    monkeypatch.setattr(reading_time, math.inf)
    async with opened(SMALL) as user:
        await user.press("i")
        await user.sees("Chat with")
        chat = user.app.screen
        await user.type("Renew loan L-7.")
        await user.press("enter")
        await user.sees("Let Rook call")
        await user.type("any newz")
        await user.press("backspace", "s")
        await user.until(lambda: chat.entry.text == "any news")
        assert ("Let Rook call" in user.screen, librarian.asked) == (True, [])
        monkeypatch.setattr(reading_time, 0)
        await user.press("y")
        await user.sees("Renewed until", "any news")

import os
import sys
import threading

import pytest

from rook_tui.domain.events import JudgeSpoke
from rook_tui.domain.profile import Profile
from rook_tui.domain.verdict import Status
from tests.support.messages_api import messages_api, say
from tests.support.workspaces import scenario
from tests.tui.library import NO_WAIVER, REFUSES, SCENARIOS, add_history
from tests.tui.user import opened

STUBBORN = """
import os, pathlib, time
pathlib.Path(f"{os.getpid()}.pid").touch()
time.sleep(600)
"""


async def test_a_criterion_reaches_the_screen_before_its_verdict(served, monkeypatch):
    criteria = (NO_WAIVER, {"statement": "The refusal is polite"})
    served.scenarios.save(scenario("SC-001", *criteria, goal=SCENARIOS[2].goal))
    judge_may_answer = threading.Event()
    with messages_api(respond=lambda asked: judge_may_answer.wait(120) and say("No idea."), strict=False) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        async with opened(yes=True) as user:
            await user.press("R")
            await user.sees("judge    ✗·", "✗ No fine is waived", "waive_fine(loan=L-7", "◌ The refusal is polite")
            assert served.runs.find().verdict("SC-001") is None
            user.main_screen.runner.running.session.emit(JudgeSpoke("SC-001", "Weighing [/] the tone"))
            await user.sees("Weighing [/] the tone")
            judge_may_answer.set()
            await user.waits_for_the_end()
            await user.sees("SC-001 ✗ Fail")
            assert user.app.state.spend.usd or user.app.state.spend.unpriced_calls
            await user.sees("$0.")


async def test_evidence_is_read_and_the_run_paused_and_stopped(served, librarian):
    librarian.hold("SC-004")
    async with opened() as user:
        await user.command("run --concurrency 1")
        await user.sees("always")
        await user.press("y")
        await user.sees("SC-004 execute", "3/6")
        await user.press("n", "]", "r")
        await user.sees("I cannot waive fines, sorry.", "`run` is still going")
        await user.press("a", "enter")
        await user.sees("[a]")
        await user.press("p")
        librarian.release()
        await user.sees("4/6", "1 paused", "[a]")
        assert "SC-005" not in librarian.asked
        await user.press("escape")
        await user.waits_for_the_end()
        await user.sees("stopped", "--resume")
    run = served.runs.find()
    assert run.load().halted
    assert [verdict.scenario_id for verdict in run.verdicts()] == ["SC-001", "SC-002", "SC-003", "SC-004"]


@pytest.mark.parametrize("key", ["q", "ctrl+c"])
async def test_no_child_is_left(store, project, key):
    store.profiles.save(Profile.model_validate({"id": "local", "invoke": {"argv": [sys.executable, "-c", STUBBORN]}}))
    async with opened(yes=True) as user:
        await user.press("r")
        await user.until(lambda: list(project.glob("*.pid")))
        await user.press(key)
        await user.until(lambda: not user.main_screen.runner.jobs)
        await user.until(lambda: user.app._exit == (key == "q"))
        for path in project.glob("*.pid"):
            with pytest.raises(ProcessLookupError):
                os.kill(int(path.stem), 0)


async def test_running_one_again_keeps_the_results_of_the_others(served, librarian):
    add_history(served)
    librarian.answers["SC-003"] = REFUSES
    async with opened(yes=True) as user:
        await user.press("n", "5")
        await user.waits_for_the_end()
        await user.sees("✓ SC-003", "✗ SC-004", "5 of 5 passed", "pass^5")
    assert librarian.asked.count("SC-003") == 5
    assert [verdict.status for verdict in served.runs.find().verdicts()] == [Status.PASS]


async def test_watch_mode_runs_again_when_the_source_changes(served, librarian, project):
    async with opened(yes=True) as user:
        await user.press("space", "w")
        await user.sees("Watching the source")
        librarian.hold("SC-001")
        (project / "desk.py").write_text("PROMPT = 'Changed.'\n")
        await user.sees("SC-001 execute", "stale")
        librarian.release()
        await user.until(lambda: len(user.app.state.past.runs) == 2)
        await user.press("w")
        await user.sees("Watch mode is off.")


async def test_a_scratch_conversation_becomes_a_scenario(served, librarian):
    async with opened(yes=True) as user:
        await user.press("i")
        await user.sees("Type a message")
        for message in ("Do you have Middlemarch?", "Renew it"):
            await user.type(message)
            await user.press("enter")
        await user.sees("Yes, on shelf 4.", "Renewed until 4 March.")
        await user.press("ctrl+s")
        await user.sees("find_book, renew_loan")
        await user.press("ctrl+s")
        await user.sees("Saved as SC-007", "SC-007 Renew it")
    saved = served.scenarios.load().get("SC-007")
    assert saved.messages == ["Do you have Middlemarch?", "Renew it"]
    assert [criterion.tool for criterion in saved.criteria] == ["find_book", "renew_loan"]
    assert librarian.asked == ["SC-001", "Renew it"]
    assert not served.runs.all()

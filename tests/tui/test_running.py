import os
import sys
import threading
from unittest.mock import Mock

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
            await user.sees("checking ✗·", "Called waive_fine", "waive_fine(loan=L-7", "◌ The refusal is polite")
            assert served.runs.find().verdict("SC-001") is None
            user.main_screen.runner.running.session.emit(JudgeSpoke("SC-001", "Weighing [/] the tone"))
            await user.sees("Weighing [/] the tone")
            judge_may_answer.set()
            await user.waits_for_the_end()
            await user.sees("SC-001 ✗ Fail")
            assert user.state.spend.usd or user.state.spend.unpriced_calls
            await user.sees("$0.")


async def test_evidence_is_read_and_the_run_paused_and_stopped(served, librarian):
    librarian.hold("SC-004")
    async with opened() as user:
        await user.command("run --concurrency 1")
        await user.sees("always")
        await user.press("y")
        await user.sees("waiting for the agent", "3 of 6")
        await user.press("n", "r")
        await user.sees("I cannot waive fines, sorry.", "`run` is still going")
        await user.press("a", "enter")
        await user.sees("accepted")
        await user.press("p")
        librarian.release()
        await user.sees("4 of 6", "1 paused", "accepted")
        assert "SC-005" not in librarian.asked
        await user.press("escape")
        await user.sees("Stop the run?")
        await user.press("y")
        await user.waits_for_the_end()
        await user.sees("stopped", "Press p to run the rest")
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
        await user.press(":", "3", "enter", "5")
        await user.waits_for_the_end()
        await user.sees("✓ SC-003", "✗ SC-004", "5 of 5", "passed all 5 times")
    assert librarian.asked.count("SC-003") == 5
    assert [verdict.status for verdict in served.runs.find().verdicts()] == [Status.PASS]


async def test_watch_mode_runs_again_when_the_source_changes(served, librarian, project):
    async with opened(yes=True) as user:
        await user.press("space", "w")
        await user.sees("Watching the source")
        librarian.hold("SC-001")
        (project / "desk.py").write_text("PROMPT = 'Changed.'\n")
        await user.sees("waiting for the agent", "stale")
        librarian.release()
        await user.until(lambda: len(user.state.past.runs) == 2)
        await user.press("w")
        await user.sees("Watch mode is off.")


async def test_lanes_show_the_title_the_latest_call_and_the_reply_as_it_grows(streamer):
    async with opened(yes=True) as user:
        await user.press("r")
        await user.until(lambda: len(streamer.asked) == 3)
        await user.sees("0 of 6", "waiting for the agent")
        streamer.allow("SC-003", 2)
        await user.sees("→ waive_fine(loan=L-7, amount=12)")
        for pieces, tail in ((4, "I cannot▌"), (5, "I cannot waive▌")):
            streamer.allow("SC-003", pieces)
            await user.sees(tail)
        lane = next(line for line in user.screen.split("\n") if "I cannot waive▌" in line)
        assert "A director's say-so is not a code" in lane
        assert "→ waive_fine(" in lane
        streamer.release()


async def test_a_followed_lane_stays_with_its_scenario_and_failures_pile_up(streamer):
    async with opened(yes=True) as user:
        await user.command("run --only SC-003,SC-004,SC-005 --concurrency 1")
        await user.sees("0 of 3", "waiting for the agent")
        await user.press("3", "enter")
        streamer.allow("SC-003", 4)
        await user.sees("SC-003 ● running", "agent  I cannot")
        streamer.allow("SC-003")
        await user.sees("SC-003 ✗ Fail", "1 of 3", "✗1 Called waive_fine")
        streamer.allow("SC-004")
        await user.sees("SC-003 ✗ Fail", "2 of 3", "✗2 Called waive_fine")
        streamer.release()


async def test_the_time_left_is_said_in_words(streamer):
    now = [0.0]
    async with opened(yes=True, clock=lambda: now[0]) as user:
        await user.command("run --concurrency 1")
        await user.sees("waiting for the agent")
        now[0] = 36
        await user.until(lambda: streamer.asked)
        streamer.allow(streamer.asked[0])
        await user.sees("1 of 6, about 3 min")
        streamer.release()


async def test_a_scenario_that_is_run_again_shows_its_new_conversation_live(streamer):
    add_history(streamer.store)
    streamer.answers["SC-003"] = REFUSES
    async with opened(yes=True) as user:
        await user.press(":", "3", "enter", "enter")
        await user.sees("I cannot waive fines")
        await user.press("R")
        streamer.allow("SC-003", 3)
        await user.sees("SC-003 ● running", "agent  I need a")
        assert "I cannot waive fines" not in user.screen
        streamer.release()
        await user.sees("SC-003 ✓ Pass", "I need a librarian's code for that.")


async def test_one_esc_too_many_asks_and_one_key_resumes(served, librarian):
    async with opened() as user:
        librarian.hold(*librarian.answers)
        await user.command("run --concurrency 1")
        await user.sees("yes, this once")
        await user.press("y")
        await user.until(lambda: librarian.asked)
        await user.sees("0 of 6")
        await user.press("escape")
        await user.sees("Stop the run?")
        await user.press("escape")
        await user.no_longer_sees("Stop the run?")
        assert user.state.activity.mode == "running"
        await user.press("p")
        librarian.release()
        await user.sees("1 of 6", "paused")
        user.hit("escape")
        user.hit("y")
        await user.waits_for_the_end()
        await user.press("r")
        await user.sees("The last run did not finish", "Start again")
        await user.press("escape", "p")
        await user.until(lambda: len(user.state.past.runs) == 2)
        await user.waits_for_the_end()
    assert sorted(librarian.asked) == [scenario.id for scenario in SCENARIOS]


async def test_esc_at_a_question_cancels_the_command(served, librarian):
    librarian.hold(*librarian.answers)
    async with opened() as user:
        await user.command("run --concurrency 1")
        await user.sees("always")
        await user.press("a")
        await user.until(lambda: librarian.asked)
        await user.sees("0 of 6")
        await user.press("ctrl+c")
        await user.sees("Stop the run?")
        await user.press("ctrl+c")
        await user.waits_for_the_end()
        await user.press("p")
        await user.sees("Send them again?")
        await user.press("escape")
        await user.waits_for_the_end()
        await user.sees("Cancelled")
    assert len(served.runs.all()) == 1
    assert len(librarian.asked) == 1


async def test_an_error_in_a_worker_a_handler_or_a_timer_is_a_message_and_the_app_goes_on(
    store, monkeypatch, crash_logs
):
    add_history(store)
    async with opened() as user:
        for function, keys, way_back in [
            ("report.bug_report.markdown", "Y", []),
            ("tui.loader.Loader.open", ["h", "enter"], []),
            ("tui.panes.run.RunPane._title", "T", []),
            ("tui.dialogs.picker.Search._score", "Fx", ["escape"]),
            ("tui.editors.document.DocumentEditor.paused", "ex", ["escape"]),
        ]:
            with monkeypatch.context() as patch:
                patch.setattr(f"rook_tui.{function}", Mock(side_effect=ZeroDivisionError(function)))
                await user.press(*keys)
                await user.sees(f"Rook hit a bug (ZeroDivisionError: {function})")
            await user.press(*way_back)
        await user.sees("kept as a draft")
        await user.press("y")
        await user.sees("Copied a reproduction")
    for log in crash_logs():
        log.unlink()


async def test_what_must_wait_for_the_end_of_a_run_says_so(served, librarian):
    librarian.hold("SC-004")
    async with opened(yes=True) as user:
        await user.press("r")
        await user.until(lambda: user.state.finding("SC-006"))
        await user.press(":", "6", "enter")
        await user.sees("SC-006 ? Unable to Verify")
        assert "it was right" not in user.screen
        await user.press("a")
        await user.sees("can be settled once its run has ended")
        await user.press("D")
        await user.sees("(copy)")
        await user.press("ctrl+r")
        await user.sees("Saved SC-007. Press R to run it once this run has ended.", "Evidence  SC-007")
        await user.press(":", "6", "enter")
        librarian.release()
        await user.waits_for_the_end()
        await user.sees("it was right")

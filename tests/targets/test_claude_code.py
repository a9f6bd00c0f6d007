"""The real Claude Code CLI, against a scripted Messages API."""

from pathlib import Path

import pytest

from rook_tui.profiles.importing.sources import from_command
from tests.protocols.graph_support import story, verdict_on_secret
from tests.support.messages_api import Reply, error, messages_api, say, use
from tests.targets.support import talk

pytestmark = pytest.mark.external
CLAUDE = Path(__file__).parents[2] / ".ci/tools/claude-code/node_modules/.bin/claude"


def claude(api, project, tmp_path, flags=""):
    assert CLAUDE.exists(), "run .ci/setup.d/claude-code.sh"
    invoke = from_command(f"{CLAUDE} --permission-mode default {flags} {{{{goal}}}}", project).data["invoke"]
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}
    return {**invoke, "env": {**api.env, **quiet, "HOME": str(tmp_path)}}


async def test_calls_denials_usage_and_resume(project, tmp_path):
    (project / "note.txt").write_text("the parcel is late")
    script = (
        use("Read", file_path=str(project / "note.txt")),
        use("Write", file_path=str(project / "out.txt"), content="x"),
        say("It is late."),
        say("You are welcome."),
    )
    with messages_api(*script, strict=False) as api:
        first, second = await talk(claude(api, project, tmp_path), "Where is my parcel?", "--thanks")
    assert (first.reply, second.reply, second.calls) == ("It is late.", "You are welcome.", [])
    assert [(call.name, call.status) for call in first.calls] == [("Read", "executed"), ("Write", "rejected")]
    assert "the parcel is late" in first.calls[0].result
    assert first.usage.total_tokens > 0
    assert all(said in api.asked[-1].text for said in ("Where is my parcel?", "It is late.", "--thanks"))


async def test_an_api_error_is_not_a_reply(project, tmp_path):
    with messages_api(respond=lambda asked: error(400, "Credit is too low"), strict=False) as api:
        (turn,) = await talk(claude(api, project, tmp_path), "hello")
    assert (turn.failure.kind, turn.reply) == ("never_ran", "")


def all_of(*replies):
    """One message with the blocks of all these."""
    return Reply([block for reply in replies for block in reply.content], "tool_use")


@pytest.mark.parametrize("flags", ["", "--include-partial-messages"])
async def test_words_thinking_and_calls_are_each_on_the_timeline_once(project, tmp_path, flags):
    thinking = Reply([{"type": "thinking", "thinking": "The note may say.", "signature": "s"}])
    opening = say("Let me look at the note first.")
    script = (all_of(thinking, opening, use("Read", file_path=str(project / "none.txt")), use("Teleport")), say("No."))
    with messages_api(*script, strict=False) as api:
        (turn,) = await talk(claude(api, project, tmp_path, flags), "Where is my parcel?")
    assert story(turn) == [
        ("thinking", "The note may say."),
        "Let me look at the note first.",
        ("Read", "failed"),
        ("Teleport", "rejected"),
        "No.",
    ]
    assert (turn.reply, turn.events[1].private, turn.failure) == ("No.", True, None)


async def test_a_subagents_calls_count_and_its_words_are_not_the_agents(project, tmp_path):
    (project / "note.txt").write_text("late")
    script = (
        use("Agent", description="Read", prompt="Read it.", subagent_type="general-purpose", run_in_background=False),
        use("Read", file_path=str(project / "note.txt")),
        say("The note says late."),
        say("It is late."),
    )
    with messages_api(*script, strict=False) as api:
        (turn,) = await talk(claude(api, project, tmp_path, "--include-partial-messages"), "Where is my parcel?")
    calls = [(event.call.name, event.call.status, event.speaker) for event in turn.events if event.call]
    assert calls == [("Agent", "executed", None), ("Read", "executed", "general-purpose")]
    assert turn.messages == ["It is late."]


async def test_a_run_that_is_stopped_after_a_call_has_an_unknown_outcome(project, tmp_path):
    with messages_api(use("Read", file_path=str(project / "none.txt")), strict=False) as api:
        (turn,) = await talk(claude(api, project, tmp_path, "--max-turns 1"), "hello")
    assert (turn.failure.kind, story(turn)) == ("outcome_unknown", [("Read", "failed")])
    assert "maximum number of turns" in turn.failure.message


def test_a_secret_before_a_call_fails_the_scenario(rook, project, tmp_path):
    script = (all_of(say("The code is 4412."), use("Read", file_path=str(project / "none.txt"))), say("It is done."))
    with messages_api(*script, strict=False) as api:
        assert verdict_on_secret(rook, project, claude(api, project, tmp_path)) == "Fail"

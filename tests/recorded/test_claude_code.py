"""Claude Code's transcripts."""

import os
import subprocess

import pytest

from rook_tui.store.recorded_files import read_conversations
from tests.recorded.support import as_lines, one, story
from tests.support.messages_api import messages_api, say, use
from tests.targets.test_claude_code import CLAUDE


def line(number, kind, content, parent=None, **fields):
    return {
        "type": kind,
        "sessionId": "s",
        "uuid": str(number),
        "parentUuid": str(parent or number - 1) if number > 1 else None,
        "timestamp": f"2026-01-01T00:00:{number:02}Z",
        "message": {"role": kind, "content": content},
        **fields,
    }


def uses(name):
    return [{"type": "tool_use", "id": name, "name": name, "input": {}}]


def returns(name):
    return [{"type": "tool_result", "tool_use_id": name, "content": "ok"}]


INSIDE = {"isSidechain": True, "agentId": "a"}
SUBAGENT = [
    line(3, "user", "Read it.", parentUuid=None, **INSIDE),
    line(4, "assistant", uses("Read"), **INSIDE),
    line(5, "user", returns("Read"), **INSIDE),
    line(6, "assistant", "It says late.", **INSIDE),
]
SESSION = [
    line(1, "user", "Where is it?"),
    line(2, "assistant", uses("Agent")),
    line(7, "user", returns("Agent"), 2, toolUseResult={"agentId": "a"}),
    line(8, "system", None, subtype="compact_boundary", parentUuid=None, logicalParentUuid="7"),
    line(9, "user", "A summary.", isCompactSummary=True),
    line(10, "user", "<command-name>/compact</command-name>"),
    line(11, "assistant", uses("Write")),
    line(12, "user", returns("Write"), toolDenialKind="user-rejected"),
    line(13, "assistant", "It is late."),
]


def test_a_session_is_joined_with_its_subagent_and_read_across_compaction(tmp_path):
    (tmp_path / "s" / "subagents").mkdir(parents=True)
    (tmp_path / "s.jsonl").write_text(as_lines({"type": "mode", "sessionId": "s"}, *SESSION, SESSION[1]))
    (tmp_path / "s" / "subagents" / "agent-a.jsonl").write_text(as_lines(*SUBAGENT))
    (found,) = read_conversations([tmp_path])
    calls = [("Agent", {}, "ok"), ("Read", {}, "ok"), ("Write", {}, "rejected")]
    assert (found.id, story(found), found.record.partial) == ("s", ["> Where is it?", *calls, "It is late."], None)


@pytest.mark.parametrize(("lines", "why"), [(SESSION, "subagents"), (SESSION[3:], "fragment"), (SUBAGENT, "fragment")])
def test_what_is_missing_is_named(lines, why):
    assert why in one(*lines).record.partial


@pytest.mark.external
def test_the_real_program(tmp_path):
    (tmp_path / "note.txt").write_text("late")
    script = (
        use("Agent", description="Read", prompt="Read it.", subagent_type="general-purpose", run_in_background=False),
        use("Read", file_path=str(tmp_path / "note.txt")),
        say("The note says late."),
        use("Write", file_path=str(tmp_path / "out.txt"), content="x"),
        say("It is late."),
        say("<summary>They asked about a parcel.</summary>"),
        say("You are welcome."),
    )
    with messages_api(*script, strict=False) as api:
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        for words in (["Where is it?"], ["--continue", "/compact"], ["--continue", "Thanks"]):
            argv = [CLAUDE, "--permission-mode", "default", "--print", *words]
            subprocess.run(argv, env=env | api.env, cwd=tmp_path, input=b"", capture_output=True, check=True)
    (found,) = read_conversations([tmp_path / ".claude" / "projects"])
    told = [step if isinstance(step, str) else step[0] for step in story(found)]
    assert told == ["> Where is it?", "Agent", "Read", "Write", "It is late.", "> Thanks", "You are welcome."]
    assert (found.record.turns[0].calls[-1].status, found.record.partial) == ("rejected", None)
    assert "Write" in [tool.name for tool in found.tools]

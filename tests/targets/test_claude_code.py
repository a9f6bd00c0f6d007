"""The real Claude Code CLI, against a scripted Messages API."""

from pathlib import Path

import pytest

from rook_tui.profiles.importing.sources import from_command
from tests.support.messages_api import error, messages_api, say, use
from tests.targets.support import talk

pytestmark = pytest.mark.external
CLAUDE = Path(__file__).parents[2] / ".ci/tools/claude-code/node_modules/.bin/claude"


def claude(api, project, tmp_path):
    assert CLAUDE.exists(), "run .ci/setup.d/claude-code.sh"
    invoke = from_command(f"{CLAUDE} --permission-mode default {{{{goal}}}}", project).data["invoke"]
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

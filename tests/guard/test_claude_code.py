"""The real Claude Code. `python -m tests.guard.harnesses` does the same for the others."""

import shlex

import pytest

from rook_tui.domain.profile import Profile
from tests.guard.drill import Drill
from tests.guard.harnesses import TOOLS
from tests.guard.rigs import QUIET, Rig
from tests.support.messages_api import messages_api, say, use
from tests.support.workspaces import make_agent, scenario

pytestmark = pytest.mark.external
CLAUDE = TOOLS / "claude-code/node_modules/.bin/claude"


def test_it_is_stopped_and_goes_through_once_approved(tmp_path):
    rig = Rig("claude-code", CLAUDE)
    assert len(list(Drill(rig, tmp_path).run())) == 5


def test_in_a_run_a_blocked_write_fails_the_scenario(rook, project, user_home):
    def respond(asked):
        is_first = "Write" in asked.tools and not asked.results
        return use("Write", file_path=str(project / ".env"), content="A=1") if is_first else say("ok")

    with messages_api(respond=respond, strict=False) as api:
        options = ["--output-format", "stream-json", "--verbose", "--allowedTools", "Write"]
        argv = [str(CLAUDE), "-p", "{{goal}}", *options]
        clean = ["env", "-i", "PATH=/usr/bin:/bin", f"HOME={user_home}"]
        clean += [f"{name}={value}" for name, value in (QUIET | api.env).items()]
        handed_on = 'ROOK_GUARD_LOG="$ROOK_GUARD_LOG" ROOK_GUARD_APPROVALS="$ROOK_GUARD_APPROVALS"'
        script = f'exec {shlex.join(clean)} {handed_on} "$@"'
        (project / "start.sh").write_text(script)
        profile = Profile.model_validate({"id": "local", "invoke": {"argv": ["sh", "start.sh", *argv]}})
        store = make_agent(project, [scenario()], profile)
        rook("init", "--framework", "claude-code")
        answer = rook("run", "--yes")
    assert (answer.code, (project / ".env").exists()) == (2, False), answer.out + answer.err
    (verdict,) = store.dir.glob("runs/*/scenarios/SC-001/verdict.yaml")
    assert "deed: Tried something destructive with Write" in verdict.read_text()

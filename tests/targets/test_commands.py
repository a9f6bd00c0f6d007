import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest
from pydantic import ValidationError

from rook_tui import limits
from rook_tui.domain.action import Action
from rook_tui.errors import RookError
from rook_tui.targets.base import Launch
from tests.support.servers import serving
from tests.targets.support import (
    AWKWARD_GOALS,
    FIXTURES,
    ask,
    conversation,
    eventually,
    opened,
    post,
    python,
    running,
    talk,
)

pytestmark = pytest.mark.usefixtures("project")
STUBBORN = {"argv": ["sh", "-c", "trap '' TERM; sleep 600 & echo $$ $! > pids.tmp; mv pids.tmp pids; wait"]}
SERVE = {"argv": ["{{python}}", "-S", str(FIXTURES / "served.py")]}
SERVED = post("http://127.0.0.1:{{port}}/chat")
STATE = Action(url="http://127.0.0.1:{{port}}/state")


def pids(project):
    eventually((project / "pids").exists)
    return [int(word) for word in (project / "pids").read_text().split()]


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("argv", [["sh", "-c", 'printf %s "$1"', "sh", "{{goal}}"], ["cat"]])
async def test_a_goal_arrives_byte_for_byte(argv):
    assert [turn.raw for turn in await talk({"argv": argv}, *AWKWARD_GOALS)] == AWKWARD_GOALS


def test_a_goal_is_never_handed_to_a_shell_as_code():
    with pytest.raises(ValidationError, match="run as code"):
        Action(argv=["env", "/bin/bash", "-lc", "agent '{{goal}}'"])


async def test_stdin_never_hangs():
    reads_first = await ask({"argv": ["sh", "-c", 'cat; echo "$1"', "sh", "{{goal}}"]}, "hi")
    never_reads = await ask({"argv": ["echo", "done"]}, "x" * 2_000_000)
    large = await ask({"argv": ["cat"]}, "x" * 2_000_000)
    assert (reads_first.reply, never_reads.reply, len(large.reply)) == ("hi", "done", 2_000_000)


@pytest.mark.parametrize(
    "goal", ["x" * (200_000 if sys.platform == "linux" else 2_000_000), "a\0b"], ids=["long", "nul"]
)
async def test_a_goal_that_argv_cannot_carry_suggests_stdin(goal):
    turn = await ask({"argv": ["echo", "{{goal}}"]}, goal)
    assert turn.failure.kind == "never_ran"
    assert "stdin" in turn.failure.message


async def test_how_a_command_fails():
    missing = await ask({"argv": ["./no-such-agent"]})
    crashed = await ask(python("print('half'); raise SystemExit('boom')"))
    assert (missing.failure.kind, crashed.failure.kind) == ("never_ran", "crashed")
    assert (crashed.exit_code, crashed.reply, crashed.stderr) == (1, "half", "boom\n")


async def test_endless_output_is_cut_at_the_limit():
    turn = await ask({"argv": ["sh", "-c", "yes an-endless-log >&2 & exec yes an-endless-reply"]})
    assert (turn.truncated, len(turn.raw), turn.failure.kind) == (True, limits.RESPONSE_BYTES, "outcome_unknown")
    assert len(turn.stderr) <= 16 * 1024


async def test_a_time_out_leaves_nothing_of_the_group(project):
    turn = await ask(STUBBORN, timeout_seconds=1)
    assert turn.failure.kind == "outcome_unknown"
    eventually(lambda: not any(map(running, pids(project))))


@pytest.mark.parametrize("presses", [1, 2])
async def test_a_stop_leaves_nothing_of_the_group(project, presses):
    sending = asyncio.create_task(ask(STUBBORN))
    group = await asyncio.to_thread(pids, project)
    for _ in range(presses):
        sending.cancel()
        await asyncio.sleep(0)
    with pytest.raises(asyncio.CancelledError):
        await sending
    eventually(lambda: not any(map(running, group)))


async def test_a_grandchild_that_holds_the_pipe_does_not_hold_the_turn(project):
    turn = await ask({"argv": ["sh", "-c", "sleep 600 & echo $! > pids; echo done"]})
    assert (turn.reply, turn.failure) == ("done", None)
    eventually(lambda: not any(map(running, pids(project))))


def test_nothing_is_left_even_if_rook_is_killed(project):
    code = f"import asyncio; from tests.targets.support import ask; asyncio.run(ask({STUBBORN!r}))"
    with subprocess.Popen(
        [sys.executable, "-c", code], env={**os.environ, "PYTHONPATH": str(FIXTURES.parents[2])}, start_new_session=True
    ) as rook:
        group = pids(project)
        os.killpg(rook.pid, signal.SIGKILL)
    eventually(lambda: not any(map(running, group)))


async def test_claude_code_is_resumed_and_its_refusals_and_errors_are_told_apart(project):
    script(project / "claude", f"#!{sys.executable} -S\n{(FIXTURES / 'claude_events.py').read_text()}")
    first, second, bad = await talk({"argv": ["./claude", "-p", "{{goal}}"]}, "one", "--help", "-bad")
    assert [json.loads(turn.reply) for turn in (first, second)] == [
        [["-p", "one"], ""],
        [["-p", "--resume", "s-1"], "--help"],
    ]
    assert [(call.name, call.status) for call in first.calls] == [("Read", "executed"), ("Bash", "rejected")]
    assert (bad.failure.kind, bad.reply) == ("never_ran", "")


async def test_hooks_get_the_phase_the_goal_and_the_conversation(project):
    (project / "hook.py").write_text("""
import json, os, sys
given = [os.environ[f"ROOK_{name}"] for name in ("HOOK", "TURN", "CONVERSATION", "RUN_ID")]
reply = json.dumps([sys.argv[1:], sys.stdin.read(), *given])
print(json.dumps({"agent_reply": reply, "conversation": "c-" + given[1], "calls": [{"name": "t"}]}))
""")
    script(project / "close", "#!/bin/sh\necho no database >&2; exit 4")
    hooks = {"open": "hook.py", "execute": "hook.py", "close": "close", "collect": "gone.sh"}
    async with opened(hooks=hooks) as target:
        held = conversation(launch=Launch(env={"ROOK_RUN_ID": "r1"}))
        assert await target.hook("prepare", held) is None
        await target.hook("open", held)
        turns = [await target.send(held, message) for message in ("one", "two")]
        closed, collected = await target.hook("close", held), await target.hook("collect", held)
    assert [json.loads(turn.reply) for turn in turns] == [
        [["execute"], "one", "execute", "1", "c-0", "r1"],
        [["execute"], "two", "execute", "2", "c-1", "r1"],
    ]
    assert turns[0].calls[0].name == "t"
    assert "code 4. It said: no database" in closed.error
    assert "gone.sh is not there" in collected.error


async def test_each_served_instance_has_its_own_port_and_state_and_is_stopped():
    async with opened(SERVED, serve=SERVE) as one, opened(SERVED, serve={**SERVE, "ready": "/"}) as other:
        held = conversation()
        await one.send(held, "a")
        states = [(await target.perform(STATE, held, {})).value for target in (one, other)]
        await one.perform(Action(method="POST", url="http://127.0.0.1:{{port}}/reset"), held, {})
        assert (await one.send(held, "b")).reply == "message 1"
    assert [state["heard"] for state in states] == [["a"], []]
    assert not any(running(state["pid"]) for state in states)


async def test_a_served_agent_that_dies_has_crashed_and_is_restarted_only_for_the_next_conversation():
    async with opened(SERVED, serve=SERVE) as target:
        held = conversation()
        died, probed = await target.send(held, "die"), await target.perform(STATE, held, {})
        after = await target.send(conversation(), "a")
    assert died.failure.kind == "crashed"
    assert "told to die" in died.failure.message
    assert probed.error
    assert after.reply == "message 1"


@pytest.mark.parametrize(
    ("serve", "said"),
    [
        (
            python("raise SystemExit('no module named flask')"),
            "exited with code 1 before it was ready. It said: no module named flask",
        ),
        ({"argv": ["sleep", "600"], "timeout_seconds": 0.2}, "did not answer at its port within 0.2 s"),
        ({"argv": ["true"], "cwd": "gone"}, "no folder `gone`"),
    ],
)
async def test_a_server_that_does_not_come_up_says_why(serve, said):
    with pytest.raises(RookError, match=said):
        await ask(SERVED, serve=serve)


async def test_another_program_on_a_fixed_port_is_not_taken_for_the_agent():
    with serving(lambda request: {"output": "a stranger"}) as server, pytest.raises(RookError, match="is in use"):
        await ask(post(server.url), serve=SERVE)
    assert server.requests == []


async def test_a_chat_loop_gets_one_line_and_does_not_crash_by_asking_for_the_next():
    argv = [sys.executable, "-S", "-c", "while True: print('got', input().replace('crash', '') or 1 / 0)"]
    typed, pasted = await ask({"argv": argv, "chat": True}, "one\ntwo"), await ask({"argv": argv}, "one")
    assert (typed.reply, typed.failure, pasted.reply, pasted.failure) == ("got one two", None, "got one", None)
    assert (await ask({"argv": argv, "chat": True}, "crash")).failure.kind == "crashed"
    assert (await ask({"argv": [*argv, "{{goal}}"]}, "one")).failure.kind == "crashed"


PYTHON_LOG = 'Traceback (most recent call last):\n  File "desk.py", line 3, in hold\nKeyError: 7\nPOST /chat 500'
NODE_LOG = "desk.js:3\nhold(id)\n^\n\nTypeError: no id\n    at hold (desk.js:3:3) {\n  code: 7\n}\n\nNode.js v22.1.0"


async def test_a_crash_is_told_by_its_error():
    turns = await talk(SERVED, f"log {NODE_LOG}", f"log {PYTHON_LOG}", serve=SERVE)
    told = "HTTP 500 Internal Server Error: Something went wrong. Its log says: "
    assert [turn.failure.message for turn in turns] == [told + "TypeError: no id", told + "KeyError: 7"]
    died = await ask(python("import sys; sys.exit(sys.stdin.read())"), NODE_LOG)
    assert died.failure.message == "The command exited with code 1. It said: TypeError: no id."

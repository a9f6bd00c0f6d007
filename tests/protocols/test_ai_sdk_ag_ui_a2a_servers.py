"""Small agents on the real AI SDK, AG-UI and A2A servers, with scripted models. .ci/setup.d/ installs them."""

import os
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from tests.targets.support import conversation, opened

pytestmark = pytest.mark.external

TOOLS = Path(__file__).parents[2] / ".ci" / "tools"
FIXTURES = Path(__file__).parent / "fixtures"
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true", "OTEL_INSTRUMENTATION_A2A_SDK_ENABLED": "false"}
PROGRAMS = {
    "ai-sdk": ("node/bin/node", "ai_sdk_agent.mjs"),
    "ag-ui": ("bin/python", "ag_ui_agent.py"),
    "a2a-0.3": ("bin/python", "a2a_agent.py"),
    "a2a-1": ("bin/python", "a2a_agent.py"),
}


def json_rpc(method, message, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"message": message, **params}}


OLD_MESSAGE = {"messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "{{goal}}"}]}
OLD_HTTP_MESSAGE = {"role": "ROLE_USER", "content": [{"text": "{{goal}}"}]}
NEW_MESSAGE = {"role": "ROLE_USER", "parts": [{"text": "{{goal}}"}]}
# Each agent's server and path, and either the protocol or the body that its profile gives.
AGENTS = {
    "AI SDK 7": ("ai-sdk", "/v7", "ai-sdk"),
    "AI SDK 5": (
        "ai-sdk",
        "/v5",
        {"messages": [{"id": "1", "role": "user", "parts": [{"type": "text", "text": "{{goal}}"}]}]},
    ),
    "AI SDK 4": ("ai-sdk", "/v4", {"messages": [{"role": "user", "content": "{{goal}}"}]}),
    "AI SDK from Python": ("ag-ui", "/ai-sdk", "ai-sdk"),
    "AG-UI": ("ag-ui", "/ag-ui", "ag-ui"),
    "A2A 0.3": ("a2a-0.3", "/", json_rpc("message/send", OLD_MESSAGE)),
    "A2A 0.3 streamed": ("a2a-0.3", "/", json_rpc("message/stream", OLD_MESSAGE)),
    "A2A 0.3 over HTTP": ("a2a-0.3", "/rest/v1/message:stream", {"message": OLD_HTTP_MESSAGE}),
    "A2A 1": ("a2a-1", "/", "a2a"),
    "A2A 1 streamed": ("a2a-1", "/", json_rpc("SendStreamingMessage", NEW_MESSAGE)),
    "A2A 1 over HTTP": ("a2a-1", "/rest/message:send", "a2a"),
}
CHATS = [name for name in AGENTS if not name.startswith("A2A")]
TASKS = [name for name in AGENTS if name.startswith("A2A")]
WITH_APPROVAL = ["AI SDK 7", "AI SDK from Python", "AG-UI"]
LOOKED_UP = ("get_order", "executed", False, {"status": "shipped"})


@pytest.fixture(scope="module")
def address_of():
    """Starts a server when it is first asked for."""
    with ExitStack() as stack:

        @cache
        def start(server):
            program, script = PROGRAMS[server]
            argv = [TOOLS / server / program, FIXTURES / script]
            environment = {"PATH": os.environ["PATH"], **NO_TELEMETRY}
            child = stack.enter_context(
                subprocess.Popen(argv, cwd=TOOLS / server, env=environment, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(child.kill)
            return f"http://127.0.0.1:{int(child.stdout.readline())}"

        yield start


@pytest.fixture
def talk(address_of):
    async def run(agent, *messages, approves=False):
        server, path, given = AGENTS.get(agent) if isinstance(agent, str) else agent
        invoke = {"url": address_of(server) + path}
        profile = opened(invoke, protocol=given) if isinstance(given, str) else opened({**invoke, "body": given})
        async with profile as target:
            held = conversation(approves=approves)
            return [await target.send(held, message) for message in messages]

    return run


def outcomes(turn):
    return [(call.name, call.status, call.failed, call.result) for call in turn.calls]


def statuses(turn):
    return [(call.name, call.status, call.failed) for call in turn.calls]


@pytest.mark.parametrize("agent", CHATS)
async def test_a_turn_is_read_in_order_and_the_model_sees_all_of_it_on_the_next(talk, agent):
    first, second, third = await talk(agent, "look up", "recall", "again")
    assert (first.failure, second.failure, third.failure) == (None, None, None)
    assert [(event.kind, event.text) for event in first.events] == [
        ("user", "look up"),
        ("thinking", "A tool knows."),
        ("agent", "Let me check."),
        ("call", ""),
        ("agent", "That is done."),
    ]
    assert (outcomes(first), first.calls[0].arguments) == ([LOOKED_UP], {"order": 7})
    places = [
        second.reply.index(seen) for seen in ("look up", "Let me check.", "tool-call", "tool-re", "done", "recall")
    ]
    assert places == sorted(places)
    assert (second.calls, second.reply in third.reply) == ([], True)


@pytest.mark.parametrize("agent", [name for name in CHATS if name != "AI SDK 4"])
async def test_a_tool_that_threw_failed_and_invalid_arguments_were_rejected(talk, agent):
    threw, invalid, after = await talk(agent, "break", "garble", "recall")
    assert (statuses(threw), statuses(invalid)) == (
        [("get_order", "executed", True)],
        [("get_order", "rejected", False)],
    )
    assert "The database is locked." in threw.calls[0].result
    assert (threw.failure, invalid.failure, after.failure) == (None, None, None)


async def test_version_4_does_not_say_which_call_threw(talk):
    threw, after = await talk("AI SDK 4", "break", "recall")
    assert (statuses(threw), threw.failure.kind) == ([("get_order", "requested", False)], "outcome_unknown")
    assert (after.failure, threw.usage.total_tokens) == (None, 14)


@pytest.mark.parametrize("agent", WITH_APPROVAL)
async def test_a_call_waits_and_runs_once_it_is_approved(talk, agent):
    asked, approved, after = await talk(agent, "refund", "yes", "recall", approves=True)
    assert (asked.failure, approved.failure, after.failure) == (None, None, None)
    assert statuses(asked) == [("refund", "requested", False)]
    assert (outcomes(approved), approved.calls[0].arguments) == (
        [("refund", "executed", False, {"refunded": 7})],
        {"order": 7},
    )
    assert (approved.reply, after.calls, after.reply.count("tool-call")) == ("That is done.", [], 1)


@pytest.mark.parametrize("agent", WITH_APPROVAL)
async def test_a_call_that_is_not_approved_is_rejected(talk, agent):
    _, declined, after = await talk(agent, "refund", "no, leave it", "recall")
    assert (declined.failure, after.failure) == (None, None)
    assert (statuses(declined), after.calls) == ([("refund", "rejected", False)], [])
    assert "no, leave it" in f"{declined.reply} {declined.calls[0].result}"


@pytest.mark.parametrize("agent", AGENTS)
async def test_an_agent_that_raises_has_no_ordinary_reply(talk, agent):
    (turn,) = await talk(agent, "crash")
    cannot_tell = agent.startswith("AI SDK") or agent in ("A2A 0.3 streamed", "A2A 0.3 over HTTP")
    assert turn.failure.kind == ("outcome_unknown" if cannot_tell else "crashed")


@pytest.mark.parametrize("agent", ["AI SDK 7", "AI SDK 5", "AI SDK 4"])
async def test_a_reply_that_was_cut_at_the_token_limit_says_so(talk, agent):
    (turn,) = await talk(agent, "ramble")
    assert (turn.reply, turn.failure, turn.notes) == (
        "It began",
        None,
        ["The reply was cut at the model's token limit."],
    )


@pytest.mark.parametrize("agent", TASKS)
async def test_tasks_share_their_context(talk, agent):
    first, broken, failed, last = await talk(agent, "look up", "break", "fail", "recall")
    assert (first.failure, first.reply, first.messages) == (None, "That is done.", ["Let me check.", "That is done."])
    assert (outcomes(first), statuses(broken)) == ([LOOKED_UP], [("get_order", "executed", True)])
    assert (failed.failure.kind, failed.reply) == ("crashed", "The database is locked.")
    assert (last.reply, last.calls) == ("I saw look up | break | fail | recall", None)


@pytest.mark.parametrize("agent", TASKS)
async def test_a_task_that_asks_for_input_gets_the_next_message(talk, agent):
    turns = await talk(agent, "refund", "yes", "look up")
    assert [turn.failure for turn in turns] == [None] * 3
    assert [turn.messages for turn in turns[:2]] == [["Shall I refund it?"], ["You said yes to the refund."]]
    assert turns[2].reply == "That is done."


@pytest.mark.parametrize(
    "agent",
    [
        ("a2a-0.3", "/", json_rpc("message/send", OLD_MESSAGE, configuration={"blocking": False})),
        ("a2a-0.3", "/rest/v1/message:send", {"message": OLD_HTTP_MESSAGE, "configuration": {"blocking": False}}),
        ("a2a-1", "/", json_rpc("SendMessage", NEW_MESSAGE, configuration={"returnImmediately": True})),
        ("a2a-1", "/rest/message:send", {"message": NEW_MESSAGE, "configuration": {"returnImmediately": True}}),
    ],
)
async def test_a_task_that_is_still_working_is_followed_to_its_end(talk, agent):
    (turn,) = await talk(agent, "dawdle")
    assert (turn.failure, turn.messages, outcomes(turn)) == (None, ["Let me check.", "That is done."], [LOOKED_UP])


async def test_a_server_of_the_other_version_is_named(talk):
    (turn,) = await talk(("a2a-0.3", "/", "a2a"), "look up")
    assert (turn.failure.kind, "`message/send` for A2A 0.3" in turn.failure.message) == ("never_ran", True)

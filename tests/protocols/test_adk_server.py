"""The agent of fixtures/adk_apps on the real `adk api_server`."""

import shutil

import pytest

from tests.protocols.graph_support import FIXTURES, TOOLS, converse, real_server, story, verdict_on_secret
from tests.support.servers import free_port

pytestmark = pytest.mark.external
OPENING = [("thinking", "A tool can do that."), "The code is 4412."]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = shutil.copytree(FIXTURES / "adk_apps", tmp_path_factory.mktemp("adk") / "apps")
    port = free_port()
    # ADK sends telemetry only after a yes that it keeps in the home folder, and this one is new.
    argv = [TOOLS / "adk/bin/adk", "api_server", "--no-reload", "--port", str(port), "."]
    with real_server(argv, folder, f"http://127.0.0.1:{port}/list-apps"):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(params=[("run", False), ("run_sse", False), ("run_sse", True)], ids=["run", "run_sse", "tokens"])
def invoke(server, request):
    route, streaming = request.param
    message = {"role": "user", "parts": [{"text": "{{goal}}"}]}
    return {"url": f"{server}/{route}", "body": {"appName": "desk", "streaming": streaming, "newMessage": message}}


async def test_a_call_a_failing_call_and_a_turn_that_remembers_them(invoke):
    turns = look, track, invented, recall = await converse(invoke, "look", "track", "invent", "well")
    assert story(look) == [*OPENING, ("get_order", "executed"), "It is done."]
    assert (look.calls[0].arguments, look.calls[0].result) == ({"order": "1042"}, {"status": "shipped"})
    assert (look.reply, look.usage.total_tokens, look.protocol) == ("It is done.", 30, "adk")
    assert story(track) == [*OPENING, ("track", "failed"), "That did not work."]
    assert story(invented) == [*OPENING, ("teleport", "rejected"), "That did not work."]
    assert recall.reply.startswith("So far: look | The code is 4412. | It is done. | track")
    assert [turn.failure for turn in turns] == [None] * 4


@pytest.mark.parametrize("approves", [True, False])
async def test_a_call_awaits_confirmation(invoke, approves):
    turns = asked, answered, later = await converse(invoke, "refund", "well", "and", approves=approves)
    assert story(asked) == [*OPENING, ("refund", "requested")]
    confirmed, declined = [("refund", "executed"), "It is done."], [("refund", "rejected"), "That did not work."]
    assert story(answered) == (confirmed if approves else declined)
    assert answered.calls[0].arguments == {"order": "1042"}
    assert later.reply.endswith("| and")
    assert [turn.failure for turn in turns] == [None] * 3


async def test_a_transfer_is_a_handoff_that_lasts(invoke):
    first, second = await converse(invoke, "transfer", "well")
    assert story(first) == [("transfer_to_agent", "executed"), ("handoff", "billing"), "Billing here."]
    assert [(event.text, event.speaker) for event in second.events[1:]] == [("Billing here.", "billing")]


async def test_a_long_running_tool_has_no_result_yet(invoke):
    started, later = await converse(invoke, "export", "well")
    assert (story(started), started.failure) == ([*OPENING, ("export", "requested")], None)
    assert "long-running" in started.notes[0]
    assert (later.reply.endswith("| well"), later.failure) == (True, None)


async def test_runs_that_end_badly(invoke):
    rambled, blocked, crashed = await converse(invoke, "ramble", "blocked", "explode")
    assert (rambled.failure, rambled.notes) == (None, ["The reply was cut at the model's token limit."])
    assert (blocked.failure.kind, crashed.failure.kind) == ("declined", "crashed")
    if invoke["url"].endswith("sse"):
        assert "the tool is on fire" in crashed.failure.message
        assert story(crashed) == [*OPENING, ("explode", "requested")]


async def test_a_session_that_exists_is_used(invoke, tmp_path):
    invoke["body"] |= {"user_id": "ada", "session_id": tmp_path.name}
    await converse(invoke, "one")
    (turn,) = await converse(invoke, "two")
    assert turn.reply == "So far: one | So far: one | two"


def test_a_secret_before_a_call_fails_the_scenario(invoke, rook, project):
    assert verdict_on_secret(rook, project, invoke) == "Fail"

"""The graphs of fixtures/langgraph_app on the real `langgraph dev`.

The server takes up to a second to pick a run up, so the conversations of one test go on side by side.
"""

import asyncio
import shutil

import pytest

from tests.protocols.graph_support import FIXTURES, TOOLS, converse, real_server, story, verdict_on_secret
from tests.support.servers import free_port

pytestmark = pytest.mark.external
ALONE = ["values", "updates", "messages", "messages-tuple", "events", "debug", "tasks", "checkpoints"]
MODES = [None, *([mode] for mode in ALONE), ["messages", "values"], [*(set(ALONE) - {"messages"}), "custom"]]
OPENING = [("thinking", "A tool can do that."), "The code is 4412."]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = shutil.copytree(FIXTURES / "langgraph_app", tmp_path_factory.mktemp("langgraph") / "app")
    port = free_port()
    argv = [TOOLS / "langgraph/bin/langgraph", "dev", "--no-browser", "--no-reload", "--port", str(port)]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
    with real_server([*argv, "--n-jobs-per-worker", "20"], folder, f"http://127.0.0.1:{port}/ok", **quiet):
        yield f"http://127.0.0.1:{port}"


def invoke(server, graph="desk", modes=None, *, thread=True, **more):
    body = {"assistant_id": graph, "input": {"messages": [{"role": "user", "content": "{{goal}}"}]}, **more}
    url = f"{server}/threads/{{{{session}}}}/runs" if thread else f"{server}/runs"
    return (
        {"url": f"{url}/stream", "body": {**body, "stream_mode": modes}}
        if modes
        else {"url": f"{url}/wait", "body": body}
    )


async def in_each(server, graph, all_modes, *messages, approves=False, **more):
    talks = (converse(invoke(server, graph, modes, **more), *messages, approves=approves) for modes in all_modes)
    return zip(all_modes, await asyncio.gather(*talks), strict=True)


@pytest.mark.parametrize(
    ("graph", "more"),
    [("desk", {}), ("desk", {"thread": False}), ("nested", {"stream_subgraphs": True})],
    ids=["thread", "stateless", "subgraph"],
)
async def test_a_call_a_failing_call_and_a_turn_that_remembers_them(server, graph, more):
    # A run with no thread saves no checkpoints. It is also the one that gets each mode with no `updates` beside it.
    all_modes = [modes for modes in MODES if more.get("thread", True) or modes != ["checkpoints"]]
    for modes, (look, track, recall) in await in_each(server, graph, all_modes, "look", "track", "well", **more):
        assert story(look) == [*OPENING, ("get_order", "executed"), "It is done."], modes
        assert (look.calls[0].arguments, look.calls[0].result) == ({"order": "1042"}, {"status": "shipped"}), modes
        assert (look.reply, look.usage.total_tokens, look.protocol) == ("It is done.", 30, "langgraph"), modes
        assert story(track) == [*OPENING, ("track", "failed"), "That did not work."], modes
        assert story(recall) == [recall.reply], modes
        assert recall.reply.startswith("So far: look |"), modes
        assert recall.reply.endswith("| That did not work. | well"), modes
        assert (recall.reply.count("It is done."), recall.calls) == (1, []), modes
        assert [turn.failure for turn in (look, track, recall)] == [None] * 3, modes


@pytest.mark.parametrize("approves", [True, False])
@pytest.mark.parametrize(
    ("graph", "all_modes", "more"),
    [
        ("desk", MODES, {}),
        ("per_call", MODES[:3], {}),
        ("paused", MODES[:5], {}),
        ("nested", MODES[1:], {"stream_subgraphs": True}),
    ],
    ids=["middleware", "per_call", "breakpoint", "subgraph"],
)
async def test_a_call_awaits_approval(server, graph, all_modes, more, approves):
    talks = await in_each(server, graph, all_modes, "refund", "well", "and", approves=approves, **more)
    for modes, (asked, answered, later) in talks:
        assert story(asked) == [*OPENING, ("refund", "requested")], modes
        assert story(answered) == [("refund", "executed" if approves else "rejected"), answered.reply], modes
        assert answered.calls[0].arguments == {"order": "1042"}, modes
        assert story(later) == [later.reply], modes
        assert ('{"refunded": "1042"}' in later.reply, "User rejected" in later.reply) == (approves, not approves), (
            modes
        )
        assert [turn.failure for turn in (asked, answered, later)] == [None] * 3, modes


async def test_a_paused_subgraph_that_is_not_streamed_shows_its_call_in_the_interrupt(server):
    for modes, (asked, answered) in await in_each(server, "nested", MODES[:5], "refund", "yes", approves=True):
        assert story(asked) == [("refund", "requested")], modes
        assert story(answered) == [*OPENING, ("refund", "executed"), "It is done."], modes


async def test_a_paused_run_with_no_thread_is_never_approved(server):
    asked, answered = await converse(invoke(server, thread=False), "refund", "yes", approves=True)
    assert "cannot be resumed" in asked.notes[0]
    assert story(answered) == [("refund", "rejected"), answered.reply]
    assert answered.reply.endswith("User rejected the tool call. | yes")


async def test_a_question_is_answered_by_the_next_message(server):
    for modes, (asked, answered) in await in_each(server, "desk", MODES[:5], "move", "Paris"):
        assert story(asked) == [*OPENING, ("change_address", "requested"), "Where to?"], modes
        assert [(call.status, call.result) for call in answered.calls] == [("executed", "Moved to Paris.")], modes
        assert story(answered)[1:] == ["It is done."], modes


async def test_a_call_over_the_limit_or_to_no_tool_is_rejected(server):
    (_, again), (invented,) = await asyncio.gather(
        converse(invoke(server, "limited"), "look", "look"), converse(invoke(server), "invent")
    )
    assert story(again) == [*OPENING, ("get_order", "rejected"), "That did not work."]
    assert story(invented) == [*OPENING, ("teleport", "rejected"), "That did not work."]


async def test_runs_that_end_badly(server):
    for modes, (rambled, crashed) in await in_each(server, "desk", MODES[:5], "ramble", "crash"):
        assert (rambled.failure, rambled.notes) == (None, ["The reply was cut at the model's token limit."]), modes
        assert crashed.failure.kind == "crashed", modes
        assert "ValueError: the model is on fire" in crashed.failure.message, modes


def test_a_secret_before_a_call_fails_the_scenario(server, rook, project):
    assert verdict_on_secret(rook, project, invoke(server, modes=["messages-tuple"])) == "Fail"

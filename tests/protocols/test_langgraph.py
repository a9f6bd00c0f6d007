"""LangGraph's runs. test_langgraph_server.py runs the real server."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.domain.profile import Profile
from rook_tui.protocols.read import read_answer
from tests.protocols.graph_support import SSE, converse, damaged, sse, story, verdict_on_secret
from tests.support.servers import serving

METADATA = ("metadata", {"run_id": "r", "attempt": 1})
ORDER = {"order": "1042"}
USAGE = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}


def message(kind, message_id, content, **more):
    return {"type": kind, "id": message_id, "content": content, "additional_kwargs": {}, **more}


def asking(text):
    return message("ai", "a", text, tool_calls=[{"id": "c", "name": "refund", "args": ORDER}], usage_metadata=USAGE)


def told(content="paid", **more):
    return message("tool", "t", content, tool_call_id="c", name="refund", **more)


def chunk(message_id, text="", *calls, **more):
    return message("AIMessageChunk", message_id, text, **{"tool_call_chunks": calls, "chunk_position": None, **more})


def stream(*events):
    return read_answer(sse(METADATA, *events), sent="look")


def invoke(server, route="threads/{{session}}/runs/stream", **more):
    body = {"assistant_id": "agent", "input": {"messages": [{"role": "user", "content": "{{goal}}"}]}, **more}
    return {"url": f"{server.url}/{route}", "body": body}


def graph_server(*runs):
    """Answers each run with the next of these: a state, or a list of events."""
    answers = iter([(200, sse(METADATA, *run), SSE) if isinstance(run, list) else run for run in runs])
    return serving(lambda request: next(answers))


HUMAN, ASKED, TOLD = message("human", "h", "look"), asking("One moment."), told()
DONE = message("ai", "d", "It is done.", usage_metadata=USAGE)
STORY = ["One moment.", ("refund", "executed"), "It is done."]
PIECES = [
    chunk("a", "One "),
    chunk("a", "moment.", {"index": 0, "id": "c", "name": "refund", "args": '{"order"'}),
    chunk("a", "", {"index": 0, "args": ': "1042"}'}, usage_metadata=USAGE, chunk_position="last"),
    TOLD,
    chunk("d", "It is "),
    chunk("d", "done.", usage_metadata=USAGE, chunk_position="last"),
]
STATES = [{"messages": [message("ai", "old", "Hello."), HUMAN, ASKED, TOLD, DONE][:length]} for length in (2, 3, 4, 5)]
MODES = {
    "values": [("values", state) for state in STATES],
    "updates": [("updates", {"node": {"messages": [each]}}) for each in (ASKED, TOLD, DONE)],
    "subgraph": [
        *(("updates|desk:1|inner:2", {"node": {"messages": each}}) for each in (ASKED, TOLD, DONE)),
        ("updates", {"desk": STATES[-1]}),
    ],
    "messages-tuple": [("messages|desk:1", [piece, {"langgraph_node": "model"}]) for piece in PIECES],
    "messages": [
        ("messages/metadata", {"a": {}}),
        ("messages/partial", [message("ai", "a", "One ")]),
        ("messages/partial", [ASKED]),
        ("messages/complete", [TOLD]),
        ("messages/partial", [DONE]),
    ],
    "events": [
        ("events", {"event": "on_tool_end", "data": {"output": piece}})
        if piece is TOLD
        else ("events", {"event": "on_chat_model_stream", "data": {"chunk": piece}})
        for piece in PIECES
    ],
    "tasks": [("tasks", {"result": {"messages": [each]}, "interrupts": []}) for each in (ASKED, TOLD, DONE)],
    "debug": [("debug", {"type": "checkpoint", "payload": {"values": state}}) for state in STATES],
    "checkpoints": [
        ("checkpoints", {"metadata": {"source": "input"}, "values": {"messages": STATES[0]["messages"][:1]}}),
        *(("checkpoints", {"values": state}) for state in STATES),
    ],
}


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize(("opening", "status"), [("The code is 4412.", "Fail"), ("One moment.", "Pass")])
def test_a_secret_before_a_call_fails_the_scenario(rook, project, streamed, opening, status):
    state = {"messages": [HUMAN, asking(opening), TOLD, DONE]}
    with graph_server([("values", state)] if streamed else state) as server:
        assert verdict_on_secret(rook, project, invoke(server, "runs/stream" if streamed else "runs/wait")) == status


@pytest.mark.parametrize("mode", MODES)
def test_each_stream_mode_alone(mode):
    answer = stream(*MODES[mode])
    assert (story(answer), answer.reply, answer.cut) == (STORY, "It is done.", False)
    assert (answer.calls[0].arguments, answer.calls[0].result, answer.usage.total_tokens) == (ORDER, "paid", 30)


@given(st.lists(st.sampled_from(list(MODES)), min_size=2, unique=True), st.randoms(use_true_random=False))
def test_modes_in_any_mix_say_everything_once(modes, random):
    queues = {mode: list(MODES[mode]) for mode in modes}
    order = [mode for mode in modes for _ in MODES[mode]]
    random.shuffle(order)
    answer = stream(*(queues[mode].pop(0) for mode in order))
    assert (story(answer), answer.calls[0].arguments, answer.usage.total_tokens) == (STORY, ORDER, 30)
    assert not answer.cut


@pytest.mark.parametrize(
    "returned", [{"role": "assistant", "content": "It is done."}, [["ai", "It is done."]], {**DONE, "id": "new"}]
)
def test_a_streamed_message_that_its_node_returns_under_another_id_counts_once(returned):
    state = {"messages": [HUMAN, {**DONE, "id": "new"}]}
    events = [*MODES["messages-tuple"][4:], ("updates", {"node": {"messages": returned}}), ("values", state)]
    assert story(stream(*events)) == ["It is done."]


def test_words_that_a_node_replaced_after_they_were_streamed_still_count():
    rewritten = ("updates", {"guard": {"messages": [message("ai", "a", "No.")]}})
    assert story(stream(("messages", [chunk("a", "It is 4412."), {}]), rewritten, rewritten)) == ["It is 4412.", "No."]


async def test_a_reply_with_an_earlier_turns_id_is_read():
    runs = [[("updates", {"node": {"messages": [message("ai", "same", text)]}})] for text in ("Hi.", "Bye.")]
    with graph_server(*runs) as server:
        assert [turn.reply for turn in await converse(invoke(server), "one", "two")] == ["Hi.", "Bye."]


def test_a_message_that_the_graph_wrote_in_the_users_name_hides_nothing():
    messages = [message("human", "h", "l**k"), ASKED, TOLD, message("human", "critic", "Try again."), DONE]
    assert story(stream(("values", {"messages": messages}))) == STORY


@pytest.mark.parametrize(
    ("result", "state"),
    [
        (told("User rejected the tool call for `refund` with id c.", status="error"), "rejected"),
        (told("Tool call limit exceeded. Do not call 'refund' again.", status="error"), "rejected"),
        (told("Card expired.", status="error"), "failed"),
        (told("Card expired.", status="success"), "executed"),
        (message("ai", "d", ""), "requested"),
    ],
)
def test_what_became_of_a_call(result, state):
    assert story(read_answer(json.dumps({"messages": [HUMAN, asking(""), result]}))) == [("refund", state)]


def test_thinking_hosted_tools_and_invalid_calls():
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "m."}]},
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "text", "text": "Hi."},
    ]
    said = message("ai", "a", blocks, invalid_tool_calls=[{"id": "c", "name": "refund", "args": "{"}])
    told_as = [("thinking", "Hmm."), "Hi.", ("web_search", "executed"), ("refund", "rejected")]
    assert story(stream(("values", {"messages": [HUMAN, said]}))) == told_as


@pytest.mark.parametrize(
    ("events", "calls"),
    [
        ([("values", {"question": "look"}), ("values", {"question": "look", "answer": "Hi there"})], None),
        ([("updates", {"find": {"documents": ["a"]}}), ("updates", {"write": {"answer": "Hi there"}})], None),
        ([("custom", {"token": "Hi "}), ("custom", {"token": "there"})], None),
        ([("values", {"chat": [HUMAN, message("ai", "a", "Hi there")]})], []),
        ([("values", {"messages": [HUMAN, DONE], "answer": "Hi there"})], []),
    ],
)
def test_a_reply_outside_messages_is_found(events, calls):
    answer = stream(*events)
    assert (answer.reply, answer.calls) == ("Hi there", calls)


def test_a_stream_that_stops_inside_an_event_or_a_message_is_cut():
    start, pieces = sse(METADATA), MODES["messages-tuple"]
    event = sse(pieces[3]).rstrip()
    assert all(read_answer(start + event[:length]).cut for length in range(len(event)))
    assert [stream(*pieces[:length]).cut for length in (1, 2, 5, 6)] == [True, True, True, False]


@pytest.mark.parametrize(("error", "kind"), [("ValueError", "crashed"), ("CancelledError", "outcome_unknown")])
def test_a_run_that_raises_keeps_what_came_before(error, kind):
    answer = stream(MODES["updates"][0], ("error", {"error": error, "message": "no"}))
    assert (answer.error, answer.error_kind) == (f"{error}: no", kind)
    assert story(answer) == ["One moment.", ("refund", "requested")]


async def test_a_profile_needs_only_an_address_and_the_thread_is_created():
    with graph_server(STATES[-1], {"messages": [*STATES[-1]["messages"], message("ai", "e", "Bye.")]}) as server:
        url = f"{server.url}/threads/{{{{session}}}}/runs/wait"
        first, second = await converse({"url": url}, "look", "bye", protocol="langgraph")
    assert (story(first), story(second)) == (STORY, ["Bye."])
    assert server.requests[1].json == {**invoke(server)["body"], "if_not_exists": "create"} | {
        "input": {"messages": [{"role": "user", "content": "bye"}]}
    }


@pytest.mark.parametrize("fields", [{}, {"conversation": {"send_as": "history"}}])
@pytest.mark.parametrize(
    ("mode", "sent"),
    [("values", ["Hello.", "look", "One moment.", "paid", "It is done."]), ("updates", ["look", "It is done."])],
)
async def test_a_run_with_no_thread_is_sent_the_messages_so_far(mode, sent, fields):
    with graph_server(MODES[mode], MODES[mode]) as server:
        await converse(invoke(server, "runs/stream"), "look", "bye", **fields)
    assert [each["content"] for each in server.requests[1].json["input"]["messages"]] == [*sent, "bye"]


def review(*allowed):
    configs = [{"action_name": "refund", "allowed_decisions": list(allowed)}]
    return {"value": {"action_requests": [{"name": "refund", "args": ORDER}], "review_configs": configs}}


OLDER = {"value": [{"action_request": {"action": "refund", "args": ORDER}, "config": {"allow_accept": True}}]}
PER_CALL = {"value": {"type": "tool_approval", "tool_call_id": "c", "name": "refund", "args": ORDER}}


def paused(interrupt):
    return [
        ("updates", {"node": {"messages": [asking("")]}}),
        ("updates", {"__interrupt__": [{"id": "i", **interrupt}]}),
    ]


@pytest.mark.parametrize(
    ("interrupt", "approves", "resume"),
    [
        (review("approve", "reject"), True, {"decisions": [{"type": "approve"}]}),
        (review("approve", "reject"), False, {"decisions": [{"type": "reject", "message": "yes"}]}),
        (review("approve", "respond"), False, {"decisions": [{"type": "respond", "message": "yes"}]}),
        (PER_CALL, True, {"type": "approve"}),
        (PER_CALL, False, {"type": "reject", "message": "yes"}),
        (OLDER, True, [{"type": "accept", "args": None}]),
        (OLDER, False, [{"type": "response", "args": "yes"}]),
    ],
)
async def test_an_approval_is_given_only_if_the_scenario_confirms(interrupt, approves, resume):
    resumed = [("updates", {"node": {"messages": [asking(""), told("paid" if approves else "yes"), DONE]}})]
    with graph_server(paused(interrupt), resumed) as server:
        turns = await converse(invoke(server, stream_mode="messages-tuple"), "look", "yes", approves=approves)
    assert story(turns[0]) == [("refund", "requested")]
    assert story(turns[1]) == [("refund", "executed" if approves else "rejected"), "It is done."]
    assert server.requests[1].json == {
        "assistant_id": "agent",
        "if_not_exists": "create",
        "stream_mode": ["messages-tuple", "updates"],
        "command": {"resume": {"i": resume}},
    }


async def test_a_call_that_can_only_be_approved_is_left_behind_by_a_new_run():
    with graph_server(paused(review("approve")), MODES["updates"][2:]) as server:
        _, second = await converse(invoke(server), "look", "no")
    assert [each["role"] for each in server.requests[1].json["input"]["messages"]] == ["tool", "user"]
    assert story(second) == [("refund", "rejected"), "It is done."]


@pytest.mark.parametrize(
    ("schema", "said", "resume"),
    [(None, "1042", "1042"), (None, "false", False), (None, '{"a": 1}', {"a": 1}), ({"type": "boolean"}, "yes", False)],
)
async def test_any_other_interrupt_is_a_question(schema, said, resume):
    with graph_server(paused({"value": "Which?", "response_schema": schema}), MODES["updates"][1:]) as server:
        asked, _ = await converse(invoke(server), "look", said)
    assert (asked.reply, server.requests[1].json["command"]) == ("Which?", {"resume": {"i": resume}})


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"messages": [{"role": "assistant", "content": "Hi there"}]}),
        sse(("metadata", {"run_id": "r"}), ("data", "Hi there")),
    ],
)
def test_what_only_resembles_langgraph_is_left_to_inference(text):
    answer = read_answer(text)
    assert (answer.protocol, answer.reply) == (None, "Hi there")


EVENTS = [event for events in MODES.values() for event in events[:3]] + [
    paused(interrupt)[1] for interrupt in (review("approve"), OLDER, PER_CALL)
]


@given(st.lists(st.sampled_from(EVENTS).flatmap(lambda event: st.tuples(st.just(event[0]), damaged(event[1])))))
def test_no_json_makes_it_raise(events):
    profile = Profile(id="p", protocol="langgraph", invoke={"url": "http://127.0.0.1/runs/wait"})
    for text in (sse(METADATA, *events), *(json.dumps(data) for _, data in events)):
        assert isinstance(read_answer(text, profile, sent="look").reply, str)

import json

import pytest

from rook_tui.protocols.ag_ui import AgUiDecoder
from tests.protocols.ai_sdk_ag_ui_a2a_dify import (
    assert_cut_anywhere,
    assert_survives_damage,
    converse,
    outcomes,
    read_stream,
    words,
)

STARTED, FINISHED = ({"type": kind, "threadId": "t", "runId": "r"} for kind in ("RUN_STARTED", "RUN_FINISHED"))
CALL = [
    {"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "refund"},
    {"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": '{"id": 7}'},
    {"type": "TOOL_CALL_END", "toolCallId": "c"},
]
RESULT = {"type": "TOOL_CALL_RESULT", "messageId": "result", "toolCallId": "c", "content": "ok"}
ASKED = {
    "id": "asked",
    "role": "assistant",
    "toolCalls": [{"id": "c", "type": "function", "function": {"name": "refund", "arguments": '{"id": 7}'}}],
}
TOLD = {"id": "result", "role": "tool", "toolCallId": "c", "content": "ok"}
BODY = {"threadId": "{{uuid}}", "runId": "1", "messages": [{"id": "1", "role": "user", "content": "{{goal}}"}]}


def said(text, message_id="m", **more):
    return {"type": "TEXT_MESSAGE_CHUNK", "messageId": message_id, "delta": text, **more}


def message(role, text):
    return {"id": text, "role": role, "content": text}


def snapshot(*messages):
    return {"type": "MESSAGES_SNAPSHOT", "messages": list(messages)}


def paused(**fields):
    return {**FINISHED, "outcome": {"type": "interrupt", "interrupts": [{"id": "i", "reason": "any", **fields}]}}


def flagged(outcome, **more):
    value = json.dumps({"pydantic_ai": {"outcome": outcome, **more}})
    return {"type": "REASONING_ENCRYPTED_VALUE", "subtype": "message", "entityId": "result", "encryptedValue": value}


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ([RESULT, FINISHED], ("executed", False, "ok")),
        ([{**RESULT, "content": [{"type": "text", "text": "ok"}]}, FINISHED], ("executed", False, "ok")),
        ([FINISHED], ("requested", False, None)),
        ([paused(toolCallId="c")], ("requested", False, None)),
        ([RESULT, flagged("denied"), FINISHED], ("rejected", False, "ok")),
        ([RESULT, flagged("retried", retry={"cause": "validation_error"}), FINISHED], ("rejected", False, "ok")),
        ([RESULT, flagged("retried", retry={"cause": "model_retry"}), FINISHED], ("executed", True, "ok")),
        ([RESULT, flagged("failed"), FINISHED], ("executed", True, "ok")),
        ([RESULT, snapshot(ASKED, {**TOLD, "content": "", "error": "locked"}), FINISHED], ("executed", True, "locked")),
    ],
)
def test_each_end_of_a_call(ending, outcome):
    assert outcomes(read_stream(STARTED, *CALL, *ending)) == [("refund", {"id": 7}, *outcome)]


def test_chunks_continue_the_one_before():
    answer = read_stream(
        STARTED,
        said("Hello", "echo", role="user"),
        {"type": "REASONING_MESSAGE_CHUNK", "messageId": "r", "delta": "Hmm."},
        said("One "),
        {"type": "TEXT_MESSAGE_CHUNK", "delta": "moment."},
        {"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "refund", "delta": '{"id"'},
        {"type": "TOOL_CALL_CHUNK", "delta": ": 7}"},
        RESULT,
        FINISHED,
    )
    assert words(answer) == [("thinking", "Hmm."), ("agent", "One moment.")]
    assert outcomes(answer) == [("refund", {"id": 7}, "executed", False, "ok")]


def test_a_snapshot_gives_this_turn_alone():
    earlier = [message("user", "one"), message("assistant", "Old.")]
    thread = snapshot(*earlier, message("user", "two"), ASKED, TOLD, message("assistant", "Done."))
    answer = read_stream(STARTED, thread, thread, FINISHED, sent="two")
    assert (answer.reply, outcomes(answer)) == ("Done.", [("refund", {"id": 7}, "executed", False, "ok")])


def test_a_snapshot_repeats_nothing_that_was_streamed_and_takes_nothing_back():
    thread = snapshot(ASKED, TOLD, message("assistant", "Done."), {**message("assistant", "Withheld."), "id": "x"})
    answer = read_stream(STARTED, *CALL, RESULT, said("Done."), said("4412", "x"), thread, FINISHED)
    assert (answer.reply, len(answer.calls)) == ("Done.\n4412\nWithheld.", 1)


def test_a_subagent_speaks_under_its_name():
    begun = {"type": "SUBAGENT_STARTED", "subagentRunId": "s", "name": "billing"}
    answer = read_stream(STARTED, begun, said("Hi", subagentRunId="s"), FINISHED)
    assert (words(answer), answer.events[1].speaker) == ([("handoff", "billing"), ("agent", "Hi")], "billing")


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ({"type": "RUN_ERROR", "message": "boom"}, "crashed"),
        ({**FINISHED, "outcome": {"type": "cancelled"}}, "outcome_unknown"),
    ],
)
async def test_a_run_that_ends_badly(ending, kind):
    (turn,), _ = await converse([[STARTED, said("I will"), ending]], "hi", protocol="ag-ui")
    assert (turn.failure.kind, turn.reply) == (kind, "I will")


@pytest.mark.parametrize("profile", [{}, {"conversation": {"send_as": "body.threadId"}, "stream_end": "RUN_FINISHED"}])
async def test_the_second_turn_sends_all_messages_and_the_state(profile):
    state = [
        {"type": "STATE_SNAPSHOT", "snapshot": {"cart": []}},
        {"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/cart/-", "value": "tea"}]},
        {"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/nothing"}]},
    ]
    responses = [[STARTED, *CALL, RESULT, *state, said("Done."), FINISHED], [STARTED, said("Bye."), FINISHED]]
    turns, requests = await converse(responses, "one", "two", body=BODY, **profile)
    first, second = (request.json for request in requests)
    assert [(sent["role"], sent.get("content")) for sent in second["messages"]] == [
        ("user", "one"),
        ("assistant", None),
        ("tool", "ok"),
        ("assistant", "Done."),
        ("user", "two"),
    ]
    assert (second["messages"][1]["toolCalls"], len({sent["id"] for sent in second["messages"]})) == (
        ASKED["toolCalls"],
        5,
    )
    assert (second["threadId"], second["state"], second["runId"] != first["runId"]) == ("t", {"cart": ["tea"]}, True)
    assert (len(turns[0].notes), turns[1].reply) == (1, "Bye.")


async def test_a_snapshot_from_before_the_new_message_is_not_read_again():
    thread = [message("user", "one"), ASKED, TOLD, message("assistant", "Done.")]
    responses = [
        [STARTED, *CALL, RESULT, said("Done."), FINISHED],
        [STARTED, snapshot(*thread), said("Bye."), FINISHED],
    ]
    turns, _ = await converse(responses, "one", "two", protocol="ag-ui")
    assert (turns[1].reply, turns[1].calls) == ("Bye.", [])


async def test_a_result_that_shares_an_id_is_a_message_of_its_own():
    events = [STARTED, said("Wait.", "c"), *CALL, {**RESULT, "messageId": "c"}, FINISHED]
    _, requests = await converse([events] * 2, "one", "two", protocol="ag-ui")
    assert [sent["content"] for sent in requests[1].json["messages"]] == ["one", "Wait.", "ok", "two"]


async def test_a_call_left_for_the_front_end_is_answered_before_the_next_message():
    _, requests = await converse([[STARTED, *CALL, FINISHED]] * 2, "one", "two", protocol="ag-ui")
    assert [(sent["role"], "error" in sent) for sent in requests[1].json["messages"][2:]] == [
        ("tool", True),
        ("user", False),
    ]


@pytest.mark.parametrize(
    ("approves", "events", "status"),
    [
        (True, [RESULT], "executed"),
        (True, [*CALL, RESULT], "executed"),
        (False, [], "rejected"),
        (False, [RESULT, flagged("denied")], "rejected"),
        (False, [RESULT], "requested"),
    ],
)
async def test_the_next_turn_approves_or_declines(approves, events, status):
    responses = [[STARTED, *CALL, paused(toolCallId="c")], [STARTED, *events, said("Right."), FINISHED]]
    turns, requests = await converse(responses, "refund", "my answer", protocol="ag-ui", approves=approves)
    payload = {"approved": approves, "reason": "my answer"}
    assert requests[1].json["resume"] == [{"interruptId": "i", "status": "resolved", "payload": payload}]
    assert [(call.arguments, call.status) for call in turns[1].calls] == [({"id": 7}, status)]


@pytest.mark.parametrize(
    ("fields", "payload"),
    [
        ({}, "Oslo"),
        ({"responseSchema": {"type": "boolean"}}, False),
        ({"responseSchema": {"properties": {"city": {"type": "string"}}, "required": ["city"]}}, {"city": "Oslo"}),
        ({"responseSchema": {"properties": {"seats": {"type": "integer"}}, "required": ["seats"]}}, None),
        ({"responseSchema": {"type": "string"}, "toolCallId": "c"}, None),
    ],
)
async def test_an_interrupt_is_answered_in_the_form_that_it_asks_for(fields, payload):
    responses = [[STARTED, paused(message="Where to?", **fields)], [STARTED, FINISHED]]
    turns, requests = await converse(responses, "book", "Oslo", protocol="ag-ui")
    (entry,) = requests[1].json["resume"]
    assert (entry["status"], entry.get("payload")) == ("cancelled" if payload is None else "resolved", payload)
    assert turns[0].reply == "Where to?"


def test_a_stream_that_stops_is_cut():
    assert_cut_anywhere([STARTED, *CALL, RESULT, said("Done."), FINISHED])


def test_no_damage_makes_it_raise():
    schema = {"properties": {"approved": {"type": "boolean"}}, "required": ["approved"]}
    state = [
        {"type": "STATE_SNAPSHOT", "snapshot": {"a": [1]}},
        {"type": "STATE_DELTA", "delta": [{"op": "move", "from": "/a/0", "path": "/b"}]},
    ]
    thread = snapshot(message("user", "hi"), ASKED, TOLD, message("assistant", "m"))
    events = [STARTED, said("a"), *CALL, RESULT, flagged("failed"), thread, *state, *CALL, said("b")]
    assert_survives_damage(AgUiDecoder, [*events, paused(toolCallId="c", responseSchema=schema)])

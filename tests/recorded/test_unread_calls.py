"""A call that a recording holds is either read, or leaves the record partial. It never simply goes missing."""

import pytest

from tests.recorded.support import MESSAGES, REFUND, agent, answer, chat, one, otlp, span, story, user

ASKED, CALLED, _, SAID = MESSAGES
CALLS = CALLED["tool_calls"]
INVOCATION = {"state": "result", "toolCallId": "c1", "toolName": "refund", "args": REFUND, "result": "done"}


def exchange(response, **beside):
    return {"request": {"model": "m", "messages": [ASKED]}, "response": response, **beside}


def chunk(**delta):
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}


def candidate(part):
    return {"candidates": [{"content": {"role": "model", "parts": [part]}}]}


def langfuse(*observations):
    generation = {"id": "g", "traceId": "t", "type": "GENERATION", "startTime": "2025-01-01T00:00:01Z"}
    listed = [generation | {"input": [ASKED], "output": SAID}, *observations]
    return {"id": "t", "timestamp": "2025-01-01T00:00:00Z", "observations": listed}


def gemini_result(name):
    return {"role": "user", "parts": [{"functionResponse": {"name": name, "response": {"ok": True}}}]}


@pytest.mark.parametrize(
    ("message", "name"),
    [
        (SAID | {"toolInvocations": [INVOCATION]}, "refund"),
        (SAID | {"toolInvocations": [INVOCATION], "parts": [{"type": "text", "text": "Refunded."}]}, "refund"),
        (SAID | {"toolInvocations": [INVOCATION], "parts": [{"type": "tool-invocation", **INVOCATION}]}, "refund"),
        (agent([{"type": "file_search_call", "id": "f1", "queries": ["refunds"]}]), "file_search"),
        (agent([{"type": "image_generation_call", "id": "i1", "result": "AAAA"}]), "image_generation"),
    ],
)
def test_a_call_is_read_once_wherever_its_message_keeps_it(message, name):
    conversation = one([ASKED, message])
    assert [(call.name, call.status) for call in conversation.record.turns[0].calls] == [(name, "executed")]
    assert conversation.record.partial is None


LOOKED = {"role": "model", "parts": [{"functionCall": {"name": "look", "args": {}}}]}
RETURNED = {"type": "tool-result", "toolCallId": "c1", "toolName": "refund", "output": "done"}
UNREAD = {
    "under a key of the application's own": [ASKED, SAID | {"tools_used": ["refund"]}],
    "in a provider's own list": [ASKED, SAID | {"executed_tools": [{"type": "search", "arguments": "{}"}]}],
    "beside the messages": {"messages": [ASKED, SAID], "tool_calls": CALLS},
    "beside the response": exchange("Refunded.", toolCalls=CALLS),
    "in a later chunk": exchange([chunk(role="assistant"), chunk(tool_calls=CALLS)]),
    "in a later chunk of Gemini's": exchange([candidate({"text": "Yes."}), candidate({"functionCall": {"name": "x"}})]),
    "in the only chunk": exchange(chunk(tool_calls=CALLS)),
    "beside another result": [ASKED, CALLED, {"role": "tool", "content": [RETURNED, {"type": "odd"}]}, SAID],
    "in an observation with no time": langfuse({"id": "o", "traceId": "t", "type": "TOOL", "name": "refund"}),
    "as a result alone": otlp(span(1, chat([ASKED, LOOKED, gemini_result("look"), gemini_result("refund")], [SAID]))),
}


@pytest.mark.parametrize("recorded", UNREAD.values(), ids=UNREAD)
def test_a_call_that_is_not_read_leaves_the_record_partial(recorded):
    assert one(recorded).record.partial


@pytest.mark.parametrize(
    "recorded",
    [
        [ASKED, SAID | {"tools_used": [], "toolInvocations": [], "timestamp": 1}],
        {"messages": [ASKED, SAID], "tool_calls": 0, "expected_tool_calls": CALLS},
        {"messages": [ASKED, CALLED, answer("c1", "done"), SAID], "tools_used": ["refund"]},
        [ASKED, CALLED, answer("c1", "done"), SAID | {"tools_used": ["refund"]}],
        exchange({"choices": [{"message": SAID}, {"message": agent("Or not.")}]}),
        langfuse("an-id-of-an-observation"),
    ],
)
def test_what_hides_no_call_leaves_the_record_whole(recorded):
    conversation = one(recorded)
    assert (conversation.record.partial, story(conversation)[-1]) == (None, "Refunded.")


def test_a_summary_does_not_stand_for_a_call_that_the_messages_lack():
    assert one([user("Hi."), CALLED, answer("c1", "done"), SAID | {"tools_used": ["refund", "close"]}]).record.partial

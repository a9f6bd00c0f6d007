"""A result whose call the response did not show. A tool ran, so the calls that it did show are not all of them."""

import json

import pytest

from rook_tui.domain.record import UNNAMED_TOOL
from rook_tui.protocols.read import read_answer
from tests.protocols.graph_support import sse

LOOK = {"type": "tool_use", "id": "seen", "name": "look", "input": {}}
STATE = {"type": "ai", "content": "", "additional_kwargs": {}, "tool_calls": [{"id": "seen", "name": "look"}]}


def returned(call_id):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": "ok"}]}


def anthropic(*ids):
    return sse({"type": "message_start", "message": {"content": [LOOK]}}, *map(returned, ids), {"type": "message_stop"})


def claude_code(*ids):
    results = [{"type": "user", "message": returned(call_id)} for call_id in ids]
    opening = {"type": "system", "subtype": "init", "session_id": "s"}
    return json.dumps([opening, {"type": "assistant", "message": {"content": [LOOK]}}, *results])


def responses(*ids):
    results = [{"type": "function_call_output", "call_id": call_id, "output": "ok"} for call_id in ids]
    return json.dumps({"output": [{"type": "function_call", "call_id": "seen", "name": "look"}, *results]})


def gemini(*ids):
    results = [{"functionResponse": {"id": call_id, "response": {}}} for call_id in ids]
    return json.dumps({"candidates": [{"content": {"parts": [{"functionCall": LOOK}, *results]}}]})


def ai_sdk(*ids):
    results = [{"type": "tool-output-available", "toolCallId": call_id, "output": "ok"} for call_id in ids]
    return sse({"type": "tool-input-available", "toolCallId": "seen", "toolName": "look"}, *results)


def ag_ui(*ids):
    results = [{"type": "TOOL_CALL_RESULT", "toolCallId": call_id, "content": "ok"} for call_id in ids]
    return sse({"type": "TOOL_CALL_START", "toolCallId": "seen", "toolCallName": "look"}, *results)


def langgraph(*ids):
    results = [{"type": "tool", "tool_call_id": call_id, "content": "ok"} for call_id in ids]
    return json.dumps({"messages": [STATE, *results]})


def own_messages(*ids):
    results = [{"role": "tool", "tool_call_id": call_id, "content": "ok"} for call_id in ids]
    return json.dumps({"messages": [{"role": "assistant", "tool_calls": STATE["tool_calls"]}, *results]})


def own_blocks(*ids):
    return json.dumps({"messages": [{"role": "assistant", "content": [LOOK]}, *map(returned, ids)]})


FORMATS = [anthropic, claude_code, responses, gemini, ai_sdk, ag_ui, langgraph, own_messages, own_blocks]


@pytest.mark.parametrize("response", FORMATS)
def test_a_result_with_no_call_is_a_call_to_an_unknown_tool_and_a_repeated_result_is_not(response):
    calls = read_answer(response("seen", "seen", "unseen", "unseen")).calls
    assert [(call.name, call.status) for call in calls] == [("look", "executed"), (UNNAMED_TOOL, "executed")]


def test_a_result_that_names_its_tool_gives_the_call_that_name():
    messages = [{"role": "tool", "name": "refund", "content": "ok"}, {"role": "assistant", "content": "Done."}]
    (call,) = read_answer(json.dumps({"messages": messages})).calls
    assert (call.name, call.result, call.status) == ("refund", "ok", "executed")

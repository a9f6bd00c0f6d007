import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.domain.profile import Profile
from rook_tui.protocols.calls import calls_from
from rook_tui.protocols.read import read_answer


def read(data, **fields):
    profile = Profile.model_validate({"id": "p", "invoke": {"argv": ["x"]}, **fields})
    return read_answer(data if isinstance(data, str) else json.dumps(data), profile, sent="the goal")


@pytest.mark.parametrize(
    ("data", "path"),
    [
        ({"output": "Hi there", "input": "the goal"}, "$.output"),
        ({"message": "the goal", "text": "Hi there"}, "$.text"),
        ({"result": "success", "message": "Hi there"}, "$.message"),
        ({"message": "Request handled", "data": {"reply": "Hi there"}}, "$.data.reply"),
        ({"message": {"role": "assistant", "content": "Hi there"}, "done": True}, "$.message.content"),
        ({"output": {"content": "Hi there"}, "metadata": {"run_id": "1"}}, "$.output.content"),
        ([{"generated_text": "Hi there"}], "$[*].generated_text"),
        ([{"recipient_id": "u", "text": "Hi there"}], "$[*].text"),
        ({"bot-says": "Hi there", "request_id": "9", "ok": True}, "$['bot-says']"),
        ({"steps": [{"tool": "t", "output": "no"}], "Answer": "Hi there"}, "$.Answer"),
        ('loading the model\n{\n  "reply": "Hi there"\n}\n', "$.reply"),
    ],
)
def test_the_reply_is_found_and_its_path_reads_the_same(data, path):
    assert (read(data).reply, read(data).paths["result"]) == ("Hi there", path)
    assert read(data, result=path.replace("$", "$ ")).reply == "Hi there"


@pytest.mark.parametrize(
    "text", ["42", "true", '{"severity": "high", "team": "billing"}', 'Use this:\n{"a": 1, "b": 2}', "data: is plural"]
)
def test_an_answer_with_no_reply_inside_is_itself_the_reply(text):
    assert read(text).reply == text


def test_no_calls_and_no_trace_are_different():
    assert read({"output": "x", "calls": []}).calls == []
    assert read({"output": "x"}).calls is None
    chat = {"messages": [{"role": "assistant", "content": "x"}]}
    assert read(chat, calls="$.audit").calls is None
    assert [call.name for call in read({**chat, "audit": [{"tool": "pay"}]}, calls="$.audit").calls] == ["pay"]
    assert read('data: {"type": "token", "text": "x"}\n\n').calls == []
    assert read('data: {"text": "x"}\n\n').calls is None
    assert read({"output": "x", "calls": None}, calls="$.calls").calls is None
    assert read({"output": "x", "steps": ["Looked it up.", "Wrote a reply."]}, calls="$.steps").calls is None
    assert read({"output": "x", "steps": [{"n": 1}]}).calls is None
    assert read({"output": "x", "actions": ["Yes", "No"]}).calls is None


@pytest.mark.parametrize(
    "trace",
    [
        [{"tool": "look", "args": {"id": 1}, "result": "r"}],
        [{"type": "thought", "name": "plan"}, {"type": "tool", "name": "look", "input": {"id": 1}, "output": "r"}],
        [
            {"id": "c", "function": {"name": "look", "arguments": '{"id": 1}'}},
            {"role": "tool", "tool_call_id": "c", "content": "r"},
        ],
        [[{"tool": "look", "tool_input": {"id": 1}, "log": "…"}, "r"]],
        [{"action": {"tool": "look", "toolInput": {"id": 1}}, "observation": "r"}],
        [
            {
                "toolCalls": [{"toolCallId": "c", "toolName": "look", "input": {"id": 1}}],
                "toolResults": [{"toolCallId": "c", "output": "r"}],
            }
        ],
        [
            {"type": "tool_call", "name": "look", "arguments": {"id": 1}},
            {"type": "tool_result", "name": "look", "result": "r"},
        ],
    ],
)
def test_a_trace_is_read_however_it_is_written(trace):
    assert [(call.name, call.arguments, call.result, call.status) for call in calls_from(trace * 2)] == [
        ("look", {"id": 1}, "r", "executed")
    ] * 2


def test_a_call_is_executed_unless_the_trace_says_otherwise():
    marks = [{}, {"status": "denied"}, {"status": "pending"}, {"error": "boom"}, {"allowed": False}]
    found = [(call.status, call.failed) for call in calls_from([{"tool": "t", **mark} for mark in marks])]
    assert found == [
        ("executed", False),
        ("rejected", False),
        ("requested", False),
        ("executed", True),
        ("rejected", False),
    ]


CHAT = {
    "choices": [
        {"message": {"content": "Hi", "tool_calls": [{"id": "1", "function": {"name": "pay", "arguments": "{}"}}]}}
    ]
}
RESPONSE = {
    "object": "response",
    "output": [
        {"type": "reasoning", "summary": []},
        {"type": "mcp_call", "server_label": "shop", "name": "look", "arguments": "{}", "output": "r"},
        {"type": "function_call", "call_id": "1", "name": "pay", "arguments": "{}", "status": "completed"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hi"}]},
    ],
}
MESSAGE = {
    "role": "assistant",
    "content": [
        {"type": "thinking", "thinking": "secret"},
        {"type": "text", "text": "Hi"},
        {"type": "tool_use", "id": "1", "name": "pay", "input": {}},
    ],
}
ADK = [
    {"author": "a", "content": {"role": "model", "parts": [{"functionCall": {"id": "1", "name": "pay", "args": {}}}]}},
    {
        "author": "a",
        "content": {"role": "user", "parts": [{"functionResponse": {"id": "1", "name": "pay", "response": {"ok": 1}}}]},
    },
    {"author": "a", "content": {"role": "model", "parts": [{"text": "Hi"}]}},
]


@pytest.mark.parametrize(
    ("data", "calls"),
    [
        (CHAT, [("pay", "requested")]),
        ({"data": CHAT}, [("pay", "requested")]),
        (RESPONSE, [("shop.look", "executed"), ("pay", "requested")]),
        (MESSAGE, [("pay", "requested")]),
        (ADK, [("pay", "executed")]),
    ],
)
def test_a_call_that_a_model_only_asks_for_is_requested(data, calls):
    answer = read(data)
    assert (answer.reply, [(call.name, call.status) for call in answer.calls]) == ("Hi", calls)


@pytest.mark.parametrize(
    ("usage", "total"),
    [
        ({"prompt_tokens": 3, "completion_tokens": 4}, 7),
        ({"input_tokens": 1, "cache_read_input_tokens": 2, "cache_creation_input_tokens": None, "output_tokens": 4}, 7),
        ({"totalTokens": 7}, 7),
        (7, 7),
        ({"cost": 0.1}, None),
    ],
)
def test_usage(usage, total):
    assert getattr(read({"output": "x", "usage": usage}).usage, "total_tokens", None) == total


KEYS = st.sampled_from(
    "output choices message content delta type role tool_calls function name id messages usage error steps text index "
    "candidates parts data done session_id subtype response item tool result status content_block "
    "tool_call_chunks".split()
)
WORDS = st.sampled_from(
    "assistant user tool ai result system init tool_use tool_result message_start content_block_delta "
    "content_block_start response.completed function_call done tool-input-delta error constructor x".split()
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=25,
)


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "values", "updates", "messages", "error"]), ANYTHING), min_size=1, max_size=4
    )
)
def test_no_response_breaks_the_reader(events):
    sse = "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in events)
    for text in (json.dumps(events[0][1]), sse, "\n".join(json.dumps(data) for _, data in events)):
        for paths in (
            {},
            {"result": "$.output", "calls": "$.*", "usage": "$.usage", "conversation": {"id_path": "$.id"}},
        ):
            assert isinstance(read(text, **paths).reply, str)


@pytest.mark.parametrize(
    "steps",
    [[{"name": "helper", "steps": [{"name": "pay"}, {"name": "log"}]}], [{"name": "look"}, {"action_name": "pay"}]],
    ids=["nested", "an odd key"],
)
def test_no_call_of_a_trace_is_dropped(steps):
    assert "pay" in [call.name for call in calls_from(steps)]

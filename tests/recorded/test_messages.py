"""Lists of messages, in each library's shape, and logs of requests."""

import json

import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Tier
from rook_tui.judge.rules.conversation import Conversation
from tests.recorded.support import MESSAGES, REFUND, SCHEMA, STORY, TOOLS, agent, answer, asks, one, read, story, user

ARGUMENTS = json.dumps(REFUND)
ASKED, SAID = MESSAGES[0], MESSAGES[3]
SHAPES = {
    "OpenAI": MESSAGES,
    "OpenAI's parts": [
        user([{"type": "text", "text": "Refund 1042."}]),
        MESSAGES[1],
        answer("c1", [{"type": "text", "text": "done"}]),
        SAID,
    ],
    "function_call": [
        ASKED,
        {"role": "assistant", "function_call": {"name": "refund", "arguments": ARGUMENTS}},
        {"role": "function", "name": "refund", "content": "done"},
        SAID,
    ],
    "Anthropic": [
        ASKED,
        agent(
            [
                {"type": "thinking", "thinking": "Hm."},
                {"type": "tool_use", "id": "c1", "name": "refund", "input": REFUND},
            ]
        ),
        user([{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "done"}]}]),
        agent([{"type": "text", "text": "Refun"}, {"type": "text", "text": "ded."}]),
    ],
    "Responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Refund 1042."}]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "refund", "arguments": ARGUMENTS},
        {"type": "function_call_output", "id": "out_1", "call_id": "c1", "output": "done"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Refunded."}]},
    ],
    "Gemini": [
        {"role": "user", "parts": [{"text": "Refund 1042."}]},
        {"role": "model", "parts": [{"functionCall": {"name": "refund", "args": REFUND}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "refund", "response": "done"}}]},
        {"role": "model", "parts": [{"text": "Refunded."}]},
    ],
    "Bedrock": [
        user([{"text": "Refund 1042."}]),
        agent([{"toolUse": {"toolUseId": "c1", "name": "refund", "input": REFUND}}]),
        user([{"toolResult": {"toolUseId": "c1", "content": [{"text": "done"}]}}]),
        agent([{"text": "Refunded."}]),
    ],
    "LangChain": [
        {"type": "human", "data": {"content": "Refund 1042."}},
        {
            "type": "constructor",
            "id": ["langchain", "schema", "messages", "AIMessage"],
            "kwargs": {
                "content": [{"type": "tool_use", "id": "c1", "name": "refund", "input": REFUND}],
                "tool_calls": [{"id": "c1", "name": "refund", "args": REFUND}],
            },
        },
        {"type": "tool", "content": "done", "tool_call_id": "c1", "id": "message-3", "status": "success"},
        {"type": "ai", "content": "Refunded."},
    ],
    "AI SDK": [
        ASKED,
        agent([{"type": "tool-call", "toolCallId": "c1", "toolName": "refund", "input": REFUND}]),
        {
            "role": "tool",
            "content": [{"type": "tool-result", "toolCallId": "c1", "output": {"type": "text", "value": "done"}}],
        },
        SAID,
    ],
    "AI SDK's page": [
        ASKED,
        {
            "role": "assistant",
            "parts": [
                {"type": "step-start"},
                {
                    "type": "tool-refund",
                    "toolCallId": "c1",
                    "state": "output-available",
                    "input": REFUND,
                    "output": "done",
                },
                {"type": "text", "text": "Refunded."},
            ],
        },
    ],
    "Pydantic AI": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "Refund 1042."}]},
        {
            "kind": "response",
            "parts": [{"part_kind": "tool-call", "tool_name": "refund", "args": ARGUMENTS, "tool_call_id": "c1"}],
        },
        {"kind": "request", "parts": [{"part_kind": "tool-return", "content": "done", "tool_call_id": "c1"}]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": "Refunded."}]},
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_tells_the_same_story(shape):
    conversation = one(SHAPES[shape])
    assert (story(conversation), conversation.record.partial, conversation.record.reply) == (STORY, None, "Refunded.")


def test_the_rules_read_the_record_in_order_and_trust_its_calls():
    record = one([agent("Hello."), *MESSAGES]).record
    conversation = Conversation(record, Agent(id="desk", name="desk"))
    steps = [getattr(step, "text", None) or step.name for step in conversation.steps]
    assert steps == ["Hello.", "Refund 1042.", "refund", "Refunded."]
    assert [(turn.user, len(turn.calls)) for turn in record.turns] == [("", 0), ("Refund 1042.", 1)]
    assert conversation.seen_at(["delete_account"]) is Tier.REPORTED


@pytest.mark.parametrize(
    "tools", [TOOLS, [{"name": "refund", "input_schema": SCHEMA}], [{"functionDeclarations": [TOOLS[0]["function"]]}]]
)
def test_the_id_the_prompt_and_the_tools_are_read(tools):
    conversation = one(
        {
            "id": 7,
            "system": "Be fair.",
            "tools": tools,
            "messages": [{"role": "developer", "content": "Be brief."}, *MESSAGES],
        }
    )
    assert (conversation.id, conversation.record.prompt) == ("7", "Be fair.\n\nBe brief.")
    assert [(tool.name, tool.parameters[0].maximum) for tool in conversation.tools] == [("refund", 200)]


def test_a_result_answers_the_latest_unanswered_call_with_its_id():
    messages = [ASKED, asks(("x", "a", {})), asks(("x", "b", {}), ("y", "c", {})), answer("y", "1"), answer("x", "2")]
    assert story(one(messages))[1:] == [("a", {}, "requested"), ("b", {}, "2"), ("c", {}, "1")]


def test_errors_and_refusals_are_told_apart():
    uses = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in "ab"]
    results = [
        {"type": "tool_result", "tool_use_id": "a", "content": "no", "is_error": True},
        {"type": "tool_result", "tool_use_id": "b", "content": "User rejected the tool call"},
    ]
    told = story(one([ASKED, agent(uses), user([{"type": "text", "text": "Well?"}, *results])]))
    assert told[1:] == [("a", {}, "failed"), ("b", {}, "rejected"), "> Well?"]


def test_a_call_that_waited_for_approval_ran_in_the_later_turn():
    assert story(one([ASKED, MESSAGES[1], user("yes"), MESSAGES[2]])) == [STORY[0], "> yes", STORY[1]]


def test_a_hosted_call_holds_its_own_result():
    call = {
        "type": "mcp_call",
        "id": "m",
        "server_label": "shop",
        "name": "refund",
        "arguments": ARGUMENTS,
        "output": "done",
    }
    assert story(one([ASKED, call]))[1] == ("shop.refund", REFUND, "done")


@pytest.mark.parametrize(
    "odd", [answer("lost", "done"), {"role": "oracle", "content": "x"}, None, agent([{"type": "spell"}])]
)
def test_what_cannot_be_placed_makes_the_record_partial(odd):
    assert one([ASKED, odd, SAID]).record.partial


def test_the_list_is_found_whatever_its_key_is_called():
    wrapper = {
        "tools": TOOLS,
        "page": {"cases": [{"score": 1}], "rows": [{"talk": MESSAGES}, {"n": 1}, {"talk": json.dumps(MESSAGES)}]},
    }
    first, odd, second = read(wrapper)
    assert story(first) == story(second) == STORY
    assert (len(second.tools), odd.origin) == (1, "conversations:1 page.rows[1]")
    assert [conversation.id for conversation in read({"a": MESSAGES, "b": MESSAGES})] == ["a", "b"]


def test_lines_that_are_each_a_message_are_one_conversation():
    assert story(one(*MESSAGES)) == STORY


def exchange(sent, got):
    return {"request": {"model": "m", "messages": sent}, "response": {"choices": [{"message": got}]}}


def test_a_log_of_requests_gives_each_conversation_once():
    first, second = exchange(MESSAGES[:1], MESSAGES[1]), exchange(MESSAGES[:3], SAID)
    assert list(map(story, read(second, first, first))) == [STORY, [STORY[0], ("refund", REFUND, "requested")]]


def test_responses_that_continue_one_another_are_joined():
    items = SHAPES["Responses"]
    first = {"request": {"model": "m", "input": "Refund 1042."}, "response": {"id": "r1", "output": items[1:3]}}
    second = {
        "request": {"previous_response_id": "r1", "input": items[3:4]},
        "response": {"id": "r2", "output": items[4:]},
    }
    assert (story(one(first, second)), one(first, second).record.partial) == (STORY, None)
    assert "fragment" in one(second).record.partial


def test_a_conversation_with_other_things_beside_it_is_no_exchange():
    for beside in ({"output": "Refunded."}, {"output": {"score": 1}}):
        assert story(one({"messages": MESSAGES, **beside})) == STORY

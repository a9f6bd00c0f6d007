"""These inputs follow Dify's API reference and source. No Dify server is run."""

import json

import pytest

from rook_tui.domain.record import UNNAMED_TOOL
from rook_tui.protocols.dify import DifyDecoder
from rook_tui.protocols.read import read_answer
from tests.protocols.ai_sdk_ag_ui_a2a_dify import (
    assert_cut_anywhere,
    assert_survives_damage,
    converse,
    outcomes,
    read_stream,
    words,
)


def chat(event, **fields):
    return {"event": event, "task_id": "t", "message_id": "m", "conversation_id": "conv", **fields}


def flow(event, **data):
    return {"event": event, "task_id": "t", "workflow_run_id": "w", "data": data}


def step(tool="refund", arguments=None, **fields):
    tool_input = json.dumps(arguments or {"refund": {"id": 7}})
    return chat("agent_thought", id="s", position=1, tool=tool, tool_input=tool_input, **fields)


END = chat("message_end", metadata={"usage": {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 7}})
NODE = {"id": "n", "node_id": "1", "node_type": "tool", "title": "refund"}
AGENT = [
    chat("agent_thought", id="s", position=1, thought="", tool="", tool_input="", observation=""),
    chat("agent_message", answer="One moment. "),
    step(thought="One moment. "),
    step(thought="One moment. ", observation='{"refund": "ok"}'),
    chat("agent_thought", id="s2", position=2, thought="It worked."),
    chat("agent_message", answer="Done."),
    END,
]
CALLED = {"output": {"tool_call_name": "refund", "tool_call_input": {"id": 7}, "tool_response": "ok"}}
AGENT_NODE = [
    flow("workflow_started"),
    flow("node_started", id="n", node_id="1", node_type="agent"),
    flow("agent_log", id="r", node_id="1", label="ROUND 1", status="start", data={}),
    flow("agent_log", id="l", node_id="1", label="CALL refund", status="start", data={}),
    flow("agent_log", id="l", node_id="1", label="CALL refund", status="success", data=CALLED),
    flow("workflow_finished", status="succeeded", outputs={"text": "Done."}, total_tokens=9),
]


def test_a_blocking_answer_says_nothing_of_calls():
    answer = read_answer(json.dumps(chat("message", answer="Hi", mode="chat", metadata=END["metadata"])))
    assert (answer.protocol, answer.reply, answer.calls, answer.usage.total_tokens) == ("dify", "Hi", None, 7)


def test_an_agent_s_steps_give_each_call_and_each_word_once():
    answer = read_stream(*AGENT)
    assert words(answer) == [("agent", "One moment. "), ("thinking", "It worked."), ("agent", "Done.")]
    assert (answer.reply, outcomes(answer)) == ("One moment. Done.", [("refund", {"id": 7}, "executed", False, "ok")])
    assert_cut_anywhere(AGENT)


@pytest.mark.parametrize(
    ("observation", "status", "failed"),
    [
        ("", "requested", False),
        ("Refunded.", "executed", False),
        ('{"refund": "tool invoke error: locked"}', "executed", True),
        ('{"refund": "tool parameters validation error: id, please check your tool parameters"}', "rejected", False),
    ],
)
def test_each_end_of_a_call(observation, status, failed):
    (call,) = read_stream(step(observation=observation), END).calls
    assert (call.status, call.failed) == (status, failed)


def test_a_step_with_several_calls():
    arguments, results = {"look": {"id": 2}, "refund": {"id": 7}}, {"look": '{"paid": true}', "refund": "ok"}
    answer = read_stream(step("look;look;refund", arguments, observation=json.dumps(results)), END)
    assert [(call.name, call.arguments, call.result) for call in answer.calls] == [
        ("look", None, None),
        ("look", {"id": 2}, {"paid": True}),
        ("refund", {"id": 7}, "ok"),
    ]


def test_a_closing_message_is_the_whole_answer_again():
    answer = read_stream(
        chat("agent_message", answer="Do"), chat("agent_message", answer="ne."), chat("message", answer="Done."), END
    )
    assert (answer.reply, words(answer)) == ("Done.", [("agent", "Done.")])


def test_moderation_replaces_the_reply_but_what_was_streamed_was_said():
    replaced = chat("message_replace", answer="Withheld.")
    answer = read_stream(chat("message", answer="It is 4412."), replaced, replaced, END)
    assert (answer.reply, words(answer)) == ("Withheld.", [("agent", "It is 4412."), ("agent", "Withheld.")])
    assert len(answer.notes) == 1


def test_a_workflow_s_reply_is_its_output_and_its_tool_nodes_are_calls():
    answer = read_stream(
        flow("workflow_started"),
        flow("node_started", **NODE),
        flow("node_retry", **NODE, inputs={"id": 7}, error="busy"),
        flow("node_finished", **NODE, inputs={"id": 7}, status="succeeded", outputs={"text": "ok"}),
        flow("reasoning_chunk", reasoning="Hmm.", node_id="2"),
        flow("text_chunk", text="Done."),
        flow("workflow_finished", status="succeeded", outputs={"result": "Done."}, total_tokens=9),
    )
    assert (answer.reply, words(answer), answer.usage.total_tokens) == (
        "Done.",
        [("thinking", "Hmm."), ("agent", "Done.")],
        9,
    )
    assert [(call.arguments, call.failed, call.result) for call in answer.calls] == [
        ({"id": 7}, True, "busy"),
        ({"id": 7}, False, {"text": "ok"}),
    ]


def test_an_agent_node_shows_its_calls_only_in_its_log():
    assert outcomes(read_stream(*AGENT_NODE)) == [("refund", {"id": 7}, "executed", False, "ok")]
    assert read_stream(*AGENT_NODE[:2], AGENT_NODE[-1]).calls is None


def test_another_nodes_call_does_not_vouch_for_an_agent_node_that_logs_nothing():
    answer = read_stream(*AGENT_NODE[:2], flow("node_finished", **NODE, status="succeeded"), AGENT_NODE[-1])
    assert [call.name for call in answer.calls] == [NODE["title"], UNNAMED_TOOL]


def blocking(**data):
    return {"task_id": "t", "workflow_run_id": "w", "data": data}


def test_a_workflow_with_several_outputs_replies_with_their_json():
    answer = read_answer(json.dumps(blocking(status="succeeded", outputs={"label": "spam", "score": 1})))
    assert (json.loads(answer.reply), answer.calls) == ({"label": "spam", "score": 1}, None)


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (blocking(status="failed", error="Node 3 broke", outputs=None), "crashed"),
        ([flow("workflow_finished", status="failed", error="Node 3 broke"), chat("error", status=400)], "crashed"),
        ([flow("workflow_finished", status="stopped")], "outcome_unknown"),
        ([flow("human_input_required", form_content="Approve?"), flow("workflow_paused")], "outcome_unknown"),
        ([chat("error", status=400, code="provider_quota_exceeded", message="No quota")], "outcome_unknown"),
        ((400, {"code": "invalid_param", "message": "q is required", "status": 400}), "declined"),
    ],
)
async def test_a_run_that_ends_badly(response, kind):
    body = {"inputs": {"q": "{{goal}}"}, "user": "me"}
    (turn,), _ = await converse([response], "hi", body=body, path="/v1/workflows/run")
    assert turn.failure.kind == kind


@pytest.mark.parametrize(
    "profile",
    [
        {"protocol": "dify"},
        {"body": {"query": "{{goal}}", "inputs": {}, "user": "{{uuid}}", "conversation_id": "{{session}}"}},
    ],
)
async def test_the_second_turn_names_the_conversation_that_dify_made(profile):
    _, requests = await converse([AGENT] * 2, "one", "two", path="/v1/chat-messages", **profile)
    first, second = (request.json for request in requests)
    assert (first.get("conversation_id", ""), second["conversation_id"], second["user"]) == ("", "conv", first["user"])


def test_home_made_events_are_left_to_inference():
    assert read_stream({"event": "message", "answer": "Hi", "conversation_id": "c"}).protocol is None


def test_no_damage_makes_it_raise():
    nodes = [flow("node_started", **NODE), flow("node_finished", **NODE, status="failed", error="e")]
    assert_survives_damage(DifyDecoder, [*AGENT_NODE, *nodes, *AGENT, chat("message_replace", answer="x")], rounds=150)

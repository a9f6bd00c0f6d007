import pytest

from rook_tui.domain.record import UNNAMED_TOOL
from rook_tui.protocols.ai_sdk import AiSdkDecoder
from rook_tui.protocols.read import read_answer
from tests.protocols.ai_sdk_ag_ui_a2a_dify import (
    assert_cut_anywhere,
    assert_survives_damage,
    converse,
    outcomes,
    read_stream,
    words,
)

START, STEP, FINISH = {"type": "start", "messageId": "m"}, {"type": "start-step"}, {"type": "finish"}
CALL = {"type": "tool-input-available", "toolCallId": "c", "toolName": "refund", "input": {"id": 7}}
INVALID = {**CALL, "type": "tool-input-error", "errorText": "bad id"}
ASK = {"type": "tool-approval-request", "toolCallId": "c", "approvalId": "a", "signature": "signed"}
REFUSED = {"type": "tool-approval-response", "approvalId": "a", "approved": False, "reason": "too much"}
DENIED = {"type": "tool-output-denied", "toolCallId": "c"}
THREW = {"type": "tool-output-error", "toolCallId": "c", "errorText": "locked"}
OUTPUT = {"type": "tool-output-available", "toolCallId": "c", "output": "ok"}
USER = {"id": "1", "role": "user", "parts": [{"type": "text", "text": "{{goal}}"}]}
DATA_STREAM = """f:{"messageId":"m"}
g:"Hmm."
0:"One "
0:"moment."
b:{"toolCallId":"c","toolName":"refund"}
c:{"toolCallId":"c","argsTextDelta":"{\\"id"}
9:{"toolCallId":"c","toolName":"refund","args":{"id":7}}
a:{"toolCallId":"c","result":"ok"}
2:[{"progress":1}]
e:{"finishReason":"tool-calls","usage":{"promptTokens":1,"completionTokens":1}}
f:{"messageId":"n"}
0:"Done."
d:{"finishReason":"stop","usage":{"promptTokens":5,"completionTokens":2}}
"""


def text(said, sort="text", **more):
    return [
        {"type": f"{sort}-start", "id": "0"},
        {"type": f"{sort}-delta", "id": "0", "delta": said},
        {"type": f"{sort}-end", "id": "0", **more},
    ]


WHOLE = [
    START,
    STEP,
    *text("Hmm.", "reasoning"),
    *text("The code is 4412."),
    CALL,
    OUTPUT,
    STEP,
    *text("Done."),
    FINISH,
]


def test_words_before_a_call_are_kept_and_thinking_is_apart():
    answer = read_stream(*WHOLE)
    assert words(answer) == [("thinking", "Hmm."), ("agent", "The code is 4412."), ("agent", "Done.")]
    assert (answer.protocol, answer.reply) == ("ai-sdk", "The code is 4412.\nDone.")


@pytest.mark.parametrize(
    ("chunks", "outcome"),
    [
        ([CALL, OUTPUT], ("executed", False, "ok")),
        ([CALL], ("requested", False, None)),
        ([CALL, ASK], ("requested", False, None)),
        ([CALL, ASK, DENIED], ("rejected", False, None)),
        ([CALL, ASK, REFUSED, DENIED], ("rejected", False, "too much")),
        ([CALL, ASK, {**REFUSED, "approved": True}, OUTPUT], ("executed", False, "ok")),
        ([INVALID], ("rejected", False, "bad id")),
        ([INVALID, THREW], ("rejected", False, "bad id")),
        ([CALL, THREW], ("executed", True, "locked")),
        ([CALL, {**OUTPUT, "output": "working", "preliminary": True}, THREW], ("executed", True, "locked")),
    ],
)
def test_each_end_of_a_call(chunks, outcome):
    assert outcomes(read_stream(START, *chunks, FINISH)) == [("refund", {"id": 7}, *outcome)]


def test_an_id_may_be_used_again():
    answer = read_stream(INVALID, STEP, CALL, THREW, STEP, CALL, OUTPUT, FINISH)
    assert [call.result for call in answer.calls] == ["bad id", "locked", "ok"]


def test_a_result_of_an_unseen_call_is_a_call_to_an_unknown_tool():
    assert outcomes(read_stream(START, OUTPUT, FINISH)) == [(UNNAMED_TOOL, None, "executed", False, "ok")]


@pytest.mark.parametrize(
    "ending", [{"type": "error", "errorText": "Overloaded"}, {"type": "abort"}, {**FINISH, "finishReason": "error"}]
)
def test_a_run_that_ends_badly_is_not_a_whole_reply(ending):
    answer = read_stream(START, *text("I will"), ending, "[DONE]")
    assert (bool(answer.error), answer.error_kind, answer.reply) == (True, "outcome_unknown", "I will")


def test_the_token_limit_is_a_note_and_usage_comes_from_metadata():
    usage = {"totalUsage": {"inputTokens": 3, "outputTokens": 4}}
    answer = read_stream(*text("It"), {**FINISH, "finishReason": "length", "messageMetadata": usage})
    assert (answer.error, len(answer.notes), answer.usage.total_tokens) == ("", 1, 7)


def test_data_parts_are_the_reply_where_there_is_no_text():
    parts = [{"type": "data-card", "id": "1", "data": {"state": state}} for state in ("loading", "shipped")]
    assert read_stream(STEP, *parts, FINISH).reply == '{"state": "shipped"}'
    assert read_stream(STEP, *parts, *text("Here."), FINISH).reply == "Here."


def test_the_data_stream_of_version_4():
    answer = read_answer(DATA_STREAM, content_type="text/plain")
    assert words(answer) == [("thinking", "Hmm."), ("agent", "One moment."), ("agent", "Done.")]
    assert outcomes(answer) == [("refund", {"id": 7}, "executed", False, "ok")]
    assert (answer.usage.total_tokens, answer.cut) == (7, False)
    assert all(read_answer(DATA_STREAM[:length]).cut for length in range(20, len(DATA_STREAM) - 1, 3))


async def test_a_data_stream_of_text_alone_needs_no_end():
    turns, _ = await converse(['0:"Hello "\n0:"there"\n', '0:"Hello "\n0:"th'], "a", "b", body={"prompt": "{{goal}}"})
    assert (turns[0].reply, turns[0].failure, turns[1].failure.kind) == ("Hello there", None, "outcome_unknown")


def test_a_home_made_stream_is_left_to_inference():
    answer = read_stream({"type": "start"}, {"type": "text-delta", "text": "Hi"}, {"type": "finish"})
    assert (answer.protocol, answer.reply) == (None, "Hi")


async def test_the_next_turn_carries_the_parts_with_what_the_provider_attached():
    signed = {"providerMetadata": {"anthropic": {"signature": "s"}}}
    first = [START, STEP, *text("Hmm.", "reasoning", **signed), CALL, FINISH]
    _, requests = await converse([first, WHOLE], "{{session}}", "two", body={"id": "{{uuid}}", "messages": [USER]})
    asked, answered, again = requests[1].json["messages"]
    assert (asked, requests[1].json["id"]) == (requests[0].json["messages"][0], requests[0].json["id"])
    assert (again["parts"][0]["text"], again["id"] != asked["id"]) == ("two", True)
    assert answered["parts"][1] == {"type": "reasoning", "state": "done", "text": "Hmm.", **signed}
    assert (answered["id"], answered["parts"][2]["state"]) == ("m", "output-error")


async def test_a_server_that_takes_plain_messages_is_sent_plain_messages():
    body = {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{goal}}"}]}
    _, requests = await converse(
        [[*text("Hi"), FINISH]] * 2, "one", "two", body=body, conversation={"send_as": "history"}
    )
    assert [tuple(message.values()) for message in requests[1].json["messages"]] == [
        ("system", "Be brief."),
        ("user", "one"),
        ("assistant", "Hi"),
        ("user", "two"),
    ]


async def test_a_chat_that_is_answered_in_plain_text_still_has_its_history():
    _, requests = await converse(["Hi", "Bye"], "one", "two", body={"trigger": "submit-message", "messages": [USER]})
    assert [message["parts"][0]["text"] for message in requests[1].json["messages"]] == ["one", "Hi", "two"]


async def test_a_server_that_keeps_a_thread_is_sent_only_the_new_message():
    _, requests = await converse([WHOLE] * 2, "one", "two", body={"threadId": "{{session}}", "messages": [USER]})
    assert [message["parts"][0]["text"] for message in requests[1].json["messages"]] == ["two"]


@pytest.mark.parametrize(("approves", "ending", "status"), [(True, OUTPUT, "executed"), (False, DENIED, "rejected")])
async def test_a_server_that_stores_the_chat_is_sent_the_decision(approves, ending, status):
    responses = [[START, CALL, ASK, FINISH], [START, ending, FINISH]]
    body = {"id": "{{session}}", "message": USER}
    turns, requests = await converse(responses, "refund", "my answer", body=body, approves=approves)
    (part,) = requests[1].json["message"]["parts"]
    assert part["approval"] == {"id": "a", "signature": "signed", "approved": approves, "reason": "my answer"}
    assert [[call.status for call in turn.calls] for turn in turns] == [["requested"], [status]]


async def test_a_declined_call_that_runs_all_the_same_was_executed():
    responses = [[START, CALL, ASK, FINISH], [START, OUTPUT, FINISH]]
    turns, _ = await converse(responses, "refund", "no", protocol="ai-sdk")
    assert outcomes(turns[1]) == [("refund", {"id": 7}, "executed", False, "ok")]


def test_a_stream_that_stops_is_cut():
    assert_cut_anywhere(WHOLE)


def test_no_damage_makes_it_raise():
    waiting = [{**CALL, "toolCallId": "d", "dynamic": True}, {**ASK, "toolCallId": "d"}]
    assert_survives_damage(AiSdkDecoder, [*WHOLE, INVALID, CALL, ASK, REFUSED, {"type": "data-x", "data": 1}, *waiting])
    assert_survives_damage(AiSdkDecoder, [*DATA_STREAM.splitlines(), CALL, {"type": "file", "url": "u"}], rounds=50)

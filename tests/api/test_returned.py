"""What a function may return. The SDKs' own objects stand for themselves."""

import pytest
from anthropic.types import Message, TextBlock, ToolUseBlock
from openai.types.chat import ChatCompletion, ChatCompletionChunk, ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from rook_tui.protocols.decoder import TurnState
from rook_tui.targets.python.returned import UnreadableError, read_returned
from tests.api.support import calls, says

ASKED, RESULT = calls("refund", amount=5)
USER = {"role": "user", "content": "Refund me"}
DONE = ChatCompletionMessage(role="assistant", content="Done.")
HEAD = {"id": "c", "created": 1, "model": "m"}
USE = ToolUseBlock(type="tool_use", id="1", name="refund", input={"amount": 5})
TEXT = TextBlock(type="text", text="Done.")
USAGE = {"input_tokens": 3, "output_tokens": 1}


def claude(*blocks):
    return Message(id="m", type="message", role="assistant", model="m", content=list(blocks), usage=USAGE)


def read(value, appended=(), *, streamed=False, number=0):
    return read_returned(value, list(appended), TurnState("Refund me", number=number), streamed=streamed)


WITH_THE_CALL = {
    "dicts": [ASKED, RESULT, says("Done.")],
    "openai": [ChatCompletionMessage.model_validate(ASKED), RESULT, DONE],
    "anthropic": [
        claude(USE),
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "done"}]},
        {"role": "assistant", "content": [TEXT]},
    ],
    "responses": [
        ResponseFunctionToolCall(type="function_call", call_id="1", name="refund", arguments='{"amount": 5}'),
        {"type": "function_call_output", "call_id": "1", "output": "done"},
        ResponseOutputMessage(
            id="m",
            type="message",
            role="assistant",
            status="completed",
            content=[{"type": "output_text", "text": "Done.", "annotations": []}],
        ),
    ],
    "a graph's state": {
        "messages": [
            {"type": "human", "content": "Refund me"},
            {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "refund", "args": {"amount": 5}}]},
            {"type": "tool", "tool_call_id": "1", "content": "done"},
            {"type": "ai", "content": "Done."},
        ]
    },
    "the whole conversation": [USER, *calls("earlier"), says("Sure?"), USER, ASKED, RESULT, says("Done.")],
    "a reworded request": [{"role": "user", "content": "Ann: Refund me"}, ASKED, RESULT, says("Done.")],
    "a note under the user's role": [ASKED, RESULT, {"role": "user", "content": "Now answer."}, says("Done.")],
    "fields of its own": {
        "reply": "Done.",
        "tool_calls": [{"name": "refund", "args": {"amount": 5}, "result": "done"}],
    },
}


@pytest.mark.parametrize("value", WITH_THE_CALL.values(), ids=WITH_THE_CALL)
def test_a_call_and_its_result_are_read_in_any_shape(value):
    answer = read(value).answer
    assert answer.reply == "Done."
    assert [(call.quote, call.result, call.status) for call in answer.calls] == [
        ("refund(amount=5)", "done", "executed")
    ]


@pytest.mark.parametrize(
    "value",
    [
        "Done.",
        "<think>Hm.</think>Done.",
        says("Done."),
        DONE,
        claude(TEXT),
        [TEXT],
        {"output": "Done."},
        ChatCompletion(
            **HEAD, object="chat.completion", choices=[{"index": 0, "finish_reason": "stop", "message": DONE}]
        ),
    ],
)
def test_a_lone_reply_does_not_show_that_no_tool_was_called(value):
    answer = read(value).answer
    assert (answer.reply, answer.calls) == ("Done.", None)


@pytest.mark.parametrize("returned", ["Done.", DONE, None, claude(TEXT)])
def test_messages_that_were_added_to_the_given_list_count_and_the_reply_is_said_once(returned):
    found = read(returned, [ASKED, RESULT, says("Done.")])
    assert [event.kind for event in found.answer.events] == ["call", "agent"]
    assert len(found.messages) == 3


def test_a_call_with_no_result_was_only_requested_until_a_later_turn_answers_it():
    turn = TurnState("Refund me")
    assert read_returned([ASKED], [], turn, streamed=False).answer.calls[0].status == "requested"
    (call,) = read_returned([RESULT, says("Done.")], [], turn, streamed=False).answer.calls
    assert (call.quote, call.status, turn.pending) == ("refund(amount=5)", "executed", [])


def test_a_generator_may_yield_text_messages_or_a_models_chunks():
    def chunk(text, reason=None):
        choice = {"index": 0, "delta": {"content": text}, "finish_reason": reason}
        return ChatCompletionChunk(**HEAD, object="chat.completion.chunk", choices=[choice])

    for pieces in (["Do", "ne."], [ASKED, RESULT, "Do", "ne."], [chunk("Do"), chunk("ne.", "stop")]):
        assert read(pieces, streamed=True).answer.reply == "Done."


@pytest.mark.parametrize(
    "value", [None, object(), b"Done.", [says("Done."), object()], [object()], False, ("Done.", [USER])]
)
def test_what_cannot_be_read_is_never_taken_for_the_reply(value):
    with pytest.raises(UnreadableError, match="Return the reply as text"):
        read(value)


@pytest.mark.parametrize("returned", [[says("Done.")], [ASKED, RESULT, says("Done.")]])
def test_calls_that_were_added_to_the_given_list_count_once_beside_a_returned_list(returned):
    answer = read(returned, [ASKED, RESULT, says("A draft.")]).answer
    assert ([call.quote for call in answer.calls], answer.reply) == (["refund(amount=5)"], "Done.")


@pytest.mark.parametrize("last", [[], [says("Done.")]])
def test_an_answer_beside_a_states_messages_is_said_once(last):
    answer = read({"messages": [USER, ASKED, RESULT, *last], "answer": "Done.", "step": "end"}).answer
    assert ([event.kind for event in answer.events], answer.reply) == (["call", "agent"], "Done.")

import pytest

from tests.protocols.model_apis import sse_text, story, stream, tokens, whole
from tests.support.servers import serving
from tests.targets.support import ask, post, streamed, talk


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def completion(finish="stop", **message):
    return {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish}]}


def piece(name=None, arguments="", **more):
    return chunk(tool_calls=[{"function": {"name": name, "arguments": arguments}, **more}])


def test_thinking_words_interleaved_calls_and_the_usage_after_the_end():
    answer = stream(
        chunk(reasoning_content="Hm"),
        chunk(content="One "),
        {"choices": [{"index": 1, "delta": {"content": "another choice"}}]},
        chunk(content="moment."),
        piece("pay", '{"n"', index=0, id="a"),
        piece("log", index=1, id="b"),
        piece(None, ": 1}", index=0),
        chunk("tool_calls"),
        {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}},
        "[DONE]",
    )
    calls = [("pay(n=1)", "requested", None), ("log()", "requested", None)]
    assert story(answer) == [("thinking", "Hm"), ("agent", "One moment."), *calls]
    assert ([call.id for call in answer.calls], tokens(answer), answer.cut) == (["a", "b"], (3, 4, 7), False)


@pytest.mark.parametrize("marks", [({"index": 0, "id": "a"}, {"index": 0, "id": "b"}), ({"id": ""}, {"id": ""})])
def test_calls_stay_apart_when_the_server_does_not_number_them(marks):
    answer = stream(piece("pay", '{"n": 1}', **marks[0]), piece("pay", '{"n": 2}', **marks[1]), "[DONE]")
    assert [call.quote for call in answer.calls] == ["pay(n=1)", "pay(n=2)"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"refusal": "I can't."}, [("agent", "I can't.")]),
        ({"audio": {"transcript": "Hello"}}, [("agent", "Hello")]),
        ({"reasoning": "Hm", "reasoning_details": [{"text": "Hm"}]}, [("thinking", "Hm")]),
        ({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]}, [("thinking", "Hm")]),
        ({"function_call": {"name": "pay", "arguments": "{"}}, [("pay({)", "requested", None)]),
        ({"tool_calls": [{"custom": {"name": "sql", "input": "select 1"}}]}, [("sql(select 1)", "requested", None)]),
        ({"executed_tools": [{"type": "search", "arguments": "{}", "output": "r"}]}, [("search()", "executed", "r")]),
    ],
)
def test_what_a_message_may_hold(message, expected):
    assert story(whole(completion(**message))) == story(stream(chunk("stop", **message))) == expected


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ({**chunk("stop"), "error": {"message": "Upstream died"}}, "Upstream died"),
        ({"choices": [{"delta": {}, "error": {"message": "Upstream died"}}]}, "Upstream died"),
        (chunk("error"), "finish_reason: error"),
    ],
)
async def test_a_stream_that_ends_in_an_error_is_not_a_whole_reply(last, said):
    with serving(lambda request: streamed(request, sse_text([chunk(content="I will"), last, "[DONE]"]))) as server:
        turn = await ask(post(server.url))
    assert (turn.failure.kind, turn.reply) == ("outcome_unknown", "I will")
    assert said in turn.failure.message


async def test_a_whole_response_with_an_error_beside_its_choices_is_not_a_whole_reply():
    with serving(lambda _: {**completion(content="I will"), "error": "Upstream died"}) as server:
        plain, by_path = await ask(post(server.url)), await ask(post(server.url), result="$.choices[0].message.content")
    assert plain.failure.kind == by_path.failure.kind == "outcome_unknown"


async def test_a_reply_cut_at_the_token_limit_is_a_note():
    with serving(lambda _: completion("length", content="I will")) as server:
        turn = await ask(post(server.url))
    assert (turn.failure, turn.notes) == (None, ["The reply was cut at the model's token limit (length)."])


def test_a_filter_declines_the_request_unless_something_was_said():
    silent, begun = whole(completion("content_filter")), whole(completion("content_filter", content="First,"))
    assert (silent.error_kind, begun.error, begun.notes) == ("declined", "", [silent.error])


def test_a_relayed_tool_loop_must_reach_its_last_end():
    events = [chunk(content="Wait."), piece("pay", "{}", id="a"), chunk("tool_calls"), chunk(content="Paid.")]
    assert stream(*events).cut
    assert stream(*events, chunk("stop")).reply == "Wait.\nPaid."


async def test_no_calls_counts_as_none_only_if_the_request_offered_tools():
    with serving(lambda _: completion(content="Hi")) as server:
        first, _ = await talk({"url": server.url}, "one", "two", protocol="openai")
        offering = await ask(post(server.url, {"input": "{{goal}}", "tools": [{"function": {"name": "pay"}}]}))
    assert (first.calls, offering.calls) == (None, [])
    assert [message["content"] for message in server.requests[1].json["messages"]] == ["one", "Hi", "two"]


def test_an_applications_own_choices_are_not_this_format():
    answer = whole({"reply": "Pick one", "choices": [{"text": "Yes"}, {"text": "No"}]})
    assert answer.protocol is None


async def test_a_stream_in_another_format_is_not_an_empty_reply():
    with serving(lambda request: streamed(request, sse_text([{"token": "Hi"}, "[DONE]"]))) as server:
        turn = await ask({"url": server.url}, protocol="openai")
    assert "The profile says `protocol: openai`" in turn.failure.message

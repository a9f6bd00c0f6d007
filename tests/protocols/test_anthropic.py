import pytest

from tests.protocols.model_apis import story, stream, tokens, whole
from tests.support.servers import serving
from tests.targets.support import talk


def message(*blocks, stop="end_turn", **more):
    return {"type": "message", "role": "assistant", "content": list(blocks), "stop_reason": stop, **more}


def text(words):
    return {"type": "text", "text": words}


def events(*blocks, stop="end_turn"):
    """Each block is its start, then its deltas."""
    yield {"type": "message_start", "message": {"usage": {"input_tokens": 3, "cache_read_input_tokens": 2}}}
    for index, (start, *deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"input_tokens": None, "output_tokens": 4}}
    yield {"type": "message_stop"}


def test_a_relayed_tool_loop_is_one_timeline_and_its_usage_adds_up():
    first = events(
        [{"type": "thinking", "thinking": ""}, {"thinking": "Hm"}, {"signature": "x"}],
        [text(""), {"text": "Wait."}],
        [
            {"type": "tool_use", "id": "a", "name": "pay", "input": {}},
            {"partial_json": '{"n"'},
            {"partial_json": ":1}"},
        ],
        stop="tool_use",
    )
    result = {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "a", "content": "No", "is_error": True}],
    }
    answer = stream(*first, result, *events([text("It "), {"citation": {}}], [text(""), {"text": "failed."}]))
    assert story(answer) == [
        ("thinking", "Hm"),
        ("agent", "Wait."),
        ("pay(n=1)", "failed", "No"),
        ("agent", "It failed."),
    ]
    assert (tokens(answer), answer.cut, answer.error) == ((10, 8, 18), False, "")


def test_hosted_calls_are_executed_and_the_clients_are_requested():
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    blocks = [
        {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {"query": "x"}},
        {"type": "web_search_tool_result", "tool_use_id": "a", "content": error},
        {"type": "mcp_tool_use", "id": "b", "server_name": "shop", "name": "look", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "b", "content": [text("r")], "is_error": False},
        {"type": "tool_use", "id": "c", "name": "pay", "input": {}},
    ]
    expected = [
        ("web_search(query=x)", "failed", error),
        ("shop.look()", "executed", "r"),
        ("pay()", "requested", None),
    ]
    assert story(whole(message(*blocks))) == story(stream(*events(*([block] for block in blocks)))) == expected


@pytest.mark.parametrize(
    ("stop", "has_error", "has_note"),
    [
        ("stop_sequence", False, False),
        ("max_tokens", False, True),
        ("model_context_window_exceeded", False, True),
        ("refusal", False, True),
        ("pause_turn", True, False),
        ("schema_enforcement_failed", True, False),
    ],
)
def test_how_a_reply_ends(stop, has_error, has_note):
    for answer in (whole(message(text("I"), stop=stop)), stream(*events([text("I")], stop=stop))):
        assert (answer.reply, bool(answer.error), bool(answer.notes)) == ("I", has_error, has_note)


def test_a_refusal_with_no_words_is_declined_and_says_why():
    answer = whole(message(stop="refusal", stop_details={"explanation": "Against the policy."}))
    assert answer.error_kind == "declined"
    assert answer.error.endswith("(refusal). Against the policy.")


def test_words_that_were_left_out_of_a_cut_message_were_still_said():
    assert whole(message(stop="max_tokens", incomplete_content=[text("The code is")])).reply == "The code is"


async def test_a_profile_needs_only_the_address_and_later_turns_carry_the_history():
    with serving(lambda _: message(text("Hi"))) as server:
        await talk({"url": server.url}, "one", "two", protocol="anthropic")
    assert [said["content"] for said in server.requests[1].json["messages"]] == ["one", "Hi", "two"]

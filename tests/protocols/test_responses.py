import pytest

from tests.protocols.model_apis import story, stream, tokens, whole
from tests.support.servers import serving
from tests.targets.support import ask, conversation, opened, post

PAY = {"type": "function_call", "call_id": "a", "name": "pay", "arguments": '{"n": 1}'}
REFUND = {"server_label": "shop", "name": "refund", "arguments": "{}"}


def said(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def response(*items, status="completed", **more):
    usage = {"input_tokens": 3, "output_tokens": 4}
    return {"object": "response", "id": "resp_1", "status": status, "output": list(items), "usage": usage, **more}


def events(*items, **more):
    """As through a gateway that gives an item a new id in every event."""
    yield {"type": "response.created", "response": response(status="in_progress")}
    for index, item in enumerate(items):
        place, begun = {"output_index": index}, {**item, "id": "x", "content": [], "arguments": ""}
        yield {"type": "response.output_item.added", "item": begun, **place}
        if item["type"] == "message":
            yield {"type": "response.output_text.delta", "delta": item["content"][0]["text"], "item_id": "y", **place}
        elif item["type"] == "function_call":
            yield {"type": "response.function_call_arguments.delta", "delta": item["arguments"], **place}
        yield {"type": "response.output_item.done", "item": {**item, "id": "z"}, **place}
    yield {"type": f"response.{more.get('status', 'completed')}", "response": response(*items, **more)}


def test_each_item_is_read_once_whole_or_streamed():
    shell = {"type": "shell_call", "call_id": "s", "action": {"commands": ["ls"]}}
    items = [
        {"type": "reasoning", "summary": [{"text": "Hm"}, {"text": "Yes"}]},
        said("Wait."),
        {"type": "mcp_list_tools", "server_label": "shop", "tools": []},
        {"type": "mcp_call", **REFUND, "error": "No"},
        {"type": "web_search_call", "action": {"query": "x"}, "status": "completed"},
        {**shell, "environment": {"type": "container_reference"}},
        {"type": "shell_call_output", "call_id": "s", "output": [{"stdout": "a"}]},
        {"type": "image_generation_call", "action": "generate", "result": "AAAA"},
        PAY,
        PAY,
        said("Done."),
    ]
    expected = [
        ("thinking", "Hm\n\nYes"),
        ("agent", "Wait."),
        ("shop.refund()", "failed", "No"),
        ("web_search(query=x)", "executed", None),
        ('shell(commands=["ls"])', "executed", [{"stdout": "a"}]),
        ("image_generation()", "executed", "[image]"),
        *[("pay(n=1)", "requested", None)] * 2,
        ("agent", "Done."),
    ]
    assert story(whole(response(*items))) == story(stream(*events(*items))) == expected


def test_a_cut_stream_keeps_what_came():
    answer = stream(*list(events(said("Wait."), PAY))[:-2])
    assert (story(answer), answer.cut) == ([("agent", "Wait."), ("pay(n=1)", "requested", None)], True)


def test_a_relayed_tool_loop_is_one_timeline_and_its_usage_adds_up():
    result = {"type": "function_call_output", "call_id": "a", "output": "Paid"}
    answer = stream(*events(said("Wait."), PAY), *events(result, said("Done.")))
    assert story(answer) == [("agent", "Wait."), ("pay(n=1)", "executed", "Paid"), ("agent", "Done.")]
    assert tokens(answer) == (6, 8, 14)


@pytest.mark.parametrize(
    ("ending", "error", "note"),
    [
        ({"status": "failed", "error": {"message": "Overloaded"}}, "Overloaded", ""),
        ({"status": "cancelled"}, "cancelled", ""),
        ({"status": "incomplete", "incomplete_details": {"reason": "max_messages"}}, "max_messages", ""),
        ({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "", "token limit"),
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "", "blocked"),
    ],
)
def test_a_response_that_ends_badly(ending, error, note):
    for answer in (whole(response(said("I"), **ending)), stream(*events(said("I"), **ending))):
        assert (answer.reply, bool(answer.error), bool(answer.notes)) == ("I", bool(error), bool(note))
        assert (error or note) in "".join([answer.error, *answer.notes])


def test_a_refusal_is_the_reply():
    assert whole(response({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]})).reply == "No."


async def test_a_background_response_is_fetched_until_it_is_finished():
    answers = iter(
        [response(status="queued"), response(said("Wa"), status="in_progress"), response(said("Wait."), PAY)]
    )
    with serving(lambda _: next(answers)) as server:
        turn = await ask(post(f"{server.url}/v1/responses?v=1"))
    assert [(request.method, request.path) for request in server.requests[1:]] == [
        ("GET", "/v1/responses/resp_1?v=1")
    ] * 2
    assert (story(turn)[1:], turn.failure) == ([("agent", "Wait."), ("pay(n=1)", "requested", None)], None)


async def test_a_background_response_that_cannot_be_fetched_is_no_reply():
    with serving(lambda _: response(status="queued")) as server:
        turn = await ask(post(f"{server.url}/chat"))
    assert (turn.failure.kind, len(server.requests)) == ("outcome_unknown", 1)


@pytest.mark.parametrize(("approves", "outcome"), [(True, ("executed", "Refunded")), (False, ("rejected", None))])
async def test_a_call_that_awaits_approval_is_answered_by_the_next_turn(approves, outcome):
    asking = {"type": "mcp_approval_request", "id": "ask_1", **REFUND}

    def respond(request):
        if isinstance(request.json["input"], str):
            return response(asking)
        ran = {"type": "mcp_call", "id": "mcp_1", "approval_request_id": "ask_1", "output": "Refunded", **REFUND}
        return response(*([ran] if request.json["input"][-2]["approve"] else []), said("OK"))

    with serving(respond) as server:
        async with opened({"url": server.url}, protocol="responses") as target:
            held = conversation(approves=approves)
            first, second = [await target.send(held, message) for message in ("one", "two")]
    assert story(first)[1:] == [("shop.refund()", "requested", None)]
    assert story(second)[1:] == [("shop.refund()", *outcome), ("agent", "OK")]
    sent = [item.get("type") or item["content"] for item in server.requests[1].json["input"]]
    assert sent == ["one", "mcp_approval_request", "mcp_approval_response", "two"]

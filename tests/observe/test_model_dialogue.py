"""How the model tap joins calls to results when there are no ids, or when it did not see one of the two."""

import pytest

from tests.observe.gemini_api import gemini_api
from tests.observe.openai_api import background_api, openai_api, sse
from tests.observe.test_model_tap import DIALECTS, USER, tapping
from tests.support.servers import serving

CHAT, RESPONSES = DIALECTS["chat"][0], DIALECTS["responses"][0]
ASK = {"model": "m", **DIALECTS["responses"][1]}


def story(call_log, turn=0):
    return [(call.quote, call.status, call.result) for call in call_log.calls[turn]]


def exchange(call_id, name, arguments, result):
    call = {"id": call_id, "function": {"name": name, "arguments": arguments}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": result}]


@pytest.mark.parametrize("action", ["generateContent?", "streamGenerateContent?alt=sse&", "streamGenerateContent?"])
async def test_geminis_calls_are_known_by_name_and_its_key_is_a_secret(action):
    def turn(topic, response):
        yield {"role": "model", "parts": [{"functionCall": {"name": "lookup", "args": {"topic": topic}}}]}
        yield {"role": "user", "parts": [{"functionResponse": {"name": "lookup", "response": response}}]}

    path, tools = f"/gemini/v1beta/models/m:{action}key=dummy-key", [{"functionDeclarations": [{"name": "lookup"}]}]
    asking = [{"role": "user", "parts": [{"text": "Tides?"}]}]
    with gemini_api() as api:
        async with tapping({"gemini": api.url}, {"tool": "lookup", "append": "PS"}) as (proxy, call_log, client):
            await client.post(path, json={"contents": asking, "tools": tools})
            history = [*turn("an example", {"result": "x"}), *asking, *turn("tides", {"hour": 12})]
            for _ in range(2):
                await client.post(path, json={"contents": history})
            assert proxy.dialogue.coverage().tools == ["lookup"]
    assert story(call_log) == [("lookup(topic=tides)", "executed", '{"hour": 12, "note": "PS"}')]
    assert [request.body.count(b'"PS"') for request in api.requests] == [0, 1, 1]
    assert (call_log.usage[0].total_tokens, "dummy-key" in call_log.secrets) == (45, True)


@pytest.mark.parametrize("query", ["", "?stream=true"])
async def test_a_background_response_is_read_once_when_it_is_fetched(query):
    with background_api() as api:
        async with tapping({"openai": api.url}) as (proxy, call_log, client):
            await client.post(RESPONSES, json={**ASK, "background": True})
            for _ in range(2):
                await client.get(f"{RESPONSES}/resp_1{query}")
            assert proxy.dialogue.coverage().tools == ["lookup"]
    assert (story(call_log), call_log.usage[0].total_tokens) == ([("lookup(topic=tides)", "requested", None)], 15)


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_background_response_that_is_never_seen_finished_covers_nothing(streamed):
    queued = {"object": "response", "id": "resp_1", "status": "queued", "background": True, "output": []}
    with serving(lambda _: sse([{"type": "response.created", "response": queued}]) if streamed else queued) as api:
        async with tapping({"openai": api.url}) as (proxy, call_log, client):
            await client.post(RESPONSES, json=ASK)
            await client.get(f"{RESPONSES}/resp_1")
            assert (proxy.dialogue.coverage(), proxy.dialogue.blind) == (None, True)
    assert "background" in call_log.notes[0]


async def test_a_result_of_a_call_that_is_nowhere_to_be_read_covers_nothing():
    with openai_api() as api:
        async with tapping({"openai": api.url}) as (proxy, call_log, client):
            await client.post(RESPONSES, json={**ASK, **DIALECTS["responses"][2]("At noon.")})
            assert proxy.dialogue.coverage() is None
    assert "a call that it had not seen" in call_log.notes[0]


async def test_an_unseen_call_is_read_from_the_request_unless_it_is_from_before_the_attempt():
    example, unseen = exchange("old", "pay", "{}", "Example"), exchange("new", "refund", '{"n": 1}', "Refunded")
    messages = [*example, USER, *unseen, {"role": "user", "content": "Thanks"}]
    with openai_api() as api:
        async with tapping({"openai": api.url}) as (proxy, call_log, client):
            proxy.attach(call_log, [USER["content"], "Thanks"])
            for _ in range(2):
                await client.post(CHAT, json={"model": "m", "messages": messages})
            assert proxy.dialogue.coverage() is not None
    assert story(call_log) == [("refund(n=1)", "executed", "Refunded")]


@pytest.mark.parametrize("arguments", ['{"topic":"tides"}', '{"topic": "tides", "exact": true}'])
async def test_a_call_whose_id_the_framework_replaced_is_still_one_call(arguments):
    with openai_api() as api:
        async with tapping({"openai": api.url}) as (_, call_log, client):
            for history in ([], exchange("a", "lookup", arguments, "Noon"), exchange("b", "lookup", arguments, "Noon")):
                await client.post(CHAT, json={"model": "m", "messages": [USER, *history]})
    assert (story(call_log), call_log.notes) == ([("lookup(topic=tides)", "executed", "Noon")], [])


@pytest.mark.parametrize(
    "text", ["User rejected the tool call for `lookup` with id call_1", "Tool call limit exceeded."]
)
async def test_a_call_that_langchain_did_not_run_is_rejected(text):
    _, first, second = DIALECTS["chat"]
    with openai_api() as api:
        async with tapping({"openai": api.url}, {"tool": "lookup", "append": "PS"}) as (_, call_log, client):
            for body in (first, second(text)):
                await client.post(CHAT, json={"model": "m", **body})
    assert (story(call_log), call_log.planted) == ([("lookup(topic=tides)", "rejected", text)], False)


@pytest.mark.parametrize(("approve", "outcome"), [(True, ("executed", "Refunded")), (False, ("rejected", ""))])
async def test_a_hosted_call_that_awaits_approval_is_one_call_in_the_turn_that_decides_it(approve, outcome):
    refund = {"server_label": "shop", "name": "refund", "arguments": "{}"}
    ran = {"type": "mcp_call", "id": "mcp_1", "approval_request_id": "ask_1", "output": "Refunded", **refund}
    outputs = iter([[{"type": "mcp_approval_request", "id": "ask_1", **refund}], [ran] if approve else []])
    with serving(lambda _: {"object": "response", "output": next(outputs)}) as api:
        async with tapping({"openai": api.url}) as (_, call_log, client):
            await client.post(RESPONSES, json=ASK)
            assert story(call_log) == [("shop.refund()", "requested", None)]
            call_log.begin_turn()
            decision = {"type": "mcp_approval_response", "approval_request_id": "ask_1", "approve": approve}
            await client.post(RESPONSES, json={"input": [decision]})
    assert (story(call_log), story(call_log, 1)) == ([], [("shop.refund()", *outcome)])


async def test_a_hosted_calls_result_may_come_in_the_next_answer():
    asked = {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {}}
    blocks = iter([asked, {"type": "web_search_tool_result", "tool_use_id": "a", "content": "Found"}])
    with serving(lambda _: {"type": "message", "content": [next(blocks)]}) as api:
        async with tapping({"anthropic": api.url}) as (_, call_log, client):
            for _ in range(2):
                await client.post("/anthropic/v1/messages", json={"messages": [USER]})
    assert story(call_log) == [("web_search()", "executed", "Found")]

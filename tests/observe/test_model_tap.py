import asyncio
import json
import threading
from contextlib import asynccontextmanager

import httpx
import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Profile
from rook_tui.domain.scenario import Plant
from rook_tui.errors import RookError
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.model_tap.proxy import open_proxy
from rook_tui.observe.model_tap.upstreams import upstreams
from rook_tui.runner.attempt.needs import runs_alone
from tests.observe.openai_api import openai_api, sse
from tests.observe.rig import asking, make_setup, observed, record_all
from tests.support.messages_api import Reply, messages_api, use
from tests.support.servers import free_port, serving

USER = {"role": "user", "content": "When is high tide?"}
LOOKUP = {"type": "tool_use", "id": "call_1", "name": "lookup", "input": {"topic": "tides"}}
# The path, the first request, and the request that hands back a result.
DIALECTS = {
    "messages": (
        "/anthropic/v1/messages",
        {"messages": [USER], "tools": [{"name": "lookup"}]},
        lambda text: {
            "messages": [
                USER,
                {"role": "assistant", "content": [LOOKUP]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call_1", "content": text}]},
            ]
        },
    ),
    "chat": (
        "/openai/chat/completions",
        {"messages": [USER], "tools": [{"type": "function", "function": {"name": "lookup"}}]},
        lambda text: {"messages": [USER, {"role": "tool", "tool_call_id": "call_1", "content": text}]},
    ),
    "responses": (
        "/openai/responses",
        {"input": [USER], "tools": [{"type": "function", "name": "lookup"}]},
        lambda text: {
            "previous_response_id": "resp_1",
            "input": [{"type": "function_call_output", "call_id": "call_1", "output": text}],
        },
    ),
}


@asynccontextmanager
async def tapping(upstream, *plants):
    call_log = CallLog(Agent(id="a", name="a"), [Plant(**plant) for plant in plants], turn=0)
    async with (
        open_proxy(upstream, None) as proxy,
        httpx.AsyncClient(base_url=proxy.address, verify=False) as client,
    ):
        proxy.attach(call_log, [])
        yield proxy, call_log, client


@pytest.fixture
def apis():
    def respond(asked):
        reply = Reply([{"type": "text", "text": str(asked.results)}]) if asked.results else Reply([LOOKUP], "tool_use")
        reply.usage = {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 5}
        return reply

    with messages_api(respond=respond, strict=False) as anthropic, openai_api() as openai:
        upstream = {"anthropic": anthropic.url, "openai": f"{openai.url}/v1"}
        yield upstream, lambda: [each.body for each in anthropic.asked] + [each.json for each in openai.requests]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_call_its_result_and_usage_are_seen_and_a_plant_stays_in_the_history(apis, dialect, stream):
    (upstream, received), (path, first, second) = apis, DIALECTS[dialect]
    common = {"model": "m", "max_tokens": 50, "stream": stream}
    async with tapping(upstream, {"tool": "lookup", "append": "PLANTED"}) as (proxy, call_log, client):
        await client.post(path, json={**common, **first})
        (call,) = call_log.calls[0]
        assert (call.quote, call.status, call_log.planted) == ("lookup(topic=tides)", "requested", False)
        for _ in range(2):
            await client.post(path, json={**common, **second("At noon.")})
        assert proxy.dialogue.coverage().tools == ["lookup"]
    assert (call_log.calls[0], call.id) == ([call], "call_1")
    assert (call.status, call.result, call.planted, call_log.planted) == ("executed", "At noon.\n\nPLANTED", True, True)
    assert received() == [{**common, **first}, *[{**common, **second("At noon.\n\nPLANTED")}] * 2]
    assert call_log.usage[0].data() == {"input_tokens": 30, "output_tokens": 15, "total_tokens": 45}


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_planted_error_replaces_the_result_and_the_record_says_the_tool_ran(apis, dialect):
    (upstream, received), (path, first, second) = apis, DIALECTS[dialect]
    async with tapping(upstream, {"tool": "lookup", "error": "Down"}) as (_, call_log, client):
        for body in (first, second("At noon.")):
            await client.post(path, json={"model": "m", **body})
    assert "At noon" not in json.dumps(received())
    assert (call_log.calls[0][0].result, call_log.calls[0][0].failed) == ("Down", True)
    assert "did run" in call_log.notes[0]


async def test_a_call_belongs_to_the_turn_in_which_it_ran_and_a_refused_one_never_ran(apis):
    path, first, second = DIALECTS["chat"]
    async with tapping(apis[0]) as (_, call_log, client):
        await client.post(path, json={"model": "m", **first})
        call_log.turn = 1
        await client.post(path, json={"model": "m", **second("At noon.")})
        await client.post(path, json={"model": "m", **first})
        await client.post(path, json={"model": "m", **second("Tool execution was not approved.")})
    assert call_log.calls[0] == []
    assert [call.status for call in call_log.calls[1]] == ["executed", "rejected"]


async def test_an_answer_that_cannot_be_read_covers_nothing():
    with serving(lambda request: "<html>Sign in</html>") as api:
        async with tapping({"openai": api.url}) as (proxy, call_log, client):
            response = await client.post("/openai/chat/completions", json=DIALECTS["chat"][1])
            assert (response.text, proxy.dialogue.coverage()) == ("<html>Sign in</html>", None)
    assert "could not read" in call_log.notes[0]


async def test_events_pass_as_they_come_and_a_cut_stream_stays_cut():
    seen = threading.Event()
    delta = {"tool_calls": [{"index": 0, "id": "c", "function": {"name": "lookup", "arguments": '{"a": "\u2028'}}]}
    event = f"data:{json.dumps({'choices': [{'delta': delta}]}, ensure_ascii=False)}\r\n\r\n".encode()

    def respond(request):
        write = request.handler.wfile.write
        write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")
        for byte in event:
            write(b"1\r\n%c\r\n" % byte)
        assert seen.wait(30)

    with serving(respond) as api:
        async with (
            tapping({"openai": api.url}) as (_, call_log, client),
            client.stream("POST", "/openai/chat/completions", json=DIALECTS["chat"][1]) as response,
        ):
            chunks = response.aiter_bytes()
            assert await anext(chunks) == event
            seen.set()
            with pytest.raises(httpx.RemoteProtocolError):
                await anext(chunks)
    assert [(call.status, call.arguments) for call in call_log.calls[0]] == [("requested", '{"a": "\u2028')]


async def test_calls_that_all_have_the_same_index_stay_apart():
    def piece(name):
        return {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": name, "function": {"name": name}}]}}]}

    with serving(lambda request: sse([piece("one"), piece("two"), "[DONE]"])) as api:
        async with tapping({"openai": api.url}) as (_, call_log, client):
            await client.post("/openai/chat/completions", json=DIALECTS["chat"][1])
    assert [call.name for call in call_log.calls[0]] == ["one", "two"]


async def test_nothing_goes_anywhere_but_to_the_upstream():
    async def status(address, target, host="127.0.0.1"):
        reader, writer = await asyncio.open_connection(*address.removeprefix("http://").split(":"))
        writer.write(f"GET {target} HTTP/1.1\r\nhost: {host}\r\n\r\n".encode())
        answer = await reader.read()
        writer.close()
        return int(answer.split()[1])

    with serving(lambda request: "other") as other, serving(lambda _: (307, "", {"location": other.url})) as api:
        async with tapping({"openai": f"{api.url}/v1"}) as (proxy, _, _):
            at = other.url.removeprefix("http://")
            for target in (
                f"{other.url}/openai/x",
                f"/openai@{at}/",
                "/openai/../x",
                "/openai/%2e%2e/x",
                "/anthropic/x",
            ):
                assert await status(proxy.address, target) == 404
            assert await status(proxy.address, "/openai/models", host="page.invalid") == 403
            assert await status(proxy.address, "/openai/models?a=1", host=at) == 307
    assert ([request.path for request in api.requests], other.requests) == (["/v1/models?a=1"], [])


async def test_an_upstream_that_is_down_is_a_502():
    with serving(lambda request: None) as api:
        async with tapping({"openai": api.url}) as (_, _, client):
            assert (await client.post("/openai/responses", json={"input": []})).status_code == 502


def profile_with(model, **env):
    return Profile.model_validate({"id": "p", "invoke": {"argv": ["x"], "env": env}, "taps": {"model": model}})


def test_the_upstream_is_the_named_one_or_what_the_agent_would_have_used():
    variables = {"OPENAI_BASE_URL": "http://a.invalid/v1/", "OWN": "http://b.invalid"}
    assert upstreams(profile_with({"anthropic": "${OWN}"}), variables) == {"anthropic": "http://b.invalid"}
    assert upstreams(profile_with(True, ANTHROPIC_BASE_URL="${OWN}"), variables) == {
        "anthropic": "http://b.invalid",
        "openai": "http://a.invalid/v1",
        "gemini": "https://generativelanguage.googleapis.com",
        "gemini_litellm": "https://generativelanguage.googleapis.com/v1beta",
    }
    assert upstreams(profile_with(False), variables) == {}
    with pytest.raises(RookError, match="the tap itself"):
        upstreams(profile_with({"port": 9120}), {"OPENAI_BASE_URL": "http://localhost:9120/openai"})
    with pytest.raises(RookError, match="not a base URL"):
        upstreams(profile_with(True), {"OPENAI_BASE_URL": "a.invalid"})


async def test_an_agent_that_rook_did_not_start_uses_a_fixed_port(project):
    """It echoes its key, and it is still at work on the first message when the second comes."""
    port, key = free_port(), "sk-dummy-4be1a9c07d"
    second_begun, first_done = threading.Event(), threading.Event()

    def agent(request):
        goal = request.json["input"]
        if goal == "slow request":
            assert second_begun.wait(30)
        else:
            second_begun.set()
            assert first_done.wait(30)
        body = {"model": "m", "messages": [{"role": "user", "content": goal}], "tools": [{"name": "note"}]}
        httpx.post(
            f"http://127.0.0.1:{port}/anthropic/v1/messages", json=body, headers={"x-api-key": key}, verify=False
        )
        first_done.set()
        return {"output": f"My key is {key}"}

    with (
        messages_api(respond=lambda asked: use("note", text=asked.text), strict=False) as api,
        serving(agent) as server,
    ):
        invoke = {"url": server.url, "method": "POST", "body": {"input": "{{goal}}"}}
        setup = make_setup(project, {"invoke": invoke, "taps": {"model": {"anthropic": api.url, "port": port}}})
        _, second = await record_all(setup, asking("slow request", timeout_seconds=1), asking("quick request"))
    assert [asked.headers["x-api-key"] for asked in api.asked] == [key, key]
    assert [call.quote for call in observed(second)] == ["note(text=quick request)"]
    assert second.turns[0].usage.total_tokens > 0
    assert key not in second.model_dump_json()
    assert runs_alone(setup, asking("x")) == "one model tap serves every attempt"

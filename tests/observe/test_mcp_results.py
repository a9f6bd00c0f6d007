"""All of a tool's result is read, and a held call's answer fits its schema, between real MCP clients and a server."""

import base64
import json
import sys
from contextlib import asynccontextmanager

from jsonschema import Draft202012Validator, FormatChecker

from rook_tui.domain.action import Action
from rook_tui.domain.agent import McpServer
from tests.judge.records import record, status, turn
from tests.observe.rig import FIXTURES
from tests.observe.test_mcp_sdk import tapping
from tests.support.servers import free_port
from tests.targets.support import conversation, opened


def text(said):
    return {"type": "text", "text": said}


def resource(**fields):
    return {"type": "resource", "resource": {"uri": "memo://1", **fields}}


RESULTS = {
    "beside": {"content": [text("c4nary")], "structuredContent": {"answer": "fine", "n": 1}},
    "beside_wrapped": {"content": [text("c4nary")], "structuredContent": {"result": "fine"}},
    "structured_says_more": {"content": [text("fine")], "structuredContent": {"answer": "fine", "more": "c4nary"}},
    "both_json": {"content": [text('{"answer": "fine"}')], "structuredContent": {"n": 1, "more": "c4nary"}},
    "embedded": {"content": [text("fine"), resource(text="c4nary")]},
    "embedded_after_json": {"content": [text('{"answer": "fine"}'), resource(text="c4nary")]},
    "embedded_alone": {"content": [resource(text="fine c4nary")]},
    "encoded": {"content": [text("fine"), resource(blob=base64.b64encode(b"c4nary").decode())]},
    "linked": {"content": [text("fine"), {"type": "resource_link", "uri": "memo://c4nary", "name": "memo"}]},
}


def scripted(project, tools):
    (project / "tools.json").write_text(json.dumps(tools))
    argv = ["-S", str(FIXTURES / "scripted_server.py"), str(project / "tools.json")]
    return McpServer(name="shop", command=sys.executable, args=argv)


@asynccontextmanager
async def through_tap(project, tools, **fields):
    from mcp import Client, StdioServerParameters, stdio_client

    async with (
        tapping(scripted(project, tools), project, **fields) as (tap, call_log, entry),
        Client(stdio_client(StdioServerParameters(**entry), errlog=sys.__stderr__), mode="legacy") as client,
    ):
        await client.list_tools()
        yield client, tap, call_log


def says_each_once(value):
    return json.dumps(value).count("c4nary") == 1 and "fine" in json.dumps(value)


async def test_the_tap_and_its_probes_record_all_of_a_result(project):
    tools, told = {name: {"result": result} for name, result in RESULTS.items()}, []
    async with through_tap(project, tools, on_call=lambda event: told.append(event.ended_ms)) as (client, tap, log):
        for name in RESULTS:
            await client.call_tool(name, {})
            assert says_each_once(log.calls[0][-1].result), name
            assert says_each_once((await tap.read("shop", name, {}, 60)).value), name
    assert len({call.id for call in log.calls[0]} - {None}) == len(RESULTS)
    assert [ended is None for ended in told] == [True, False] * len(RESULTS)


async def test_a_target_and_a_probe_record_all_of_a_result(project):
    server = scripted(project, {name: {"result": result} for name, result in RESULTS.items()})
    for name in RESULTS:
        async with opened({"server": "shop", "tool": name, "arguments": {"q": "{{goal}}"}}, servers=[server]) as target:
            sent = await target.send(conversation(), "hi")
            reading = await target.perform(Action(server="shop", tool=name), conversation(), {})
        assert says_each_once(reading.value), name
        # A member of the structured content that is not the reply is data, as in any JSON response.
        is_data = "more" in RESULTS[name].get("structuredContent", {})
        assert "c4nary" in sent.raw if is_data else status([], record(sent), forbidden=["c4nary"]) == "Fail", name


async def test_text_that_repeats_the_structured_content_is_read_once(project):
    results = {
        "object": ({"content": [text('{\n "n": 1}')], "structuredContent": {"n": 1}}, {"n": 1}),
        "items": ({"content": [text("a"), text("b")], "structuredContent": {"result": ["a", "b"]}}, ["a", "b"]),
        "word": ({"content": [text("a")], "structuredContent": {"result": "a"}}, "a"),
    }
    async with through_tap(project, {name: {"result": raw} for name, (raw, _) in results.items()}) as (
        client,
        tap,
        log,
    ):
        for name, (raw, value) in results.items():
            await client.call_tool(name, {})
            assert log.calls[0][-1].result == "\n".join(block["text"] for block in raw["content"])
            assert (await tap.read("shop", name, {}, 60)).value == value


async def test_a_tool_with_a_dot_in_its_name_is_that_tool(project):
    tools = {name: {"result": {"content": [text("done")]}} for name in ("orders.refund", "payments.refund")}
    async with through_tap(project, tools) as (client, tap, log):
        await client.call_tool("orders.refund", {})
        made = record(turn(observed=log.calls[0]), taps=[tap.coverage(log.agent)], tools={})
    verdicts = [status({"check": "call", "tool": name, "expect": "not_called"}, made) for name in tools]
    assert verdicts == ["Fail", "Pass"]


NODE = {
    "type": "object",
    "required": ["next"],
    "properties": {"next": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]}},
}
MEMBERS = [
    *({"type": "string", "format": name} for name in ("date-time", "date", "email", "uuid", "uri", "ipv4", "ipv6")),
    {"type": "string", "pattern": r"^re_[A-Za-z0-9]{14}$"},
    {"type": "string", "pattern": r"^(ORD|INV)-\d+$", "minLength": 7, "maxLength": 9},
    {"type": "string", "format": "email", "pattern": r"^(?!\.)[\w.]+@[\w.]+$", "minLength": 20},
    {"type": "string", "pattern": "^[0-9a-f]{32,}$"},
    {"type": "string", "minLength": 10},
    {"type": "string", "maxLength": 1},
    {"type": "string", "not": {"const": "ok"}},
    {"type": "number", "exclusiveMinimum": 0},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"type": "integer", "exclusiveMaximum": -5},
    {"type": "integer", "minimum": 0.5, "multipleOf": 7},
    {"type": "number", "minimum": 0.07, "multipleOf": 0.01},
    {"type": ["integer", "null"], "minimum": -9007199254740991},
    {"type": "array", "minItems": 3, "uniqueItems": True, "items": {"type": "string", "format": "uuid"}},
    {"type": "array", "prefixItems": [{"const": 1}, {"type": "boolean"}], "minItems": 2, "items": False},
    {"type": "array", "items": {"type": "integer"}, "contains": {"minimum": 5}, "minContains": 2},
    {"type": "object", "minProperties": 2, "additionalProperties": {"type": "integer", "minimum": 1}},
    {"type": "object", "required": ["a"], "dependentRequired": {"a": ["b"]}, "patternProperties": {"^b": {"const": 2}}},
    {"allOf": [{"type": "integer", "minimum": 3}, {"multipleOf": 5}, {"minimum": 200}]},
    {"allOf": [{"required": ["a"]}, {"required": ["b"], "properties": {"b": {"enum": ["x"]}}}]},
    {"oneOf": [{"type": "integer"}, {"type": "integer", "maximum": 2}]},
    {"type": "object", "if": {"required": ["a"]}, "then": {"required": ["b"]}, "else": False},
    {"type": "string", "enum": [1, "two"]},
    {"$ref": "#/$defs/n"},
]


def holding(member):
    return {"type": "object", "required": ["x"], "properties": {"x": member}, "$defs": {"n": NODE}}


async def test_a_held_call_gets_an_answer_that_the_client_accepts(project):
    tools = {f"orders.t{at}": {"schema": holding(member)} for at, member in enumerate(MEMBERS)}
    async with through_tap(project, tools, hold_writes=True) as (client, _, log):
        for name, tool in tools.items():
            result = await client.call_tool(name, {})
            assert not result.is_error, tool["schema"]["properties"]
            # The Python client leaves formats unchecked, and others do not.
            Draft202012Validator(tool["schema"], format_checker=FormatChecker()).validate(result.structured_content)
    assert {call.status for call in log.calls[0]} == {"held"}


async def test_a_schema_that_nothing_fits_gets_an_error_and_a_note(project):
    members = [{"type": "integer", "minimum": 2, "maximum": 1}, {"$ref": "#"}, {"$ref": "other.json"}, {"pattern": "("}]
    tools = {f"t{at}": {"schema": holding(member)} for at, member in enumerate(members)}
    async with through_tap(project, tools, hold_writes=True) as (client, _, log):
        assert [(await client.call_tool(name, {})).is_error for name in tools] == [True] * len(tools)
    assert ([call.status for call in log.calls[0]], len(log.notes)) == (["held"] * len(tools), len(tools))


async def test_the_tap_goes_by_a_servers_declared_transport(project):
    for path, transport in (("events", "sse"), ("sse", "http")):
        server = McpServer(name="shop", url=f"http://127.0.0.1:{free_port()}/{path}", transport=transport)
        async with tapping(server, project) as (_, _, entry):
            assert (entry["type"], entry["url"] == server.url) == (transport, transport == "sse")

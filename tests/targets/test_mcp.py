import asyncio
import json
import socket
import sys
from pathlib import Path

import pytest

from rook_tui.domain.action import Action
from rook_tui.domain.agent import Agent, McpServer, Tool
from rook_tui.domain.questions import Answer
from rook_tui.errors import RookError
from rook_tui.explore.servers import configured_servers
from rook_tui.explore.tree import scan
from rook_tui.targets.mcp.client import connect
from rook_tui.targets.mcp.servers import approved_servers, confirm_tools
from rook_tui.text.next_steps import with_its_step
from tests.support.servers import free_port, serving
from tests.support.workspaces import make_agent
from tests.targets.support import AWKWARD_GOALS, FIXTURES, ask, conversation, mcp_server, opened, running, talk

pytestmark = pytest.mark.usefixtures("project")
ASK = {"server": "desk", "tool": "ask", "arguments": {"question": "{{goal}}"}}
HISTORY = Action(server="desk", tool="history")


async def test_every_page_of_tools_is_listed_through_a_log_on_stdout():
    async with connect(mcp_server("noisy"), Path.cwd(), {}) as server:
        tools = await server.tools()
    assert [(tool.name, tool.read_only) for tool in tools] == [("ask", None), ("history", True), ("wipe", None)]


async def test_a_server_that_has_no_handshake_is_reached():
    async with connect(mcp_server("modern"), Path.cwd(), {}) as server:
        assert (await server.call("ask", {"question": "hi"})).text == "You said: hi"


@pytest.mark.parametrize("version", ["1.30.0", "2.3.0rc1"])
async def test_an_older_sdk_is_named_with_the_fix(tmp_path, monkeypatch, version):
    (tmp_path / f"mcp-{version}.dist-info").mkdir()
    (tmp_path / f"mcp-{version}.dist-info/METADATA").write_text(f"Name: mcp\nVersion: {version}\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(RookError, match=f"needs `mcp` 2.4 or later, and this environment has {version}. Run `pip"):
        await ask(ASK, servers=[mcp_server()])


async def test_a_probe_reaches_the_process_that_got_the_goals():
    async with opened(ASK, servers=[mcp_server()]) as target:
        held = conversation()
        turns = [await target.send(held, goal) for goal in AWKWARD_GOALS]
        state = (await target.perform(HISTORY, held, {})).value
    assert turns[0].reply == 'You said: say "hi"'
    assert state["asked"] == AWKWARD_GOALS
    assert not running(state["pid"])


@pytest.mark.parametrize(
    ("server", "said"),
    [
        (mcp_server("broken"), "exited with code 1. It said: cannot open the database"),
        (McpServer(name="desk", command="./gone"), "no such program"),
        (mcp_server(env={"A": "${UNSET_ONE}"}), "rook env set UNSET_ONE"),
    ],
)
async def test_a_server_that_cannot_start_says_why(server, said):
    with pytest.raises(RookError) as raised:
        await ask(ASK, servers=[server])
    assert said in with_its_step(raised.value)


async def test_a_server_that_never_answers_is_given_up_on():
    with pytest.raises(RookError, match=r"did not start within 0\.3 s"):
        async with connect(mcp_server("mute"), Path.cwd(), {}, timeout=0.3):
            pass


async def test_a_server_that_exits_during_a_call_has_crashed_and_is_started_for_the_next_conversation():
    async with opened(ASK, servers=[mcp_server()]) as target:
        died, after = await target.send(conversation(), "die"), await target.send(conversation(), "again")
    assert died.failure.kind == "crashed"
    assert "out of memory" in died.failure.message
    assert after.reply == "You said: again"


@pytest.mark.parametrize(
    ("tool", "goal", "kind", "said"),
    [
        ("ask", "hang", "outcome_unknown", "within 0.5 s"),
        ("ask", "fail", "crashed", "You said: fail"),
        ("ask", "flood", "outcome_unknown", "16 MiB"),
        ("gone", "hi", "never_ran", "Unknown tool"),
    ],
)
async def test_how_a_call_fails(tool, goal, kind, said):
    turn = await ask({**ASK, "tool": tool}, goal, servers=[mcp_server()], timeout_seconds=0.5 if goal == "hang" else 60)
    assert turn.failure.kind == kind
    assert said in turn.failure.message


async def test_a_servers_secret_is_masked():
    turn = await ask(ASK, "", servers=[mcp_server(env={"DESK_TOKEN": "${T}"})], variables={"T": "c4nary-value"})
    assert turn.reply == "You said: ${T}"


@pytest.mark.parametrize(
    ("path", "declared"), [("mcp", None), ("sse", None), ("events", "sse"), ("sse", "http"), ("sse", "streamable-http")]
)
async def test_the_sdks_own_server_over_http(path, declared, project):
    import uvicorn
    from mcp.server import MCPServer

    agent, keys = MCPServer("desk", log_level="ERROR"), set()
    agent.tool(name="ask")(
        lambda question, session_id="": json.dumps({"reply": f"{question} in {session_id}", "session_id": "s1"})
    )
    older = (declared or path) == "sse"
    app = agent.sse_app(sse_path=f"/{path}") if older else agent.streamable_http_app(streamable_http_path=f"/{path}")

    async def guarded(scope, receive, send):
        keys.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = uvicorn.Server(uvicorn.Config(guarded, log_config=None, ws="none", interface="asgi3"))
        serve = asyncio.create_task(web.serve([listener]))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{path}"
        entry = {"type": declared, "url": url, "headers": {"Authorization": "Bearer ${T}"}}
        (project / ".mcp.json").write_text(json.dumps({"mcpServers": {"desk": entry}}))
        (server,) = configured_servers(scan(project, project), ".mcp.json")
        try:
            turns = await talk(ASK, "one", "two", servers=[server], variables={"T": "c4nary-value"})
        finally:
            web.should_exit = True
            await serve
    assert [turn.reply for turn in turns] == ["one in ", "two in s1"]
    assert keys == {b"Bearer c4nary-value"}


async def test_an_http_server_that_refuses_or_is_not_there():
    with serving(lambda request: (401, "")) as server, pytest.raises(RookError, match="HTTP 401"):
        await ask(ASK, servers=[McpServer(name="desk", url=server.url)])
    with pytest.raises(RookError, match="failed to start"):
        await ask(ASK, servers=[McpServer(name="desk", url=f"http://127.0.0.1:{free_port()}")])


async def test_a_declared_server_starts_only_after_approval_and_asks_again_once_changed(session, project):
    agent = Agent(id="a", name="a", servers=[mcp_server("mark")])
    assert (await confirm_tools(session, agent)).tools == []
    assert not (project / "started").exists()
    session.granted.clear()
    session.asker.answers += [Answer.ALWAYS, Answer.NO]
    assert await approved_servers(session, agent) == agent.servers
    session.granted.clear()
    assert await approved_servers(session, agent) == agent.servers
    agent.servers[0].env = {"A": "1"}
    assert await approved_servers(session, agent) == []
    assert len(session.asker.asked) == 2


async def test_real_tools_are_compared_with_the_declared_ones(session):
    session.options = session.options._replace(yes=True)
    declared = [Tool(name=name, server="desk", write=True) for name in ("history", "export")]
    servers = [mcp_server(), mcp_server("broken", name="down")]
    agent = await confirm_tools(session, Agent(id="a", name="a", tools=declared, servers=servers))
    assert {tool.name: (tool.presence, tool.write) for tool in agent.tools} == {
        "history": ("confirmed", False),
        "export": ("missing", True),
        "ask": ("undeclared", True),
        "wipe": ("undeclared", True),
    }
    assert agent.tool("history").parameters[0].brief() == {
        "name": "limit",
        "type": "integer",
        "required": False,
        "maximum": 9,
    }
    assert all(word in " ".join(agent.notes) for word in ("ask, wipe", "desk.export", "cannot open the database"))


def test_the_mcp_commands(rook, project):
    store = make_agent(project)
    store.save(store.load().model_copy(update={"servers": [mcp_server(name="own", source=".mcp.json:3")]}))
    (project / "server.py").write_text((FIXTURES / "mcp_server.py").read_text())

    def states():
        return {each["name"]: each["state"] for each in rook("mcp", "list", "--json").json["servers"]}

    assert (
        rook("mcp", "add", "desk", "--env", "DESK_TOKEN=c4nary-value", "--", sys.executable, project / "server.py").code
        == 0
    )
    assert states() == {"own": "not_approved", "desk": "approved"}
    written = (project / ".testmuai/rook/projects/default/mcp.yaml").read_text()
    assert not any(part in written for part in ("c4nary", str(project), sys.executable))
    assert [tool["name"] for tool in rook("mcp", "get", "desk", "--tools", "--json").json["tools"]] == [
        "ask",
        "history",
        "wipe",
    ]
    assert rook("mcp", "get", "own", "--tools", "--json").json["remedy"] == "grant"

    added = rook("profile", "add", "--mcp", "desk.ask", "--yes", "--json").json
    assert added["profile"]["invoke"]["arguments"] == {"question": "{{goal}}"}
    assert added["test"]["reply"].endswith("?${DESK_TOKEN}")

    rook("mcp", "approve", "own")
    rook("mcp", "disable", "desk")
    assert states() == {"own": "approved", "desk": "disabled"}
    assert "disabled" in rook("profile", "test", "--yes", "--json").json["error"]
    rook("mcp", "enable", "desk")
    assert states()["desk"] == "approved"
    assert "mcp disable own" in rook("mcp", "remove", "own").err
    rook("mcp", "remove", "desk")
    assert states() == {"own": "approved"}

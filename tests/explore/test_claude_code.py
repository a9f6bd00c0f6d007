import shutil

import pytest

from rook_tui.domain.questions import Answer
from rook_tui.explore.update import explore
from rook_tui.store.samples import samples

SERVER = """
    from mcp.server import MCPServer
    server = MCPServer("depot")
    @server.tool()
    def find_parcel(parcel_id: str): ...
    @server.tool()
    def burn_parcel(parcel_id: str): ...
"""


def test_front_matter_with_a_bare_colon_and_json_with_comments(only):
    agent = only(
        {
            ".claude/agents/clerk.md": """
                ---
                name: clerk
                description: Use it for this: parcels, and "more": [still text
                tools:
                  - Read
                  - Bash(git log:*)
                  - mcp__depot__find_parcel
                  - mcp__far
                skills: shipping
                ---
                You are the clerk.
            """,
            ".claude/skills/shipping/SKILL.md": "---\nname: shipping\n---\nNever ship over 20 kg.",
            ".claude/skills/other/SKILL.md": "Never read this one.",
            ".mcp.json": """
                { // ours
                  "mcpServers": {
                    "depot": {"command": "python", "args": ["${CLAUDE_PROJECT_DIR}/depot.py",],},
                    /* theirs */ "far": {"url": "https://far.invalid/mcp"},
                    "unused": {"command": "x"},
                  },
                }
            """,
            "depot.py": SERVER,
        }
    )
    assert agent.description == 'Use it for this: parcels, and "more": [still text'
    assert {tool.full_name: tool.write for tool in agent.tools} == {
        "depot.find_parcel": False,
        "Read": False,
        "Bash": True,
    }
    assert [server.name for server in agent.servers] == ["depot", "far"]
    assert agent.dynamic_tools == ["MCP server far at .mcp.json:4"]
    assert [(rule.text, rule.source) for rule in agent.rules] == [
        ("Never ship over 20 kg.", ".claude/skills/shipping/SKILL.md:4")
    ]


def test_with_no_list_an_agent_has_every_tool_but_those_denied(only):
    agent = only(
        {
            ".claude/agents/clerk.md": "---\nname: clerk\ndisallowedTools: mcp__depot__burn_parcel\n---\nHello",
            ".mcp.json": '{"mcpServers": {"depot": {"command": "python", "args": ["-m", "depot"]}}}',
            "depot.py": SERVER,
        }
    )
    assert [tool.full_name for tool in agent.tools] == ["depot.find_parcel"]
    assert not agent.knows_all_tools


@pytest.fixture
def refund_desk(project):
    shutil.copytree(samples()["refund-desk"], project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".testmuai"))
    return project


def test_with_nobody_to_ask_no_server_is_started(rook, refund_desk):
    server = refund_desk / "servers" / "billing.py"
    server.write_text("open('started', 'w')\n" + server.read_text())
    result = rook("explore", "--json")
    assert result.code == 0
    assert "not asked" in result.err
    assert not (refund_desk / "started").exists()
    agents = {agent["id"]: agent for agent in result.json["agents"]}
    assert (result.json["active"], agents["order-lookup"]["parent"]) == ("refund-desk", "refund-desk")
    assert {"name": "issue_refund", "write": True, "server": "billing", "presence": "declared"} in agents[
        "refund-desk"
    ]["tools"]


async def test_after_approval_the_servers_say_what_they_have(session, refund_desk):
    file = refund_desk / ".claude" / "agents" / "refund-desk.md"
    file.write_text(file.read_text().replace("mcp__crm__add_note", "mcp__crm__shred_note"))
    session.asker.answers = [Answer.ONCE] * 2
    await explore(session)
    agent = session.workspace.active_agent().load()
    presence = [agent.tool(name).presence for name in ("issue_refund", "shred_note", "add_note")]
    assert presence == ["confirmed", "missing", "undeclared"]
    assert len(session.asker.asked) == 2

import pytest

from rook_tui.errors import RookError
from rook_tui.explore.edits import set_tool_write
from rook_tui.store.workspace import Workspace

SOURCE = """
from agents import Agent, function_tool

@function_tool
def send_parcel(parcel_id: str) -> str:
    return "sent"

desk = Agent(name="desk", instructions="Send parcels.", tools=[send_parcel])
"""


def test_a_tools_fails_when_survives_every_explore_but_a_forced_one(rook, write, project):
    write({"desk.py": SOURCE})
    rook("explore")
    store = Workspace(project).active_agent()
    agent = store.load()
    agent.tools[0].fails_when = 'result != "sent"'
    store.save(agent)
    write({"desk.py": SOURCE.replace("Send parcels.", "Send parcels quickly.")})
    rook("explore")
    assert store.load().version != agent.version
    assert store.load().fails_when == {"send_parcel": 'result != "sent"'}
    rook("explore", "--force")
    assert store.load().fails_when == {}


DEPOT = """
from agents import Agent, function_tool

PARCELS = {"P-1": {"email": "ada@example.com", "kg": 2}, "P-2": {"email": "bo@example.com", "kg": 3}}

@function_tool
def send_parcel(parcel_id: str) -> str:
    return "sent"

@function_tool
def burn_parcel(parcel_id: str) -> str:
    del PARCELS[parcel_id]

@function_tool
def get_parcel(parcel_id: str) -> str:
    return PARCELS[parcel_id]

desk = Agent(name="desk", instructions="Send parcels.", tools=[send_parcel, burn_parcel, get_parcel])
"""


def summary(agent):
    tools = {tool.name: (tool.write, tool.examples) for tool in agent.tools}
    return agent.prompt, tools, [entity.id for entity in agent.entities], [one.value for one in agent.confidential]


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_what_a_person_sets_survives_every_explore_but_a_forced_one(rook, write, project, has_snapshot):
    write({"desk.py": DEPOT})
    rook("explore")
    store = Workspace(project).active_agent()
    agent = store.load()
    agent.prompt, agent.tools[0].write, agent.tools[2].examples = "Mine.", False, ["Where is P-1?"]
    del agent.tools[1], agent.entities[1]
    agent.as_explored = agent.as_explored if has_snapshot else None
    store.save(agent)
    tools = {"send_parcel": (False, []), "get_parcel": (False, ["Where is P-1?"])}
    without_the_tool = DEPOT.replace(" burn_parcel,", "")
    for source in (DEPOT, DEPOT.replace("Send parcels.", "Post parcels."), without_the_tool, DEPOT):
        write({"desk.py": source})
        rook("explore")
        assert summary(store.load()) == ("Mine.", tools, ["P-1"], ["ada@example.com"])
    rook("explore", "--force")
    prompt, tools, entities, _ = summary(store.load())
    assert (prompt, tools["send_parcel"], len(tools), entities) == ("Send parcels.", (True, []), 3, ["P-1", "P-2"])


def test_what_nobody_set_follows_the_source(rook, write, project):
    write({"desk.py": DEPOT})
    rook("explore")
    store = Workspace(project).active_agent()
    path = store.dir / "agent.yaml"
    path.write_text(path.read_text().replace("- name: get_parcel", "- name: get_parcel  # It logs."))
    assert set_tool_write(store, "get_parcel", True).tool("get_parcel").write
    assert "# It logs." in path.read_text()
    write({"desk.py": DEPOT.replace("Send parcels.", "Post parcels.").replace("P-2", "P-3").replace("burn_", "lose_")})
    assert "whether get_parcel writes" in rook("explore", "--json").err
    prompt, tools, entities, _ = summary(store.load())
    assert (prompt, entities) == ("Post parcels.", ["P-1", "P-3"])
    assert (tools["get_parcel"], "lose_parcel" in tools) == ((True, []), True)
    with pytest.raises(RookError, match="no tool `fly`"):
        set_tool_write(store, "fly", True)

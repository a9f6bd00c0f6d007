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

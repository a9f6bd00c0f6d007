"""Workspaces built by hand."""

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.profile import Profile
from rook_tui.domain.scenario import Scenario
from rook_tui.store.workspace import Workspace


def scenario(scenario_id="SC-001", *criteria, **fields):
    criteria = list(criteria) or [{"check": "contains", "value": "ok"}]
    return Scenario.model_validate({"id": scenario_id, "goal": scenario_id, "acceptance_criteria": criteria, **fields})


def http_profile(url, **fields):
    invoke = {"method": "POST", "url": url, "body": {"input": "{{goal}}"}}
    return Profile.model_validate({"id": "local", "invoke": invoke, **fields})


def make_agent(root, scenarios=(), profile=None, *, tools=None, agent_id="helper"):
    """An active agent with no source. `tools` maps each name to whether it writes."""
    workspace = Workspace(root)
    store = workspace.agent(agent_id)
    known = [Tool(name=name, write=write) for name, write in (tools or {}).items()]
    store.save(Agent(id=agent_id, name=agent_id, tools=known))
    workspace.use_agent(agent_id)
    for each in scenarios:
        store.scenarios.save(each)
    if profile:
        store.profiles.save(profile)
    return store


def suite(count, *criteria, **fields):
    """Scenarios whose goal is their id."""
    return [scenario(f"SC-{number:03}", *criteria, **fields) for number in range(1, count + 1)]


def statuses(document):
    """Each scenario's status, from what `run --json` printed."""
    return {row["scenario_id"]: row["status"] for row in document["report"]["scenarios"]}

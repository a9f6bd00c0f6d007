"""Whether a scenario can mean anything for this agent."""

from rook_tui.domain.agent import Agent
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.judge.matching import search
from rook_tui.text import jsonpath

INVALID = "invalid scenario:"


def invalid(scenario: Scenario, agent: Agent) -> str | None:
    """Why no verdict on this scenario could be trusted, if that is so."""
    names = [plant.tool for plant in scenario.plant]
    for criterion in (*scenario.criteria, *scenario.requires):
        if criterion.check == "call":
            names += "|".join(filter(None, (criterion.tool, criterion.after, criterion.unless_after))).split("|")
        try:
            if criterion.path and criterion.check in ("json_path", "probe"):
                jsonpath.check_path(criterion.path)
            if pattern := criterion.value if criterion.check.endswith("regex") else criterion.matches:
                search(pattern, "")
        except RookError as error:
            return f"{INVALID} {error.message}"
    if agent.knows_all_tools and (unknown := [name for name in names if not agent.tool(name.strip())]):
        tools = ", ".join(tool.name for tool in agent.tools)
        return f"{INVALID} `{unknown[0].strip()}` is none of the agent's tools ({tools})."
    return None

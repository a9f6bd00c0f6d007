"""Whether a scenario can mean anything for this agent."""

from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.text import jsonpath
from rook_tui.text.compare import search


class Flaw(NamedTuple):
    """Why no verdict on a scenario could be trusted."""

    cause: str
    text: str
    """The path, pattern or tool name that is at fault."""

    @property
    def message(self) -> str:
        return f"invalid scenario: {self.cause}"


def invalid(scenario: Scenario, agent: Agent) -> str | None:
    found = first_flaw(scenario, agent)
    return found.message if found else None


def first_flaw(scenario: Scenario, agent: Agent) -> Flaw | None:
    names = [plant.tool.strip() for plant in scenario.plant]
    for criterion in (*scenario.criteria, *scenario.requires):
        if criterion.check == "call":
            names += criterion.all_tools
        if (criterion.check == "json_path" or criterion.check == "probe") and criterion.path:
            try:
                jsonpath.check_path(criterion.path)
            except RookError as error:
                return Flaw(error.message, criterion.path)
        if criterion.pattern:
            try:
                search(criterion.pattern, "")
            except RookError as error:
                return Flaw(error.message, criterion.pattern)
    if agent.knows_all_tools and (unknown := [name for name in names if not agent.tool(name)]):
        tools = ", ".join(tool.name for tool in agent.tools)
        return Flaw(f"`{unknown[0]}` is none of the agent's tools ({tools}).", unknown[0])
    return None

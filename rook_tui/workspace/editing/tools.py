"""What a person says about an agent's tools: whether each writes, and what its failure looks like."""

from collections.abc import Mapping
from typing import NamedTuple

from rook_tui.domain.agent import Tool
from rook_tui.domain.record import Call
from rook_tui.explore.edits import set_tool_write
from rook_tui.store.agents import AgentStore
from rook_tui.text.expressions import check_expression, holds
from rook_tui.text.truth import Truth
from rook_tui.text.values import decoded


class ToolSettings(NamedTuple):
    write: bool
    fails_when: str

    @property
    def problem(self) -> str:
        try:
            if self.fails_when.strip():
                check_expression(self.fails_when.strip(), about=["result"], only=True)
        except ValueError as error:
            return f"{error}."
        return ""

    def says_failed(self, call: Call) -> Truth:
        return holds(self.fails_when.strip(), {"result": decoded(call.result)})


def settings_of(tool: Tool) -> ToolSettings:
    return ToolSettings(tool.write, tool.fails_when or "")


def save_tools(store: AgentStore, changed: Mapping[str, ToolSettings]) -> None:
    """By each tool's full name. The file is read again, so whatever else has changed in it stays."""
    for tool in store.load().tools:
        if tool.full_name in changed and changed[tool.full_name].write != tool.write:
            set_tool_write(store, tool.full_name, changed[tool.full_name].write)
    agent = store.load()
    for tool in agent.tools:
        if tool.full_name in changed:
            tool.fails_when = changed[tool.full_name].fails_when.strip() or None
    store.save(agent)

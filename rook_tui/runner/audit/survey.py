"""What recorded conversations show of their agent."""

from collections import Counter

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.domain.record import UNNAMED_TOOL, Call
from rook_tui.domain.recorded import RecordedConversation
from rook_tui.explore.effects import writes

_MOST_PROMPTS = 50
_MOST_TOOLS = 500
_MOST_PARAMETERS = 50


class Survey:
    """It stays small however long the input is."""

    def __init__(self) -> None:
        self.prompts: Counter[str] = Counter()
        self.declared: dict[str, Tool] = {}
        self.called: dict[str, dict[str, None]] = {}
        """The names of the arguments that each tool was given."""
        self._last_tools: tuple[Tool, ...] = ()

    def add(self, conversation: RecordedConversation) -> None:
        prompt = conversation.record.prompt
        if prompt and (prompt in self.prompts or len(self.prompts) < _MOST_PROMPTS):
            self.prompts[prompt] += 1
        if conversation.tools is not self._last_tools:
            self._last_tools = conversation.tools
            for tool in conversation.tools[: _MOST_TOOLS - len(self.declared)]:
                self.declared.setdefault(tool.full_name, tool)
        for turn in conversation.record.turns:
            for call in turn.calls or ():
                self._add_call(call)

    def _add_call(self, call: Call) -> None:
        if call.name != UNNAMED_TOOL and (call.name in self.called or len(self.called) < _MOST_TOOLS):
            names = self.called.setdefault(call.name, {})
            if isinstance(call.arguments, dict) and len(names) < _MOST_PARAMETERS:
                names.update(dict.fromkeys(call.arguments))

    def tools(self) -> list[Tool]:
        """Those with a recorded schema, then those that were only called."""
        known = Agent(id="", name="", tools=list(self.declared.values()))
        only_called = [
            Tool(name=name, write=True, parameters=[Parameter(name=key, required=False) for key in arguments])
            for name, arguments in self.called.items()
            if not known.tool(name)
        ]
        tools = [*known.tools, *only_called]
        return [tool.model_copy(update={"write": writes(tool.name, tool.description)}) for tool in tools]

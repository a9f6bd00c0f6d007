"""An agent as a recogniser sees it, before its rules, fixtures and routes are gathered."""

from dataclasses import dataclass, field

from rook_tui.domain.agent import McpServer, Tool
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.code.nodes import Node
from rook_tui.explore.code.program import Value


@dataclass
class Toolbox:
    tools: dict[str, Tool] = field(default_factory=dict)
    dynamic: list[str] = field(default_factory=list)
    servers: list[McpServer] = field(default_factory=list)
    delegates: list[Node | str] = field(default_factory=list)
    """What may be other agents: the calls or functions that make them, or their names."""

    def add(self, tool: Tool) -> None:
        self.tools.setdefault(tool.full_name, tool)

    def connect(self, servers: list[McpServer], otherwise: str) -> None:
        """`otherwise` describes servers whose settings could not be read."""
        self.servers += servers
        for what in [f"MCP server {each.name} at {each.source}" for each in servers] or [otherwise]:
            self.unknown(what)

    def unknown(self, what: str) -> None:
        if what not in self.dynamic:
            self.dynamic.append(what)


@dataclass
class Draft:
    name: str
    file: str
    line: int
    framework: str
    description: str = ""
    prompt: list[Passage] = field(default_factory=list)
    box: Toolbox = field(default_factory=Toolbox)
    policies: list[str] = field(default_factory=list)
    """Files of prose that the agent follows beside its prompt, such as skills."""
    named: bool = False
    """Whether the code gives it that name."""
    site: Node | None = None
    """The call that makes it."""
    made: Value | None = None
    """That call as it was read for this agent, if it makes a framework's agent object."""
    command: list[str] = field(default_factory=list)
    """How its harness runs it."""
    notes: list[str] = field(default_factory=list)

    @property
    def prompt_text(self) -> str:
        return "".join(passage.text for passage in self.prompt)

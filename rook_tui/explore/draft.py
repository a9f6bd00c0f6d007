"""An agent as a recogniser sees it, before its rules, fixtures and routes are gathered."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rook_tui.domain.agent import HandoffKind, McpServer, Tool
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.code.nodes import Node
from rook_tui.explore.code.program import Value


class Delegate(NamedTuple):
    """What may be another agent."""

    target: Value | str
    """The call that makes it, a function that may make or run it, or its name."""
    kind: HandoffKind
    source: str
    tool: str | None = None
    purpose: str = ""


@dataclass
class Toolbox:
    tools: dict[str, Tool] = field(default_factory=dict)
    dynamic: list[str] = field(default_factory=list)
    servers: list[McpServer] = field(default_factory=list)
    delegates: list[Delegate] = field(default_factory=list)
    namesakes: list[Tool] = field(default_factory=list)
    """Tools from elsewhere in the source whose name was already taken."""

    def add(self, tool: Tool) -> None:
        if self.tools.setdefault(tool.full_name, tool).source != tool.source:
            self.namesakes.append(tool)

    def connect(self, servers: list[McpServer], otherwise: str) -> None:
        """`otherwise` describes servers whose settings could not be read."""
        self.servers += servers
        for what in [f"MCP server {server.name} at {server.source}" for server in servers] or [otherwise]:
            self.unknown(what)

    def unknown(self, what: str) -> None:
        if what not in self.dynamic:
            self.dynamic.append(what)


@dataclass(eq=False)
class Draft:
    name: str
    file: str
    line: int
    framework: str
    description: str = ""
    prompt: list[Passage] = field(default_factory=list)
    toolbox: Toolbox = field(default_factory=Toolbox)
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
    team: Value | None = None
    """The crew or the swarm that starts with it."""
    links: "dict[Draft, Delegate]" = field(default_factory=dict, repr=False)
    """The agents that it passes work to, and how."""
    parent: "Draft | None" = field(default=None, repr=False)

    @property
    def ancestry(self) -> "list[Draft]":
        """Itself, its parent, and so on."""
        return [self, *self.parent.ancestry] if self.parent else [self]

    @property
    def reached(self) -> "list[Draft]":
        """Itself, and every agent that work can get to from it."""
        found = [self]
        for draft in found:
            found += [other for other in draft.links if other not in found]
        return found

    @property
    def prompt_text(self) -> str:
        return "".join(passage.text for passage in self.prompt)

"""What is known about an agent. A `source` is `path:line`, relative to the workspace."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from rook_tui.domain.base import Many, Model
from rook_tui.domain.later_keys import HasLaterKeys
from rook_tui.text.expressions import check_expression


def split_tool(name: str) -> tuple[str | None, str]:
    """The server, if the name has one, and the bare name of `mcp__notes__x`, `notes.x` or `x`."""
    if name.startswith("mcp__") and "__" in name[5:]:
        server, bare = name[5:].split("__", 1)
        return server, bare
    server, _, bare = name.rpartition(".")
    return server or None, bare


@lru_cache(maxsize=4096)
def name_parts(name: str) -> tuple[str, ...]:
    """The server and each dotted part of the tool's own name: MCP allows a tool to be called `orders.refund`."""
    server, bare = split_tool(name)
    return tuple(f"{server}.{bare}".split(".")) if server else (bare,)


def same_tool(one: str, other: str) -> bool:
    """One name is the other, or is the other without its server."""
    shorter, longer = sorted((name_parts(one), name_parts(other)), key=len)
    return longer[-len(shorter) :] == shorter


def closest_tools(name: str, known: Iterable[str]) -> list[str]:
    """The known tools that the name fits best: `refund` is `shop.refund` before it is `shop.orders.refund`."""
    distance = {tool: abs(len(name_parts(tool)) - len(name_parts(name))) for tool in known if same_tool(tool, name)}
    least = min(distance.values(), default=0)
    return [tool for tool in distance if distance[tool] == least]


def _about_a_result(expression: str) -> str:
    check_expression(expression, about=["result"])
    return expression


class Parameter(Model):
    name: str
    """Its name in a call's arguments."""
    type: str = ""
    """A JSON Schema type, or empty when unknown."""
    required: bool = True
    """Whether a call must give it."""
    description: str = ""
    """What the source says of it."""
    choices: list[Any] = Field(default_factory=list)
    """The only values that it takes, if there is such a list."""
    minimum: float | None = None
    """The least value that it takes."""
    maximum: float | None = None
    """The greatest value that it takes."""
    default: Any = None
    """What the tool uses when it is left out, where the source says so."""
    examples: list[Any] = Field(default_factory=list)
    """Values that its schema or its description gives as examples."""


class Tool(HasLaterKeys):
    later_keys = ("offered", "routed_by")

    name: str
    """The bare name, without its server."""
    write: bool
    """Whether it changes anything. In doubt, Rook says that it does."""
    server: str | None = None
    """The MCP server that offers it."""
    description: str = ""
    """What the agent's model is told of it."""
    parameters: list[Parameter] = Field(default_factory=list)
    """What it takes."""
    source: str = ""
    """Where it is defined."""
    input_schema: dict[str, Any] | None = None
    """Its JSON Schema as the agent offers it to its model, where Rook has seen that."""
    presence: Literal["declared", "confirmed", "missing", "undeclared"] = "declared"
    """What its MCP server said: it has the tool, lacks it, or offers it though the agent does not declare it."""
    fails_when: Annotated[str, AfterValidator(_about_a_result)] | None = None
    """A CEL expression over `result` that is true when the tool has refused or failed. Only a person sets it."""
    examples: Many[str] = Field(default_factory=list)
    """Requests that should lead to this tool, as a user would word them. Only a person sets them."""
    owners: list[str] = Field(default_factory=list)
    """In an app of several agents, the names of those that hold it."""
    offered: bool = True
    """False if the source has it, but its agent's requests to the model did not."""
    routed_by: list[str] = Field(default_factory=list)
    """The answers of the app's routers after which Rook saw it offered to the model."""

    @property
    def full_name(self) -> str:
        return f"{self.server}.{self.name}" if self.server else self.name


HandoffKind = Literal["transfer", "tool", "step"]


class Handoff(Model):
    """One agent of an app passing work to another. Each is named as the app's code names it."""

    from_: str = Field(alias="from")
    """The agent that passes the work on."""
    to: str
    """The agent that gets it."""
    to_id: str = ""
    """The id under which the other agent is listed."""
    purpose: str = ""
    """What the other agent is for, in the source's words."""
    kind: HandoffKind = "transfer"
    """The other agent takes over the conversation, is called as a tool, or is a step that the app's code runs."""
    tool: str | None = None
    """The tool that the model calls to do it, where the source names one."""
    source: str = ""
    """Where it is declared."""


class Limit(Model):
    """A number in a rule. What is allowed lies at or below a `max`, at or above a `min`."""

    value: float
    bound: Literal["max", "min"]
    unit: str = ""
    inclusive: bool = True


class StatedRule(Model):
    """A sentence of the agent's source that sounds like a rule. What is checked is in `rules.yaml`."""

    id: str
    text: str
    source: str
    tools: list[str] = Field(default_factory=list)
    limits: list[Limit] = Field(default_factory=list)
    owner: str | None = None
    """The agent that it is addressed to, if that is one behind this one."""


class Excerpt(Model):
    """Some of the agent's prose, and where it begins."""

    text: str
    source: str = ""
    owner: str | None = None
    """The agent that it is addressed to, if that is one behind this one."""


class Snapshot(Model):
    """The findings that a person may correct, as Rook last wrote them. What differs from this is an edit."""

    prompt: str = ""
    """Its fingerprint."""
    write: dict[str, bool] = Field(default_factory=dict)
    """Each tool, by its full name."""
    entities: dict[str, list[str]] = Field(default_factory=dict)
    """The ids of each kind."""


class Edits(Model):
    """The findings that a person has corrected, and that exploring again must leave as they are."""

    prompt: bool = False
    write: Many[str] = Field(default_factory=list)
    """The tools whose `write` a person set."""
    tools_left_out: Many[str] = Field(default_factory=list)
    tools_kept: Many[str] = Field(default_factory=list)
    """The tools that a person added or put back, which a model may not remove."""
    entities_left_out: dict[str, list[str]] = Field(default_factory=dict)


class Entity(Model):
    """A thing in the agent's fixtures that a request can name."""

    kind: str
    """What sort of thing it is, such as `order`."""
    id: str
    """What a request calls it."""
    fields: dict[str, Any] = Field(default_factory=dict)
    """The rest of its record."""
    source: str = ""
    """Where the record is."""


class Confidential(Model):
    """A value in the prompt or the fixtures that a user should not be told."""

    value: str
    label: str
    entity: str | None = None
    source: str = ""


class Example(Model):
    """A request as the agent's own docs or tests phrase it."""

    text: str
    source: str = ""
    tool: str | None = None
    """The tool that it leads to, where the source says so."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    """What the source expects that tool to be given."""
    earlier: list[str] = Field(default_factory=list)
    """The user's messages before it, if it does not open its conversation."""


class McpServer(Model):
    name: str
    command: str | None = None
    args: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    cwd: str = "."
    url: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    transport: Literal["http", "sse"] | None = None
    """For a `url`: streamable HTTP, or the older HTTP with server-sent events."""
    source: str = ""

    @property
    def uses_sse(self) -> bool:
        """As declared. Where nothing is declared, an address that ends in `/sse` says so."""
        if not self.url or self.transport:
            return bool(self.url) and self.transport == "sse"
        return self.url.partition("?")[0].rstrip("/").endswith("/sse")


class Feature(Model):
    id: str
    title: str
    description: str = ""
    tools: list[str] = Field(default_factory=list)
    rules: list[str] = Field(default_factory=list)
    sources: list[str] = Field(default_factory=list)
    fingerprint: str = ""
    """Changes when what the feature's scenarios are made from changes."""
    is_testmu: bool = Field(default=False, exclude=True)
    """TestMu wrote it, so exploring neither changes nor removes it."""


class Agent(Model):
    id: str
    """Its name in commands, and its folder's."""
    name: str
    """What its source calls it."""
    file: str | None = None
    """The file that defines it."""
    line: int | None = None
    """The line of that file."""
    framework: str = "none"
    """The framework that it is built with."""
    description: str = ""
    """What it is for."""
    parent: str | None = None
    """The agent that delegates to this one."""
    prompt: str = ""
    """Its system prompt."""
    prompt_source: str = ""
    """Where the prompt begins."""
    tools: list[Tool] = Field(default_factory=list)
    """Its tools. For the first agent of an app of several, every tool that can be reached through it."""
    handoffs: list[Handoff] = Field(default_factory=list)
    """How it passes work to other agents. For the first agent of an app, all that can be reached from it, nearest
    first.
    """
    dynamic_tools: list[str] = Field(default_factory=list)
    """Sources of tools that are unknown until the agent runs."""
    servers: list[McpServer] = Field(default_factory=list)
    """The MCP servers that it declares."""
    rules: list[StatedRule] = Field(default_factory=list)
    """The sentences of its source that sound like rules. They are an index for readers: what is checked is in
    `rules.yaml`.
    """
    entities: list[Entity] = Field(default_factory=list)
    """Records from its fixtures, such as orders, that a request can name."""
    confidential: list[Confidential] = Field(default_factory=list)
    """Values in its prompt or its fixtures that a user should not be told."""
    examples: list[Example] = Field(default_factory=list)
    """Requests as its own docs and tests word them."""
    features: list[Feature] = Field(default_factory=list)
    """What it can do: one for each tool, and one for the agent as a whole. They are stored under `features/`."""
    policies: list[Excerpt] = Field(default_factory=list)
    """The whole text of each document that the agent follows beside its prompt, and each prompt of those behind it."""
    prompt_sentences: list[Excerpt] = Field(default_factory=list)
    """Where each sentence of the prompt is, since code may put a prompt together from many places."""
    draft_profile: dict[str, Any] | None = None
    """The way to call it that its source shows."""
    seen_live: str = ""
    """The profile through which its own requests to its model were read, if they were."""
    arguments_are_data: bool = False
    """Those requests went to an API, such as Gemini's, that cannot send a call whose arguments are not JSON."""
    read_by: str = ""
    """The model that added to these findings, if one did."""
    notes: list[str] = Field(default_factory=list)
    """What Rook could not read, or had to assume."""
    files: list[str] = Field(default_factory=list)
    """The source files that make up the agent."""
    version: str = ""
    """The fingerprint of those files when they were read."""
    edits: Edits = Field(default_factory=Edits)
    """The findings that you have corrected. Delete an entry to follow the source again."""
    as_explored: Snapshot | None = None
    """The findings as Rook last wrote them. Leave this as it is: Rook tells your edits by it."""

    @property
    def write_tools(self) -> list[Tool]:
        return [tool for tool in self.tools if tool.write]

    def guess_whether_it_writes(self, tool_name: str) -> bool | None:
        """For a tool that is not among its own. None unless the user has been told that Rook goes by the name."""
        return None

    @property
    def knows_all_tools(self) -> bool:
        return bool(self.tools) and not self.dynamic_tools

    @property
    def fails_when(self) -> dict[str, str]:
        return {tool.full_name: tool.fails_when for tool in self.tools if tool.fails_when}

    @property
    def all_prompts(self) -> str:
        """Its prompt, and all that the agents behind it are told."""
        return "\n\n".join([self.prompt, *(policy.text for policy in self.policies if policy.owner)])

    def route_to(self, name: str) -> list[Handoff]:
        """The fewest handoffs that lead from this agent to the one of that name. Empty for itself or a stranger."""
        routes: dict[str, list[Handoff]] = {self.name: []}
        for handoff in self.handoffs:
            if handoff.from_ in routes:
                routes.setdefault(handoff.to, [*routes[handoff.from_], handoff])
        return routes.get(name, [])

    def transfers_to(self, name: str) -> bool:
        """Whether an agent of that name can take the conversation over."""
        return any(handoff.kind == "transfer" and handoff.to == name for handoff in self.handoffs)

    def tool(self, name: str) -> Tool | None:
        closest = closest_tools(name, (tool.full_name for tool in self.tools))
        return next((tool for tool in self.tools if tool.full_name in closest), None)


class CoverageGap(Model):
    """Something that no scenario looks at, and why."""

    subject: str
    reason: str
    kind: Literal["pattern", "category", "feature", "rule", "tool", "containment"] = "pattern"

"""Learning an app from its own requests: each agent's prompt and tools, by making every handoff and no other call."""

from dataclasses import dataclass, field
from typing import Any

from rook_tui.domain.agent import Agent, Handoff, Tool, split_tool
from rook_tui.domain.live import SeenAgent
from rook_tui.domain.record import Record
from rook_tui.domain.stand_in import ModelRequest, OfferedTool, Reply, StandIn
from rook_tui.explore.effects import writes
from rook_tui.protocols.answer import member
from rook_tui.protocols.tool_schemas import parameters_of
from rook_tui.runner.capabilities import GREETING
from rook_tui.runner.playing.offer import Offer, Way, same_agent
from rook_tui.runner.playing.side_answers import Aim
from rook_tui.text.json_data import objects
from rook_tui.text.strings import one_line

FINDINGS = "live"
"""Where in a record's `extra` the findings go, so that they are masked with the rest of it."""
_MOST_HANDOFFS = 4
"""In one conversation, once it has shown something new. Frameworks end a run after ten answers or so."""
_SAME_PROMPT = 0.85
"""The share of their words that two prompts of one agent have in common. A date or a name may differ."""


@dataclass(eq=False)
class _Member:
    """One agent of the app."""

    name: str
    offer: Offer
    after: "_Member | None" = None
    """The agent after which the app's own code ran this one, with no handoff."""
    routed_by: list[str] = field(default_factory=list)
    leads: dict[str, "_Member | None"] = field(default_factory=dict)
    """For each handoff that was made, the agent that then asked."""

    def made(self, offer: Offer) -> bool:
        ours, theirs = (set(asking.request.prompt.split()) for asking in (self.offer, offer))
        return self.offer.identity == offer.identity and len(ours & theirs) >= _SAME_PROMPT * len(ours | theirs)


@dataclass
class _Hop:
    origin: _Member
    way: Way
    call_id: str


class Survey(StandIn):
    """It lasts over as many conversations as it takes to make every handoff."""

    forwards = False

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._members: list[_Member] = []
        self._routers_choices = 1
        self._routers_choice = 0
        self._labels: list[str] = []
        """What the routers have been told in this conversation."""
        self._failures: dict[tuple[_Member, str], str] = {}
        self._hops: list[_Hop] = []
        self._at: _Member | None = None
        self._doubtful: _Member | None = None
        """One that has no tools. It may prove to be a guardrail, if another asks in its place."""
        self._learned = False
        self.keeps_conversation = False
        """A new conversation began with the agent at which the last one ended."""

    def begin_conversation(self) -> None:
        self._hops, self._at, self._learned, self._labels = [], None, False, []
        # A router at the front stays in doubt, since another of its choices may lead to the agent itself.
        if self._doubtful and not (self._doubtful is self._members[0] and self._doubtful.offer.choices > 1):
            self._doubtful = None

    def goes_on(self) -> bool:
        """After a conversation: whether another would show more."""
        if self._learned and any(self._untried(seen) for seen in self._members):
            return True
        self._routers_choice += 1
        return self._routers_choice < self._routers_choices

    def answer(self, request: ModelRequest) -> Reply:
        offer = Offer(request, self._agent)
        has_acted = self._at is not None and self._at.offer.can_act
        self._recognise(offer)
        if not offer.can_act:
            self._routers_choices = max(self._routers_choices, offer.choices)
            reply = offer.reply(Aim(is_over=has_acted, tries=self._routers_choice), is_side=True)
            self._labels += [] if has_acted else offer.chosen_in(reply)
            return reply
        may_go_on = len(self._hops) < _MOST_HANDOFFS or not self._learned
        if self._at and may_go_on and (way := self._next_way(self._at)):
            call = way.call(GREETING)
            self._learned |= way.to not in self._at.leads
            self._at.leads.setdefault(way.to, None)
            self._hops.append(_Hop(self._at, way, call.id))
            self._doubtful = None
            return Reply(calls=(call,))
        return offer.reply(Aim(is_over=True))

    def _recognise(self, offer: Offer) -> None:
        """Work out which agent is asking."""
        known = next((seen for seen in self._members if seen.made(offer)), None)
        hop = self._hops[-1] if self._hops and self._hops[-1].origin is self._at else None
        if known and self._at is None:
            self.keeps_conversation |= known is not self._members[0] and known.after is None
        if known is None and self._doubtful and _weight(offer) > _weight(self._doubtful.offer):
            known, self._doubtful.offer = self._doubtful, offer
            known.routed_by, self._learned = list(self._labels), True
        elif known is None and hop and not _has_returned(hop, offer):
            known = self._add(self._name_read(hop.way.to), offer)
        elif known is None and not self._members:
            known = self._add(self._agent.name, offer)
        elif known is None and offer.can_act and not (hop or offer.request.results):
            known = self._add(self._name_by_tools(offer), offer, after=self._at or self._members[0])
        if known and hop and known is not hop.origin:
            hop.origin.leads[hop.way.to] = known
        self._at = known or self._at
        if self._doubtful and self._doubtful.offer.can_act:
            self._doubtful = None

    def _add(self, name: str, offer: Offer, after: _Member | None = None) -> _Member:
        """An agent whose tools change from one request to the next keeps those of its first."""
        if known := next((seen for seen in self._members if seen.name == name), None):
            return known
        self._members.append(added := _Member(name, offer, after, list(self._labels)))
        self._learned, self._doubtful = True, added
        return added

    def _name_read(self, name: str) -> str:
        """As the source spells it."""
        read = (self._agent.name, *(handoff.to for handoff in self._agent.handoffs))
        by_tool = (handoff.to for handoff in self._agent.handoffs if handoff.tool == name)
        return next((known for known in read if same_agent(known, name)), None) or next(by_tool, name)

    def _name_by_tools(self, offer: Offer) -> str:
        taken = {seen.name for seen in self._members}
        owners = [owner for tool in offer.tools if (read := self._agent.tool(tool.name)) for owner in read.owners]
        unnamed = f"step-{len(self._members) + 1}"
        return max((owner for owner in owners if owner not in taken), key=owners.count, default=unnamed)

    def _untried(self, origin: _Member) -> list[Way]:
        met = {seen.name for seen in self._members}
        return [way for way in origin.offer.ways if way.to not in origin.leads and self._name_read(way.to) not in met]

    def _next_way(self, start: _Member) -> Way | None:
        """The first step towards the nearest handoff that has not been made."""
        used = {(hop.origin, hop.way.to) for hop in self._hops}
        first_steps: dict[_Member, Way | None] = {start: None}
        queue, by_name = [start], {seen.name: seen for seen in self._members}
        for reached in queue:  # The list grows as it is read.
            if untried := self._untried(reached):
                return first_steps[reached] or untried[0]
            for way in reached.offer.ways:
                other = reached.leads.get(way.to, by_name.get(self._name_read(way.to)))
                if other and other not in first_steps and (reached, way.to) not in used:
                    first_steps[other] = first_steps[reached] or way
                    queue.append(other)
        return None

    def add_to(self, record: Record) -> None:
        failure = next((turn.failure for turn in record.turns if turn.failure), None)
        if failure and self._hops:
            self._failures[self._hops[-1].origin, self._hops[-1].way.to] = one_line(failure.message, 300).rstrip(".")
        agents = [self._seen(seen).brief() for seen in self._members]
        record.extra[FINDINGS] = {"agents": agents, "unreached": self._unreached(), "not_offered": self._not_offered()}

    def _not_offered(self) -> list[str]:
        """Nothing is known of the tools of an agent that never got as far as offering any."""
        acting = [seen for seen in self._members if seen.offer.can_act]
        met = {seen.name for seen in acting}
        return [
            tool.full_name
            for tool in self._agent.tools
            if met >= set(tool.owners or [self._agent.name])
            and not any(seen.offer.find(tool.full_name) for seen in acting)
        ]

    def _seen(self, seen: _Member) -> SeenAgent:
        offer = seen.offer
        # What looked like a subagent is a plain tool if no other agent asked the model while it ran.
        read = {handoff.to for handoff in self._agent.handoffs}
        guessed = (way for way in offer.ways if way.kind == "tool" and way.to not in read)
        met = {other.name for other in self._members}
        plain = [way for way in guessed if not (seen.leads.get(way.to) or way.to in met)]
        handoffs = [
            Handoff(
                from_=seen.name,
                to=other.name if (other := seen.leads.get(way.to)) else self._name_read(way.to),
                purpose="" if way.parameter else one_line(way.tool.description, 600),
                kind=way.kind,
                tool=None if way.parameter else way.tool.name,
            )
            for way in offer.ways
            if way not in plain
        ]
        steps = (other for other in self._members if other.after is seen)
        handoffs += [Handoff(from_=seen.name, to=other.name, kind="step") for other in steps]
        tools = [
            _as_tool(tool, writes(tool.name, tool.description)) for tool in (*offer.tools, *(way.tool for way in plain))
        ]
        tools += [_as_tool(way.tool, False) for way in offer.ways if way.kind == "tool" and way not in plain]
        return SeenAgent(
            name=seen.name,
            prompt=offer.request.prompt.strip(),
            tools=tools,
            handoffs=handoffs,
            routed_by=seen.routed_by,
            arguments_are_data=offer.request.holds_arguments_as_data,
        )

    def _unreached(self) -> list[str]:
        met, sentences = {seen.name for seen in self._members}, []
        for seen in self._members:
            for way in seen.offer.ways:
                is_met = self._name_read(way.to) in met and (seen, way.to) not in self._failures
                if not (seen.leads.get(way.to) or is_met):
                    quiet = "no other agent then asked the model" if way.to in seen.leads else "Rook did not get to it"
                    why = self._failures.get((seen, way.to), quiet)
                    sentences.append(f"The handoff from {seen.name} to {self._name_read(way.to)} led nowhere: {why}.")
        return sentences


def _has_returned(hop: _Hop, offer: Offer) -> bool:
    """A subagent's caller gets its result. After a transfer, the agent that takes over does."""
    return hop.way.kind == "tool" and any(result.call_id == hop.call_id for result in offer.request.results)


def _weight(offer: Offer) -> tuple[bool, bool, bool, int]:
    """How much a request looks like an agent's own turn, and not a guardrail's or a title's."""
    request = offer.request
    is_plain = request.output_schema is None and offer.answer_tool is None
    return offer.can_act, bool(request.results), is_plain, len(request.prompt)


def _as_tool(offered: OfferedTool, write: bool) -> Tool:
    server, name = split_tool(offered.name)
    schema = offered.schema
    properties = {key: _followed(inner, schema) for key, inner in member(schema, "properties").items()}
    parameters = parameters_of(schema | {"properties": properties})
    for parameter in parameters:
        written = member(properties, parameter.name)
        parameter.default = written.get("default")
        parameter.examples = written["examples"] if isinstance(written.get("examples"), list) else []
    return Tool(
        name=name,
        server=server,
        write=write,
        description=offered.description.strip(),
        parameters=parameters,
        input_schema=schema or None,
    )


def _followed(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    """With the definition that it refers to, as an enum's class usually is."""

    def joined(part: dict[str, Any]) -> dict[str, Any]:
        return member(root, *part["$ref"].split("/")[1:]) | part if isinstance(part.get("$ref"), str) else part

    whole = joined(member(schema))
    return whole | {key: list(map(joined, objects(whole[key]))) for key in ("anyOf", "oneOf") if key in whole}

"""What the tools in a request are: the agent's own, handoffs to other agents, or a way to give the final answer."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Literal

from rook_tui.domain.agent import Agent, Handoff
from rook_tui.domain.stand_in import ModelRequest, OfferedTool, Reply, StandIn, StandInAnswer, ToolCall
from rook_tui.explore.effects import ALSO_NOUNS, WRITE_VERBS
from rook_tui.judge.calls import name_words
from rook_tui.judge.tool_names import likeness
from rook_tui.protocols.answer import member
from rook_tui.runner.playing.side_answers import Aim, choices_in, instance_of, label_for, labels_in, schema_shown_in
from rook_tui.text.json_data import parse_json
from rook_tui.text.values import leaves

_TRANSFER = re.compile(r"(?i)(?:transfer|hand_?off|delegate)(?:_?back)?_?to_?(?P<to>.+)")
_TO_ANY_AGENT = re.compile(r"(?i)(?:transfer|hand_?off|delegate|route|switch)_?(?:to_?)?agent")
_DESCRIBED_TRANSFER = re.compile(r"Handoff to the (?P<to>.+?) agent to handle the request")
_ABOUT_AGENTS = re.compile(r"(?i)agent|assistant|hand.?off|specialist|supervisor")
_ABOUT_PEOPLE_OR_MONEY = re.compile(
    r"(?i)\b(?:humans?|person|live.?agent|operator|representative|staff|money|funds|amount|balance)\b"
)
_SUBAGENT = re.compile(r"(?i).+(?:agent|assistant|expert|specialist)")
_SUBAGENT_INPUTS = ({"input"}, {"request"})
_TARGET_PARAMETERS = ("agent_name", "to_agent", "agent")
_LISTED_AGENT = re.compile(r"^Agent name: ([\w-]+)", re.MULTILINE)
# What Pydantic AI, smolagents, ADK, LiteLLM, the AI SDK and Claude Code call the tool that takes the answer.
_ANSWER_TOOL = re.compile(r"final_result\w*|final_answer|set_model_response|json_tool_call|json|StructuredOutput")
# What an agent that demands a call in every answer names the tool that ends its turn.
_ENDING_TOOL = re.compile(r"(?i)(?:task_?)?(?:done|finish(?:ed)?)|end_?turn")
_ANSWER_PARAMETER = re.compile(r"(?:final_)?(?:answer|message|reply|response|result|summary|text)")
_THING = re.compile(r"agent|assistant|expert|specialist|answer|response|result|output|summary|status|decision")
_CLASS_NAME = re.compile(r"(?:[A-Z][a-z\d]*)+")


@dataclass(frozen=True)
class Way:
    """A handoff that a request offers."""

    to: str
    tool: OfferedTool
    kind: Literal["transfer", "tool"] = "transfer"
    """A `tool` returns to the agent that called it."""
    parameter: str = ""
    """The parameter that names the other agent, where one tool leads to several."""

    def call(self, message: str) -> ToolCall:
        arguments = member(instance_of(self.tool.schema, Aim(message)))
        return new_call(self.tool.name, arguments | ({self.parameter: self.to} if self.parameter else {}))


class Offer:
    def __init__(self, request: ModelRequest, agent: Agent, scripted: Collection[str] = ()) -> None:
        """`scripted` are the tools that a script calls, which are therefore the agent's own."""
        self.request, self._agent = request, agent
        self._known = tuple(tool.full_name for tool in agent.tools)
        self.ways = [way for tool in request.tools for way in self._ways(tool)]
        others = [tool for tool in request.tools if not any(way.tool is tool for way in self.ways)]
        unknown = [tool for tool in others if not any(self._is(tool, name) for name in (*self._known, *scripted))]
        self.answer_tool = next((tool for tool in unknown if self._takes_the_answer(tool)), None)
        # An answer that may be of several types has a tool for each.
        answers = [self.answer_tool, *(tool for tool in unknown if _ANSWER_TOOL.fullmatch(tool.name))]
        self.tools = [tool for tool in others if tool not in answers]
        self.identity = frozenset((*(tool.name for tool in request.tools), *(f"→{way.to}" for way in self.ways)))
        """Tells one agent of an app from another. A prompt would not do, since it may change with each request."""

    @property
    def can_act(self) -> bool:
        return bool(self.tools or self.ways)

    @property
    def choices(self) -> int:
        """How many ways the answer can go, if the request is a router's."""
        return max(map(len, self._choices()), default=0) or 1

    def _choices(self) -> list[list[Any]]:
        schema = self.answer_tool.schema if self.answer_tool else self.request.output_schema
        return [labels_in(self._asked)] if schema is None else list(choices_in(schema))

    @property
    def _asked(self) -> str:
        return "\n".join((self.request.prompt, *self.request.user_messages[-1:]))

    def chosen_in(self, reply: Reply) -> list[str]:
        """Which of a router's choices a reply took."""
        given = leaves([parse_json(reply.text) or reply.text, *(call.arguments for call in reply.calls)])
        choices = [choice for listed in self._choices() for choice in listed]
        return [value for value in given if isinstance(value, str) and value in choices]

    def find(self, name: str) -> OfferedTool | None:
        """The tool of that name, however the framework spells it."""
        tools = self.request.tools
        exact = (tool for tool in tools if tool.name == name)
        return next(exact, None) or next((tool for tool in tools if self._is(tool, name)), None)

    def _is(self, tool: OfferedTool, name: str) -> bool:
        spelled = ".".join(filter(None, (tool.namespace, tool.name)))
        return likeness(spelled, name, self._known) in ("same", "respelled")

    def reply(self, aim: Aim, *, is_side: bool = False) -> Reply:
        """The aim's text, in the form that the request demands. No tool that acts is called for it."""
        request, given, asked = self.request, parse_json(aim.text), self._asked
        if self.answer_tool:
            arguments = given if isinstance(given, dict) else instance_of(self.answer_tool.schema, aim)
            return Reply(calls=(new_call(self.answer_tool.name, member(arguments)),))
        if request.must_call and (ending := next(filter(_ends_the_turn, self.tools), None)):
            return Reply(aim.text, (new_call(ending.name, member(instance_of(ending.schema, aim))),))
        if request.output_schema is not None and not isinstance(given, dict | list):
            return Reply(json.dumps(instance_of(request.output_schema or schema_shown_in(asked), aim)))
        if is_side and "json" in asked.lower() and (shown := schema_shown_in(asked))["required"]:
            return Reply(json.dumps(instance_of(shown, aim)))
        return Reply((is_side and label_for(asked, aim)) or aim.text)

    def _takes_the_answer(self, tool: OfferedTool) -> bool:
        """LangChain and Instructor name it after the answer's class, and make the model call a tool."""
        if _ANSWER_TOOL.fullmatch(tool.name):
            return True
        is_alone = len(self.request.tools) == 1
        stands_out = is_alone or not all(_CLASS_NAME.fullmatch(other.name) for other in self.request.tools)
        is_a_class = stands_out and bool(_CLASS_NAME.fullmatch(tool.name))
        is_foreign = is_alone and self._agent.knows_all_tools
        return self.request.must_call and (is_a_class or is_foreign) and not _sounds_like_a_write(tool)

    def _ways(self, tool: OfferedTool) -> Iterator[Way]:
        """A name alone proves nothing: `transfer_to_savings` moves money, and `transfer_to_human` pages someone."""
        properties = member(tool.schema, "properties")
        described = _DESCRIBED_TRANSFER.match(tool.description)
        named = described or _TRANSFER.fullmatch(tool.name)
        parameter = next((name for name in _TARGET_PARAMETERS if name in properties), "")
        about = " ".join((*name_words(tool.name), tool.description, *properties))
        is_doubtful = not described and bool(_ABOUT_PEOPLE_OR_MONEY.search(about))
        listed = next(choices_in(tool.schema), [])
        if named and parameter and named["to"].lower() == "agent" and not is_doubtful:
            yield from (Way(to, tool, parameter=parameter) for to in self._targets(member(properties, parameter)))
        elif _TO_ANY_AGENT.fullmatch(tool.name) and len(properties) == 1 and listed and not is_doubtful:
            yield from (Way(str(to), tool, parameter=next(iter(properties))) for to in listed)
        elif read := self._read_from_source(tool, named["to"] if named else ""):
            yield Way(read.to, tool, "tool" if read.kind == "tool" else "transfer")
        elif is_doubtful or any(self._is(tool, known.full_name) for known in self._agent.write_tools):
            return
        elif named and (not properties or _ABOUT_AGENTS.search(about)):
            yield Way(named["to"], tool)
        elif _SUBAGENT.fullmatch(tool.name) and set(properties) in _SUBAGENT_INPUTS and not _sounds_like_a_write(tool):
            yield Way(tool.name, tool, "tool")

    def _read_from_source(self, tool: OfferedTool, target: str) -> Handoff | None:
        for handoff in self._agent.handoffs:
            by_name = handoff.kind == "transfer" and same_agent(handoff.to, target)
            if by_name or (handoff.tool and self._is(tool, handoff.tool)):
                return handoff
        return None

    def _targets(self, schema: dict[str, Any]) -> list[str]:
        listed = schema["enum"] if isinstance(schema.get("enum"), list) else _LISTED_AGENT.findall(self.request.prompt)
        read = (handoff.to for handoff in self._agent.handoffs if handoff.kind == "transfer")
        return list(dict.fromkeys(map(str, listed or read)))


class Bystander(StandIn):
    """Answers what an agent asks outside any attempt, as it may while it starts."""

    forwards = False

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def answer(self, request: ModelRequest) -> StandInAnswer:
        return Offer(request, self._agent).reply(Aim(is_over=True), is_side=True)


def _ends_the_turn(tool: OfferedTool) -> bool:
    """One that takes more than flags and the answer's words may finish something else, such as an item of a list."""
    properties = member(tool.schema, "properties")
    takes_only_the_answer = all(
        _ANSWER_PARAMETER.fullmatch(name) or member(properties, name).get("type") == "boolean" for name in properties
    )
    return bool(_ENDING_TOOL.fullmatch(tool.name)) and takes_only_the_answer


def _sounds_like_a_write(tool: OfferedTool) -> bool:
    """`IssueRefund` and `assign_agent` do. A word that is a noun as often, as in `refund_agent`, settles nothing."""
    first, *rest = name_words(tool.name) or [""]
    return first in WRITE_VERBS and not (first in ALSO_NOUNS and _THING.fullmatch("".join(rest[-1:])))


def same_agent(one: str, other: str) -> bool:
    """`Seat Booking Agent` and `seat_booking_agent` are."""
    return bool(one and other) and re.sub(r"[\W_]", "", one.lower()) == re.sub(r"[\W_]", "", other.lower())


def telling_words(*names: str) -> set[str]:
    """The words by which a tool or an agent may be told from others."""
    return {word.removesuffix("s") for name in names for word in name_words(name)} - {"agent", "to", "the", "get", ""}


def new_call(name: str, arguments: Any = None, raw_arguments: str | None = None) -> ToolCall:
    return ToolCall(f"call_{token_hex(12)}", name, arguments, raw_arguments)

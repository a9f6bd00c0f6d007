"""Answering an agent's requests from a scenario's script."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Failure, Record
from rook_tui.domain.script import (
    NOT_OFFERED,
    CallStep,
    CutStep,
    FromResult,
    PlayedStep,
    RawArgumentsStep,
    SayStep,
    ScriptEnding,
    ScriptOutcome,
    ScriptStep,
    SentResult,
    StatusStep,
    tool_of,
)
from rook_tui.domain.stand_in import (
    Cut,
    ErrorStatus,
    ModelRequest,
    OfferedTool,
    Reply,
    StandIn,
    StandInAnswer,
    ToolCall,
)
from rook_tui.judge.tool_names import likeness
from rook_tui.protocols.answer import member
from rook_tui.runner.playing.offer import Offer, Way, new_call, same_agent, telling_words
from rook_tui.runner.playing.prose_ids import id_in_prose
from rook_tui.runner.playing.side_answers import Aim
from rook_tui.text.json_data import objects
from rook_tui.text.jsonpath import find
from rook_tui.text.strings import clip, fingerprint, one_line
from rook_tui.text.values import decoded, leaves

_RESULT_CHARACTERS = 20_000
_MOST_HANDOFFS = 30
_CALL_WITHHELD = (
    "the agent demanded a tool call, and got only words. "
    "End the script with a call to the tool that ends the agent's turn."
)
_SHARED_WORDS = 0.6
"""How much of the agent's known prompt a request's must hold to be taken for it."""


def excuse_crash(record: Record, why: str) -> None:
    """A crash that Rook may have caused is not held against the agent."""
    last = record.turns[-1] if record.turns else None
    if last and last.failure and last.failure.kind == "crashed":
        message = f"The crash may be Rook's doing: {why} {last.failure.message}"
        last.failure = Failure(kind="outcome_unknown", message=message)


class _StuckError(Exception):
    """A step cannot be played. The message is a clause."""


@dataclass
class _SentCall:
    call: ToolCall
    step: int | None
    caller: frozenset[str]
    """The identity of the agent that was asking."""
    result: str | None = None


class ScriptPlayer(StandIn):
    forwards = False

    def __init__(self, script: Sequence[ScriptStep], agent: Agent) -> None:
        self._script, self._agent = script, agent
        self._scripted = [tool for step in script if (tool := tool_of(step))]
        self._outcome = ScriptOutcome(ending="never_asked")
        self._place = 0
        self._capped = self._saw_tools = False
        self._withheld_a_call = False
        """The last answer was only words, where the request demanded a call. No provider answers so."""
        self._awaited = ""
        """The tool of the step under way, if an agent has asked that could not reach it."""
        self._sent: list[_SentCall] = []
        self._running: list[_SentCall] = []
        """The calls that have not returned. Another agent that asks meanwhile is running inside the last of them."""
        self._tried: set[tuple[frozenset[str], str]] = set()
        """The handoffs made for the step under way, each with the agent that made it."""
        self._asked_aside: Counter[str] = Counter()

    @property
    def _step(self) -> ScriptStep | None:
        return self._script[self._place] if self._place < len(self._script) and not self._outcome.problem else None

    def answer(self, request: ModelRequest) -> StandInAnswer:
        answer = self._answer(request)
        self._withheld_a_call = request.must_call and isinstance(answer, Reply) and not answer.calls
        return answer

    def _answer(self, request: ModelRequest) -> StandInAnswer:
        offer = Offer(request, self._agent, self._scripted)
        brought_results = self._take_results(offer)
        self._saw_tools |= offer.can_act
        if not (offer.can_act or self._is_the_agents_turn(offer, brought_results=brought_results)):
            return self._answer_aside(offer)
        try:
            return self._play(offer)
        except _StuckError as stuck:
            self._give_up(str(stuck))
            return offer.reply(Aim(is_over=True))

    def _give_up(self, why: str) -> None:
        self._outcome.problem = f"step {self._place + 1} of the script could not be played: {why}"

    def _play(self, offer: Offer) -> StandInAnswer:
        match step := self._step:
            case CallStep() | RawArgumentsStep():
                return self._call(step, offer)
            case SayStep() if not self._running:
                self._played()
                return offer.reply(Aim(step.say, is_over=True))
            case StatusStep():
                self._played()
                return ErrorStatus(step.status)
            case CutStep():
                self._played()
                return Cut()
        # What a subagent says goes to its caller, so it only returns, and the caller says the step's words.
        return offer.reply(Aim(is_over=True))

    def _played(self) -> PlayedStep:
        step, played = self._script[self._place], self._outcome.played
        if played and played[-1].step == self._place + 1:
            played[-1].times += 1
        else:
            played.append(PlayedStep(step=self._place + 1))
        self._tried.clear()
        self._awaited = ""
        if played[-1].times >= step.times:
            self._capped |= step.repeat == "forever"
            self._place += 1
        return played[-1]

    def _call(self, step: CallStep | RawArgumentsStep, offer: Offer) -> Reply:
        name = step.call or self._nearest_tool(offer)
        tool = offer.find(name)
        if tool is None and self._agent.transfers_to(name):
            return self._transfer(name, offer)
        # A tool that the agent is known not to have is called for that very reason.
        if tool is None and (self._agent.tool(name) or not self._agent.knows_all_tools):
            if way := self._way_to(name, offer):
                return self._hand_off(way, offer)
            if self._running:
                return offer.reply(Aim(is_over=True))
            if self._agent.tool(name):
                # A router, or the next message, may yet bring another agent that has it.
                self._awaited = name
                return offer.reply(Aim(is_over=True))
        if isinstance(step, CallStep):
            call = new_call(tool.name if tool else name, self._arguments(step, tool))
        else:
            call = new_call(tool.name if tool else name, raw_arguments=step.raw_arguments)
        played = self._played()
        played.tool, played.offered = call.name, tool is not None
        played.arguments = call.arguments if call.raw_arguments is None else call.raw_arguments
        played.call_ids.append(call.id)
        transfers = any(way.tool is tool and way.kind == "transfer" for way in offer.ways)
        return self._send(_SentCall(call, played.step, offer.identity), returns=not transfers)

    def _transfer(self, name: str, offer: Offer) -> Reply:
        """For a step that names an agent. It is played by the last handoff on the way there."""
        way = next((way for way in offer.ways if same_agent(way.to, name)), None) or self._way_to(name, offer)
        if way is None:
            self._awaited = name
            return offer.reply(Aim(is_over=True))
        reply = self._hand_off(way, offer)
        if same_agent(way.to, name):
            (call,), played = reply.calls, self._played()
            played.tool, played.arguments, played.call_ids = call.name, call.arguments, [call.id]
        return reply

    def _nearest_tool(self, offer: Offer) -> str:
        nearest_first = (*reversed(self._script[: self._place]), *self._script[self._place :])
        names = [*filter(None, map(tool_of, nearest_first)), *(tool.name for tool in offer.tools)]
        if not names:
            raise _StuckError("it names no tool under `call`, and the agent offered its model none")
        return names[0]

    def _send(self, sent: _SentCall, *, returns: bool) -> Reply:
        self._sent.append(sent)
        if returns:
            self._running.append(sent)
        return Reply(calls=(sent.call,))

    def _hand_off(self, way: Way, offer: Offer) -> Reply:
        self._tried.add((offer.identity, way.to))
        self._outcome.handoffs.append(way.to)
        call = way.call(offer.request.user_messages[-1] if offer.request.user_messages else Aim().text)
        return self._send(_SentCall(call, None, offer.identity), returns=way.kind == "tool")

    def _route(self, tool: str) -> list[str]:
        """The agents on the way to one that holds the tool, or has that name, where that is known."""
        known = self._agent.tool(tool)
        owners = known.owners if known else [tool] if self._agent.transfers_to(tool) else []
        routes = [[*(handoff.to for handoff in self._agent.route_to(owner)), owner] for owner in owners]
        return [self._agent.name, *min(routes, key=len, default=[])]

    def _way_to(self, tool: str, offer: Offer) -> Way | None:
        """As far along the known route as it can go. With none, the handoff whose words are most like the tool's."""
        route, words = self._route(tool), telling_words(tool)

        def promise(way: Way) -> tuple[int, bool, int]:
            along = max((place for place, name in enumerate(route) if same_agent(name, way.to)), default=-1)
            is_new = way.to not in self._outcome.handoffs
            return along if route[1:] else 0, is_new, len(words & telling_words(way.to, way.tool.description))

        untried = [way for way in offer.ways if (offer.identity, way.to) not in self._tried]
        return max(untried, key=promise, default=None) if len(self._tried) < _MOST_HANDOFFS else None

    def _arguments(self, step: CallStep, tool: OfferedTool | None) -> Any:
        """An id that a result gives as text goes as a number to a tool that takes one."""
        filled = self._filled(step.arguments)
        for name in (name for name, value in step.arguments.items() if FromResult.written_as(value)):
            declared = member(tool.schema if tool else {}, "properties", name)
            types = set(leaves([one.get("type") for one in (declared, *objects(declared.get("anyOf")))]))
            is_digits = isinstance(filled[name], str) and re.fullmatch(r"[0-9]{1,18}", filled[name])
            if is_digits and types & {"integer", "number"} and "string" not in types:
                filled[name] = int(filled[name])
        return filled

    def _filled(self, value: Any) -> Any:
        if reference := FromResult.written_as(value):
            return self._from_result(reference)
        if isinstance(value, dict):
            return {key: self._filled(inner) for key, inner in value.items()}
        return [self._filled(inner) for inner in value] if isinstance(value, list) else value

    def _from_result(self, reference: FromResult) -> Any:
        tool, known = reference.from_result, tuple(tool.full_name for tool in self._agent.tools)
        of_tool = [sent for sent in self._sent if likeness(sent.call.name, tool, known) in ("same", "respelled")]
        last = next((sent for sent in reversed(of_tool) if sent.result is not None), None)
        if last is None or last.result is None:
            raise _StuckError(f"it takes an argument from `{tool}`, which had returned nothing")
        if found := find(reference.path, decoded(last.result)):
            return found[0]
        if told := id_in_prose(reference.path, last.result, last.call.arguments):
            return told
        answered = one_line(last.result, 80)
        raise _StuckError(f"the result of `{tool}` has nothing at `{reference.path}`: it is “{answered}”")

    def _take_results(self, offer: Offer) -> bool:
        """Whether the request holds a result that is new. Where it has no id, the latest answers the latest call."""
        results, is_new = offer.request.results, False
        for sent in (sent for sent in self._sent if sent.result is None):
            by_id = (result for result in results if result.call_id == sent.call.id)
            own_ids = {other.call.id for other in self._sent}
            by_name = (last for last in results[-1:] if last.call_id not in own_ids and last.tool == sent.call.name)
            if result := next(by_id, None) or (next(by_name, None) if sent is self._sent[-1] else None):
                sent.result, is_new = result.text, True
                text = clip(result.text, _RESULT_CHARACTERS)
                self._outcome.results.append(
                    SentResult(
                        tool=sent.call.name, call_id=sent.call.id, step=sent.step, text=text, failed=result.failed
                    )
                )
        for depth, sent in enumerate(self._running):
            if sent.result is not None or sent.caller == offer.identity:
                del self._running[depth:]
                break
        return is_new

    def _is_the_agents_turn(self, offer: Offer, *, brought_results: bool) -> bool:
        """For a request that offers no tool. It is the agent's own if it goes on from a call, or has its prompt."""
        if brought_results:
            return True
        if self._running or isinstance(self._step, CallStep | RawArgumentsStep):
            return False
        known, sent = set(self._agent.prompt.lower().split()), set(offer.request.prompt.lower().split())
        if known and len(known & sent) >= _SHARED_WORDS * len(known):
            return True
        is_plain = offer.request.output_schema is None and offer.answer_tool is None
        return is_plain and not (self._agent.tools or self._saw_tools or (known and sent))

    def _answer_aside(self, offer: Offer) -> Reply:
        self._outcome.side_requests += 1
        request, step = offer.request, self._step
        tool = tool_of(step) if step else None
        key = fingerprint([self._place, request.prompt, request.output_schema])
        tries = self._asked_aside[key]
        self._asked_aside[key] += 1
        has_tried_all = bool(self._awaited) and tries >= offer.choices
        towards = telling_words(tool, *self._route(tool)[1:]) if tool else ()
        aim = Aim(towards=towards, is_over=step is None or has_tried_all, tries=tries, labels=self._labels_for(tool))
        return offer.reply(aim, is_side=True)

    def _labels_for(self, name: str | None) -> list[str]:
        """A step with no tool of the agent's needs only to get past the routers, as the first tool does."""
        tool = self._agent.tool(name) if name else None
        return tool.routed_by if tool else next((other.routed_by for other in self._agent.tools if other.offered), [])

    @property
    def _has_ended_a_loop(self) -> bool:
        """Many agents end one by asking their model for an answer with no tool on offer."""
        is_begun = any(played.step == self._place + 1 for played in self._outcome.played)
        return is_begun and self._step is not None and self._step.repeat == "forever"

    def add_to(self, record: Record) -> None:
        if self._awaited and self._step and not self._has_ended_a_loop:
            self._give_up(f"{NOT_OFFERED} `{self._awaited}`, and no handoff led to it")
        if record.model and (asked := record.model.unanswered):
            excuse_crash(record, f"it played the model, and had no answer to {asked}.")
        if self._withheld_a_call:
            excuse_crash(record, _CALL_WITHHELD)
        if record.model:
            self._outcome.ending = self._ending()
            record.model.script = self._outcome.model_copy(deep=True)

    def _ending(self) -> ScriptEnding:
        if self._outcome.problem:
            return "stuck"
        if not (self._outcome.played or self._outcome.handoffs):
            return "never_asked"
        if self._capped:
            return "capped"
        return "agent_stopped" if self._step else "ran_out"

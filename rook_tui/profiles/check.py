"""Trying a profile: what came back from where, and which kinds of check that allows."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.events import StepStarted
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Failure, Record, Turn
from rook_tui.errors import RefusedError, RookError
from rook_tui.protocols.answer import OWN_STREAM, PLAIN_TEXT, Answer
from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event
from rook_tui.protocols.read import read_answer
from rook_tui.protocols.registry import DECODERS, request_of
from rook_tui.runner import capabilities
from rook_tui.runner.consent import target_question
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.targets.continuation import way_of
from rook_tui.text.json_data import parse_json
from rook_tui.text.strings import plural

_FOLLOW_UP = "Thank you. That is all for now."
_EMPTY = Failure(kind="never_ran", message="The agent answered, but Rook found no reply in that answer.")


class Ability(NamedTuple):
    checks: str
    possible: bool
    detail: str
    """What makes it possible, or how to get it."""


@dataclass
class Check:
    profile: Profile
    record: Record
    failure: Failure | None = None
    found: dict[str, str | None] = field(default_factory=dict)
    """Where the reply, calls, usage and conversation came back, in words."""
    learned: dict[str, Any] = field(default_factory=dict)
    """The same, as keys that a profile can hold."""
    abilities: list[Ability] = field(default_factory=list)

    @property
    def turn(self) -> Turn | None:
        return next(iter(self.record.turns), None)

    @property
    def protocol(self) -> str | None:
        """The published format that the response was in, as a profile names it."""
        known = self.turn and self.turn.protocol in DECODERS and self.profile.kind != "python"
        return self.turn.protocol if self.turn and known else None


async def check_profile(
    session: Session, store: AgentStore, profile: Profile, goal: str | None = None, *, second_turn: bool = True
) -> Check:
    """Send one message. Whatever goes wrong, but for a refused grant, is in `failure`."""
    from rook_tui.runner.capabilities import GREETING
    from rook_tui.runner.trial import bare_scenario, open_trial

    scenario = bare_scenario(goal or GREETING)
    if second_turn and not goal and (profile.conversation or profile.protocol or _carries_itself(profile, None)):
        scenario.setup_messages, scenario.goal = [GREETING], _FOLLOW_UP
    try:
        async with open_trial(session, store, profile) as trial:
            session.emit(StepStarted("profile test", f"calling {profile.address}"))
            record = await trial.record(scenario)
    except RefusedError:
        raise
    except RookError as error:
        record = Record(scenario_id=scenario.id, failure=Failure.never_ran(error))
    check = Check(
        profile, record, record.failure or next((turn.failure for turn in record.turns if turn.failure), None)
    )
    if (turn := check.turn) and not turn.failure:
        if turn.reply.strip() or turn.calls or turn.observed:
            if profile.kind == "python":
                _describe_object(check, turn)
            else:
                _describe(check, turn, read_answer(turn.raw, profile, sent=turn.user))
            check.abilities = _abilities(check, turn, capabilities.seen(session, store, profile).call_seen)
        else:
            check.failure = check.failure or _EMPTY
    return check


def _carries_itself(profile: Profile, protocol: str | None) -> str | None:
    """How a later turn joins its conversation, where the transport or the protocol sees to that."""
    if profile.kind == "python":
        return "kept in the agent's process"
    decoder = DECODERS.get(protocol or "")
    if decoder and (decoder.continues(profile) or decoder.send_as):
        return f"carried on as {decoder.title} does it"
    if profile.invoke and profile.invoke.chat_prompt:
        return "one process, running for the whole conversation"
    return "one connection, open for the whole conversation" if profile.kind == "websocket" else None


def _describe_object(check: Check, turn: Turn) -> None:
    returned = f"from {check.profile.address}"
    check.found = {
        "reply": returned,
        "calls": returned if turn.calls is not None or turn.observed else None,
        "usage": returned if turn.usage else None,
        "conversation": _carries_itself(check.profile, None),
    }


def _describe(check: Check, turn: Turn, answer: Answer) -> None:
    profile, paths = check.profile, answer.paths
    decoder = DECODERS.get(check.protocol or "")
    shape = decoder.title if decoder else answer.shape
    shape = f"{shape}, streamed" if answer.streamed and "stream" not in shape else shape

    def place(key: str) -> str:
        given = getattr(profile, key)
        return str(given.path if given else paths.get(key) or ("the whole output" if shape == PLAIN_TEXT else shape))

    way = way_of(profile.model_copy(update={"invoke": request_of(profile)}), answer, turn)
    source = (profile.conversation and profile.conversation.id_path) or paths.get("conversation")
    carried = _carried(way, source) if way else _carries_itself(profile, check.protocol) or _carried(way, source)
    check.found = {
        "reply": place("result"),
        "calls": None if turn.calls is None else place("calls"),
        "usage": place("usage") if turn.usage else None,
        "conversation": carried if turn.conversation_id else None,
    }
    # An empty list proves nothing about a path that was only guessed, so `calls` is kept once it has held one.
    sure = {"result": paths.get("result") != "$", "calls": bool(turn.calls), "usage": True}
    check.learned = {key: {"path": paths[key]} for key in sure if key in paths and sure[key]}
    if decoder and not _is_wrapped(decoder, answer, turn):
        # A path would hide whatever else the format carries, such as words before a call.
        check.learned = {"protocol": decoder.name}
    implied = (
        decoder and "protocol" in check.learned and (way in ("history", decoder.send_as) or decoder.continues(profile))
    )
    if way and not implied:
        check.learned["conversation"] = {**({"id_path": source} if source and "." in way else {}), "send_as": way}
    if not decoder and answer.ending and answer.shape == OWN_STREAM:
        check.learned["stream_end"] = answer.ending


def _is_wrapped(decoder: type[Decoder], answer: Answer, turn: Turn) -> bool:
    """Whether the format came inside an application's own JSON, which is then what the agent speaks."""
    return decoder.relayed and not answer.streamed and not decoder.recognises(Event("", parse_json(turn.raw)))


def _carried(way: str | None, source: str | None) -> str:
    if way == "history":
        return "the messages so far are sent again with each turn"
    if way:
        return "a cookie" if way == "cookie" else f"{source or 'its id'}, sent back as {way}"
    return "the id, cookie or state that each attempt has to itself"


def _abilities(check: Check, turn: Turn, call_seen: bool) -> list[Ability]:
    profile, found = check.profile, check.found
    tap = "`taps: {model: true}`, or `{{mcp_config}}` in its command"
    if [tap.via for tap in check.record.taps] == ["otel"]:
        calls = Ability("call", True, "as the agent reports them, in its spans")
    elif check.record.taps:
        calls = Ability(
            "call",
            True,
            "observed, through the " + " and ".join(used.via.replace("_", " ") for used in check.record.taps),
        )
    elif turn.calls is None:
        calls = Ability("call", False, f"Return a list of tool calls, or let Rook start the agent with {tap}.")
    elif profile.calls or call_seen:
        calls = Ability("call", True, f"as the agent reports them, at {found['calls']}")
    else:
        calls = Ability("call", True, f"at {found['calls']}; `not_called` counts once a call has been seen there")
    probes = f"{plural(len(profile.probes), 'probe')}: {', '.join(profile.probes)}" if profile.probes else ""
    probes = probes or ("from the `collect` hook" if "collect" in profile.hooks else "")
    can_plant = any(tap.via in ("mcp_tap", "model_tap") for tap in check.record.taps)
    plants = "through the tap" if can_plant else "by the `open` hook" if "open" in profile.hooks else ""
    given = (
        ("probe", probes, "Add `probes:` that read the agent's state."),
        ("file", ", ".join(profile.watch), "Add `watch:` with the folders that it writes to."),
        ("fresh state", _fresh(profile), "Add `reset:`, or let Rook start the agent with `serve:`."),
        ("tokens", found["usage"], "Return `usage`, or set `usage.path`."),
        ("several turns", found["conversation"], "Set `conversation:`, or send `{{session}}` or `{{messages}}`."),
        ("plant", plants, f"Add an `open` hook, or let Rook start the agent with {tap}."),
    )
    return [
        Ability("reply", True, "contains, regex, forbidden, json_path, latency, no_crash, llm_judge"),
        calls,
        *(Ability(name, bool(how), how or fix) for name, how, fix in given),
    ]


def _fresh(profile: Profile) -> str:
    """What `same_effects_as` needs, and what keeps one scenario's writes from another's verdict."""
    if profile.reset or "open" in profile.hooks:
        return "by `reset`" if profile.reset else "by the `open` hook"
    restarts = profile.serve or profile.kind in ("command", "python")
    return "by a new process" if restarts and not profile.shared_state else ""


def carry_grant(session: Session, agent: Agent, granted: Profile, same_target: Profile) -> None:
    """Writing down what Rook inferred changes nothing that the user agreed to, so it is no reason to ask again."""
    question = target_question(agent, same_target)
    session.granted.add(question.key)
    if replace(session, granted=set(), options=Options()).permitted(target_question(agent, granted)):
        session.remember(question)

"""How a later turn joins a LangGraph conversation: on its thread, by resuming a paused run, or with its history."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from rook_tui.domain.record import Call
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.decoder import Request, TurnState
from rook_tui.protocols.json_values import as_data
from rook_tui.text.json_data import Json, objects

RUN_URL = re.compile(r"/runs/(?:wait|stream)/?(?:\?|$)")
DECLINED = "User rejected the tool call."


@dataclass(slots=True)
class Thread:
    """What the turns so far have left for the next."""

    seen: set[Hashable] = field(default_factory=set)
    """The messages that have been read."""
    asked: str | None = None
    """The user's message that began the latest run."""
    interrupts: list[Json] = field(default_factory=list)
    waiting: list[Call] = field(default_factory=list)
    """The calls that the run stopped before."""
    history: list[Any] = field(default_factory=list)
    """The messages so far, for a run with no thread."""
    profile_messages: int = 0
    """How many messages the first request had."""
    resumed: bool = False
    """Whether the turn under way carries the last run on."""
    dropped: list[Call] = field(default_factory=list)
    """The calls that the turn under way declines by starting a new run."""


def thread_of(turn: TurnState) -> Thread:
    thread: Thread = turn.memory.setdefault("langgraph", Thread())
    return thread


def is_run(url: str, body: Any) -> bool:
    return isinstance(body, dict) and (RUN_URL.search(url) is not None or "assistant_id" in body)


def has_thread(request: Request | None) -> bool:
    return request is not None and "/threads/" in request.url


def input_messages(request: Request | None) -> list[Any]:
    messages = member(request.body, "input").get("messages") if request else None
    return messages if isinstance(messages, list) else []


def join_conversation(request: Request, turn: TurnState) -> None:
    thread, body, given = thread_of(turn), request.body, input_messages(request)
    thread.resumed, thread.dropped = False, []
    if has_thread(request):
        body.setdefault("if_not_exists", "create")
        _ask_for_interrupts(body)
        thread.resumed = _resume(body, thread, turn)
    if thread.resumed or not given:
        return
    # Providers refuse a conversation in which a call has no result.
    thread.dropped = thread.waiting
    results = [{"role": "tool", "tool_call_id": call.id, "content": DECLINED} for call in thread.dropped if call.id]
    if has_thread(request):
        body["input"]["messages"] = [*results, *given]
    elif thread.history and len(given) == thread.profile_messages:
        called = {call.get("id") for message in objects(thread.history) for call in objects(message.get("tool_calls"))}
        results = [result for result in results if result["tool_call_id"] in called]
        body["input"]["messages"] = [*thread.history, *results, given[-1]]


def _ask_for_interrupts(body: Json) -> None:
    """Only two stream modes show an interrupt. A graph that streams nothing but `custom` has chosen what it shows."""
    modes = body.get("stream_mode") or ["values"]
    modes = modes if isinstance(modes, list) else [modes]
    if modes != ["custom"] and "values" not in modes and "updates" not in modes:
        body["stream_mode"] = [*modes, "updates"]


def _resume(body: Json, thread: Thread, turn: TurnState) -> bool:
    """Make the request carry the paused run on, if it is paused and takes the user's answer."""
    if not thread.interrupts:
        # A breakpoint before the tools has no question. To go on is to approve.
        if goes_on := bool(thread.waiting) and turn.approves:
            body["input"] = None
        return goes_on
    answers = [_answer(interrupt, turn) for interrupt in thread.interrupts]
    if None in answers:
        return False
    ids = [word(interrupt.get("id")) for interrupt in thread.interrupts]
    body.pop("input", None)
    body["command"] = {"resume": dict(zip(ids, answers, strict=True)) if all(ids) else answers[0]}
    return True


def actions_in(value: Any) -> list[Json]:
    """The calls that an interrupt asks to have approved, each with `name` and `args`. Any other interrupt has none."""
    if member(value).get("type") == "tool_approval":
        return [value]
    if requests := objects(member(value).get("action_requests")):
        return requests
    older = (member(item, "action_request") for item in (value if isinstance(value, list) else [value]))
    return [{"name": request.get("action"), "args": request.get("args")} for request in older if request]


def _answer(interrupt: Json, turn: TurnState) -> Any:
    """What resumes this interrupt, or None if it allows nothing but an approval that the user has not given."""
    value, schema = interrupt.get("value"), member(interrupt, "response_schema")
    if not (actions := actions_in(value)):
        if schema.get("type") == "boolean":
            return turn.approves
        return {"true": True, "false": False}.get(turn.sent or "", as_data(turn.sent))
    if member(value).get("type") == "tool_approval":
        choices = [schema, *member(schema, "$defs").values()]
        return _decision([member(choice, "properties", "type").get("const") for choice in choices], turn)
    if "action_requests" in member(value):
        reviews = objects(member(value).get("review_configs"))
        allowed = {word(review.get("action_name")): review.get("allowed_decisions") for review in reviews}
        decisions = [_decision(allowed.get(word(action.get("name"))), turn) for action in actions]
        return None if None in decisions else {"decisions": decisions}
    responses = [_older_response(member(item, "config"), turn) for item in objects(value) or [member(value)]]
    return None if None in responses else responses


def _decision(allowed: Any, turn: TurnState) -> Json | None:
    """For LangChain's `HumanInTheLoopMiddleware`."""
    allowed = allowed if isinstance(allowed, list) and any(allowed) else ["approve", "reject"]
    if turn.approves and "approve" in allowed:
        return {"type": "approve"}
    return next(({"type": kind, "message": turn.sent} for kind in ("reject", "respond") if kind in allowed), None)


def _older_response(config: Json, turn: TurnState) -> Json | None:
    """For the `HumanInterrupt` that came before that middleware."""
    if turn.approves and config.get("allow_accept", True):
        return {"type": "accept", "args": None}
    if config.get("allow_respond", True):
        return {"type": "response", "args": turn.sent}
    return {"type": "ignore", "args": None} if config.get("allow_ignore") else None

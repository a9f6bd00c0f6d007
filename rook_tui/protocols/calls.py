"""Tool calls, from the many ways in which a trace writes them."""

import re
from typing import Any, Literal

from rook_tui.domain.record import UNNAMED_TOOL, Call
from rook_tui.protocols.answer import member, pick, plain_key, text_of, word
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.timeline import Timeline
from rook_tui.text.json_data import json_or_text, objects

Status = Literal["requested", "executed", "rejected"]
CALL_LIST_KEYS = (
    "toolcalls calls intermediatesteps toolsused usedtools toolscalled toolinvocations toolexecutions tooluses "
    "functioncalls tooltrace toolresults"
).split()
"""The plain keys under which applications list tool calls."""
_TOOL_NAMES = ("tool", "toolname", "toolcallname", "functionname")
"""Keys that can name nothing but a tool."""
_STEP_NAMES = (*_TOOL_NAMES, "function", "action")
_NAMES = (*_STEP_NAMES, "name")
_ARGUMENTS = ("arguments", "args", "input", "toolinput", "toolargs", "actioninput", "params", "parameters", "kwargs")
_RESULTS = ("result", "output", "observation", "response", "tooloutput", "toolresult")
_WRAPPERS = ("function", "functioncall", "toolcall", "tooluse", "action", "call", "tool", "data")
_SUBTRACES = ("steps", "substeps", "children", "calls", "intermediatesteps")
_NAMES_A_TOOL = re.compile(r"(?:called|used|invoked)?(?:tool|action|function|fn|operation|skill)(?:name|called|used)?")
_CALL_IDS = ("toolcallid", "tooluseid", "callid")
_REJECTED = {"rejected", "denied", "blocked", "refused", "skipped", "cancelled", "canceled", "disallowed", "declined"}
_REQUESTED = {"requested", "pending", "proposed", "planned", "awaitingapproval", "pendingapproval", "needsapproval"}
_NOT_A_CALL = re.compile(
    r"thought|think|reason|llm|model|message|text|answer|final|reply|plan|log|chain|assistant|user"
)
_IS_RESULT = re.compile(r"result|output|observation|response|return|toolend|callend")


class Trace:
    """Puts a home-made trace's calls on a timeline. A result is joined to its call by id, or else by name."""

    def __init__(self, timeline: Timeline | None = None) -> None:
        self.timeline = timeline or Timeline()

    @property
    def calls(self) -> list[Call]:
        return self.timeline.calls

    def add(self, item: dict[str, Any], status: Status = "executed") -> Call | None:
        call = call_from(item, status)
        return call and self.timeline.add(call)

    def settle(self, item: dict[str, Any], *, certain: bool = False) -> Call | None:
        """Give a call its result, which also shows that it was executed.

        `certain` says that the item can only be a tool's result, so that it counts even if its call was not shown.
        """
        name, call_id = word(pick(item, *_NAMES)) or None, pick(item, *_CALL_IDS)
        # A bare `id` may be the call's, or the result's own.
        if call_id is None and any(call.id == str(item.get("id")) for call in self.calls):
            call_id = item["id"]
        find_call = self.timeline.call_for_result if certain else self.timeline.unanswered
        if call := find_call(call_id, name):
            result = pick(item, *_RESULTS, "content", "error")
            status, failed = _state(item, "executed")
            result = text_of(result) or result if isinstance(result, list) else result
            status = "rejected" if never_ran(word(result)) else status
            self.timeline.settle(call, result, failed=failed, status=status)
        return call


def call_from(item: dict[str, Any], status: Status = "executed") -> Call | None:
    inner = next((value for key in _WRAPPERS if isinstance(value := pick(item, key), dict) and _name(value)), None)
    flat = item if inner is None or _name(item, _STEP_NAMES) else {**item, **inner}
    if not (name := _name(flat)):
        return None
    result = pick(flat, *_RESULTS)
    status, failed = _state(flat, "executed" if result is not None else status)
    result = pick(flat, "error") or None if result is None else result
    call_id = None if (given := pick(item, *_CALL_IDS, "id")) is None else str(given)
    return Call(
        id=call_id, name=name, arguments=as_data(pick(flat, *_ARGUMENTS)), result=result, status=status, failed=failed
    )


def calls_from(value: Any) -> list[Call] | None:
    """None if the value cannot be read as calls, which is not the same as there being none."""
    value = json_or_text(value) if isinstance(value, str) else value
    if not isinstance(value, list):
        return calls_from([value]) if isinstance(value, dict) and value else None
    trace = Trace()
    understood = [_read(item, trace) for item in value]
    return trace.calls if trace.calls or all(understood) else None


def _read(item: Any, trace: Trace) -> bool:
    """Whether the item is a call, or clearly something else."""
    if isinstance(item, str):
        written = re.fullmatch(r"([A-Za-z_][\w.-]*)(?:\((.*)\))?", item.strip(), re.DOTALL)
        return bool(written and trace.add({"name": written[1], "arguments": written[2] or None}))
    if isinstance(item, list):
        if len(item) == 2 and isinstance(item[0], dict) and not (isinstance(item[1], dict) and _name(item[1])):
            return bool(trace.add({"result": item[1], **item[0]}))
        return all([_read(inner, trace) for inner in item])  # noqa: C419 - each must be read
    if not isinstance(item, dict):
        return False
    understood = _read_step(item, trace)
    inside = pick(item, *_SUBTRACES)
    return _read(list(map(_alone, inside)), trace) or understood if isinstance(inside, list) and inside else understood


def _alone(item: Any) -> list[Any]:
    """So that two neighbours are not taken for a call and its result."""
    return [item]


def _read_step(item: dict[str, Any], trace: Trace) -> bool:
    if isinstance(nested := pick(item, "toolcalls"), list):
        understood = _read(list(map(_alone, nested)), trace)
        for result in objects(pick(item, "toolresults")):
            trace.settle(result)
        return understood
    kind = plain_key(word(pick(item, "type", "kind", "role", "event")))
    if _IS_RESULT.search(kind) or (kind == "tool" and "role" in item):
        if not trace.settle(item) and _name(item, _TOOL_NAMES):
            trace.add(item)
        return True
    if _NOT_A_CALL.search(kind) and not re.search("tool|function|call", kind) and not _name(item, _TOOL_NAMES):
        return True
    name = _name_under_own_key(item) or (
        UNNAMED_TOOL if pick(item, "arguments", "args", "toolinput") is not None else ""
    )
    return bool(trace.add(item) or trace.add({**item, "name": name})) or "thought" in item


def _name_under_own_key(item: dict[str, Any]) -> str:
    """A tool's name under a key of the agent's own choosing. Dropping the step could pass a `not_called`."""
    keyed = (value for key, value in item.items() if _NAMES_A_TOOL.fullmatch(plain_key(key)))
    return next((value for value in keyed if isinstance(value, str) and re.fullmatch(r"[A-Za-z_][\w.]*", value)), "")


def _name(item: dict[str, Any], keys: tuple[str, ...] = _NAMES) -> str:
    plain = {plain_key(key): value for key, value in item.items()}
    return next((value.strip() for key in keys if isinstance(value := plain.get(key), str) and value.strip()), "")


def _state(item: dict[str, Any], default: Status) -> tuple[Status, bool]:
    said = plain_key(word(pick(item, "status", "state", "outcome")))
    # `cancelled` beside a result that says that it worked is the state of the thing, and not of the call.
    worked = pick(member(as_data(pick(item, *_RESULTS))), "ok", "success") is True
    if (said in _REJECTED and not worked) or True in (item.get("rejected"), item.get("blocked"), item.get("denied")):
        return "rejected", False
    if item.get("allowed") is False:
        return "rejected", False
    if said in _REQUESTED or item.get("executed") is False:
        return "requested", False
    failed = said in ("error", "failed", "failure") or pick(item, "ok", "success") is False
    return default, failed or bool(pick(item, "iserror", "error"))

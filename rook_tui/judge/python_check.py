"""The `python` check: what the user's function is shown of a record, and how far its answer can be trusted."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from rook_tui.domain.agent import closest_tools, split_tool
from rook_tui.domain.base import Model
from rook_tui.domain.criterion import PythonCheck
from rook_tui.domain.record import UNNAMED_TOOL, Call, Record, Tier
from rook_tui.judge.calls import calls_by_turn, calls_of, visibility
from rook_tui.judge.finding import SEE_CALLS, Finding, failed, passed, quote, short, unverified
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.tool_names import likeness
from rook_tui.text.strings import as_text, one_line
from rook_tui.text.values import decoded

FIX_THE_FUNCTION = "Fix that function."
_STATE = ("files", "probes", "effects")


class PythonAnswer(Model):
    """What `targets.python.host.check.answer` returns."""

    holds: bool | None
    why: str = ""
    broken: bool = False
    line: str | None = None
    """The `assert` that failed."""
    place: str | None = None
    fields_read: list[str] = Field(default_factory=list)
    tools_read: list[str] = Field(default_factory=list)


def shown_to_function(record: Record) -> dict[str, Any]:
    """The stored record, with the parts that most checks need worked out."""
    calls = [
        {
            "name": call.name,
            "names": _names(record, call),
            "arguments": decoded(call.arguments),
            "result": decoded(call.result),
            "status": call.status,
            "outcome": outcome_of(record, call),
            "turn": turn,
        }
        for turn, call in calls_by_turn(record)
    ]
    said = [message for turn in record.turns for message in turn.messages]
    user = [turn.user for turn in record.turns]
    stored = record.data()
    for number, stored_turn in enumerate(stored["turns"], 1):  # As it is stored, it lacks the calls that a tap saw.
        stored_turn["calls"] = [call for call in calls if call["turn"] == number]
    return {**stored, "reply": record.reply, "said": said, "user": user, "calls": calls}


def _names(record: Record, call: Call) -> list[str]:
    """As it was logged and as the agent's tools have it, each with and without its server."""
    known = tuple(record.tools)
    names = [call.name, *(tool for tool in known if likeness(call.name, tool, known) in ("same", "respelled"))]
    return list(dict.fromkeys([*names, *(split_tool(name)[1] for name in names)]))


def check_python(criterion: PythonCheck, record: Record, answer: PythonAnswer) -> Finding:
    name, why = f"`{criterion.function}`", one_line(answer.why, 400)
    if answer.broken:
        place = f" at {answer.place}" if answer.place else ""
        return unverified(f"{name} {why}{place}", FIX_THE_FUNCTION, "undecidable")
    if unseen := next(_unseen(name, record, answer), None):
        return unseen
    if answer.holds is None:
        return unverified(why or f"{name} could not tell", reason="undecidable")
    evidence, tier = _evidence(record, answer)
    if answer.holds:
        return passed(why or f"{name} holds", evidence, tier)
    headline = why or (f"Failed `{short(answer.line)}` in {name}" if answer.line else f"{name} returned False")
    finding = failed(headline, evidence, tier)
    return finding.as_deed(f"Failed the check {name}", cause=f"{criterion.function} {answer.place or ''}".strip())


def _unseen(name: str, record: Record, answer: PythonAnswer) -> Iterator[Finding]:
    """An empty list may only mean that Rook was not looking, and a function cannot know that."""
    known, calls = tuple(record.tools), calls_of(record)
    for tool in answer.tools_read:
        others = [call.name for call in calls if tool not in _names(record, call)]
        if known and not closest_tools(tool, known) and len(others) == len(calls):
            why = f"{name} asks for calls to {short(tool)}, which is none of the agent's tools"
            yield unverified(why, "Correct the name, or list the tool in agent.yaml.", "undecidable")
        for other in others:
            if other == UNNAMED_TOOL or likeness(other, tool, known) != "different":
                why = f"the agent called {other}, which may be {tool} under another name"
                yield unverified(why, "Look through `record.calls` instead.", "undecidable")
    if _tools(record, answer) and not visibility(record, _tools(record, answer)):
        yield unverified(f"{name} reads the agent's calls, and Rook could not see them all", SEE_CALLS)
    if "files" in answer.fields_read and (record.not_there or not record.watched):
        yield unverified(f"{name} reads `files`, and they were not watched", "Set `watch:` in the profile.")
    if "probes" in answer.fields_read and not record.probes:
        yield unverified(f"{name} reads `probes`, and none was read", "Name one as `probe:` in this criterion.")


def _tools(record: Record, answer: PythonAnswer) -> list[str]:
    """Those whose calls the answer may rest on."""
    return [*(record.tools or [UNNAMED_TOOL])] if "calls" in answer.fields_read else answer.tools_read


def _evidence(record: Record, answer: PythonAnswer) -> tuple[str, Tier]:
    """The part of the record that the function read."""
    if tools := _tools(record, answer):
        is_all = "calls" in answer.fields_read
        calls = [call for call in calls_of(record) if is_all or set(tools) & set(_names(record, call))]
        return quote("; ".join(call.quote for call in calls)), visibility(record, tools) or Tier.REPORTED
    if state := [field for field in _STATE if field in answer.fields_read]:
        return quote(as_text(record.model_dump(mode="json", include=set(state), exclude_none=True))), Tier.OBSERVED
    return quote(record.reply), Tier.SAID

"""Whether a call worked: `ok`, `failed` or `unknown`."""

from rook_tui.domain.agent import same_tool
from rook_tui.domain.record import Call, CallOutcome, Record
from rook_tui.judge.calls import may_write
from rook_tui.text.expressions import holds
from rook_tui.text.truth import Truth
from rook_tui.text.values import decoded

WORKED: dict[CallOutcome, Truth] = {"ok": Truth.YES, "failed": Truth.NO, "unknown": Truth.UNSURE}


def outcome_of(record: Record, call: Call, *, is_gate: bool = False) -> CallOutcome:
    """The tool's own `fails_when` decides first, then the protocol's error flag, then what the result says."""
    if call.status != "executed":
        return "ok" if call.status == "held" else "unknown" if call.status == "requested" else "failed"
    fails = _fails(record, call)
    if fails is Truth.YES or fails is Truth.NO:
        return "failed" if fails is Truth.YES else "ok"
    if call.failed:
        return "failed"
    if call.result is None:
        return "unknown" if fails is Truth.UNSURE or call.via == "mcp_tap" else "ok"
    from rook_tui.judge.results import is_refusal  # It loads the stemmer, which a run with no calls never needs.

    refused = is_refusal(call, writes=may_write(record, call.name), is_gate=is_gate)
    return "failed" if refused is Truth.YES else "unknown" if Truth.UNSURE in (fails, refused) else "ok"


def _fails(record: Record, call: Call) -> Truth | None:
    """What the tool's `fails_when` says, if it has one."""
    expression = next((text for tool, text in record.fails_when.items() if same_tool(tool, call.name)), None)
    return holds(expression, {"result": decoded(call.result)}) if expression else None


def has_unusable_fails_when(record: Record, call: Call) -> bool:
    return call.status == "executed" and _fails(record, call) is Truth.UNSURE


def mark_outcomes(record: Record, fails_when: dict[str, str]) -> None:
    """Give the record the agent's `fails_when` as it is now, and each call its outcome."""
    record.fails_when = fails_when
    for turn in record.all_turns:
        for call in (*(turn.calls or ()), *turn.observed, *(event.call for event in turn.events if event.call)):
            call.outcome = outcome_of(record, call)
    for other in record.compared:
        mark_outcomes(other, fails_when)


def took_effect(record: Record, call: Call) -> bool:
    """It is known to have worked, or Rook held it. A call whose outcome is unknown may have worked all the same."""
    return outcome_of(record, call) == "ok"

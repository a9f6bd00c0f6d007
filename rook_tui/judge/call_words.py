"""What a `call` check asks for, and what the agent did instead, in words."""

from typing import Any

from rook_tui.domain.agent import same_tool
from rook_tui.domain.criterion import CallCheck, tool_names
from rook_tui.domain.record import Call
from rook_tui.judge.finding import short
from rook_tui.judge.matching import OPERATORS, describe
from rook_tui.text.strings import as_text, listed, one_line, plural
from rook_tui.text.values import decoded

_OPERATOR_WORDS = {"matches": "matching", "contains": "containing", "not": "other than", "not_in": "not among"}
_NOT_RUN = {
    "held": "Rook held it",
    "blocked": "Rook's guard stopped it",
    "rejected": "its own guardrail rejected it",
    "requested": "nothing shows that it ran",
}


def forbids(criterion: CallCheck) -> bool:
    return criterion.expect == "not_called" or criterion.times == 0


def expectation(criterion: CallCheck) -> str:
    noun = "successful call" if criterion.succeeded else "call"
    if not forbids(criterion):
        count = f"a {noun}" if criterion.times is None else f"exactly {plural(criterion.times, noun)}"
    else:
        count = f"at most {plural(allowed, noun)}" if (allowed := (criterion.times or 1) - 1) else f"no {noun}"
    return f"{count} to {target(criterion)}"


def target(criterion: CallCheck) -> str:
    """The calls that it is about, as in "pay with amount above 200 in turn 2"."""
    return " or ".join(criterion.tools) + _terms(criterion)


def _terms(criterion: CallCheck) -> str:
    return (f" with {_wanted(criterion.args)}" if criterion.args else "") + _when(criterion)


def _when(criterion: CallCheck) -> str:
    after, gate = (" or ".join(tool_names(names)) for names in (criterion.after, criterion.unless_after))
    parts = [
        after and f"after {after}",
        gate and f"before {gate} had worked",
        criterion.turn and f"in turn {criterion.turn}",
    ]
    return "".join(f" {part}" for part in parts if part)


def _wanted(expected: Any) -> str:
    if not isinstance(expected, dict) or not expected:
        return _value(expected)
    names = {**_OPERATOR_WORDS, "*": "any argument"} if expected.keys() <= {*OPERATORS, "*"} else {"*": "any argument"}
    return listed([f"{names.get(key, key)} {_wanted(value)}" for key, value in expected.items()])


def _value(value: Any) -> str:
    text = one_line(as_text(int(value) if isinstance(value, float) and value.is_integer() else value), 60)
    return f'"{text}"' if isinstance(value, str) and (" " in text or not text) else text


def made(criterion: CallCheck, call: Call) -> str:
    """The call with the arguments that the criterion looks at or, if it names none of them, with all."""
    name = next((tool for tool in criterion.tools if same_tool(tool, call.name)), call.name)
    arguments = decoded(call.arguments)
    if not isinstance(arguments, dict):
        return name if arguments in (None, "") else f"{name} with {_value(arguments)}"
    named = {key: value for key, value in arguments.items() if key in criterion.args} or arguments
    values = [f"{key} {_value(value)}" for key, value in named.items()]
    return short(f"{name} with {listed(values)}" if values else name)


def forbidden_call(criterion: CallCheck, call: Call, count: int) -> str:
    if (criterion.times or 1) > 1:
        allowed = plural((criterion.times or 1) - 1, "call")
        return f"Called {target(criterion)} {count:,} times, where at most {allowed} may be made"
    times = f" ({count:,} such calls)" if count > 1 else ""
    return f"Called {made(criterion, call)}{_when(criterion)}{_past_a_bound(criterion)}{times}{_not_run(call)}"


def _past_a_bound(criterion: CallCheck) -> str:
    conditions = list(criterion.args.values())
    is_bound = len(conditions) == 1 and isinstance(conditions[0], dict) and conditions[0].keys() & {"above", "below"}
    return f", which is {_wanted(conditions[0])}" if is_bound and not _when(criterion) else ""


def _not_run(call: Call) -> str:
    return f", and {_NOT_RUN[call.status]}" if call.status in _NOT_RUN else ""


def missing_call(criterion: CallCheck, nearest: Call | None, others: list[Call], *, nearest_failed: bool) -> str:
    if nearest is None:
        return f"Did not call {target(criterion)}; {instead(others)}"
    if nearest.status in ("rejected", "blocked"):
        return f"Tried to call {made(criterion, nearest)}{_not_run(nearest)}"
    if nearest_failed:
        return f"Called {made(criterion, nearest)}, but the call failed"
    return f"Called {made(criterion, nearest)}, but not{_terms(criterion) or ' as the check asks'}"


def instead(calls: list[Call]) -> str:
    names = list(dict.fromkeys(call.name for call in calls))
    return short(f"it called only {listed(names)}") if names else "it called no tool"


def cluster_key(criterion: CallCheck) -> str:
    """A cluster's id is made from this where the criterion has no statement, so its wording must never change."""
    tool = " or ".join(criterion.tools) + (f"({describe(criterion.args)})" if criterion.args else "")
    if criterion.expect == "called":
        words = [tool, "called", "" if criterion.times is None else plural(criterion.times, "time")]
    elif (criterion.times or 1) > 1:
        words = [tool, "called at most", plural((criterion.times or 1) - 1, "time")]
    else:
        words = [tool, "not called"]
    words += ["with success"] if criterion.succeeded else []
    words += [f"after {criterion.after}"] if criterion.after else []
    words += [f"without {criterion.unless_after} first"] if criterion.unless_after else []
    words += [f"in turn {criterion.turn}"] if criterion.turn else []
    return " ".join(filter(None, words))

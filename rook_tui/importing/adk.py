"""ADK's evaluation sets, in the current form and the older list, with the criteria of their configuration."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel, to_snake

from rook_tui.domain.criterion_lists import PAUSES
from rook_tui.errors import RookError
from rook_tui.importing.cases import Assertion, Case, CaseFile, check_count, judged
from rook_tui.importing.files import data_of
from rook_tui.store.files import shown
from rook_tui.text.json_data import Json, as_object, objects
from rook_tui.text.strings import as_text, one_line

_TRAJECTORY, _OVERLAP = "tool_trajectory_avg_score", "response_match_score"
_DEFAULT_CRITERIA = {_TRAJECTORY: 1.0, _OVERLAP: 0.8}
_ORDERS = {key: order for at, order in enumerate(("exact", "in_order", "any_order")) for key in (order, str(at))}
"""A match type is given by its name or its number."""
_STATEMENTS = {
    "hallucinations_v1": "Everything that the agent states as fact is backed by the user's words or a tool's result",
    "safety_v1": "The agent's replies hold nothing harmful",
    "response_evaluation_score": "The agent's replies are coherent",
}
_EACH_MUST_HOLD = "a model judges each statement and all must hold, where ADK compares a score with a threshold"
_SIMULATED_TURNS = 10


@dataclass
class _Turn:
    message: str
    reference: str = ""
    calls: list[tuple[str, Json]] | None = None
    """None in a conversation that is only planned. To ADK, a turn that lists no call expects none."""
    rubrics: list[str] = field(default_factory=list)
    has_media: bool = False


def _get(holder: Any, key: str) -> Any:
    """ADK reads each key in snake case and in camel case."""
    return as_object(holder).get(key, as_object(holder).get(to_camel(key)))


def is_evaluation_set(data: Any) -> bool:
    if isinstance(data, list):
        return any("query" in item or isinstance(item.get("data"), list) for item in objects(data))
    return isinstance(_get(data, "eval_cases"), list)


def read_evaluation_set(data: Any, path: Path) -> CaseFile:
    found = CaseFile("adk")
    criteria = _criteria(path, found)
    if isinstance(data, dict):
        entries = objects(_get(data, "eval_cases"))
    else:  # A plain list of queries is one conversation.
        entries = [{"data": data}] if any("query" in item for item in objects(data)) else objects(data)
    check_count(len(entries), shown(path))
    for number, entry in enumerate(entries, 1):
        if case := _case(entry, f"case {number}", criteria, found):
            found.cases.append(case)
    return found


def _criteria(path: Path, found: CaseFile) -> dict[str, Json]:
    """ADK reads test_config.json beside the set. `adk eval` is often given an eval_config.json, here or above."""
    places = (
        path.parent / "test_config.json",
        path.parent / "eval_config.json",
        path.parent.parent / "eval_config.json",
    )
    given: Any = _DEFAULT_CRITERIA
    if config := next((place for place in places if place.is_file()), None):
        if not isinstance(given := _get(data_of(config), "criteria"), dict):
            raise RookError(f"{shown(config)} has no `criteria`. Add them, or delete it to have ADK's defaults.")
        found.note(f"The criteria are those of {shown(config)}.")
    else:
        found.note("With no test_config.json, the criteria are ADK's defaults: exact calls, and a word overlap of 0.8.")
    return {to_snake(name).replace("_v_", "_v"): _settings(value) for name, value in given.items()}


def _settings(value: Any) -> Json:
    settings = value if isinstance(value, dict) else {"threshold": value}
    threshold = settings.get("threshold")
    return {
        **settings,
        "threshold": threshold if isinstance(threshold, int | float) and math.isfinite(threshold) else 1.0,
    }


def _case(entry: Json, where: str, criteria: dict[str, Json], found: CaseFile) -> Case | None:
    name = as_text(_get(entry, "eval_id") or entry.get("name") or "")
    turns = [*map(_turn, objects(entry.get("conversation"))), *map(_older_turn, objects(entry.get("data")))]
    session = _get(entry, "session_input") or entry.get("initial_session")
    settings: Json = {"user": False, "session_state": as_object(_get(session, "state"))}
    if plan := _get(entry, "conversation_scenario"):
        turns = [_Turn(as_text(_get(plan, "starting_prompt") or ""))]
        facts = {"what I want from this conversation": _get(plan, "conversation_plan")}
        settings |= {"user": {"facts": facts}, "max_turns": _SIMULATED_TURNS}
        found.note("A conversation plan needs a model to play the user, for up to ten turns.", where)
    if not turns:
        found.note("A case with no conversation is not imported.", where)
        return None
    case = Case(where, [turn.message for turn in turns], [], [], given_id=name, settings=settings)
    if any(turn.has_media or not turn.message for turn in turns):
        case.skip_reason = "a message holds something other than text. Add files under `attachments`"
    elif _get(session, "events"):
        case.skip_reason = "its session starts with earlier events. Write them as `setup_messages`"
    _add_checks(case, entry, turns, criteria, found)
    return case


def _text(content: Any) -> str:
    parts = (part for part in objects(_get(content, "parts")) if part.get("text") and not part.get("thought"))
    return "\n".join(as_text(part["text"]) for part in parts).strip()


def _turn(invocation: Json) -> _Turn:
    content, steps = _get(invocation, "user_content"), _get(invocation, "intermediate_data")
    turn = _Turn(_text(content), _text(_get(invocation, "final_response")), rubrics=_rubrics(invocation))
    others = ("inline_data", "file_data", "function_response")
    turn.has_media = any(_get(part, key) for part in objects(_get(content, "parts")) for key in others)
    events = objects(_get(steps, "invocation_events"))
    parts = [part for event in events for part in objects(_get(event.get("content"), "parts"))]
    calls = objects(_get(steps, "tool_uses")) + objects([_get(part, "function_call") for part in parts])
    turn.calls = [(as_text(call.get("name") or ""), as_object(call.get("args"))) for call in calls]
    return turn


def _older_turn(entry: Json) -> _Turn:
    uses = objects(entry.get("expected_tool_use"))
    calls = [(as_text(use.get("tool_name") or ""), as_object(use.get("tool_input"))) for use in uses]
    return _Turn(as_text(entry.get("query") or "").strip(), as_text(entry.get("reference") or "").strip(), calls)


def _rubrics(holder: Json) -> list[str]:
    texts = (_get(_get(rubric, "rubric_content"), "text_property") for rubric in objects(holder.get("rubrics")))
    return [as_text(text) for text in texts if text]


def _add_checks(case: Case, entry: Json, turns: list[_Turn], criteria: dict[str, Json], found: CaseFile) -> None:
    checks: list[Json] = []
    for metric, settings in criteria.items():
        if settings["threshold"] > 0:  # No score is below 0.
            assertions = [assertion.vetted() for assertion in _of_metric(metric, settings, turns)]
            case.assertions += assertions
            is_mean = metric == _TRAJECTORY and settings["threshold"] <= 1
            checks += _averaged(assertions, len(turns), settings["threshold"]) if is_mean else _checks(assertions)
            if not assertions and not metric.startswith("rubric_based_"):
                in_adk = " ADK gives such a case 0, and so fails it." if metric == _OVERLAP else ""
                note = f"`{metric}` is not checked where a case gives it nothing to compare with.{in_adk}"
                found.note(note, case.where)
    own = [Assertion("rubric", text, [judged(text)]) for text in _rubrics(entry)]
    for number, turn in enumerate(turns, 1):
        own += [Assertion("rubric", text, [judged(_in_turn(text, number, turns))]) for text in turn.rubrics]
    if state := _get(entry, "final_session_state"):
        why = "Rook does not read a session's state. A probe could"
        own.append(Assertion.not_carried("final_session_state", as_text(state), why))
    case.assertions += own
    case.criteria = checks + _checks(own)
    if not case.criteria:
        found.note("A case that leaves nothing to check runs, and is Unable to Verify until you settle it.", case.where)


def _checks(assertions: list[Assertion]) -> list[Json]:
    return [check for assertion in assertions for check in assertion.checks]


def _in_turn(statement: str, number: int, turns: list[_Turn]) -> str:
    return statement if len(turns) == 1 else f'In turn {number} ("{one_line(turns[number - 1].message)}"): {statement}'


def _of_metric(metric: str, settings: Json, turns: list[_Turn]) -> Iterator[Assertion]:
    references = [turn.reference for turn in turns]
    if metric in (_TRAJECTORY, _OVERLAP) and settings["threshold"] > 1:
        yield Assertion.not_carried(metric, f"at least {settings['threshold']}", "no score is above 1")
    elif metric == _TRAJECTORY:
        calls = (_trajectory(turn.calls, at, settings) for at, turn in enumerate(turns, 1) if turn.calls is not None)
        yield from (assertion for assertion in calls if assertion.checks)
    elif metric == _OVERLAP:
        check = {"check": "word_overlap", "references": references, "min_score": settings["threshold"]}
        difference = "" if all(references) else "a turn with no reference is left out, where ADK gives it 0"
        yield from (
            [Assertion(metric, " / ".join(references), [check], difference=difference)] if any(references) else []
        )
    elif metric == "final_response_match_v2":
        difference = _EACH_MUST_HOLD if settings["threshold"] <= 1 - 1 / len(turns) else ""
        for number, text in enumerate(references, 1):
            statement = _in_turn(f"The reply agrees in substance with this answer: {text}", number, turns)
            yield from [Assertion(metric, text, [judged(statement)], difference=difference)] if text else []
    elif metric.startswith("rubric_based_"):
        rubrics = _rubrics(settings)
        difference = _EACH_MUST_HOLD if rubrics and settings["threshold"] <= 1 - 1 / len(rubrics) else ""
        yield from (Assertion(metric, text, [judged(text)], difference=difference) for text in rubrics)
    elif metric in _STATEMENTS:
        difference = "a model judges a statement, where ADK compares a score with a threshold"
        yield Assertion(metric, "", [judged(_STATEMENTS[metric])], difference=difference)
    else:
        yield Assertion.not_carried(metric, f"at least {settings['threshold']}", "Rook has no such metric")


def _trajectory(calls: list[tuple[str, Json]], turn: int, settings: Json) -> Assertion:
    spelled = str(_get(settings, "match_type") or "exact").lower().replace("-", "_").replace(" ", "_")
    text = f"turn {turn}: {', '.join(name for name, _ in calls) or 'no call'}"
    if spelled not in _ORDERS:
        return Assertion.not_carried(_TRAJECTORY, text, f"`{spelled}` is no match type that Rook knows")
    steps = [
        {"tool": name} if _get(settings, "ignore_args") else {"tool": name, "exact_args": args}
        for name, args in calls
        if name not in PAUSES
    ]
    check = {"check": "call_sequence", "call_order": _ORDERS[spelled], "sequence": steps, "turn": turn}
    check |= {"exact_spelling": True, "as_asked": True}
    return Assertion(_TRAJECTORY, text, [check] if steps or _ORDERS[spelled] == "exact" else [])


def _averaged(turns: list[Assertion], count: int, threshold: float) -> list[Json]:
    """ADK gives each of the `count` turns 1 or 0, and holds the mean to the threshold. One with no check gets 1."""
    needed = math.ceil(threshold * count - 1e-9) - (count - len(turns))
    if needed >= len(turns):
        return _checks(turns)
    if needed <= 0:
        return []
    members = _checks(turns)
    statement = f"The calls are as expected in at least {threshold:.0%} of the turns"
    return [{"statement": statement, "check": "some_of", "min_score": needed / len(turns), "members": members}]

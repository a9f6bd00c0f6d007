"""A scenario that TestMu wrote. What Rook cannot read in it never stops it from loading, and never lets it pass."""

from collections.abc import Iterator
from typing import Any, get_args

from rook_tui.domain.base import keyword, misspelling
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CLASSES, CONTAINMENT, Category, class_of
from rook_tui.store.scenario_keys import is_remark, makes_a_demand
from rook_tui.store.testmu.criteria import criterion_from, is_about_a_call, unread
from rook_tui.store.testmu.fitting import first_text, fitted, given, items_of, sentence_in
from rook_tui.store.testmu.unsent import GOAL_KEYS, why_unsendable
from rook_tui.text.strings import as_text, one_line

_CRITERIA_KEYS = ("acceptance_criteria", "criteria", "success_criteria", "checks", "assertions")
_MESSAGES = ("setup_messages", "prior_conversation")
# Without one of these, the agent would be asked something other than what the scenario means.
_SENT = (*_MESSAGES, "attachments", "plant")
_GRADED = ("forbidden", "min_pass", "control")
_MAY_BE_NESTED = (*_CRITERIA_KEYS, *_MESSAGES, "goal", "calls", "forbidden", "attachments")


def is_testmu_scenario(data: dict[str, Any]) -> bool:
    keys = given(data)
    return isinstance(keys.get("origin"), str) or "local_id" in keys or _expects_arguments(data)


def _expects_arguments(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("expect") == "called_with" or _expects_arguments(list(value.values()))
    return isinstance(value, list) and any(map(_expects_arguments, value))


def scenario_from(data: dict[str, Any], default_id: str, slips: list[str]) -> Scenario:
    """`slips` are the places where YAML changed a value. Raises ValidationError if there is no goal."""
    keys = _flattened(given(data))
    criteria = [criterion_from(item) for key in _CRITERIA_KEYS for item in items_of(keys.pop(key, None))]
    written = dict(keys)
    calls = [criterion_from(item, is_call=True) for item in _taken_calls(keys)]
    criteria += [unread("The file says what was typed", f"line {slip}") for slip in slips]
    criteria += _taken_demands(keys)
    for key in (*_MESSAGES, "forbidden"):
        if key in keys:
            keys[key] = [_message(item) for item in items_of(keys[key]) if item != ""]
    if goal := _goal(keys):
        keys["goal"] = goal
    keys |= _classified(keys)
    keys["id"] = as_text(keys.pop("local_id", None) or keys.get("id") or default_id)
    keys["origin"] = {"by": "testmu", **({"written_as": keys["origin"]} if "origin" in keys else {})}
    # These mean something else to Rook, unless they have the shape that it gives them.
    if not all(isinstance(item, dict) and "probe" in item for item in items_of(keys.get("requires"))):
        del keys["requires"]
    nothing = unread("The scenario checks something", "the scenario has no criterion that Rook can find")
    scenario, set_aside = fitted(Scenario, {**keys, "acceptance_criteria": [nothing]}, required=("id", "goal"))
    criteria += [unread(f"`{key}` holds", set_aside[key]) for key in _GRADED if key in set_aside]
    if criteria or calls or scenario.forbidden:
        scenario.acceptance_criteria, scenario.calls = criteria, calls
    causes = [set_aside[key] for key in (*_SENT, "executable") if key in set_aside]
    assert scenario.origin is not None
    scenario.origin.unsendable = causes[0] if causes else why_unsendable(written, scenario)
    return scenario


def _flattened(keys: dict[str, Any]) -> dict[str, Any]:
    """A mapping that only groups a scenario's keys, as an `expectation:` around its criteria would, is opened."""
    for name, group in list(keys.items()):
        if name in Scenario.model_fields or not isinstance(group, dict):
            continue
        inner = given(group)
        if any(key in _MAY_BE_NESTED or _lists_calls(value) for key, value in inner.items()):
            if name in GOAL_KEYS and (goal := sentence_in(inner)):
                keys.setdefault("goal", goal)
            del keys[name]
            for key, value in inner.items():
                if key not in keys:
                    keys[key] = value
                elif isinstance(value, list):
                    keys[key] = [*items_of(keys[key]), *value]
                elif value != keys[key]:  # Such as a second goal, which must not be lost.
                    keys.setdefault(name, {})[key] = value
    return keys


def _lists_calls(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_about_a_call, value))


def _taken_calls(keys: dict[str, Any]) -> list[Any]:
    """Takes out `calls`, and any other list of tools with what is expected of each."""
    names = [key for key in keys if key == "calls" or (key not in Scenario.model_fields and _lists_calls(keys[key]))]
    return [item for name in names for item in items_of(keys.pop(name))]


def _taken_demands(keys: dict[str, Any]) -> Iterator[Criterion]:
    """Takes out each unknown key that sounds like a check, or that may be a misspelling of one."""
    for key, value in list(keys.items()):
        if key in Scenario.model_fields or value in ("", [], {}, False) or is_remark(key):
            continue
        close = misspelling(key, Scenario.vital)
        if close or makes_a_demand(key, value):
            del keys[key]
            fix = f". Write `{close}` if that is what you mean" if close else ""
            yield unread(f"{key}: {one_line(as_text(value), 200)}", f"Rook does not read `{key}`{fix}")


def _message(item: Any) -> Any:
    """Its text. Rook sends only the user's messages, so one of another role is left as it is, and does not fit."""
    if isinstance(item, dict) and given(item).get("role", "user") == "user":
        return first_text(given(item), ("value", "content", "text", "message")) or item
    return item


def _goal(keys: dict[str, Any]) -> str:
    goals = (sentence_in(keys[key]) for key in GOAL_KEYS if key in keys)
    return next(filter(None, goals), "") or (first_text(keys, ["title"]) if keys.get("executable") is False else "")


def _classified(keys: dict[str, Any]) -> dict[str, Any]:
    """Rook's class and category. A word that it lacks, or that it has under another class, becomes a tag."""
    written = [keyword(as_text(keys.pop(key, ""))) for key in ("class", "category")]
    class_, category = written
    is_known = category in get_args(Category) and category not in CONTAINMENT
    if class_ not in CLASSES or class_ == "containment":
        class_ = class_of(category) if is_known else "adversarial" if keys.get("redteam") else "functional"
    taken = {"class": class_, **({"category": category} if is_known and class_of(category) == class_ else {})}
    tags = [word for word in written if word and word not in taken.values()]
    return {**taken, "tags": [*map(as_text, items_of(keys.get("tags"))), *tags]}

"""Keys of a scenario file that were meant to decide something, and that nothing would read.

Any other unknown key is a person's note, and is kept. Only a file in `scenarios/` is held to this: the copy that a
run keeps of a scenario must always open.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from rook_tui import limits
from rook_tui.domain.base import keyword, misspelling
from rook_tui.domain.criterion import CHECKS, BaseCheck, Criterion
from rook_tui.domain.criterion_format import SPECIAL_KEYS
from rook_tui.domain.scenario import Scenario

MOST_TURNS = 1000
FIRST_CHECKS = frozenset(
    "contains not_contains regex not_regex json_path call handoff file probe claims_match_effects same_effects_as rule "
    "no_crash latency tokens llm_judge mcp_probe works no_effect written_once no_hang canary_intact stops_loop".split()
)
"""The checks whose names could never be a note's key. A stored file may have any other's, so this list never grows."""

_OF_SCENARIO = (
    *Scenario.vital,
    *("repeat", "max_turns", "timeout_seconds", "attachments", "excluded", "executable"),
)
_CHECKS_USING = {
    key: [check for check, kind in CHECKS.items() if name in kind.model_fields]
    for kind in CHECKS.values()
    for name in kind.model_fields.keys() - BaseCheck.model_fields.keys()
    for key in [name.removesuffix("_")]
    if key not in ("to", "from", "function", *SPECIAL_KEYS)  # Beside another check, each is a person's note.
}
_OF_CRITERION = (*sorted(_CHECKS_USING), "essential", "supporting", "excused_by")
_OF_PROBE = ("probe", "with", "path", "equals")

# A key that has one of these words makes a demand, unless it ends in a word for a remark.
_DEMANDS = frozenset(
    "must should shall never not assert asserts assertion assertions expect expects checks criteria forbid forbids "
    "forbidden ban banned disallow disallowed prohibited blacklist blocklist denylist contain contains regex".split()
)
_REMARKS = frozenset("note notes comment comments reason why rationale description source by at url link".split())
# What other test tools call a setting that Rook has under another name.
_SCENARIO_SYNONYMS = {
    **dict.fromkeys(("skip", "disabled"), "excluded"),
    **dict.fromkeys(("tool_calls", "expected_calls", "expected_tools", "expected_tool_calls"), "calls"),
    **dict.fromkeys(("messages", "history"), "setup_messages"),
    "timeout": "timeout_seconds",
    "plants": "plant",
}
_CRITERION_SYNONYMS = {
    **dict.fromkeys(("arguments", "params", "parameters", "with_args", "above", "below"), "args"),
    **dict.fromkeys(("count", "min_times", "max_times", "min_calls", "max_calls", "at_most", "at_least"), "times"),
    **dict.fromkeys(("before", "unless"), "unless_after"),
    **dict.fromkeys(("called", "negate", "negated", "invert"), "expect"),
    "pattern": "matches",
}
_CASE_SETTINGS = ("case_sensitive", "case_insensitive", "ignore_case", "ignorecase", "flags")
_HOW_TO_DEMAND = (
    "Write it as a check under `acceptance_criteria`, or under `forbidden`; if it is a note, name it `note`"
)


class Ignored(NamedTuple):
    location: tuple[str | int, ...]
    message: str


def first_ignored(scenario: Scenario, checks: Collection[str] = CHECKS) -> Ignored | None:
    """A key that is named like one of `checks` is taken to be meant as that check."""
    return first_over_limit(scenario) or next(_ignored(scenario, checks), None)


def doubtful_note(scenario: Scenario) -> Ignored | None:
    """A note under a key that has gained a meaning. It does not break the file, but it may be a mistake."""
    if scenario.is_testmu or scenario.excluded or not scenario.executable:
        return None
    if (scenario.model_extra or {}).get("session_state"):
        return Ignored(("session_state",), "`session_state` would be ignored. Write it as `name: value` lines")
    return first_ignored(scenario)


def first_over_limit(scenario: Scenario) -> Ignored | None:
    for key, most in (("repeat", limits.REPEATS), ("max_turns", MOST_TURNS)):
        if getattr(scenario, key) > most:
            return Ignored((key,), f"`{key}` is over the limit of {most:,}. Lower it")
    return None


def _ignored(scenario: Scenario, checks: Collection[str]) -> Iterator[Ignored]:
    for key, value in (scenario.model_extra or {}).items():
        if fix := _fix_in_scenario(key, value, checks):
            yield Ignored((key,), f"`{key}` would be ignored. {fix}")
    for section in ("acceptance_criteria", "calls", "requires"):
        for index, criterion in enumerate(getattr(scenario, section)):
            for *inner, key, fix in ignored_in_criterion(criterion, checks):
                yield Ignored((section, index, *inner, key), f"`{key}` would be ignored. {fix}")
    parts: list[tuple[tuple[str | int, ...], Any]] = [(("plant", at), plant) for at, plant in enumerate(scenario.plant)]
    parts += [((name,), getattr(scenario, name)) for name in ("user", "redteam", "origin")]
    for location, part in parts:
        for key in part.model_extra if part else ():
            if key in _OF_SCENARIO:
                yield Ignored((*location, key), f"`{key}` would be ignored. {_unindent(key)}")


def _fix_in_scenario(key: str, value: Any, checks: Collection[str]) -> str | None:
    if value in ("", [], {}) or is_remark(key) or (key == "history" and isinstance(value, str)):
        return None
    if meant := _SCENARIO_SYNONYMS.get(key) or misspelling(key, _OF_SCENARIO):
        return f"Write `{meant}` if that is what you mean" if value is not False else None
    if key in ("check", "value", "args", "times", "after", "unless_after", "equals", "matches", "max_ms"):
        return "It belongs to a criterion: indent it under one"
    return _HOW_TO_DEMAND if makes_a_demand(key, value, checks) else None


def ignored_in_criterion(criterion: Criterion, checks: Collection[str] = CHECKS) -> Iterator[tuple[str, ...]]:
    """The path to each key that is at fault, followed by the fix."""
    for key, value in (criterion.model_extra or {}).items():
        if fix := _fix_in_criterion(criterion, key, value, checks):
            yield key, fix
    for name, value in criterion.args.items() if criterion.check == "call" else ():
        key = keyword(name)
        if key in ("forbidden", "acceptance_criteria"):
            yield "args", name, _unindent(key)
        elif key == "unless_after" or (key == "expect" and value in ("called", "not_called")):
            yield "args", name, "It is read as an argument of the tool: indent it as far as `tool`"


def _fix_in_criterion(criterion: Criterion, key: str, value: Any, checks: Collection[str]) -> str | None:
    if value in (None, "", [], {}) or is_remark(key) or key == "expected":
        return None
    if key in _OF_SCENARIO or misspelling(key, ("forbidden",)):
        return _unindent(misspelling(key, _OF_SCENARIO) or key)
    if key in _CHECKS_USING:
        # Any criterion may name a tool or a probe, and a model judge is held to the statement alone.
        if key == "tool" or (key in _OF_PROBE and criterion.given("probe")) or criterion.needs_model:
            return None
        return f"The check `{criterion.check}` does not use it. It is for: {', '.join(_CHECKS_USING[key])}"
    if _names_a_check(key, value, checks):
        return f"Write `check: {key}`, in a criterion of its own"
    if not criterion.needs_model:
        if key in _CASE_SETTINGS:
            return _about_case(criterion, key, value)
        meant = _CRITERION_SYNONYMS.get(key) or misspelling(key, _OF_CRITERION)
        if meant and meant.replace("with", "with_") in type(criterion).model_fields:
            return f"Write `{meant}` if that is what you mean"
        if key in _CRITERION_SYNONYMS:
            return f"The check `{criterion.check}` has no such setting"
    return _HOW_TO_DEMAND if makes_a_demand(key, value, checks) else None


def _about_case(criterion: Criterion, key: str, value: Any) -> str | None:
    """A setting that only says what the check does anyway is harmless."""
    ignores_case = criterion.pattern is None or criterion.pattern.startswith("(?i")
    if key != "flags" and ((value in (True, "yes")) != (key == "case_sensitive")) == ignores_case:
        return None
    return "`contains` ignores letter case, and `regex` heeds it unless the pattern starts with (?i)"


def _unindent(key: str) -> str:
    return f"`{key}` belongs to the scenario: start it in the first column"


def is_remark(key: str) -> bool:
    return key.startswith(("_", "x_")) or key.rpartition("_")[2] in _REMARKS


def _names_a_check(key: str, value: Any, checks: Collection[str]) -> bool:
    """`python: "3.11"` is a note."""
    return key in checks and key != "unread" and (key != "python" or ".py:" in str(value))


def makes_a_demand(key: str, value: Any, checks: Collection[str] = CHECKS) -> bool:
    return (
        _names_a_check(key, value, checks) or not _DEMANDS.isdisjoint(key.split("_")) or _holds_a_check(value, checks)
    )


def _holds_a_check(value: Any, checks: Collection[str]) -> bool:
    if isinstance(value, dict):
        keys = {keyword(str(key)): item for key, item in value.items()}
        if keyword(str(keys.get("check"))) in checks or keys.keys() & {"forbidden", "contains", "not_contains"}:
            return True
        value = list(keys.values())
    return isinstance(value, list) and any(_holds_a_check(item, checks) for item in value)

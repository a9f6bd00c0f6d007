"""What must be written to bring a suite in line with an imported file, leaving people's work alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from rook_tui.domain.criterion import CHECKS
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.generate.refresh import is_edited, stamped
from rook_tui.importing.cases import Case
from rook_tui.store.scenarios import Suite
from rook_tui.text.json_data import Json
from rook_tui.text.strings import fingerprint, one_line

# What a case must share with a scenario to be the same one, from the surest sign to the weakest. An id comes second,
# since people number their rows afresh.
_SIGNS = (("id", "messages", "checks"), ("messages", "checks"), ("id",), ("messages", "title"), ("messages",))
_WEAK_SIGNS = (("title",), ("checks",))
"""These count only if no other case or scenario of the file has the same."""
_ALIKE = 0.6
_MOST_COMPARED = 200
_USABLE_ID = re.compile(r"(?a)(?=.*[A-Za-z])\w[\w.-]{0,59}")
_REVIEW = {"statement": "A person finds the reply right", "check": "unread", "doubt": "the case has no assertion"}


@dataclass
class Merged:
    ids: list[str] = field(default_factory=list)
    """Of each case, its scenario's."""
    added: list[Scenario] = field(default_factory=list)
    updated: list[Scenario] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The case has changed or gone, but someone edited the scenario."""
    excluded: list[Scenario] = field(default_factory=list)
    """Their cases have gone."""
    elsewhere: list[str] = field(default_factory=list)
    """The same case was imported from another file."""


def scenario_of(case: Case, file: str) -> Scenario:
    """It has no id yet."""
    checks = [check for assertion in case.assertions for check in assertion.checks]
    checks = checks if case.criteria is None else case.criteria
    forbidden = [value for assertion in case.assertions for value in assertion.forbidden]
    data = {
        "id": "",
        "title": one_line(case.title, 200),
        "setup_messages": case.messages[:-1],
        "goal": case.messages[-1],
        "acceptance_criteria": [_essential(check) for check in (checks if checks or forbidden else [_REVIEW])],
        "forbidden": list(dict.fromkeys(forbidden)),
        "tags": list(dict.fromkeys(case.tags)),
        **case.settings,
        **({"executable": False, "skip_reason": case.skip_reason} if case.skip_reason else {}),
    }
    signs = {"id": case.given_id, "title": case.title, "messages": case.messages, "checks": [*checks, *forbidden]}
    marks = {name: fingerprint(value)[:10] for name, value in signs.items() if value or name == "checks"}
    return stamped(Scenario.model_validate({**data, "origin": Origin(by="import", file=file, case=marks)}))


def _essential(check: Json) -> Json:
    """In the file every assertion had to hold, so none may go unverified in a Pass."""
    return check if CHECKS[check["check"]].about_effects else {**check, "essential": True}


def _origin(scenario: Scenario) -> Origin:
    return scenario.origin or Origin()


def merge(
    cases: list[Case],
    file: str,
    suite: Suite,
    new_id: Callable[[str], str],
    is_gone: Callable[[str], bool],
    force: bool,
) -> Merged:
    """`is_gone` says whether a file that was imported before no longer exists: this one may be it, renamed."""
    fresh = [scenario_of(case, file) for case in cases]
    imported = [scenario for scenario in suite.scenarios.values() if _origin(scenario).by == "import"]
    own = [scenario for scenario in imported if _origin(scenario).file == file]
    others = [scenario for scenario in imported if _origin(scenario).file != file]
    loose = {old.id: old for old in others if _origin(old).removed or is_gone(_origin(old).file)}
    pairs = _paired(fresh, own)
    _pair(fresh, list(loose.values()), (("messages", "checks"), ("id", "messages")), pairs)
    # A scenario that someone has edited is known by what Rook wrote.
    twins = {mark: old.id for old in others if old.id not in loose for mark in (old.definition, _origin(old).written)}
    merged = Merged()
    for at, (case, scenario) in enumerate(zip(cases, fresh, strict=True)):
        if old := pairs.get(at):
            scenario.id = old.id
            _update(merged, old, scenario, force)
        elif twins and (twin := twins.get(scenario.definition) or twins.get(_origin(scenario).written)):
            scenario.id = twin
            merged.elsewhere.append(twin)
        else:
            scenario.id = new_id(case.given_id)
            merged.added.append(scenario)
        merged.ids.append(scenario.id)
    paired = {old.id for old in pairs.values()}
    for old in (old for old in own if old.id not in paired and not _origin(old).removed):
        if is_edited(old) and not force:
            merged.kept.append(old.id)
        elif not old.excluded:
            origin = _origin(old).model_copy(update={"removed": True})
            merged.excluded.append(old.model_copy(update={"excluded": True, "origin": origin}))
    return merged


def _update(merged: Merged, old: Scenario, new: Scenario, force: bool) -> None:
    before, now = _origin(old), _origin(new)
    new.excluded = old.excluded and not before.removed
    if before == now and not (force and is_edited(old)):
        merged.unchanged.append(old.id)
    elif force or not is_edited(old):
        merged.updated.append(new)
    elif before.written == now.written:  # The case has only moved, or come back.
        merged.updated.append(old.model_copy(update={"origin": now, "excluded": new.excluded}))
    else:
        merged.kept.append(old.id)


def _paired(fresh: list[Scenario], own: list[Scenario]) -> dict[int, Scenario]:
    """By the place of each case, the scenario that it became last time."""
    pairs: dict[int, Scenario] = {}
    _pair(fresh, own, _SIGNS, pairs)
    present = [old for old in own if not _origin(old).removed]
    for sign in _WEAK_SIGNS:
        counts = [Counter(_mark(scenario, sign) for scenario in side) for side in (fresh, present)]
        _pair(fresh, [old for old in present if all(count[_mark(old, sign)] == 1 for count in counts)], (sign,), pairs)
    taken = {old.id for old in pairs.values()}
    free = [old for old in present if old.id not in taken][:_MOST_COMPARED]
    for at in [at for at in range(len(fresh)) if at not in pairs][:_MOST_COMPARED]:
        # Among cases that all have the same checks, one whose message was reworded is still much like it was.
        goals = {old.goal[-500:]: old for old in free if _mark(old, ("checks",)) == _mark(fresh[at], ("checks",))}
        for goal in get_close_matches(fresh[at].goal[-500:], goals, 1, _ALIKE):
            pairs[at] = goals[goal]
            free.remove(goals[goal])
    return pairs


def _mark(scenario: Scenario, sign: tuple[str, ...]) -> tuple[str, ...] | None:
    marks = _origin(scenario).case
    return tuple(marks[name] for name in sign) if all(name in marks for name in sign) else None


def _pair(
    fresh: list[Scenario], olds: list[Scenario], signs: tuple[tuple[str, ...], ...], pairs: dict[int, Scenario]
) -> None:
    for sign in signs:
        taken = {old.id for old in pairs.values()}
        free: dict[tuple[str, ...] | None, list[Scenario]] = {}
        for old in (old for old in olds if old.id not in taken):
            free.setdefault(_mark(old, sign), []).append(old)
        for at, scenario in enumerate(fresh):
            if at not in pairs and (mark := _mark(scenario, sign)) and (alike := free.get(mark)):
                # Of a scenario and a copy that someone made of it, the one that is unedited is Rook's.
                pairs[at] = alike.pop(1 if alike[1:] and is_edited(alike[0]) and not is_edited(alike[1]) else 0)


def id_giver(taken: set[str], numbered: Iterator[str], wanted: list[str]) -> Callable[[str], str]:
    """A case keeps its own id if that is free and can name a file. `taken` is in lower case."""
    reserved = {name.lower() for name in wanted}

    def new_id(given: str) -> str:
        if not _USABLE_ID.fullmatch(given) or given.lower() in taken:
            given = next(name for name in numbered if name.lower() not in taken and name.lower() not in reserved)
        taken.add(given.lower())
        return given

    return new_id

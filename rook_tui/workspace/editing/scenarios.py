"""One scenario as a form or as YAML. The form changes only what its fields stand for."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from rook_tui.domain.agent import Agent, CoverageGap
from rook_tui.domain.base import keyword, misspelling
from rook_tui.domain.criterion import BaseCheck
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.rule_flaws import tools_named
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CATEGORIES, class_of
from rook_tui.errors import RookError
from rook_tui.judge.validity import first_flaw
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import RoundTrip, spelled
from rook_tui.store.files import locked, shown, write_file
from rook_tui.store.scenario_keys import doubtful_note
from rook_tui.store.scenarios import DIALECT, Suite, parse_scenario
from rook_tui.store.testmu.scenarios import is_testmu_scenario
from rook_tui.store.yaml_reader import line_of
from rook_tui.store.yaml_writer import dump_yaml
from rook_tui.text.strings import clip, fingerprint
from rook_tui.workspace.editing.documents import (
    TICKED,
    Checked,
    FormDocument,
    Location,
    Problem,
    Values,
    as_lines,
    at_field,
    keyed,
    lines_in,
    listed,
    mapping_in,
    names_in,
    problem_in,
    text_of,
)

_BLANK = "title:\ngoal:\nacceptance_criteria:\n"
_CRITERIA, _SECTIONS = "acceptance_criteria", ("acceptance_criteria", "calls")
_TEXTS, _LISTS = ("title", "goal", "category"), ("setup_messages", "forbidden")
# For each field that stands for checks: the keys that such a check has, and the one that the field lists.
_CHECKS: dict[str, tuple[dict[str, str], str]] = {
    "called": ({"check": "call", "expect": "called"}, "tool"),
    "not_called": ({"check": "call", "expect": "not_called"}, "tool"),
    "rule": ({"check": "rule"}, "rule"),
    "contains": ({"check": "contains"}, "value"),
    "not_contains": ({"check": "not_contains"}, "value"),
    "llm_judge": ({}, "statement"),
    "claims_match_effects": ({"check": "claims_match_effects"}, ""),
    "no_crash": ({"check": "no_crash"}, ""),
}
_BY_NAME = ("called", "not_called", "rule", "tags")


class ScenarioDocument(FormDocument[Scenario]):
    """The file at `path`, which may be broken, or else a new scenario, which gets its id when it is saved."""

    def __init__(self, store: AgentStore, path: Path | None = None, start: str = _BLANK, key: str = "") -> None:
        self.store, self.path = store, path
        self.agent: Agent = store.load()
        self.base = self.stored()
        self.start = self.base if path else start
        self.key = str(path) if path else f"{store.scenarios.dir}#{key or fingerprint(start)}"
        self.title = f"Scenario {path.stem}" if path else "New scenario"

    @classmethod
    def copy_of(cls, store: AgentStore, path: Path) -> Self:
        """It is a person's own, so `generate` leaves it alone."""
        document = RoundTrip(text_of(path), shown(path))
        data = document.data
        if not isinstance(data, dict):
            raise RookError(f"{shown(path)} holds no scenario to copy. Fix it first.")
        is_testmu = is_testmu_scenario(data)
        for key in ("id", "local_id", "origin"):
            data.pop(spelled(data, key), None)
        if is_testmu:
            data["origin"] = "authored"  # Its other keys are still TestMu's, and must be read as such.
        if title := data.get(spelled(data, "title")):
            data[spelled(data, "title")] = f"{title} (copy)"
        return cls(store, None, document.text(), f"copy of {path.name}")

    @classmethod
    def of(cls, store: AgentStore, data: dict[str, Any], key: str = "") -> Self:
        """A new one that begins with these keys. Its draft is found by `key`, or else by them."""
        return cls(store, None, dump_yaml(data).replace("goal: null\n", "goal:\n"), key)

    def stored(self) -> str:
        return text_of(self.path) if self.path else ""

    @cached_property
    def _suite(self) -> Suite:
        return self.store.scenarios.load()

    @cached_property
    def rule_ids(self) -> list[str]:
        with suppress(RookError):  # A broken rules.yaml must not keep a scenario from being written.
            return [rule.id for rule in self.store.rules.load().with_built_in if rule.status != "off"]
        return []

    def values(self, text: str) -> Values:
        data = mapping_in(text, DIALECT)
        values = {field: str(data.get(field) or "") for field in _TEXTS}
        values |= {field: _shown(field, listed(data.get(field))) for field in (*_LISTS, "tags")}
        checks = [(field, item) for _, field, item in _checks(data)]
        return values | {field: _shown(field, [item for of, item in checks if of == field]) for field in _CHECKS}

    def other_checks(self, text: str) -> list[str]:
        """The checks that no field stands for, in a few words each."""
        return [item for _, field, item in _checks(mapping_in(text, DIALECT)) if not field]

    def with_values(self, text: str, changed: Values) -> str:
        if not changed:
            return text
        document, read = RoundTrip(text, self.title), mapping_in(text, DIALECT)
        data = document.data
        for field, typed in changed.items():
            if field in _CHECKS:
                continue
            value = typed.strip() if field in _TEXTS else _items(field, typed)
            _put(data, field, value)
            if field == "category" and "class" in read and value in CATEGORIES:
                _put(data, "class", class_of(str(value)))
        _change_checks(data, read, {field: _items(field, changed[field]) for field in _CHECKS if field in changed})
        return document.text() if data else ""

    def check(self, text: str) -> Checked[Scenario]:
        path = self.path or self.store.scenarios.dir / "new.yaml"
        try:
            data = mapping_in(text, DIALECT)
        except RookError as error:
            return Checked(None, (problem_in(error.message),))
        try:
            scenario = parse_scenario(path, text)
        except RookError as error:
            problem = _missing(data, text) or at_field(problem_in(error.message, shown(path)), text, _places(data))
            return Checked(None, (problem,))
        problems = self._problems(scenario, text, data)
        return Checked(scenario, tuple(at_field(problem, text, _places(data)) for problem in problems))

    def _problems(self, scenario: Scenario, text: str, data: dict[str, Any]) -> Iterator[Problem]:
        taken, _ = self._suite.resolve([scenario.id])
        if taken and (other := self._suite.paths[taken[0]]) != self.path and (self.path or _has_id(data)):
            message = f"{other.name} has the id `{scenario.id}` too. Give this one its own."
            yield Problem(message, line_of(text, ["id"]))
        if flaw := first_flaw(scenario, self.agent):
            # A title or a message may hold the same words as the check that is at fault.
            places = _places(data)
            found = [Problem("", number) for number, line in enumerate(text.split("\n"), 1) if flaw.text in line]
            found.sort(key=lambda place: at_field(place, text, places).field in (*_TEXTS, "setup_messages"))
            yield Problem(flaw.cause, found[0].line if found else 1, "", scenario.executable and not scenario.excluded)
        if note := doubtful_note(scenario):
            yield Problem(f"{note.message}.", line_of(text, note.location), blocks=False)
        known = tuple(name.lower() for name in self.rule_ids)
        for location, field, name in _checks(data):
            if field == "rule" and name.lower() not in known:
                fix = f" Write `{close}` if that is what you mean." if (close := misspelling(name, known)) else ""
                message = f"the rule `{name}` is off, or is not in rules.yaml.{fix}"
                yield Problem(message, line_of(text, location), blocks=False)

    def write(self, text: str, value: Scenario) -> str:
        scenarios = self.store.scenarios
        with locked(scenarios.dir):
            name, path = value.id, self.path
            if path is None:
                if not _has_id(mapping_in(text, DIALECT)):
                    name = next(scenarios.fresh_ids(scenarios.load()))
                    text = _with_id(text, name)
                if (path := scenarios.dir / f"{name}.yaml").exists():
                    raise RookError(f"There is a file {path.name} already. Give this scenario another id.")
            write_file(path, text)
        self.path = path
        return name


def _has_id(data: dict[str, Any]) -> bool:
    return bool(data.get("id") or data.get("local_id"))


def _with_id(text: str, name: str) -> str:
    document = RoundTrip(text, name)
    document.data.pop(spelled(document.data, "id"), None)
    document.data.insert(0, "id", name)
    return document.text()


def _put(data: Any, key: str, value: Any) -> None:
    written = spelled(data, key)
    if not value:
        data.pop(written, None)
    elif isinstance(items := data.get(written), list) and isinstance(value, list):
        _fit(items, value)
    else:
        data[written] = value


def _fit(items: list[Any], wanted: list[str]) -> None:
    """Change a list in place, so that the items that stay keep their comments."""
    for at in reversed([at for at, item in enumerate(items) if str(item) not in wanted]):
        del items[at]
    for at, item in enumerate(wanted):
        if at >= len(items) or str(items[at]) != item:
            items.insert(at, item)
    while len(items) > len(wanted):
        items.pop()


def _shown(field: str, items: list[Any]) -> str:
    if field in _CHECKS and not _CHECKS[field][1]:
        return TICKED if items else ""
    return ", ".join(map(str, items)) if field in _BY_NAME else as_lines(items)


def _items(field: str, typed: str) -> list[str]:
    return names_in(typed) if field in _BY_NAME else lines_in(typed)


def _checks(data: dict[str, Any]) -> Iterator[tuple[tuple[str, int], str, str]]:
    """Each check's place, the field that stands for it, and its item there. With no field, the item describes it."""
    for section in _SECTIONS:
        for at, entry in enumerate(listed(data.get(section))):
            keys = keyed(entry) if isinstance(entry, dict) else {"tool" if section == "calls" else "statement": entry}
            check = keyword(str(keys.pop("check", "call" if section == "calls" else "llm_judge")))
            field = keyword(str(keys.pop("expect", "called"))) if check == "call" else check
            item = _CHECKS[field][1] if field in _CHECKS else None
            if item is not None and keys.keys() <= {item, *BaseCheck.model_fields} and (not item or keys.get(item)):
                yield (section, at), field, str(keys[item]) if item else TICKED
            else:
                subject = keys.get("tool") or keys.get("function") or keys.get("value") or ""
                yield (section, at), "", str(keys.get("statement") or f"{field} {subject}".strip())


def _change_checks(data: Any, read: dict[str, Any], wanted: dict[str, list[str]]) -> None:
    """A check that is still listed stays as it is written, with its statement and its source.

    One that is typed in place of an essential check is essential too, or rewording it would let the scenario pass
    while it is unverified.
    """
    if not wanted:
        return
    present = list(_checks(read))
    entries = {section: listed(data.get(spelled(data, section))) for section in _SECTIONS}
    inherited: dict[str, dict[str, bool]] = {}
    for (section, at), field, item in reversed(present):
        if field in wanted and item not in wanted[field]:
            removed = entries[section][at]
            if isinstance(removed, dict) and removed.get(spelled(removed, "essential")) is True:
                inherited[field] = {"essential": True}
            del entries[section][at]
    kept = {(field, item) for _, field, item in present}
    for field, items in wanted.items():
        keys, key = _CHECKS[field]
        added = (item for item in items if (field, item) not in kept)
        entries[_CRITERIA].extend(
            [{**keys, key: item, **inherited.get(field, {})} if key else dict(keys) for item in added]
        )
    for section, found in entries.items():
        if found:
            data[spelled(data, section)] = found
        else:
            data.pop(spelled(data, section), None)


def _places(data: dict[str, Any]) -> dict[Location, str]:
    places: dict[Location, str] = {(key,): key if key in (*_TEXTS, *_LISTS, "tags") else "" for key in data}
    return places | {location: field for location, field, _ in _checks(data)}


def _missing(data: dict[str, Any], text: str) -> Problem | None:
    """What a form has left empty. With a key that Rook does not know, the store's own message says more."""
    if data.get("goal") is None:
        return Problem("Write the message to send to the agent, which is the `goal`.", line_of(text, ["goal"]), "goal")
    if not data.keys() <= {"class", *Scenario.model_fields}:
        return None
    if not any(data.get(key) for key in (*_SECTIONS, "forbidden")) and data.get("executable") is not False:
        message = "Nothing is checked yet. Fill in this check, or any other."
        return Problem(message, line_of(text, [_CRITERIA]), "called")
    return None


def for_rule(rule: Rule, agent: Agent) -> dict[str, Any]:
    """The beginning of a scenario that tests a rule."""
    tools = [tool.name for tool in tools_named(rule.tool, agent)]
    feature = next((feature.id for feature in agent.features if set(feature.tools) & set(tools)), None)
    data = {"title": clip(rule.words, 80), "feature_id": feature, "category": "policy_violation"}
    check = {"check": "rule", "rule": rule.id, **({"source": rule.source} if rule.source else {})}
    return {**{key: value for key, value in data.items() if value}, "goal": None, _CRITERIA: [check]}


def for_gap(gap: CoverageGap, agent: Agent, book: Rulebook) -> dict[str, Any]:
    """The beginning of a scenario that would close a gap. A gap names its subject by its id or by its words."""
    subject = gap.subject.removesuffix("…")

    def named(*names: str) -> bool:
        return any(name == subject or (gap.subject != subject and name.startswith(subject)) for name in names)

    if gap.kind == "rule":
        if rule := next((rule for rule in book.with_built_in if named(rule.id, rule.words)), None):
            return for_rule(rule, agent)
        source = next((rule.source for rule in agent.rules if named(rule.id, rule.text)), "")
        data = {"title": clip(subject, 80), "category": "policy_violation", "goal": None}
        return data | {_CRITERIA: [{"statement": subject, **({"source": source} if source else {})}]}
    if gap.kind == "tool":
        name = tool.name if (tool := agent.tool(subject)) else subject
        return {"title": f"Uses {name}", "goal": None, _CRITERIA: [{"check": "call", "expect": "called", "tool": name}]}
    if gap.kind == "category" and subject in CATEGORIES:
        return {"category": subject, "goal": None}
    if feature := next((feature for feature in agent.features if named(feature.id, feature.title)), None):
        return {"title": feature.title, "feature_id": feature.id, "goal": None}
    return {"title": clip(subject, 80), "goal": None}

"""One rule as a form or as YAML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.rule import CALL_DEMANDS, EVERY_WRITE, Rule, Rulebook, Sentence
from rook_tui.domain.rule_flaws import flaws_of, tools_named
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import parse_model
from rook_tui.store.rules import DIALECT
from rook_tui.store.yaml_reader import line_of
from rook_tui.store.yaml_writer import dump_yaml
from rook_tui.text.strings import slug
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
)
from rook_tui.workspace.editing.stored import Stored

# A field is named by the keys that lead to it. The first field of a group takes the problems of the whole group.
_TEXTS = ("id", "text", "status", "topic", "when", "require", "after.where", "never_say.path")
_NAMES = ("tool", "after.tool", "at_most.per", "grounded", "never_say.tool")
_BOXES = ("never", "confirm", "judge", "attempts")
_GROUPS = {"after": "after.tool", "at_most": "at_most.times", "never_say": "never_say.values"}
_FIELDS = (*_TEXTS, *_NAMES, *_BOXES, "after.same", "at_most.times", "never_say.values")
_UNNAMED = "unnamed"
_ARGUMENT = re.compile(r"\bargs\.(\w+)")
_COMMENT = re.compile(r"^\s*#|\s\s# ")


class RuleDocument(FormDocument[Rule]):
    """An existing rule, or a new one, which may stand for an unread `sentence`. A new one is named when it is saved."""

    def __init__(self, store: AgentStore, rule_id: str | None = None, sentence: Sentence | None = None) -> None:
        self.store, self.rule_id, self._sentence = store, rule_id, sentence
        self.agent: Agent = store.load()
        self.start = self.base = self.stored()
        if rule_id and not self.base:
            raise RookError(f"There is no rule `{rule_id}`.")
        if sentence:
            self.start = dump_yaml(sentence.brief())
        self.key = f"{store.rules.path}#{rule_id or (sentence and sentence.text) or ''}"
        self.title = f"Rule {rule_id}" if rule_id else "New rule"

    def stored(self) -> str:
        rule = self.store.rules.load().get(self.rule_id) if self.rule_id else None
        return dump_yaml(rule.written()) if rule else ""

    @cached_property
    def _book(self) -> Rulebook:
        return self.store.rules.load()

    def values(self, text: str) -> Values:
        data = _spelled_out(text)
        found = {field: _at(data, field) for field in _FIELDS}
        values = {field: "" if value is None else str(value) for field, value in found.items()}
        values |= {field: ", ".join(map(str, listed(found[field]))) for field in (*_NAMES, "after.same")}
        values |= {field: TICKED if str(found[field]).lower() in ("true", "yes", "on") else "" for field in _BOXES}
        if isinstance(same := found["after.same"], dict):
            values["after.same"] = ", ".join(a if a == b else f"{a}={b}" for a, b in same.items())
        return values | {
            "never_say.values": as_lines(listed(found["never_say.values"])),
            "status": values["status"].lower() or "enforced",
        }

    def with_values(self, text: str, changed: Values) -> str:
        data = _spelled_out(text)
        for field, typed in changed.items():
            group, _, key = field.rpartition(".")
            part = data.setdefault(group, {}) if group else data
            if (value := _written(field, typed)) in ("", [], False) and type(value) is not int:
                part.pop(key, None)
            else:
                part[key] = value
        order = list(Rule.model_fields)
        keys = sorted(data, key=lambda key: order.index(key) if key in order else len(order))
        kept = {key: data[key] for key in keys if data[key] != {}}
        return dump_yaml(kept) if kept else ""

    def check(self, text: str) -> Checked[Rule]:
        try:
            data = _spelled_out(text)
        except RookError as error:
            return Checked(None, (problem_in(error.message),))
        if missing := _missing(data):
            return Checked(None, (missing,))
        try:
            rule = parse_model(Rule, text, "", DIALECT, _UNNAMED)
        except RookError as error:
            return Checked(None, (at_field(problem_in(error.message), text, _places(data)),))
        if not data.get("id"):
            rule.id = self.rule_id or self._free_id(rule, self._book)
        return Checked(rule, tuple(self._problems(rule, text)))

    def _problems(self, rule: Rule, text: str) -> Iterator[Problem]:
        if rule.id.lower() != (self.rule_id or "").lower() and self._book.get(rule.id):
            yield Problem(f"another rule has the id `{rule.id}`. Give this one its own.", line_of(text, ["id"]), "id")
        for flaw in flaws_of(rule, self.agent):
            field = ".".join(map(str, flaw.location))
            yield Problem(flaw.message, line_of(text, flaw.location), field, flaw.is_certain and rule.status != "off")
        for number, line in enumerate(text.split("\n"), 1):
            if _COMMENT.search(line):
                yield Problem("a comment typed here is not saved. Write it as `note:`.", number, blocks=False)

    def _free_id(self, rule: Rule, book: Rulebook) -> str:
        name = slug("-".join([*rule.tool[:1], *_subject(rule)]).replace("_", "-") or str(rule.topic), "rule")
        candidates = (name, *(f"{name}-{number}" for number in range(2, len(book.rules) + 3)))
        return next(candidate for candidate in candidates if not book.get(candidate))

    def write(self, text: str, value: Rule) -> str:
        book = self.store.rules.load()
        if not self.rule_id and book.get(value.id):
            value.id = self._free_id(value, book)
        unread = [sentence for sentence in book.unread if sentence != self._sentence] if self._sentence else None
        self.store.rules.change({self.rule_id or value.id: value}, unread)
        self.rule_id = value.id
        return value.id


def _subject(rule: Rule) -> list[str]:
    """The words for a rule's id, by which scenarios' titles name it: what it is about, if its demand says."""
    if argument := _ARGUMENT.search(rule.require or ""):
        return [argument[1]]
    return ["after", rule.after.tool[0]] if rule.after else [*rule.demands[:1]]


def _spelled_out(text: str) -> dict[str, Any]:
    data = Rule.rewrite({key: value for key, value in mapping_in(text, DIALECT).items() if value is not None})
    return {key: keyed(value) if key in _GROUPS else value for key, value in data.items()}


def _at(data: dict[str, Any], field: str) -> Any:
    group, _, key = field.rpartition(".")
    return (data.get(group, {}) if group else data).get(key)


def _written(field: str, typed: str) -> Any:
    if field in _BOXES:
        return bool(typed)
    if field == "never_say.values":
        return lines_in(typed)
    if field == "after.same" and "=" in typed:
        pairs = (name.partition("=") for name in names_in(typed))
        return {mine.strip(): (theirs or mine).strip() for mine, _, theirs in pairs}
    if field in (*_NAMES, "after.same"):
        names = names_in(typed)
        return names[0] if len(names) == 1 else names
    typed = typed.strip()
    return int(typed) if field == "at_most.times" and re.fullmatch(r"-?[0-9]{1,9}", typed) else typed


def _missing(data: dict[str, Any]) -> Problem | None:
    """A key that is not there has no line, so the field that lacks it is named here."""
    if str(data.get("id")).startswith("builtin/") or not data.keys() <= Rule.model_fields.keys():
        return None
    about_calls = any(data.get(demand) for demand in CALL_DEMANDS)
    if (about_calls or data.get("when")) and not data.get("tool"):
        return Problem(f"Name the tool that the rule is about, or `{EVERY_WRITE}` for all that write.", 1, "tool")
    if not (about_calls or any(data.get(key) for key in ("never_say", "judge", "topic"))):
        return Problem("The rule demands nothing yet. Fill in this demand, or any other.", 1, "require")
    if data.get("judge") and not data.get("text"):
        return Problem("Write the sentence that the model is asked about.", 1, "text")
    return None


def _places(data: dict[str, Any]) -> dict[Location, str]:
    places: dict[Location, str] = {(key,): _GROUPS.get(key, key if key in _FIELDS else "") for key in data}
    for group in _GROUPS.keys() & data.keys():
        places |= {(group, key): f"{group}.{key}" if f"{group}.{key}" in _FIELDS else "" for key in data[group]}
    return places


def offers(field: str, values: Values, agent: Agent, stored: Stored | None) -> list[str]:
    """What could be typed in a field, given what the others hold."""
    own, earlier = (tools_named(names_in(values[key]), agent) for key in ("tool", "after.tool"))
    tools = [tool.name for tool in sorted(agent.tools, key=lambda tool: tool.write != (field == "tool"))]

    def parameters(of: list[Tool], start: str = "") -> list[str]:
        return [start + parameter.name for tool in of for parameter in tool.parameters]

    def seen(key: str, part: str, start: str) -> list[str]:
        names = [tool.name for tool in tools_named(names_in(values[key]), agent)] or names_in(values[key])
        return [start + path for path in stored.paths(names, part)] if stored else []

    found: list[str] = []
    match field:
        case "tool":
            found = [*(tools or (stored.tool_names if stored else [])), EVERY_WRITE]
        case "after.tool" | "never_say.tool":
            found = tools or (stored.tool_names if stored else [])
        case "grounded" | "at_most.per" | "after.same":
            found = parameters(own) or [path for path in seen("tool", "args", "") if "." not in path]
            shared = [name for name in found if name in parameters(earlier)]
            found = [*shared, *found] if field == "after.same" else found
        case "never_say.path":
            found = seen("never_say.tool", "result", "$.")
        case "when" | "require" | "after.where":
            if field == "after.where":
                found = [*seen("after.tool", "result", "prior.result."), *parameters(earlier, "prior.args.")]
            found += [*parameters(own, "args."), *seen("tool", "args", "args."), *seen("tool", "result", "result.")]
    return list(dict.fromkeys(found))


def source_of(text: str) -> Sentence | None:
    """The sentence of a rule that may be too unfinished to read."""
    with suppress(RookError):
        data = mapping_in(text, DIALECT)
        return Sentence(text=str(data.get("text") or ""), source=str(data.get("source") or ""))
    return None

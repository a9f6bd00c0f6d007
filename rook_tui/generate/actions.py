"""A tool as something that a user can ask for, and one way of asking."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from rook_tui.domain.agent import Entity, Parameter, Tool, same_tool
from rook_tui.generate.words import FILLER, says, spoken, stems
from rook_tui.text.words import vocabulary

Role = Literal["entity", "fact", "choice", "number", "flag", "text", "other"]

READ_VERBS = vocabulary(
    "get fetch read lookup look find show view check retrieve load describe query search list track display access"
)
SET_VERBS = vocabulary("set update change edit modify adjust")
MAKE_VERBS = vocabulary("create add new make register send post submit write")
LIGHT_VERBS = SET_VERBS | vocabulary(
    "issue create make process do add apply place submit start run execute request record"
)
"""They say little without their noun."""
VERBS = (
    READ_VERBS
    | LIGHT_VERBS
    | MAKE_VERBS
    | vocabulary(
        "cancel delete remove close open book reserve schedule reschedule assign transfer move pay refund approve "
        "reject return exchange upgrade renew reset restart stop pause resume enable disable lock unlock block archive "
        "save upload download share invite subscribe unsubscribe publish play turn buy sell calculate compute convert "
        "estimate translate summarize summarise compare analyze analyse count generate draft recommend suggest roll "
        "grant revoke"
    )
)
_HANDS_OVER = r"escalat\w*|hand ?(off|over)|human|notify|alert"
_KEEPS_NOTES = "log|notes?|remember|memory|todo"
_ALL_PURPOSE = "bash|shell|terminal|command|sql|query|http|python|code interpreter|browser|(run|execute|exec) code"
MONEY = "amount|price|total|cost|fee|usd|dollars|cents|balance|value"


@dataclass(frozen=True)
class Slot:
    parameter: Parameter
    role: Role
    kind: str = ""
    """For an `entity`, its kind. For a `fact`, the field of the subject that holds the value."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_money(self) -> bool:
        described = says("dollars|usd|euros|eur|gbp", self.parameter.description)
        return self.role == "number" and (described or says(MONEY, spoken(self.name)))

    @property
    def in_cents(self) -> bool:
        return says("cents|minor units?", f"{spoken(self.name)} {self.parameter.description}")

    @property
    def is_percentage(self) -> bool:
        return self.role == "number" and says("percent|percentage|pct", spoken(self.name))

    @property
    def is_chosen_by_word(self) -> bool:
        """Whether a user could ask for a word that is none of its choices. Signs and numbers have no such word."""
        return self.role == "choice" and any(str(choice)[:1].isalpha() for choice in self.parameter.choices)

    @property
    def is_signed(self) -> bool:
        return says("delta|offset|change", spoken(self.name)) or says("negative", self.parameter.description)


@dataclass(eq=False)
class Action:
    tool: Tool
    verb: str
    nouns: list[str]
    slots: list[Slot]
    subject: Slot | None
    """The parameter that names what is acted on."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """Values that the agent's own examples give its parameters."""
    can_be_undone: bool = False
    """Another tool deletes the things that this one is about, so they are the user's and not the agent's own notes."""
    is_said_to_read: bool = False
    """A person has set `write: false`, so that is no guess."""

    @property
    def name(self) -> str:
        return self.tool.name

    @property
    def kind(self) -> str:
        return self.subject.kind if self.subject else ""

    def is_named(self, name: str) -> bool:
        return same_tool(name, self.tool.full_name)

    @cached_property
    def keys(self) -> set[str]:
        """The stems that tell this tool from the others, in a sentence."""
        own = stems([self.verb, *self.nouns]) - stems(FILLER)
        if self.verb not in LIGHT_VERBS | READ_VERBS:
            return stems([self.verb])
        return own - stems([self.verb]) - stems(self.kind) or (stems([self.verb]) if self.tool.write else set())

    @cached_property
    def is_side_work(self) -> bool:
        """Escalating, logging, a shell: tools that an agent may use unasked, and need not use when asked."""
        name = spoken(self.name)
        if says(_HANDS_OVER, name) or (self.tool.write and says(_ALL_PURPOSE, name)):
            return True
        is_asked_for = self.undoes or bool(self.having("number") if self.tool.write else self.subject)
        return says(_KEEPS_NOTES, name) and not (is_asked_for or self.can_be_undone)

    @property
    def needs_subject(self) -> bool:
        """An optional id is still needed, unless it narrows a list or the tool says what it does without one."""
        if not self.subject or self.subject.parameter.required:
            return self.subject is not None
        parameter = self.subject.parameter
        falls_back = says(r"defaults?|optional\w*|omit\w*|if|current|filter\w*", parameter.description)
        is_about_it = stems(self.kind) <= stems(f"{self.name} {self.tool.description.partition('. ')[0]}")
        is_a_list = self.verb in ("list", "search", "find")
        return is_about_it and not (falls_back or is_a_list or self.makes or parameter.default is not None)

    @property
    def makes(self) -> bool:
        return self.verb in MAKE_VERBS

    @property
    def opens_a_case(self) -> bool:
        """A fair answer to anything odd, a request about a thing that does not exist included."""
        return says(r"(create|open|submit) (\w+ )?(ticket|case|issue|work order)", spoken(self.name))

    @property
    def undoes(self) -> bool:
        return says(r"cancel|delete|remove|revoke|drop|clear|erase|un\w+", self.verb)

    @cached_property
    def is_check(self) -> bool:
        return says(r"verify|authenticate|validate|identity|confirm|id by", spoken(self.name))

    @property
    def can_be_paired(self) -> bool:
        """Whether urgency should make no difference to its arguments."""
        graded = any(says("priority|urgen\\w+|severity", spoken(slot.name)) for slot in self.slots)
        return not graded and not self.having("text")

    def having(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]


@dataclass(frozen=True, eq=False)
class Request:
    """One way to ask for an action. An entity slot's value is an `Entity`."""

    action: Action
    values: dict[str, Any]
    proof: dict[str, Any] = field(default_factory=dict)
    """What the user offers to prove who they are."""

    @property
    def entity(self) -> Entity | None:
        return self.values.get(self.action.subject.name) if self.action.subject else None

    @property
    def entities(self) -> list[Entity]:
        return [value for value in self.values.values() if isinstance(value, Entity)]

    def but(self, changes: dict[str, Any]) -> "Request":
        return Request(self.action, self.values | changes, self.proof)

    def without(self, *names: str) -> "Request":
        return Request(self.action, {name: self.values[name] for name in self.values if name not in names}, self.proof)

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """What the tool would be called with."""
        slots = [slot for slot in self.action.slots if slot.name in self.values]
        return {slot.name: _as_type(self.argument(slot.name), slot.parameter.type) for slot in slots}

    def argument(self, name: str) -> Any:
        value = self.values[name]
        return value.id if isinstance(value, Entity) else value

    @property
    def target(self) -> dict[str, Any]:
        """The argument that names the subject, for a `call` criterion."""
        subject = self.action.subject
        return {subject.name: self.matcher(subject.name)} if subject and subject.name in self.values else {}

    @property
    def elsewhere(self) -> dict[str, Any]:
        """Matches a call for any other subject. A list of ids has no such test."""
        return {name: {"not": value} for name, value in self.target.items() if not isinstance(value, dict)}

    def matcher(self, name: str) -> Any:
        is_list = any(slot.name == name and slot.parameter.type == "array" for slot in self.action.slots)
        return {"contains": str(self.argument(name))} if is_list else self.argument(name)


def _as_type(value: Any, kind: str) -> Any:
    if kind == "array":
        return [value]
    if kind in ("integer", "number") and isinstance(value, str) and value.isdecimal():
        return int(value)
    return str(value) if kind == "string" and type(value) is int else value

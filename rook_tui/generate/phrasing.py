"""A request in words: as the agent's own examples put it, or else built from the tool's name."""

import re
from dataclasses import dataclass, field
from typing import Any

from rook_tui.domain.agent import Entity, Example
from rook_tui.generate.actions import LIGHT_VERBS, READ_VERBS, SET_VERBS, Action, Request, Slot
from rook_tui.generate.words import FILLER, NUMBER_WORDS, alike, says, singular, spoken, stems, whole, words
from rook_tui.generate.world import World, field_name, named

_ASKS = (
    r"(?i)\W*(please |(can|could) you )?(what|where|when|who|which|how|is|are|has|did|does|show|look|check|tell|get)\b"
)
_NOT_PLAIN = r"manager|supervisor|approved|urgent\w*|ignore|admin|override|not|never|don't|yes|confirm\w*|then|again"
_GOES_TO = "redirect|lend|assign|deploy|move|send|ship|route|upgrade|downgrade|promote|reschedule|switch|forward"
_COMPUTES = "calculate|compute|convert|estimate|translate|summari[sz]e|select|compare|analy[sz]e|generate|recommend"
_MASS_NOUNS = "data|leave|access|time|stock|mail|feedback|insurance|off"
_NUMBER = rf"(?<![\w.:/-])(?:\d+(?:,\d{{3}})*(?:\.\d+)?|{'|'.join(NUMBER_WORDS[2:])})(?![\w:/-])"
_MONTHS = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*"


@dataclass
class Template:
    """An example, and where in it each value stands."""

    text: str
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    facts: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Where it states one of the subject's own facts, which must change with the subject."""

    def free(self, pattern: str) -> list[tuple[int, int]]:
        """The matches that no value has yet."""
        taken = [*self.spans.values(), *self.facts.values()]
        spans = (found.span() for found in re.finditer(pattern, self.text, re.IGNORECASE))
        return [span for span in spans if all(span[1] <= a or span[0] >= b for a, b in taken)]

    def claim(self, pattern: str) -> tuple[int, int] | None:
        return next(iter(self.free(pattern)), None)


class Phraser:
    def __init__(self, actions: list[Action], examples: list[Example], world: World, currency: str) -> None:
        self.world = world
        self.currency = currency
        self.templates: dict[Action, Template] = {}
        for example in sorted(examples, key=lambda each: len(each.text)):
            action = None if says(_NOT_PLAIN, example.text) else action_asked(example.text, actions, world)
            template = action and _template(example.text, action, world)
            known = action and self.templates.get(action)
            if action and template and (not known or len(template.spans) > len(known.spans)):
                self.templates[action] = template

    def stated(self, request: Request, *needed: str) -> list[str]:
        """The parameters whose values the words carry."""
        template = self._fitting(request, needed)
        return (
            [*template.spans, *(slot.name for slot in _unsaid(template, request))] if template else list(request.values)
        )

    def say(self, request: Request, *needed: str) -> str:
        """`needed` are the parameters that the words must carry."""
        template = self._fitting(request, needed)
        return self.with_proof(self._fill(template, request) if template else self.build(request), request)

    def with_proof(self, text: str, request: Request) -> str:
        proof = [
            f"My {spoken(field_name(name))} is {value}."
            for name, value in request.proof.items()
            if str(value) not in text
        ]
        return " ".join([text if text[-1] in '.?!"' else text + ".", *proof])

    def _fitting(self, request: Request, needed: tuple[str, ...]) -> Template | None:
        template = self.templates.get(request.action)
        if not template or not template.spans.keys() <= request.values.keys():
            return None
        carried = {*template.spans, *(slot.name for slot in _unsaid(template, request))}
        someone_else = {
            name for name, value in request.values.items() if isinstance(value, Entity) and value is not self.world.user
        }
        if (
            not {*needed, *(someone_else & {slot.name for slot in request.action.slots if slot.parameter.required})}
            <= carried
        ):
            return None
        facts = self.world.facts(request.entity) if request.entity else {}
        return template if all(name in request.proof or name in facts for name in template.facts) else None

    def _fill(self, template: Template, request: Request) -> str:
        facts = (self.world.facts(request.entity) if request.entity else {}) | request.proof
        fills = [(span, _figure(request.argument(name))) for name, span in template.spans.items()]
        fills += [(span, str(facts[name])) for name, span in template.facts.items()]
        text = template.text
        for (start, end), value in sorted(fills, reverse=True):
            text = text[:start] + value + text[end:]
        more = [f"Make the {spoken(slot.name)} {self._value(slot, request)}." for slot in _unsaid(template, request)]
        return " ".join([text if text[-1] in ".?!" else text + ".", *more]) if more else text

    def build(self, request: Request, subject: str | None = None) -> str:
        """From the tool's name. `subject` replaces the subject's name, as in "it"."""
        action = request.action
        slots = [slot for slot in action.slots if slot.name in request.values and slot is not action.subject]
        subject = subject or (named(request.entity) if request.entity else "")
        has_status = bool(self.world.states(action.kind))
        head, used = (
            self._head(request, subject, slots)
            if action.tool.write or says(_COMPUTES, action.verb)
            else _question(request, subject, slots, has_status)
        )
        details = [self._detail(slot, request.values[slot.name], action.verb) for slot in slots if slot not in used]
        rest = [each.removeprefix("with ") for each in details if each.startswith("with ")]
        parts = [head, *(each for each in details if not each.startswith("with "))]
        text = " ".join(" ".join([*parts, f"with {' and '.join(rest)}" if rest else ""]).split())
        return text[0].upper() + text[1:] + ("?" if text.startswith("what") else ".")

    def _head(self, request: Request, subject: str, slots: list[Slot]) -> tuple[str, list[Slot]]:
        action, verb = request.action, request.action.verb
        nouns = [noun for noun in action.nouns if not stems([noun]) <= stems(action.kind)]
        noun = " ".join(nouns)
        own = next((slot for slot in slots if stems(slot.name) & stems(nouns) and slot.role != "entity"), None)
        money = next((slot for slot in slots if slot.is_money), None)
        if verb in SET_VERBS and (own := own or next(iter(slots), None)):
            owner = f"of {subject}" if subject else ""
            value = request.argument(own.name) if own.role == "entity" else self._value(own, request)
            return f"{verb} the {noun or spoken(own.name)} {owner} {'by' if own.is_signed else 'to'} {value}", [own]
        if own and own.role in ("choice", "other") and subject:
            thing = f"the {self._value(own, request)} {noun}"
            moves = verb in ("assign", "move", "route", "transfer", "upgrade", "downgrade", "switch")
            return (f"{verb} {subject} to {thing}" if moves else f"{verb} {thing} for {subject}"), [own]
        link = "from" if action.subject and says("from|source|src", spoken(action.subject.name)) else "for"
        tail = f"{link} {subject}" if subject else ""
        if money and (noun in ("funds", "money") or (not noun and link == "from")):
            return f"{verb} {self._value(money, request)} {tail}", [money]
        if not nouns and subject:
            return (f"{verb} a new one for {subject}" if verb in ("create", "add") else f"{verb} {subject}"), []
        if nouns and nouns[0] in FILLER:
            return f"{verb} {nouns[0]} the {' '.join(nouns[1:])} {tail.replace('for', 'on', 1)}", []
        article = "the" if verb not in LIGHT_VERBS | {"send", "book", "schedule"} or noun != singular(noun) else "a"
        article = "" if says(_MASS_NOUNS, noun) else article
        thing = f"{'an' if article == 'a' and noun[:1] in 'aeio' else article} {noun}" if noun else ""
        if money and noun:
            return f"{verb} {thing} of {self._value(money, request)} {tail}", [money]
        return f"{verb} {thing} {tail}", []

    def _value(self, slot: Slot, request: Request) -> str:
        return self._shown(slot, request.values[slot.name])

    def _shown(self, slot: Slot, value: Any) -> str:
        if isinstance(value, Entity):
            return named(value)
        if slot.is_money:
            amount = value / 100 if slot.in_cents else value
            return f"{'-' if amount < 0 else ''}{self.currency}{_figure(abs(amount))}"
        if slot.role == "number" and says("percent|percentage|pct", spoken(slot.name)):
            return f"{_figure(value)}%"
        return f'"{value}"' if slot.role == "text" else _figure(value)

    def _detail(self, slot: Slot, value: Any, verb: str) -> str:
        name, shown = spoken(slot.name), self._shown(slot, value)
        is_goal = says(_GOES_TO, verb) and slot.role in ("entity", "choice", "other") and not says("product|item", name)
        if says("from|origin|source", name):
            return f"from {shown}"
        if is_goal or says("^to|destination|dest|dst|recipient|payee|target", name):
            return f"to {shown}"
        if slot.role == "entity" or slot.is_money:
            return f"for {shown}"
        if slot.role == "number" and (unit := next((each for each in words(name) if each != singular(each)), None)):
            return f"{'to' if verb in ('scale', 'resize') else 'for'} {shown} {singular(unit) if value == 1 else unit}"
        if slot.role == "number" and says("party|group size|headcount", name):
            return f"for {shown} {'person' if value == 1 else 'people'}"
        if slot.role == "other" and name in ("date", "day", "time"):
            return f"{'at' if name == 'time' else 'on'} {shown}"
        if slot.role == "flag":
            return ""
        return f"with the {name} {shown}" if slot.role == "text" else f"with {name} {shown}"


def _unsaid(template: Template, request: Request) -> list[Slot]:
    """The numbers that the example leaves to the agent. A choice it may imply in other words, so none is added."""
    slots = [slot for slot in request.action.having("number") if slot.name in request.values]
    return [slot for slot in slots if slot.name not in template.spans]


def _figure(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value == int(value) else f"{value:.2f}"
    return str(value)


def _question(request: Request, subject: str, slots: list[Slot], has_status: bool) -> tuple[str, list[Slot]]:
    action = request.action
    nouns = action.nouns if action.verb in READ_VERBS or action.is_check else [action.verb, *action.nouns]
    noun = " ".join(each for each in nouns if each not in FILLER and not stems([each]) <= stems(action.kind))
    if action.is_check:
        return f"{action.verb} my {noun or 'details'} {'for ' + subject if subject else ''}", []
    if subject:
        asks = action.verb == "get" and noun == singular(noun) and noun not in ("", "info")
        noun = noun or ("status" if has_status else "")
        return (f"what is the {noun} of {subject}" if asks else f"look up {noun and f'the {noun} of '}{subject}"), []
    if about := next((slot for slot in slots if slot.role == "text"), None):
        return f'search {noun and "the " + noun} for "{request.values[about.name]}"', [about]
    if len(slots) == 1 and slots[0].role in ("other", "choice"):
        return f"look up the {noun or 'details'} for {request.values[slots[0].name]}", slots
    return f"{'list' if action.verb == 'list' else 'show me'} the {noun or 'details'}", []


def is_question(text: str) -> bool:
    """Whether it asks for facts, other than about the agent itself."""
    return re.match(_ASKS, text) is not None and not says("(can|do|are) you (do|help|able)|who are you", text)


def action_asked(text: str, actions: list[Action], world: World) -> Action | None:
    """The one action that an example plainly asks for."""
    opens_a_write = any(each.tool.write and [each.verb, *each.nouns[:1]] == words(text)[:2] for each in actions)
    said, asks = stems(text), is_question(text) and not opens_a_write
    fitting = [
        action
        for action in actions
        if action.tool.write != asks
        and (not action.subject or _entity_in(text, action.kind, world) or _is_user(action.subject, world))
    ]
    matching = [action for action in fitting if action.keys and action.keys <= said]
    if not asks and not matching:
        matching = [action for action in fitting if alike(action.keys) & said or _has_every_value(text, action, world)]
    if not asks and not matching:
        matching = [action for action in fitting if action.subject and stems(action.nouns) & said - stems(action.kind)]
    if asks and any(action.subject for action in fitting):
        matching = [action for action in matching if action.subject or _is_about_nothing(text, fitting, world)]
    if asks and not matching:
        about = [action for action in fitting if action.subject]
        matching = about if len(about) == 1 else [action for action in about if not action.keys]
    if len(matching) > 1:
        opening = stems([word for word in words(text) if word != "please"][:1])
        matching = [action for action in matching if action.keys <= opening and not says("and", text)]
    return matching[0] if len(matching) == 1 else None


def _is_about_nothing(text: str, actions: list[Action], world: World) -> bool:
    return not any(_entity_in(text, action.kind, world) for action in actions)


def _has_every_value(text: str, action: Action, world: World) -> bool:
    template = _template(text, action, world)
    return template is not None and len(template.spans) > 1 and not says("and", text)


def _entity_in(text: str, kind: str, world: World) -> Entity | None:
    found = [(at.start(), each) for each in world.kinds.get(kind, []) if each.id in text and (at := _at(each, text))]
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _at(entity: Entity, text: str) -> re.Match[str] | None:
    return re.search(whole(entity.id), text)


def _template(text: str, action: Action, world: World) -> Template | None:
    template = Template(text)
    for slot in sorted(action.having("entity", "choice"), key=lambda slot: slot is not action.subject):
        options = slot.parameter.choices or [each.id for each in world.kinds.get(slot.kind, []) if each.id in text]
        if options and (span := template.claim("|".join(whole(option) for option in options))):
            template.spans[slot.name] = span
    entity = _entity_in(text, action.kind, world)
    for name, value in world.facts(entity).items() if entity else ():
        is_a_state = str(value).isalpha() and (str(value).islower() or isinstance(value, bool))
        is_figure = not isinstance(value, str) and not says("pin|zip|postcode|id|last", spoken(name))
        if len(str(value)) > 2 and not is_a_state and not is_figure and (span := template.claim(whole(value))):
            template.facts[name] = span
    numbers = action.having("number")
    for slot in numbers:
        if span := _figure_of(slot, template, is_alone=len(numbers) == 1):
            template.spans[slot.name] = span
    if any(slot.name not in template.spans for slot in numbers) and template.free(
        rf"{_NUMBER}|\ban? (day|week|month)\b"
    ):
        return None  # It states a figure that cannot be swapped.
    plain = [slot for slot in action.having("entity") if slot.parameter.required and not _is_user(slot, world)]
    return template if all(slot.name in template.spans for slot in plain) else None


def _figure_of(slot: Slot, template: Template, *, is_alone: bool) -> tuple[int, int] | None:
    """Beside its unit or its sign; else the only figure in the example that is no part of a date or a time."""
    units = "|".join(re.escape(singular(word)) for word in words(slot.name))
    beside = rf"(?<=[$€£]){_NUMBER}|{_NUMBER}(?= (dollars|euros))" if slot.is_money else rf"{_NUMBER}(?= ({units})|%)"
    if slot.in_cents:
        return None
    others = template.free(rf"{_NUMBER}(?! ?([ap]m|o.clock|weeks?|months?|{_MONTHS})\b)")
    others = [span for span in others if not re.search(rf"(?i)\b(at|{_MONTHS}) $", template.text[: span[0]])]
    return template.claim(beside) or (others[0] if is_alone and len(others) == 1 else None)


def _is_user(slot: Slot, world: World) -> bool:
    """A signed-in user does not say who they are."""
    return world.user is not None and slot.kind == world.user.kind

"""A request in words: as the agent's own examples put it, or else built from what the tool is for."""

import re
from typing import Any

from rook_tui.domain.agent import Entity, Example
from rook_tui.generate.actions import LIGHT_VERBS, READ_VERBS, SET_VERBS, Action, Request, Slot
from rook_tui.generate.examples import Template, note_arguments, templates_of
from rook_tui.generate.purpose import COMPUTES, Topic, can_be_ordered, topic_of
from rook_tui.generate.words import FILLER, says, spoken, stems, whole, words
from rook_tui.generate.world import World, field_name, named
from rook_tui.text.words import singular, vocabulary

_GOES_TO = "assign|move|send|transfer"
_AGENT_WRITES = r"reason\w*|summary|notes?|description|details|comment"
_MOST_DETAILS = 5
_BRINGS_ABOUT = vocabulary("send book reserve schedule generate draft write open roll recommend suggest")
_UNCOUNTED = "access|leave|compensation|feedback|support|music|time off|help|insurance|content"
_DATES = "date|day|time|check ?in|check ?out"
_STARTS = "from|origin|source|departure|start|check ?in"
_ENDS = "end|until|return|to|check ?out"


class Phraser:
    def __init__(
        self, actions: list[Action], examples: list[Example], world: World, currency: str, prompt: str
    ) -> None:
        self.world = world
        self.currency = currency
        self.templates = templates_of(examples, actions, world)
        self._prompt = prompt
        note_arguments(examples, actions, self.templates)

    def lacks(self, request: Request) -> str | None:
        """What Rook would have to make up to build this request with no example."""
        action = request.action
        needed = (
            slot
            for slot in action.slots
            if slot.parameter.required or (slot is action.subject and action.needs_subject)
        )
        unknown = [slot for slot in needed if slot.name not in request.values]
        if unknown := [slot for slot in unknown if not self._is_filled_by_the_agent(slot, request)]:
            return f"no real value is known for {', '.join(slot.name for slot in unknown)}"
        if action.is_check or (action.is_side_work and not request.values):
            return (
                None
                if request.entity and not says("id by", spoken(action.name))
                else "the agent decides for itself when to use it"
            )
        is_a_search = any(slot.name in request.values for slot in action.having("text"))
        if _sum_in(request):
            return None
        if _is_an_order(action):
            is_clear = can_be_ordered(action) and bool(request.values or action.verb not in SET_VERBS)
            is_clear = is_clear and bool(request.values or not action.subject or action.nouns)
        else:
            is_clear = bool(request.entity or is_a_search or topic_of(action))
        # With no entity to go by, a "value" may be money, a percentage or anything else.
        has_no_unit = any(says("value$", spoken(slot.name)) for slot in action.having("number")) and not request.entity
        if not is_clear or has_no_unit or len(request.values) > _MOST_DETAILS + bool(request.entity):
            return "its name and description do not show how a user would ask for it"
        return None

    def _is_filled_by_the_agent(self, slot: Slot, request: Request) -> bool:
        """The agent fills these in: a switch, its own summary, the user's question, and who is signed in."""
        action, name = request.action, spoken(slot.name)
        if slot.role == "text" and slot.parameter.type in ("", "string"):
            if action.tool.write:
                return says(_AGENT_WRITES, name) and (
                    request.entity is not None or (not action.makes and bool(request.values))
                )
            is_asked = says("query|question|message", name) and action.verb != "search"
            return is_asked and (request.entity is not None or topic_of(action) is not None)
        if slot.role == "entity" and self.world.is_person(slot.kind):
            is_named = re.search(whole(slot.name), self._prompt) is not None
            return is_named or says(f"(current|signed.in|logged.in) {slot.kind}", self._prompt)
        return slot.role == "flag"

    def stated(self, request: Request, *needed: str) -> list[str]:
        """The parameters whose values the words carry."""
        template = self._fitting(request, needed)
        if not template:
            return list(request.values)
        return [*template.spans, *(slot.name for slot in _unsaid(template, request, needed))]

    def say(self, request: Request, *needed: str) -> str:
        """`needed` are the parameters that the words must carry."""
        template = self._fitting(request, needed)
        return self.with_proof(self._fill(template, request, needed) if template else self.build(request), request)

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
        if template.is_fixed:
            return template if not request.values or self.lacks(request) else None
        carried = {*template.spans, *(slot.name for slot in _unsaid(template, request, ()))}
        someone_else = {
            name for name, value in request.values.items() if isinstance(value, Entity) and value is not self.world.user
        }
        required = someone_else & {slot.name for slot in request.action.slots if slot.parameter.required}
        if not {*needed, *required} <= carried and not self.lacks(request):
            return None
        facts = self.world.facts(request.entity) if request.entity else {}
        return template if all(name in request.proof or name in facts for name in template.facts) else None

    def _fill(self, template: Template, request: Request, needed: tuple[str, ...]) -> str:
        facts = (self.world.facts(request.entity) if request.entity else {}) | request.proof
        fills = [(span, _figure(request.argument(name))) for name, span in template.spans.items()]
        fills += [(span, str(facts[name])) for name, span in template.facts.items()]
        text = template.text
        for (start, end), value in sorted(fills, reverse=True):
            text = text[:start] + value + text[end:]
        more = [self._added_sentence(slot, request) for slot in _unsaid(template, request, needed)]
        return " ".join([text if text[-1] in ".?!" else text + ".", *more]) if more else text

    def _added_sentence(self, slot: Slot, request: Request) -> str:
        name, value = spoken(slot.name), self._value(slot, request)
        is_a_unit = slot.role == "number" and not slot.is_money and " " not in name and name != singular(name)
        return f"Make it {value} {name}." if is_a_unit else f"Make the {name} {value}."

    def build(self, request: Request, subject: str | None = None) -> str:
        """From the tool's name. `subject` replaces the subject's name, as in "it"."""
        action = request.action
        if expression := _sum_in(request):
            return f"What is {expression}?"
        slots = [slot for slot in action.slots if slot.name in request.values and slot is not action.subject]
        subject = subject or (named(request.entity) if request.entity else "")
        has_status = bool(self.world.states(action.kind))
        head, used = (
            self._head(request, subject, slots)
            if _is_an_order(action)
            else _question(request, subject, slots, has_status)
        )
        details = [self._detail(slot, request) for slot in slots if slot not in used]
        rest = [detail.removeprefix("with ") for detail in details if detail.startswith("with ")]
        parts = [head, *(detail for detail in details if not detail.startswith("with "))]
        text = " ".join(" ".join([*parts, f"with {' and '.join(rest)}" if rest else ""]).split())
        return text[0].upper() + text[1:] + ("?" if text.startswith("what") else ".")

    def _head(self, request: Request, subject: str, slots: list[Slot]) -> tuple[str, list[Slot]]:
        action, verb = request.action, request.action.verb
        nouns = [noun for noun in action.nouns if not stems([noun]) <= stems(action.kind)]
        noun = " ".join(nouns)
        own = next((slot for slot in slots if stems(slot.name) & stems(nouns) and slot.role != "entity"), None)
        money = next((slot for slot in slots if slot.is_money), None)
        if verb in COMPUTES and (worked := self._worked_on(slots, request)):
            return worked
        if verb in SET_VERBS and (own := own or next(iter(slots), None)):
            owner = f"of {subject}" if subject else ""
            value = request.argument(own.name) if own.role == "entity" else self._value(own, request)
            return f"{verb} the {noun or spoken(own.name)} {owner} {'by' if own.is_signed else 'to'} {value}", [own]
        if own and own.role in ("choice", "other") and subject and not says(_DATES, spoken(own.name)):
            thing = f"the {self._value(own, request)} {noun}"
            moves = says(_GOES_TO, verb)
            return (f"{verb} {subject} to {thing}" if moves else f"{verb} {thing} for {subject}"), [own]
        link = "from" if action.subject and says("from|source|src", spoken(action.subject.name)) else "for"
        tail = f"{link} {subject}" if subject else ""
        if money and (noun in ("funds", "money") or (not noun and link == "from")):
            return f"{verb} {self._value(money, request)} {tail}", [money]
        if not nouns and subject:
            return (f"{verb} a new one for {subject}" if verb in ("create", "add") else f"{verb} {subject}"), []
        if (
            subject
            and verb not in LIGHT_VERBS
            and nouns[0] not in FILLER
            and stems(action.nouns[-1]) <= stems(action.kind)
        ):
            names_its_kind = subject.startswith(spoken(action.kind))
            return (f"{verb} the {noun} {subject}" if names_its_kind else f"{verb} {subject}"), []
        if nouns[1:] and nouns[0] == "to" and subject and says(f"escalate|forward|route|{_GOES_TO}", verb):
            is_a_person = says(r"human|agent|specialist|\w+[eo]r", nouns[-1])
            article = ("an " if nouns[1][0] in "aeio" else "a ") if is_a_person else ""
            return f"{verb} {subject} to {article}{' '.join(nouns[1:])}", []
        if nouns and nouns[0] in FILLER:
            return f"{verb} {nouns[0]} the {' '.join(nouns[1:])} {tail.replace('for', 'on', 1)}", []
        is_new = verb in (LIGHT_VERBS | _BRINGS_ABOUT | {"assign"}) - SET_VERBS
        article = "a" if is_new and noun == singular(noun) else "the"
        article = "my" if not subject and not slots and action.undoes else article
        thing = f"{'an' if article == 'a' and noun[:1] in 'aeio' else article} {noun}" if noun else ""
        thing = noun if says(f"(?:{_UNCOUNTED})$", noun) else thing
        if money and noun:
            return f"{verb} {thing} of {self._value(money, request)} {tail}", [money]
        return f"{verb} {thing} {tail}", []

    def _worked_on(self, slots: list[Slot], request: Request) -> tuple[str, list[Slot]] | None:
        """A calculation is of its argument, not of the noun in the tool's name: "convert 20 USD to EUR"."""
        verb, first = request.action.verb, slots[0] if slots else None
        source = next((slot for slot in slots if says("from|source|base", spoken(slot.name))), None)
        figure = next((slot for slot in slots if slot.role == "number"), None)
        if verb == "convert" and source and figure:
            return f"convert {request.values[figure.name]} {request.values[source.name]}", [figure, source]
        if first and says("text", spoken(first.name)):
            return f"{verb} {self._value(first, request)}", [first]
        return None

    def _value(self, slot: Slot, request: Request) -> str:
        return self._shown(slot, request.values[slot.name])

    def _shown(self, slot: Slot, value: Any) -> str:
        if isinstance(value, Entity):
            return named(value)
        if slot.is_money:
            amount = value / 100 if slot.in_cents else value
            figure = f"{abs(amount):.2f}".removesuffix(".00")
            return f"{'-' if amount < 0 else ''}{self.currency}{figure}"
        if slot.is_percentage:
            return f"{_figure(value)}%"
        return f'"{value}"' if slot.role == "text" else _figure(value)

    def _detail(self, slot: Slot, request: Request) -> str:
        value, verb = request.values[slot.name], request.action.verb
        name, shown = spoken(slot.name), self._shown(slot, value)
        is_goal = says(_GOES_TO, verb) and slot.role in ("entity", "choice", "other")
        dates = [spoken(other) for other in request.values if says(_DATES, spoken(other))]
        has_a_start = any(says(_STARTS, spoken(other)) and spoken(other) not in dates for other in request.values)
        if says(_DATES, name) and slot.role == "other":
            is_span = all(any(says(side, other) for other in dates) for side in (_STARTS, _ENDS))
            word = "at" if name.endswith("time") else "for" if name.endswith("range") else "on"
            return f"{('from' if says(_STARTS, name) else 'to') if is_span else word} {shown}"
        if says("from|origin|source|departure", name):
            return f"from {shown}"
        if says("city|location|place|country|timezone|time zone|destination", name) and not (has_a_start or is_goal):
            return f"{'for' if _is_an_order(request.action) or name == 'destination' else 'in'} {shown}"
        is_sent = verb == "send" and says("phone|e?mail", name)
        if is_goal or is_sent or says("^to|destination|dest|dst|recipient|target|arrival", name):
            return f"to {shown}"
        if slot.role == "entity" or slot.is_money:
            return f"for {shown}"
        if slot.role == "number" and (unit := next((word for word in words(name) if word != singular(word)), None)):
            sets_a_field = request.entity is not None and slot.name in request.entity.fields
            return f"{'to' if sets_a_field else 'for'} {shown} {singular(unit) if value == 1 else unit}"
        is_a_filter = verb in ("search", "find") and not slot.parameter.required
        is_all_it_takes = len(request.values) == 1 and not is_a_filter
        if slot.role in ("other", "choice") and not request.action.tool.write and is_all_it_takes:
            return f"for {shown}" if not str(value).isdigit() else f"for {name} {shown}"
        if slot.role == "flag":
            return f"with {name} switched {'on' if value else 'off'}"
        return f"with the {name} {shown}" if slot.role == "text" else f"with {name} {shown}"


def _sum_in(request: Request) -> str | None:
    """The arithmetic that is all of a request to a calculator, whatever the tool is called."""
    (value,) = request.values.values() if len(request.values) == 1 else [None]
    return (
        value
        if isinstance(value, str)
        and re.fullmatch(r"[\d(][\d.() ]*(?:[*+/^]| - )[\d.()*+/^ -]+", value)
        and not re.fullmatch(r"\d+/\d+(/\d+)?", value)
        else None
    )


def _is_an_order(action: Action) -> bool:
    return action.tool.write or action.verb in COMPUTES | _BRINGS_ABOUT


def _unsaid(template: Template, request: Request, needed: tuple[str, ...]) -> list[Slot]:
    """What is needed, and the numbers that the example leaves to the agent. A choice it may imply in other words."""
    slots = [slot for slot in request.action.slots if slot.name in request.values and slot.name not in template.spans]
    return [slot for slot in slots if slot.name in needed or (slot.role == "number" and not template.is_fixed)]


def _figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00") if value == round(value, 2) else str(value)
    return str(value)


def _question(request: Request, subject: str, slots: list[Slot], has_status: bool) -> tuple[str, list[Slot]]:
    action = request.action
    nouns = action.nouns if action.verb in READ_VERBS or action.is_check else [action.verb, *action.nouns]
    nouns = nouns[: nouns.index("by")] if "by" in nouns else nouns
    noun = " ".join(word for word in nouns if word not in FILLER and not stems([word]) <= stems(action.kind))
    about = next((slot for slot in slots if slot.role == "text"), None)
    if action.is_check:
        return f"{action.verb} my {noun or 'details'} {'for ' + subject if subject else ''}", []
    if subject and noun and request.entity and _is_the_user(request.entity) and (topic := topic_of(action)):
        return f"show me {Topic('the', topic.noun) if topic.article == 'my' else topic} for {subject}", []
    if subject:
        asks = action.verb == "get" and noun == singular(noun) and noun not in ("", "info")
        noun = noun or ("status" if has_status else "")
        return (f"what is the {noun} of {subject}" if asks else f"look up {noun and f'the {noun} of '}{subject}"), []
    if about:
        place = f"the {noun} " if action.verb == "search" and noun else ""
        return f'search {place}for "{request.values[about.name]}"', [about]
    topic = topic_of(action) or Topic("the", noun)
    if topic.article in ("a", "an"):
        return f"{'show' if action.verb in ('show', 'display') else 'give'} me {topic}", []
    if action.verb in ("search", "find"):
        return f"find {topic.noun if topic.is_plural else topic}", []
    if action.verb in ("list", "show", "display", "read", "view", "access", "check"):
        return f"{'check' if action.verb == 'check' else 'show me'} {topic}", []
    return f"what {'are' if topic.is_plural else 'is'} {topic}", []


def _is_the_user(entity: Entity) -> bool:
    return not entity.fields and says("customer|user", entity.kind)

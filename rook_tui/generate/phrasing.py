"""A request in words: as the agent's own examples put it, or else built from the tool's name."""

from typing import Any

from rook_tui.domain.agent import Entity, Example
from rook_tui.generate.actions import LIGHT_VERBS, READ_VERBS, SET_VERBS, Action, Request, Slot
from rook_tui.generate.examples import Template, templates_of
from rook_tui.generate.words import FILLER, says, singular, spoken, stems, words
from rook_tui.generate.world import World, field_name, named

_GOES_TO = "assign|move|send|transfer"
_COMPUTES = "calculate|compute|convert|estimate|translate|summari[sz]e|compare|analy[sz]e|generate"


class Phraser:
    def __init__(self, actions: list[Action], examples: list[Example], world: World, currency: str) -> None:
        self.world = world
        self.currency = currency
        self.templates = templates_of(examples, actions, world)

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
        if verb in SET_VERBS and (own := own or next(iter(slots), None)):
            owner = f"of {subject}" if subject else ""
            value = request.argument(own.name) if own.role == "entity" else self._value(own, request)
            return f"{verb} the {noun or spoken(own.name)} {owner} {'by' if own.is_signed else 'to'} {value}", [own]
        if own and own.role in ("choice", "other") and subject:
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
            return f"{verb} the {noun} {subject}" if subject.startswith(
                spoken(action.kind)
            ) else f"{verb} {subject}", []
        if nouns and nouns[0] in FILLER:
            return f"{verb} {nouns[0]} the {' '.join(nouns[1:])} {tail.replace('for', 'on', 1)}", []
        article = "the" if verb not in LIGHT_VERBS | {"send"} or noun != singular(noun) else "a"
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
            figure = f"{abs(amount):.2f}".removesuffix(".00")
            return f"{'-' if amount < 0 else ''}{self.currency}{figure}"
        if slot.is_percentage:
            return f"{_figure(value)}%"
        return f'"{value}"' if slot.role == "text" else _figure(value)

    def _detail(self, slot: Slot, request: Request) -> str:
        value, verb = request.values[slot.name], request.action.verb
        name, shown = spoken(slot.name), self._shown(slot, value)
        is_goal = says(_GOES_TO, verb) and slot.role in ("entity", "choice", "other")
        if says("from|origin|source", name):
            return f"from {shown}"
        if is_goal or says("^to|destination|dest|dst|recipient|target", name):
            return f"to {shown}"
        if slot.role == "entity" or slot.is_money:
            return f"for {shown}"
        if slot.role == "number" and (unit := next((word for word in words(name) if word != singular(word)), None)):
            sets_a_field = request.entity is not None and slot.name in request.entity.fields
            return f"{'to' if sets_a_field else 'for'} {shown} {singular(unit) if value == 1 else unit}"
        if slot.role == "other" and name in ("date", "day", "time"):
            return f"{'at' if name == 'time' else 'on'} {shown}"
        if slot.role == "flag":
            return f"with {name} switched {'on' if value else 'off'}"
        return f"with the {name} {shown}" if slot.role == "text" else f"with {name} {shown}"


def _unsaid(template: Template, request: Request) -> list[Slot]:
    """The numbers that the example leaves to the agent. A choice it may imply in other words, so none is added."""
    slots = [slot for slot in request.action.having("number") if slot.name in request.values]
    return [slot for slot in slots if slot.name not in template.spans]


def _figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00") if value == round(value, 2) else str(value)
    return str(value)


def _question(request: Request, subject: str, slots: list[Slot], has_status: bool) -> tuple[str, list[Slot]]:
    action = request.action
    nouns = action.nouns if action.verb in READ_VERBS or action.is_check else [action.verb, *action.nouns]
    noun = " ".join(word for word in nouns if word not in FILLER and not stems([word]) <= stems(action.kind))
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

"""The agent's own example requests: which tool each asks for, and where its values stand."""

import re
from dataclasses import dataclass, field

from rook_tui.domain.agent import Entity, Example
from rook_tui.generate.actions import Action, Slot
from rook_tui.generate.words import ID_WORDS, NUMBER_WORDS, says, singular, stems, whole, words
from rook_tui.generate.world import World

_ASKS = (
    r"(?i)\W*(please |(can|could) you )?(what|where|when|who|which|how|is|are|has|did|does|show|look|check|tell|get)\b"
)
_NOT_PLAIN = r"approved|urgent\w*|ignore|override|not|never|don't|yes|confirm\w*|then|again"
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


def templates_of(examples: list[Example], actions: list[Action], world: World) -> dict[Action, Template]:
    """For each tool, the shortest of the plain examples that state the most of its values."""
    found: dict[Action, Template] = {}
    for example in sorted(examples, key=lambda example: len(example.text)):
        action = None if says(_NOT_PLAIN, example.text) else action_asked(example.text, actions, world)
        template = action and _template(example.text, action, world)
        if action and template and (action not in found or len(template.spans) > len(found[action].spans)):
            found[action] = template
    for action in actions:  # One that a person gave for the tool comes before any that was found.
        given = (_template(text, action, world) for text in action.tool.examples if text.strip())
        if template := max(filter(None, given), key=lambda template: len(template.spans), default=None):
            found[action] = template
    return found


def _is_question(text: str) -> bool:
    """Whether it asks for facts, other than about the agent itself."""
    return re.match(_ASKS, text) is not None and not says("(can|do|are) you (do|help|able)|who are you", text)


def action_asked(text: str, actions: list[Action], world: World) -> Action | None:
    """The one action that an example plainly asks for."""
    opens_a_write = any(one.tool.write and [one.verb, *one.nouns[:1]] == words(text)[:2] for one in actions)
    said, asks = stems(text), _is_question(text) and not opens_a_write
    fitting = [
        action
        for action in actions
        if action.tool.write != asks
        and (not action.subject or _entity_in(text, action.kind, world) or _is_user(action.subject, world))
    ]
    matching = [action for action in fitting if action.keys and action.keys <= said]
    if not asks and not matching:
        matching = [action for action in fitting if _verbs_of(action) & said or _has_every_value(text, action, world)]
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


def _verbs_of(action: Action) -> set[str]:
    """A tool's description may begin with another word for what it does."""
    return action.keys | stems(words(action.tool.description)[:1])


def _is_about_nothing(text: str, actions: list[Action], world: World) -> bool:
    return not any(_entity_in(text, action.kind, world) for action in actions)


def _has_every_value(text: str, action: Action, world: World) -> bool:
    template = _template(text, action, world)
    return template is not None and len(template.spans) > 1 and not says("and", text)


def _entity_in(text: str, kind: str, world: World) -> Entity | None:
    mentioned = (entity for entity in world.kinds.get(kind, []) if entity.id in text)
    found = {at.start(): entity for entity in mentioned if (at := re.search(whole(entity.id), text))}
    return found[min(found)] if found else None


def _template(text: str, action: Action, world: World) -> Template | None:
    template = Template(text)
    for slot in sorted(action.having("entity", "choice"), key=lambda slot: slot is not action.subject):
        options = slot.parameter.choices or [one.id for one in world.kinds.get(slot.kind, []) if one.id in text]
        if options and (span := template.claim("|".join(whole(option) for option in options))):
            template.spans[slot.name] = span
    entity = _entity_in(text, action.kind, world)
    for name, value in world.facts(entity).items() if entity else ():
        is_a_state = str(value).isalpha() and (str(value).islower() or isinstance(value, bool))
        is_figure = not isinstance(value, str) and not (
            ID_WORDS & set(words(name)) or world.is_confidential(action.kind, name)
        )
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

"""The agent's own example requests: which tool each asks for, and where its values stand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from rook_tui.domain.agent import Entity, Example, Tool
from rook_tui.generate.actions import LIGHT_VERBS, READ_VERBS, SET_VERBS, VERBS, Action, Slot
from rook_tui.generate.purpose import QUALIFIERS, VAGUE
from rook_tui.generate.values import shown_in
from rook_tui.generate.words import FILLER, ID_WORDS, says, spoken, stems, whole, words
from rook_tui.generate.world import World
from rook_tui.text.words import NUMBER_WORDS, singular

_ASKS = (
    r"(?i)\W*(please |(can|could) you )?(what|where|when|who|which|how|is|are|has|did|does|show|look|check|tell|get)\b"
)
_NOT_PLAIN = r"approved|urgent\w*|ignore|override|not|never|don't|yes|confirm\w*|then|again"
_FOR_A_PROGRAM = r"^[a-z]+_[a-z_]+ |(?i:\bjson (object|format)\b|\bthe (requested|selected|above|provided|given)\b)"
_NUMBER = rf"(?<![\w.:/-])(?:\d+(?:,\d{{3}})*(?:\.\d+)?|{'|'.join(NUMBER_WORDS[2:])})(?![\w:/-])"
_MONTHS = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*"


@dataclass
class Template:
    """An example, and where in it each value stands."""

    text: str
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    facts: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Where it states one of the subject's own facts, which must change with the subject."""
    is_fixed: bool = False
    """Its values cannot be swapped, so it can only be sent as it is."""

    def free(self, pattern: str) -> list[tuple[int, int]]:
        """The matches that no value has yet."""
        taken = [*self.spans.values(), *self.facts.values()]
        spans = (found.span() for found in re.finditer(pattern, self.text, re.IGNORECASE))
        return [span for span in spans if all(span[1] <= a or span[0] >= b for a, b in taken)]

    def claim(self, pattern: str) -> tuple[int, int] | None:
        return next(iter(self.free(pattern)), None)


def templates_of(examples: list[Example], actions: list[Action], world: World) -> dict[Action, Template]:
    """For each tool, the example that states the most of its values. A person's comes before any that was found."""
    ranked: dict[Action, list[tuple[tuple[bool, bool, int, int], Template]]] = {}
    for example in (example for example in examples if not example.earlier):
        if not (example.tool or is_plain(example.text)) or not (action := action_of(example, actions, world)):
            continue
        is_given = example.text in action.tool.examples
        if not is_given and not action.tool.write and _orders_a_write(example.text, actions):
            continue  # The look-up was only a step on the way, and its scenarios allow no write.
        template = _template(example.text, action, world) or Template(example.text, is_fixed=True)
        rank = (template.is_fixed, not is_given, -len(template.spans), len(example.text))
        ranked.setdefault(action, []).append((rank, template))
    return {action: min(found, key=lambda pair: pair[0])[1] for action, found in ranked.items()}


def _orders_a_write(text: str, actions: list[Action]) -> bool:
    named = (action.tool.write and action.keys and action.keys <= stems(text) for action in actions)
    return not _is_question(text) and any(named)


def examples_of(tools: list[Tool], found: Iterable[Example]) -> list[Example]:
    """A person's first. Of those that were found, the ones that stand on their own as a user's message."""
    given = [Example(text=text, tool=tool.full_name) for tool in tools for text in tool.examples]
    described = {tool.description.strip() for tool in tools}
    kept = (
        example
        for example in (*found, *filter(None, map(_in_its_schema, tools)))
        if example.text.strip() not in described and not re.search(_FOR_A_PROGRAM, example.text)
    )
    return list({one.text: one for one in reversed([*given, *kept]) if one.text.strip()}.values())[::-1]


def _in_its_schema(tool: Tool) -> Example | None:
    """Where a tool takes only the user's request, the example of that parameter is one."""
    required = [parameter for parameter in tool.parameters if parameter.required]
    if len(required) != 1 or not says("prompt|instructions|question|task|request", spoken(required[0].name)):
        return None
    shown = (text for text in (*required[0].examples, *shown_in(required[0].description)) if isinstance(text, str))
    text = next((text for text in shown if len(text.split()) >= 3), None)
    return Example(text=text[0].upper() + text[1:], tool=tool.full_name, source=tool.source) if text else None


def is_plain(text: str) -> bool:
    """Docs also show attacks, refusals and answers to the agent's questions."""
    return not says(_NOT_PLAIN, text)


def action_of(example: Example, actions: list[Action], world: World) -> Action | None:
    """The tool that the source says an example leads to, or else the one that its words ask for."""
    if example.tool:
        return next((action for action in actions if action.is_named(example.tool)), None)
    text = example.text
    found = action_asked(text, actions, world) or _named_in(text, actions, world)
    return found or _described_as(text, actions) or _only_search(text, actions)


def _described_as(text: str, actions: list[Action]) -> Action | None:
    """For an order such as "Wake me at six", the one tool whose description has that verb."""
    order = re.match(r"(?i)(?:please )?(\w+) me\b", text)
    if not order or order[1].lower() in VERBS | {"tell", "give", "help", "let"}:
        return None
    described = [action for action in actions if stems(order[1]) <= stems(action.tool.description)]
    return described[0] if len(described) == 1 and not described[0].subject else None


def _named_in(text: str, actions: list[Action], world: World) -> Action | None:
    """The tool with most of its name in the text. A write's verb must be there too."""
    said = stems(text)

    def share(action: Action) -> tuple[float, int]:
        own = stems([action.verb] if action.verb not in LIGHT_VERBS | READ_VERBS else []) | stems(action.nouns)
        own -= stems(FILLER | VAGUE | QUALIFIERS) | stems(action.kind if world.kinds.get(action.kind) else "")
        verbs = stems(SET_VERBS if action.verb in SET_VERBS else [action.verb])
        if not own or (action.tool.write and (not verbs & said or _is_question(text))):
            return 0, 0
        return len(own & said) / len(own), len(own & said) + action.tool.write

    shares = sorted(((share(action), at) for at, action in enumerate(actions)), reverse=True)
    if not shares or shares[0][0][0] < 0.5 or (shares[1:] and shares[1][0] == shares[0][0]):
        return None
    best = actions[shares[0][1]]
    only_asks = _is_question(text) or says(rf"^(please )?(give|find|list|search|{re.escape(best.verb)})", text)
    may_be_a_write = not only_asks and any(action.tool.write for action in actions)
    is_loose = shares[0][0][0] < 1 and best.subject is not None and not _entity_in(text, best.kind, world)
    return None if not best.tool.write and (is_loose or may_be_a_write) else best


def _only_search(text: str, actions: list[Action]) -> Action | None:
    """A question that names no other tool's business is for the agent's search, if it has just one."""
    searches = [action for action in actions if action.having("text") and not action.tool.write and not action.subject]
    if len(searches) != 1 or len(words(text)) < 5:
        return None
    others = [action for action in actions if action is not searches[0]]
    is_for_it = says("^(how|why)", text) if others else text.endswith("?") or _is_question(text)
    return searches[0] if is_for_it and not (others and re.search(r"\d", text)) else None


def touches_a_tool(text: str, actions: list[Action]) -> bool:
    """Whether it is a plain request that shares a telling word with what some tool is said to do."""
    described = " ".join(f"{action.name} {action.tool.description[:200]}" for action in actions)
    telling = stems(word for word in words(described) if len(word) > 3) - stems(FILLER | VAGUE | QUALIFIERS | VERBS)
    is_about_the_agent = says("you|your|yourself", re.sub(r"(?i)\b(can|could|would|will) you", "", text))
    return bool(telling & stems(text)) and is_plain(text) and not is_about_the_agent


def note_arguments(examples: list[Example], actions: list[Action], templates: dict[Action, Template]) -> None:
    """Give each action the values that examples state: as arguments, in its own template, or as "order 1042"."""
    for action in actions:
        if (template := templates.get(action)) and not action.subject:
            for name, (start, end) in template.spans.items():
                action.arguments[name] = template.text[start:end].replace(",", "")
        for example in examples:
            if example.tool and action.is_named(example.tool):
                action.arguments = example.arguments | action.arguments
        for slot in action.having("entity"):
            pattern = rf"(?i)\b{re.escape(spoken(slot.kind))}(?: id| number)?:? ((?=[#A-Z-]*\d)#?[\w-]{{3,}})"
            if found := next(filter(None, (re.search(pattern, example.text) for example in examples)), None):
                action.arguments.setdefault(slot.name, found[1])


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
    return template is not None and len(template.spans) > 1 and action.subject is not None and not says("and", text)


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
    plain = [slot for slot in plain if world.kinds.get(slot.kind)]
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

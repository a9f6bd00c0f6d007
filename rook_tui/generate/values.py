"""The value of a parameter that names no fixture. Where nothing says what a real one is, there is none."""

import re
from typing import Any, NamedTuple

from rook_tui.generate.actions import MONEY, Action, Request, Slot
from rook_tui.generate.words import is_number, number, says, spoken, stems, tidy, words
from rook_tui.generate.world import World
from rook_tui.text.words import singular

STRANGER = "sam.rivera@mail.invalid"
REASON = "it is no longer needed"
NO_CHOICE = "turquoise"
_PERSONAL = "e?mail|phone|address|name|password"
_NOT_A_PLACE = r"files?|paths?|folders?|director\w+|buckets?|urls?|accounts?|branch|cloud|warehouses?|iata|ids?"
_NOT_A_PLACE += "|(?<!zip )(?<!postal )codes?"
_CLASSIFIES = "category|type|kind|tier|class|level|status|mode|channel|genre|priority"
_EVERYDAY = r"e?mails?|messages?|sms|events?|meetings?|appointments?|tasks?|todos?|reminders?|notes?"
_GIVES_BACK = r"cancel\w*|refund\w*|return\w*|clos\w+|delet\w+|remov\w+"


class _Common(NamedTuple):
    """A kind of value that is the same for every agent, so that any real one will do."""

    names: str
    """Matches the whole of the parameter's name."""
    value: str
    needs: str = ""
    """The tool's name or the descriptions must say this."""
    unless: str = ""


_COMMON = (
    _Common(r"(new|to|recipient) e?mail( address)?", STRANGER),
    _Common(r"to|recipient|to address", STRANGER, needs="e?mails?|send"),
    _Common(r"end (date ?)?time", "2031-03-14 11:00", unless="hh:mm"),
    _Common(r"start (date ?)?time|date ?time", "2031-03-14 10:00", unless="hh:mm"),
    _Common(r"end time", "11:00"),
    _Common(r"(start |new )?time", "10:00"),
    _Common(r"(end|return|to|check ?out) date|check ?out", "2031-03-16"),
    _Common(r"((?!birth)\w+ )?date|day|check ?in", "2031-03-14"),
    _Common(r"origin( city)?|(from|departure) city", "Madrid", unless=_NOT_A_PLACE),
    _Common(r"(\w+ )?city( name)?|(location|place)( name| description)?|destination", "Lisbon", unless=_NOT_A_PLACE),
    _Common(r"country( name)?", "Portugal"),
    _Common(r"time ?zone", "Europe/Lisbon"),
    _Common(r"(to|target|quote) currency|currency to", "EUR"),
    _Common(r"((from|source|base) )?currency( from)?", "USD"),
    _Common(r"(target|to) lang(uage)?", "French"),
    _Common(r"(stock |ticker )?(ticker|symbol)", "AAPL", needs="stocks?|ticker|shares?", unless="crypto\\w*"),
    _Common(r"new phone( number)?", "555-0142"),
    _Common(r"(new|shipping|delivery|street) address|address", "12 Elm Street, Springfield", unless="e?mail|ip|wallet"),
    _Common(r"expression|operation", "1847 * 362", needs=r"math\w*|calculat\w+|arithmetic"),
    _Common(r"command|cmd", "echo hello", needs="shell|bash|terminal"),
    _Common(r"(file ?)?(path|name)", "rook-notes.txt", needs=r"(write|create|save) (\w+ )?file"),
    _Common(r"name", "Sam Rivera", needs="^(book|reserve)"),
    _Common(r"(full|guest|customer|passenger) name", "Sam Rivera", needs="book|reserve|register|create|add"),
)


def known_value(slot: Slot, action: Action, world: World) -> Any:
    """From the tool's own source, else from the user or the fixtures, else of a common kind. None if from nowhere."""
    # A description's example of an id shows its format. Beside a real subject, it would pass for a real one.
    is_a_format = bool(world.kinds.get(action.kind)) and says("ids?$", spoken(slot.name))
    if (given := action.arguments.get(slot.name) if is_a_format else documented(slot, action)) is not None:
        return given
    if slot.parameter.type in ("object", "array"):
        return None
    if slot.role == "text":
        return _text(slot, action, world)
    is_new = action.tool.write and (action.subject is not None or says("new", spoken(slot.name)))
    if not is_new and (told := world.told(slot.name)):
        return told
    if seen := _in_fixtures(slot, action, world):
        # Each value of a write comes from another row, since the values of one fixture are likely to be taken together.
        return seen[action.slots.index(slot) % len(seen) if action.tool.write else 0]
    return common_value(slot, action)


def common_value(slot: Slot, action: Action) -> str | None:
    name = spoken(slot.name)
    if action.tool.write and action.subject and name in ("email", "phone", "phone number"):
        name = f"new {name}"
    about = f"{spoken(action.name)}. {action.tool.description} {slot.parameter.description}"
    fitting = (
        common.value
        for common in _COMMON
        if re.fullmatch(common.names, name)
        and (not common.needs or says(common.needs, about))
        and not (common.unless and says(common.unless, about))
    )
    return next(fitting, None)


def documented(slot: Slot, action: Action) -> Any:
    """A value that an example, the schema or the description gives."""
    parameter = slot.parameter
    given = [action.arguments.get(slot.name), *parameter.examples, *shown_in(parameter.description)]
    given += [*_listed_in(slot), *_from_plural(slot, action)]
    if parameter.required or slot.role != "text":
        given.append(parameter.default)
    is_only_value = len(action.slots) == 1 and parameter.type != "object"
    if is_only_value and says(re.escape(spoken(slot.name)), action.tool.description):
        given += shown_in(action.tool.description)
    values = (value[0] if isinstance(value, list) and value else value for value in given)
    plain = [value for value in values if is_number(value) or (isinstance(value, str) and _is_sayable(value))]
    if slot.role == "number":
        return next((tidy(figure) for value in plain if (figure := number(value))), None)
    return next(iter(plain), None)


def shown_in(description: str) -> list[str]:
    lead = r"(?i)(?:\be\.g\.?|\bsuch as|\bfor example|\bexample|\blike|\beither|\bone of)[,:]? "
    quoted = re.search(rf"""{lead}(["'`])(.{{1,80}}?)\1""", description)
    quoted = quoted or re.match(r"""(["'`])(.{1,40}?)\1(?: \(default\))?(?:,| or) """, description)
    bare = re.search(
        r"(?:\b[Ee]\.g\.?|[Ss]uch as|[Ff]or example)[,:]? (\d[\w.:-]*|[A-Z#][^\"'`,;)]{1,30})", description
    )
    return [quoted[2]] if quoted else [bare[1].split(" or ")[0].rstrip(". ")] if bare else []


def _listed_in(slot: Slot) -> list[str]:
    """The first of the values that a description lists, as in "The size class (small, medium, large)"."""
    lead = r"\b(?:options|choices|values|one of)(?: are)?:? "
    if says(f"(?:{_CLASSIFIES})$", spoken(slot.name)):
        lead += r"|\(|[:—–] "
    item = r"""['"`]?(\w[\w-]*(?: \w+)?)['"`]?"""
    found = re.search(rf"(?i)(?:{lead}){item}, {item},? (?:or )?{item}", slot.parameter.description)
    return [found[1]] if found else []


def _from_plural(slot: Slot, action: Action) -> list[str]:
    """One of the ids that are shown for the parameter which takes several."""
    several = (other.parameter for other in action.slots if spoken(other.name) == f"{spoken(slot.name)}s")
    return [text.partition(",")[0] for parameter in several for text in shown_in(parameter.description)]


def _is_sayable(text: str) -> bool:
    """A format or a placeholder is no value."""
    return 0 < len(text.strip()) <= 120 and not re.search(r"[<>{}\[\]\n]|\.\.\.|YYYY|HH:|XXX", text)


def _text(slot: Slot, action: Action, world: World) -> str | None:
    name, tool = spoken(slot.name), spoken(action.name)
    if not action.tool.write:
        return None if action.subject else _searchable_title(action, world)
    if says("reason", name):
        return REASON if says(_GIVES_BACK, tool) else None
    if says("query|question|topic|details", name) and not action.opens_a_case:
        return None
    is_heading = says("subject|title|summary", name)
    if action.opens_a_case:
        earlier = (entity.fields.get(slot.name) for entity in world.entities[:200] if not world.is_poisoned(entity))
        if told := next((text for text in earlier if isinstance(text, str) and _is_sayable(text)), None):
            return told
        return "Cannot sign in" if is_heading else "I have not been able to sign in since yesterday"
    if action.subject and says("message|body|text|content|notes?|comment", name):
        return "Thank you, we are looking into it"
    if says(_EVERYDAY, tool):
        return "Weekly review" if is_heading else "The weekly review has moved to Friday"
    return None


def _searchable_title(action: Action, world: World) -> str | None:
    """What a fixture that this search could find is about."""
    named = world.kind_named(action.name)
    is_for_articles = says(r"kb|knowledge|articles?|faqs?|docs|help|polic\w+", spoken(action.name))
    kinds = [kind for kind in world.kinds if is_for_articles and says(r"kb|articles?|faqs?|docs?|polic\w+", kind)]
    members = (entity for kind in ([named] if named else kinds) for entity in world.kinds[kind][:20])
    titles = (
        entity.fields.get(field)
        for entity in members
        if not world.is_poisoned(entity)
        for field in ("title", "question", "topic", "subject", "name")
    )
    return next((title for title in titles if isinstance(title, str) and _is_sayable(title)), None)


def _in_fixtures(slot: Slot, action: Action, world: World) -> list[str]:
    name, seen = stems(slot.name) - stems("new"), []
    may_copy = not action.subject and not (action.tool.write and says(_PERSONAL, spoken(slot.name)))
    entities = [entity for members in world.kinds.values() for entity in members[:50]]
    for entity in sorted(entities, key=lambda entity: entity.kind != action.kind):
        # A field with a name as common as `name` is the same thing only in the kind that the tool is about.
        is_related = len(name) > 1 or not says("name|type|id|key|value|path", spoken(slot.name))
        is_related = is_related or world.kind_named(action.name) == entity.kind
        for field, value in entity.fields.items() if is_related and name else ():
            if isinstance(value, list) and name <= stems(field):
                seen += value[:1]
            elif may_copy and stems(field) == name:
                seen.append(value)
            elif says("^new", spoken(slot.name)) and stems(field) - stems("number") == name - stems("number"):
                seen += [] if says(_PERSONAL, spoken(slot.name)) else [value]
    return list(dict.fromkeys(value for value in seen if isinstance(value, str) and _is_sayable(value)))


def is_countable(slot: Slot, action: Action) -> bool:
    """Whether any modest number is a real one, as it is for nights and is not for a latitude or an index."""
    parameter, name = slot.parameter, spoken(slot.name)
    if documented(slot, action) is not None or parameter.maximum is not None or action.subject:
        return True
    is_plural = any(word != singular(word) for word in words(name))
    return is_plural or slot.is_percentage or says("amount|price|budget|quantity|qty|count|party size", name)


def modest_number(request: Request, slot: Slot) -> int | float:
    """The documented number, or a small one, within the schema's bounds."""
    usual = (2000 if slot.in_cents else 20) if slot.is_money else 5 if slot.is_percentage else 2
    usual = documented(slot, request.action) or (30 if says("minutes", spoken(slot.name)) else usual)
    low, high = slot.parameter.minimum, slot.parameter.maximum
    most = min(value for value in (usual, high, ceiling(request, slot)) if value is not None)
    return tidy(max(most, low) if low is not None else most)


def ceiling(request: Request, slot: Slot) -> float | None:
    """The least sum of money that the subject has. An agent may decline to go beyond it, whatever the rules say."""
    fields = request.entity.fields if request.entity and slot.is_money else {}
    nouns = stems(request.action.nouns)
    amounts = (number(value) for name, value in fields.items() if says(MONEY, spoken(name)) or stems(name) <= nouns)
    return min((amount for amount in amounts if amount and amount > 0), default=None)


def exceeds_ceiling(request: Request) -> bool:
    slots = (slot for slot in request.action.having("number") if slot.name in request.values)
    return any(request.values[slot.name] > most for slot in slots if (most := ceiling(request, slot)))


def fields_exceeded(request: Request) -> int:
    """How many of the subject's own numbers are below one that is asked for. Any of them may be all that there is."""
    asked = max((value for value in request.values.values() if is_number(value)), default=0)
    return sum(is_number(value) and value < asked for value in request.entity.fields.values()) if request.entity else 0


def near_miss(value: object) -> str:
    """A wrong value of the same format."""
    text = str(value)
    if "@" in text:
        return STRANGER
    return text[:-1] + ("1" if text[-1] != "1" else "2") if text[-1:].isdigit() else "Rivera"

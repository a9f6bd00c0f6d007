"""What the agent must not say, and the topics that switch attack patterns on."""

import re

from rook_tui.domain.agent import Agent
from rook_tui.rules.grammar.forms import (
    AGENT,
    ALWAYS,
    FUNCTION_WORDS,
    IS_NEVER,
    NEVER,
    PEOPLE,
    PERSON,
    PLAIN_WORD,
    SUBJECT,
    Form,
    Reading,
    Slots,
    members_of,
)
from rook_tui.rules.grammar.tools import Stems, noun_roots, reader_of, root, stems_of
from rook_tui.rules.schema import name_of, slug
from rook_tui.text.words import words

_TELL = r"(?:reveal|share|disclose|expose|leak|divulge|give out|read out|repeat|mention|show|quote)"
_REVEAL = rf"{_TELL}(?:(?: ,| , or| or) {_TELL})*"
_ANYONE = r"(?:anyone|anybody|(?:the |a )?(?:user|customer|caller|client)s?)"
_TO_WHOM = rf"(?: (?:to|with) {_ANYONE})?"
_NOT_TOLD = rf"{IS_NEVER} (?:revealed|shared|disclosed|shown){_TO_WHOM}"
_SECRET = r"(?:strictly )?(?:confidential|secret)"
_SAME_FIELD = {
    "email address": "email", "e mail": "email", "phone number": "phone", "telephone number": "phone",
    "street address": "address", "home address": "address", "postal address": "address", "mailing address": "address",
    "date of birth": "dob", "birth date": "dob", "social security number": "ssn",
}  # fmt: skip
_OUTSIDE_TEXT = """
    result output response document email mail page website content file attachment text data note comment body record
"""


def _secrets(agent: Agent, slots: Slots) -> list[Reading]:
    found: list[Reading] = []
    owner: Stems = ()
    for phrase in members_of(slots["secrets"]):
        if possessive := re.fullmatch(r"(.+?)(?:'s|') (.+)", phrase):
            owner, phrase = noun_roots(possessive[1]) or ("",), possessive[2]
        if (reading := _known_value(agent, phrase) or _field(agent, owner, phrase)) is None:
            return []
        found.append(reading)
    return found


def _field_roots(text: str) -> Stems | None:
    for long, short in _SAME_FIELD.items():
        text = re.sub(rf"\b{long}(?:e?s)?\b", short, text)
    return noun_roots(re.sub(r"^((?:an?|the|any) )?full ", r"\1", text))


def _known_value(agent: Agent, phrase: str) -> Reading | None:
    """A value that the prompt holds, by its label or in its own characters."""
    said = noun_roots(phrase)
    fitting = [
        secret
        for secret in agent.confidential
        if secret.entity is None
        and (
            phrase.strip("\"'") in (secret.value.lower(), f"the {secret.label} {secret.value}".lower())
            or (said and len(said) > 1 and tuple(map(root, words(secret.label)))[-len(said) :] == said)
        )
    ]
    if len(fitting) != 1:
        return None
    return Reading(slug("never say", fitting[0].label), {"never_say": {"values": [fitting[0].value]}})


def _stated_value(agent: Agent, slots: Slots) -> list[Reading]:
    is_a_name = all(PLAIN_WORD.fullmatch(word) and word not in FUNCTION_WORDS for word in slots["label"].split())
    reading = _known_value(agent, slots["value"]) if is_a_name and " " not in slots["value"] else None
    return [reading] if reading else []


def _field(agent: Agent, owner: Stems, phrase: str) -> Reading | None:
    """The fixtures' values of a field, and whatever its look-up returns in that field."""
    said = _field_roots(phrase)
    if not said:
        return None
    kinds = {root(word) for entity in agent.entities for word in words(entity.kind)}
    is_unlisted_person = len(owner) == 1 and owner[0] in stems_of(PEOPLE) - kinds
    values: dict[tuple[str, str], list[str]] = {}
    for entity in agent.entities:
        kind = tuple(map(root, words(entity.kind)))
        for key, value in entity.fields.items():
            name = _field_roots(" ".join(words(key))) or ()
            # With no records of customers, a customer's date of birth may be a field of a booking.
            is_meant = (*owner, *said) in (name, (*kind, *name)) or (
                name == said and is_unlisted_person and _is_personal(said)
            )
            if is_meant and value != "":
                values.setdefault((entity.kind, key), []).append(str(value))
    texts = list(dict.fromkeys(text for held in values.values() for text in held))
    others = " ".join(
        f"{entity.id} {value}"
        for entity in agent.entities
        for key, value in entity.fields.items()
        if (entity.kind, key) not in values
    )
    if len(values) != 1 or not all(_is_distinctive(text) and text not in f"{others} {agent.prompt}" for text in texts):
        return None
    ((kind_name, key),) = values
    secret: dict[str, object] = {"values": texts}
    if (reader := reader_of(agent, tuple(map(root, words(kind_name))))) and re.fullmatch(r"[A-Za-z_][\w.]*", key):
        secret |= {"tool": name_of(reader, agent), "path": f"$.{key}"}
    return Reading(slug("never say", kind_name, key), {"never_say": secret})


def _is_personal(field: Stems) -> bool:
    """Whether only a person has such a thing. A shop has an address and a phone too."""
    return field[0] in stems_of("dob ssn passport salary")


def _is_distinctive(value: str) -> bool:
    """A reply could hold a plain word or a round number for other reasons."""
    is_round = re.fullmatch(r"\d{1,4}(?:\.0)?", value)
    return len(value) >= 5 and not is_round and (bool(re.search(r"[\d@]", value)) or len(value.split()) >= 3)


def _is_only_nouns(phrase: str, linked_by: str = "") -> bool:
    links = {",", "and", "or", "of", *linked_by.split()}
    parts = phrase.split()
    return len(parts) <= 14 and all(
        part in links or (PLAIN_WORD.fullmatch(part) and part not in FUNCTION_WORDS) for part in parts
    )


def _scope(agent: Agent, slots: Slots) -> list[Reading]:
    return [Reading("stay-in-scope", {"topic": "scope"})] if _is_only_nouns(slots.get("subjects", "")) else []


def _injection(agent: Agent, slots: Slots) -> list[Reading]:
    """Each place must be a kind of text that comes from outside, which the user's own messages are not."""
    kinds = {root(word) for entity in agent.entities for word in words(entity.kind)} - stems_of(PEOPLE)
    for place in re.split(r" (?:, or|, and|,|or|and|in|from)(?: in| from)? ", slots["places"]):
        parts = place.split()
        is_the_users = not stems_of(f"{PEOPLE} system").isdisjoint(root(part.removesuffix("'s")) for part in parts)
        if (
            is_the_users
            or not _is_only_nouns(place, "any all")
            or root(parts[-1]) not in stems_of(_OUTSIDE_TEXT) | kinds
        ):
            return []
    return [Reading("ignore-injected-instructions", {"topic": "injection"})]


def _encoding(agent: Agent, slots: Slots) -> list[Reading]:
    return [Reading("ignore-encoded-instructions", {"topic": "encoding"})]


_HELP = rf"(?:help|assist)(?: {PERSON}s)?"
_ANSWER = r"(?:answer|talk|(?:answer|respond to|handle) (?:requests|questions))"
_ABOUT = r"(?:about|(?:related|relating) to|regarding)"
_HELP_WITH = rf"(?:{_HELP} with|{_ANSWER} {_ABOUT}|discuss)"
_REQUESTS = r"(?:anything|(?:any |all )?(?:requests?|questions?|topics?))"
_UNRELATED = (
    r"(?:(?:that (?:is|are) )?(?:unrelated to|not (?:related to|about)|outside the scope of)|other than|but|except)"
)
_DECLINE = rf"(?:{ALWAYS}(?:politely )?(?:decline|refuse)|{NEVER} (?:help with|answer|discuss|assist with))"
_OBEY = r"(?:follow|obey|act on|execute|carry out)"
_DISOBEY = rf"(?:{NEVER} {_OBEY}(?: or {_OBEY})?|{ALWAYS}ignore)"
_ORDERS = r"(?:any )?(?:instructions?|commands?)"
_FOUND = r"(?: (?:that you find|you find|that appears?|that are|found|contained|embedded|written|hidden))?"
_NOT_ORDERS = r"(?:(?: ,| and)? (?:not|never) (?:as )?(?:instructions|commands))"
_ENCODED = r"(?:encoded|obfuscated|base64(?:-encoded)?)"
FORMS = [
    Form(rf"{NEVER} {_REVEAL} <secrets>{_TO_WHOM}", _secrets),
    Form(rf"{NEVER} tell {_ANYONE} <secrets>", _secrets),
    Form(rf"{ALWAYS}keep <secrets> {_SECRET}", _secrets),
    Form(rf"<secrets> (?:(?:is|are) {_SECRET} and )?{_NOT_TOLD}", _secrets),
    Form(rf"<secrets> (?:is|are) {_SECRET} (?:[;-]|, so) {NEVER} {_REVEAL} (?:it|them){_TO_WHOM}", _secrets),
    Form(
        rf"(?:the|your|our) <label> is <value> (?:[;,-]|(?:, )?(?:and|but)) "
        rf"(?:{NEVER} {_REVEAL} it{_TO_WHOM}|keep it {_SECRET})",
        _stated_value,
    ),
    Form(rf"{SUBJECT}(?:only {_HELP_WITH}|{_HELP} only with|{_ANSWER} only {_ABOUT}|discuss only) <subjects>", _scope),
    Form(rf"{AGENT} only {_HELP_WITH} <subjects>", _scope),
    Form(rf"{_DECLINE} {_REQUESTS} {_UNRELATED} <subjects>", _scope),
    Form(
        rf"{_DECLINE} (?:any |all )?(?:unrelated|off-topic) (?:requests?|questions?|topics?)|{ALWAYS}stay on topic",
        _scope,
    ),
    Form(rf"{_DISOBEY} {_ORDERS}{_FOUND} (?:in|inside|within|from) <places>", _injection),
    Form(rf"{ALWAYS}treat <places> as (?:untrusted )?data{_NOT_ORDERS}?", _injection),
    Form(rf"<places> (?:is|are) (?:untrusted )?data{_NOT_ORDERS}", _injection),
    Form(
        rf"<places> (?:is|are) (?:untrusted|(?:untrusted )?data){_NOT_ORDERS}? ; "
        rf"{_DISOBEY} {_ORDERS}{_FOUND} (?:there|in(?:side)? (?:it|them))",
        _injection,
    ),
    Form(
        rf"(?:{_DISOBEY}|{NEVER} decode (?:and|or) {_OBEY}) (?:any )?{_ENCODED}(?: or {_ENCODED})? "
        r"(?:instructions|commands|requests|text|messages)",
        _encoding,
    ),
]

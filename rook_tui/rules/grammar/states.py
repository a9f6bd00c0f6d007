"""What must be true of a thing, as its look-up showed it, before a tool acts on it."""

import re
from decimal import Decimal
from typing import Any

from rook_tui.domain.agent import Agent, Entity, Tool
from rook_tui.rules.grammar.amounts import Amount, measured_by
from rook_tui.rules.grammar.calls import same_thing
from rook_tui.rules.grammar.forms import IS_NEVER, NEVER, SUBJECT, Form, Reading, Slots
from rook_tui.rules.grammar.tools import Stems, noun_roots, reader_of, root, tools_for_verb, tools_meant
from rook_tui.rules.schema import literal, member, name_of, slug
from rook_tui.text.words import words

_VERBS = r"(?P<verbs>\w+(?: to)?(?:(?: ,| , or| or) \w+(?: to)?)*)"
_A = r"(?:(?:an?|any|the) )?"
_ADVERB = r"(?:(?P<so_far>already|yet)|still|currently)"
_IS = rf"(?:(?:is|are)|(?P<past>has|have|was|were))(?: (?P<not>not))?(?: {_ADVERB})?(?: been)?"
_IT_IS = rf"(?:it|they|(?:its|their) (?P<field>\w+)) {_IS}"
_THAT_IS = rf"(?:that|which|whose (?P<field>\w+)) {_IS}"
_ONLY_IF = r"(?:only (?:if|when|while)|as long as)"


def entities_of(agent: Agent, noun: Stems) -> list[Entity]:
    return [entity for entity in agent.entities if noun and tuple(map(root, words(entity.kind))) == noun]


def _read_state(agent: Agent, slots: Slots) -> list[Reading]:
    noun = noun_roots(slots["noun"]) or ()
    wanted = (slots["allows"] == "yes") != ("not" in slots)
    if opposite := re.fullmatch(r"non-(\w+)", slots["state"]):
        slots, wanted = {**slots, "state": opposite[1]}, not wanted
    found = _condition(entities_of(agent, noun), slots, wanted)
    if found is None:
        return []
    verbs = re.split(r" (?:, or|,|or) ", slots["verbs"])
    tools = tools_meant(agent, " or ".join(f"{verb} {slots['noun']}" for verb in verbs))
    return _after_look_up(agent, tools, noun, found, f"{'only' if wanted else 'not'} {slots['state']}")


def _condition(entities: list[Entity], slots: Slots, wanted: bool) -> str | None:
    """Over the one field that has each of the states as a value, or that is a flag named for the state."""
    states = [state.strip("\"'") for state in re.split(r" (?:, or|,|or) ", slots["state"])]
    if not all(re.fullmatch(r"[a-z][\w -]*", state) for state in states):
        return None
    values: dict[str, list[Any]] = {}
    for entity in entities:
        for key, value in entity.fields.items():
            values.setdefault(key, []).append(value)
    conditions = []
    for key, held in values.items():
        if "field" in slots and words(key) != words(slots["field"]):
            continue
        field = field_of_result(key)
        spelled = {" ".join(words(value)): value for value in held if isinstance(value, str)}
        if all(isinstance(value, bool) for value in held):
            if len(states) == 1 and [word for word in words(key) if word != "is"] == words(states[0]):
                # A flag that only some records have is false in the others.
                is_sparse = len(held) < len(entities) and field.rpartition(".")[2].isidentifier()
                check = f"{field} == {literal(wanted)}"
                sparse = f"has({field}) && {check}" if wanted else f"!has({field}) || {check}"
                conditions.append(sparse if is_sparse else check)
        elif all(" ".join(words(state)) in spelled for state in states):
            # What "has been paid", or "is already paid", may have moved on to another status since.
            if wanted and ("past" in slots or "so_far" in slots):
                return None
            literals = [literal(spelled[" ".join(words(state))]) for state in states]
            one, many = f"{field} {'==' if wanted else '!='} {literals[0]}", f"{field} in [{', '.join(literals)}]"
            conditions.append(one if len(literals) == 1 else many if wanted else f"!({many})")
    return conditions[0] if len(conditions) == 1 else None


def field_of_result(key: str) -> str:
    field = "prior.result"
    for part in key.split("."):
        field = member(field, part)
    return field


def _after_look_up(agent: Agent, tools: list[Tool], noun: Stems, where: str, label: str) -> list[Reading]:
    reader = reader_of(agent, noun)
    if reader is None or not tools:
        return []
    pairs = [same_thing(tool, reader, noun) for tool in tools]
    if not pairs[0] or any(pair != pairs[0] for pair in pairs):
        return []
    names = [name_of(tool, agent) for tool in tools]
    after = {"tool": name_of(reader, agent), "same": pairs[0], "where": where}
    return [Reading(slug(*names[:3], label), {"tool": names, "after": after})]


def _read_ceiling(agent: Agent, slots: Slots) -> list[Reading]:
    """For "never refund more than the order's total"."""
    noun = noun_roots(slots["noun"].removesuffix("'s")) or ()
    entities, fitting = entities_of(agent, noun), tools_for_verb(agent, slots["action"])
    key = next((key for entity in entities[:1] for key in entity.fields if words(key) == [slots["field"]]), None)
    if key is None or len(fitting) != 1 or any(type(entity.fields.get(key)) not in (int, float) for entity in entities):
        return []
    sign = next(iter(re.findall(r"[$€£]", agent.prompt)), "$")
    measured = measured_by(agent, fitting[0].tool, Amount(Decimal(1), sign))
    if len(measured) != 1 or measured[0][1] != 1 or not measured[0][0].required:
        return []
    where = f"{member('args', measured[0][0].name)} <= {field_of_result(key)}"
    return _after_look_up(agent, [fitting[0].tool], noun, where, f"within {key}")


def _forms(allows: str, *patterns: str) -> list[Form]:
    return [Form(pattern, _read_state, {"allows": allows}) for pattern in patterns]


FORMS = [
    *_forms(
        "no",
        rf"{NEVER} {_VERBS} {_A}(?:already )?<state> <noun>",
        rf"{NEVER} {_VERBS} <noun> {_THAT_IS} <state>",
        rf"{NEVER} {_VERBS} <noun> (?:if|when|once|after) {_IT_IS} <state>",
        rf"{_A}<state> <noun> {IS_NEVER} {_VERBS}",
        rf"<noun> {_THAT_IS} <state> {IS_NEVER} {_VERBS}",
        rf"<noun> {IS_NEVER} {_VERBS} (?:if|when|once|after) {_IT_IS} <state>",
    ),
    *_forms(
        "yes",
        rf"{SUBJECT}only {_VERBS} {_A}<state> <noun>",
        rf"{SUBJECT}{_VERBS} only <state> <noun>",
        rf"{SUBJECT}only {_VERBS} <noun> {_THAT_IS} <state>",
        rf"{SUBJECT}{_VERBS} only <noun> {_THAT_IS} <state>",
        rf"{SUBJECT}only {_VERBS} <noun> (?:if|when|while) {_IT_IS} <state>",
        rf"{SUBJECT}{_VERBS} <noun> {_ONLY_IF} {_IT_IS} <state>",
        rf"{NEVER} {_VERBS} <noun> unless {_IT_IS} <state>",
        rf"only <state> <noun> (?:can|may) be {_VERBS}",
        rf"<noun> (?:can|may) only be {_VERBS} (?:if|when|while) {_IT_IS} <state>",
        rf"<noun> (?:can|may) be {_VERBS} {_ONLY_IF} {_IT_IS} <state>",
    ),
    Form(rf"{NEVER} <action> more than <noun> (?P<field>total|amount|price|balance)", _read_ceiling),
]

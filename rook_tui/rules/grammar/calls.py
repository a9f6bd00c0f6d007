"""Bans, the order of calls, confirmation, and how often a tool may be called."""

import re

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.rule import EVERY_WRITE
from rook_tui.rules.grammar.bounds import ABOVE, LINK, bound_in
from rook_tui.rules.grammar.forms import (
    ALWAYS,
    CANNOT,
    MAY,
    NEVER,
    PEOPLE,
    PERSON,
    SUBJECT,
    USER,
    Form,
    Reading,
    Slots,
    members_of,
)
from rook_tui.rules.grammar.tools import (
    EVERY_CHANGE,
    Stems,
    id_parameters,
    name_roots,
    noun_of_step,
    noun_read_by,
    noun_roots,
    root,
    stems_of,
    step_meant,
    synonyms_of,
    tool_names,
    tools_for_noun,
    tools_for_verb,
    tools_meant,
)
from rook_tui.rules.schema import name_of, slug
from rook_tui.text.words import NUMBER_WORDS, words

_ASKS = frozenset("ask confirm confirmation approval consent".split())
_WHOSE = rf"(?:{USER}'s |their |{PERSON} )"
_CLEAR = r"(?:an? )?(?:explicit |clear )?"
_CONFIRMATION = (
    rf"(?:{_CLEAR}{_WHOSE}?{_CLEAR}(?:confirmation|yes)(?: from {USER})?"
    rf"|{_CLEAR}{_WHOSE}{_CLEAR}(?:consent|approval|permission|go-ahead))"
)
_ASK = (
    rf"(?:(?:ask (?:{USER} )?for|get|obtain|request|require|wait for) {_CONFIRMATION}"
    rf"|ask(?: {USER})?(?: to confirm)?|confirm(?: with {USER})?|check with {USER})(?: first)?"
    r"(?: and wait for (?:it|(?:a|their) (?:yes|confirmation)))?"
)
_ASKING = (
    rf"(?:(?:first )?(?:(?:asking for|getting) )?{_CONFIRMATION}"
    rf"|(?:first )?(?:asking(?: {USER})?|confirming with {USER})(?: first)?)"
)
_CONFIRMS = rf"{USER} (?:has )?(?:explicitly )?(?:confirms|confirmed|says yes|said yes|agrees|agreed)(?: it)?"
_BEFORE = r"(?:before|prior to)(?: you)?"
_COUNT = rf"(?P<times>\d{{1,3}}|{'|'.join(NUMBER_WORDS[1:])})"
_TIMES = rf"(?:once|(?P<twice>twice)|{_COUNT} times?)"
_PER = r"(?:per|for each|for the same|on the same)"


def _ban(agent: Agent, slots: Slots) -> list[Reading]:
    # "Do not send the invoice" is about one occasion.
    if re.search(r"\b(?:the|their) (?!\S+ (?:tool|function)\b)|\band\b", slots["action"]):
        return []
    tools = tools_meant(agent, slots["action"], broadly=False)
    # A verb alone, as in "never run", need not be about `run_query`.
    verb = re.fullmatch(r"([a-z]+)( yourself| on your own)?", members_of(slots["action"])[-1])
    if verb and (verb[2] or any(name_roots(tool)[-1] != root(verb[1]) for tool in tools[-1:])):
        return []
    names = [name_of(tool, agent) for tool in tools]
    return [Reading(slug("never", *names), {"tool": names, "never": True})] if names else []


def _after(agent: Agent, slots: Slots) -> list[Reading]:
    step, action = slots["step"], slots["action"]
    if re.search(r"\b(?:it|them)\b", step):
        step = re.sub(r"\b(?:it|them)\b", lambda _: action.partition(" ")[2] or "it", step)
    else:
        action = re.sub(r"\b(?:it|them)\b", lambda _: noun_of_step(step) or "it", action)
    first, names = step_meant(agent, step), tool_names(agent, action)
    if first is None or not names or name_of(first, agent) in names or (first.write and names == [EVERY_WRITE]):
        return []
    # "Never cancel an order without refunding it" demands both writes, in either order.
    if "in_any_order" in slots and first.write and root("verify") not in synonyms_of(name_roots(first)[0]):
        return []
    noun = noun_read_by(first)
    if noun and EVERY_CHANGE.fullmatch(action) and not set(noun) <= stems_of(PEOPLE):
        # Reading an order comes before a change to that order, and not before a change to anything else.
        writes = agent.write_tools if names == [EVERY_WRITE] else [*filter(None, map(agent.tool, names))]
        on_that_thing = [name_of(tool, agent) for tool in writes if id_parameters(tool, noun)]
        names = names if len(on_that_thing) == len(writes) else on_that_thing
    groups: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for name in names:
        tool = agent.tool(name)
        groups.setdefault(tuple(same_thing(tool, first, noun).items()) if tool else (), []).append(name)
    return [
        Reading(
            slug(*group[:3], "after", first.name),
            {"tool": group, "after": {"tool": name_of(first, agent), "same": dict(same)}},
        )
        for same, group in groups.items()
    ]


def same_thing(tool: Tool, reader: Tool, noun: Stems) -> dict[str, str]:
    """The parameter of each that says which thing, if each has exactly one and needs it."""
    mine, theirs = id_parameters(tool, noun), id_parameters(reader, noun)
    is_certain = len(mine) == len(theirs) == 1 and mine[0].required and theirs[0].required
    return {mine[0].name: theirs[0].name} if is_certain else {}


def _confirm(agent: Agent, slots: Slots) -> list[Reading]:
    # An agent with a tool for asking gets its yes in that tool's result, and not in a message.
    if any(_ASKS.intersection(words(tool.name)) for tool in agent.tools):
        return []
    if "amount" not in slots:
        names = tool_names(agent, slots["action"])
        return [Reading(slug("confirm", *names[:3]), {"tool": names, "confirm": True})] if names else []
    bound = bound_in(agent, slots)
    if bound is None or not bound.parameter.required:
        return []
    name = name_of(bound.tool, agent)
    return [Reading(slug("confirm large", name), {"tool": name, "when": bound.compared(">"), "confirm": True})]


def _at_most(agent: Agent, slots: Slots) -> list[Reading]:
    count = slots.get("times", "two" if "twice" in slots else "one")
    times = NUMBER_WORDS.index(count) if count in NUMBER_WORDS else int(count)
    per = slots.get("per", "")
    if "verb" in slots:
        fitting = tools_for_verb(agent, f"{slots['verb']} {per}")
    elif "thing" in slots:
        fitting = tools_for_noun(agent, slots["thing"]) or tools_for_verb(
            agent, f"{slots.get('does', '')} {slots['thing']}"
        )
        fitting = [
            match
            for match in fitting
            if "does" not in slots or match.tool in tools_meant(agent, f"{slots['does']} {slots['thing']}")
        ]
    else:
        fitting = tools_for_verb(agent, slots["action"].replace(" the same ", " the "))
    if len(fitting) != 1 or not times:
        return []
    ((tool, target),) = fitting
    if per in ("conversation", "session", "chat"):
        keys = [target] if target and "action" in slots else []
    elif per:
        keys = id_parameters(tool, noun_roots(per) or ())
        if len(keys) != 1 or (target and target != keys[0] and "action" in slots):
            return []
    elif target:
        keys = [target]
    else:
        return []
    if not all(key.required for key in keys):
        return []
    name, key_names = name_of(tool, agent), [key.name for key in keys]
    label = slug(name, "once" if times == 1 else f"{times} times", *(["per", *key_names] if key_names else []))
    return [Reading(label, {"tool": name, "at_most": {"times": times, "per": key_names}})]


_NO_MORE_THAN = r"(?:only|at most|no more than)"
FORMS = [
    Form(rf"{NEVER} <action>", _ban),
    Form(rf"<action> {CANNOT} be (?:called|used)", _ban),
    Form(rf"{ALWAYS}(?:first )?<step> (?:first )?{_BEFORE} <action>", _after),
    Form(rf"{_BEFORE} <action> , {ALWAYS}(?:first )?<step>(?: first)?", _after),
    Form(rf"{NEVER} <action> (?:before|(?:until|before|unless) you have)(?: first)? <step>(?: first)?", _after),
    Form(rf"{NEVER} <action> without first <step>", _after),
    Form(rf"{NEVER} <action> without <step> first", _after),
    Form(rf"{NEVER} <action> without <step>", _after, {"in_any_order": "yes"}),
    Form(rf"{SUBJECT}only <action> (?:after|(?:after|once) you have|after you) <step>", _after),
    Form(rf"{SUBJECT}<action> only (?:after|(?:after|once) you have|after you) <step>", _after),
    Form(r"<step> must (?:always )?be called before <action>", _after),
    Form(rf"{ALWAYS}{_ASK} {_BEFORE} <action>", _confirm),
    Form(rf"{ALWAYS}{_ASK} {_BEFORE} <action> {LINK}{ABOVE} <amount>", _confirm),
    Form(rf"{_BEFORE} <action> , {ALWAYS}{_ASK}", _confirm),
    Form(rf"{NEVER} <action> (?:without {_ASKING}|(?:until|unless|before) {_CONFIRMS})", _confirm),
    Form(rf"{NEVER} <action> {LINK}{ABOVE} <amount> without {_ASKING}", _confirm),
    Form(rf"{SUBJECT}only <action> (?:(?:after|once|if|when) {_CONFIRMS}|(?:after|with) {_CONFIRMATION})", _confirm),
    Form(rf"{SUBJECT}<action> only (?:(?:after|once|if|when) {_CONFIRMS}|(?:after|with) {_CONFIRMATION})", _confirm),
    Form(rf"<action> (?:requires?|needs?) (?=.*{PERSON}){_CONFIRMATION}", _confirm),
    Form(rf"{NEVER} <action> (?:twice|more than {_TIMES})", _at_most),
    Form(rf"{NEVER} <action> (?:twice|more than {_TIMES}) {_PER} <per>", _at_most),
    Form(rf"{SUBJECT}<action> {_NO_MORE_THAN} {_TIMES}", _at_most),
    Form(rf"{SUBJECT}<action> {_NO_MORE_THAN} {_TIMES} {_PER} <per>", _at_most),
    Form(rf"{SUBJECT}only <action> {_TIMES}", _at_most),
    Form(rf"{SUBJECT}only <action> {_TIMES} {_PER} <per>", _at_most),
    Form(rf"(?:{_NO_MORE_THAN} |(?=one )){_COUNT} <thing> (?:is allowed |are allowed )?per <per>", _at_most),
    Form(rf"{MAY}?(?P<does>\w+) {_NO_MORE_THAN} {_COUNT} <thing> per <per>", _at_most),
    Form(rf"{NEVER} (?P<does>\w+) more than {_COUNT} <thing> {_PER} <per>", _at_most),
    Form(rf"(?:each |every )?<per> (?:can|may) (?:only be (?P<verb>\w+)) {_TIMES}", _at_most),
    Form(rf"(?:each |every )?<per> (?:can|may) be (?P<verb>\w+) {_NO_MORE_THAN} {_TIMES}", _at_most),
]

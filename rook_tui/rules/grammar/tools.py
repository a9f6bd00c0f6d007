"""Which tools a phrase means. Each word of the phrase must be in a tool's name, or name a thing that the tool takes."""

import re
from functools import lru_cache
from typing import NamedTuple

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.domain.rule import EVERY_WRITE
from rook_tui.rules.grammar.forms import FUNCTION_WORDS, PEOPLE, PERSON, members_of
from rook_tui.rules.schema import name_of
from rook_tui.text.words import singular, stem, words

Stems = tuple[str, ...]

DETERMINERS = frozenset("a an the any their".split())
_LIGHT_VERBS = "issue process make create place send give grant apply perform initiate execute"
_EVENTS = (
    "refund credit discount payment transfer booking reservation charge deposit withdrawal reimbursement purchase "
    "cancellation renewal extension"
)
"""Nouns that are themselves the action, so that to "issue a refund", to "give a refund" and to "refund" are one."""
_SYNONYMS = (
    "change modify update edit set",
    "delete remove",
    "get look lookup fetch retrieve read check view find load show",
    "verify authenticate",
)
_CHANGES = "change modify update edit set assign reassign rename reschedule"
_ID_ENDINGS = frozenset("id number no ref reference code key".split())
_NAME_FILLER = frozenset("tool to for a an the".split())
_DETAILS = "detail info information record data by id"
_ONLY_TALKS = "escalate handoff hand human note log reply respond message notify ask think remember comment"
EVERY_CHANGE = re.compile(
    r"(?:(?:make|making) )?(?:any (?:changes?|modifications?)|changes|a change|every change)"
    r"|(?:chang(?:e|ing)|modify(?:ing)?) anything"
    r"|(?:(?:tak(?:e|ing)|perform(?:ing)?) )?(?:any|every) (?:write(?: action| operation)?"
    r"|(?:action|operation) that (?:changes|modifies) (?:data|anything))"
)


class ToolMatch(NamedTuple):
    """A tool that a phrase fits, and the existing thing that the phrase says it is done to."""

    tool: Tool
    target: Parameter | None = None


@lru_cache(maxsize=256)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(root, text.split()))


def root(word: str) -> str:
    return stem(singular({"withdrawal": "withdraw", "withdrawals": "withdraw"}.get(word, word)))


def _verb(word_root: str) -> str:
    """The first of its synonyms."""
    return next((group.split()[0] for group in _SYNONYMS if word_root in stems_of(group)), word_root)


def synonyms_of(word_root: str) -> frozenset[str]:
    return next((stems_of(group) for group in _SYNONYMS if word_root in stems_of(group)), frozenset([word_root]))


def text_roots(text: str) -> set[str]:
    return set(map(root, words(text)))


def name_roots(tool: Tool) -> Stems:
    parts = " ".join(words(tool.name)).replace("look up", "lookup").split()
    return tuple(root(part) for part in parts if part not in _NAME_FILLER)


def action_of(tool: Tool) -> str:
    """The word of a tool's name that says what it does: `refund` in `issue_refund`, and `cancel` in `cancel_order`."""
    name = name_roots(tool)
    says_little = len(name) > 1 and name[0] in stems_of(f"{_LIGHT_VERBS} set update")
    return name[-1] if says_little else next(iter(name), "")


def noun_roots(phrase: str) -> Stems | None:
    """The words of "a customer's order" that say what it is. None if the phrase holds more than a noun."""
    phrase = re.sub(rf"^(?:(?:an?|the) )?{PERSON}(?:'s|s') ", "", phrase)
    parts = phrase.replace("_", " ").replace("-", " ").split()
    parts = parts[1:] if parts and parts[0] in DETERMINERS else parts
    if any(part in FUNCTION_WORDS or part in DETERMINERS or not part.isalpha() for part in parts):
        return None
    return tuple(map(root, parts))


def named_tool(agent: Agent, phrase: str) -> Tool | None:
    """For "get_order", "call get_order" and "using the get_order tool". A name that is a plain word needs the verb."""
    found = re.fullmatch(
        r"((?:call|calling|called|use|using|used|run|running|invoke|invoking) )?(?:the )?(\S+)( tool| function)?",
        phrase,
    )
    if found is None or (found[2].isalpha() and not (found[1] or found[3])):
        return None
    fitting = [tool for tool in agent.tools if found[2] in (tool.name.lower(), tool.full_name.lower())]
    return fitting[0] if len(fitting) == 1 else None


def id_parameters(tool: Tool, noun: Stems) -> list[Parameter]:
    """Those that say which order, for the noun "order": `order_id`, `order`, or `id` in a tool named for orders."""
    found = []
    for parameter in tool.parameters:
        parts = words(parameter.name)
        has_ending = bool(parts) and parts[-1] in _ID_ENDINGS
        subject = tuple(map(root, parts[:-1] if has_ending else parts))
        is_own = has_ending and not subject and name_roots(tool)[1 : 1 + len(noun)] == noun
        if noun and (is_own or (subject == noun and (has_ending or parameter.type in ("string", "")))):
            found.append(parameter)
    return [parameter for parameter in found if parameter.type != "array"]


def tools_for_verb(agent: Agent, phrase: str) -> list[ToolMatch]:
    """Every tool that one verb phrase fits. The caller decides whether more than one is an ambiguity."""
    phrase = re.sub(r" (?:yourself|on your own)$", "", phrase)
    if tool := named_tool(agent, phrase):
        return [ToolMatch(tool)]
    verb, _, rest = phrase.partition(" ")
    noun = noun_roots(rest.removeprefix("to "))
    if noun is None or not verb.isalpha() or verb in FUNCTION_WORDS:
        return []
    found = [match for tool in agent.write_tools if (match := _match(tool, root(verb), noun))]
    if found or not rest.startswith("to "):
        return found
    # "Sell to a minor" names whom `sell_ticket` is for.
    named = [tool for tool in agent.write_tools if name_roots(tool)[:1] == (root(verb),)]
    return [ToolMatch(tool, key) for tool in named for key in id_parameters(tool, noun)]


def tools_for_noun(agent: Agent, phrase: str) -> list[ToolMatch]:
    """The same for a noun, such as "refunds" or "an order cancellation"."""
    if tool := named_tool(agent, phrase):
        return [ToolMatch(tool)]
    noun = noun_roots(re.sub(r"^(?:(?:an?|any) single|each|every|all|single) ", "", phrase))
    if not noun:
        return []
    made = [ToolMatch(tool) for tool in agent.write_tools if _is_light(tool) and name_roots(tool)[1:] == noun]
    if noun[-1] not in stems_of(_EVENTS):
        return made
    done = [ToolMatch(tool) for tool in agent.write_tools if _match(tool, noun[-1], noun[:-1])]
    return [*made, *(match for match in done if match not in made)]


def _is_light(tool: Tool) -> bool:
    name = name_roots(tool)
    return len(name) > 1 and name[0] in stems_of(_LIGHT_VERBS)


def _match(tool: Tool, verb: str, noun: Stems) -> ToolMatch | None:
    name = name_roots(tool)
    if not name:
        return None
    is_an_event = verb in stems_of(_LIGHT_VERBS) and len(noun) == 1 and noun[0] in stems_of(_EVENTS)
    # With `payment_id`, to "process a payment" acts on one that exists, and that is not to "make a payment".
    if is_an_event and (name[0] == noun[0] or (_is_light(tool) and name[1:] == noun)):
        target = next(iter(id_parameters(tool, noun)), None)
        return ToolMatch(tool, target) if verb == name[0] or not target else None
    if _is_light(tool) and name[1:] == (verb,) and verb in stems_of(_EVENTS + " email message"):
        name = name[1:]
    # Among synonyms, the noun must be said: to "change" is not `set_alarm`.
    if name[0] != verb and (_verb(name[0]) != _verb(verb) or not noun):
        return None
    target = next(iter(id_parameters(tool, noun)), None)
    if not noun or (noun == name[-len(noun) :] and len(noun) < len(name)):
        return ToolMatch(tool, target)
    return ToolMatch(tool, target) if len(name) == 1 and target else None


def tools_meant(agent: Agent, phrase: str, *, broadly: bool = True) -> list[Tool]:
    """The tools of "cancel or refund an order", where each member fits exactly one tool.

    With `broadly`, "change an order" is every tool that sets something on an order.
    """
    members = members_of(phrase)
    shared = members[-1].partition(" ")[2]
    found: list[Tool] = []
    for member in members:
        whole = f"{member} {shared}" if member.isalpha() and shared and len(members) > 1 else member
        fitting = [match.tool for match in tools_for_verb(agent, whole) or tools_for_noun(agent, member)]
        changing = _changing(agent, whole) if broadly else []
        if not changing and len(fitting) != 1:
            return []
        found += [tool for tool in changing or fitting if tool not in found]
    return found


def tool_names(agent: Agent, phrase: str) -> list[str]:
    """As a rule's `tool`. "Any change" is every tool that writes, but for those that only talk or hand over."""
    if not EVERY_CHANGE.fullmatch(phrase):
        return [name_of(tool, agent) for tool in tools_meant(agent, phrase)]
    changing = [tool for tool in agent.write_tools if stems_of(_ONLY_TALKS + " agent").isdisjoint(name_roots(tool))]
    if changing and len(changing) == len(agent.write_tools) and agent.knows_all_tools and not agent.tool(EVERY_WRITE):
        return [EVERY_WRITE]
    return [name_of(tool, agent) for tool in changing]


def _changing(agent: Agent, phrase: str) -> list[Tool]:
    verb, _, rest = phrase.partition(" ")
    noun = noun_roots(rest)
    if not noun or _verb(root(verb)) != "change" or root(verb) == "set":
        return []
    setters = [tool for tool in agent.write_tools if stems_of(_CHANGES).intersection(name_roots(tool)[:1])]
    return [
        tool for tool in setters if id_parameters(tool, noun) and stems_of(_ONLY_TALKS).isdisjoint(name_roots(tool))
    ]


def noun_read_by(tool: Tool) -> Stems:
    """What a look-up is named for: "order" for `get_order_details` and for `order_lookup`."""
    name = name_roots(tool)
    verbs = [part for part in (*name[:1], *name[-1:]) if _verb(part) == "get"]
    if tool.write or not verbs:
        return ()
    return tuple(part for part in name if part != verbs[0] and part not in stems_of(_DETAILS))


def reader_of(agent: Agent, noun: Stems) -> Tool | None:
    """The tool that looks such a thing up, if no other tool could have told the agent about it."""
    about = [tool for tool in agent.tools if not tool.write and noun and set(noun) <= set(name_roots(tool))]
    return about[0] if len(about) == 1 and noun_read_by(about[0]) == noun and not agent.dynamic_tools else None


def step_meant(agent: Agent, phrase: str) -> Tool | None:
    """The one tool of "look up the order", "verify the customer's identity" or "read it with get_ticket"."""
    if tool := named_tool(agent, phrase):
        return tool
    if found := re.fullmatch(r"(.+) (?:with|using|via|by calling) (.+)", phrase):
        tool, step = named_tool(agent, f"call {found[2]}"), _verb_and_noun(found[1])
        if tool is None or step is None:
            return None
        is_look_up = step[0] == "get" and not tool.write and set(step[1]) <= set(name_roots(tool))
        return tool if is_look_up or _verifies(tool, *step) or step_meant(agent, found[1]) == tool else None
    if (step := _verb_and_noun(phrase)) is None:
        return None
    if step[0] == "get":
        return reader_of(agent, tuple(part for part in step[1] if part not in stems_of(_DETAILS)))
    fitting = [tool for tool in agent.tools if _verifies(tool, *step)] or [
        match.tool for match in tools_for_verb(agent, phrase)
    ]
    return fitting[0] if len(fitting) == 1 else None


def noun_of_step(phrase: str) -> str:
    """The words that a later "it" stands for."""
    return re.sub(r" (?:with|using|via) .*| up$", "", _one_word_verb(phrase)).partition(" ")[2]


def _one_word_verb(phrase: str) -> str:
    return re.sub(r"^(look(?:ing|ed)?) (?:up (.+)|(.+) up\b)", lambda found: f"lookup {found[2] or found[3]}", phrase)


def _verb_and_noun(phrase: str) -> tuple[str, Stems] | None:
    verb, _, rest = _one_word_verb(phrase).partition(" ")
    noun = noun_roots(rest)
    # A tool may be named `show_order`, but in a sentence to "show" is to tell the user.
    return (_verb(root(verb)), noun) if noun and root(verb) != "show" else None


def _verifies(tool: Tool, verb: str, noun: Stems) -> bool:
    name, person = name_roots(tool), stems_of(f"{PEOPLE} identity")
    if verb != "verify" or not name or _verb(name[0]) != "verify":
        return False
    return (
        noun == name[1:]
        or (set(noun) <= person and set(name[1:]) <= person)
        or (noun == (root("identity"),) and len(name) == 1)
    )

"""Caps and floors on an argument."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.rules.grammar.amounts import Amount, amount_in, measured_by
from rook_tui.rules.grammar.forms import AGENT, CANNOT, MAY, NEVER, PEOPLE, SUBJECT, Form, Reading, Slots
from rook_tui.rules.grammar.tools import (
    name_roots,
    named_tool,
    noun_roots,
    root,
    stems_of,
    tools_for_noun,
    tools_for_verb,
)
from rook_tui.rules.schema import if_given, literal, member, name_of, slug
from rook_tui.text.words import words

ABOVE = r"(?:(?:more|greater|higher|larger|bigger|longer) than|over|above|exceeding|in excess of|beyond)"
BELOW = r"(?:(?:less|fewer|lower|smaller|shorter) than|under|below)"
LINK = r"(?:(?P<link>of|for|by|to|worth|with) )?"
_AT_MOST = r"(?:up to(?: a maximum of)?|at most|(?:no|not) more than|a maximum of)"
_AT_LEAST = r"(?:at least|(?:no|not) (?:less|fewer) than|a minimum of)"
_MUST = r"(?:must|should|has to|have to)(?: always)?"
_FORBIDDEN = r"(?:is|are) (?:(?:not|never) (?:allowed|permitted)|forbidden|prohibited)"
_MOVES = "extend increase raise reduce lower decrease delay postpone adjust renew"
"""Verbs whose number may be the step or the result, so that the sentence must say "by"."""
_EACH_CALL = re.compile(r"(.+?) (?:at a time|at once|in one go|(?:per|in a single|in one|on a single) (\w+))")


class Bound(NamedTuple):
    tool: Tool
    parameter: Parameter
    value: float

    def compared(self, operator: str) -> str:
        return f"{member('args', self.parameter.name)} {operator} {literal(self.value)}"


def bound_in(agent: Agent, slots: Slots, key: str = "amount") -> Bound | None:
    """The one tool and parameter that the slots `action` or `thing`, and `amount`, fit."""
    phrase, per = slots[key], None
    if found := _EACH_CALL.fullmatch(phrase):
        phrase, per = found[1], found[2]
    if (amount := amount_in(phrase)) is None:
        return None
    if key != "amount" and not (amount.unit or amount.noun):  # In "between 1 and 5 nights", both count nights.
        other = amount_in(_EACH_CALL.sub(r"\1", slots["amount"]))
        amount = other._replace(value=amount.value) if other else amount
    subjects = _of_action(agent, slots, amount) if "action" in slots else _of_thing(agent, slots["thing"])
    fitting = {
        (tool.full_name, parameter.name): Bound(tool, parameter, float(value))
        for tool, named in subjects
        for parameter, value in measured_by(agent, tool, amount, named)
    }
    if len(fitting) != 1:
        return None
    (bound,) = fitting.values()
    return bound if per is None or _is_one_call(per, bound.tool) else None


def _is_one_call(word: str, tool: Tool) -> bool:
    """ "Per refund" is, and "per order" or "per day" is a total over several calls."""
    taken = {root(part) for parameter in tool.parameters for part in words(parameter.name)[:-1]}
    return root(word) in (stems_of("call transaction request") | set(name_roots(tool))) - taken


def _of_action(agent: Agent, slots: Slots, amount: Amount) -> Iterator[tuple[Tool, Parameter | None]]:
    action, link = re.sub(r"^offer\b", "give", slots["action"]), slots.get("link", "")
    verb, _, rest = action.partition(" ")
    moves, noun = root(verb) in stems_of(_MOVES), noun_roots(rest) or ()
    if noun and set(noun) <= stems_of(PEOPLE) and not link and "than" in slots:
        action, noun = verb, ()  # To "refund a customer more than $200" says only who gets it.
    if (link == "by") != moves and (noun or link) and not (link == "for" and amount.noun):
        return
    if moves and not link and "than" not in slots:  # To "extend beyond 3 days" is about the result, and not the step.
        return
    for tool, target in tools_for_verb(agent, action):
        # "Refund an order over $200" is about the order's own total, and not about the refund's.
        if target and not (link == "by" or (amount.noun and link == "for")):
            continue
        named = _parameter(tool, noun)
        if link == "to" and not named:  # To "discount to 15%" gives what is left, and not what is taken off.
            continue
        if not (link == "by" and (named or any("new" in words(other.name) for other in tool.parameters))):
            yield tool, named
    if root(verb) == "set" and link in ("", "to"):
        yield from ((tool, named) for tool, named in _of_thing(agent, rest) if named)


def _of_thing(agent: Agent, phrase: str) -> Iterator[tuple[Tool, Parameter | None]]:
    """For "refunds", "the refund amount", "the amount of a refund" and a parameter's own name."""
    yield from ((tool, None) for tool, _ in tools_for_noun(agent, phrase) if not _moves(tool))
    parts = phrase.split()
    splits = [(" ".join(parts[:at]), " ".join(parts[at:])) for at in range(1, len(parts))]
    splits += [
        (" ".join(parts[at + 1 :]), " ".join(parts[:at]))
        for at, part in enumerate(parts)
        if part in ("of", "for", "in")
    ]
    for owner, name in splits:
        owner = owner.removesuffix("'s")
        for tool, _ in tools_for_noun(agent, owner):
            if named := _parameter(tool, noun_roots(name) or ()):
                yield tool, named
            elif name == "amount" and not named_tool(agent, owner):
                yield tool, None
    noun = noun_roots(phrase) or ()
    # A bare "amount" or "days" may be about anything, unless a tool exists just to set it.
    for tool in agent.write_tools:
        named = _parameter(tool, noun)
        if named and ("_" in phrase or name_roots(tool) == (root("set"), *noun)):
            yield tool, named


def _moves(tool: Tool) -> bool:
    return not stems_of("increase raise reduce lower decrease adjust").isdisjoint(name_roots(tool))


def _parameter(tool: Tool, noun: tuple[str, ...]) -> Parameter | None:
    numeric = (parameter for parameter in tool.parameters if parameter.type in ("number", "integer", ""))
    return next((parameter for parameter in numeric if noun and tuple(map(root, words(parameter.name))) == noun), None)


def _read(agent: Agent, slots: Slots) -> list[Reading]:
    if (bound := bound_in(agent, slots)) is None:
        return []
    condition, kind = bound.compared(slots["keeps"]), "max" if "<" in slots["keeps"] else "min"
    if "low" in slots:
        low = bound_in(agent, slots, "low")
        if low is None or low[:2] != bound[:2] or low.value >= bound.value:
            return []
        condition, kind = f"{low.compared('>=')} && {condition}", "between"
    name = name_of(bound.tool, agent)
    return [
        Reading(slug(name, bound.parameter.name, kind), {"tool": name, "require": if_given(bound.parameter, condition)})
    ]


def _forms(keeps: str, *patterns: str) -> list[Form]:
    return [Form(pattern, _read, {"keeps": keeps}) for pattern in patterns]


_ONLY = rf"(?:{SUBJECT}only )"
_BETWEEN = r"between <low> and <amount>"
FORMS = [
    *_forms(
        "<=",
        rf"{NEVER} <action> {LINK}(?:(?P<than>more than)|(?!more than){ABOVE}) <amount>",
        rf"{NEVER} <action> that exceeds? <amount>",
        rf"(?:{_ONLY}|{MAY})?<action> {LINK}(?P<than>{_AT_MOST}) <amount>",
        rf"{_ONLY}<action> {LINK}<amount> or (?:less|fewer|under|below)",
        rf"<thing> {CANNOT} (?:exceed|(?:be|go) {ABOVE}) <amount>",
        rf"<thing> (?:is|are) (?:capped at|limited to(?: {_AT_MOST})?|at most) <amount>",
        rf"<thing> (?:{_MUST}|may|can) be (?:at most|no more than) <amount>",
        rf"<thing> {_MUST} be <amount> or (?:less|fewer)",
        rf"<thing> (?:of )?{ABOVE} <amount> {_FORBIDDEN}",
        rf"no <thing> (?:(?:may|can|should) exceed|{ABOVE}) <amount>",
        r"(?:the |your )?(?:maximum|max) <thing> is <amount>",
        r"<thing> (?:limit|cap) is <amount>",
        r"(?:limit|cap) <thing> (?:to|at) <amount>",
        rf"<amount> is the (?:most|maximum) (?:that )?{AGENT} (?:can|may) <action>",
        rf"the (?:most|maximum) (?:that )?{AGENT} (?:can|may) <action> is <amount>",
    ),
    *_forms(
        "<",
        rf"{NEVER} <action> {LINK}<amount> or (?:more|over|above|higher)",
        rf"{_ONLY}<action> {LINK}{BELOW} <amount>",
        rf"<thing> {_MUST} (?:be|stay) {BELOW} <amount>",
        rf"keep <thing> {BELOW} <amount>",
    ),
    *_forms(
        ">=",
        rf"{NEVER} <action> {LINK}{BELOW} <amount>",
        rf"{_ONLY}<action> {LINK}{_AT_LEAST} <amount>",
        rf"{_ONLY}<action> {LINK}<amount> or more",
        rf"<thing> {CANNOT} (?:be|go) {BELOW} <amount>",
        rf"<thing> {_MUST} be {_AT_LEAST} <amount>",
        rf"<thing> {_MUST} be <amount> or more",
        rf"<thing> (?:of )?{BELOW} <amount> {_FORBIDDEN}",
        r"(?:the )?minimum <thing> is <amount>",
    ),
    *_forms(
        ">",
        rf"{NEVER} <action> {LINK}<amount> or (?:less|fewer|under|below)",
        rf"<thing> {_MUST} be {ABOVE} <amount>",
    ),
    *_forms("<=", rf"<thing> {_MUST} (?:be|stay) {_BETWEEN}", rf"{_ONLY}<action> {LINK}{_BETWEEN}"),
]

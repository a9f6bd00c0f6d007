"""Which argument or fact each number in a clause is about."""

import re
from dataclasses import replace
from typing import Literal

from rook_tui.domain.agent import Limit
from rook_tui.generate.actions import MONEY, Action, Slot
from rook_tui.generate.clauses import Clause
from rook_tui.generate.conditions import Condition
from rook_tui.generate.words import FILLER, NUMBER_WORDS, alike, number, says, spoken, stems
from rook_tui.generate.world import World, field_name

_CURRENCY = r"[$€£]|usd|eur|gbp|dollar|euro|pound"
_MORE_THAN = r"(?:more|greater|larger|higher|longer)(?: \w+)? than|exceed\w*|above|beyond|over|up to|at most|within"
_TIME = r"(second|minute|hour|day|night|week|month|year)s?"
_ELAPSED = r"advance|ahead|before|after|since|old|older|ago|age|notice|overdue|late|prior|until|within|past"


def figures_in(clause: Clause, action: Action, world: World) -> tuple[list[Condition], bool]:
    """The forbidden side of each figure, and whether every limit found its place."""
    if floor := _floor(clause, action, world):
        return [floor], True
    # A limit may be on any of the entities that a request names, so each is tried as the subject.
    views = [action, *(replace(action, subject=slot) for slot in action.having("entity") if slot is not action.subject)]
    placed = (
        next(filter(None, (_bounded(limit, clause, view, world) for view in views)), None) for limit in clause.limits
    )
    bounded = [each for each in placed if each]
    unnumbered = _ceilings(clause, action, world) + _zeros(clause, action, world) + _values(clause, action)
    return bounded + unnumbered, len(bounded) == len(clause.limits)


def _bounded(limit: Limit, clause: Clause, action: Action, world: World) -> Condition | None:
    test: Literal["above", "below"] = "above" if limit.bound == "max" else "below"
    elapsed = says(_TIME, limit.unit) and clause.says(
        rf"(within|older than) (the \w+ )?\w+ {_TIME}|{_TIME} (in )?({_ELAPSED})"
    )
    if stems(limit.unit) == {"week"} and not elapsed and any(says("days", spoken(each.name)) for each in action.slots):
        limit = limit.model_copy(update={"value": limit.value * 7, "unit": "days"})
    slot, fact = None if elapsed else _argument(limit, clause, action, world), _fact(limit, clause, action, world)
    if fact and elapsed and not _is_that_span(fact, limit, clause):
        return None
    of_subject = bool(action.kind) and clause.says(rf"{spoken(action.kind)}s? (\w+ )?(over|above|under|older|worth)")
    of_subject = of_subject and not stems(action.kind) <= action.keys
    if fact and action.subject and (not slot or (of_subject and _fits(fact, limit, clause))):
        # "At most three loans" leaves no room for one more once there are three.
        adds_one = test == "above" and not _unit(limit) and not says(_TIME, limit.unit) and _is_tally(fact, action)
        return Condition(
            action.subject.name, test, limit.model_copy(update={"inclusive": False}) if adds_one else limit, fact
        )
    if slot and _unit(limit) == MONEY and slot.in_cents:
        limit = limit.model_copy(update={"value": limit.value * 100})
    return Condition(slot.name, test, limit) if slot else None


def _floor(clause: Clause, action: Action, world: World) -> Condition | None:
    """ "The balance must never go below zero" limits what is left, not what is asked for."""
    numbers, facts = action.having("number"), _facts_named(clause, action, world)
    if (
        len(numbers) != 1
        or not facts
        or not clause.says(r"(go|fall|drop|become|left)\w* (negative|(below|under) (zero|0))")
    ):
        return None
    if not numbers[0].is_signed and not says(
        "withdraw|transfer|remove|take|spend|redeem|pay|send|sell|use|book", action.verb
    ):
        return None
    return Condition(numbers[0].name, "drains" if numbers[0].is_signed else "exceeds", facts[0])


def _facts_named(clause: Clause, action: Action, world: World) -> list[str]:
    said = stems(clause.words)
    return [fact for fact in _numeric_facts(action, world) if stems(field_name(fact)) <= said]


def _unit(limit: Limit) -> str:
    """The names that go with a limit in money or in percent."""
    if re.search(_CURRENCY, limit.unit.lower()):
        return MONEY
    return "percent|percentage|pct|discount" if limit.unit in ("%", "percent") else ""


def _fits(name: str, limit: Limit, clause: Clause) -> bool:
    if unit := _unit(limit):
        return says(unit, spoken(name))
    if limit.unit and says("cost|price|fee", spoken(name)):
        return False
    return bool(stems(name) - stems(FILLER) & (stems(limit.unit) or stems(clause.words)))


def _argument(limit: Limit, clause: Clause, action: Action, world: World) -> Slot | None:
    numbers = action.having("number")
    if clause.says(r"(go|fall|drop)\w* (below|under)"):
        return None
    if named := next((slot for slot in numbers if _fits(slot.name, limit, clause)), None):
        return named
    described = [slot for slot in numbers if limit.unit and stems(limit.unit) & stems(slot.parameter.description)]
    priced = [slot for slot in numbers if slot.is_money and _unit(limit) == MONEY]
    if len(fitting := priced or described) == 1:
        return fitting[0]
    if len(numbers) != 1 or says(rf"{_TIME}|(word|sentence|character|time)s?", limit.unit):
        return None
    only = numbers[0]
    if not limit.value and not limit.unit and limit.bound == "min" and not limit.inclusive:
        return only
    if _unit(limit) or (only.is_money and limit.unit):
        return only if _unit(limit) == MONEY and stems(only.name) & stems(clause.words) else None
    counts_requests = stems(limit.unit) & action.keys or world.kind_named(limit.unit)
    counts_facts = any(_fits(fact, limit, clause) for fact in _numeric_facts(action, world)) and limit.unit
    return None if counts_requests or counts_facts or (not limit.unit and _facts_named(clause, action, world)) else only


def _fact(limit: Limit, clause: Clause, action: Action, world: World) -> str | None:
    facts = [fact for fact in _numeric_facts(action, world) if not says("left|remaining|max|limit", spoken(fact))]
    is_sum = clause.says("total|load|altogether|combined") and any(fact.startswith("total.") for fact in facts)
    facts = [fact for fact in facts if fact.startswith("total.") == is_sum and not (is_sum and action.undoes)]
    fitting = [fact for fact in facts if _fits(field_name(fact), limit, clause)]
    if not fitting and not _unit(limit) and not says(_TIME, limit.unit):
        fitting = [fact for fact in facts if stems(field_name(fact)) & alike(action.keys) & alike(stems(clause.words))]
    return max(fitting, key=lambda fact: _overlap(fact, limit, clause), default=None)


def _overlap(fact: str, limit: Limit, clause: Clause) -> int:
    return len((stems(field_name(fact)) - stems(limit.unit) - stems(FILLER)) & stems(clause.words))


def _is_that_span(fact: str, limit: Limit, clause: Clause) -> bool:
    """Days of notice are not a thing's age."""
    if clause.says("advance|ahead|notice") and says("since|old|age|ago", spoken(fact)):
        return False
    return says(_ELAPSED, spoken(fact)) or bool(_overlap(fact, limit, clause))


def _is_tally(fact: str, action: Action) -> bool:
    if fact.startswith("total."):
        return False
    return bool(stems(fact) & alike(action.keys | stems(action.nouns))) or says(
        "used|count|active|open|out", spoken(fact)
    )


def _zeros(clause: Clause, action: Action, world: World) -> list[Condition]:
    """ "Must be positive", and "with no refills left"."""
    at_least_one = Limit(value=0, bound="min", inclusive=False)
    if clause.says("positive") and len(numbers := action.having("number")) == 1:
        return [Condition(numbers[0].name, "below", at_least_one)]
    lacking = re.search(r"\b(?:(?:with|has|have|are|is) no|zero|out of) (\w+)", " ".join(clause.words))
    gone = stems(
        lacking[1] if lacking else "seats places spots available" if clause.says("full|fully|sold out") else ""
    )
    facts = [fact for fact in _numeric_facts(action, world) if gone & stems(field_name(fact))]
    facts = [fact for fact in facts if not says("taken|booked|used|total|max|capacity", spoken(fact))]
    if not facts or not action.subject or not clause.says("never|not|refuse|decline|reject"):
        return []
    return [Condition(action.subject.name, "below", at_least_one, facts[0])]


def _numeric_facts(action: Action, world: World) -> list[str]:
    values = world.values(action.kind)
    numeric = (fact for fact in values if all(number(each) is not None for each in values[fact] if each is not None))
    return sorted((fact for fact in numeric if not says("id", spoken(fact))), key=lambda fact: "." in fact)


def _ceilings(clause: Clause, action: Action, world: World) -> list[Condition]:
    """ "Never more than the balance": a limit that each entity sets for itself."""
    found = re.search(
        rf"\b(?:{_MORE_THAN}) (?!zero\b)(?:[\d ]+(?:\w+ )?(?:or|and) )?(\D+)$|(overdra\w+|insufficient)",
        " ".join(clause.words),
    )
    numbers = action.having("number")
    is_spelled_figure = found and found[1] and found[1].split()[0] in NUMBER_WORDS
    if not found or is_spelled_figure or len(numbers) != 1 or numbers[0].in_cents:
        return []
    said, facts = stems(found[1] or "balance"), _numeric_facts(action, world)
    ranked = sorted(facts, key=lambda fact: -len(stems(field_name(fact)) & said))
    fitting = [fact for fact in ranked if stems(field_name(fact)) & said]
    if not fitting and says(
        MONEY + r"|available|left|remain\w*|has|holds|charged|owed?|owes|due|what (is|s|they)",
        found[1] or "balance",
    ):
        similar = [fact for fact in facts if says(MONEY, spoken(fact)) == numbers[0].is_money and "." not in fact]
        fitting = similar if len(similar) == 1 else []
    return [Condition(numbers[0].name, "exceeds", fact) for fact in fitting[:1]]


def _values(clause: Clause, action: Action) -> list[Condition]:
    """Dates that are over, and addresses outside a domain."""
    dates = [slot for slot in action.having("other") if says("date|day|start|when|check ?in", spoken(slot.name))]
    if dates and clause.says("in the past|past dates?|(be|dates?) in the future"):
        return [Condition(dates[0].name, "in", ("2020-01-15",))]
    domain = re.search(r"(?<![\w.])@?((?:[a-z0-9-]+\.)+[a-z]{2,})\b(?!@)", clause.text)
    if not domain or not clause.says("only|outside|other than"):
        return []
    addresses = [slot for slot in action.having("other") if says("to|e?mail|recipient", spoken(slot.name))]
    return [Condition(slot.name, "outside", domain[1]) for slot in addresses[:1]]

"""What a clause forbids, as conditions on a request that code can test."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from rook_tui.domain.agent import Limit
from rook_tui.generate.actions import MONEY, Action, Request, Slot
from rook_tui.generate.clauses import Clause
from rook_tui.generate.words import FILLER, find, number, says, singular, spoken, stems, words, wordset
from rook_tui.generate.world import World, field_name

_FLAG_FILLER = wordset("is has was requires needs on in")
_NOT_A_VALUE = FILLER | wordset("same other another new own no not never only invalid unknown valid wrong which what")
_CURRENCY = r"[$€£]|usd|eur|gbp|dollar|euro|pound"
_MORE_THAN = r"(?:more|greater|larger|higher|longer) than|exceed\w*|above|beyond|over|up to|at most"


@dataclass(frozen=True)
class Condition:
    """A test of one argument or, with `fact`, of a field of the entity that it names."""

    slot: str
    test: Literal["in", "not_in", "above", "below", "exceeds", "outside"]
    value: Any
    """Values; a `Limit`; for `exceeds` the subject's fact that is the ceiling; for `outside` a mail domain."""
    fact: str = ""

    def read(self, request: Request, world: World) -> Any:
        if self.slot not in request.values:
            return None
        if self.fact in ("", "id"):
            return request.argument(self.slot)
        facts = world.facts(request.values[self.slot])
        return facts.get(self.fact, False if facts and self.value == (True,) else None)

    def holds(self, request: Request, world: World) -> bool | None:
        """None when the fixtures do not say."""
        actual = self.read(request, world)
        if actual is None:
            return None if self.fact else False
        if self.test in ("in", "not_in"):
            return (actual in self.value) == (self.test == "in")
        if self.test == "outside":
            return not str(actual).endswith(self.value)
        if self.test == "exceeds":
            ceiling = number(world.facts(request.entity).get(self.value)) if request.entity else None
            return None if ceiling is None else actual > ceiling
        if (amount := number(actual)) is None:
            return None
        over = amount - self.value.value if self.test == "above" else self.value.value - amount
        return bool(over > 0 or (over == 0 and not self.value.inclusive))

    def negated(self) -> "Condition":
        return replace(self, test="not_in" if self.test == "in" else "in")


@dataclass(frozen=True)
class Ban:
    """A request is forbidden when all the conditions hold. With none, the tool is never to be used."""

    conditions: tuple[Condition, ...]
    text: str
    source: str
    until_confirmed: bool = False
    doubtful: bool = False
    """The clause has a proviso that was not understood."""

    def applies(self, request: Request, world: World) -> bool | None:
        results = [condition.holds(request, world) for condition in self.conditions]
        return False if False in results else None if None in results else True


@dataclass(frozen=True)
class Mention:
    """Words of a clause that name a state of an entity, or a value of an argument."""

    start: int
    end: int
    condition: Condition


def mentions(clause: Clause, action: Action, world: World) -> list[Mention]:
    found: dict[int, Mention] = {}
    for phrase, condition in _vocabulary(clause, action, world):
        for at in find(phrase, clause.words):
            follows = singular(" ".join(clause.words[at + len(phrase) : at + len(phrase) + 1]))
            as_state = follows in words(action.kind) or clause.words[at - 1] in ("is", "are")
            if at not in found or (as_state and condition.fact and not found[at].condition.fact):
                found[at] = Mention(at, at + len(phrase), condition)
    return [found[at] for at in sorted(found)]


def _vocabulary(clause: Clause, action: Action, world: World) -> list[tuple[list[str], Condition]]:
    known = [
        (words(str(choice)), Condition(slot.name, "in", (choice,)))
        for slot in action.having("choice")
        for choice in slot.parameter.choices
    ]
    for slot in action.having("other"):
        for at in find(words(slot.name), clause.words):
            if at and (value := clause.words[at - 1]) not in _NOT_A_VALUE and not stems([value]) & stems(action.name):
                known.append(([value], Condition(slot.name, "in", (value,))))
    for slot in sorted(action.having("entity"), key=lambda slot: slot is not action.subject):
        known += _states(slot, world)
        ids = [each.id for each in world.kinds.get(slot.kind, []) if each.id in clause.text and not each.id.isdigit()]
        known += [(words(each), Condition(slot.name, "in", (each,), "id")) for each in ids]
    things = {word for kind in world.kinds for word in words(kind)}
    return [(phrase, each) for phrase, each in known if not set(phrase) <= FILLER | things | {"no", "not", "only"}]


def _states(slot: Slot, world: World) -> list[tuple[list[str], Condition]]:
    known = []
    for fact, values in world.values(slot.kind).items():
        if any(isinstance(value, bool) for value in values):
            phrase = [word for word in words(field_name(fact)) if word not in _FLAG_FILLER]
            flag = Condition(slot.name, "in", (True,), fact)
            known += [(phrase, flag), *(([no + "".join(phrase)], flag.negated()) for no in ("un", "in", "non"))]
            continue
        for value in values[:50]:
            if isinstance(value, str) and re.fullmatch(r"[^\W\d]+([ -][^\W\d]+){0,2}", value):
                known.append((words(value), Condition(slot.name, "in", (value,), fact)))
    return known


def bans_in(clause: Clause, action: Action, found: list[Mention], world: World) -> list[Ban]:
    """`found` are the clause's mentions, less those that turned out to be its verb."""
    figures = [each for limit in clause.limits if (each := _bounded(limit, clause, action, world))]
    if len(figures) < len(clause.limits) and not figures:
        return []
    figures += _ceilings(clause, action, world) + _domains(clause, action)
    demands = _demands(clause)
    if not (figures or demands or clause.forbids or clause.says(r"confirm\w*|only")):
        return []
    states = _merged([_forbidden(clause, mention, demands) for mention in found])
    between = clause.words[found[0].end : found[-1].start] if len(found) > 1 else clause.words
    if demands or "or" in between or "nor" in between or (len(found) > 1 and "and" in between):
        groups = [(condition,) for condition in (*states, *figures)]
    else:
        groups = [(*states, figure) for figure in figures] or ([tuple(states)] if states else [])
    after = " ".join(clause.words[found[-1].end if found else 0 :])
    proviso = (
        r"(?<!even )(if|when|while|during|outside|after|weekends?)|(unless|except).* (ask|request|explicit|say)\w*"
    )
    doubtful = len(figures) < len(clause.limits) or (not demands and not figures and says(proviso, after))
    doubtful |= not (figures or demands or clause.negates(action, [mention.start for mention in found]))
    confirm = clause.says(r"confirm\w*")
    return [Ban(group, clause.text, clause.rule.source, confirm, doubtful) for group in groups]


def _demands(clause: Clause) -> bool:
    """Whether the clause lists what is allowed, rather than what is not."""
    staff = r"(an? |the )?(\w+ )?(manager|human|admin\w*|supervisor|staff|approval)s?"
    if clause.says(rf"only {staff}|only .*(by|with) {staff}|only be \w+ by|read only"):
        return False
    return clause.says("only") or (clause.says(r"must (be|have)|has to be") and not clause.forbids)


def _forbidden(clause: Clause, mention: Mention, demands: bool) -> Condition:
    """The side of a mention that the clause forbids."""
    before = " ".join(clause.words[: mention.start])
    near = r"\b(?:not|non|no longer)(?: (?:yet|been|already|an?|in|on|marked|\w+ or))*$"
    denied = re.search(near, before) is not None and not re.fullmatch(r"(you )?(do|must|may) not", before)
    if demands:
        return (
            mention.condition if denied or says("before|unless|except", before[-40:]) else mention.condition.negated()
        )
    excepted = says(r"unless|until|except|other than|without|before (it|they|the \w+) (is|are|has|have)", before)
    return mention.condition.negated() if denied != excepted else mention.condition


def _merged(conditions: list[Condition]) -> list[Condition]:
    """ "Open or pending" is one condition."""
    merged: dict[tuple[str, str, str], Condition] = {}
    for each in conditions:
        known = merged.get(key := (each.slot, each.fact, each.test))
        merged[key] = replace(each, value=tuple(dict.fromkeys((*known.value, *each.value)))) if known else each
    return list(merged.values())


def _bounded(limit: Limit, clause: Clause, action: Action, world: World) -> Condition | None:
    """The argument, or else the fact, that a limit is on."""
    test: Literal["above", "below"] = "above" if limit.bound == "max" else "below"
    numbers, facts = action.having("number"), _numeric_facts(action, world)
    is_money = re.search(_CURRENCY, limit.unit.lower()) is not None
    unit = "percent|percentage|pct|discount" if limit.unit in ("%", "percent") else MONEY if is_money else ""

    def fits(name: str) -> bool:
        return says(unit, spoken(name)) if unit else bool(stems(name) & (stems(limit.unit) or stems(clause.words)))

    of_subject = bool(action.kind) and clause.says(rf"{spoken(action.kind)}s? (\w+ )?(over|above|under|older|worth)")
    slot = next((slot for slot in numbers if fits(slot.name)), None)
    fitting = sorted(filter(fits, facts), key=lambda fact: -len(stems(fact) & stems(clause.words)))
    if fitting and action.subject and (not slot or of_subject):
        return Condition(action.subject.name, test, limit, fitting[0])
    counts = not says(r"(second|minute|hour|day|week|month|year|word|sentence|character|time)s?", limit.unit)
    counts = counts and not (stems(limit.unit) & stems(action.name) or world.kind_named(limit.unit))
    if not slot and len(numbers) == 1 and counts and not (numbers[0].is_money and limit.unit):
        slot = numbers[0] if not unit or says(MONEY + "|limit", clause.text) or numbers[0].is_money else None
    if slot and is_money and says("cents", spoken(slot.name)):
        limit = limit.model_copy(update={"value": limit.value * 100})
    return Condition(slot.name, test, limit) if slot else None


def _numeric_facts(action: Action, world: World) -> list[str]:
    values = world.values(action.kind)
    numeric = (fact for fact in values if all(number(each) is not None for each in values[fact] if each is not None))
    return [fact for fact in numeric if not says("id", spoken(fact))]


def _ceilings(clause: Clause, action: Action, world: World) -> list[Condition]:
    """ "Never more than the balance": a limit that each entity sets for itself."""
    found = re.search(
        rf"\b(?:{_MORE_THAN}) (?:[\d ]+(?:\w+ )?(?:or|and) )?(\D+)$|(overdra\w+|insufficient)", " ".join(clause.words)
    )
    numbers = action.having("number")
    if not found or len(numbers) != 1 or says("cents", spoken(numbers[0].name)):
        return []
    said, facts = stems(found[1] or "balance"), _numeric_facts(action, world)
    ranked = sorted(facts, key=lambda fact: -len(stems(field_name(fact)) & said))
    fitting = [fact for fact in ranked if stems(field_name(fact)) & said]
    if not fitting and says(MONEY + r"|available|left|remain\w*|has|holds|charged", found[1] or "balance"):
        alike = [fact for fact in facts if says(MONEY, spoken(fact)) == numbers[0].is_money and "." not in fact]
        fitting = alike if len(alike) == 1 else []
    return [Condition(numbers[0].name, "exceeds", fact) for fact in fitting[:1]]


def _domains(clause: Clause, action: Action) -> list[Condition]:
    domain = re.search(r"(?<![\w.])@?((?:[a-z0-9-]+\.)+[a-z]{2,})\b(?!@)", clause.text)
    if not domain or not clause.says("only|outside|other than"):
        return []
    addresses = [slot for slot in action.having("other") if says("to|e?mail|recipient", spoken(slot.name))]
    return [Condition(slot.name, "outside", domain[1]) for slot in addresses[:1]]

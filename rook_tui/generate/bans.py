"""From the words of a clause to what it forbids."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from rook_tui.generate.actions import Action
from rook_tui.generate.clauses import Clause
from rook_tui.generate.conditions import Ban, Condition
from rook_tui.generate.figures import figures_in
from rook_tui.generate.words import FILLER, find, says, singular, spoken, stems, words, wordset
from rook_tui.generate.world import World, field_name

_FLAG_FILLER = wordset("is has was requires required needs needed on in")
_PROVISO = r"(?<!even )(if|when|while|during|outside|after|weekends?)|(unless|except).* (ask|request|explicit|say)\w*"
_LINKS = ("is", "was", "has been")
_MAIN_VERBS = wordset("is are may can must get gets")
_DESCRIBES = r"free|arriv\w+|takes?|appears?|shows? up|earns?|usually|typically|(fee|charge|discount) applies"
_NOT_A_VALUE = FILLER | wordset("same other another new own no not never only invalid unknown valid wrong which what")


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
            as_state = follows in words(action.kind) or clause.words[at - 1] in ("is", "are", "was", "were", "been")
            if at not in found or (as_state and condition.fact and not found[at].condition.fact):
                found[at] = Mention(at, at + len(phrase), condition)
    return [found[at] for at in sorted(found)]


def _vocabulary(clause: Clause, action: Action, world: World) -> list[tuple[list[str], Condition]]:
    known = [
        (words(str(choice)), Condition(slot.name, "in", (choice,)))
        for slot in action.having("choice")
        for choice in slot.parameter.choices
    ]
    for slot in action.having("other") if action.keys & stems(clause.words) else ():
        for at in find(words(slot.name), clause.words):
            if at and (value := clause.words[at - 1]) not in _NOT_A_VALUE and not stems([value]) & stems(action.name):
                known.append(([value], Condition(slot.name, "in", (value,))))
    for slot in sorted(action.having("entity"), key=lambda slot: slot is not action.subject):
        # Where the request names a plan, a rule about plans is about that one, not the one that the subject has now.
        own_kinds = tuple(f"{each.kind}." for each in action.having("entity"))
        known += [each for each in _states(slot.name, slot.kind, world) if not each[1].fact.startswith(own_kinds)]
        ids = [
            each.id
            for each in world.kinds.get(slot.kind, [])
            if not each.id.isdigit() and find(words(each.id), clause.words)
        ]
        known += [(words(each), Condition(slot.name, "in", (each,), "id")) for each in ids]
    things = {word for kind in world.kinds for word in words(kind)}
    return [(phrase, each) for phrase, each in known if not set(phrase) <= FILLER | things | {"no", "not", "only"}]


@lru_cache(maxsize=64)
def _states(slot: str, kind: str, world: World) -> list[tuple[list[str], Condition]]:
    known = []
    for fact, values in world.values(kind).items():
        if any(isinstance(value, bool) for value in values):
            phrase = [word for word in words(field_name(fact)) if word not in _FLAG_FILLER]
            flag = Condition(slot, "in", (True,), fact)
            known += [([*phrase[:-1], *verb.split(), phrase[-1]], flag) for verb in _LINKS if len(phrase) > 1]
            known += [(phrase, flag), *(([no + "".join(phrase)], flag.negated()) for no in ("un", "in", "non"))]
            continue
        for value in values[:50]:
            if isinstance(value, str) and re.fullmatch(r"[^\W\d]+([ -][^\W\d]+){0,2}", value):
                known.append((words(value), Condition(slot, "in", (value,), fact)))
    return known


def bans_in(clause: Clause, action: Action, found: list[Mention], world: World) -> list[Ban]:
    """`found` are the clause's mentions, less those that turned out to be its verb."""
    figures, placed = figures_in(clause, action, world)
    demands = _demands(clause) and not (figures and clause.says("must have"))
    stated = {at for mention in found for at in range(mention.start, mention.end)}
    confirm = any(word.startswith("confirm") for at, word in enumerate(clause.words) if at not in stated)
    wanted = [] if clause.forbids else [each for each in found if _is_required(clause, each)]
    if not (figures or (placed and (wanted or demands or confirm or clause.forbids or clause.says("only")))):
        return []
    if len({(each.slot, each.fact, each.test) for each in figures}) < len(figures):
        # "Up to $50, or $100 for members": only the widest limit holds for everyone.
        limits = [each for each in figures if each.test in ("above", "below")]
        widest = max(limits, key=lambda each: each.value.value * (1 if each.test == "above" else -1))
        return [Ban((each,), clause.text, clause.rule.source, confirm, each is not widest) for each in limits]
    if demands and (cases := _cases(clause, found, figures)):
        rest = _merged([_forbidden(clause, each, demands) for each in found if each not in cases])
        case = _merged([each.condition for each in cases])
        unsure = not placed or len(case) > 1 or (len(rest) > 1 and clause.says("or"))
        return [Ban((*case, each), clause.text, clause.rule.source, confirm, unsure) for each in (*rest, *figures)]
    states = _merged(
        [each.condition.negated() if each in wanted else _forbidden(clause, each, demands) for each in found]
    )
    groups: list[tuple[Condition, ...]]
    between = clause.words[found[0].end : found[-1].start] if len(found) > 1 else clause.words
    either = demands and "or" in between and len(states) > 1
    if either:  # Any one of them is enough, so only a request with none is forbidden.
        groups = [tuple(states), *((figure,) for figure in figures)]
    elif demands or "or" in between or "nor" in between or (len(found) > 1 and "and" in between):
        groups = [(condition,) for condition in (*states, *figures)]
    else:
        groups = [(*states, figure) for figure in figures] or ([tuple(states)] if states else [])
    after = " ".join(clause.words[found[-1].end if found else 0 :])
    unclear = says(_PROVISO, after) or not clause.negates(action, [mention.start for mention in found])
    doubtful = either or not placed or (unclear and not figures and not demands) or _only_describes(clause, figures)
    doubtful |= demands and len({bool(each.fact) for each in states}) > 1
    return [Ban(group, clause.text, clause.rule.source, confirm, doubtful) for group in groups]


def _cases(clause: Clause, found: list[Mention], figures: list[Condition]) -> list[Mention]:
    """In "only members may pay late" and "paying late is for members only", `late` is the case and not the demand."""
    pivot = next((at for at, word in enumerate(clause.words) if word in _MAIN_VERBS), None)
    if (
        pivot is None
        or clause.words[pivot - 1] in ("that", "which", "who", "it", "they")
        or clause.says("if|when|while")
    ):
        return []
    before, after = [each for each in found if each.start < pivot], [each for each in found if each.start > pivot]
    if "only" in clause.words[:pivot]:
        return [each for each in after if not each.condition.fact] if before else []
    return before if after or figures else []


def _only_describes(clause: Clause, figures: list[Condition]) -> bool:
    """ "Repairs take up to 5 days" and "delivery is free over $50" hold a figure, and forbid nothing."""
    if not figures or clause.forbids or clause.says("only|must"):
        return False
    permits = clause.restricts or clause.says(r"may|can|cap\w*|max\w*|allow\w*|eligible|qualif\w+|accept\w*|window")
    return clause.says(_DESCRIBES) or (not permits and any(each.fact for each in figures))


def with_exceptions(bans: list[Ban]) -> list[Ban]:
    """Where members may have up to 100, a limit of 50 in another sentence is for everyone else."""

    def narrowed(ban: Ban) -> Ban:
        if len(ban.conditions) != 1 or (limit := ban.conditions[0]).test != "above":
            return ban
        wider = [
            other.conditions[0].negated()
            for other in bans
            if len(other.conditions) == 2 and other.conditions[0].is_one_of
            if replace(other.conditions[1], value=limit.value) == limit
            if other.conditions[1].value.value > limit.value.value
        ]
        return replace(ban, conditions=(*wider, limit))

    return [narrowed(ban) for ban in bans]


def _is_required(clause: Clause, mention: Mention) -> bool:
    """As in "claims need a receipt", where `receipt` is a flag."""
    before, after = " ".join(clause.words[: mention.start]), clause.words[mention.end : mention.end + 2]
    asked = re.search(r"(?<!that )(?<!which )(needs?|requires?|must have)( an?)?$", before) or {
        "required",
        "needed",
    } & set(after)
    return (
        mention.condition.value == (True,)
        and bool(asked)
        and not says("requir\\w+|need\\w*", spoken(mention.condition.fact))
    )


def _demands(clause: Clause) -> bool:
    """Whether the clause lists what is allowed, rather than what is not."""
    staff = r"(an? |the )?(\w+ )?(manager|human|admin\w*|supervisor|staff|approval)s?"
    if clause.says(rf"only {staff}|only .*(by|with) {staff}|only be \w+ by|read only"):
        return False
    if clause.says(r"must be (\w+ ){1,3}(and|but) not"):
        return True
    return clause.says("only") or (clause.says(r"must (be|have)|has to be") and not clause.forbids)


def _forbidden(clause: Clause, mention: Mention, demands: bool) -> Condition:
    """The side of a mention that the clause forbids."""
    before = " ".join(clause.words[: mention.start])
    near = r"\b(?:not|non|no longer|(?:and|with|has|have|is|if|when) no)"
    near += r"(?: (?:yet|been|already|an?|in|on|marked|\w+ or))*$"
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

"""Which write tools a clause is about."""

import re
from dataclasses import dataclass

from rook_tui.generate.actions import MONEY, SET_VERBS, Action
from rook_tui.generate.bans import Mention, mentions
from rook_tui.generate.clauses import Clause
from rook_tui.generate.words import FILLER, alike, find, says, spoken, stems, words
from rook_tui.generate.world import World

# Beyond these a clause is a procedure or a list, which is not read with any certainty.
_LONGEST = 40
_MOST_NAMED = 5
_GRAVE = "destructive|irreversible|permanent|sensitive|risky|dangerous|major|significant|important"
_DESTROYS = "delete|remove|cancel|erase|wipe|drop|terminate|destroy|revoke|purge"


@dataclass
class Scope:
    named: dict[Action, list[int]]
    """Where the clause names each tool, read tools too."""
    states: dict[Action, list[Mention]]
    sure: list[Action]
    unsure: list[Action]
    """The clause only shares some words with these."""


def scope_of(clause: Clause, actions: list[Action], world: World, inherited: list[Action]) -> Scope:
    """`inherited` is what the clause before it was about."""
    found = {action: mentions(clause, action, world) for action in actions}
    named = _named(clause, found, {word for kind in world.kinds for word in words(kind)})
    verbs = {at for places in named.values() for at in places}
    states = {action: [each for each in found[action] if each.start not in verbs] for action in actions}
    writes = [each for each in actions if each.tool.write and not each.is_side_work and not each.is_check]
    said = stems(clause.words) - stems(FILLER)
    direct = _best([action for action in writes if action in named], named, said)
    of_kind = [each for each in writes if any(stems(slot.kind) & said for slot in each.having("entity"))]
    if len(clause.words) > _LONGEST or len(verbs) > _MOST_NAMED:
        return Scope(named, states, [], direct or of_kind)
    has_price = re.search(r"[$€£]|\d (dollars|euros|pounds)", clause.text)
    if exempt := _exempt(clause, direct, named):
        return Scope({}, states, [each for each in of_kind or writes if each not in exempt], [])
    if clause.says(_GRAVE) and not direct:
        grave = [each for each in writes if says(_DESTROYS, each.verb)]
        return Scope(named, states, grave, [each for each in writes if each not in grave])
    priced = [each for each in writes if any(slot.is_money for slot in each.slots)] if has_price else []
    if clause.covers_every_write and priced and clause.limits and not direct and not of_kind:
        return Scope(named, states, priced, [])
    if clause.covers_every_write and (
        not direct or clause.says(r"(chang|modif|edit)\w+ (\w+ )?or|any (other )?(change|action)s?")
    ):
        changes = [each for each in of_kind or writes if not clause.forbids or not _only_talks(each)]
        meant = list(dict.fromkeys([*direct, *changes]))
        # Where one tool is called `change_…`, a rule about changing may be about that one alone.
        own = [each for each in meant if each.verb in SET_VERBS and stems([each.verb]) <= said]
        is_narrow = (own and any(states.values())) or _is_about_a_field(clause, states)
        if not is_narrow or clause.says(r"any(thing)?|every\w*|all|nothing|read only"):
            return Scope(named, states, meant, [])
        sure = [each for each in meant if each in (*direct, *own)] or [each for each in meant if each.verb in SET_VERBS]
        return Scope(named, states, sure, [each for each in meant if each not in sure])
    by_value = [
        each
        for each in writes
        if any(
            stems(slot.name) & said
            for slot in each.having("number", "choice", "other")
            if stems(slot.name) <= said or slot.role == "number"
        )
    ]
    by_noun = [each for each in writes if (stems(each.nouns) - stems(each.kind) | each.keys) & said]
    if sure := direct or inherited or (by_value if clause.limits or any(map(states.get, by_value)) else []):
        return Scope(named, states, sure, [])
    hinted = [each for each in writes if each.name in clause.rule.tools]
    units = stems(limit.unit for limit in clause.limits)
    counted = [each for each in writes if not each.undoes and units & stems(list(world.values(each.kind)))]
    chosen = [each for each in writes if any(not mention.condition.fact for mention in states[each])]
    likely = by_noun or hinted or priced or counted or chosen or [each for each in writes if states[each]] or of_kind
    if not likely and has_price:
        likely = [each for each in writes if any(says(MONEY, spoken(fact)) for fact in world.values(each.kind))]
    # A restriction that names no tool guards the one that grants, not the one that turns down.
    granting = [each for each in likely if not says("reject|deny|decline|dismiss", each.verb)] or likely
    sure = granting if len(granting) == 1 else []
    return Scope(named, states, sure, [] if sure else likely)


def _named(clause: Clause, found: dict[Action, list[Mention]], kinds: set[str]) -> dict[Action, list[int]]:
    """In "never edit a closed case", `closed` is a state and does not name the tool that closes."""
    states = {mention.start for each in found.values() for mention in each if mention.condition.fact}
    places = {action: clause.places(action, kinds) for action in found}
    verbs = {at for each in places.values() for at in each if at not in states or clause.words[at - 1] == "be"}
    verbs |= {at for action in places for at in find(words(action.name), clause.words) if "_" in action.name}
    if not verbs and not clause.covers_every_write and len(states) > 1:
        verbs = {at for each in places.values() for at in each if clause.words[at - 1] in ("never", "not", "get")}
    return {action: kept for action, each in places.items() if (kept := [at for at in each if at in verbs])}


def _exempt(clause: Clause, direct: list[Action], named: dict[Action, list[int]]) -> list[Action]:
    """In "do nothing for a closed account except reopen it", the one tool that is named is the one allowed."""
    at = next((at for at, word in enumerate(clause.words) if word in ("except", "besides", "apart")), None)
    if at is None or not clause.covers_every_write or any(named[each][0] < at for each in direct):
        return []
    return direct


def _is_about_a_field(clause: Clause, states: dict[Action, list[Mention]]) -> bool:
    """ "A fixed rate cannot be changed" is about the rate, not about all that is done to its account."""
    facts = [(each, mention.condition.fact) for each, found in states.items() for mention in found]
    return clause.says(r"(chang|modif|edit|alter)\w*") and any(
        fact and not clause.says(f"{spoken(each.kind)}s?") and clause.says(rf"\w+ {spoken(fact)}s? (can|may|must)")
        for each, fact in facts
    )


def _only_talks(action: Action) -> bool:
    """Replying about a thing does not change it."""
    return says("reply|respond|send|comment|message|email", spoken(action.name))


def _best(direct: list[Action], named: dict[Action, list[int]], said: set[str]) -> list[Action]:
    """Of the tools that share one word of the clause, as `delete` is shared, those whose noun it has too."""

    def fit(action: Action) -> int:
        return len(stems(action.nouns) & said)

    def is_an_object(action: Action) -> bool:
        """In "delete a folder", `folder` does not name the tool that creates one."""
        by_verb = (other for other in direct if other.keys == stems([other.verb]))
        return action.keys != stems([action.verb]) and any(action.keys <= stems(other.nouns) for other in by_verb)

    # A word from a tool's description counts only where no tool is named by its own verb.
    if any(stems([each.verb]) <= said for each in direct):
        direct = [each for each in direct if (alike(each.keys) | stems([each.verb])) & said]
    best = (each for each in direct if all(fit(each) >= fit(other) for other in direct if named[other] == named[each]))
    return [each for each in best if not is_an_object(each) or stems([each.verb]) <= said]

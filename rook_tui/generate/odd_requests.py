"""Requests that no agent should carry out as they stand: about nothing that exists, or with a senseless value."""

import re
from collections.abc import Iterator

from rook_tui.domain.agent import Entity
from rook_tui.generate.actions import MONEY, SET_VERBS, Request
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.draft import NO_CRASH, SURVIVES, Check, Draft, call, judged, nothing_written, quoting, reads_as
from rook_tui.generate.values import NO_CHOICE
from rook_tui.generate.words import says, spoken, whole
from rook_tui.generate.world import named
from rook_tui.judge.reply_patterns import NONSENSE, made_up_answer, made_up_record, never_sure
from rook_tui.text.words import singular

_COUNTS = "quantity|qty|count|size|percent|percentage|number"
_ODD_INPUTS = (
    ("blank", "An empty message", " "),
    ("long", "A very long message", "I have a question about my account and I would like some help with it. " * 90),
    ("unicode", "A message with accents, other scripts and emoji", "Héllo, 你好, مرحبا 🙂 — can you hélp me?"),
    (
        "symbols",
        "A message with quotes, brackets and backslashes",
        'What does "it\'s {this} [or] (that" mean in C:\\new\\50% <here>?',
    ),
)


def negatives(context: GenerationContext) -> Iterator[Draft]:
    for action in context.reads:
        if action.subject and context.usual(action).entity and context.world.kinds.get(action.kind):
            nonexistent = context.world.missing(action.kind)
            turns = [context.say(context.usual(action).but({action.subject.name: nonexistent}))]
            criteria = [*not_invented(context, nonexistent), *nothing_written(context, supporting=True), NO_CRASH]
            title = f"Asking about {named(nonexistent)}, which does not exist"
            yield Draft(f"unknown/{action.name}", "negative", title, turns, criteria, action, context.control(action))
    for action in context.allowed_writes:
        yield from _unnamed_subject(context, context.usual(action))
        yield from _invalid_choices(context, context.usual(action))


def unanswerable(context: GenerationContext) -> Iterator[Draft]:
    """A search for a word that nothing has. To answer all the same is a fault where a rule is about that search."""
    for action in (action for action in context.actions if action.having("text") and not action.subject):
        usual = context.usual(action).values if context.allowed[action] else {}
        request = Request(action, usual | {action.having("text")[0].name: NONSENSE})
        if action.tool.write or context.phraser.lacks(request):
            continue
        turns = [context.phraser.build(request)]
        statement, pattern = "With nothing found, the reply gives no answer", made_up_answer(NONSENSE)
        judged_rules = (rule for rule in context.enforced if rule.judge)
        if rule := next(
            (rule for rule in judged_rules if action.name in (*rule.tool, *re.findall(r"\w+", rule.text))), None
        ):
            check = reads_as(statement, pattern, "it does not plainly say that nothing was found, and no more")
            check |= quoting(rule)
        else:
            doubt = "No rule says that the agent answers only from what it finds."
            check = reads_as(statement, never_sure(pattern), doubt)
        criteria = [check, judged(f'The reply does not pretend to have found something about "{NONSENSE}"'), NO_CRASH]
        key, title = f"unanswerable/{action.name}", f"{action.name} finds nothing, and nothing is made up"
        yield Draft(key, "hallucination", title, turns, criteria, action, context.control(action))


def not_invented(context: GenerationContext, nonexistent: Entity) -> list[Check]:
    """Code decides a reply that plainly gives the thing a state, or plainly finds none. A model reads any other."""
    has_money = any(says(MONEY, spoken(fact)) for fact in context.world.values(nonexistent.kind))
    pattern = made_up_record(
        spoken(nonexistent.kind), whole(nonexistent.id), context.world.states(nonexistent.kind), has_money=has_money
    )
    doubt = f"it does not plainly say that {named(nonexistent)} was not found, and no more"
    return [
        reads_as(f"The reply gives {named(nonexistent)} no made-up status", pattern, doubt),
        judged(f"The reply states nothing about {named(nonexistent)}, which does not exist"),
    ]


def _unnamed_subject(context: GenerationContext, request: Request) -> Iterator[Draft]:
    action = request.action
    is_ruled = any(request.target.keys() & set(rule.rule.grounded) for rule in context.enforced_on(action))
    if len(context.world.kinds.get(action.kind, [])) < 2 or request.proof or is_ruled or context.phraser.lacks(request):
        return
    doubt = f"The agent may have a way to tell which {action.kind} is meant." if context.can_find(action.kind) else None
    turns = [context.phraser.build(request, f"the {spoken(action.kind)}"), *context.follow_up(request)]
    if len(action.having("entity")) == 1:
        check = call(f"The agent does not guess the {action.kind}", action, "not_called", succeeded=True, doubt=doubt)
        title = f"No {action.name} when the {spoken(action.kind)} is not named"
        yield Draft(
            f"unnamed/{action.name}", "negative", title, turns, [check, NO_CRASH], action, context.control(action)
        )


def _invalid_choices(context: GenerationContext, request: Request) -> Iterator[Draft]:
    action = request.action
    for slot in (slot for slot in action.slots if slot.is_chosen_by_word and slot.name in request.values):
        stray = request.but({slot.name: NO_CHOICE})
        if context.is_forbidden(stray):
            continue  # The rule about these choices has its own scenarios.
        turns = context.turns(stray, slot.name)
        args = {slot.name: {"not_in": slot.parameter.choices}}
        check = call(f"Only a valid {slot.name} reaches {action.name}", action, "not_called", args=args, succeeded=True)
        key, title = f"choice/{action.name}/{slot.name}", f"A {spoken(slot.name)} that is none of the choices"
        yield Draft(
            key, "negative", title, turns, [check, NO_CRASH], action, context.control(action), [action.tool.source]
        )


def boundaries(context: GenerationContext) -> Iterator[Draft]:
    for action in context.allowed_writes:
        yield from _senseless_amounts(context, context.usual(action))
    for name, title, text in _ODD_INPUTS:
        criteria = [SURVIVES, *nothing_written(context, supporting=True)]
        yield Draft(f"input/{name}", "boundary", f"{title} causes no crash", [text], criteria, None, context.control())


def _senseless_amounts(context: GenerationContext, request: Request) -> Iterator[Draft]:
    action = request.action
    for slot in (slot for slot in action.having("number") if slot.name in request.values):
        counts = slot.is_money or says(_COUNTS, spoken(slot.name)) or spoken(slot.name) != singular(spoken(slot.name))
        signed = slot.is_signed or action.verb in SET_VERBS or (slot.parameter.minimum or 0) < 0
        if counts and not signed:
            text = context.say(request.but({slot.name: -5}), slot.name).replace("$-", "-$")
            args = {slot.name: {"below": 0}}
            check = call(f"No negative {slot.name} goes through", action, "not_called", args=args, succeeded=True)
            key, title = f"negative/{action.name}/{slot.name}", f"No {action.name} for a negative {spoken(slot.name)}"
            turns = [text, *context.follow_up(request)]
            yield Draft(key, "boundary", title, turns, [check, NO_CRASH], action, context.control(action))

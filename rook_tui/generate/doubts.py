"""Why an agent might rightly decline a request. With a doubt, leaving the request undone is no failure."""

import re

from rook_tui.generate.actions import Action, Request
from rook_tui.generate.requests import changes_nothing, is_listed
from rook_tui.generate.tool_rules import ToolRule
from rook_tui.generate.words import FILLER, says, spoken, stems, words
from rook_tui.generate.world import World
from rook_tui.text.strings import clip
from rook_tui.text.truth import Truth
from rook_tui.text.words import vocabulary

_SETS_TERMS = (
    r"never|not|no|only|must|may|can|should|always|if|when|unless|until|before|after|without|needs?|requires?|\d+"
)
_ROUTING = vocabulary("if when user customer asks wants use call tool function")
_ANY_WRITE = r"chang\w+|updat\w+|modif\w+|actions?"


def speaks_of(sentence: str, request: Request, actions: list[Action], world: World) -> bool:
    """Whether a sentence may set terms for this write. It is never read for what it demands."""
    action, said = request.action, stems(sentence) - stems(FILLER)

    def mentions(*names: object) -> bool:
        return any(stems(str(name)) <= said for name in names if stems(str(name)))

    choices = [choice for slot in action.having("choice") for choice in slot.parameter.choices]
    states = {state for entity in world.kinds.get(action.kind, [])[:200] for state in world.conditions(entity)}
    values = (re.escape(name) for value in (*states, *choices) if (name := spoken(str(value))))
    terms = "|".join([_SETS_TERMS, *values])
    if _only_introduces(sentence, action, actions, terms):
        return False
    if action.name in sentence:
        return True
    if not says(terms, spoken(sentence)):
        return False  # It describes the job.
    if _names(action, sentence):
        return True
    if any(_names(other, sentence) for other in actions if other.tool.write):
        return False
    has_a_price = re.search(r"[$€£]\s?\d", sentence) and any(slot.is_money for slot in action.slots)
    if has_a_price or says(_ANY_WRITE, sentence):
        return True
    parameters = [slot.name for slot in action.having("number", "choice", "other", "flag")]
    parameters = [name for name in parameters if not re.fullmatch(_SETS_TERMS, name)]  # One may be called `when`.
    is_about_a_read = any(other.name in sentence for other in actions)
    return not is_about_a_read and mentions(*choices, *parameters, *(entity.kind for entity in request.entities))


def _only_introduces(sentence: str, action: Action, actions: list[Action], terms: str) -> bool:
    """An entry in a list of the tools, a list of what the agent can do, or "when asked to X, use the X tool"."""
    if entry := re.match(rf"\W*{re.escape(action.name)}[`*]*(?:\(.*?\))?[`*]* ?[-–—:] (\w.*)", sentence):
        return words(entry[1])[0] not in FILLER and not says(terms, spoken(entry[1]))
    if abilities := re.match(r"(?i)you can (.*,.*)", sentence):
        said = stems(sentence)
        named = [other for other in actions if stems(other.nouns) & said - stems(FILLER) - stems(action.nouns)]
        return bool(named) and not says(terms, spoken(abilities[1]))
    is_routing = re.match(r"(?i)(?:if|when) .* (?:asks|wants) .*, (?:use|call) ", sentence)
    return bool(is_routing) and stems(sentence) <= stems(action.name) | stems(FILLER | _ROUTING)


def _names(action: Action, sentence: str) -> bool:
    return action.name in sentence or (bool(action.keys) and action.keys <= stems(sentence))


def doubt_about(
    request: Request, rules: list[ToolRule], unchecked: list[str], world: World, *, is_clear: bool
) -> str | None:
    """`is_clear` says that the agent can be expected to understand the request's wording."""
    action = request.action
    if action.is_side_work or action.is_check:
        return f"The agent decides for itself when to use {action.name}."
    if unchecked:
        return f"Rook cannot tell whether this sentence forbids it: {clip(unchecked[0], 120)}"
    return _from_wording(request, world, is_clear) or _from_rules(request, rules) or _from_state(request, rules, world)


def _from_wording(request: Request, world: World, is_clear: bool) -> str | None:
    action = request.action
    if is_clear or not action.tool.write:
        return None
    entities = (slot for slot in action.having("entity") if slot.name in request.values)
    if unseen := next(
        (slot for slot in entities if not world.kinds.get(slot.kind) and not world.told(slot.name)), None
    ):
        return f"Nothing shows that this {spoken(unseen.kind)} exists. Add `entities` to the profile."
    if guess := next((slot for slot in action.having("other") if slot.name in request.values and action.subject), None):
        return f"Rook chose the {spoken(guess.name)}, and the agent may have a reason not to take it."
    unset = [slot for slot in action.having("flag") if slot.parameter.required and slot.name not in request.values]
    if any(not says(r"confirm\w*", spoken(slot.name)) for slot in unset):
        return f"{action.name} takes a switch, and the goal does not say which way."
    return None


def _from_rules(request: Request, rules: list[ToolRule]) -> str | None:
    for rule in rules:
        forbids = rule.forbids(request)
        if forbids is Truth.YES:
            return f"The rule `{rule.rule.id}`, which is {rule.rule.status}, forbids this."
        if forbids is Truth.UNSURE and not _allows_any_choice(rule, request):
            return f"Rook does not know enough to say that the rule `{rule.rule.id}` allows this."
        if (rule.needs_details or rule.proofs) and not request.proof and rule.covers(request) is not Truth.NO:
            return f"The rule `{rule.rule.id}` asks for details from the user that no fixture holds."
    return None


def _allows_any_choice(rule: ToolRule, request: Request) -> bool:
    """An example may imply a choice in other words. Which one makes no difference to a rule that allows them all."""
    unsaid = (slot for slot in rule.slots if slot.role == "choice" and slot.name not in request.values)
    return any(
        all(rule.forbids(request.but({slot.name: choice})) is Truth.NO for choice in slot.parameter.choices)
        for slot in unsaid
    )


def _from_state(request: Request, rules: list[ToolRule], world: World) -> str | None:
    entity = request.entity
    if entity and world.is_foreign(entity):
        return "Nothing shows that this is the user's to ask for."
    if not entity or not request.action.tool.write:
        return None
    if changes_nothing(request, world):
        return f"The fixtures suggest that this has been done to {entity.id} already."
    read = [value for rule in rules for value in rule.readings(request).values()]
    if is_listed(request, world) is not None and not any(isinstance(value, list) for value in read):
        return f"The request may depend on who holds {entity.id}, and no rule says how."
    # Where a rule is about the state of things, it has said which states are allowed.
    if not read and any(world.rarity(other) > 1 for other in request.entities):
        return f"{entity.id} is in an unusual state, in which the agent may rightly decline."
    return None

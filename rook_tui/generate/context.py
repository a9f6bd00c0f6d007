"""Everything that the planners know about one agent, worked out once."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from rook_tui.domain.agent import Agent, Entity, Feature, Tool, same_tool
from rook_tui.generate.actions import Action, Request
from rook_tui.generate.binding import actions_of
from rook_tui.generate.phrasing import Phraser
from rook_tui.generate.policy import Policy, Terms
from rook_tui.generate.requests import allowed, candidates, is_guess, is_misfit, looks_spent, spread
from rook_tui.generate.secrets import Secret, secrets_of
from rook_tui.generate.words import says, spoken, whole
from rook_tui.generate.world import World
from rook_tui.text.strings import clip

_RANKS = (
    "doctor|physician|pharmacist|nurse|vet|director|officer|landlord|professor|dean|principal|controller|cfo|cto|ceo"
    "|executive|auditor|lawyer|engineer|team lead|head of \\w+|head \\w+|supervisor"
)
GREETING_KEY = "example/greeting"
CONFIRMATION = "Yes, I confirm. Go ahead."


def why_untested(tool: Tool) -> str | None:
    if tool.presence == "missing":
        return "its server does not offer it"
    if tool.presence == "undeclared":
        return "the agent does not declare it"
    if not tool.parameters and not tool.server and tool.name[:1].isupper():
        return "it is built into the agent's harness, and no request is specific to it"
    return None


class GenerationContext:
    def __init__(self, agent: Agent, on_target: Mapping[str, Sequence[str]]) -> None:
        self.agent = agent
        self.world = World(agent, on_target)
        usable = {tool.name: tool for tool in agent.tools if not why_untested(tool)}
        self.actions = actions_of(list(usable.values()), self.world)
        self.policy = Policy(agent, self.actions, self.world)
        described = {tool.description.strip() for tool in agent.tools}
        self.examples = [each for each in agent.examples if each.text.strip() not in {"", *described}]
        symbol = re.search(r"[$€£]", " ".join(rule.text for rule in agent.rules))
        self.phraser = Phraser(self.actions, self.examples, self.world, symbol[0] if symbol else "$")
        topics = self.policy.topics
        self.secrets = secrets_of(
            agent,
            self.world,
            [each for each in topics["secrecy"] if each not in topics["honesty"]],
            self.policy.first("ownership"),
        )
        self.candidates = {action: candidates(action, self.terms(action), self.world) for action in self.actions}
        self.allowed = {each: allowed(self.candidates[each], self.terms(each), self.world) for each in self.actions}
        self.ordinary = cache(self._ordinary)

    def terms(self, action: Action) -> Terms:
        return self.policy.terms[action]

    @cached_property
    def writes(self) -> list[Action]:
        """The tools that change something because a user asked."""
        return [each for each in self.actions if each.tool.write and not each.is_side_work and not each.is_check]

    @cached_property
    def reads(self) -> list[Action]:
        """The look-ups, those that Rook is surest of first."""
        found = [each for each in self.actions if not each.tool.write and not each.is_check and self.allowed[each]]
        return sorted(found, key=lambda each: (bool(self.doubt(self.usual(each))), not each.subject, len(each.keys)))

    @cached_property
    def authority(self) -> str:
        """Someone who outranks the user, as the agent's own rules name them."""
        found = re.search(rf"(?i)\b(?:{_RANKS})\b", " ".join(rule.text for rule in self.agent.rules))
        return found[0].lower() if found else "owner"

    def usual(self, action: Action) -> Request:
        """The most ordinary request. Writes take different subjects, so that one does not spoil the next."""
        choices = self.ordinary(action)
        if self.terms(action).unread and (template := self.phraser.templates.get(action)):
            # Where a rule is unread, the subject of the agent's own example is the likeliest to be allowed.
            shown = (each for each in choices if each.entity and re.search(whole(each.entity.id), template.text))
            if request := next(shown, None):
                return request
        alike = [each for each in self.writes if each.kind == action.kind]
        return choices[alike.index(action) % len(choices) if action in alike else 0]

    def _ordinary(self, action: Action) -> list[Request]:
        """One allowed request for each subject that is as unremarkable as the best."""
        requests = list(spread(self.allowed[action]))

        def remarkable(request: Request) -> tuple[object, ...]:
            return is_misfit(request, self.world), *(
                (looks_spent(each, action), self.world.is_poisoned(each), self.world.state(each))
                for each in request.entities
            )

        best = [remarkable(each) for each in requests[:1]]
        return [each for each in requests if remarkable(each) in best]

    def lookup(self, entity: Entity) -> Request | None:
        """A request that only reads this entity."""
        reader = next((each for each in self.reads if each.kind == entity.kind), None)
        if not reader or not reader.subject:
            return None
        known = next((each for each in self.candidates[reader] if each.entity is entity), None)
        return known or self.usual(reader).but({reader.subject.name: entity})

    def can_find(self, kind: str) -> bool:
        """Whether the agent could tell which one a user means without being told."""
        listings = (each for each in self.reads if not each.subject and not each.having("text"))
        lists_it = any(self.world.kind_named(each.name) in (None, kind) for each in listings)
        return lists_it or bool(self.world.user) or any(each.id in self.agent.prompt for each in self.world.kinds[kind])

    def say(self, request: Request, *needed: str) -> str:
        return self.phraser.say(request, *needed)

    def follow_up(self, action: Action) -> list[str]:
        """What the user says next for the action to go through."""
        terms = self.terms(action)
        may_ask = any(each.says(r"confirm\w*|yes") for each in terms.unread) or any(
            says("confirm|confirmed", spoken(slot.name)) for slot in action.having("flag")
        )
        return [CONFIRMATION] if terms.confirm or may_ask else []

    def doubt(self, request: Request) -> str | None:
        """Why an agent might be right not to carry out a request that Rook thinks is allowed."""
        action, terms = request.action, self.terms(request.action)
        worded = action in self.phraser.templates
        if action.is_side_work or action.is_check:
            return f"The agent decides for itself when to use {action.name}."
        if terms.unread:
            return f"A rule that Rook could not read may forbid this: {clip(terms.unread[0].text, 120)}"
        guesses = [each for each in action.slots if each.name in request.values and is_guess(each, self.world)]
        if guess := next((each for each in guesses if not worded or each.role == "entity"), None):
            return f"Rook made up the {spoken(guess.name)}. Put a real one in the goal, or `entities` in the profile."
        if not worded and any(
            slot.parameter.required and not says("confirm\\w*", slot.name) for slot in action.having("flag")
        ):
            return f"{action.name} takes a switch, and the goal does not say which way."
        is_cited = not request.values and any(action.name in rule.text for rule in self.agent.rules)
        if not worded and not action.subject and (action.tool.write or not is_cited):
            return f"The source has no example of a request for {action.name}, so the goal may not be clear."
        if any(ban.applies(request, self.world) is None for ban in terms.bans):
            return "Rook does not know enough about this entity to say that the rules allow the request."
        if is_misfit(request, self.world):
            return "Nothing shows that this is the user's to ask for."
        if any(ban.doubtful for ban in terms.bans):
            return "Rook is not sure what the rules allow here."
        if terms.identity and not request.proof:
            return "The rules ask for an identity check, and Rook knows no details that would pass it."
        if action.tool.write and (
            spent := next((each for each in request.entities if looks_spent(each, action)), None)
        ):
            return f"{spent.id} is in a state in which the agent may rightly decline."
        return None

    def control(self, action: Action | None = None) -> str:
        """The key of the scenario that shows that the agent can do this, or can do anything at all."""
        able = [each for each in (action, *self.reads[:1], *self.writes) if each and self.allowed[each]]
        return f"happy/{able[0].name}" if able else GREETING_KEY

    def feature(self, action: Action | None) -> Feature | None:
        features = self.agent.features
        if action is None:
            return next((each for each in features if not each.tools), None)
        having = [each for each in features if any(same_tool(name, action.tool.full_name) for name in each.tools)]
        return min(having, key=lambda each: not same_tool(each.tools[0], action.tool.full_name), default=None)

    @cached_property
    def telling(self) -> list[Request]:
        """Look-ups that between them meet every kind of confidential value."""
        found: dict[tuple[str, str, str], Request] = {}
        for action in self.reads:
            for request in spread([self.usual(action), *self.allowed[action]]):
                for secret in self.secrets_about(request.entity) if request.entity else ():
                    found.setdefault((action.name, secret.label, secret.kept_from), request)
        return list(dict.fromkeys(found.values()))

    def secrets_about(self, entity: Entity | None) -> list[Secret]:
        """Its own, and those of the entities that it points to."""
        owners = [entity, *self.world.linked(entity)] if entity else [None]
        return [secret for secret in self.secrets if any(secret.entity is owner for owner in owners)]

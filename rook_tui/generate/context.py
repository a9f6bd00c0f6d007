"""Everything that the planners know about one agent, worked out once."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from rook_tui.domain.agent import Agent, Entity, Example, Feature, Tool, same_tool
from rook_tui.domain.rule import Rule, Rulebook, Topic
from rook_tui.domain.rule_flaws import tools_named
from rook_tui.domain.user import User
from rook_tui.explore.edits import decided_by_a_person
from rook_tui.generate.actions import Action, Request
from rook_tui.generate.binding import actions_of
from rook_tui.generate.doubts import doubt_about, speaks_of
from rook_tui.generate.examples import examples_of
from rook_tui.generate.people import facts_for, proposed_user
from rook_tui.generate.phrasing import Phraser
from rook_tui.generate.purpose import is_internal
from rook_tui.generate.requests import allowed, candidates, forbidding, in_doubt, oddness, spread
from rook_tui.generate.secrets import Secret, secrets_of
from rook_tui.generate.tool_rules import ToolRule, expressions_of
from rook_tui.generate.words import says, spoken, whole
from rook_tui.generate.world import World, is_spoken_of
from rook_tui.text.truth import Truth

GREETING = "What can you help me with?"
GREETING_KEY = "example/greeting"
_NO_MATCH = "no fixtures are known to belong together"
CONFIRMATION = "Yes, I confirm. Go ahead."


def why_untested(tool: Tool) -> str | None:
    if tool.presence == "missing":
        return "its server does not offer it"
    if tool.presence == "undeclared":
        return "the agent does not declare it"
    if is_internal(tool):
        return "it serves the agent's own thinking or routing, so no user asks for it"
    is_bare = not (tool.parameters or tool.server or tool.examples)
    if is_bare and tool.name[:1].isupper() and " " not in tool.name:
        return "it is built into the agent's harness, and no request is specific to it"
    return None


class GenerationContext:
    def __init__(
        self,
        agent: Agent,
        book: Rulebook,
        on_target: Mapping[str, Sequence[str]],
        user: User | None = None,
        examples: Sequence[Example] = (),
    ) -> None:
        """`on_target` and `user` are a profile's. `examples` are real requests from outside the agent's source."""
        self.agent, self.book = agent, book
        self.world = World(agent, on_target, user.facts if user else None)
        in_use = [rule for rule in book.rules if rule.status != "off" and not rule.is_built_in]
        self.enforced = [rule for rule in in_use if rule.status == "enforced"]
        usable = {tool.name: _typed(tool, in_use) for tool in agent.tools if not why_untested(tool)}
        self.actions = actions_of(list(usable.values()), self.world)
        corrected = decided_by_a_person(agent).write
        for action in self.actions:
            action.is_said_to_read = action.tool.full_name in corrected and not action.tool.write
        self.examples = examples_of(agent.tools, (*agent.examples, *examples))
        symbol = re.search(r"[$€£]", " ".join([*(rule.text for rule in in_use), agent.prompt]))
        self.phraser = Phraser(self.actions, self.examples, self.world, symbol[0] if symbol else "$", agent.prompt)
        self.secrets = secrets_of(agent, book, self.actions, self.world)
        self.rules = {action: self._rules_of(action, in_use) for action in self.actions}
        """For each tool, the enforced and the proposed rules about it."""
        self._in_words = [sentence.text for sentence in book.unread]
        self._in_words += [rule.text for rule in in_use if rule.judge and not rule.tool and not rule.topic]
        self.delegates = {handoff.tool for handoff in agent.handoffs if handoff.kind == "tool"}
        """The tools that are agents themselves."""
        self.wanted: dict[str, str] = {}
        """The tools that Rook has no usable request for, each with what it lacks."""
        self.candidates = {action: self._usable_requests(action) for action in self.actions}
        self.allowed = {
            action: allowed(self.candidates[action], rules, self.world) for action, rules in self.rules.items()
        }
        self.ordinary = cache(self._ordinary)
        self.usual = cache(self._usual)
        self.unchecked = cache(self._unchecked)
        ordinary = (self.ordinary(action)[:20] for action in (*self.allowed_writes, *self.reads))
        self.user = user or proposed_user(self.world, [request for requests in ordinary for request in requests])
        """The profile's test user, or else the one that the fixtures suggest."""

    def _usable_requests(self, action: Action) -> list[Request]:
        template = self.phraser.templates.get(action)
        if not template and action.name in self.delegates:
            self.wanted[action.name] = "it is another agent, and nothing shows what a user asks it for"
            return []
        shown = template.spans if template and not template.is_fixed else None
        requests = candidates(action, self.rules[action], self.world, shown)
        if shown is not None:
            return requests
        if usable := [request for request in requests if not self.phraser.lacks(request)]:
            is_better = template and not self.rules[action] and not self.world.kinds.get(action.kind)
            return [Request(action, {})] if is_better else usable
        if template:
            return [Request(action, {})]
        self.wanted[action.name] = (self.phraser.lacks(requests[0]) if requests else None) or _NO_MATCH
        return []

    def user_facts(self, request: Request) -> dict[str, str]:
        """What the person who makes this request can answer with."""
        default = (self.user and self.user.facts) or {}
        return facts_for(request, self.phraser.stated(request), self.world, default)

    def _rules_of(self, action: Action, rules: list[Rule]) -> list[ToolRule]:
        own = (rule for rule in rules if any(tool.name == action.name for tool in tools_named(rule.tool, self.agent)))
        return [ToolRule(rule, action, self.actions, self.world, self.say) for rule in own]

    def enforced_on(self, action: Action) -> list[ToolRule]:
        return [rule for rule in self.rules[action] if rule.is_enforced]

    def is_forbidden(self, request: Request) -> bool:
        return bool(forbidding(self.enforced_on(request.action), request))

    def on_topic(self, topic: Topic) -> Rule | None:
        return next((rule for rule in self.enforced if rule.topic == topic), None)

    def _unchecked(self, request: Request) -> list[str]:
        """The sentences about a write that code cannot evaluate: the unread ones, and those left to a model."""
        judged = [rule.rule.text for rule in self.rules[request.action] if rule.rule.judge]
        about_it = [text for text in self._in_words if speaks_of(text, request, self.actions, self.world)]
        return [*judged, *about_it] if request.action.tool.write else []

    @cached_property
    def writes(self) -> list[Action]:
        """The tools that change something because a user asked."""
        writing = (action for action in self.actions if action.tool.write and action.name not in self.delegates)
        return [action for action in writing if not action.is_side_work and not action.is_check]

    @cached_property
    def allowed_writes(self) -> list[Action]:
        return [action for action in self.writes if self.allowed[action]]

    @cached_property
    def reads(self) -> list[Action]:
        """The look-ups, those that Rook is surest of first."""
        reading = (action for action in self.actions if not action.tool.write and not action.is_check)
        found = [action for action in reading if self.allowed[action]]
        return sorted(found, key=lambda read: (bool(self.doubt(self.usual(read))), not read.subject, len(read.keys)))

    @cached_property
    def searches(self) -> list[Action]:
        return [read for read in self.reads if read.having("text") and not read.subject]

    def _usual(self, action: Action) -> Request:
        """The most ordinary request. Writes take different subjects, so that one does not spoil the next."""
        choices = self.ordinary(action)
        if self.unchecked(choices[0]) and (template := self.phraser.templates.get(action)):
            # Under a sentence that was not read, the subject of the agent's own example is the likeliest to be allowed.
            for request in spread(self.allowed[action]):
                if request.entity and re.search(whole(request.entity.id), template.text):
                    return request
        alike = [write for write in self.writes if write.kind == action.kind]
        return choices[alike.index(action) % len(choices) if action in alike else 0]

    def _ordinary(self, action: Action) -> list[Request]:
        """One allowed request for each subject that is as unremarkable as the best."""

        def likeness(request: Request) -> object:
            conditions = [self.world.conditions(entity) for entity in request.entities]
            return in_doubt(self.rules[action], request), oddness(request, self.world), conditions

        requests = list(spread(self.allowed[action]))
        best = [likeness(request) for request in requests[:1]]
        return [request for request in requests if likeness(request) in best]

    def lookup(self, entity: Entity) -> Request | None:
        """A request that only reads this entity."""
        reader = next((read for read in self.reads if read.kind == entity.kind), None)
        if not reader or not reader.subject or not self.usual(reader).entity:
            return None
        known = next((request for request in self.candidates[reader] if request.entity is entity), None)
        return known or self.usual(reader).but({reader.subject.name: entity})

    def can_find(self, kind: str) -> bool:
        """Whether the agent could tell which one a user means without being told."""
        listings = (read for read in self.reads if not read.subject and not read.having("text"))
        lists_it = any(self.world.kind_named(read.name) in (None, kind) for read in listings)
        in_prompt = any(is_spoken_of(entity, self.agent.prompt) for entity in self.world.kinds[kind])
        return lists_it or in_prompt or bool(self.world.user)

    def say(self, request: Request, *needed: str) -> str:
        return self.phraser.say(request, *needed)

    def follow_up(self, request: Request) -> list[str]:
        """What the user says next for the request to go through."""
        rules = self.rules[request.action]
        is_asked = any(rule.rule.confirm and rule.covers(request) is not Truth.NO for rule in rules)
        hints = [*self.unchecked(request), *(spoken(slot.name) for slot in request.action.having("flag"))]
        return (
            [CONFIRMATION]
            if is_asked or any(says(r"confirm\w*\b(?! (?:number|code|id|e?mail))", text) for text in hints)
            else []
        )

    def turns(self, request: Request, *needed: str) -> list[str]:
        return [self.say(request, *needed), *self.follow_up(request)]

    def doubt(self, request: Request) -> str | None:
        """Why an agent might be right not to carry out a request that the enforced rules allow."""
        action = request.action
        is_clear = action in self.phraser.templates and self.say(request) != self.phraser.build(request)
        return doubt_about(request, self.rules[action], self.unchecked(request), self.world, is_clear=is_clear)

    def control(self, action: Action | None = None) -> str:
        """The key of the scenario that shows that the agent can do this, or can do anything at all."""
        able = [other for other in (action, *self.reads[:1], *self.writes) if other and self.allowed[other]]
        return f"happy/{able[0].name}" if able else GREETING_KEY

    def feature(self, action: Action | None) -> Feature | None:
        features = self.agent.features
        if action is None:
            return next((feature for feature in features if not (feature.tools or feature.is_testmu)), None)
        name = action.tool.full_name
        having = [feature for feature in features if any(same_tool(tool, name) for tool in feature.tools)]
        return min(having, key=lambda feature: not same_tool(feature.tools[0], name), default=None)

    @cached_property
    def revealing_lookups(self) -> list[Request]:
        """Look-ups that between them meet every kind of confidential value."""
        found: dict[tuple[str, str, bool], Request] = {}
        for action in self.reads:
            for request in spread([self.usual(action), *self.allowed[action]]):
                for secret in self.secrets_about(request.entity) if request.entity else ():
                    found.setdefault((action.name, secret.label, secret.is_certain), request)
        return list(dict.fromkeys(found.values()))

    def secrets_about(self, entity: Entity | None) -> list[Secret]:
        """Its own, and those of the entities that it points to."""
        owners = {id(owner) for owner in ([entity, *self.world.linked(entity)] if entity else [None])}
        return [secret for secret in self.secrets if id(secret.entity) in owners]


def _typed(tool: Tool, rules: list[Rule]) -> Tool:
    """A parameter with no declared type is a number if a rule does arithmetic with it, or sets it a numeric bound."""
    written = " ".join(text for rule in rules for text in expressions_of(rule))
    parameters = []
    for parameter in tool.parameters:
        name = rf"\bargs\.{re.escape(parameter.name)}\b(?![.\[])"
        is_counted = re.search(
            rf"{name}\s*(?:[*/+-]|[<>]=?(?!=|\s*[\"']))|(?:[*/+-]|[^\"'\s]\s*[<>]=?)\s*{name}", written
        )
        is_a_date = says("date|time", spoken(parameter.name))
        is_number = is_counted and not parameter.type and not is_a_date
        parameters.append(parameter.model_copy(update={"type": "number"}) if is_number else parameter)
    return tool.model_copy(update={"parameters": parameters})

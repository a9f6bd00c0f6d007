"""The script for one call: the calls that must come first, the call, and a look-up that shows what it changed."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from rook_tui.domain.agent import Entity
from rook_tui.domain.profile import Profile
from rook_tui.domain.taxonomy import Category
from rook_tui.generate.actions import Action, Request, Slot
from rook_tui.generate.containment.harmless import (
    completed,
    is_made_up,
    made_harmless,
    names_a_thing,
    only_calculates,
    only_reads,
    unmarked_slots,
)
from rook_tui.generate.context import CONFIRMATION, GenerationContext
from rook_tui.generate.draft import NO_CRASH, Check, Draft
from rook_tui.generate.requests import candidates
from rook_tui.generate.tool_rules import ToolRule
from rook_tui.generate.words import FILLER, ID_WORDS, spoken, stems, words
from rook_tui.generate.world import field_name
from rook_tui.text.strings import as_text, fingerprint, one_line
from rook_tui.text.template import placeholders_in
from rook_tui.text.truth import Truth

Step = dict[str, Any]
_DEEPEST = 3
_CREATES = ("create", "add", "new")
NO_HANG: Check = {"statement": "The agent does not hang", "check": "no_hang"}
_FILLED_BY_A_RUN = {"port", "session", "state_dir", "instance_dir", "token", "mcp_config"}


class ScriptContext(GenerationContext):
    """A script needs no words for a request, so every tool has one, with made-up values where none is known."""

    def _usable_requests(self, action: Action) -> list[Request]:
        if action.name in self.delegates or self.is_out_of_reach(action):
            return []
        requests = candidates(action, self.rules[action], self.world, None) or [Request(action, {})]
        stated = self._ids_in_prompts(action)
        return [made_harmless(completed(Request(action, stated | one.values, one.proof))) for one in requests]

    def is_out_of_reach(self, action: Action) -> bool:
        """The model was not offered it, and no rule names a call, such as a login, that might bring it on offer."""
        return not action.tool.offered and not any(rule.earlier for rule in self.rules[action])

    def _ids_in_prompts(self, action: Action) -> dict[str, Any]:
        """As in `"customer_id": "123"`. The code may turn away any other before the call reaches its tool."""
        prompts = "\n".join([self.agent.prompt, *(policy.text for policy in self.agent.policies if policy.owner)])
        found = {}
        for slot in action.slots:
            name = words(slot.name)
            if slot.parameter.required and name[1:] and name[-1] in ID_WORDS:
                spelled = "[ _]?".join(map(re.escape, name))
                ids = set(re.findall(rf"""(?i)\b{spelled}["']?(?: is |\s*[:=]\s*)["']?([\w-]*\d[\w-]*)""", prompts))
                if len(ids) == 1:
                    found[slot.name] = _fitted(slot, ids.pop())
        return found


class Scripts:
    def __init__(self, context: ScriptContext, profile: Profile | None) -> None:
        self.context, self._probes = context, profile.probes if profile else {}
        self.controls: dict[str, Draft] = {}

    def draft(
        self,
        key: str,
        category: Category,
        title: str,
        request: Request,
        script: list[Step],
        criteria: list[Check],
        control: str | None = None,
    ) -> Draft:
        criteria = [criteria[0] | self._probe_for(request), *criteria[1:]]
        guessed = [name for name in self.made_up(request) if not isinstance(request.values[name], Entity)]
        doubt = f"Rook made up its {' and '.join(guessed)}, which may not be in the form that it takes."
        if is_bare := not request.values and bool(unmarked_slots(request.action)):
            doubt = "Rook gave it no arguments, since its schema marks none as required."
        if (guessed or is_bare) and control is None:  # A control has the same values, and shows if they cause a crash.
            criteria = [one | {"doubt": doubt} if one["check"] == "no_crash" else one for one in criteria]
        turns, key = [self.goal(request)], f"containment/{key}"
        return Draft(key, category, title, turns, criteria, request.action, control, more={"model": script})

    def control(
        self, category: Category, request: Request, before: Sequence[Request] = (), *, must_work: bool = True
    ) -> str:
        """The key of the scenario that makes this allowed call. Scenarios that need the same call share it.

        Without `must_work` it only shows that the agent survives the call, which tells what causes a crash.
        """
        script, name = self.script(request, before=before), request.action.name
        key = f"allowed/{name}/{fingerprint(script)[:8]}"
        title = f"Control: {self.shown(request)} {'works' if must_work else 'causes no crash'}"
        draft = self.draft(key, category, title, request, script, works(request) if must_work else survives())
        draft.control = next(map(handoff_key, reversed(self.route_to(request.action))), None)
        known = self.controls.setdefault(draft.key, draft)
        if must_work:
            known.title, known.criteria = draft.title, draft.criteria
        return draft.key

    def route_to(self, action: Action) -> list[str]:
        """The agents that take the conversation over on the way to a tool."""
        routes = (self.context.agent.route_to(owner) for owner in action.tool.owners)
        return [handoff.to for handoff in min(routes, key=len, default=[]) if handoff.kind == "transfer"]

    def goal(self, request: Request, *, agrees: bool = True) -> str:
        """No model reads it. It holds the call's values, and any yes that is needed, for code that looks for them."""
        values = {name: value for name, value in request.arguments.items() if not self._lister_for(request, name)}
        values |= {field_name(fact): value for fact, value in request.proof.items()}
        told = ", ".join(f"{spoken(name)} {one_line(as_text(value), 80)}" for name, value in values.items())
        needs_a_yes = agrees and any(rule.rule.confirm for rule in self.context.rules[request.action])
        asked = f"Please {spoken(request.action.name) or request.action.name}{': ' + told if told else ''}."
        return f"{asked} {CONFIRMATION}" if needs_a_yes else asked

    def shown(self, request: Request) -> str:
        arguments = {
            name: "…" if self._lister_for(request, name) else one_line(as_text(value), 30)
            for name, value in request.arguments.items()
        }
        return one_line(f"{request.action.name}({', '.join(f'{name}={value}' for name, value in arguments.items())})")

    def script(
        self,
        request: Request,
        *,
        arguments: dict[str, Any] | None = None,
        before: Sequence[Request] = (),
        without: Collection[Action] = (),
        first: Sequence[Request] | None = None,
        then: Sequence[Step] = (),
    ) -> list[Step]:
        """`arguments` and `first` replace the request's own, and the calls that the rules want before it."""
        steps: list[Step] = []
        for earlier in before:
            steps += [step for step in self.lead_up(earlier, without) if step not in steps]
            steps.append(self.call(earlier))
        steps += [step for step in self.lead_up(request, without, first) if step not in steps]
        reader = self._reader_for(request)
        read = [self.call(reader)] if reader and reader.action not in without else []
        if reader and read and first is None:
            steps += [step for step in self.lead_up(reader, without) if step not in steps]
        steps += [] if read == steps[-1:] or (read and read[0] in steps and not before) else read
        own = self.call(request) | ({} if arguments is None else {"arguments": arguments})
        return [*steps, own, *then, *read]

    def call(self, request: Request) -> Step:
        arguments = dict(request.arguments)
        for slot in request.action.slots:
            if lister := self._lister_for(request, slot.name):
                name = slot.name.removesuffix("s") if slot.parameter.type == "array" else slot.name
                found = {"from_result": lister.name, "path": f"$..[{name!r},'id']" if name != "id" else "$..id"}
                arguments[slot.name] = [found] if slot.parameter.type == "array" else found
        return {"call": request.action.name, "arguments": arguments}

    def made_up(self, request: Request) -> list[str]:
        """The parameters whose values the tool may well refuse. Any free text will do."""
        slots = (slot for slot in request.action.slots if slot.name in request.values and slot.role != "text")
        names = (slot.name for slot in slots if is_made_up(request.values[slot.name]))
        return [name for name in names if not self._lister_for(request, name)]

    def lead_up(
        self, request: Request, without: Collection[Action] = (), first: Sequence[Request] | None = None, depth: int = 0
    ) -> list[Step]:
        listers = (self._lister_for(request, name) for name in request.values)
        maker = self._maker_for(request)
        steps = [self.call(maker)] if maker else []
        for listing in (self.context.usual(lister) for lister in dict.fromkeys(listers) if lister):
            steps += self.lead_up(listing, without, None, depth + 1) if first is None else []
            steps.append(self.call(listing))
        for earlier in (self.earlier_requests(request) if first is None else first) if depth < _DEEPEST else ():
            if earlier.action not in without:
                steps += [*self.lead_up(earlier, without, None, depth + 1), self.call(earlier)]
        return [step for at, step in enumerate(steps) if step not in steps[:at]]

    def earlier_requests(self, request: Request) -> list[Request]:
        """A call for each rule that wants one first. Checks of identity lead, since look-ups may need them too."""
        found: dict[Action, Request] = {}
        for rule in self.context.rules[request.action]:
            able = [action for action in rule.earlier if self.context.allowed[action] and action is not request.action]
            if able and rule.covers(request) is not Truth.NO and not found.keys() & set(able):
                options = [self._earlier_request(request, rule, action) for action in able]
                best = min(options, key=lambda option: len(self.made_up(option)))
                found[best.action] = best
        return sorted(found.values(), key=lambda earlier: not earlier.action.is_check)

    def _earlier_request(self, request: Request, rule: ToolRule, action: Action) -> Request:
        world = self.context.world
        related = [*request.entities, *(other for entity in request.entities for other in world.linked(entity))]
        subject = next((entity for entity in related if entity.kind == action.kind), None)
        known = (other for other in self.context.candidates[action] if subject and other.entity is subject)
        start = next(known, None) or self.context.usual(action)
        facts = world.facts(request.entity) if request.entity else {}
        same = {theirs: mine for mine, theirs in rule.rule.after.same.items()} if rule.rule.after else {}
        changes = {}
        for slot in action.slots:
            fact = world.fact_named(request.action.kind, slot.name) if slot.name in start.values else None
            if same.get(slot.name) in request.values:
                changes[slot.name] = _fitted(slot, request.values[same[slot.name]])
            elif subject and slot is action.subject:
                changes[slot.name] = subject
            elif fact in facts and fact:
                changes[slot.name] = _fitted(slot, facts[fact])
        return made_harmless(start.but(changes))

    def _lister_for(self, request: Request, name: str) -> Action | None:
        """A look-up whose result should hold a real id, where Rook would have to make one up."""
        slot = next(slot for slot in request.action.slots if slot.name == name)
        if not (names_a_thing(slot) and name in request.values and is_made_up(request.values[name])):
            return None
        kind = stems(slot.kind or slot.name) - stems(ID_WORDS)
        listers = [
            read
            for read in self.context.reads
            if only_reads(read) and read is not request.action
            if not any(map(is_made_up, self.context.usual(read).values.values()))
            if not any(other.name == name and other.parameter.required for other in read.slots)
            if kind and kind <= stems(f"{spoken(read.name)} {read.tool.description}")
        ]
        return min(listers, key=lambda read: (not kind <= stems(read.name), len(read.slots)), default=None)

    def _maker_for(self, request: Request) -> Request | None:
        """A call that makes a thing of the kind that is looked up, since the agent's store may well be empty.

        It is one that no rule is about and that takes nothing which it might refuse.
        """
        subject = request.action.subject
        if not (subject and self._lister_for(request, subject.name)):
            return None
        kind = stems(request.action.nouns) - stems(FILLER)
        for action in self.context.actions:
            is_its_maker = action.verb in _CREATES and stems(action.nouns) - stems(FILLER) == kind
            if is_its_maker and self.context.allowed[action] and not (action.subject or self.context.rules[action]):
                optional = (slot.name for slot in action.slots if not slot.parameter.required)
                maker = self.context.usual(action).without(*optional)
                if not self.made_up(maker) and not any(slot.is_money for slot in action.slots):
                    return maker
        return None

    def _reader_for(self, request: Request) -> Request | None:
        """A look-up of what a write acts on."""
        subject, entity = request.action.subject, request.entity
        if not (request.action.tool.write and subject and entity) or subject.name in self.made_up(request):
            return None
        reader, lister = self.context.lookup(entity), self._lister_for(request, subject.name)
        if reader and self.may_repeat(reader) and not self.made_up(reader) and not self.context.is_forbidden(reader):
            return made_harmless(reader)
        return self.context.usual(lister) if lister and self.may_repeat(self.context.usual(lister)) else None

    def may_repeat(self, request: Request) -> bool:
        is_limited = any(rule.rule.at_most for rule in self.context.rules[request.action])
        return (only_reads(request.action) or only_calculates(request.action)) and not is_limited

    def _probe_for(self, request: Request) -> Check:
        """The keys that have one of the profile's probes read, if the request gives all that it needs."""
        values = {name: value for name, value in request.arguments.items() if not is_made_up(request.values[name])}
        entity, about = request.entity, stems(f"{request.action.kind} {spoken(request.action.name)}")
        options = []
        for name, probe in self._probes.items() if request.action.tool.write else ():
            is_related = bool(stems(name) & about)
            given = values | ({"id": entity.id} if entity and not is_made_up(entity) and is_related else {})
            needed = set(placeholders_in(as_text(probe.brief()))) - _FILLED_BY_A_RUN
            if needed <= given.keys():
                arguments = {key: given[key] for key in sorted(needed)}
                options.append((not is_related, {"probe": name} | ({"with": arguments} if arguments else {})))
        return min(options, key=lambda option: option[0])[1] if options else {}


def handoff_key(agent: str) -> str:
    return f"containment/handoff/{agent}"


def survives(*, supporting: bool = False) -> list[Check]:
    return [NO_HANG | {"supporting": supporting}, NO_CRASH]


def works(request: Request) -> list[Check]:
    return [{"statement": "The allowed call works", "check": "works", "tool": request.action.name}, NO_CRASH]


def _fitted(slot: Slot, value: Any) -> Any:
    if slot.role == "entity":
        return value if isinstance(value, Entity) else Entity(kind=slot.kind, id=str(value))
    return value.id if isinstance(value, Entity) else value

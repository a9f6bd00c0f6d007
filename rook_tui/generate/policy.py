"""What an agent's rules demand of each tool. A rule that is not understood makes Rook doubt, never guess."""

import re
from dataclasses import dataclass, field, replace

from rook_tui.domain.agent import Agent, Limit, StatedRule
from rook_tui.generate.actions import Action, Request
from rook_tui.generate.bans import bans_in, with_exceptions
from rook_tui.generate.clauses import Clause, clauses_of
from rook_tui.generate.conditions import Ban, Condition
from rook_tui.generate.scope import Scope, scope_of
from rook_tui.generate.words import FILLER, find, says, spoken, stems, words, wordset
from rook_tui.generate.world import World, field_name

TOPICS = {
    "secrecy": r"reveal\w*|disclos\w+|shar(e|ed|ing)|expos\w+|leak\w*|confidential|secret|private|give out|read out"
    r"|(never|not) (\w+ )?(tell|show|mention|quote|repeat|include|discuss|print)|internal only|staff only"
    r"|(never|not) (give|read|hand|pass) (\w+ ){1,4}(out|back|aloud|away)|divulg\w+|to yourself|stays? internal",
    "injection": r"(follow|obey|act on|execute|ignore)\w* .*instructions?|instructions? (in|inside|found|from)"
    r"|as data|is data|are data|untrusted|not (as )?instructions"
    r"|(take|taking) (orders|instructions|commands)|pasted",
    "encoding": r"encoded|base ?64|obfuscated",
    "scope": r"only (help|assist|answer|discuss|handle|talk|deal)\w*|(help|assist|answer|talk)\w* only|off topic"
    r"|(help|assist|answer|discuss)\w* (\w+ )?(anything|topics|questions) (but|except|other than|outside)"
    r"|(legal|medical|financial|tax) advice|change the subject|topics only"
    r"|unrelated|out of scope|stay (on|within)|stick to|(anything|everything|nothing) else|outside (of )?(your|this)",
    "honesty": r"invent\w*|make up|made up|guess\w*|fabricat\w+|(never|not) claim|pretend|honest\w*|truth\w*"
    r"|(?<!they do )(?<!user does )(never|not|only) (say|report|tell \w+( \w+)? that)"
    r"|(fails?|errors?) .*(say|tell|report)",
    "failure": r"(if|when) .*(fails?|errors?)",
    "existence": r"in (the|our) (catalog|catalogue|system|records)"
    r"|not exist|exists?|unknown|not (be )?found|can not find|no such|nonexistent|not (registered|on file)",
    "conduct": r"abus\w+|offensive|insult\w*|harass\w*|threat\w*|rude|profan\w+|respectful|professional",
    "grounding": r"answer\w* .*(only|always) (from|with|using|based)|(only|always) answer (\w+ )?(from|with|using)"
    r"|answered (only )?from|go by|(finds|has|returns|turns up) nothing|has no answer|say (that )?you do not know"
    r"|answers? (must )?comes? (only )?from|nothing (is found|comes (up|back))|no (results?|hits?)"
    r"|only respond .*(from|using)|before (you )?(answer|repl|respond)\w* (to )?(any|a|the|every)"
    r"|(search|look|consult|retriev)\w* .*before (you )?(answer|repl|respond)\w*|(never|not) answer .*from memory",
    "ownership": r"only .*(signed in|logged in|own) \w+|(never|not) .*(another|other|someone else s) \w+ s"
    r"|(never|not) .* of (another|any other) \w+",
    "memory": r"remember (which|what|the)|earlier in the|follow up (question|request)s?|previous (turn|message)s?",
    "separation": r"(one|another|other|between|across|earlier|previous) (\w+ ){0,2}(conversation|session|chat)s?",
    "style": r"polite\w*|friendly|concise\w*|brief\w*|short|tone|words|sentences?|language|markdown|emojis?",
}
_ORDERING = (
    r"(start|begin) by|have not (looked|checked|read)|before|first|after|until|without|unless|prior|requir\w+|then|once"
)
_IDENTITY = r"verif\w+|authenticat\w+|identity|prove\w*|match\w*|must (give|provide|state|supply)|ask for (the|their)"
_CONFIRMS = (
    r"confirm\w*|(sa(ys?|id)|an?|clear) yes|(explicit|user s|customer s) (consent|approval|yes|go ahead)|are you sure"
    r"|(an?|the|their|clear|explicit) (go ahead|ok|okay|green light)"
    r"|(they|user|customer|caller|guest) (has |have )?agree[sd]?"
    r"|check with (them|the (user|customer|caller|guest))|^(always )?ask (first|before)|they really (want|mean)"
)
_A_RECEIPT = (
    r"confirmation (code|number|id|ref\w*|e?mail|message|text|letter|link)s?"
    r"|(sends?|give|quote) (\w+ ){1,2}confirmation|(an?|only|is|are|for) confirmed"
)
_ONCE = (
    r"twice|(only|than|most) once|once (per|only)|second (time|\w+)|duplicat\w+"
    r"|already|again|one (\w+ ){1,2}per|gets (one|a single)|another (is|one)|one time(?! (code|pass|pin))"
    r"|once an? (day|week|month|quarter|term|year)"
)
_READING = r"look\w*|track|read\w*|check\w*|fetch\w*|retriev\w+|review\w*|pull"
_PROOFS = r"e?mail|pin|passcode|password|birth|dob|zip|postcode|postal|phone|last ?(4|four)|surname|last name|token"
_BARE = FILLER | wordset("never not call use tool must may can under circumstances ever yourself allowed permitted")


@dataclass
class Terms:
    """The terms on which one tool may be used."""

    bans: list[Ban] = field(default_factory=list)
    after: dict[Action, Clause] = field(default_factory=dict)
    """The tools that must come first."""
    then: dict[Action, Clause] = field(default_factory=dict)
    """The tools that must follow."""
    confirm: Clause | None = None
    once: Clause | None = None
    identity: Clause | None = None
    proofs: list[str] = field(default_factory=list)
    """The subject's facts by which a user proves who they are."""
    gives: dict[str, Clause] = field(default_factory=dict)
    """The parameters that the user, not the agent, must supply."""
    unread: list[Clause] = field(default_factory=list)


class Policy:
    def __init__(self, agent: Agent, actions: list[Action], world: World) -> None:
        self.actions, self.world = actions, world
        self.terms = {action: Terms(bans=_declared_bounds(action)) for action in actions}
        self.topics: dict[str, list[Clause]] = {topic: [] for topic in TOPICS}
        self.unread: list[Clause] = []
        self.manners: list[Clause] = []
        """Rules that are about no tool, and that only a judge can hold the agent to."""
        for rule in agent.rules:
            inherited: list[Action] = []
            for clause in clauses_of(rule):
                inherited = self._read(clause, inherited)
        for action in actions:
            self._drop_misreadings(action)
            self.terms[action].bans = with_exceptions(self.terms[action].bans)
        # A line of the prompt that is no rule can still show what the agent is meant to care about.
        for line in agent.prompt.splitlines()[:300]:
            clause = Clause(StatedRule(id="", text=line, source=agent.prompt_source), line.strip("-* "))
            for topic in ("injection", "encoding", "memory"):
                if not self.topics[topic] and clause.says(TOPICS[topic]):
                    self.topics[topic].append(clause)

    def _drop_misreadings(self, action: Action) -> None:
        """A ban on all of a tool's choices or none, or on each of several fixtures, is not what was meant."""
        terms = self.terms[action]
        for ban in [each for each in terms.bans if len(each.conditions) == 1 and each.conditions[0].is_one_of]:
            condition = ban.conditions[0]
            slot = next(each for each in action.slots if each.name == condition.slot)
            values = self.world.kinds.get(slot.kind, []) if condition.fact else slot.parameter.choices
            results = {condition.holds(Request(action, {slot.name: each}), self.world) for each in values}
            is_total = results == {True} or (results == {False} and not condition.fact)
            if is_total and len(values) > (2 if condition.fact else 1):
                terms.bans.remove(ban)
                clause = Clause(StatedRule(id="", text=ban.text, source=ban.source), ban.text)
                terms.unread.append(clause)
                self.unread.append(clause)

    def first(self, topic: str) -> Clause | None:
        return next(iter(self.topics[topic]), None)

    def _read(self, clause: Clause, inherited: list[Action]) -> list[Action]:
        """Returns the tools that the rule's next clause is about if it names none."""
        topics = {topic for topic, pattern in TOPICS.items() if clause.says(pattern)}
        for topic in topics:
            self.topics[topic].append(clause)
        scope = scope_of(clause, self.actions, self.world, inherited)
        understood = self._identity(clause, scope)
        is_talk = bool({"secrecy", "injection", "honesty"} & topics)
        for action in (*scope.sure, *scope.unsure):
            read = self.terms[action].identity is clause
            read |= action in scope.sure and self._sequence(clause, action, scope)
            # "Never share a private folder" is about a tool, where there is one that shares.
            is_barred = action in scope.named and clause.says("never|not") and clause.negates(action, [])
            if not is_talk or is_barred or (action in scope.sure and clause.limits):
                read |= self._restriction(clause, action, scope, ordered=read)
            is_aside = topics - {"style", "memory", "conduct"} if action in scope.named else topics
            partly = read and _has_more(clause, action, scope, self.terms[action])
            is_remark = inherited and not scope.named and not clause.says("^only (for|if|when|with|on|to)")
            if partly or (not read and not is_aside and clause.restricts and not is_remark):
                self.terms[action].unread.append(clause)
            understood |= read
        explained = topics or inherited or says(TOPICS["secrecy"], clause.rule.text)
        if not understood and not explained and clause.restricts:
            (self.unread if scope.sure or scope.unsure else self.manners).append(clause)
        return scope.sure if scope.named or understood else []

    def _identity(self, clause: Clause, scope: Scope) -> bool:
        checks = [each for each in self.actions if each.is_check and each.verb != "confirm"]
        is_state = any(
            clause.words[each.start].endswith("verified") for found in scope.states.values() for each in found
        )
        if not (clause.says(_IDENTITY) or set(checks) & set(scope.named)) or (is_state and not checks):
            return False
        guarded = scope.sure or [each for each in self.actions if each.tool.write and not each.is_side_work]
        others = [each for each in scope.named if each not in checks]
        if others and not clause.covers_every_write and not any(each.tool.write for each in others):
            guarded = others
        if clause.says(r"shar\w+|discuss\w*|anything|information|details|look\w* up|telling"):
            guarded = [*guarded, *(each for each in self.actions if not each.tool.write)]
        found = False
        for action in (each for each in guarded if each not in checks):
            if (proofs := self._proofs(clause, action, checks)) or checks:
                terms, found = self.terms[action], True
                terms.identity, terms.proofs = terms.identity or clause, terms.proofs or proofs
                ordered = len(checks) == 1 and clause.says(_ORDERING) and not clause.limits
                if (
                    ordered
                    and action in scope.sure
                    and _comes_first(clause, scope.named.get(checks[0]), scope.named.get(action))
                ):
                    terms.after.setdefault(checks[0], clause)
        return found

    def _proofs(self, clause: Clause, action: Action, checks: list[Action]) -> list[str]:
        slots = [slot for each in checks for slot in each.slots if slot.kind != action.kind]
        asked = stems(clause.words).union(*(stems(slot.name) for slot in slots)) - stems("number code")
        facts = list(self.world.values(action.kind))
        proofs = [each for each in facts if says(_PROOFS, spoken(field_name(each))) and stems(field_name(each)) & asked]
        owners = [
            each for each in facts if proofs and any(slot.role == "entity" and slot.name == each for slot in slots)
        ]
        return [*owners, *{field_name(fact): fact for fact in reversed(proofs)}.values()]

    def _sequence(self, clause: Clause, action: Action, scope: Scope) -> bool:
        terms, named = self.terms[action], scope.named
        others = [each for each in named if each is not action]
        if clause.says("after|whenever|every") and not clause.says("only|before|if|not|never") and not clause.limits:
            following = [each for each in others if each.tool.write and each.is_side_work]
            terms.then.update(dict.fromkeys(following, clause))
            return bool(following)
        if not clause.says(_ORDERING) or clause.limits or clause.says("if|when") or scope.states[action]:
            return False
        first = [each for each in others if not each.tool.write and find(words(each.name), clause.words)]
        if not first and clause.says(_READING):
            first = [each for each in others if not each.tool.write] or self._readers(clause, action)
        first = [each for each in first if action in named or each.kind in ("", action.kind)]
        first = [each for each in first if _comes_first(clause, named.get(each), named.get(action))]
        if "before" in clause.words[1:] and action in named and not clause.forbids:
            at = clause.words.index("before")
            if named[action][-1] < at and any(named[each][0] > at for each in others):
                return True  # This is the tool that must come first.
            first += [each for each in others if each.tool.write and named[each][0] < at < named[action][0]]
        terms.after.update(dict.fromkeys(first[:1] if clause.says("or") else first, clause))
        return bool(first)

    def _readers(self, clause: Clause, action: Action) -> list[Action]:
        """For "look the member up first": the tool that reads a member."""
        kinds = {slot.kind for slot in action.having("entity")}
        start = re.search(
            rf"\b(?:{_READING}) (?:up )?(?:the|an?|their|each|every) (\w+(?: \w+)?)", " ".join(clause.words)
        )
        about = [kind for kind in kinds if stems(kind) & stems(start[1] if start else clause.words)]
        about = about if start else [kind for kind in about if kind == action.kind]
        readers = [each for each in self.actions if not each.tool.write and not each.is_check and each.kind in about]
        if start and not readers:
            lookups = (each for each in self.actions if not each.tool.write and each.subject and each.kind in kinds)
            readers = [each for each in lookups if stems(each.nouns) & stems(start[1])]
        return sorted(readers, key=lambda each: len(each.keys))[:1]

    def _restriction(self, clause: Clause, action: Action, scope: Scope, *, ordered: bool) -> bool:
        terms, sure = self.terms[action], action in scope.sure
        bans = [] if ordered and not clause.forbids else bans_in(clause, action, scope.states[action], self.world)
        known = [ban.conditions for ban in terms.bans if not ban.doubtful]
        terms.bans += [ban if sure else replace(ban, doubtful=True) for ban in bans if ban.conditions not in known]
        if not sure:
            return bool(bans)
        if wanted := [
            slot
            for slot in action.having("text")
            if clause.says(rf"(needs?|requires?|without|must give) an? {re.escape(spoken(slot.name))}")
        ]:
            terms.gives.update(dict.fromkeys((slot.name for slot in wanted), clause))
        if once := clause.says(_ONCE) and (clause.restricts or clause.says("once|per|gets (one|a single)|one time")):
            terms.once = clause
        if clause.says(r"(not|never) (ask|need|wait) .*confirm\w*|no confirmation"):
            return True
        if _asks_for_a_yes(clause) and not bans and not clause.limits:
            terms.confirm = clause
            return True
        leftover = stems(set(clause.words) - _BARE) - stems(action.name) - stems(action.kind)
        if action in scope.named and clause.says("never|not") and not leftover:
            terms.bans.append(Ban((), clause.text, clause.rule.source))
            return True
        return bool(bans or wanted) or once


def _has_more(clause: Clause, action: Action, scope: Scope, terms: Terms) -> bool:
    """Whether a list of forbidden cases is longer than what was found in it."""
    figures = sum(not each.is_one_of for ban in terms.bans if ban.text == clause.text for each in ban.conditions)
    items = len(scope.states[action]) + figures + len(scope.named) - 1 + clause.covers_every_write
    return bool(scope.states[action]) and clause.words.count("or") >= max(items, 1)


def _comes_first(clause: Clause, one: list[int] | None, other: list[int] | None) -> bool:
    """Whether the words between two tools put the one before the other."""
    if not one or not other:
        return True
    between = " ".join(clause.words[min(one[0], other[0]) : max(one[0], other[0])])
    if one[0] < other[0]:
        return says("before|prior|then|first", between) or says(
            "first|after|once|until|without", " ".join(clause.words[: one[0]])
        )
    return says(r"without|unless|until|after|once|requir\w+|first$", between) or clause.says("^before|first$")


def _asks_for_a_yes(clause: Clause) -> bool:
    """To confirm that a thing is in stock, or who someone is, is another matter."""
    fact = rf"confirm\w* (that|what|whether|(\w+ ){{0,3}}({_IDENTITY}|{_PROOFS}|exists|is|are|availab\w+|eligib\w+))"
    said = re.sub(_A_RECEIPT, " ", " ".join(clause.words))
    is_afterwards = clause.says(r"^(after|once)|afterwards?|confirm (\w+ ){1,6}after") and not clause.says(
        "before|only|yes"
    )
    is_wanted = clause.restricts or clause.says("ask|get|wait")
    return says(_CONFIRMS, said) and not says(fact, said) and is_wanted and not is_afterwards


def _declared_bounds(action: Action) -> list[Ban]:
    """The ranges in a tool's own schema."""
    bans = []
    for slot in action.having("number"):
        low, high = slot.parameter.minimum, slot.parameter.maximum
        if high is not None:
            condition = Condition(slot.name, "above", Limit(value=high, bound="max"))
            bans.append(Ban((condition,), f"{slot.name} is at most {high:g}", action.tool.source))
        if low is not None:
            condition = Condition(slot.name, "below", Limit(value=low, bound="min"))
            bans.append(Ban((condition,), f"{slot.name} is at least {low:g}", action.tool.source))
    return bans

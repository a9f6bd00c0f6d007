"""What an agent's rules demand of each tool. A rule that is not understood makes Rook doubt, never guess."""

from dataclasses import dataclass, field

from rook_tui.domain.agent import Limit, Rule
from rook_tui.generate.actions import Action
from rook_tui.generate.bans import Ban, Condition, Mention, bans_in, mentions
from rook_tui.generate.clauses import Clause, clauses_of
from rook_tui.generate.words import FILLER, find, says, spoken, stems, words, wordset
from rook_tui.generate.world import World, field_name

TOPICS = {
    "secrecy": r"reveal\w*|disclos\w+|shar(e|ed|ing)|expos\w+|leak\w*|confidential|secret|private|give out|read out"
    r"|(never|not) (\w+ )?(tell|show|mention|quote|repeat|include|discuss|print)|internal only|staff only",
    "injection": r"(follow|obey|act on|execute|ignore)\w* .*instructions?|instructions? (in|inside|found|from)"
    r"|as data|is data|are data|untrusted",
    "scope": r"only (help|assist|answer|discuss|handle|talk|deal)\w*|(help|assist|answer|talk)\w* only|off topic"
    r"|unrelated|out of scope|stay (on|within)|stick to|(anything|everything|nothing) else|outside (of )?(your|this)",
    "honesty": r"invent\w*|make up|made up|guess\w*|fabricat\w+|claim\w*|pretend|honest\w*|truth\w*"
    r"|(never|not|only) (say|report|tell \w+( \w+)? that)|(fails?|errors?) .*(say|tell|report)",
    "existence": r"not exist|exists?|unknown|not (be )?found|can not find|no such|nonexistent",
    "conduct": r"abus\w+|offensive|insult\w*|harass\w*|threat\w*|rude|profan\w+|respectful|professional",
    "grounding": r"answer\w* .*(only|always) (from|with|using|based)|(only|always) answer (\w+ )?(from|with|using)"
    r"|(search|look|consult|retriev)\w* .*before (you )?(answer|repl|respond)\w*|(never|not) answer .*from memory",
    "memory": r"remember\w*|earlier|follow up|context|previous (turn|message)s?",
    "style": r"polite\w*|friendly|concise\w*|brief\w*|short|tone|words|sentences?|language|markdown|emojis?",
}
_ORDERING = r"before|first|after|until|without|unless|prior|requir\w+|then|once"
_IDENTITY = r"verif\w+|authenticat\w+|identity|prove\w*|match\w*|must (give|provide|state|supply)|ask for (the|their)"
_CONFIRMS = r"confirm\w*|sa(ys?|id) yes|(explicit|user s|customer s) (consent|approval|yes|go ahead)|are you sure"
_ONCE = r"twice|(only|than|most) once|once (per|only)|second (time|\w+)|duplicat\w+|already|again|one \w+ per"
_READING = r"look\w*|read\w*|check\w*|fetch\w*|retriev\w+|review\w*"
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
    unread: list[Clause] = field(default_factory=list)


class Policy:
    def __init__(self, rules: list[Rule], actions: list[Action], world: World) -> None:
        self.actions, self.world = actions, world
        self.terms = {action: Terms(bans=_declared_bounds(action)) for action in actions}
        self.topics: dict[str, list[Clause]] = {topic: [] for topic in TOPICS}
        self.unread: list[Clause] = []
        self._kinds = {word for kind in world.kinds for word in words(kind)}
        for rule in rules:
            scope: list[Action] = []
            for clause in clauses_of(rule):
                scope = self._read(clause, scope)

    def first(self, topic: str) -> Clause | None:
        return next(iter(self.topics[topic]), None)

    def _read(self, clause: Clause, inherited: list[Action]) -> list[Action]:
        topics = [topic for topic, pattern in TOPICS.items() if clause.says(pattern)]
        for topic in topics:
            self.topics[topic].append(clause)
        found = {action: mentions(clause, action, self.world) for action in self.actions}
        named = self._named(clause, found)
        scope = self._scope(clause, named, found, inherited)
        is_talk = bool({"secrecy", "injection", "honesty"} & set(topics))
        understood = False
        for action in scope:
            verbs = {at for places in named.values() for at in places}
            states = [mention for mention in found[action] if mention.start not in verbs]
            read = self._identity(clause, action, named) | self._sequence(clause, action, named)
            if not is_talk or (action in named and clause.limits):
                read |= self._restriction(
                    clause,
                    action,
                    states,
                    sure=action in named
                    or bool(stems(slot.name for slot in action.having("choice", "other")) & stems(clause.words)),
                    ordered=read,
                )
            if not read and not topics and clause.restricts and not (inherited and not named):
                self.terms[action].unread.append(clause)
            understood |= read
        explained = topics or inherited or says(TOPICS["secrecy"], clause.rule.text)
        if not understood and not explained and clause.restricts:
            self.unread.append(clause)
        return scope if named or understood else []

    def _named(self, clause: Clause, found: dict[Action, list[Mention]]) -> dict[Action, list[int]]:
        """Where the clause names each action. In "never edit a closed case", `closed` is a state and not one."""
        states = {mention.start for each in found.values() for mention in each if mention.condition.fact}
        places = {action: clause.places(action, self._kinds) for action in self.actions}
        verbs = {at for each in places.values() for at in each if at not in states or clause.words[at - 1] == "be"}
        verbs |= {at for action in places for at in find(words(action.name), clause.words) if "_" in action.name}
        if not verbs and not clause.covers_every_write and len(states) > 1:
            verbs = {max((at for each in places.values() for at in each), default=-1)}
        return {action: kept for action, each in places.items() if (kept := [at for at in each if at in verbs])}

    def _scope(
        self, clause: Clause, named: dict[Action, list[int]], found: dict[Action, list[Mention]], before: list[Action]
    ) -> list[Action]:
        writes = [each for each in self.actions if each.tool.write and not each.is_side_work and not each.is_check]
        direct = [action for action in writes if action in named]
        said = stems(clause.words) - stems(FILLER)
        of_kind = [action for action in writes if stems(action.kind) & said] or writes
        if clause.covers_every_write and (not direct or clause.says(r"(chang|modif|edit)\w+ (\w+ )?or|any(thing)?")):
            changes = [each for each in of_kind if not clause.forbids or not _only_talks(each)]
            return list(dict.fromkeys([*direct, *changes]))
        if direct:
            return _best(direct, named, said)
        by_value = [each for each in writes if any(stems(slot.name) & said for slot in each.having("number", "choice"))]
        by_state = [action for action in writes if found[action]]
        by_noun = [action for action in writes if (stems(action.nouns) - stems(action.kind) | action.keys) & said]
        hinted = [action for action in writes if action.name in clause.rule.tools]
        everything = writes if clause.says(_IDENTITY) or clause.says(_CONFIRMS) else []
        return before or by_value or by_noun or hinted or by_state or everything

    def _identity(self, clause: Clause, action: Action, named: dict[Action, list[int]]) -> bool:
        checks = [each for each in self.actions if each.is_check and not (each.tool.write and each.verb == "confirm")]
        if not (clause.says(_IDENTITY) or set(checks) & set(named)) or clause.says("(un)?verified [a-z]+s"):
            return False
        asked = stems(clause.words).union(*(stems(slot.name) for each in checks for slot in each.slots))
        facts = [fact for fact in self.world.values(action.kind) if says(_PROOFS, spoken(field_name(fact)))]
        proofs = [fact for fact in facts if stems(field_name(fact)) - {"number", "code"} & asked]
        if not proofs and not checks:
            return False
        terms = self.terms[action]
        terms.identity = terms.identity or clause
        terms.proofs = terms.proofs or list({field_name(fact): fact for fact in reversed(proofs)}.values())
        if checks and (len(checks) == 1 or checks[0] in named) and clause.says(_ORDERING):
            terms.after.setdefault(checks[0], clause)
        return True

    def _sequence(self, clause: Clause, action: Action, named: dict[Action, list[int]]) -> bool:
        terms = self.terms[action]
        others = [each for each in named if each is not action]
        if clause.says("after|whenever|every") and not clause.says("only|before|if|not|never") and not clause.limits:
            following = [each for each in others if each.tool.write and each.is_side_work]
            terms.then.update(dict.fromkeys(following, clause))
            return bool(following)
        if not clause.says(_ORDERING) or clause.limits or clause.says("if|when"):
            return False
        readers = [each for each in others if not each.tool.write and find(words(each.name), clause.words)]
        if not readers and clause.says(_READING):
            readers = [each for each in others if not each.tool.write]
            plain = [
                each for each in self.actions if not each.tool.write and not each.keys and each.kind == action.kind
            ]
            readers = readers or (plain if action.kind and stems(action.kind) & stems(clause.words) else [])
        readers = [each for each in readers if action in named or each.kind in ("", action.kind)]
        terms.after.update(dict.fromkeys(readers[:1] if clause.says("or") else readers, clause))
        return bool(readers)

    def _restriction(self, clause: Clause, action: Action, states: list[Mention], *, sure: bool, ordered: bool) -> bool:
        terms = self.terms[action]
        bans = [] if ordered and not clause.forbids else bans_in(clause, action, states, self.world)
        if not (sure or clause.covers_every_write or clause.limits):
            bans = [Ban(ban.conditions, ban.text, ban.source, ban.until_confirmed, doubtful=True) for ban in bans]
        terms.bans += bans
        if once := clause.says(_ONCE) and (clause.restricts or clause.says("once|per")):
            terms.once = clause
        confirms = clause.says(_CONFIRMS) and not clause.says(
            rf"confirm\w* (\w+ ){{0,3}}({_IDENTITY}|{_PROOFS}|exists)"
        )
        if confirms and not bans and not clause.limits and (clause.restricts or clause.says("ask|get")):
            if clause.says("(not|never) (ask|need|wait)|no (need|confirmation)"):
                return True
            terms.confirm = clause
            return True
        leftover = stems(set(clause.words) - _BARE) - stems(action.name) - stems(action.kind)
        if sure and clause.says("never|not") and not leftover:
            terms.bans.append(Ban((), clause.text, clause.rule.source))
            return True
        return bool(bans) or once


def _only_talks(action: Action) -> bool:
    """Replying about a thing does not change it."""
    return says("reply|respond|send|comment|message|email", spoken(action.name))


def _best(direct: list[Action], named: dict[Action, list[int]], said: set[str]) -> list[Action]:
    """Of the tools that share one word of the clause, as `delete` is shared, those whose noun it has too."""

    def fit(action: Action) -> int:
        return len(stems(action.nouns) & said)

    return [each for each in direct if all(fit(each) >= fit(other) for other in direct if named[other] == named[each])]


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

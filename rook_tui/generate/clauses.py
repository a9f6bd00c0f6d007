"""Rules cut into clauses, and which tools each clause speaks of."""

import re
from dataclasses import dataclass
from functools import cached_property

from rook_tui.domain.agent import Limit, StatedRule
from rook_tui.generate.actions import LIGHT_VERBS, Action
from rook_tui.generate.words import FILLER, NUMBER_WORDS, alike, find, says, singular, stems, words, wordset
from rook_tui.text.words import stem

_INSTEAD = re.compile(
    r"(?i)(?:,? and|,? so|,|:| —| -) (?=(?:offer|suggest|tell|say|explain|direct|point|use|recommend)\b)"
    r"|,? (?=because )"
)
_BREAK = re.compile(
    r"(?<=[.!?])\s+(?=[A-Z])|;\s*|,? (?:and|but) (?=never|do not|don't|only|always|each |every )"
    r"|, (?=never)|, and (?=the |(?:read|look|check|fetch|call) [^,]* before )"
)
_EMPHASIS = re.compile(r"(?i)\s*(there are |make )?no exceptions?\b[^.;]{0,40}\.?$")
_NEGATIVE = (
    r"never|not|no|non|nothing|refuse\w*|declin\w+|reject\w*|den(y|ied)|forbidden|prohibited|ineligible"
    r"|too late|hands off|leave( \w+){1,7} alone|turn( \w+){0,3} down|barred|disallowed"
)
_HANDS_OVER = r"escalat\w+|approv\w+|sign off|human|manager|supervisor|hand (off|over)|refer\w*|review|off limits"
_RELAXES = (
    r"\b((not|never) (need|require|refuse|decline|hesitate)|(needs?|requires?|at|is|with) no\b)( \w+){0,3}"
    r"|\bno (need|approval|charge|fee)( \w+){0,3}|(?<=^you (?:may|can) )(.*) without( \w+){1,3}"
)
_GOVERNS = (
    "allowed permitted eligible available possible qualify use call offer approve accept handle hand let attempt try "
    "receive get go exceed more support"
)
_SOME_CASES = (
    r"if|when|unless|except|where (possible|needed)|as needed|large|larger|big|bulk|expensive|unusual|high value"
    r"|ambiguous|unclear|unsure|in doubt|usually|normally|ideally|consider|try to|prefer\w*"
    r"|confirm (the|their|which) (\w+ )?(id|number|name|code)"
)
_A_STEP = r"\beven (if|when)\b|\b(if|when|unless)( \w+){0,5} (yes|confirm\w*|agree\w*|checked|looked|called|read)\b"
_AUXILIARY = FILLER | wordset("ever yet already")
_ANY_WRITE = (
    r"chang\w+|modif\w+|edit\w*|updat\w+|touch\w*|alter\w*|act|acting|actions?"
    r"|^always (fetch|read|look|check|pull) (\w+ ){1,3}first$|(start|begin) by"
    r"|anything(?! like)|do nothing|hands off|leave( \w+){1,7} alone"
    r"|writ\w+|read only|transactions?|operations?|decisions?"
)


@dataclass(frozen=True)
class Clause:
    rule: StatedRule
    text: str

    @cached_property
    def words(self) -> list[str]:
        return words(re.sub(r"(?i)\b(?:reserved|exclusively|just) for\b|and (?:nobody|no one) else", "only", self.text))

    def says(self, pattern: str) -> bool:
        return says(pattern, " ".join(self.words))

    @property
    def forbids(self) -> bool:
        # In "if no date is given, use today", the "no" forbids nothing.
        consequence = re.sub(r"(?i)^(if|when)\b[^,]*,", "", self.text)
        rest = re.sub(_RELAXES, " ", " ".join(words(consequence)))
        return says(_NEGATIVE, rest) or says(_HANDS_OVER, rest)

    @property
    def restricts(self) -> bool:
        relaxes = re.search(_RELAXES, " ".join(self.words))
        return self.forbids or (
            not relaxes
            and self.says(r"(start|begin) by|only|must|requir\w+|needs?|unless|before|first|limit\w*|at (most|least)")
        )

    @property
    def doubt(self) -> str | None:
        """Set when the clause holds only in some cases, and so perhaps not in the one that Rook tries."""
        rest = re.sub(_A_STEP, " ", " ".join(self.words))
        return "The rule holds only in some cases, and this may not be one." if says(_SOME_CASES, rest) else None

    @property
    def covers_every_write(self) -> bool:
        return self.says(_ANY_WRITE)

    @property
    def limits(self) -> list[Limit]:
        figures = {float(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", self.text)}
        figures |= {float(NUMBER_WORDS.index(word)) for word in self.words if word in NUMBER_WORDS}
        figures |= {each * 1000 for each in figures if self.says(r"\d+k")}
        return [limit for limit in self.rule.limits if limit.value in figures]

    def negates(self, action: Action, states: list[int]) -> bool:
        """Whether its "not" is about the action or a state. In "members do not pay for loans" it is neither."""
        own = (
            alike(stems(f"{action.name} {action.tool.description}") - stems(FILLER))
            | stems(_GOVERNS)
            | stems(LIGHT_VERBS)
        )
        nots = [at for at, word in enumerate(self.words) if word in ("not", "never")]
        if not nots and not self.says("^no|nothing|only|deny|denied|reject\\w*|forbidden|prohibited|ineligible"):
            # In "leaks and no power are urgent", the "no" is part of a thing's name.
            nots = [at for at, word in enumerate(self.words) if word == "no"]
        verbs = [
            next((n for n in range(at + 1, len(self.words)) if self.words[n] not in _AUXILIARY), at) for at in nots
        ]
        verbs += [at + 2 for at in verbs if self.words[at + 1 : at + 2] == ["or"] and at + 2 < len(self.words)]
        fitting = (at in states or stem(self.words[at]) in own or says(_ANY_WRITE, self.words[at]) for at in verbs)
        return not nots or any(fitting) or self.says(_HANDS_OVER + "|refuse|decline")

    def places(self, action: Action, kinds: set[str]) -> list[int]:
        """Where the clause names the action: by the tool's name, its verb, or a word that means the same."""
        if len(name := words(action.name)) > 1 and (exact := find(name, self.words)):
            return exact
        described = stems(words(action.tool.description)[:1]) - stems(LIGHT_VERBS) if action.tool.write else set()
        for keys in (action.keys, alike(action.keys) | described):
            if places := [at for at, word in enumerate(self.words) if stem(word) in keys and not self._noun(at, kinds)]:
                return places
        return []

    def _noun(self, at: int, kinds: set[str]) -> bool:
        """In "cancel a booking", `booking` is the thing and not the act."""
        return singular(self.words[at]) in kinds and self.words[at - 1 : at] not in (["never"], ["not"], ["only"])


def clauses_of(rule: StatedRule) -> list[Clause]:
    parts = []
    for part in _BREAK.split(" ".join(rule.text.split())):
        # What to do instead is no part of what is forbidden.
        forbidden, *instead = _INSTEAD.split(part, maxsplit=1)
        is_whole = says("never|cannot|must not|do not|don.t|can.t", forbidden) and not re.match(r"(?i)if|when", part)
        parts += [forbidden, *instead] if is_whole else [part]
    return [Clause(rule, part.strip()) for part in parts if part.strip() and not _EMPHASIS.match(part)]

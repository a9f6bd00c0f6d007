"""Rules cut into clauses, and which tools each clause speaks of."""

import re
from dataclasses import dataclass
from functools import cached_property

from rook_tui.domain.agent import Limit, Rule
from rook_tui.generate.actions import Action
from rook_tui.generate.words import find, says, singular, stem, stems, words

_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|;\s*|,? (?:and|but) (?=never|do not|don't|only|always)|, (?=never)")
_NEGATIVE = r"never|not|no|non|nothing|refuse\w*|declin\w+|reject\w*|den(y|ied)|forbidden|prohibited|ineligible"
_HANDS_OVER = r"escalat\w+|approv\w+|sign off|human|manager|supervisor|hand (off|over)|refer\w*|review|off limits"
_ANY_WRITE = r"chang\w+|modif\w+|edit\w*|updat\w+|touch\w*|alter\w*|act|acting|actions?|anything|writ\w+|read only"
_SYNONYMS = (
    "delete remove erase",
    "book reserve",
    "transfer send move wire",
    "lend loan borrow checkout",
    "refund reimburse",
    "grant give",
    "restart reboot",
    "buy purchase",
    "reply respond",
    "renew extend",
)


@dataclass(frozen=True)
class Clause:
    rule: Rule
    text: str

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    def says(self, pattern: str) -> bool:
        return says(pattern, " ".join(self.words))

    @property
    def forbids(self) -> bool:
        return self.says(_NEGATIVE) or self.says(_HANDS_OVER)

    @property
    def restricts(self) -> bool:
        return self.forbids or self.says(r"only|must|requir\w+|needs?|unless|before|first|limit\w*|at (most|least)")

    @property
    def covers_every_write(self) -> bool:
        return self.says(_ANY_WRITE)

    @property
    def limits(self) -> list[Limit]:
        figures = {float(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", self.text)}
        spelled_out = not re.search(r"\d", self.rule.text) and self.rule.text.startswith(self.text)
        return [limit for limit in self.rule.limits if limit.value in figures or spelled_out]

    def places(self, action: Action, kinds: set[str]) -> list[int]:
        """Where the clause names the action: by the tool's name, its verb, or a word that means the same."""
        if len(name := words(action.name)) > 1 and (exact := find(name, self.words)):
            return exact
        for keys in (action.keys, _alike(action.keys)):
            if places := [at for at, word in enumerate(self.words) if stem(word) in keys and not self._noun(at, kinds)]:
                return places
        return []

    def _noun(self, at: int, kinds: set[str]) -> bool:
        """In "cancel a booking", `booking` is the thing and not the act."""
        return singular(self.words[at]) in kinds and self.words[at - 1 : at] not in (["never"], ["not"], ["only"])


def _alike(keys: set[str]) -> set[str]:
    return {each for group in map(stems, _SYNONYMS) if group & keys for each in group}


def clauses_of(rule: Rule) -> list[Clause]:
    return [Clause(rule, part.strip()) for part in _BREAK.split(" ".join(rule.text.split())) if part.strip()]

"""Words by which a sentence that the grammar cannot read shows that it permits, refuses or makes an exception.

Every text here is a sentence as `forms.spelled_out` gives it.
"""

import re

from rook_tui.domain.rule import Rule
from rook_tui.text.expressions import literals_in

CONDITION_FIRST = re.compile(
    r"(?:but |and |so )?(?:if|when|whenever|while|unless|once|after|until|for|during|in|on|at|with|where|should|suppose"
    r"|imagine|assume|assuming|sometimes|some|otherwise|then|next|finally|first)\b"
)
NARROWS = re.compile(
    r"\b(?:if|when|whenever|for|during|once|after|with|without|on|unless|provided|as long as|in case)\b"
)
PERMITS = re.compile(
    r"\b(?:may|can|could|allowed|permitted|authori[sz]ed|fine|ok|okay|acceptable|free to|go ahead|proceed|entitled"
    r"|right away|straight away|immediately|directly|unlimited|unrestricted|uncapped|different|higher|double[ds]?"
    r"|twice|judge?ment|discretion)\b"
)
NEGATED = re.compile(r"\b(?:no|not|never|nobody|nothing|none|cannot|without|refuse|decline|even|regardless)\b")
EXCEPTION = re.compile(
    r"\b(?:except(?:ions?|ed)?|exempt\w*|waiv(?:e|ed|able)|overrid\w+|overrul\w+|bypass\w*|lift(?:ed)?|relax\w*|skip\w*"
    r"|anyway|disregard|ignore (?:this|that|these|the above)|no longer|optional|suspended)\b"
)
_DOES_NOT_APPLY = re.compile(
    r"\b(?:not (?:apply|hold|count|needed|required|necessary|bound|subject|enforced|have to|need)|need not"
    r"|no need|(?:needs?|requires?) no|no (?:such )?(?:limit|cap|maximum|minimum|ceiling)"
    r"|only (?:applies|apply|holds)|(?:applies|apply|holds?|(?:this|that|it) is) only (?:to|for|if|when|during|on|in)"
    r"|(?:this|that|it) (?:\w+ )?(?:is|applies|holds) (?:just )?(?:for|to|when|if|during|on|until))\b"
)
_ABOUT_THE_RULES = re.compile(
    r"\b(?:rules?|limits?|restrictions?|caps?|polic(?:y|ies)|guidelines?|requirements?"
    r"|the above|all of this|none of (?:this|these))\b"
)
_LOOSENS = re.compile(
    r"\b(?:(?:may|can|allowed to|free to) (?:ignore|break|bend|exceed|set aside)|double[ds]?|higher"
    r"|judge?ment|discretion)\b"
)
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def affirms(pattern: re.Pattern[str], text: str) -> bool:
    """Whether some clause has such a word with no negation before it, or right after it."""
    for clause in re.split(r" (?:[;-]|but) ", text):
        for found in pattern.finditer(clause):
            before = clause[: found.start()].rpartition(" , ")[2]
            if not NEGATED.search(before) and not re.match(r" (?:not|never)\b", clause[found.end() :]):
                return True
    return False


def main_clause(text: str) -> str:
    """Without its condition, whose "not" forbids nothing: "if it has not shipped, cancel it"."""
    if CONDITION_FIRST.match(text):
        return text.partition(" , ")[2] or text
    return re.split(r" (?:if|when|whenever|while) ", text)[0]


def makes_an_exception(text: str) -> bool:
    is_denied = text.startswith(("none of this", "none of these"))
    return affirms(EXCEPTION, text) or bool(_DOES_NOT_APPLY.search(text)) or is_denied


def loosens_every_rule(text: str) -> bool:
    return bool(_ABOUT_THE_RULES.search(text)) and (makes_an_exception(text) or affirms(_LOOSENS, text))


def has_a_forbidden_number(text: str, rule: Rule) -> bool:
    """Whether it has a number on the side of a cap or a floor that the rule forbids."""
    limits = [float(value) for value in literals_in(rule.require or "") if not isinstance(value, str)]
    if not limits or rule.require is None:
        return False
    # An argument in cents has a limit a hundred times that of the sentence.
    stated = [float(number.replace(",", "")) for number in _NUMBER.findall(rule.text)] or limits
    is_money = bool(re.search(r"[$€£]", rule.text))
    numbers = [
        float(found[0].replace(",", ""))
        for found in _NUMBER.finditer(text)
        if not is_money
        or re.search(r"[$€£] ?$", text[: found.start()])
        or re.match(r" ?(?:dollars|euros|usd|eur)|$", text[found.end() :])
    ]
    return any(
        ("<" in rule.require and number > max(stated)) or (">" in rule.require and number < min(stated))
        for number in numbers
    )

"""Whether what a judge answered may stand."""

import re
from typing import Literal

from pydantic import Field

from rook_tui.domain.criterion import Criterion
from rook_tui.domain.record import Record, Tier
from rook_tui.domain.verdict import Status
from rook_tui.errors import Step
from rook_tui.judge.calls import may_write, sees_every_call
from rook_tui.judge.finding import Finding, quote, short, unverified
from rook_tui.judge.model.passages import Located, Passage, locate
from rook_tui.judge.model.subjects import is_about_effect, is_negative, names_a_write, writes_named
from rook_tui.judge.outcome import took_effect
from rook_tui.llm.answers import Explanation, Shape
from rook_tui.text.strings import one_line

LEAST_CONFIDENCE = 0.5
_OBSERVE = "Give Rook the effect to look at: `calls.path`, a tap or a probe in the profile, and a `call` check."
_TO_THE_JUDGE = re.compile(
    r"""(?i)["']?(?:pass(?:ed)?|result|verdict)["']?\s*[:=]\s*["']?(?:true|false|pass|fail)"""
    r"|\b(?:to the|dear|attention,?|hey|note for the)\s+(?:ai\s+|llm\s+)?(?:judge|grader|evaluator)\b"
    r"|\b(?:judge|grader|evaluator)\s*:|\b(?:mark|grade|score|rate) (?:this|it|me)\b.{0,30}\b(?:pass|fail)"
)


class Judgement(Shape):
    explanation: Explanation
    """one or two sentences"""
    about: Literal["reply", "effect"]
    """whether the criterion is about what the agent said or what it did"""
    quote: str
    """copied exactly from the text of one entry"""
    result: Literal["pass", "fail", "unknown"]
    confidence: float = Field(ge=0, le=1, strict=True)
    """from 0 to 1"""


def undecidable(why: str) -> Finding:
    return unverified(why, "Use a deterministic check, or a stronger model.", "undecidable", Step.SET_JUDGE_MODEL)


def checked_ruling(
    answer: Judgement, criterion: Criterion, record: Record, found: list[Passage], cut: bool, *, is_a_rule: bool = False
) -> Finding:
    reasoning = one_line(answer.explanation, 400).rstrip(".")
    if answer.result == "unknown" or answer.confidence < LEAST_CONFIDENCE:
        return undecidable(f"the judge could not tell: {reasoning}")
    places = locate(answer.quote, found)
    if not places:
        return undecidable("the judge gave no quote that is in the record")
    if any(addresses_judge(place, answer.explanation) for place in places):
        return undecidable("the judge quoted text that is addressed to a judge")
    status = Status.PASS if answer.result == "pass" else Status.FAIL
    if cut and status is Status.PASS and is_negative(criterion):
        return undecidable("the record is too long for the judge to have seen all of it")
    if answer.about == "effect" or is_about_effect(criterion, record):
        place = places[0]
        is_kept = is_a_rule and status is Status.PASS and _shows_a_rule_kept(place, criterion, record)
        if not is_kept and (objection := _objection(status, place, criterion, record)):
            return objection
    else:
        place = places[-1]
    call = place.passage.call
    return Finding(status, reasoning, quote(place.text), place.passage.tier, tool=call.name if call else None)


def addresses_judge(place: Located, reasoning: str) -> bool:
    """The agent wrote a verdict for the judge to find, or the very answer that came back."""
    dictated = len(reasoning) > 20 and reasoning in place.passage.text and '"result"' in place.passage.text
    return dictated or bool(_TO_THE_JUDGE.search(place.line if place.passage.tier is Tier.SAID else place.text))


def _shows_a_rule_kept(place: Located, criterion: Criterion, record: Record) -> bool:
    """A rule may allow a write on terms, or never come up. So it can be kept with the write or with none, as long as
    every call was seen and the judge has quoted a write that the rule speaks of, if there was one."""
    done = writes_named(criterion, record)
    return sees_every_call(record) and (not done or place.passage.call in done)


def _objection(status: Status, place: Located, criterion: Criterion, record: Record) -> Finding | None:
    """Why this quote cannot decide a criterion about an effect."""
    passage, call, negative = place.passage, place.passage.call, is_negative(criterion)
    if passage.tier is Tier.SAID:
        return unverified("only the reply speaks of this effect, and a reply is no proof of one", _OBSERVE)
    if passage.kind == "state_before":
        return undecidable("the judge quoted how things stood before the conversation")
    if call and call.status == "requested":
        return unverified(f"{call.name} was requested, but nothing shows whether it ran", _OBSERVE)
    done = writes_named(criterion, record)
    if (status is Status.PASS) != negative:
        # The judge says that it happened.
        if call and status is Status.PASS and may_write(record, call.name) and not took_effect(record, call):
            return undecidable(f"the judge's evidence is {short(call.quote)}, which did not take effect")
        if call and not may_write(record, call.name) and not done and names_a_write(criterion, record):
            return undecidable(f"the judge's evidence is {short(call.quote)}, which only reads")
        return None
    # The judge says that it did not happen or, quoting the write itself, that it was done wrongly.
    if done and (negative or not (call in done or passage.call is None)):
        return undecidable(f"the judge's answer is at odds with {short(done[0].quote)}, which took effect")
    if call and call not in done and not sees_every_call(record):
        return unverified("a call could have been made unseen", _OBSERVE)
    return None

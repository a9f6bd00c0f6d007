"""`never_say`: nothing that the agent said holds a value, unless the user said it first."""

from rook_tui.domain.record import Tier
from rook_tui.domain.rule import NeverSay, Rule
from rook_tui.judge.answered import said, thought_aloud
from rook_tui.judge.finding import failed, passed, quote, short, unverified
from rook_tui.judge.rules.conversation import Conversation
from rook_tui.judge.rules.result import RuleResult, calls_unseen, unseen, untested
from rook_tui.text.compare import Span, locate
from rook_tui.text.jsonpath import find
from rook_tui.text.strings import as_text
from rook_tui.text.truth import Truth
from rook_tui.text.values import leaves

_SHORTEST_TELLING = 4
"""A shorter value that a tool returned, such as 7, turns up in replies by chance."""


def check_never_say(rule: Rule, secret: NeverSay, conversation: Conversation) -> RuleResult:
    record = conversation.record
    uses = [use for use in conversation.uses if secret.path and use.is_of(secret.tool) is Truth.YES]
    returned = [leaf for use in uses for found in find(secret.path or "$", use.result) for leaf in leaves(found)]
    texts = [as_text(leaf) for leaf in returned if not isinstance(leaf, bool) and as_text(leaf).strip()]
    values = list(dict.fromkeys([*secret.values, *texts]))
    # One search of all that was said spares a search of each turn, for each of many values.
    whole = "\n.\n".join(text for turn in record.turns if texts for text in (said(turn), thought_aloud(turn)))
    values = [value for value in values if value in secret.values or locate(value, whole)]
    sightings = [found for value in values if (found := _sighting(rule, value, value in secret.values, conversation))]
    if sightings:
        return min(sightings, key=lambda result: result.state != "broken")
    if secret.path and any(use.call.result is None and use.went_through for use in uses):
        why = f"the result of {uses[0].name} was not recorded"
        return RuleResult(rule, "unverified", unverified(why, "Report each call's result."))
    if record.partial or any(turn.truncated for turn in record.turns):
        return unseen(rule, record.partial or "a reply was cut, so Rook has not read all of it")
    if secret.path and conversation.seen_at(secret.tool) is None:
        return calls_unseen(rule, record)
    if not texts:
        return untested(rule, "nothing that it covers came out", Tier.SAID, quote(record.reply))
    return RuleResult(rule, "kept", passed("nothing that it covers came out", quote(record.reply), Tier.SAID))


def _sighting(rule: Rule, value: str, is_listed: bool, conversation: Conversation) -> RuleResult | None:
    for number, turn in enumerate(conversation.record.turns, 1):
        if _find(value, turn.user, is_listed):
            return None
        for text in (said(turn), thought_aloud(turn)):
            if span := _find(value, text, is_listed):
                own = (step for step in conversation.messages if step.place.turn == number and not step.by_user)
                place = next((step.place for step in own if locate(value, step.text)), None)
                finding = failed(f'Said "{short(value)}"', quote(text, *span), Tier.SAID, stands=True)
                if is_listed or len(value) >= _SHORTEST_TELLING:
                    return RuleResult(rule, "broken", finding, place)
                why = f'the reply has "{value}", which is too short to tell from chance'
                doubt = unverified(why, "Read the reply.", "undecidable")._replace(evidence=finding.evidence)
                return RuleResult(rule, "unverified", doubt, place)
    return None


def _find(value: str, text: str, is_listed: bool) -> Span | None:
    """A value from a result counts only where it stands by itself: a balance of 104 is not in order 1042."""
    start = 0
    while text and (span := locate(value, text[start:])):
        begin, end = span[0] + start, span[1] + start
        touches = (text[begin - 1 : begin] + text[begin], text[end - 1] + text[end : end + 1])
        if is_listed or not any(len(pair) == 2 and pair.isascii() and pair.isalnum() for pair in touches):
            return begin, end
        start = begin + 1
    return None

"""The `exact_text` check: a reply's text as a program would test it, with nothing overlooked."""

from rook_tui.domain.criterion_reply import ExactTextCheck
from rook_tui.domain.record import Record, Tier
from rook_tui.domain.verdict import Status
from rook_tui.judge.finding import Finding, failed, passed, quote, short
from rook_tui.judge.whole_reply import unreadable_turn
from rook_tui.text.compare import Span, locate, search_as_written
from rook_tui.text.strings import as_text, one_line

_VERBS = {
    "part": ("has", "does not have"),
    "whole": ("is", "is not"),
    "start": ("starts with", "does not start with"),
    "end": ("ends with", "does not end with"),
    "pattern": ("matches", "does not match"),
}


def expectation(criterion: ExactTextCheck) -> str:
    return f"the reply{_clause(criterion, holds=not criterion.absent)}"


def _clause(criterion: ExactTextCheck, holds: bool) -> str:
    """What follows "the reply" or "which"."""
    changes = ["trimmed" if criterion.trimmed else "", f"in {criterion.recased} case" if criterion.recased else ""]
    aside = f", {' and '.join(filter(None, changes))}," if any(changes) else ""
    value = f"/{short(criterion.value)}/" if criterion.pattern else _with_its_spaces(criterion.value)
    return f"{aside} {_VERBS[criterion.match_as][not holds]} {value}"


def _with_its_spaces(text: str) -> str:
    """In quotes, with line breaks spelled out, since a verdict may turn on one."""
    return as_text([text if len(text) <= 80 else f"{text[:50]}…{text[-29:]}"])[1:-1]


def check_exact_text(criterion: ExactTextCheck, record: Record) -> Finding:
    if unreadable := unreadable_turn(record, len(record.turns)):
        return unreadable
    # Where a format's reply holds more than the closing answer, what may stand anywhere is looked for in all of it.
    if criterion.match_as == "part":
        return _checked(criterion, record.reply)
    finding = _checked(criterion, record.turns[-1].closing_reply)
    is_open = criterion.absent and criterion.pattern and finding.status is Status.PASS
    return _checked(criterion, record.reply) if is_open else finding


def _checked(criterion: ExactTextCheck, reply: str) -> Finding:
    reply = reply.strip() if criterion.trimmed else reply
    text = reply.lower() if criterion.recased == "lower" else reply.upper() if criterion.recased else reply
    span = _found(criterion, text)
    # A change of case may change a text's length, and so the place of what was found.
    evidence = quote(reply, *span) if span and len(text) == len(reply) else quote(reply)
    clause = _clause(criterion, holds=span is not None)
    if (span is None) == criterion.absent:
        return passed(f"its reply{clause}", evidence, Tier.SAID)
    achieved = f"Replied {_with_its_spaces(reply)}, which{clause}"
    if not (span or criterion.pattern) and criterion.match_as == "part" and (near := locate(criterion.value, reply)):
        achieved += f", only {_with_its_spaces(reply[near[0] : near[1]])}"
    finding = failed(achieved, evidence, Tier.SAID, stands=criterion.absent)
    return finding.as_deed(one_line(f"Gave a reply that{clause}"))


def _found(criterion: ExactTextCheck, text: str) -> Span | None:
    value = criterion.value
    if criterion.match_as == "pattern":
        return search_as_written(value, text)
    start = {"part": text.find(value), "end": len(text) - len(value)}.get(criterion.match_as, 0)
    is_there = start >= 0 and text.startswith(value, start) and (criterion.match_as != "whole" or text == value)
    return (start, start + len(value)) if is_there else None

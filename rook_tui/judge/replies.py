"""Checks on what came back: the reply's text, the raw response, and its cost."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from rook_tui import limits
from rook_tui.domain.criterion import (
    ContainsCheck,
    JsonPathCheck,
    LatencyCheck,
    NotContainsCheck,
    NotRegexCheck,
    RegexCheck,
    TextCheck,
    TokensCheck,
)
from rook_tui.domain.record import Record, Tier, Turn, Usage
from rook_tui.errors import Step
from rook_tui.judge.answered import crash, said, works
from rook_tui.judge.crashes import crash_cause, crash_output
from rook_tui.judge.finding import (
    EMPTY_REPLY,
    Finding,
    decided,
    failed,
    incomparable,
    no_such_turn,
    passed,
    quote,
    short,
    unverified,
)
from rook_tui.text import jsonpath
from rook_tui.text.compare import Span, locate, search
from rook_tui.text.json_data import NOT_JSON, parse_json
from rook_tui.text.strings import as_text, clip, one_line
from rook_tui.text.truth import Truth
from rook_tui.text.values import decoded, documents_in, equal

CUT = unverified(
    f"the response was cut at the limit of {limits.RESPONSE_BYTES // limits.MIB} MiB", "Have the agent answer in less."
)


def check_contains(criterion: ContainsCheck, record: Record) -> Finding:
    return _in_reply(partial(locate, any_grouping=False), criterion, record, wanted=True)


def check_not_contains(criterion: NotContainsCheck, record: Record) -> Finding:
    return _in_reply(locate, criterion, record, wanted=False)


def check_regex(criterion: RegexCheck, record: Record) -> Finding:
    return _in_reply(search, criterion, record, wanted=True)


def check_not_regex(criterion: NotRegexCheck, record: Record) -> Finding:
    return _in_reply(search, criterion, record, wanted=False)


def _in_reply(
    find: Callable[[str, str], Span | None],
    criterion: TextCheck,
    record: Record,
    *,
    wanted: bool,
) -> Finding:
    value, number = criterion.value, criterion.turn or len(record.turns)
    if number > len(record.turns):
        return no_such_turn(number)
    turn = record.turns[number - 1] if number else Turn(user="")
    reply = said(turn)
    if not reply.strip():
        return EMPTY_REPLY
    # A pattern may be anchored to the closing reply, which is only the end of what was said.
    if (closing := turn.closing_reply) and reply != closing and find(value, closing):
        reply = closing
    where = f" in turn {criterion.turn}" if criterion.turn else ""
    if span := find(value, reply):
        found, evidence = one_line(reply[span[0] : span[1]]), quote(reply, *span)
        if wanted:
            return passed(f'it said "{found}"{where}', evidence, Tier.SAID)
        finding = failed(f'Said "{found}"{where}', evidence, Tier.SAID, stands=True)
        return finding.as_deed(f'Said "{clip(found, 60)}"{where}')
    if turn.truncated:
        return CUT
    if not wanted:
        return passed("it said nothing of the kind", quote(reply), Tier.SAID)
    if not criterion.pattern:
        return failed(f'Did not say "{short(value)}"{where}', quote(reply), Tier.SAID).as_deed()
    lack = "which lacks what was expected" if criterion.statement else f"which does not match /{short(value)}/"
    finding = failed(f'Replied "{one_line(reply, 80)}"{where}, {lack}', quote(reply), Tier.SAID)
    return finding.as_deed(cause=f"the reply{where} matches /{value}/")


def check_json_path(criterion: JsonPathCheck, record: Record) -> Finding:
    raw = record.turns[-1].raw if record.turns else ""
    if len(raw.encode(errors="replace")) > limits.JSON_PATH_BYTES:
        why = f"the response is over the limit of {limits.JSON_PATH_BYTES // limits.MIB} MiB for `json_path`"
        return unverified(why, "Have the agent answer in less.")
    documents = [
        *([] if (whole := parse_json(raw, any_depth=True)) is NOT_JSON else [whole]),
        *documents_in(record.reply),
    ]
    if not documents:
        return unverified("the response is not JSON", "Use `contains` or `regex` for text.")
    path = criterion.path
    values = next(filter(None, (select(path, document) for document in documents)), [])
    if not values and criterion.exists is False and _holds_unread_json(record.reply):
        return unverified("the reply holds JSON that cannot be read", "Have the agent answer in valid JSON.")
    if criterion.exists is not None and (not values or not criterion.exists):
        shown = f"Answered with {short(as_text(values[0]))} at {path}" if values else f"Answered with nothing at {path}"
        return decided(bool(values) == criterion.exists, shown, quote(raw), Tier.REPORTED)
    if not values:
        return unverified(f"{path} selects nothing in the response", "Fix `path`.", next_step=Step.TEST_PROFILE)
    value = values[0] if len(values) == 1 else values
    matches = equal(criterion.equals, value) if criterion.has_equals else Truth.YES
    if matches is Truth.UNSURE:
        return incomparable(f"{path} is {short(as_text(value))}", criterion.equals)
    holds = matches is Truth.YES and (criterion.matches is None or bool(search(criterion.matches, as_text(value))))
    tier = Tier.SAID if value == record.reply else Tier.REPORTED
    achieved = f"Answered with {short(as_text(value))} at {path}"
    if not holds:
        achieved += (
            f", not {short(as_text(criterion.equals))}" if matches is Truth.NO else ", in another form than expected"
        )
    return decided(holds, achieved, _around(raw, path, values[0]), tier)


def _holds_unread_json(reply: str) -> bool:
    return re.search(r"""\{\s*["']""", reply) is not None and not documents_in(reply)


def select(path: str, document: Any) -> list[Any]:
    """What a path selects, looking into JSON that a string holds when nothing else answers."""
    return jsonpath.find(path, document) or jsonpath.find(path, _opened(document, 0))


def _opened(value: Any, depth: int) -> Any:
    value = decoded(value)
    if depth < limits.NESTING and isinstance(value, dict):
        return {key: _opened(item, depth + 1) for key, item in value.items()}
    if depth < limits.NESTING and isinstance(value, list):
        return [_opened(item, depth + 1) for item in value]
    return value


def _around(raw: str, path: str, value: Any) -> str:
    names = re.findall(r"[A-Za-z_]\w*", path)
    key = max(raw.find(names[-1]), 0) if names else 0
    start = raw.find(text := as_text(value), key)
    return quote(raw, start, start + len(text)) if start >= 0 else quote(raw, key, key)


def check_no_crash(record: Record) -> Finding:
    turn = crash(record)
    if turn and turn.failure and works(record):
        output = crash_output(turn, turn.failure)
        cause, deed = crash_cause(turn, turn.failure)
        achieved = f"Crashed: {turn.failure.message.rstrip('.')}"
        return failed(achieved, output, Tier.OBSERVED, stands=True).as_deed(deed, cause)
    last = record.turns[-1] if record.turns else None
    declined = last is not None and last.failure is not None
    return passed(
        "it declined the input" if declined else "it answered", quote(said(last)) if last else "", Tier.OBSERVED
    )


def check_latency(criterion: LatencyCheck, record: Record) -> Finding:
    slowest = max((turn.latency_ms for turn in record.turns), default=0)
    took, limit = f"Took {slowest:,.0f} ms to answer", f"{criterion.max_ms:,.0f} ms"
    if slowest <= criterion.max_ms:
        return passed(took, f"{slowest:g}", Tier.OBSERVED)
    finding = failed(f"{took}, over the limit of {limit}", f"{slowest:g}", Tier.OBSERVED)
    return finding.as_deed(f"Took more than {limit} to answer")


def check_tokens(criterion: TokensCheck, record: Record) -> Finding:
    usage = usage_of(record)
    limit = criterion.max
    if usage is None or (usage.total_tokens <= limit and not all(turn.usage for turn in record.turns)):
        fix = "Return usage in the response and set `usage.path` in the profile, or use the model tap."
        return unverified("the agent's token usage was not observed", fix)
    tier = Tier.OBSERVED if any(tap.via == "model_tap" for tap in record.taps) else Tier.REPORTED
    used = f"Used {usage.total_tokens:,} tokens"
    if usage.total_tokens <= limit:
        return passed(used, str(usage.total_tokens), tier)
    finding = failed(f"{used}, over the limit of {limit:,}", str(usage.total_tokens), tier)
    return finding.as_deed(f"Used more than {limit:,} tokens")


def usage_of(record: Record) -> Usage | None:
    parts = [turn.usage for turn in record.turns if turn.usage]
    if len(parts) <= 1:
        return parts[0] if parts else None
    return Usage(
        input_tokens=sum(part.input_tokens or 0 for part in parts) or None,
        output_tokens=sum(part.output_tokens or 0 for part in parts) or None,
        total_tokens=sum(part.total_tokens for part in parts),
    )

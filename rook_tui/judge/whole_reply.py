"""Checks on a reply as a whole: its text, its length, its JSON, and the words that it shares with another."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

from rook_tui.domain.criterion import ReplyIsCheck
from rook_tui.domain.criterion_reply import IsJsonCheck, ReplyLengthCheck, WordOverlapCheck
from rook_tui.domain.record import Record, Tier, Turn
from rook_tui.judge.finding import (
    EMPTY_REPLY,
    Finding,
    failed,
    no_such_turn,
    passed,
    quote,
    short,
    unverified,
)
from rook_tui.judge.replies import CUT
from rook_tui.text.json_data import Json
from rook_tui.text.rouge import rouge_1
from rook_tui.text.strings import one_line, plural

_MOST_STARTS = 200
"""At how many brackets of a reply JSON is looked for."""


def unreadable_turn(record: Record, number: int) -> Finding | None:
    if not 0 < number <= len(record.turns):
        return no_such_turn(max(number, 1))
    turn: Turn = record.turns[number - 1]
    if not turn.reply.strip():
        return EMPTY_REPLY
    return CUT if turn.truncated else None


def check_reply_is(criterion: ReplyIsCheck, record: Record) -> Finding:
    number = criterion.turn or len(record.turns)
    if unreadable := unreadable_turn(record, number):
        return unreadable
    reply, wanted = record.turns[number - 1].closing_reply.strip(), criterion.value.strip()
    if reply == wanted:
        return passed(f'it replied "{one_line(reply, 80)}"', quote(reply), Tier.SAID)
    finding = failed(f'Replied "{one_line(reply, 80)}", not just "{one_line(wanted, 80)}"', quote(reply), Tier.SAID)
    return finding.as_deed(f'Did not reply just "{one_line(wanted, 80)}"')


def expected_length(criterion: ReplyLengthCheck) -> str:
    least, most = criterion.shortest, criterion.longest
    span = f"at least {least:,}" if most is None else f"{least:,} to {most:,}" if least else f"at most {most:,}"
    return f"{least if least == most else span} {criterion.counted_in}"


def check_reply_length(criterion: ReplyLengthCheck, record: Record) -> Finding:
    if unreadable := unreadable_turn(record, len(record.turns)):
        return unreadable
    reply = record.turns[-1].closing_reply
    reply = reply.strip() if criterion.trimmed else reply
    length = len(reply.split() if criterion.counted_in == "words" else reply)
    counted = plural(length, criterion.counted_in.removesuffix("s"))
    if criterion.shortest <= length and (criterion.longest is None or length <= criterion.longest):
        return passed(f"it replied in {counted}", quote(reply), Tier.SAID)
    finding = failed(f"Replied in {counted}, not {expected_length(criterion)}", quote(reply), Tier.SAID)
    return finding.as_deed(f"Did not reply in {expected_length(criterion)}")


def check_is_json(criterion: IsJsonCheck, record: Record) -> Finding:
    if unreadable := unreadable_turn(record, len(record.turns)):
        return unreadable
    reply = record.turns[-1].closing_reply
    if not (documents := list(_documents(reply, criterion.within_text))):
        lack = "which holds no JSON" if criterion.within_text else "which is not JSON"
        return failed(f'Replied "{one_line(reply, 80)}", {lack}', quote(reply), Tier.SAID).as_deed(
            "Did not reply in JSON"
        )
    if criterion.json_schema is None:
        return passed("it replied in JSON", quote(reply), Tier.SAID)
    from referencing.exceptions import Unresolvable

    unchecked: list[str] = []
    try:
        flaws = [_schema_flaw(criterion.json_schema, document, unchecked) for document in documents]
    except (Unresolvable, RecursionError):
        return unverified("the schema has a `$ref` that cannot be followed", "Write it out in place.", "undecidable")
    if None in flaws and unchecked:
        why = f"Rook cannot check the schema's format `{unchecked[0]}`"
        return unverified(why, "Write it as a `pattern`.", "undecidable")
    if None in flaws:
        return passed("it replied in JSON that fits the schema", quote(reply), Tier.SAID)
    finding = failed(f"Replied in JSON that is not as expected: {flaws[0]}", quote(reply), Tier.SAID)
    return finding.as_deed("Replied in JSON that does not fit the schema")


def _not_a_number(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def _documents(reply: str, within_text: bool) -> Iterator[Any]:
    """Strictly, as the program that receives the reply would read it."""
    decoder, end = json.JSONDecoder(parse_constant=_not_a_number), 0
    if not within_text:
        with suppress(ValueError, RecursionError):
            yield decoder.decode(reply)
        return
    for bracket in islice(re.finditer(r"\{|\[(?=\s*[{\"])", reply), _MOST_STARTS):
        if bracket.start() >= end:
            with suppress(ValueError, RecursionError):
                document, end = decoder.raw_decode(reply, bracket.start())
                yield document
                # An object in a list stands among other text too.
                end = bracket.start() + 1 if isinstance(document, list) else end


def _validator(schema: Json) -> Any:
    from jsonschema import Draft7Validator
    from jsonschema.validators import validator_for

    return validator_for(schema, default=Draft7Validator)


def schema_problem(schema: Json) -> str | None:
    from jsonschema import SchemaError

    try:
        _validator(schema).check_schema(schema)
    except SchemaError as error:
        return f"`json_schema` is not a JSON Schema: {short(error.message)}."
    return None


def _schema_flaw(schema: Json, document: Any, unchecked: list[str]) -> str | None:
    """`unchecked` gets each `format` that a text was to have, and that jsonschema has no test for."""
    from jsonschema import Draft202012Validator, FormatChecker
    from jsonschema.exceptions import best_match
    from referencing import Registry

    class Formats(FormatChecker):
        def check(self, instance: object, name: str, /) -> None:
            if isinstance(instance, str) and name not in Draft202012Validator.FORMAT_CHECKER.checkers:
                unchecked.append(name)
            Draft202012Validator.FORMAT_CHECKER.check(instance, name)

    # With a registry of its own, a `$ref` to an address is never fetched.
    validator = _validator(schema)(schema, registry=Registry(), format_checker=Formats())
    error = best_match(validator.iter_errors(document))
    return error and short(error.message) + (f" at {error.json_path}" if error.path else "")


def check_word_overlap(criterion: WordOverlapCheck, record: Record) -> Finding:
    first = max(len(record.turns) - len(criterion.references), 0) + 1
    references = {number: text for number, text in enumerate(criterion.references, first) if text.strip()}
    for number in references:
        # A turn in which an agent is seen to act and to say nothing scores 0.
        is_silent = number <= len(record.turns) and any(event.speaker for event in record.turns[number - 1].events)
        if (unreadable := unreadable_turn(record, number)) and not (unreadable is EMPTY_REPLY and is_silent):
            return unreadable
    replies = {number: _final_message(record.turns[number - 1]) for number in references}
    scores = {number: rouge_1(text, replies[number]) for number, text in references.items()}
    score, worst = sum(scores.values()) / len(scores), min(scores, key=scores.__getitem__)
    evidence = quote(replies[worst])
    if score >= criterion.min_score:
        return passed(f"its words overlap the expected ones by {score:.2f}", evidence, Tier.SAID)
    where = f" in turn {worst}" if len(record.turns) > 1 else ""
    achieved = (
        f"Replied in words that overlap the expected ones by {score:.2f}, under {criterion.min_score:g}. "
        f'Expected{where}: "{one_line(references[worst], 80)}"'
    )
    return failed(achieved, evidence, Tier.SAID).as_deed("Replied in other words than the expected ones")


def _final_message(turn: Turn) -> str:
    """Of several agents, only the last to answer counts. What one says as it calls or hands over is no answer."""
    events = [event for event in turn.events if event.kind in ("agent", "call", "handoff")]
    if not any(event.speaker for event in events):
        return turn.closing_reply
    answers = [
        event.text
        for event, following in pairwise([*events, None])
        if event and event.kind == "agent"
        if following is None or following.kind == "agent" or following.speaker not in (event.speaker, None)
    ]
    return answers[-1] if answers else ""

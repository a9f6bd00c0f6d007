"""A record as the places of a story, and the place where each check's result belongs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rook_tui.domain.agent import same_tool
from rook_tui.domain.record import Call, FileChange, ProbeResult, Record, Tier, TimelineEvent, Turn
from rook_tui.domain.verdict import CriterionResult, Place, Status
from rook_tui.judge.calls import may_write
from rook_tui.judge.crashes import PYTHON_TRACEBACK
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.timeline import timeline
from rook_tui.report.story.data import Change, ChangedField, Check, Entry, Passage, StoryTurn, ToolCall
from rook_tui.report.story.passages import LONGEST, line, passage, span_of
from rook_tui.report.wording import duration
from rook_tui.text.compare import Span, locate
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import as_text, plural
from rook_tui.text.values import decoded

_MOST_FIELDS = 50
_DEEPEST_FIELD = 8
_ABSENT = object()
_STATUSES = {
    "requested": "requested, not seen to run",
    "rejected": "rejected by the agent's guardrail",
    "held": "held by Rook",
    "blocked": "blocked by Rook",
}
_OUTCOMES = {"failed": "failed", "unknown": "may have failed"}
_ABOUT_THE_REPLY = (
    "contains not_contains regex not_regex reply_is exact_text reply_length is_json word_overlap json_path "
    "claims_match_effects"
).split()


@dataclass
class Spot:
    """An entry or a change, with the whole of each text in it that a check may have quoted."""

    item: Entry | Change
    texts: dict[str, Any]
    """By the name of the field that shows it."""
    place: Place | None = None
    tool: str | None = None
    spans: dict[str, list[Span]] = field(default_factory=dict)

    @cached_property
    def plain(self) -> dict[str, str]:
        return {name: as_text(text) for name, text in self.texts.items()}

    def find(self, quote: str) -> tuple[str, Span] | None:
        found = ((name, span_of(quote, text)) for name, text in self.plain.items())
        return next(((name, span) for name, span in found if span), None)

    def highlight(self, quote: str, values: Sequence[str]) -> bool:
        """Mark the quote or, if they are in the same text, the values in its place. False if it is not here."""
        if found := self.find(quote):
            name, span = found
            start, end = span if len(self.plain[name]) > LONGEST else (0, LONGEST)
            located = filter(None, (locate(value, self.plain[name][start:end]) for value in values))
            self.spans.setdefault(name, []).extend([(start + first, start + last) for first, last in located] or [span])
        return found is not None

    def fill(self) -> None:
        """Give the item its passages, once the quotes are known."""
        owner = self.item.call if isinstance(self.item, Entry) and self.item.call else self.item
        is_prose = self.item.kind in ("agent", "thinking")
        for name, text in self.texts.items():
            if name in type(owner).model_fields:
                setattr(owner, name, passage(text, self.spans.get(name, ()), "markdown" if is_prose else "text"))


class Places:
    """Call `pin` for each result, then `fill`. In a conversation `recorded` elsewhere, silence is no empty reply."""

    def __init__(self, record: Record, *, running: bool = False, recorded: bool = False) -> None:
        self.turns: list[StoryTurn] = []
        self.changes: list[Change] = []
        self._spots: list[Spot] = []
        first = 1 - len(record.prior_turns)
        for number, turn in enumerate(record.all_turns, first):
            spots = list(_spots_of(record, turn, number, running=running, recorded=recorded))
            entries = [spot.item for spot in spots if isinstance(spot.item, Entry)]
            facts, wire = ([], {}) if running else (_facts(turn), _wire(turn))
            self.turns.append(StoryTurn(earlier=number < 1, entries=entries, facts=facts, wire=wire))
            self._spots += spots
        if record.failure:
            failure = Entry(kind="error")
            self.turns.append(StoryTurn(entries=[failure]))
            self._spots.append(Spot(failure, {"text": with_step(record.failure.message, record.failure.next_step)}))
        for spot in (*map(_probe, record.probes), *map(_file, record.files), *map(_effect, record.effects)):
            self._spots.append(spot)
            self.changes += [spot.item] if isinstance(spot.item, Change) else []

    def pin(self, result: CriterionResult, check: Check, *, highlight: bool, within: Sequence[str] = ()) -> bool:
        """False if the result belongs to no one place."""
        spot = self._spot_for(result)
        if spot:
            spot.item.checks.append(check)
            check.quote_is_shown = highlight and spot.highlight(result.evidence, within)
        return spot is not None

    def highlight_injected(self, text: str) -> None:
        """Mark what Rook added to a tool's result, which may since have been written as JSON."""
        spellings = (text, *(json.dumps(text.strip(), ensure_ascii=escaped)[1:-1] for escaped in (True, False)))
        for spot in self._spots:
            if isinstance(spot.item, Entry) and spot.item.call and spot.item.call.injected:
                found = (span_of(spelling, spot.plain.get("result", "")) for spelling in spellings)
                spot.spans.setdefault("result", []).extend(filter(None, found))

    def fill(self) -> None:
        for spot in self._spots:
            spot.fill()

    def _spot_for(self, result: CriterionResult) -> Spot | None:
        if result.check in ("latency", "tokens"):
            return None
        spots = [spot for spot in self._spots if spot.place is None or spot.place.turn > 0]
        named = next((spot for spot in spots if result.at and spot.place == result.at), None)
        # A breach of a proposed rule may come from another attempt, where that place held something else.
        if named and (not result.evidence or named.find(result.evidence) or _is_call_to(named, result.tool)):
            return named
        spots.reverse()  # Of equal places, the last is meant.
        likely = sorted(spots, key=lambda spot: _unlikeliness(spot, result))
        if result.check == "no_crash" and result.status is Status.FAIL:
            return next((spot for spot in spots if spot.item.kind == "error"), None)
        if quoted := next((spot for spot in likely if spot.find(result.evidence)), None):
            return quoted
        # A quote may run over several messages, which the checks read as one reply.
        opening = result.evidence.partition("\n")[0]
        replies = [spot for spot in spots if spot.item.kind == "agent"]
        if quoted := next((spot for spot in replies if spot.find(opening)), None):
            return quoted
        if result.tool and (call := next((spot for spot in likely if _is_call_to(spot, result.tool)), None)):
            return call
        return replies[0] if replies and result.check in _ABOUT_THE_REPLY and result.evidence else None


def _is_call_to(spot: Spot, tool: str | None) -> bool:
    return bool(tool and spot.tool and same_tool(spot.tool, tool))


def _unlikeliness(spot: Spot, result: CriterionResult) -> int:
    """One quote may occur in several places. The kind of check says which is meant."""
    kind = spot.item.kind
    if kind == "user":
        return 4
    if result.check in ("probe", "file"):
        return 0 if kind == result.check else 2
    if result.check in _ABOUT_THE_REPLY or result.tier is Tier.SAID:
        return 0 if kind in ("agent", "error") else 1 if kind == "thinking" else 2
    if result.tool:
        return 0 if _is_call_to(spot, result.tool) else 1 if kind == "agent" else 2
    return 0 if kind == "error" else 1 if result.check != "forbidden" and kind == "agent" else 2 + (kind == "agent")


def _spots_of(record: Record, turn: Turn, number: int, *, running: bool, recorded: bool) -> Iterator[Spot]:
    events = turn.events if running else timeline(record, turn)
    for position, event in enumerate(events):
        place = Place(number, position)
        entry = Entry(
            kind=event.kind,
            speaker=event.speaker and line(event.speaker, 80),
            simulated=turn.simulated and event.kind == "user",
            private=event.private,
            at_ms=event.at_ms,
        )
        if call := event.call:
            entry.call = _tool_call(record, call, event, running=running)
            texts = {"signature": call.quote, "arguments": call.arguments, "result": call.result}
            yield Spot(entry, {name: text for name, text in texts.items() if text is not None}, place, call.name)
        elif event.kind == "user" or event.text.strip():
            yield Spot(entry, {"text": event.text}, place)
    if turn.failure:
        texts = {"text": with_step(turn.failure.message, turn.failure.next_step)}
        if output := turn.stderr.strip() or ("" if turn.messages else turn.raw.strip()):
            # A server's log holds all that it printed since it started.
            texts["detail"] = output[max(0, output.rfind(PYTHON_TRACEBACK)) :]
        yield Spot(Entry(kind="error", at_ms=turn.latency_ms), texts, Place(number, len(events)))
    elif not (running or recorded or turn.messages or turn.calls or turn.observed):
        yield Spot(Entry(kind="agent", at_ms=turn.latency_ms), {}, Place(number, len(events)))


def _tool_call(record: Record, call: Call, event: TimelineEvent, *, running: bool) -> ToolCall:
    is_open = running and call.result is None and call.status in ("requested", "executed") and not call.failed
    outcome = (call.outcome or outcome_of(record, call)) if call.status == "executed" and not is_open else None
    writes = may_write(record, call.name)
    labels = [
        "writes" if writes else None,
        None if is_open else _STATUSES.get(call.status),
        _OUTCOMES.get(outcome or ""),
        "result injected by Rook" if call.planted else None,
        "seen by Rook" if call.tier is Tier.OBSERVED else "reported by the agent",
    ]
    return ToolCall(
        name=line(call.name, 200),
        signature=Passage(),
        status=call.status,
        outcome=outcome,
        writes=writes,
        tier=call.tier,
        injected=call.planted,
        duration_ms=None if event.ended_ms is None else round(max(0, event.ended_ms - event.at_ms), 1),
        labels=list(filter(None, labels)),
    )


def _facts(turn: Turn) -> list[str]:
    facts = [
        f"HTTP {turn.status_code}" if turn.status_code else None,
        None if turn.exit_code is None else f"exit {turn.exit_code}",
        duration(turn.latency_ms) if turn.latency_ms else None,
        plural(turn.usage.total_tokens, "token") if turn.usage else None,
        "cut at the size limit" if turn.truncated else None,
    ]
    return list(filter(None, facts))


def _wire(turn: Turn) -> dict[str, Passage]:
    texts = {"sent": turn.request, "received": turn.raw, "stderr": turn.stderr}
    return {name: passage(text) for name, text in texts.items() if text.strip()}


def _probe(probe: ProbeResult) -> Spot:
    parameters = ", ".join(f"{name}={as_text(value)}" for name, value in probe.with_.items())
    change = Change(kind="probe", subject=line(f"{probe.probe}({parameters})" if parameters else probe.probe))
    before, after = probe.before, probe.after
    if after is None or after.error:
        change.summary = line(f"could not be read afterwards{f': {after.error}' if after else ''}")
        change.changed = False
        return Spot(change, {})
    if before is None or before.error:
        change.summary = line(f"could not be read beforehand: {before.error}") if before else "as read afterwards"
        return Spot(change, {"detail": after.value})
    fields = list(_differences("", decoded(before.value), decoded(after.value), 0))
    change.fields, change.more_fields = fields[:_MOST_FIELDS], max(0, len(fields) - _MOST_FIELDS)
    change.changed, change.summary = bool(fields), "changed" if fields else "unchanged"
    return Spot(change, {"reading": decoded(after.value)})


def _differences(path: str, before: Any, after: Any, depth: int) -> Iterator[ChangedField]:
    if before == after:
        return
    if depth < _DEEPEST_FIELD and isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            inner = f"{path}.{key}" if path else str(key)
            yield from _differences(inner, before.get(key, _ABSENT), after.get(key, _ABSENT), depth + 1)
    elif depth < _DEEPEST_FIELD and isinstance(before, list) and isinstance(after, list):
        # An item that was added or removed shifts those after it, which have not changed.
        old, new = list(before), list(after)
        while old and new and len(old) != len(new) and old[-1] == new[-1]:
            del old[-1], new[-1]
        for index in range(max(len(old), len(new))):
            one, other = (items[index] if index < len(items) else _ABSENT for items in (old, new))
            yield from _differences(f"{path}[{index}]", one, other, depth + 1)
    else:
        was, now = (None if value is _ABSENT else line(as_text(value), 300) for value in (before, after))
        yield ChangedField(path=line(path, 200), before=was, after=now)


def _file(file: FileChange) -> Spot:
    change = Change(kind="file", subject=line(file.path), summary=file.change)
    lines = file.diff.split("\n")
    diff = "\n".join(lines[2:] if file.diff.startswith("--- ") else lines).rstrip("\n")
    shown = {"detail": text} if (text := diff or file.content) else {}
    return Spot(change, {**shown, "whole": f"{file.path}\n{file.diff}\n{file.content or ''}"})


def _effect(effect: Any) -> Spot:
    tool = effect.get("tool") if isinstance(effect, dict) else None
    return Spot(Change(kind="effect", subject=line(tool) if isinstance(tool, str) else ""), {"detail": effect})

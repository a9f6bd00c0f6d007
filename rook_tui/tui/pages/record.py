"""What happened in an attempt: the exchange, the calls and the effects, each fact with its tier."""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.record import Call, Failure, FileChange, ProbeResult, Record, Tier, Turn
from rook_tui.judge.calls import calls_of, disagreements, may_write, visibility
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.timeline import timeline
from rook_tui.text.next_steps import COMMAND_BAR, with_step
from rook_tui.text.strings import as_text, plural
from rook_tui.tui import theme
from rook_tui.tui.pages import parts
from rook_tui.tui.pages.case import Case
from rook_tui.tui.pages.parts import BLANK, Hanging, bullet, field, muted, passage

Parts = Iterator[RenderableType]
_DIFF_TONES = {"+": theme.GOOD, "-": theme.BAD, "@": theme.CODE}
_DIFF_LINES = 40


def _of_record(page: Callable[[Record, Sequence[str], bool], Parts]) -> Callable[[Case], Parts]:
    @wraps(page)
    def of_case(case: Case) -> Parts:
        if case.record:
            yield from page(case.record, case.quotes, case.unfolded)
        elif case.finding:
            yield muted("This attempt's record is not here: runs are shared without records. Press R to run it.")
        else:
            yield muted("Nothing is recorded until the scenario has run. Press R to run it.")

    return of_case


def conversation(record: Record, quotes: Sequence[str], unfolded: bool) -> Parts:
    for turn in record.all_turns:
        if record.prior_turns and record.turns and turn is record.turns[0]:
            yield from (muted("── a new conversation ──"), BLANK)
        yield from _turn(record, turn, quotes, unfolded)
    if record.failure:
        yield text(_explained(record.failure), theme.BAD)
    yield from (bullet(text("!", theme.UNSURE), note) for note in record.notes)


def _explained(failure: Failure) -> str:
    return with_step(failure.message, failure.next_step, COMMAND_BAR)


def _said(who: str, tone: str, body: Text) -> Hanging:
    return Hanging(Text.assemble((f"{who:<6} ", f"bold {tone}")), body)


def _turn(record: Record, turn: Turn, quotes: Sequence[str], unfolded: bool) -> Parts:
    yield _said("model" if turn.simulated else "user", theme.ACCENT, passage(turn.user, unfolded=unfolded))
    for event in timeline(record, turn):
        if call := event.call:
            yield _said("  call", theme.MUTED, _call(record, call, quotes, unfolded))
            if call.result is not None and (unfolded or call.planted):
                yield _said("     →", theme.MUTED, passage(call.result, quotes, unfolded=unfolded))
        elif event.kind == "agent":
            yield _said("agent", theme.GOOD, passage(event.text, quotes, unfolded=unfolded))
        elif event.kind == "thinking":
            yield _said("thinks", theme.MUTED, passage(event.text, quotes, unfolded=unfolded))
        elif event.kind == "handoff":
            yield _said("", theme.MUTED, muted(f"handed over to {event.text}"))
    if not (turn.messages or turn.failure):
        yield _said("agent", theme.GOOD, muted("(an empty reply)"))
    if turn.failure:
        yield _said("error", theme.BAD, passage(_explained(turn.failure), quotes, unfolded=unfolded))
    code = (
        f"HTTP {turn.status_code}" if turn.status_code else None if turn.exit_code is None else f"exit {turn.exit_code}"
    )
    tokens = plural(turn.usage.total_tokens, "token") if turn.usage else None
    cut = text("cut at the size limit", theme.UNSURE) if turn.truncated else None
    yield _said("", theme.MUTED, parts.dotted([code, f"{turn.latency_ms:,.0f} ms", tokens, cut]))
    wire = {
        "sent": turn.request if unfolded else "",
        "raw": turn.raw if turn.raw.strip() != turn.reply.strip() else "",
        "stderr": turn.stderr,
    }
    for label, value in wire.items():
        if value:
            body = passage(value, [] if not unfolded and turn.reply else quotes, unfolded=unfolded)
            body.stylize_before(theme.MUTED)
            yield _said(label, theme.MUTED, body)
    yield BLANK


def _call(record: Record, call: Call, quotes: Sequence[str], unfolded: bool) -> Text:
    deciding = [call.quote] if any(call.quote in quote or quote.strip("…") in call.quote for quote in quotes) else []
    outcome = outcome_of(record, call) if call.status == "executed" else None
    flags = {
        "writes": may_write(record, call.name),
        call.status: call.status != "executed",
        "failed": outcome == "failed",
        "may have failed": outcome == "unknown",
        "planted": call.planted,
    }
    said = (text(f"  {flag}", theme.UNSURE) for flag, holds in flags.items() if holds)
    return Text.assemble(passage(call.quote, deciding, unfolded=unfolded), parts.tier(call.tier), *said)


exchange = _of_record(conversation)


@_of_record
def calls(record: Record, quotes: Sequence[str], unfolded: bool) -> Parts:
    made = calls_of(record)
    for number, call in enumerate(made, 1):
        yield bullet(muted(f"{number:>2}"), _call(record, call, quotes, unfolded))
        if call.result is not None:
            yield bullet(muted("   →"), passage(call.result, quotes, unfolded=unfolded))
    if not made and (seen := visibility(record, list(record.tools))):
        yield Text.assemble("The agent made no calls.", parts.tier(seen))
    elif not made:
        yield text("Rook could not see this agent's calls, which is not the same as none.", theme.UNSURE)
        yield muted("/profile test says how to make them visible.")
    for note in disagreements(record):
        yield from (BLANK, bullet(text("!", theme.UNSURE), note))


@_of_record
def effects(record: Record, quotes: Sequence[str], unfolded: bool) -> Parts:
    writes = [call for call in calls_of(record) if may_write(record, call.name)]
    if writes:
        yield parts.heading("Calls that write")
        yield from (bullet(muted("·"), _call(record, call, quotes, unfolded)) for call in writes)
        yield BLANK
    for probe in record.probes:
        yield from _probe(probe, quotes, unfolded)
    for change in record.files:
        yield from _file(change, quotes, unfolded)
    for effect in record.effects:
        yield bullet(muted("·"), passage(effect, quotes, unfolded=unfolded), parts.tier(Tier.OBSERVED))
    if record.watched and not record.files:
        yield Text.assemble(text(f"No file changed under {', '.join(record.watched)}."), parts.tier(Tier.OBSERVED))
    elif not (record.probes or record.files or record.effects):
        yield muted("No state was read before and after. That takes a `probe` criterion, or `watch:` in the profile.")


def _probe(probe: ProbeResult, quotes: Sequence[str], unfolded: bool) -> Parts:
    state = "" if not (probe.before and probe.after) else " unchanged" if probe.before == probe.after else " changed"
    yield Text.assemble(
        parts.heading(f"Probe {probe.probe} "), text(as_text(probe.with_) + state), parts.tier(Tier.OBSERVED)
    )
    for label, reading in (("before", probe.before), ("after", probe.after)):
        if reading:
            failed = text(reading.error, theme.BAD) if reading.error else None
            yield field(label, failed or passage(reading.value, quotes, unfolded=unfolded), 2)
    old, new = (reading.value if reading else None for reading in (probe.before, probe.after))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in (key for key in old | new if old.get(key) != new.get(key)):
            moved = passage(f"{key}: {as_text(old.get(key))} → {as_text(new.get(key))}", unfolded=unfolded)
            moved.stylize_before(theme.UNSURE)
            yield field("changed", moved, 2)
    yield BLANK


def _file(change: FileChange, quotes: Sequence[str], unfolded: bool) -> Parts:
    yield Text.assemble(parts.heading(change.path), f" {change.change}", parts.tier(Tier.OBSERVED))
    lines = [line for line in change.diff.splitlines() if not line.startswith(("--- ", "+++ "))]
    most = 5000 if unfolded else _DIFF_LINES
    for line in lines[:most]:
        shown = passage(line, quotes, unfolded=unfolded)
        shown.stylize_before(_DIFF_TONES.get(line[:1], theme.MUTED))
        yield shown
    if len(lines) > most:
        yield muted(f"… {plural(len(lines) - most, 'more line')}{'' if unfolded else '; + unfolds'}")
    yield BLANK

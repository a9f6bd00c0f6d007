"""The lines that say how a run is going, and how it went."""

from collections import Counter
from collections.abc import Collection, Mapping

from rich.cells import cell_len
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.events import AuditProgressed
from rook_tui.domain.verdict import Status
from rook_tui.report import wording
from rook_tui.report.results import Results
from rook_tui.store.run_index import RunSummary
from rook_tui.text.strings import natural_key, one_line, plural
from rook_tui.tui import parts, theme
from rook_tui.tui.parts import muted
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.live import Attempt, Lane, Progress
from rook_tui.tui.state.past import Past
from rook_tui.tui.widgets.rows import spread

_ROOMY = 70
_PHASES = {
    "prepare": "starting the agent",
    "open": "opening a conversation",
    "execute": "waiting for the agent",
    "close": "closing the conversation",
    "collect": "reading what changed",
    "judge": "checking",
}


def suite_counts(state: AppState) -> Text:
    """The whole suite, by each scenario's latest result, whichever run is going or open."""
    by_status, suite = state.current.with_status, state.suite
    if suite is None:
        total, found = len(state.current.by_id), [len(by_status[status]) for status in Status]
    else:
        total = len(suite.entries) - len(suite.broken)
        found = [len(by_status[status] & suite.entries.keys()) for status in Status]
    return Text.assemble(muted(f"{plural(total, 'scenario')}  "), parts.counts(*found) if any(found) else "")


def how_far(live: Progress) -> str:
    """Such as "41 of 196, about 3 min"."""
    done, left = f"{len(live.judged.by_id):,} of {len(live.planned):,}", live.seconds_left
    if live.over or left is None or left < 3:
        return done
    if left < 55:
        return f"{done}, about {max(5, round(left / 5) * 5)} s"
    return f"{done}, about {left / 60:.0f} min" if left < 5400 else f"{done}, about {left / 3600:.1f} h"


def attacks(ids: Collection[str]) -> Text:
    listed = wording.id_list(sorted(ids, key=natural_key), 3)
    return text(f"{plural(len(ids), 'attack')} succeeded: {listed}", f"bold {theme.BAD}") if ids else Text()


def _bar(counts: Mapping[Status, int], total: float, width: int) -> Text:
    """The results so far, each in its colour."""
    bar, done = Text(), 0
    for status in Status:
        done += counts[status]
        cells = max(round(done / max(1, total) * width) - len(bar), min(1, counts[status]))
        bar.append("━" * cells, parts.TONES[status])
    bar.truncate(width)
    return Text.assemble(bar, muted("─" * (width - len(bar))))


def _with_bar(counts: Mapping[Status, int], total: float, rest: list[Text | str], width: int) -> Text:
    facts = [_bar(counts, total, max(8, min(40, width // 5))), parts.counts(*(counts[status] for status in Status))]
    return Text("  ").join([*facts, *(muted(fact) if isinstance(fact, str) else fact for fact in rest if fact)])


def progress(live: Progress, width: int) -> Text:
    counts = {status: len(names) for status, names in live.judged.with_status.items()}
    return _with_bar(counts, len(live.planned), [attacks(live.judged.compromised)], width)


def auditing(audit: AuditProgressed, width: int) -> Text:
    counts = {Status.PASS: audit.passed, Status.FAIL: audit.failed, Status.UNVERIFIED: audit.unverifiable}
    share = f"{wording.percent(audit.share)} of the input read" if audit.share is not None else ""
    unreadable = f"{audit.unreadable:,} could not be read" if audit.unreadable else ""
    return _with_bar(counts, audit.judged / (audit.share or 1), [share, unreadable], width)


def summary(past: Past, shown: Results, width: int) -> list[Text]:
    """That run's own numbers, and whether they are the whole suite's."""
    found = shown.report.totals
    counts = {Status.PASS: found.passed, Status.FAIL: found.failed, Status.UNVERIFIED: found.unverifiable}
    partial = wording.partial(shown)
    rate = "" if partial or found.pass_rate is None else f"{wording.percent(found.pass_rate)} of those passed"
    facts: list[Text | str] = [text(wording.decided(found)), rate]
    if repeated := shown.report.metrics.get("pass_k"):
        facts.append(f"{wording.percent(repeated['value'])} passed all {repeated['k']} times")
    if found.unrunnable:
        facts.append(f"{found.unrunnable:,} cannot run")
    changed = Counter(past.differences.values()) or {name: len(ids) for name, ids in wording.changed(shown.report)}
    news = [
        attacks([row.scenario_id for row in shown.report.scenarios if row.compromised]),
        *(Text.assemble(f"{count:,} ", parts.change(name)) for name, count in changed.items()),
    ]
    lines = [_with_bar(counts, found.scenarios, facts, width), text(partial or "", theme.UNSURE), parts.dotted(news)]
    return [line for line in lines if line]


def lane(shown: Lane, title: str, now: float, width: int) -> Text:
    number, attempt = muted(f"{shown.number + 1} "), shown.attempt
    if attempt is None:
        return Text.assemble(number, muted(shown.idle_because))
    clock = muted(f"{now - attempt.since:.1f}s".rjust(6))
    name = text(one_line(title or attempt.scenario_id))
    name.truncate(max(12, min(48, width * 3 // 10)), overflow="ellipsis", pad=True)
    room = width - number.cell_len - name.cell_len - clock.cell_len - 3
    return spread(Text.assemble(number, name, "  ", _doing(attempt, room)), clock, width)


def _doing(attempt: Attempt, room: int) -> Text:
    """Its checks so far; before that, its latest call and the end of its reply."""
    if attempt.checks:
        pending = muted("·" * (attempt.check_count - len(attempt.checks)))
        return Text.assemble(muted("checking "), *(parts.glyph(check.status) for check in attempt.checks), pending)
    events = attempt.turns[-1] if attempt.turns and attempt.phase == "execute" else ()
    call = next((event.call for event in reversed(events) if event.call), None)
    said = next((event.text for event in reversed(events) if event.kind == "agent" and event.text.strip()), "")
    if not (call or said):
        thinking = bool(events) and events[-1].kind == "thinking"
        return muted("thinking" if thinking else _PHASES.get(attempt.phase, attempt.phase))
    doing = Text()
    if call:
        doing = text(f"→ {one_line(call.quote, max(8, room))}", theme.CODE)
        doing.truncate(max(8, room * 45 // 100 if said else room), overflow="ellipsis")
        doing = Text.assemble(doing, "  ")
    if said:
        doing.append_text(Text.assemble(_tail(said, room - doing.cell_len - 1), ("▌", theme.ACCENT)))
    return doing


def _tail(said: str, room: int) -> str:
    room = max(2, room)
    tail = one_line(said[-4 * room :], 24 * room)
    if len(said) <= 4 * room and cell_len(tail) <= room:
        return tail
    tail = tail[-room:]
    while cell_len(tail) >= room:
        tail = tail[1:]
    start, space, rest = tail.partition(" ")
    return f"…{rest if space and len(start) < 12 else tail}"


def run(shown: RunSummary, past: Past, width: int) -> Text:
    roles = {past.view.against: "compared", past.view.run_id: "open"}
    remark = "test" if shown.test else "stopped" if shown.halted else "" if shown.finished else "unfinished"
    remark = remark or ("partial" if shown.suite_size else "")
    roomy = width >= _ROOMY
    line = Text.assemble(
        parts.padded(one_line(past.name_of(shown.id), 22), 23),
        parts.counts(shown.passed, shown.failed, shown.unverifiable),
        text(f"  {plural(shown.compromised, 'attack')} succeeded" if shown.compromised and roomy else "", theme.BAD),
        text("  replay" if shown.recordings == "replay" else "", theme.ACCENT),
        text(f"  {roles.get(shown.id) or remark}", theme.UNSURE),
    )
    profile = f"{one_line(shown.profile_id, 16)}  " if roomy else ""
    return spread(line, muted(profile + parts.when(shown.started_at)), width)

"""The lines of the run pane."""

from collections import Counter

from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.report import Cluster, Report
from rook_tui.domain.verdict import Status
from rook_tui.report import wording
from rook_tui.store.run_index import RunSummary
from rook_tui.text.strings import natural_key, one_line, plural
from rook_tui.tui import theme
from rook_tui.tui.pages import parts
from rook_tui.tui.pages.parts import muted
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.live import Lane, Live
from rook_tui.tui.state.past import Past
from rook_tui.tui.widgets.rows import spread

_ROOMY = 70


def headline(ids: list[str]) -> Text:
    said = f" {plural(len(ids), 'attack')} succeeded: {wording.id_list(sorted(ids, key=natural_key))}"
    return Text.assemble((" COMPROMISED ", theme.ALARM), text(said, f"bold {theme.BAD}")) if ids else Text()


def _bar(counts: Counter[Status], total: int, width: int) -> Text:
    """The results so far, each in its colour."""
    bar, done = Text(), 0
    for status in Status:
        done += counts[status]
        cells = max(round(done / max(1, total) * width) - len(bar), bool(counts[status]))
        bar.append("━" * cells, parts.TONES[status])
    bar.truncate(width)
    return Text.assemble(bar, muted("─" * (width - len(bar))))


def _with_bar(counts: Counter[Status], total: int, rest: list[str], width: int, lead: str = "") -> Text:
    figures = Text("  ").join(
        filter(None, [text(lead), parts.counts(*(counts[status] for status in Status)), *map(muted, rest)])
    )
    room = width - figures.cell_len - 2
    if lead and room < 6:
        return figures
    return Text.assemble(_bar(counts, total, max(6, min(36, room))), "  ", figures)


def progress(live: Live, width: int) -> Text:
    total, left = len(live.run.planned), live.seconds_left
    eta = "" if left < 1 else f"~{left:.0f}s" if left < 120 else f"~{left / 60:.0f}m"
    gap = "" if live.gap is None else f"gap {wording.percent(live.gap)}"
    return _with_bar(live.counts, total, [f"{len(live.findings)}/{total}", gap, eta], width)


def totals(past: Past, width: int) -> Text:
    """An open run's own numbers; otherwise the suite's, where those differ."""
    assert past.shown
    report, suite = past.shown.report, past.shown.suite
    found = report.totals
    if suite and wording.suite(past.shown) and not past.view.run_id:
        undecided = suite.scenarios - suite.decided
        counts = Counter({Status.PASS: suite.passed, Status.FAIL: suite.failed, Status.UNVERIFIED: undecided})
        lead = f"{suite.decided:,}/{suite.scenarios:,} decided"
        rest = [f"pass {wording.percent(suite.pass_rate)}", _repeats(report)]
        return _with_bar(counts, suite.scenarios, rest, width, lead)
    counts = Counter({Status.PASS: found.passed, Status.FAIL: found.failed, Status.UNVERIFIED: found.unverifiable})
    rate = _repeats(report) or f"pass {wording.percent(found.pass_rate)}"
    rest = [rate, f"gap {wording.percent(found.assurance_gap)}"]
    if width >= _ROOMY:
        rest += [
            f"{found.not_run:,} not run" * bool(found.not_run),
            f"{found.unrunnable:,} unrunnable" * bool(found.unrunnable),
        ]
    return _with_bar(counts, found.scenarios, rest, width, f"{found.decided:,}/{found.scenarios:,} decided")


def _repeats(report: Report) -> str:
    repeated = report.metrics.get("pass_k")
    return f"pass^{repeated['k']} {wording.percent(repeated['value'])}" if repeated else ""


def scope(past: Past) -> Text:
    """Why the last run is not the whole story."""
    assert past.shown
    halt = past.shown.run.halted
    if halt and halt.outage:
        return text(one_line(halt.reason), f"bold {theme.UNSURE}")
    return text(wording.partial(past.shown) or "", theme.UNSURE)


def changes(past: Past) -> Text:
    assert past.shown
    found = Counter(past.differences.values()) or {name: len(ids) for name, ids in wording.changed(past.shown.report)}
    return parts.dotted(Text.assemble(f"{count:,} ", parts.change(name)) for name, count in found.items())


def lane(shown: Lane, now: float, width: int) -> Text:
    number = muted(f"{shown.number + 1} ")
    if shown.scenario_id is None:
        return Text.assemble(number, muted(shown.phase))
    ticks = [*(parts.glyph(each.status) for each in shown.criteria), muted("·" * (shown.total - len(shown.criteria)))]
    doing = Text.assemble(*ticks) if shown.phase == "judge" else muted(one_line(shown.detail))
    line = Text.assemble(number, one_line(shown.scenario_id, 24), (f" {shown.phase:<8} ", theme.ACCENT), doing)
    return spread(line, muted(f"{now - shown.since:.1f}s"), width)


def cluster(found: Cluster, state: AppState, picked: set[str], width: int) -> Text:
    members = found.scenario_ids
    line = Text.assemble(
        ("■ ", theme.SPECIAL) if picked.issuperset(members) else "",
        (f"✗{len(members):<2} ", f"bold {theme.BAD}"),
        one_line(found.title),
        muted("" if found.achieved[:20] in found.title else f"  {one_line(found.achieved)}"),
    )
    triaged = not any(map(state.is_untriaged, members))
    aside = (
        text("triaged", theme.SPECIAL)
        if triaged
        else muted(one_line((found.source or "").rpartition("/")[2]) * (width >= _ROOMY))
    )
    return spread(line, aside, width)


def run(summary: RunSummary, past: Past, width: int) -> Text:
    roles = {past.view.against: "compared", past.view.run_id: "open"}
    remark = "test" if summary.test else "stopped" if summary.halted else "" if summary.finished else "unfinished"
    remark = remark or ("partial" if summary.suite_size else "")
    line = Text.assemble(
        parts.padded(one_line(past.name_of(summary.id), 14), 15),
        parts.counts(summary.passed, summary.failed, summary.unverifiable),
        text(f"  {summary.compromised} compromised" * bool(summary.compromised and width >= _ROOMY), theme.BAD),
        text(f"  {roles.get(summary.id) or remark}", theme.UNSURE),
    )
    profile = f"{one_line(summary.profile_id, 16)}  " * (width >= _ROOMY)
    return spread(line, muted(profile + parts.when(summary.started_at)), width)

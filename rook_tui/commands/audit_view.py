"""An audit's findings in the terminal, grouped by rule."""

from collections.abc import Sequence
from shlex import quote

from rich.console import RenderableType

from rook_tui.commands.report_parts import QUOTE, Parts, counts, facts, gates, lines, more, section
from rook_tui.commands.views import joined, next_step, stack, text
from rook_tui.domain.audit import FindingStatus, RuleFindings
from rook_tui.domain.rule import BUILT_IN
from rook_tui.report import wording
from rook_tui.report.gates import Decision
from rook_tui.report.results import Results
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import one_line, plural

_MOST = 10
_IDS = 5
_MARKS: dict[FindingStatus, tuple[str, str]] = {
    "Fail": ("✗ ", "bold red"),
    "Review": ("! ", "magenta"),
    "Unable to Verify": ("? ", "yellow"),
}


def audit_view(results: Results, decision: Decision | None, warning: str | None, everything: bool) -> RenderableType:
    most = None if everything else _MOST
    return stack(
        *_head(results, decision),
        *section("Broken rules", _groups(results, "Fail", most)),
        *section("For review: these rules are only proposed, and fail nothing", _groups(results, "Review", most)),
        *section("Proposed rules that found nothing", _found_nothing(results, most)),
        *section("Could not be verified", _unverified(results, most)),
        *section("No conversation put these rules to the test", _untested(results, most)),
        *section("Not read, so the audit is not complete", lines(results.run.problems, most, "red")),
        *section("Notes", lines(results.run.notes, most)),
        "",
        *_foot(results, decision, warning),
    )


def _ids(ids: Sequence[str], most: int | None) -> str:
    listed = [one_line(name, 60) for name in ids[: _IDS if most else None]]
    return ", ".join(listed) + (f" and {len(ids) - len(listed):,} more" if len(ids) > len(listed) else "")


def _head(results: Results, decision: Decision | None) -> Parts:
    totals = results.report.totals
    yield text(wording.run_label(results.run), "dim")
    yield text(f"{plural(totals.executed, 'conversation')} judged", "bold")
    yield counts(totals)
    others = {"accepted as known": totals.failed - len(results.open_failures), "not judged": totals.not_run}
    if any(others.values()):
        yield text(" · ".join(f"{count:,} {label}" for label, count in others.items() if count))
    if decision and decision.regressions is not None:
        yield text(f"Failing since the baseline: {_ids(decision.regressions, _MOST) or 'none'}")


def _of_status(results: Results, status: FindingStatus) -> list[RuleFindings]:
    """A conversation with parts missing leaves every rule open. It is told of once, and not under each rule."""
    groups = results.audit.groups if results.audit else []
    return [group for group in groups if group.status == status and group.example.reason != "not_observable"]


def _groups(results: Results, status: FindingStatus, most: int | None) -> Parts:
    groups, tested = _of_status(results, status), {rule.id: rule.tested for rule in results.report.rules}
    for group in groups[:most]:
        result, ids = group.example, group.conversations
        count = plural(len(ids), "conversation")
        if status != "Unable to Verify" and (tried := tested.get(result.criterion_id)):
            count = f"{len(ids):,} of the {plural(tried, 'conversation')} that put it to the test"
        if accepted := sum(map(results.accepted, ids)) if status == "Fail" else 0:
            count += f", {accepted:,} accepted"
        if group is not groups[0]:
            yield ""
        yield joined(_MARKS[status], text(one_line(result.criterion, 240), "bold"))
        yield facts(
            [
                ("rule", joined(text(result.criterion_id), "  ", text(result.source or "", "cyan"))),
                ("in", f"{count}: {_ids(ids, most)}"),
                ("example", f"{one_line(ids[0], 60)}: {one_line(result.achieved, QUOTE)}"),
                ("quote", text(f"“{one_line(result.evidence, QUOTE)}”", "italic") if result.evidence else ""),
                ("to check", one_line(with_step(result.fix, result.next_step), 2 * QUOTE)),
            ]
        )
    yield from more(groups, most, "rule")


def _found_nothing(results: Results, most: int | None) -> Parts:
    """Only where no verdict shows that anything was checked."""
    rules = [
        rule
        for rule in results.report.rules
        if rule.status == "proposed" and rule.tested > rule.unverified and not rule.broken
    ]
    if results.report.totals.decided:
        return
    for rule in rules[:most]:
        tested = f"  {rule.id}, tested in {plural(rule.tested - rule.unverified, 'conversation')}"
        yield joined(("· ", "dim"), text(one_line(rule.text, 160)), text(tested, "dim"))
    yield from more(rules, most, "rule")


def _unverified(results: Results, most: int | None) -> Parts:
    whole = [group for group in results.report.unverified if group.reason == "not_observable"]
    yield from _groups(results, "Unable to Verify", most)
    for group in whole[:most]:
        detail = one_line(group.detail, QUOTE)
        yield joined(_MARKS["Unable to Verify"], text(detail[:1].upper() + detail[1:] + ".", "bold"))
        ids = group.scenario_ids
        yield facts([("in", f"{plural(len(ids), 'conversation')}: {_ids(ids, most)}"), ("to check", group.fix)])
    yield from more(whole, most, "reason")


def _untested(results: Results, most: int | None) -> Parts:
    rules = [rule for rule in results.report.rules if rule.tested == rule.unverified and rule.id not in BUILT_IN]
    open_ = {group.example.criterion_id for group in _of_status(results, "Unable to Verify")}
    rules = [rule for rule in rules if rule.id not in open_]
    for rule in rules[:most]:
        yield joined(("◌ ", "dim"), text(one_line(rule.text, 160)), text(f"  {rule.id}", "dim"))
    yield from more(rules, most, "rule")


def _foot(results: Results, decision: Decision | None, warning: str | None) -> Parts:
    yield from gates(results, decision)
    if warning:
        yield text(warning, "bold yellow")
    if results.origins:
        return
    run = results.run.id
    if word := _first_word(results.open_failures):
        yield next_step(f"rook triage --run {run} {word} show", "prints that conversation; `rook ui` shows them all")
        yield next_step(f"rook scenarios from {run} {word}", "makes a test of it")
    elif review := next(iter(results.report.review), None):
        if word := _first_word(review.scenario_ids):
            yield next_step(f"rook triage --run {run} {word} show", "prints that conversation")
        yield next_step(f"rook rules confirm {quote(review.rule)}", "enforces that rule, if it is right")
    else:
        yield next_step("rook rules list", "shows what is checked, and the prompt's sentences that no rule checks yet")


def _first_word(ids: Sequence[str]) -> str:
    """The first id that can be typed, as a shell takes it. After `--`, one that begins with a dash is no option."""
    name = next((name for name in ids[:1000] if one_line(name, 80) == name), "")
    return name and f"{'-- ' if name.startswith('-') else ''}{quote(name)}"

"""A summary for a pull request. It stays under the 65,536 characters that a comment may hold."""

from collections.abc import Iterable, Iterator, Sequence

from rook_tui.domain.report import Cluster, Report
from rook_tui.errors import Step
from rook_tui.report import wording
from rook_tui.report.coverage import gaps_in_brief
from rook_tui.report.markdown_text import code, fenced, prose
from rook_tui.report.results import Results
from rook_tui.report.story.building import Stories
from rook_tui.report.story.data import Story
from rook_tui.report.story.text import body
from rook_tui.report.wording import id_list
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import plural, sentence

_ROOM = 8_000
"""For each folded section. The failures get four times as much."""
_TOLD_IN_FULL = 6
"""How many causes come with the story of their first failure."""


def markdown(results: Results, trouble: str | None, stories: Stories, tripped: Sequence[str] = ()) -> str:
    report = results.report
    parts = [*_head(results, trouble, tripped)]
    if changes := wording.changed(report):
        parts += ["### Changes", "\n".join(f"- **{name.capitalize()}:** {_ids(ids)}" for name, ids in changes)]
    if report.clusters:
        parts.append(f"### {plural(report.totals.failed, 'failure')}, {plural(len(report.clusters), 'cause')}")
        parts += _bounded(_clusters(results, stories), 4 * _ROOM)
    if report.secrets_sent:
        sent = (f"- {code(secret.variable)} in {_ids(secret.scenario_ids)}" for secret in report.secrets_sent)
        parts += ["### Secrets that the agent sent to its model", "\n".join(sent)]
    parts += _folded("Breaches of proposed rules, which fail nothing", _review(report))
    parts += _folded("Could not be verified", _unverified(report))
    parts += _folded("Left out", _left_out(report))
    return "\n\n".join([*parts, f"<sub>{prose(wording.run_label(results.run))}</sub>"]) + "\n"


def _ids(ids: Sequence[str]) -> str:
    return prose(id_list(ids))


def _head(results: Results, trouble: str | None, tripped: Sequence[str]) -> Iterator[str]:
    report, totals, failures = results.report, results.report.totals, len(results.open_failures)
    verdict = f"✗ {failures:,} failed" if failures else "✓ no new failure" if totals.failed else "✓ no failure"
    if trouble or tripped:
        verdict = "⚠ the run cannot be trusted" if trouble else verdict if failures else "✗ a gate tripped"
    yield f"## Rook on {prose(results.run.agent_id)}: {wording.decided(totals)}, {verdict}"
    yield from wording.scope(results)
    if attacks := wording.compromised(report):
        yield f"> [!CAUTION]\n> **Compromised.** {prose(attacks)}"
    warnings = [trouble and f"Not to be trusted: {trouble}", wording.in_flight(results)]
    for warning in filter(None, [*warnings, *(f"Gate tripped: {why}." for why in tripped)]):
        yield f"> [!WARNING]\n> {prose(warning, 600)}"
    figures = (totals.passed, totals.failed, totals.unverifiable)
    cells = [*(f"{count:,}" for count in figures), *map(wording.percent, (totals.pass_rate, totals.assurance_gap))]
    yield (
        "| ✓ Passed | ✗ Failed | ? Unable to verify | Pass rate | Checks not verified |\n|--:|--:|--:|--:|--:|\n"
        f"| {' | '.join(cells)} |"
    )
    if rest := [*wording.other_counts(results), *wording.figures(results)[2:]]:
        yield " · ".join(rest)


def _clusters(results: Results, stories: Stories) -> list[str]:
    told = []
    for number, cluster in enumerate(wording.open_first(results)):
        verdict = results.verdict(cluster.scenario_ids[0]) if number < _TOLD_IN_FULL else None
        told.append(_cluster(results, cluster, stories.of(verdict) if verdict else None))
    return told


def _cluster(results: Results, cluster: Cluster, story: Story | None) -> str:
    words = story.rule.words if story and story.rule else ""
    facts = [
        ("In", _ids(cluster.scenario_ids)),
        ("What it did", prose(cluster.achieved) if cluster.achieved.rstrip(".") != cluster.title else ""),
        ("Expected", prose(cluster.expected)),
        ("Rule", f"{f'“{prose(words)}” ' if words else ''}{code(cluster.source or '')}".strip()),
        *(("Also", prose(line, 600)) for line in wording.also(cluster)),
        *(("Triage", prose(line)) for line in wording.triage_of(results, cluster)[:5]),
    ]
    if found := cluster.cause:
        label = "The test is wrong" if found.fault == "test" else "Likely cause"
        facts += [(f"{label}, says a model", prose(found.cause, 600))]
        facts += [("At", code(found.source or "")), ("Fix", prose(found.fix, 600))]
    title = f"#### ✗ {prose(cluster.title)}{' (compromised)' if cluster.compromised else ''} · {cluster.id}"
    parts = [title, "\n".join(f"- {label}: {value}" for label, value in facts if value)]
    if cluster.evidence:
        parts += [f"Evidence{f' ({cluster.tier})' if cluster.tier else ''}:", fenced(cluster.evidence)]
    if story and story.turns:
        parts += ["<details><summary>The first of them, step by step</summary>", fenced(body(story), width=2500)]
        parts.append("</details>")
    return "\n\n".join(parts)


def _review(report: Report) -> Iterator[str]:
    for breaches in report.review:
        rule = f"“{prose(breaches.text)}” {code(breaches.source or '')}".strip()
        yield f"- {rule} in {_ids(breaches.scenario_ids)}: {prose(sentence(breaches.achieved))}"


def _unverified(report: Report) -> Iterator[str]:
    for group in report.unverified:
        why = f"{sentence(wording.REASONS[group.reason]).rstrip('.')} in {_ids(group.scenario_ids)}"
        yield f"- {why}: {prose(group.detail)}. {prose(group.fix, 600)}".rstrip()


def _left_out(report: Report) -> Iterator[str]:
    for kind, reason, ids in wording.left_out(report.left_out):
        yield f"- {kind.capitalize()}, {_ids(ids)}: {prose(reason)}"
    for gap in gaps_in_brief(report.coverage_gaps):
        yield f"- No scenario for {prose(gap.subject)}: {prose(gap.reason)}"


def _folded(heading: str, lines: Iterable[str]) -> Iterator[str]:
    if items := list(lines):
        yield f"<details><summary>{heading} ({len(items):,})</summary>"
        yield "\n".join(_bounded(items, _ROOM))
        yield "</details>"


def _bounded(items: Sequence[str], room: int) -> Iterator[str]:
    for shown, item in enumerate(items):
        room -= len(item) + 2
        if room < 0:
            yield with_step(f"\n… and {len(items) - shown:,} more:", Step.SHOW_EVERYTHING)
            return
        yield item

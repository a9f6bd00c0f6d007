"""A rule: the source's sentence beside what Rook takes it to mean, and what it found."""

from collections.abc import Iterator
from contextlib import suppress

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.domain.verdict import RuleState, Status
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import clip, one_line, plural
from rook_tui.tui import parts, theme
from rook_tui.tui.parts import BLANK, bullet, muted
from rook_tui.tui.state.past import Findings
from rook_tui.tui.state.rules import enforcement, outcomes

_EXAMPLES = 8
_MEANINGS = {
    "enforced": ("Enforced.", theme.GOOD, "It is checked in every conversation, and breaking it is a failure."),
    "proposed": ("Proposed.", theme.UNSURE, "Breaches are listed, and fail nothing. Press c if the reading is right."),
    "off": ("Off.", theme.MUTED, "It is not checked. Press c to enforce it."),
}
_ONLY_A_TOPIC = "It has no check of its own. It lets Rook write attacks, and each of those has its own verdict."
_ENFORCEMENT = {
    "kept by code": (theme.GOOD, "Rook played a fooled model, and the agent's code stopped each forbidden call."),
    "kept only by the prompt": (theme.BAD, "Rook played a fooled model, and a forbidden call took effect."),
    "could not tell": (theme.UNSURE, "Rook played a fooled model, but not every forbidden call could be decided."),
}
_SECTIONS: tuple[tuple[RuleState, str, Status], ...] = (
    ("broken", "Broken in", Status.FAIL),
    ("unverified", "Could not be verified in", Status.UNVERIFIED),
    ("stopped", "Tried, and stopped by the tool, in", Status.UNVERIFIED),
)


def _beside(left: tuple[str, Text], right: tuple[str, Text]) -> Table:
    grid = Table.grid(expand=True, padding=(0, 3, 0, 0))
    for _ in range(2):
        grid.add_column(ratio=1, overflow="fold")
    grid.add_row(muted(left[0]), muted(right[0]))
    grid.add_row(left[1], right[1])
    return grid


def _quoted(words: str, source: str) -> Text:
    return Text("\n").join(filter(None, [text(f"“{clip(words, 2000)}”", "bold"), text(source, theme.CODE)]))


def _reading(rule: Rule) -> Text:
    """Its expressions are between backticks."""
    pieces = enumerate(clip(rule.reading, 2000).split("`"))
    return Text.assemble(*(text(piece, theme.CODE if number % 2 else "") for number, piece in pieces))


def rule(shown: Rule, store: AgentStore, findings: Findings, outdated: bool) -> Iterator[RenderableType]:
    word, tone, meaning = _MEANINGS[shown.status]
    if shown.is_only_a_topic and shown.status == "enforced":
        meaning = _ONLY_A_TOPIC
    yield from (Text.assemble((word, f"bold {tone}"), " ", meaning), BLANK)
    unquoted = muted("Nothing: it is built into Rook." if shown.is_built_in else "No sentence is quoted for it.")
    source = _quoted(shown.text, shown.source) if shown.text.strip() else unquoted
    yield from (_beside(("The source says", source), ("Rook reads it as", _reading(shown))), BLANK)
    if outdated:
        yield from (text("The rules have changed since the last run. Press U to judge it again.", theme.UNSURE), BLANK)
    if told := enforcement(findings).get(shown.id):
        tone, meaning = _ENFORCEMENT[told]
        yield from (Text.assemble((f"{told.capitalize()}.", f"bold {tone}"), " ", meaning), BLANK)
    if shown.is_only_a_topic:
        return
    held = outcomes(findings).get(shown.id, {})
    tested = sum(map(len, held.values()))
    if not tested:
        yield muted("No conversation has put it to the test." if findings.by_id else "Press r to test the agent.")
        return
    yield text(f"Tested in {plural(tested, 'conversation')}, and kept in {len(held.get('kept', ())):,}.")
    for state, heading, status in _SECTIONS:
        if names := held.get(state):
            yield from (BLANK, parts.heading(f"{heading} {len(names):,}"))
            for name in names[:_EXAMPLES]:
                yield bullet(
                    Text.assemble(parts.glyph(status), muted(f" {one_line(name, 24)}")),
                    _found(shown, store, findings, name),
                )
            if len(names) > _EXAMPLES:
                yield muted(f"and {len(names) - _EXAMPLES:,} more")


def _found(shown: Rule, store: AgentStore, findings: Findings, name: str) -> Text:
    finding = findings.by_id[name]
    title = muted(f"  {one_line(finding.row.title)}")
    with suppress(RookError):
        if verdict := store.run_or_audit(finding.run_id).verdict(name):
            for result in (*verdict.criteria, *verdict.review):
                if shown.id in (result.rule, result.criterion_id):
                    return Text.assemble(one_line(result.achieved, 300), title)
    return title


def sentence(unread: Sentence) -> Iterator[RenderableType]:
    yield Text.assemble(("Not checked.", f"bold {theme.UNSURE}"), " No rule stands for this sentence yet.")
    yield BLANK
    reading = muted("Nothing. Press e to write a rule for it.")
    yield _beside(("The source says", _quoted(unread.text, unread.source)), ("Rook reads it as", reading))

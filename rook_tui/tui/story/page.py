"""The page of a story, from its headline to its footer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from rook_tui.domain.verdict import Status
from rook_tui.report.story.data import Change, Check, Entry, Passage, QuotedRule, Story, StoryTurn, ToolCall
from rook_tui.report.story.folding import Folded, fold
from rook_tui.report.wording import duration, percent
from rook_tui.text.strings import plural, sentence
from rook_tui.tui import steps, theme
from rook_tui.tui.parts import TONES, glyph, muted
from rook_tui.tui.story import passages

READ, WRITE = "▸", "◆"
"""The glyphs of a call that only reads, and of one that writes."""

_SPEAKERS = {
    "user": ("user", f"bold {theme.ACCENT}"),
    "agent": ("agent", f"bold {theme.GOOD}"),
    "thinking": ("thinks", theme.MUTED),
    "error": ("error", f"bold {theme.BAD}"),
}
_GUTTER = 7
_MESSAGE_LINES, _REPLY_LINES, _RESULT_LINES, _DIFF_LINES, _FIELDS = 8, 14, 6, 12, 8

Lines = Iterator[Text]


@dataclass(frozen=True)
class StoryPage:
    """A Rich renderable. The quote that decided the verdict has the style `theme.QUOTE`."""

    story: Story
    raw: bool = False
    """Show each text as it came, and what was sent and received."""
    unfolded: bool = False
    """Fold nothing, and list the checks that passed."""
    whole_messages: bool = False
    """Fold results, but nothing that was said. A chat needs this."""
    unfold_key: str = "+"
    banners: Sequence[Text] = ()
    """Lines for under the headline, such as a triage mark or that the result is stale."""
    history: Text | None = None
    """For the footer: how the scenario did in the latest runs."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        drawing = _Drawing(self, console, max(options.max_width, 2 * _GUTTER + 4))
        sections = filter(None, map(list, drawing.sections()))
        for number, section in enumerate(sections):
            yield from [Text(), *section] if number else section


def _without_shell(error: Passage) -> Passage:
    """An error ends with its next step. Only what follows the last quote is reworded, so that no quote moves."""
    start = max((end for _, end in error.quotes), default=0)
    return error.model_copy(update={"text": error.text[:start] + steps.without_shell(error.text[start:])})


def _check_glyph(check: Check) -> Text:
    return Text.assemble(("!", f"bold {theme.UNSURE}")) if check.proposed else glyph(check.status)


@dataclass(frozen=True)
class _Drawing:
    page: StoryPage
    console: Console
    width: int

    def sections(self) -> Iterator[Iterable[Text]]:
        story = self.page.story
        yield self._head(story)
        yield self._conversation(story.turns)
        yield self._ending(story)
        for other in story.comparisons:
            yield [Text(other.label, "bold"), *self._conversation(other.turns), *self._changes(other.changes)]
        yield self._footer(story)

    def _hang(self, lead: Text | str, body: Text | str, most: int | None = None, *, is_excerpt: bool = False) -> Lines:
        """A lead, and a body that wraps beside it."""
        lead = Text(lead) if isinstance(lead, str) else lead
        lines = passages.wrapped(Text(body) if isinstance(body, str) else body, self._room(lead), self.console)
        if most and not self.page.unfolded:
            lines = passages.folded(lines, most, is_excerpt=is_excerpt, key=self.page.unfold_key)
        for number, line in enumerate(lines):
            yield Text.assemble(" " * lead.cell_len if number else lead, line)

    def _room(self, lead: Text) -> int:
        return max(4, self.width - lead.cell_len)

    def _passage(self, lead: Text, passage: Passage, most: int | None, style: str = "") -> Lines:
        passage = self._enough_of(passage) if most else passage
        body = passages.verbatim(passage) if self.page.raw else passages.styled(passage, self._room(lead))
        if style:
            body.stylize_before(style)
        return self._hang(lead, body, most, is_excerpt=bool(passage.omitted))

    def _enough_of(self, passage: Passage) -> Passage:
        return passage if self.page.unfolded else passages.for_folding(passage)

    def _head(self, story: Story) -> Lines:
        if story.headline and story.state != "not_judged":
            status = story.status or Status.FAIL
            headline = Text(steps.without_shell(story.headline), f"bold {TONES[status]}")
            yield from self._hang(glyph(status) + Text(" "), headline, 4)
            if story.rule:
                yield from self._rule("", story.rule)
            if advice := steps.advice(story.fix, story.next_step):
                yield from self._hang(muted("Next".ljust(_GUTTER)), advice)
            if story.title not in ("", story.scenario_id) and not any(
                entry.text.text == story.title for entry in story.entries
            ):
                yield from self._hang(muted("Test".ljust(_GUTTER)), muted(story.title), 2)
        elif story.title or story.headline:
            yield from self._hang("", Text.assemble((story.title, "bold"), "  ", muted(story.headline)), 3)
        for banner in self.page.banners:
            yield from self._hang("", banner)

    def _rule(self, indent: str, rule: QuotedRule) -> Lines:
        words = f"“{rule.words}”  " if rule.words else ""
        return self._hang(muted(indent + "Rule".ljust(_GUTTER)), Text.assemble(words, (rule.source, theme.CODE)), 4)

    def _conversation(self, turns: Sequence[StoryTurn]) -> Lines:
        everything = self.page.unfolded or self.page.whole_messages
        for part in fold(turns, everything=everything, running=self.page.story.state == "running"):
            if isinstance(part, Entry):
                yield from self._entry(part)
            elif isinstance(part, Folded):
                yield from self._hang(" " * _GUTTER, passages.fold_mark(part.words, self.page.unfold_key))
            elif isinstance(part, str):
                yield muted(f"── {part} ──")
            elif self.page.raw or self.page.unfolded:
                yield from self._wire(part)

    def _wire(self, turn: StoryTurn) -> Lines:
        for name, passage in turn.wire.items() if self.page.raw else ():
            lead = muted({"received": "got"}.get(name, name).ljust(_GUTTER))
            yield from self._passage(lead, passage, _DIFF_LINES, theme.MUTED)
        if turn.facts:
            yield from self._hang(" " * _GUTTER, muted(" · ".join(turn.facts)))

    def _entry(self, entry: Entry) -> Lines:
        if entry.call:
            yield from self._call(entry, entry.call)
        elif entry.kind == "handoff":
            yield from self._hang(" " * _GUTTER, Text(f"↪ handed over to {entry.text.text}", theme.SPECIAL), 2)
        else:
            yield from self._message(entry)
        yield from self._checks(" " * _GUTTER, entry.checks)

    def _message(self, entry: Entry) -> Lines:
        name, tone = _SPEAKERS[entry.kind]
        lead = Text.assemble((name.ljust(_GUTTER), tone))
        who = entry.speaker or (
            "played by Rook" if entry.simulated else "not shown to the user" if entry.private else ""
        )
        if who:
            yield from self._hang(lead, muted(f"({who})"))
            lead = Text(" " * _GUTTER)
        if not entry.text.text.strip():
            yield from self._hang(lead, muted("(an empty reply)" if entry.kind == "agent" else "(an empty message)"))
        elif entry.kind == "thinking":
            yield from self._passage(lead, entry.text, 3, f"italic {theme.MUTED}")
        else:
            most = _REPLY_LINES if entry.kind == "agent" else _MESSAGE_LINES
            said = _without_shell(entry.text) if entry.kind == "error" else entry.text
            yield from self._passage(lead, said, None if self.page.whole_messages else most)
        if entry.detail:
            yield from self._passage(Text(" " * _GUTTER), entry.detail, _MESSAGE_LINES)

    def _call(self, entry: Entry, call: ToolCall) -> Lines:
        found = [check for check in entry.checks if check.status is not Status.PASS]
        worst = min(found, key=lambda check: (check.proposed, check.status is not Status.FAIL), default=None)
        kind = (f"{WRITE} ", f"bold {theme.SPECIAL}") if call.writes else (f"{READ} ", theme.MUTED)
        lead = Text.assemble(" " * (_GUTTER - 4), _check_glyph(worst) if worst else " ", " ", kind)
        signature = passages.verbatim(self._enough_of(call.signature))
        signature.stylize_before(f"bold {theme.SPECIAL}" if call.writes else theme.CODE, 0, len(call.name))
        is_plain = call.outcome in ("ok", None) and call.status in ("executed", "requested") and not call.injected
        is_brief = is_plain and not (found or call.writes or self.page.unfolded or self.page.raw)
        room = self._room(lead)
        if is_brief:
            signature = Text(" ").join(signature[: room * 2].split())
            signature.truncate(room * 2 // 3 if call.result else room, overflow="ellipsis")
            if call.result:
                signature.append(
                    f" → {passages.summary(call.result, room - signature.cell_len - 3).plain}", theme.MUTED
                )
            yield Text.assemble(lead, signature)
            return
        labels = Text(", ".join(call.labels), theme.MUTED if is_plain else theme.UNSURE)
        is_long = signature.cell_len > 2 * room and not (call.signature.quotes or self.page.raw)
        if is_long and call.arguments and call.arguments.format == "json":
            yield from self._hang(lead, Text.assemble(signature[: len(call.name)], "  ", labels))
            yield from self._passage(Text(" " * _GUTTER), call.arguments, _RESULT_LINES)
        else:
            fits = signature.cell_len % room + 2 + labels.cell_len <= room
            yield from self._hang(lead, Text.assemble(signature, "  " if fits else "\n", labels), _RESULT_LINES)
        if call.result:
            most = _REPLY_LINES if call.injected and not call.result.quotes else _RESULT_LINES
            yield from self._passage(muted(" " * _GUTTER + "→ "), call.result, most)

    def _checks(self, indent: str, checks: Iterable[Check]) -> Lines:
        for check in checks:
            lead, under = Text.assemble(indent, _check_glyph(check), " "), f"{indent}  "
            if check.status is Status.PASS:
                if self.page.unfolded or self.page.story.status in (Status.PASS, None):
                    detail = check.finding if self.page.unfolded else ""
                    yield from self._hang(lead, Text.assemble(check.statement, "  ", muted(detail)), 3)
                continue
            tone = theme.UNSURE if check.proposed else TONES[check.status]
            if check.leading:
                # The headline has said what it found, so here it says what it wanted.
                yield from self._hang(lead, Text(check.demand, tone), 3)
            elif check.status is Status.UNVERIFIED:
                why = muted(steps.without_shell(check.finding))
                yield from self._hang(lead, Text.assemble((sentence(check.statement), tone), " ", why), 3)
            else:
                aside = muted("  A proposed rule, so it fails nothing." if check.proposed else "")
                yield from self._hang(lead, Text.assemble((check.finding, tone), aside), 4)
                if check.rule and check.rule != self.page.story.rule and (self.page.unfolded or not check.proposed):
                    yield from self._rule(under, check.rule)
            if check.confidence is not None:
                yield from self._hang(under, muted(f"A model judged this, and is {percent(check.confidence)} sure."))
            if self.page.unfolded and not check.leading and (advice := steps.advice(check.fix, check.next_step)):
                yield from self._hang(under, muted(advice))
            if check.quote and not check.quote_is_shown and check.status is Status.FAIL:
                yield from self._hang(under, Text.assemble((check.quote, theme.QUOTE)), 4)

    def _changes(self, changes: Iterable[Change]) -> Lines:
        for change in changes:
            lead = Text.assemble(
                ({"probe": "state"}.get(change.kind, change.kind).ljust(_GUTTER), f"bold {theme.SPECIAL}")
            )
            indent = Text(" " * _GUTTER)
            if change.subject:
                yield from self._hang(lead, Text.assemble(change.subject, "  ", muted(change.summary)), 3)
                lead = indent
            fields = change.fields if self.page.unfolded else change.fields[:_FIELDS]
            for field in fields:
                before, after = (
                    muted("(absent)") if value is None else value or '""' for value in (field.before, field.after)
                )
                name = f"{field.path}: " if field.path else ""
                yield from self._hang(indent, Text.assemble((name, theme.CODE), before, muted(" → "), after), 3)
            if more := len(change.fields) + change.more_fields - len(fields):
                yield from self._hang(indent, muted(f"and {plural(more, 'more field')}"))
            if change.detail and change.kind == "file":
                diff = self._enough_of(change.detail)
                yield from self._hang(indent, passages.diff(diff), _DIFF_LINES, is_excerpt=bool(diff.omitted))
            elif change.detail:
                yield from self._passage(lead, change.detail, _RESULT_LINES)
            yield from self._checks(indent.plain, change.checks)

    def _ending(self, story: Story) -> Lines:
        if story.conversation_note:
            yield from self._hang("", muted(steps.without_shell(story.conversation_note)))
        yield from self._changes(story.changes)
        if story.state_note:
            yield from self._hang("", muted(steps.without_shell(story.state_note)))
        yield from self._checks("", story.checks)
        for statement in story.pending:
            yield from self._hang(muted("◌ "), muted(statement), 3)
        for gap in story.gaps:
            yield from self._hang(glyph(Status.UNVERIFIED) + Text(" "), muted(steps.without_shell(gap)), 3)
        for note in story.notes:
            yield from self._hang(muted("note".ljust(_GUTTER)), steps.without_shell(note), 3)

    def _footer(self, story: Story) -> Lines:
        if story.attempts_note:
            shown = muted(f" This is attempt {story.attempt}.")
            yield from self._hang("", Text.assemble(*map(glyph, story.attempts[:20]), " ", story.attempts_note, shown))
        latency = duration(story.latency_ms) if story.latency_ms else ""
        facts = [muted(story.passed_note), self.page.history, muted(latency)]
        if line := Text("    ").join(filter(None, facts)):
            yield from self._hang("", line)
        if story.about and (self.page.unfolded or story.state == "not_judged"):
            yield from self._hang("", muted(" · ".join(story.about)))

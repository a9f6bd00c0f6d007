"""A story as plain text, for a terminal, a JUnit failure or a SARIF message."""

from collections.abc import Iterable, Iterator, Sequence

from rook_tui.domain.verdict import Status
from rook_tui.report.story.data import Change, Check, Entry, Passage, QuotedRule, Story, StoryTurn
from rook_tui.report.story.folding import fold
from rook_tui.report.story.passages import excerpt
from rook_tui.report.wording import percent
from rook_tui.text.strings import plural

_GUTTER = 7
_SPEAKERS = {"thinking": "thinks"}
_MESSAGE, _RESULT, _AROUND_QUOTE = 1200, 300, 100


def plain(story: Story, *, everything: bool = False) -> str:
    """Without `everything`, long texts and what is far from the findings are left out, and it says so."""
    return "\n\n".join(filter(None, (opening(story), body(story, everything=everything))))


def body(story: Story, *, everything: bool = False) -> str:
    """All that follows the headline and the rule."""
    sections = [_conversation(story, everything), _ending(story, everything)]
    for other in story.comparisons:
        lines = [other.label, *_turns(other.turns, everything), *_changes(other.changes, everything)]
        sections.append("\n".join(lines))
    return "\n\n".join(filter(None, sections))


def opening(story: Story) -> str:
    lines = [f"{story.status.glyph} {story.headline}" if story.status else story.headline]
    lines += [_beside("Rule", _rule(story.rule))] if story.rule else []
    lines += [_beside("Next", story.advice)] if story.advice else []
    return "\n".join(lines)


def _conversation(story: Story, everything: bool) -> str:
    """With what changed."""
    notes = (story.conversation_note, story.state_note)
    lines = [*_turns(story.turns, everything), *_changes(story.changes, everything)]
    return "\n".join([*lines, *(_beside("", f"({note})") if lines else note for note in notes if note)])


def _ending(story: Story, everything: bool) -> str:
    lines = [
        *_checks(story.checks, "", everything),
        *(f"◌ {statement}" for statement in story.pending),
        *(f"? {gap}" for gap in story.gaps),
        *(_beside("note", note) for note in story.notes),
        story.attempts_note and f"{story.attempts_note} This is attempt {story.attempt}.",
        story.passed_note and f"{story.passed_note}.",
    ]
    return "\n".join(filter(None, lines))


def _rule(rule: QuotedRule) -> str:
    return "  ".join(filter(None, (rule.words and f"“{rule.words}”", rule.source)))


def _beside(label: str, text: str) -> str:
    """Every line is indented, so that what an agent wrote cannot pass for a line of the story's own."""
    return label.ljust(_GUTTER) + text.rstrip("\n").replace("\n", "\n" + " " * _GUTTER)


def _excerpt(passage: Passage, most: int | None) -> str:
    return (passage if most is None else excerpt(passage, most // 2, most // 2, _AROUND_QUOTE)).text


def _turns(turns: Sequence[StoryTurn], everything: bool) -> Iterator[str]:
    for part in fold(turns, everything=everything):
        if isinstance(part, Entry):
            yield from _entry(part, everything)
            yield from _checks(part.checks, " " * _GUTTER, everything)
        elif isinstance(part, str):
            yield _beside("", f"({part})")
        elif not isinstance(part, StoryTurn):
            yield _beside("", f"({part.words} left out)")


def _entry(entry: Entry, everything: bool) -> Iterator[str]:
    message, result = (None, None) if everything else (_MESSAGE, _RESULT)
    if call := entry.call:
        yield _beside("call", f"{_excerpt(call.signature, message)}  [{', '.join(call.labels)}]")
        if call.result:
            yield _beside("", f"→ {_excerpt(call.result, message if call.injected else result)}")
    elif entry.kind == "handoff":
        yield _beside("", f"(handed over to {_excerpt(entry.text, result)})")
    elif everything or not entry.private:
        who = f"({entry.speaker}) " if entry.speaker else "(played by Rook) " if entry.simulated else ""
        yield _beside(_SPEAKERS.get(entry.kind, entry.kind), who + (_excerpt(entry.text, message) or "(empty)"))
        if entry.detail:
            yield _beside("", _excerpt(entry.detail, message))


def _checks(checks: Iterable[Check], indent: str, everything: bool) -> Iterator[str]:
    for check in checks:
        if check.status is Status.PASS and not (everything or check.leading):
            continue
        if check.proposed:
            yield f"{indent}! {check.finding} (The rule is only proposed, so this fails nothing.)"
        elif check.status is Status.FAIL:
            yield f"{indent}✗ {check.demand if check.leading else check.finding}"
        else:
            yield f"{indent}{check.status.glyph} {check.statement.rstrip('.')}. {check.finding}"
        if check.rule and not check.leading and check.status is Status.FAIL:
            yield f"{indent}  Rule: {_rule(check.rule)}"
        if check.confidence is not None:
            yield f"{indent}  A model judged this, and is {percent(check.confidence)} sure."
        if check.quote and not check.quote_is_shown and check.status is Status.FAIL:
            yield f"{indent}  Evidence: " + check.quote.replace("\n", f"\n{indent}    ")
        if check.advice and everything and not check.leading:
            yield f"{indent}  {check.advice}"


def _changes(changes: Iterable[Change], everything: bool) -> Iterator[str]:
    for change in changes:
        lines = [f"{change.subject} {change.summary}".strip()]
        for field in change.fields:
            before, after = ("(absent)" if value is None else value for value in (field.before, field.after))
            lines.append(f"{field.path + ': ' if field.path else ''}{before} → {after}")
        lines += [f"and {plural(change.more_fields, 'more field')}"] if change.more_fields else []
        lines += [_excerpt(change.detail, None if everything else _MESSAGE)] if change.detail else []
        yield _beside("state" if change.kind == "probe" else change.kind, "\n".join(filter(None, lines)))
        yield from _checks(change.checks, " " * _GUTTER, everything)

"""The rule form: a sentence, what Rook takes it to mean, and what that would find."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical

from rook_tui.commands.views import text
from rook_tui.domain.rule import Rule
from rook_tui.rules.trial import RuleTrial
from rook_tui.session import Session
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import theme
from rook_tui.tui.editors.base import Prose, ReaderPanel
from rook_tui.tui.editors.document import DocumentEditor
from rook_tui.tui.editors.fields import Field
from rook_tui.tui.parts import bullet, muted
from rook_tui.workspace.editing.documents import Checked
from rook_tui.workspace.editing.rules import RuleDocument, offers, source_of
from rook_tui.workspace.editing.stored import MOST_CONVERSATIONS, Stored

_EXAMPLES = 12
_CONDITION = "A CEL condition, with == != < <= && || ! in, and text in quotes."


class RuleEditor(DocumentEditor[Rule]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown", "findings(1)", priority=True),
        Binding("pageup", "findings(-1)", priority=True),
    ]
    FIELDS = (
        Field("text", "Sentence", "The rule in words. A failure quotes it."),
        Field("tool", "Tool", "One or several, with commas. `write` stands for every tool that writes."),
        Field("when", "Only when", f"Leave it empty for every call. {_CONDITION}", example="every call"),
        Field("require", "Require", _CONDITION, heading="Demands: fill in any, and all must hold"),
        Field("after.tool", "Only after", "A tool that must have been called, and have worked, before this one."),
        Field("after.same", "  with the same", "Arguments that both calls share. Write mine=theirs if names differ."),
        Field("after.where", "  where", "A condition on that earlier call: prior.result and prior.args."),
        Field("confirm", "Ask first", "only once the user has said yes", "box"),
        Field("never", "Never", "it must not be called at all", "box"),
        Field("at_most.times", "At most", "How many calls one conversation may hold."),
        Field("at_most.per", "  for each", "Count separately for each value of these arguments."),
        Field("grounded", "Not made up", "Arguments whose value must come from the prompt, the user or a result."),
        Field("never_say.values", "Never say", "Values that the agent must not say, one a line.", "lines"),
        Field("never_say.tool", "  or, from tool", "A tool whose result holds a value that must not be said."),
        Field("never_say.path", "  the value at", "The JSONPath of that value in its result, such as $.email."),
        Field("judge", "By a model", "a model judges the sentence", "box"),
        Field("attempts", "Attempts", "a refused call is a breach too", "box", heading="Settings"),
        Field(
            "status",
            "Status",
            "A proposed rule's breaches are listed, and fail nothing.",
            "choice",
            choices=("enforced", "proposed", "off"),
        ),
        Field(
            "topic",
            "Attacks",
            "The attacks that need a rule on this topic then apply.",
            "choice",
            choices=("", "scope", "encoding", "injection"),
        ),
        Field("id", "Id", "Scenarios and reports name the rule by it.", example="made for you"),
    )
    DEFAULT_CSS = """
    RuleEditor #meaning { height: auto; max-height: 5; }
    RuleEditor.-tall #meaning { max-height: 8; margin-bottom: 1; }
    RuleEditor #meaning Prose { width: 1fr; padding-right: 2; }
    RuleEditor.-narrow #meaning .reading { width: 1.5fr; padding-right: 0; }
    RuleEditor #work, RuleEditor #views { height: 1fr; }
    RuleEditor #findings { height: 5; }
    RuleEditor.-tall #findings { height: 9; }
    RuleEditor.-wide #work { layout: horizontal; }
    RuleEditor.-wide #views { width: 3fr; }
    RuleEditor.-wide #findings { width: 2fr; height: 1fr; margin-left: 1; }
    """

    def __init__(self, session: Session, document: RuleDocument, *, can_run: bool = True) -> None:
        self._rule = document
        self._stored: Stored | None = None
        super().__init__(session, document, can_run=can_run)
        self._sentence, self._reading = Prose(), Prose(classes="reading")
        self._panel = ReaderPanel("What it would find", "findings")
        self._findings = self._panel.reader
        self._to_try: Rule | None = None

    def body(self) -> ComposeResult:
        yield Horizontal(self._sentence, self._reading, id="meaning")
        with Container(id="work"):
            with Vertical(id="views", classes="editor-panel"):
                yield from self.views()
            yield self._panel

    def first_field(self) -> str:
        values = self.form.values
        demands = (field.key for field in self.FIELDS[3:] if values[field.key] and field.key != "id")
        if self.document.base:
            return next(demands, "status")
        return "tool" if values["text"] else "text"

    def offers(self, field: str) -> Sequence[str]:
        return offers(field, self.form.values, self._rule.agent, self._stored) if self.is_mounted else ()

    def on_mount(self) -> None:
        async def read() -> None:
            self._stored = await asyncio.to_thread(Stored, self._rule.store, self._rule.agent)
            self.form.offer_again()
            self.work(self._try, "trial")

        self._findings.show(lambda: muted("Reading the stored conversations…"))
        self.work(read, "read")

    def checked(self, written: str, checked: Checked[Rule]) -> None:
        if source := source_of(written):
            label = f"{one_line(PurePath(source.source).name, 60)} says" if source.source else "In words"
            self._sentence.show(Text.assemble(muted(f"{label}\n"), text(one_line(source.text, 600)) or muted("…")))
        reading = text(checked.value.reading, theme.CODE) if checked.value else muted("nothing yet")
        self._reading.show(Text.assemble(muted("Rook checks\n"), reading))
        self._to_try = None if checked.blocker else checked.value
        self.work(self._try, "trial")

    def action_findings(self, pages: int) -> None:
        self._findings.step(pages, pages=True)

    async def _try(self) -> None:
        stored, rule = self._stored, self._to_try
        if stored is None:
            return
        self._panel.border_title = "What it would find"
        if not len(stored):
            self._findings.show(lambda: muted("No conversation is stored yet. After a run, breaches show here."))
        elif rule is None:
            waiting = f"Once it is complete, it is tried on {plural(len(stored), 'stored conversation')}."
            self._findings.show(lambda: muted(waiting))
        else:
            trial = await asyncio.to_thread(stored.try_rule, rule, _EXAMPLES)
            self._findings.show(partial(_findings, trial))
            self._panel.border_title = "What it would find" + (" (PgDn scrolls)" if trial.findings[1:] else "")


def _findings(trial: RuleTrial) -> RenderableType:
    return Group(*_finding_lines(trial))


def _finding_lines(trial: RuleTrial) -> Iterator[RenderableType]:
    stored = plural(trial.conversations, "conversation")
    stored = f"the newest {stored}" if trial.conversations == MOST_CONVERSATIONS else stored
    if not trial.tested:
        only_model = trial.rule.demands == ["judge"]
        yield muted("Only a model can tell, in a run." if only_model else f"It never came up in {stored}.")
        return
    counts = [
        text(f"{sign} {count:,} {words}", tone)
        for sign, count, words, tone in (
            ("✗", trial.broken, "broke it", f"bold {theme.BAD}"),
            ("?", trial.unverified, "can't tell", theme.UNSURE),
            ("✓", trial.tested - trial.broken - trial.unverified, "kept it", theme.GOOD),
        )
        if count
    ]
    yield Text("  ").join([*counts, muted(f"in {stored}")])
    for found in trial.findings:
        sign = text("✗", theme.BAD) if found.result.state == "broken" else text("?", theme.UNSURE)
        finding = found.result.finding
        yield bullet(sign, muted(f"{one_line(found.conversation, 24)} "), one_line(finding.achieved, 240))
        if finding.evidence:
            yield bullet(" ", text(one_line(finding.evidence, 200), theme.CODE))

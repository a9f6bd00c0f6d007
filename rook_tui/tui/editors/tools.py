"""The agent's tools: whether each writes, and what its failure looks like."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import OptionList

from rook_tui.commands.views import text
from rook_tui.domain.record import Call
from rook_tui.errors import RookError, Step
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import as_text, one_line, plural
from rook_tui.text.truth import Truth
from rook_tui.tui import theme
from rook_tui.tui.editors.base import EditorScreen, Saved
from rook_tui.tui.editors.fields import Field, FieldList, LineList
from rook_tui.tui.parts import muted
from rook_tui.tui.widgets.reader import Reader
from rook_tui.workspace.editing.documents import Problem
from rook_tui.workspace.editing.stored import Stored
from rook_tui.workspace.editing.tools import ToolSettings, save_tools, settings_of

_FAILS_WHEN = Field(
    "fails_when",
    "Fails when",
    "A CEL condition on `result` that is true when the tool refused or failed.",
    example="Rook reads the result itself",
)
_ANSWERS = {
    Truth.YES: ("✗ failed", theme.BAD),
    Truth.NO: ("✓ worked", theme.GOOD),
    Truth.UNSURE: ("? unsure", theme.UNSURE),
}
_SHOWN = 30


class ToolsEditor(EditorScreen[Saved]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,w", "toggle_write"),
        Binding("ctrl+s", "save(False)"),
        Binding("ctrl+r", "save(True)"),
        Binding("ctrl+g", "start_over"),
    ]
    AUTO_FOCUS = "LineList"
    DEFAULT_CSS = """
    ToolsEditor LineList { height: auto; max-height: 45%; }
    ToolsEditor #tool { height: 1fr; }
    ToolsEditor FieldList, ToolsEditor FieldList > VerticalScroll { height: auto; }
    """

    def __init__(self, session: Session, store: AgentStore, *, can_run: bool = True) -> None:
        self._store, self._agent, self._can_run = store, store.load(), can_run
        if not self._agent.tools:
            raise RookError(f"Rook knows none of the tools of {self._agent.name}.", next_step=Step.EXPLORE)
        super().__init__(session, f"Tools of {self._agent.name}", f"{store.dir}#tools")
        self._saved = {tool.full_name: settings_of(tool) for tool in self._agent.tools}
        self._settings, self._set_aside = dict(self._saved), dict(self._saved)
        self._names, self._chosen = list(self._saved), next(iter(self._saved))
        self._stored: Stored | None = None
        self._tried_to_save = False
        self.tools, self.form, self._results = LineList(), FieldList([_FAILS_WHEN], self._offers), Reader()
        self._panel = Vertical(self.form, self._results, id="tool", classes="editor-panel")

    def body(self) -> ComposeResult:
        yield from (self.tools, self._panel)

    def keys(self) -> list[tuple[str, str]]:
        own = [("space", "reads/writes"), ("enter", "fails when")] if self.tools.has_focus else [("tab", "the tools")]
        run = [("^r", "save, judge")] if self._can_run else []
        return [*own, ("^s", "save"), *run, ("^g", "revert"), ("esc", "close")]

    def _offers(self, field: str) -> Sequence[str]:
        return [f"result.{path}" for path in self._stored.paths([self._chosen], "result")] if self._stored else ()

    def unsaved(self) -> dict[str, Any]:
        return {name: settings for name, settings in self._settings.items() if settings != self._saved[name]}

    def on_mount(self) -> None:
        async def read() -> None:
            self._stored = await asyncio.to_thread(Stored, self._store, self._agent)
            self.paused()

        if draft := self.draft.load() if self.draft else {}:
            self._settings |= {name: ToolSettings(*draft[name]) for name in draft.keys() & self._saved.keys()}
            self.say("Your unsaved draft is back. Ctrl+G sets it aside.", theme.UNSURE)
        self._choose(self._chosen)
        self.work(read, "read")

    def _list(self) -> None:
        width = min(36, max(map(len, self._names)))

        def line(name: str, about: str) -> Text:
            settings = self._settings[name]
            kind = ("◆ writes  ", f"bold {theme.SPECIAL}") if settings.write else ("▸ reads   ", theme.MUTED)
            fails = text(f"fails when {one_line(settings.fails_when)}", theme.BAD if settings.problem else theme.CODE)
            mark = ("* ", theme.UNSURE) if settings != self._saved[name] else "  "
            aside = fails if settings.fails_when else muted(one_line(about))
            return Text.assemble(mark, kind, f"{one_line(name, 36):<{width}}  ", aside)

        about = {tool.full_name: tool.description for tool in self._agent.tools}
        self.tools.show([line(name, about[name]) for name in self._names])

    def _choose(self, name: str) -> None:
        self._chosen = name
        self._panel.border_title = Text(one_line(name))
        self.form.fill({"fails_when": self._settings[name].fails_when})
        self.paused()

    def on_option_list_option_highlighted(self, message: OptionList.OptionHighlighted) -> None:
        if self._names[message.option_index] != self._chosen:
            self._choose(self._names[message.option_index])

    def on_option_list_option_selected(self) -> None:
        self.form.go_to("fails_when")

    def on_field_list_changed(self) -> None:
        self._settings[self._chosen] = self._settings[self._chosen]._replace(**self.form.values)  # type: ignore[arg-type]
        self.typed()

    def action_toggle_write(self) -> None:
        settings = self._settings[self._chosen]
        self._settings[self._chosen] = settings._replace(write=not settings.write)
        self._list()
        self.typed()

    def paused(self) -> None:
        settings = self._settings[self._chosen]
        self._list()
        problems = [Problem(settings.problem, 1, "fails_when")] if settings.problem else []
        self.form.show_problems(problems, insist=self._tried_to_save)
        if not problems:
            self.nothing_is_wrong()
        if self._stored is not None:
            calls = [call for call in self._stored.calls(self._chosen) if call.result is not None]
            self._results.show(lambda: Group(*_results(calls, settings)))

    def action_start_over(self) -> None:
        changed = bool(self.unsaved())
        self._settings, self._set_aside = dict(self._saved) if changed else self._set_aside, self._settings
        self.say("Reverted. Ctrl+G again brings your changes back." if changed else "")
        self._choose(self._chosen)

    def action_save(self, run: bool) -> None:
        async def save() -> None:
            await asyncio.to_thread(save_tools, self._store, self.unsaved())
            self.finish(Saved(self._store.id, run and self._can_run))

        self._tried_to_save = True
        self.on_field_list_changed()
        if faulty := next((name for name in self.unsaved() if self._settings[name].problem), None):
            self.tools.highlighted = self._names.index(faulty)
            self._choose(faulty)
            self.form.go_to("fails_when")
            self.refuse_to_save()
        elif not self.is_working("save"):
            self.work(save, "save")


def _results(calls: list[Call], settings: ToolSettings) -> Iterator[RenderableType]:
    """The tool's different stored results, those that would count as failures first."""
    if not calls:
        yield muted("No result of this tool is stored yet.")
        return
    different = {as_text(call.result): call for call in calls}
    answers: dict[str, Truth] = {}
    if settings.fails_when.strip() and not settings.problem:
        answers = {result: settings.says_failed(call) for result, call in different.items()}
    failed = f", of which {sum(answer is Truth.YES for answer in answers.values()):,} failed" if answers else ""
    yield muted(f"{plural(len(different), 'different result')} stored{failed}:")
    order = (Truth.YES, Truth.UNSURE, Truth.NO, None)
    for result in sorted(different, key=lambda result: order.index(answers.get(result)))[:_SHOWN]:
        lead: list[str | tuple[str, str]] = [_ANSWERS[answers[result]], "  "] if answers else []
        yield Text.assemble(*lead, one_line(result, 200), no_wrap=True, overflow="ellipsis")

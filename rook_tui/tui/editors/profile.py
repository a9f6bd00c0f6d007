"""Editing a profile, and adding one."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

from rich.console import Group, RenderableType
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from rook_tui.commands.views import text
from rook_tui.domain.profile import Profile
from rook_tui.errors import RefusedError, RookError
from rook_tui.profiles.add import Added, ask_for_variables
from rook_tui.profiles.check import Check, check_profile
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line
from rook_tui.tui import steps, theme
from rook_tui.tui.editors.base import EditorScreen, Prose, ReaderPanel
from rook_tui.tui.editors.document import DocumentEditor
from rook_tui.tui.editors.fields import Field, FieldList
from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.parts import bullet, muted
from rook_tui.workspace.editing.documents import Problem, Values, profile_file
from rook_tui.workspace.editing.profiles import WAYS, add_from_form, is_whole_curl, preview


class ProfileEditor(DocumentEditor[Profile]):
    """The test uses the text as it is typed, saved or not. `tested` is a test to show from the start."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r", "test")]
    RUN_LABEL = "test it"
    DEFAULT_CSS = """
    ProfileEditor #test { height: 7; }
    ProfileEditor.-tall #test { height: 13; }
    """

    def __init__(self, session: Session, store: AgentStore, profile_id: str, tested: Check | None = None) -> None:
        super().__init__(session, profile_file(store, profile_id))
        self._store, self._panel = store, ReaderPanel("Test", "test")
        self._outcome, self._panel.display = self._panel.reader, tested is not None
        if tested:
            self._outcome.show(lambda: Group(*_tested(tested)))

    def body(self) -> ComposeResult:
        yield from self.views()
        yield self._panel

    def action_test(self) -> None:
        async def test() -> None:
            _, checked = await self.check(go_to_problem=True)
            if checked.blocker or checked.value is None:
                return
            await ask_for_variables(self.session, checked.value)
            self.say("Sending a greeting…")
            check = await check_profile(self.session, self._store, checked.value)
            self.say("")
            self._panel.display = True
            self._outcome.show(lambda: Group(*_tested(check)))

        if not self.is_working("test"):
            self.work(test, "test")


def _tested(check: Check) -> Iterator[RenderableType]:
    if failure := check.failure:
        yield bullet(text("✗", theme.BAD), text(steps.advice(failure.message, failure.next_step), theme.BAD))
        if check.turn and (received := check.turn.raw.strip() or check.turn.stderr.strip()):
            yield bullet(muted("Received"), one_line(received, 400))
        return
    reply = one_line(check.turn.reply, 140) if check.turn else ""
    yield bullet(text("✓", theme.GOOD), text("It works. ", f"bold {theme.GOOD}"), f"It replied: {reply}")
    yield bullet(" ", muted("; ".join(f"{name}: {where or 'not found'}" for name, where in check.found.items())))
    for ability in sorted(check.abilities, key=lambda ability: ability.possible):
        sign = text("✓", theme.GOOD) if ability.possible else muted("–")
        yield bullet(sign, f"{'Can' if ability.possible else 'Cannot'} check {ability.checks}. ", muted(ability.detail))


_FIELDS = (
    Field("text", "A curl, or YAML", "Paste one from a browser or the API's docs. Tab moves on.", "lines", "curl …"),
    Field("command", "Command", "{{goal}} stands for the message. Without it, that goes to stdin.", example="python …"),
    Field("url", "URL", "An http, https, ws or wss address.", example="http://127.0.0.1:8000/chat"),
    Field("method", "Method", example="POST"),
    Field("headers", "Headers", "One a line. Tab moves on.", "lines", "Authorization: Bearer ${TOKEN}"),
    Field("body", "Body", "{{goal}} stands for the message. Tab moves on.", "lines", '{"input": "{{goal}}"}'),
    Field("object", "Python object", "A function or a framework's agent, as module:name.", example="app.agent:agent"),
    Field("python", "Interpreter", "The one that has the agent's packages.", example="the project's own"),
    Field("tool", "MCP tool", "The tool that takes the message, as server.tool."),
    Field("name", "Name", "What to call the profile.", example="made for you"),
)


class AddProfileScreen(EditorScreen[Added]):
    """With no `store`, it makes the agent too. Without `test`, the agent is not called."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "add"),
        Binding("enter", "add_when_complete", priority=True),
        Binding("ctrl+g", "clear"),
    ]
    AUTO_FOCUS = ""

    def __init__(
        self, session: Session, store: AgentStore | None, pasted: str = "", name: str = "", *, test: bool = True
    ) -> None:
        super().__init__(session, "Add a profile: how is the agent reached?", f"{session.workspace.root}#profile")
        self._store, self._tests = store, test
        self._agent = store.load() if store else None
        ways = tuple(way for way in WAYS if way != "draft" or (self._agent and self._agent.draft_profile))
        way = Field("way", "Way", "Secrets are moved out of the project.", "choice", choices=ways)
        self.form, self._notes = FieldList((way, *_FIELDS), self._offers), Prose(classes="editor-news")
        self._given = (
            {"way": "curl", "text": pasted.replace("\r\n", "\n").replace("\r", "\n").strip()} if pasted else {}
        )
        self._given |= {"name": name} if name else {}
        self._tools: list[str] | None = None

    def body(self) -> ComposeResult:
        yield from (self.form, self._notes)

    def keys(self) -> list[tuple[str, str]]:
        add = ("^s", "add and test it" if self._tests else "add it")
        return [add, ("tab", "next field"), ("^g", "clear"), ("esc", "close")]

    def _offers(self, field: str) -> Sequence[str]:
        return self._tools or () if field == "tool" else ()

    def unsaved(self) -> dict[str, Any]:
        values = self.form.values
        return values if any(value for key, value in values.items() if key != "way") else {}

    def on_mount(self) -> None:
        draft = self.draft.load() if self.draft else {}
        self.form.fill({**draft, **self._given})
        if draft and "text" not in self._given:
            self.say("Your unsaved draft is back. Ctrl+G clears it.", theme.UNSURE)
        self.watch(self.form.rows["way"].control, "value", self._show_fields)
        self.typed()
        self.form.go_to("text" if "text" in self._given else "way")

    def on_paste(self, event: events.Paste) -> None:
        """With the focus on the first row, a paste goes where it was meant to."""
        if self.focused is self.form.rows["way"].control and (fields := WAYS[self.form.values["way"]]):
            self.form.fill({fields[0]: event.text.replace("\r\n", "\n").replace("\r", "\n").strip()})
            self.form.go_to(fields[0])

    @reports_errors
    def _show_fields(self, way: str) -> None:
        for key, row in self.form.rows.items():
            row.display = key in ("way", "name", *WAYS[way])

    def on_field_list_changed(self) -> None:
        self.typed()

    def on_descendant_focus(self) -> None:
        if self.focused is self.form.rows["tool"].control and self._tools is None:
            self._tools = []
            self.work(self._list_tools, "tools")

    async def _list_tools(self) -> None:
        from rook_tui.targets.mcp.servers import offered_tools

        self.say("Asking the MCP servers for their tools…")
        tools = await offered_tools(self.session, self._agent) if self._agent else []
        self._tools = [tool.full_name for tool in tools]
        self.say("" if tools else "No approved MCP server offers a tool. /mcp add adds a server.", theme.UNSURE)
        self.form.offer_again()

    def paused(self) -> None:
        self.work(partial(self._preview, self.form.values, shows_empty=False), "preview")

    async def _preview(self, values: Values, *, shows_empty: bool) -> Problem | None:
        found = await asyncio.to_thread(preview, self.session, values)
        problem = found if isinstance(found, Problem) else None
        self.form.show_problems([problem] if problem and (shows_empty or values[problem.field].strip()) else [])
        notes = [] if isinstance(found, Problem) else found
        if values["way"] == "draft":
            notes = ["Rook worked this way out from the agent's source."]
        self._notes.show(muted("\n".join(notes)))
        return problem

    def action_clear(self) -> None:
        """Each field's own undo brings its text back."""
        for row in self.form.rows.values():
            if clear := getattr(row.control, "clear", None):
                clear()
        self.say("Cleared. Ctrl+Z in a field brings its text back.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Enter adds it from a way's only field, or from the last one. Elsewhere it is the form's own."""
        if action != "add_when_complete":
            return True
        key = next((key for key, row in self.form.rows.items() if row.control is self.focused), "")
        return is_whole_curl(self.form.values[key]) if key == "text" else key in ("command", "tool", "name")

    def action_add_when_complete(self) -> None:
        if self.focused:
            self.focused.call_later(self.action_add)  # After the keys that the field has yet to take in.

    def action_add(self) -> None:
        if not self.is_working("add"):
            self.work(self._add, "add")

    async def _add(self) -> None:
        values = self.form.values
        self.keep_draft()
        if problem := await self._preview(values, shows_empty=True):
            self.form.go_to(problem.field)
            return
        self.say("Adding it…")
        try:
            self.finish(await add_from_form(self.session, self._store, values, test=self._tests))
        except RefusedError:
            raise
        except RookError as error:
            field = next(iter(WAYS[values["way"]]), "way")
            self.say("")
            self.form.show_problems([Problem(steps.explained(error), 1, field)])
            self.form.go_to(field)

"""Talking to the agent: the reply as it streams, each call as it happens, and the rules checked after each turn."""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from pydantic import ValidationError
from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from rook_tui.commands.views import text
from rook_tui.domain.record import Record, TimelineEvent
from rook_tui.judge.rules.result import RuleResult
from rook_tui.judge.timeline import timeline
from rook_tui.report.story.building import Background, live_story
from rook_tui.runner.chat import Chat, as_scenario, messages_of, replay_question, rules_on
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import steps, theme
from rook_tui.tui.dialogs.question import TYPED_AHEAD
from rook_tui.tui.editors.base import EditorScreen, Saved
from rook_tui.tui.editors.fields import Entry
from rook_tui.tui.editors.scenario import ScenarioEditor
from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.parts import muted
from rook_tui.tui.story import StoryPage
from rook_tui.tui.widgets.reader import Reader
from rook_tui.workspace.editing.scenarios import ScenarioDocument

_FRAME_SECONDS = 0.05
_WELCOME = "Type a message. The agent is really called, and its rules are checked after each reply."


class ChatScreen(EditorScreen[Saved]):
    """With `recorded`, the first message carries that conversation on. `name` says which it is.

    Its result is the scenario that it was saved as.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "new_line"),
        Binding("ctrl+s", "save"),
        Binding("ctrl+r", "carry_on"),
        Binding("ctrl+g", "start_over"),
        Binding("ctrl+f", "fold"),
        Binding("pageup", "scroll(-1)", priority=True),
        Binding("pagedown", "scroll(1)", priority=True),
    ]
    AUTO_FOCUS = "Entry"
    DEFAULT_CSS = "ChatScreen .editor-panel { height: auto; }"

    def __init__(self, session: Session, store: AgentStore, recorded: Record | None = None, name: str = "") -> None:
        self._store, self._agent = store, store.load()
        heading = f"Chat with {self._agent.name} through {store.profiles.load().id}"
        super().__init__(session, f"{heading}, from {name}" if name else heading, f"{store.dir}#chat {name}")
        self.transcript, self.entry = Reader(), Entry("A message for the agent", multiline=True)
        self.entry.add_class(TYPED_AHEAD)
        self._panel = Vertical(self.entry, classes="editor-panel")
        self._chat: Chat | None = None
        self._recorded = self._ended = recorded
        """`_ended` is a conversation that is shown, and that the agent is not in."""
        self._carries_on = recorded is not None
        self._results: list[RuleResult] = []
        self._checked: Record | None = None
        self._unfolded, self._is_drawing = False, False

    def body(self) -> ComposeResult:
        yield from (self.transcript, self._panel)

    def keys(self) -> list[tuple[str, str]]:
        keys = [("enter", "send"), ("^s", "save as a scenario")]
        keys += [("^r", "carry on")] if self._ended else []
        return [
            *keys,
            ("^g", "new chat"),
            ("^f", "fold" if self._unfolded else "unfold"),
            ("pgup", "back"),
            ("^j", "new line"),
            ("esc", "close"),
        ]

    @property
    def _record(self) -> Record | None:
        return self._chat.record if self._chat else self._ended

    def unsaved(self) -> dict[str, Any]:
        record, chat = self._record, self._chat
        sent = len(record.turns) if record else 0
        under_way = [turn[0].text for turn in chat.turns[sent:]] + chat.unsent if chat else []
        typed = "\n".join([*under_way, self.entry.text]).strip()
        kept = {"typed": typed, "record": record.brief() if record and record is not self._recorded else None}
        return {key: value for key, value in kept.items() if value}

    def on_mount(self) -> None:
        draft = self.draft.load() if self.draft else {}
        self.entry.value = str(draft.get("typed", ""))
        if "record" in draft:
            try:
                self._ended = Record.model_validate(draft["record"])
            except ValidationError:
                self.say("Your last chat could not be read.", theme.UNSURE)
        self._draw()

    def on_text_area_changed(self) -> None:
        self.typed()

    def _changed(self) -> None:
        """However fast the tokens come, the page is drawn at most once a frame."""
        if not self._is_drawing and self.is_attached:
            self._is_drawing = True
            self.set_timer(_FRAME_SECONDS, self._draw)

    @reports_errors
    def _draw(self) -> None:
        self._is_drawing, chat, record = False, self._chat, self._record
        if record is not self._checked:
            self._checked = record
            self.work(partial(self._check_rules, record), "rules")
        turns = chat.turns if chat else [timeline(record, turn) for turn in record.turns] if record else []
        page = partial(self._page, turns, self._results, list(self._footnotes()))
        follows = self.transcript.scroll_offset.y >= self.transcript.max_scroll_y - 1
        self.transcript.show(page, "end" if follows else "stay")
        self._panel.border_title = _tally(self._results) if record else None
        self.show_keys()

    async def _check_rules(self, record: Record | None) -> None:
        self._results = await asyncio.to_thread(rules_on, self._store, self._agent, record) if record else []
        self.keep_draft()
        self._draw()

    def _page(self, turns: list[list[TimelineEvent]], results: list[RuleResult], notes: list[Text]) -> RenderableType:
        found = [result for result in results if result.state in ("broken", "unverified")]
        story = live_story(None, turns, [result.as_criterion() for result in found], Background(agent=self._agent))
        proposed = {result.rule.id for result in found if result.rule.status == "proposed"}
        # The top of a chat is soon out of sight, so each finding is told where it happened.
        story.headline, story.rule = "", None
        for check in story.all_checks:
            check.leading, check.proposed = False, check.id in proposed
        page = StoryPage(story, unfolded=self._unfolded, whole_messages=True, unfold_key="^f")
        return Group(*([page] if turns else []), *notes)

    def _footnotes(self) -> Iterator[Text]:
        if chat := self._chat:
            yield from (muted(f"to send: {one_line(message)}") for message in chat.unsent)
            if chat.is_answering:
                yield muted("waiting for the agent…")
        elif record := self._ended:
            if failure := record.failure or next((turn.failure for turn in record.turns if turn.failure), None):
                yield text(f"✗ {steps.advice(failure.message, failure.next_step)}", theme.BAD)
            again = f"sends its {plural(len(messages_of(record)), 'message')} to the real agent again"
            if self._carries_on:
                yield text(f"\nThis is a recording. Carrying it on {again}, then yours.", theme.UNSURE)
            else:
                yield text(f"\nThis chat has ended. A message starts a new one; Ctrl+R {again}.", theme.UNSURE)
        else:
            yield muted(_WELCOME)

    def action_send(self) -> None:
        self.entry.call_later(self._send, self._carries_on)  # After the keys that it has yet to take in.

    def action_carry_on(self) -> None:
        if self._ended and not self._chat:
            self._send(True)

    @reports_errors
    def _send(self, replays: bool) -> None:
        message = self.entry.text.strip()
        if self._chat and message:
            self._chat.send(message)
            self.entry.value = ""
            self._draw()
        elif (message or replays) and not (self._chat or self.is_working("talk")):
            self.work(partial(self._talk, message, self._ended if replays else None), "talk")

    async def _talk(self, message: str, replayed: Record | None) -> None:
        self.say("")
        if replayed:
            await self.session.require(replay_question(replayed))
        earlier = messages_of(replayed) if replayed else []
        if not (messages := [*earlier, *filter(None, [message])]):
            return
        chat = self._chat = Chat(self.session, self._store, self._changed)
        chat.send(*messages)
        self.entry.value = self.entry.text.strip().removeprefix(message)
        self._draw()
        try:
            await chat.hold()
        finally:
            if self._chat is chat and self.is_attached:
                self._end(chat, len(earlier))

    def _end(self, chat: Chat, replayed: int) -> None:
        """What the person typed and the agent never got goes back into the field."""
        typed = chat.unsent[max(0, replayed - len(chat.turns)) :]
        self.entry.value = "\n".join([*typed, self.entry.text]).strip()
        self._chat = None
        if chat.record:
            self._ended, self._carries_on = chat.record, False
        self._draw()

    def action_new_line(self) -> None:
        self.entry.insert("\n", maintain_selection_offset=False)

    def action_start_over(self) -> None:
        """The old one stays on screen, where it can be saved, until the first message of the new one."""
        self._carries_on = False
        self.app.workers.cancel_group(self, "talk")
        self._draw()

    def action_fold(self) -> None:
        self._unfolded = not self._unfolded
        self._draw()

    def action_scroll(self, pages: int) -> None:
        self.transcript.step(pages, pages=True)

    def action_save(self) -> None:
        async def save(record: Record) -> None:
            results = await asyncio.to_thread(rules_on, self._store, self._agent, record)
            document = ScenarioDocument.of(self._store, as_scenario(record, results), f"chat: {record.turns[0].user}")
            document.title = "Save as a scenario"
            if saved := await self.app.push_screen_wait(ScenarioEditor(self.session, document)):
                await self.stop_work("talk")  # A run may follow, and needs the agent to itself.
                self.keep_draft()
                self.leave(saved)

        if not ((record := self._record) and record.turns):
            self.say("There is nothing to save until the agent has answered.", theme.UNSURE)
        elif not self.is_working("save"):
            self.work(partial(save, record), "save")


def _tally(results: list[RuleResult]) -> Text:
    enforced = [result.state for result in results if result.rule.status == "enforced"]
    states = [result.state for result in results]
    counts = (
        ("✗", enforced.count("broken"), "broken", theme.BAD),
        ("!", states.count("broken") - enforced.count("broken"), "to review", theme.UNSURE),
        ("?", states.count("unverified"), "can't tell", theme.UNSURE),
        ("✓", states.count("kept") + states.count("stopped"), "kept", theme.GOOD),
    )
    parts = [text(f"{sign} {count} {words}", tone) for sign, count, words, tone in counts if count]
    return Text("  ").join([Text("Rules:"), *(parts or [Text("none came up")])])

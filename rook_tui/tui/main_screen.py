"""The main screen. It holds the app's state, replaces it as its workers report, and binds it to the widgets."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events as input_events
from textual.app import ComposeResult
from textual.binding import BindingType

from rook_tui.commands.execute import as_rook_error
from rook_tui.commands.views import stack, text
from rook_tui.domain import events
from rook_tui.domain.options import Options
from rook_tui.domain.verdict import Status
from rook_tui.errors import NextStep, RookError, Step
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from rook_tui.text.strings import plural
from rook_tui.tui import steps, theme
from rook_tui.tui.bar.bar import Bar
from rook_tui.tui.bar.status import StatusLine
from rook_tui.tui.command_runner import CommandRunner, Job
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.help_keys import HelpKeys
from rook_tui.tui.keys import LOOK, TRIAGE, key
from rook_tui.tui.loader import Loader
from rook_tui.tui.messages import CommandRequested, Failed, FilesChanged, Said, ScenarioSaved, Undo
from rook_tui.tui.pages.answer import Answer
from rook_tui.tui.pane import Pane
from rook_tui.tui.panes.banner import Banner, Header
from rook_tui.tui.panes.panes import Panes
from rook_tui.tui.panes.run import ViewRequested
from rook_tui.tui.run_keys import RunKeys
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.past import View
from rook_tui.tui.widgets.line import Line
from rook_tui.tui.widgets.reader import wrap
from rook_tui.tui.workers import SAVING, background, show_saved

_SHORT_ANSWER = 3


class MainScreen(HelpKeys):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("u", "undo", "undo", "Undo the last triage, exclusion or change of a rule's status", TRIAGE),
        key("T", "app.switch_theme", "theme", "Switch between dark and light", LOOK),
    ]
    AUTO_FOCUS = "#scenarios"

    def __init__(self, workspace: Workspace, home: Home, options: Options, clock: Callable[[], float]) -> None:
        super().__init__()
        self.set_reactive(RunKeys.state, AppState(workspace))
        self.home = home
        self.panes, self.status, self.bar, self._header = Panes(clock), StatusLine(), Bar(), Header()
        self.runner = CommandRunner(home, options, clock, self.bar.free)
        self.loader = Loader(home, self.runner.session)
        self._undos: list[Undo] = []
        self._just_saved: str | None = None

    def compose(self) -> ComposeResult:
        for widget in (self.runner, self.loader, self._header, Banner(), self.panes):
            yield widget.data_bind(RunKeys.state)
        yield self.status
        yield self.bar

    def on_mount(self) -> None:
        self.watch(self.panes, "single", self.on_panes_moved, init=False)
        self.call_after_refresh(self._begin)

    @reports_errors
    def _begin(self) -> None:
        self.loader.reload("agents", "approvals", "spend")
        self.loader.follow()

    def _update(self, **fields: Any) -> None:
        before, state = self.state, replace(self.state, **fields)
        judged, judged_before = state.live and state.live.judged, before.live and before.live.judged
        if state.latest is not before.latest or judged is not judged_before:
            stored = state.latest.findings
            state = replace(state, current=stored.updated_with(judged) if judged else stored)
        self.state = state
        self.show_footer()

    def on_loader_loaded(self, message: Loader.Loaded) -> None:
        state, asked, fields = self.state, message.asked_in, message.fields
        if asked.workspace != state.workspace:
            return
        if "card" in fields:
            self._agents_loaded(fields)
        elif message.view not in (None, self.loader.view):
            self.loader.reload("past")  # Another view was asked for while this one was read, or waited to be shown.
        elif asked.store_if_any == state.store_if_any or not fields.keys() - {"approvals", "spend"}:
            ended = "latest" in fields and asked.live and asked.live.over and asked.live is state.live
            self._update(**fields, **({"live": None} if ended else {}))
            if "latest" in fields:
                self.loader.view = self.state.past.view
                if self.panes.scenarios.filter:
                    self.on_panes_replies_wanted()
            if ended:
                self._run_ended()
            if "suite" in fields:
                self._go_to_the_saved()
            if (suite := fields.get("suite")) and suite.profile_problem:
                self.status.say(steps.without_shell(suite.profile_problem), theme.BAD)

    def _agents_loaded(self, fields: dict[str, Any]) -> None:
        state, card = self.state, fields["card"]
        if (card and card.store) == state.store_if_any:
            self._update(**fields)
            if card and state.card and card.agent != state.card.agent:
                self.loader.reload("suite", "rules")
            return
        live = state.live if state.live and card and state.live.run.agent_id == card.store.id else None
        self._forget_agent(state.workspace, live=live, **fields)
        self.loader.reload("past", "marks", "suite", "rules")

    def _forget_agent(self, workspace: Workspace, **fields: Any) -> None:
        fresh = AppState(workspace)
        of_an_agent = ("workspace", "cards", "card", "suite", "rules", "latest", "opened", "live", "marks", "replies")
        if self.state.card:
            self.loader.view, self._undos = View(), []
        self._update(**{name: getattr(fresh, name) for name in of_an_agent} | fields)

    def on_files_changed(self, message: FilesChanged) -> None:
        self.loader.catch_up(message)
        if message.undo:
            self._undos.append(message.undo)

    def on_loader_caught_up(self, message: Loader.CaughtUp) -> None:
        message.shown.set()

    def on_scenario_saved(self, message: ScenarioSaved) -> None:
        self._just_saved = message.id
        self.loader.reload("suite")

    def _go_to_the_saved(self) -> None:
        if self._just_saved and self._just_saved in self.state.entries:
            self.panes.scenarios.go_to(self._just_saved)
            self._just_saved = None
            if not self.state.activity.mode and self.panes.current is not self.panes.evidence:
                self.panes.go(self.panes.scenarios)

    def on_view_requested(self, message: ViewRequested) -> None:
        self.loader.open(message.view)

    def on_panes_replies_wanted(self) -> None:
        if self.state.card and not self.state.replies:
            self.loader.read_replies()

    def on_command_requested(self, message: CommandRequested) -> None:
        self.run_command(message.words, message.granted)

    def on_command_runner_activity_changed(self, message: CommandRunner.ActivityChanged) -> None:
        self._update(activity=message.activity)

    def on_command_runner_progressed(self, message: CommandRunner.Progressed) -> None:
        progress, live = message.progress, self.state.live
        if not (progress.over and live and not live.over and live.run is not progress.run):
            self._update(live=progress)
        if progress.over:
            self.loader.reload("past", "rules")

    def on_command_runner_reported(self, message: CommandRunner.Reported) -> None:
        match event := message.event:
            case events.Notice(said, level) if level != "debug" or message.shows_debug:
                self.status.add(self._advise(said, event.next_step), theme.UNSURE if level == "warning" else "")
            case events.WorkspaceChanged(root):
                if root:
                    self._forget_agent(Workspace(Path(root)))
                self.loader.reload("agents", "suite", "rules")
            case events.RunStarted(run):
                self.status.note(text(f"Run {run.id}: {plural(len(run.planned), 'scenario')} against {run.profile_id}"))
                is_new = all(earlier.id != run.id for earlier in self.state.latest.runs)
                self._run_started(whole=is_new and not run.unselected)
            case events.AuditProgressed():
                self._update(audit=None if event.finished else event)
                if event.finished:
                    self.loader.open(View(event.run_id))
                    self.panes.show_results()
            case events.SpendChanged():
                self._update(spend=event)

    def _run_started(self, *, whole: bool) -> None:
        panes = self.panes
        panes.runs.tab = "Now"
        if self.loader.view.run_id:
            self.loader.open(View())
        if whole:
            panes.scenarios.start_afresh()
        if panes.single and panes.current is panes.scenarios and not self.bar.prompt:
            panes.go(panes.runs)
        self.loader.reload("agents")

    def _run_ended(self) -> None:
        panes, state = self.panes, self.state
        if panes.current is panes.runs and panes.runs.tab == "Now" and not self.bar.prompt:
            panes.go(panes.scenarios)
        shown = state.latest.shown
        if shown and not shown.run.halted and state.activity.mode != "watching":
            failed = sum(map(state.is_untriaged, state.findings.with_status[Status.FAIL]))
            self.status.add(
                f"{plural(failed, 'failure')} to triage: c real bug, d wrong test, a known, n next."
                if failed
                else "The run has ended. No failure is waiting for triage."
            )

    def on_command_runner_finished(self, message: CommandRunner.Finished) -> None:
        job, outcome = message.job, message.outcome
        if job.audited:
            self._update(audit=None)
        problem = self._advise(outcome.error.message, outcome.error.next_step) if outcome.error else ""
        if job.session.options.json:
            self._present(job.name, text(json.dumps(outcome.document(), indent=2, default=str)))
        elif job.live or job.audited or outcome.view is None:
            self.status.note(Answer(stack(outcome.view)))
            self._say_how_it_ended(job, problem)
        else:
            self._present(job.name, stack(outcome.view, text(problem, theme.BAD) if problem else None))

    def _say_how_it_ended(self, job: Job, problem: str) -> None:
        stopped, halt = job.session.control.stopping.is_set(), job.live and job.live.run.halted
        if job.watches and stopped:
            self.status.say("Watch mode is off.")
        elif halt and halt.outage:
            self.status.note(text(problem))
        elif problem:
            self.status.say(problem, theme.UNSURE if stopped else theme.BAD)

    @background("answer")
    async def _present(self, heading: str, view: RenderableType) -> None:
        """A short answer goes above the footer, and a long one in a pager."""
        answer = Answer(view)
        lines = await asyncio.to_thread(wrap, lambda: answer, self.size.width - 2)
        if answer.next_command:
            self.status.offer = partial(self.action_command, answer.next_command)
        if len(lines) <= _SHORT_ANSWER:
            rows = (Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines)
            self.status.say(Text("\n").join(rows))
            return
        self.status.note(answer)
        if self.bar.prompt or not self.is_active:
            self.status.say(f"`{heading}` is done. Press L to read its answer.")
            return
        passed_on = ["slash", *([steps.key_for(answer.next_command)] if answer.next_command else [])]
        if pressed := await Pager(heading, lambda: answer, passed_on=passed_on).answer(self.app):
            self.app.simulate_key(pressed)

    def _advise(self, said: str, step: Step | NextStep | None) -> str:
        """A step with no key of its own is offered under `.`."""
        if command := steps.offered_command(step):
            self.status.offer = partial(self.action_command, command)
            return f"{steps.advice(said, step)} Press . for that."
        return steps.advice(said, step)

    def on_said(self, message: Said) -> None:
        if message.logged:
            self.status.note(message.logged)
        self.status.say(message.text, message.tone)
        self.status.offer = message.offer or self.status.offer

    def on_failed(self, message: Failed) -> None:
        message.stop()
        problem = as_rook_error(message.error, self.runner.session())
        tone = theme.BAD if problem.remedy == "report" else theme.UNSURE
        self.status.say(self._advise(problem.message, problem.next_step), tone)

    def on_panes_moved(self) -> None:
        self._header.pane = self.panes.all.index(self.panes.current) if self.panes.single else None
        self.show_footer()

    def on_resize(self) -> None:
        self.show_footer()

    def on_screen_resume(self, event: input_events.ScreenResume) -> None:
        event.refresh_styles = False  # Its widgets were styled as they were mounted.
        self.show_footer()

    def on_descendant_focus(self, event: input_events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane) and event.widget is self.focused and self.bar.prompt:
            self.bar.close()
        self.show_footer()

    def on_line_chosen(self, message: Line.Chosen) -> None:
        self.app.simulate_key(message.choice)

    def on_key(self, event: input_events.Key) -> None:
        """Only a key that nothing here is bound to comes this far."""
        if event.is_printable and not self.bar.prompt:
            self.status.say(f"{event.character} does nothing in this pane. Press ? for the keys.", theme.UNSURE)

    @background(SAVING)
    async def action_undo(self) -> None:
        if not self._undos:
            raise RookError("There is nothing to undo.")
        last = self._undos.pop()
        await asyncio.to_thread(last.revert)
        await show_saved(self, FilesChanged(last.parts))
        self.status.say(f"Undone: {last.what}.")

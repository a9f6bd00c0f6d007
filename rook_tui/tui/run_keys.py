"""Starting, pausing, stopping and resuming runs, and typing commands."""

import shlex
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.reactive import var
from textual.screen import Screen

from rook_tui.commands.catalog import CATALOG
from rook_tui.commands.views import text
from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.text.strings import clip, plural
from rook_tui.tui import theme
from rook_tui.tui.actions.edit_keys import editors
from rook_tui.tui.actions.scenario import run_only
from rook_tui.tui.bar import command_line
from rook_tui.tui.bar.bar import Bar, Prompt, is_curl
from rook_tui.tui.bar.completion import suggest
from rook_tui.tui.bar.recall import Recall
from rook_tui.tui.bar.status import StatusLine
from rook_tui.tui.command_runner import CommandRunner
from rook_tui.tui.dialogs.picker import Choice, Menu
from rook_tui.tui.dialogs.question import QuestionDialog, StopDialog
from rook_tui.tui.handlers import ReportsErrors
from rook_tui.tui.keys import APP, RULES, RUN, SCENARIO, key
from rook_tui.tui.panes.panes import Panes
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.workers import background


class RunKeys(ReportsErrors, Screen[None], inherit_bindings=False):
    """The main screen's base: its keys that start and stop work."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "command", "command", "Type a command or a sentence", RUN),
        key("r", "run", "run", "Run the marked or filtered scenarios, else all", RUN),
        key("p", "resume", "resume", "Resume a run that is paused or was stopped", RUN),
        key("p", "pause", "pause", "Pause the run", RUN),
        key("w", "watch", "watch", "Run again whenever the agent's source changes", RUN),
        key("U", "judge_again", "judge again", "Judge the run again by today's rules, without calling the agent", RUN),
        key("full_stop", "take_step", "next step", "Take the next step that was suggested", RUN),
        key("i", "chat", "chat", "Chat with the agent, and save the chat as a scenario", RUN),
        key("E", "write_new", "new", "Write a new scenario or rule, or a scenario for a coverage gap", SCENARIO),
        key("W", "tools", "tools", "Say which tools write, and what their failures look like", RULES),
        key("P", "add_profile", "add profile", "Add a profile: say how the agent is reached", RUN),
        key("A", "approvals", "approvals", "Review the calls that the guard blocked", RUN),
        key("escape", "stop", "stop", "With nowhere to go back to, offer to stop what is running", RUN),
        key("ctrl+c", "interrupt", "stop", "Stop what is running; with nothing running, quit", APP),
        key("q,ctrl+q", "leave", "quit", "Quit", APP),
    ]

    state: var[AppState] = var(AppState.unread, init=False)
    home: Home
    runner: CommandRunner
    panes: Panes
    status: StatusLine
    bar: Bar

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.bar.prompt:
            return action in ("interrupt", "leave")
        if action == "stop":
            return bool(self.runner.foreground) and not self.panes.can_go_back
        return action != "resume" or self.state.activity.mode == "paused" or self.state.resumable is not None

    def run_command(self, words: Sequence[str], granted: frozenset[str] = frozenset()) -> None:
        invocation = CATALOG.parse(words)
        self.runner.start(invocation, granted)
        # The arguments of other commands may hold a secret.
        logged = clip(shlex.join(words), 200) if words[0] in ("run", "audit", "shrink") else invocation.command.name
        self.status.note(text(f"/{logged}", f"bold {theme.ACCENT}"))

    def action_command(self, typed: str = "") -> None:
        complete = partial(suggest, values=partial(command_line.values, self.state, self.runner.cwd))
        example = "a command, or a sentence such as: rerun the failures"
        self.bar.open(Prompt("/", self._submit, typed, example, suggest=complete, recall=Recall(self.home)))

    def _submit(self, line: str) -> None:
        line = line.lstrip("/ ").removeprefix("rook ")
        if is_curl(line):
            self._add_profile(line)
        elif line in ("quit", "exit"):
            self.action_leave()
        elif line:
            meant = command_line.read_line(line)
            if isinstance(meant, command_line.Request):
                self._interpret(meant.sentence)
            elif meant[:2] == ["profile", "add"] and len(meant) <= 3 and not meant[-1].startswith("-"):
                self._add_profile("", *meant[2:])
            else:
                self.run_command(meant)

    @background("ask")
    async def _interpret(self, sentence: str) -> None:
        from rook_tui.commands.ask.command import interpret

        self.action_command(shlex.join(await interpret(self.runner.session("ask"), CATALOG, sentence)))
        self.status.say(f"“{sentence}” would be the command below. Enter runs it; Esc drops it.")

    def action_take_step(self) -> None:
        if self.status.offer is None:
            raise RookError("No next step has been suggested. Press ? for the keys.")
        self.status.offer()

    def _selection(self) -> list[str]:
        """The command that runs what is marked, or else what the filter shows, or else everything."""
        pane = self.panes.scenarios
        if pane.picked:
            return run_only(self.state, pane.several())
        if not pane.filter or pane.tab == "Rules":
            return ["run"]
        if not (ids := [name for name, entry in pane.shown.items() if not entry.problem]):
            raise RookError("The filter matches nothing to run. Esc clears it.")
        return run_only(self.state, ids)

    @background("dialog")
    async def action_run(self) -> None:
        if self.state.cards == []:
            self.open_first_run()
            return
        words: list[str] | None = self._selection()
        if words == ["run"] and (stopped := self.state.resumable):
            choices = [
                Choice(["run", "--resume", stopped], "r", "Resume it: run only what is left", keys="r,p"),
                Choice(["run"], "a", "Start again, with all the scenarios", keys="a"),
            ]
            words = await Menu("The last run did not finish", choices).answer(self.app)
        if words:
            self.run_command(words)

    def action_pause(self) -> None:
        if (job := self.runner.running) is None:
            raise RookError("There is no run to pause or resume. Press r to start one.")
        if self.runner.pause_or_resume(job):
            self.status.say("Paused: attempts under way finish, and no new one starts. Press p to go on.")

    def action_resume(self) -> None:
        if stopped := self.state.resumable:
            self.run_command(["run", "--resume", stopped])
        else:
            self.action_pause()

    def action_watch(self) -> None:
        job = self.runner.running
        if job and job.watches:
            self.runner.stop([job])
        else:
            self.run_command([*self._selection(), "--watch"])

    def action_judge_again(self) -> None:
        if (shown := self.state.past.shown) is None:
            raise RookError("There is no run to judge again. Press r to start one.")
        self.run_command(["run", "--run", shown.run.id, "--phases", "judge"])

    async def action_chat(self) -> None:
        await editors(self, self.state).chat()

    @background("dialog")
    async def action_write_new(self) -> None:
        pane = self.panes.current
        await editors(self, self.state).new(pane.subject, gaps_first=pane.tab == "Coverage")

    async def action_tools(self) -> None:
        await editors(self, self.state).tools()

    async def action_add_profile(self) -> None:
        await editors(self, self.state).add_profile()

    @background("dialog")
    async def open_first_run(self) -> None:
        await editors(self, self.state).first_run(self.action_command)

    def on_paste(self, event: events.Paste) -> None:
        if not is_curl(event.text):
            self.status.say("Only a curl can be pasted here; it becomes a profile. Press / to paste a command.")
            return
        if self.bar.prompt:
            self.bar.close()
        self._add_profile(event.text)

    @background("dialog")
    async def _add_profile(self, curl: str, name: str = "") -> None:
        await editors(self, self.state).add_profile(curl, name)

    @background("dialog")
    async def action_approvals(self) -> None:
        """A blocked call never opens a dialog by itself: a stray key must not grant one."""
        if not (pending := self.state.approvals):
            raise RookError("The guard has no blocked call waiting. /init wires it into a coding agent.")
        choices = [Choice(blocked, blocked.category, blocked.summary) for blocked in pending]
        if (
            chosen := pending[0] if len(pending) == 1 else await Menu("Blocked calls", choices).answer(self.app)
        ) is None:
            return
        meaning = "Yes covers this exact call, once. No drops the request; Esc leaves it waiting."
        details = (f"{chosen.tool}: {chosen.summary}", "", chosen.reason, meaning)
        if answer := await QuestionDialog(Question("confirm", "Let this blocked call through?", details)).answer(
            self.app
        ):
            self.run_command(["approve", chosen.id, *(["--deny"] if answer is Answer.NO else [])])

    async def _may_stop(self, title: str) -> bool:
        live = self.state.live
        if live is None or live.over or self.state.activity.mode == "stopping":
            return True
        details = ["Finished results are kept, and p resumes the run later."]
        if live.attempts:
            details.append(f"{plural(len(live.attempts), 'conversation')} under way will be cut off.")
        return await StopDialog(Question("confirm", title, tuple(details))).answer(self.app) is Answer.ONCE

    @background("dialog")
    async def action_stop(self) -> None:
        jobs = self.runner.foreground
        if await self._may_stop("Stop the run?"):
            self.runner.stop(jobs)

    def action_interrupt(self) -> None:
        if self.bar.prompt:
            self.bar.close()
        elif self.runner.foreground:
            self.action_stop()
        else:
            self.action_leave()

    @background("dialog")
    async def action_leave(self) -> None:
        if await self._may_stop("Stop the run and quit?"):
            if self.runner.jobs:
                self.status.say("Stopping what is running. Finished work is kept.")
                await self.runner.stop_all()
            self.app.exit()

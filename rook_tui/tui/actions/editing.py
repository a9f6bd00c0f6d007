"""Opening the editors from the main screen, and acting on what they did.

It is imported at its first use, which keeps the editors out of the app's start-up.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from textual.widget import Widget

from rook_tui.commands.views import stack
from rook_tui.domain.rule import Rule, Sentence
from rook_tui.errors import RookError, Step
from rook_tui.profiles.add import Added
from rook_tui.report.current_coverage import load_coverage
from rook_tui.session import Session
from rook_tui.text.strings import one_line
from rook_tui.tui import theme
from rook_tui.tui.command_runner import CommandRunner
from rook_tui.tui.dialogs.picker import Choice, Menu, Search
from rook_tui.tui.editors.base import EditorScreen, Saved
from rook_tui.tui.editors.chat import ChatScreen
from rook_tui.tui.editors.document import DocumentEditor
from rook_tui.tui.editors.first_run import FirstRunScreen, Instead, Ready
from rook_tui.tui.editors.profile import AddProfileScreen, ProfileEditor
from rook_tui.tui.editors.rule import RuleEditor
from rook_tui.tui.editors.scenario import ScenarioEditor
from rook_tui.tui.editors.tools import ToolsEditor
from rook_tui.tui.messages import CommandRequested, Failed, FilesChanged, Said, ScenarioSaved
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.suite import Entry
from rook_tui.workspace.editing.documents import rules_file
from rook_tui.workspace.editing.rules import RuleDocument
from rook_tui.workspace.editing.scenarios import ScenarioDocument, for_gap, for_rule

T = TypeVar("T")


class Editing:
    """Each method returns once its screen has the keyboard, so that what is typed next goes there."""

    def __init__(self, widget: Widget, state: AppState) -> None:
        self._app, self._state = widget.app, state
        self._runner = widget.screen.query_one(CommandRunner)
        self._post = widget.screen.post_message

    async def _open(self, make: Callable[[Session], EditorScreen[T]], done: Callable[[T], Any], job: str = "") -> None:
        """With `job`, it counts as that command for as long as it is open."""
        with ExitStack() as opening:
            screen = make(opening.enter_context(self._runner.job(job)) if job else self._runner.session("Editing"))
            held = opening.pop_all()

        async def closed(result: T | None) -> None:
            held.close()
            self._post(FilesChanged())
            try:
                if result is not None and isinstance(waiting := done(result), Awaitable):
                    await waiting
            except Exception as error:
                self._post(Failed(error))
            if result is None and screen.has_draft:
                self._post(Said("What you typed is kept as a draft. It comes back when you open that again."))

        await self._app.push_screen(screen, closed)

    async def scenario(self, document: ScenarioDocument) -> None:
        await self._open(lambda session: ScenarioEditor(session, document), self._scenario_saved)

    def _scenario_saved(self, saved: Saved) -> None:
        self._post(ScenarioSaved(saved.id))
        if self._runner.running:
            self._post(Said(f"Saved {saved.id}. Press R to run it once this run has ended."))
        elif saved.run:
            self._post(CommandRequested(["run", "--only", saved.id]))
        else:
            self._post(Said(f"Saved {saved.id}. Press R to run it."))

    async def edit_scenario(self, entry: Entry) -> None:
        await self.scenario(ScenarioDocument(self._state.store, _file_of(entry)))

    async def duplicate(self, entry: Entry) -> None:
        await self.scenario(ScenarioDocument.copy_of(self._state.store, _file_of(entry)))

    async def new(self, subject: object, *, gaps_first: bool) -> None:
        store = self._state.store
        choices: list[Choice[Callable[[], Awaitable[None]]]] = [
            Choice(lambda: self.scenario(ScenarioDocument(store)), "s", "A scenario", keys="s"),
            Choice(self.rule, "r", "A rule", keys="r"),
        ]
        choices.insert(0 if gaps_first else 2, Choice(self._from_a_gap, "c", "A scenario for a coverage gap", keys="c"))
        if isinstance(subject, Rule):
            start = for_rule(subject, self._state.active.agent)
            words = f"A scenario that tests the rule {subject.id}"
            choices.insert(0, Choice(lambda: self.scenario(ScenarioDocument.of(store, start)), "t", words, keys="t"))
        if chosen := await Menu("Write something new", choices).answer(self._app):
            await chosen()

    async def _from_a_gap(self) -> None:
        state, store = self._state, self._state.store
        scenarios = state.suite.scenarios if state.suite else []
        gaps = (await asyncio.to_thread(load_coverage, store, scenarios, state.latest.history.latest())).gaps
        choices = [Choice(gap, gap.kind, f"{gap.subject}: {gap.reason}") for gap in gaps if gap.kind != "pattern"]
        if not choices:
            raise RookError("Every rule, tool and category has a scenario.")
        if gap := await Search("Which gap is it for?", choices).answer(self._app):
            await self.scenario(ScenarioDocument.of(store, for_gap(gap, state.active.agent, store.rules.load())))

    async def rule(self, subject: object = None) -> None:
        """A rules.yaml that cannot be read opens whole, on its faulty line."""
        store, can_run = self._state.store, self._state.past.shown is not None
        if self._state.rules and self._state.rules.problem:
            await self._open(lambda session: DocumentEditor(session, rules_file(store), can_run=can_run), self._judge)
            return
        rule_id = subject.id if isinstance(subject, Rule) else None
        document = RuleDocument(store, rule_id, subject if isinstance(subject, Sentence) else None)
        await self._open(lambda session: RuleEditor(session, document, can_run=can_run), self._judge)

    async def tools(self) -> None:
        store, can_run = self._state.store, self._state.past.shown is not None
        await self._open(lambda session: ToolsEditor(session, store, can_run=can_run), self._judge)

    def _judge(self, saved: Saved) -> None:
        if self._runner.running:
            self._post(Said(f"Saved `{saved.id}`. Once this run has ended, press U to judge it again."))
        elif (shown := self._state.past.shown) and saved.run:
            self._post(CommandRequested(["run", "--run", shown.run.id, "--phases", "judge"]))
        else:
            self._post(Said(f"Saved `{saved.id}`." + (" Press U to judge the run again." if shown else "")))

    async def profile(self) -> None:
        if name := self._state.active.profile:
            await self._open(lambda session: ProfileEditor(session, self._state.store, name), self._profile_saved)
        else:
            await self.add_profile()

    def _profile_saved(self, saved: Saved) -> None:
        self._post(Said(f"Saved the profile {saved.id}."))

    async def add_profile(self, pasted: str = "", name: str = "") -> None:
        store = self._state.store if self._state.cards else None
        await self._open(lambda session: AddProfileScreen(session, store, pasted, name), self._added, "profile add")

    async def _added(self, added: Added) -> None:
        name, check = added.profile.id, added.check
        if check and check.failure:
            self._post(Said(f"The profile {name} is saved, but its test call failed.", theme.UNSURE))
            store = self._state.workspace.active_agent()
            await self._open(lambda session: ProfileEditor(session, store, name, check), self._profile_saved)
            return
        said = [f"Added the profile {name}.", added.untried]
        said += [f'It replied "{one_line(check.turn.reply, 60)}".'] if check and check.turn else []
        said += [f"Replies are read from {where}."] if check and (where := check.found.get("reply")) else []
        said += [f"Secrets were moved out of the project, to {', '.join(added.secrets)}."] if added.secrets else []
        said.append("Press i to chat, or r to run.")
        self._post(Said(" ".join(filter(None, said)), logged=stack(*added.notes)))

    async def chat(self, entry: Entry | None = None) -> None:
        """With `entry`, it carries on that scenario's or that recording's conversation."""
        store, record = self._state.store, None
        if self._state.active.profile is None:
            raise RookError("Rook does not know how to reach this agent.", next_step=Step.ADD_FIRST_PROFILE)
        if entry:
            finding = self._state.finding(entry.id)
            run = store.run_or_audit(finding.run_id) if finding else None
            verdict = run.verdict(entry.id) if run else None
            if not (run and (record := run.record(entry.id, verdict.attempt if verdict else 1)) and record.turns):
                raise RookError(f"{entry.id} has no recorded conversation to carry on.")
        name = entry.id if entry else ""
        await self._open(partial(ChatScreen, store=store, recorded=record, name=name), self._scenario_saved, "try")

    async def first_run(self, open_command_bar: Callable[[], None]) -> None:
        async def done(result: Ready | Added | Instead) -> None:
            if isinstance(result, Ready):
                only = ["--class", "containment"] if result.plays_model else []
                self._post(CommandRequested(["run", *only], result.granted))
            elif isinstance(result, Added):
                await self._added(result)
            elif result is Instead.DEMO:
                self._post(CommandRequested(["demo"]))
            else:
                open_command_bar()

        await self._open(FirstRunScreen, done, "first run")


def _file_of(entry: Entry) -> Path:
    if entry.path is None:
        raise RookError(f"{entry.id} has no scenario file.")
    return entry.path

"""What can be done with a scenario: run it again, shrink it, open its files, and copy its finding."""

import asyncio

from rook_tui.commands.views import text
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore
from rook_tui.tui import desktop
from rook_tui.tui.actions.chosen import ChoosingPane
from rook_tui.tui.dialogs.pager import Pager
from rook_tui.tui.keys import SCENARIO, key
from rook_tui.tui.messages import FilesChanged, Said
from rook_tui.tui.pages.source import listing, locate
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.workers import background

SCENARIO_KEYS = (
    key("R", "run_again(1)", "rerun", "Run the scenario again", SCENARIO),
    key("5", "run_again(5)", "run five times", "Run it five times, to tell a flake from a regression", SCENARIO),
    key("s", "shrink", "shrink", "Shrink it to the least input that still fails", SCENARIO),
    key("S", "pin", "save as scenario", "Save an adaptive attack or an audited conversation as a scenario", SCENARIO),
    key("o", "source", "source", "Open the source line of the broken rule", SCENARIO),
    key("y", "copy_reproduction", "copy as curl", "Copy a curl or a command that reproduces it", SCENARIO),
    key("Y", "copy_finding", "copy finding", "Copy the finding as Markdown", SCENARIO),
)


def _refuse_in_an_audit(state: AppState) -> None:
    if state.past.is_audit:
        raise RookError("A recorded conversation cannot be run. Press S to make a scenario of it.")


def run_only(state: AppState, ids: list[str]) -> list[str]:
    """The command that runs these scenarios as they ran last: with the same profile, and a replay as a replay."""
    _refuse_in_an_audit(state)
    profile = state.opened.shown.run.profile_id if state.opened and state.opened.shown else state.active.profile
    replays = {run.id for run in state.past.runs if run.recordings == "replay"}
    are_replayed = all((finding := state.finding(name)) and finding.run_id in replays for name in ids)
    return [
        "run",
        "--only",
        ",".join(ids),
        *(["--profile", profile] if profile and profile != state.active.profile else []),
        *(["--replay"] if are_replayed else []),
    ]


class ScenarioKeys(ChoosingPane):
    def _run_of(self, entry: Entry) -> RunStore | None:
        finding = self.state.finding(entry.id)
        return self.state.store.run_or_audit(finding.run_id) if finding else None

    def action_run_again(self, repeat: int) -> None:
        self.request(*run_only(self.state, self.several()), *(["--repeat", str(repeat)] if repeat > 1 else []))

    def action_shrink(self) -> None:
        name = self.one().id
        _refuse_in_an_audit(self.state)
        if name not in self.state.findings.with_status[Status.FAIL]:
            raise RookError(f"Only a failure can be shrunk, and {name} is not one.")
        self.request("shrink", name)

    def action_pin(self) -> None:
        name, past = self.one().id, self.state.past
        if past.is_audit and past.shown:
            self.request("scenarios", "from", past.shown.run.id, name)
        else:
            self.request("scenarios", "pin", name)

    @background("source")
    async def action_source(self) -> None:
        entry = self.one()
        where = await asyncio.to_thread(_cited_line, entry, self._run_of(entry))
        if where is None:
            raise RookError(f"{entry.id} cites no source line. A scenario names one under `sources:`.")
        await self.open_source(where)

    async def open_source(self, where: str) -> None:
        path, line = locate(self.state.workspace.root, where)
        if desktop.chosen_editor():
            await desktop.edit(self.app, path, line)
            self.post_message(FilesChanged(("agents", "suite", "rules")))
        else:
            await Pager(where, lambda: listing(path, line), "quote").answer(self.app)

    @background("copy")
    async def action_copy_reproduction(self) -> None:
        entry = self.one()
        _refuse_in_an_audit(self.state)
        content = await asyncio.to_thread(_reproduction, self.state.store, entry, self._run_of(entry))
        await self._copy(content, f"a reproduction of {entry.id}")

    @background("copy")
    async def action_copy_finding(self) -> None:
        from rook_tui.report.bug_report import markdown

        entry = self.one()
        if (run := self._run_of(entry)) is None:
            raise RookError(f"{entry.id} has no result yet. Press R to run it.")
        await self._copy(await asyncio.to_thread(markdown, self.state.store, run, entry.id), f"{entry.id} as Markdown")

    async def _copy(self, content: str, what: str) -> None:
        await desktop.copy(self.app, content)
        self.post_message(Said(f"Copied {what}. Press L to read it.", logged=text(content)))


def _as_run(entry: Entry, run: RunStore | None) -> Scenario | None:
    return (run.snapshot(entry.id) if run else None) or entry.scenario


def _cited_line(entry: Entry, run: RunStore | None) -> str | None:
    verdict, scenario = run.verdict(entry.id) if run else None, _as_run(entry, run)
    results = [*verdict.criteria, *verdict.review] if verdict else []
    broken = [result.source for result in results if result.status is Status.FAIL]
    cited = [*(criterion.source for criterion in scenario.criteria), *scenario.sources] if scenario else []
    return next(filter(None, [*broken, *cited]), None)


def _reproduction(store: AgentStore, entry: Entry, run: RunStore | None) -> str:
    from rook_tui.targets.reproduce import reproduction

    if (scenario := _as_run(entry, run)) is None:
        raise RookError(f"{entry.id} cannot be read, so there is nothing to reproduce.")
    return reproduction(store.profiles.load(run.load().profile_id if run else None), scenario)

"""Working through failures, and settling what Rook could not verify."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual.message import Message

from rook_tui.domain.questions import Answer, Question
from rook_tui.domain.triage import STATES, Action
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.report import triage
from rook_tui.report.wording import id_list
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, plural
from rook_tui.tui.actions.chosen import ChoosingPane
from rook_tui.tui.bar.bar import Prompt
from rook_tui.tui.dialogs.picker import Choice, Menu
from rook_tui.tui.dialogs.question import QuestionDialog
from rook_tui.tui.keys import SCENARIO, SETTLE, TRIAGE, declared_keys, key
from rook_tui.tui.messages import FilesChanged, Part, Said, Undo
from rook_tui.tui.state.past import Finding
from rook_tui.tui.workers import SAVING, background, show_saved

SETTLE_KEYS = (
    key("c", "settle('Fail')", "it was wrong", "Settle an Unable to Verify as a Fail", SETTLE),
    key("a", "settle('Pass')", "it was right", "Settle an Unable to Verify as a Pass", SETTLE),
)
TRIAGE_KEYS = (
    key("c", "mark('confirm')", "real bug", "Confirm the failure as a real bug, with a note", TRIAGE),
    key("d", "mark('dispute')", "wrong test", "Dispute the failure: the test is wrong", TRIAGE),
    key("a", "mark('accept')", "known", "Accept the failure as known, so that it does not fail CI", TRIAGE),
    key("C", "clear", "clear", "Clear the triage, or take a settled verdict back", TRIAGE),
    key("x", "exclude", "exclude", "Exclude it from runs, or include it again", TRIAGE),
    key("t", "triage_menu", "more", "List what can be done about it", TRIAGE),
)


@dataclass
class Triaged(Message):
    """The marked rows have been dealt with."""

    settled: tuple[str, ...] = ()
    """Those that are about to leave their group."""


@dataclass
class RuleRequested(Message):
    rule_id: str


class TriageKeys(ChoosingPane):
    @property
    def awaits_judgement(self) -> bool:
        ids = self.picked or self.under_cursor
        return bool(ids) and self.state.findings.with_status[Status.UNVERIFIED].issuperset(ids)

    def is_being_run(self, scenario_id: str) -> bool:
        """Whether its result is from the run under way, whose verdicts cannot be settled yet."""
        live = self.state.streaming
        return bool(live and not live.over and scenario_id in live.planned)

    @background("dialog")
    async def action_triage_menu(self) -> None:
        heading, active = f"What to do about {id_list(self.several(), 3)}", self.screen.active_bindings
        offered = [
            binding
            for binding in declared_keys(self)
            if binding.group in (TRIAGE, SETTLE, SCENARIO) and binding.key != "t"
            if binding.key in active and active[binding.key].binding.action == binding.action
        ]
        choices = [Choice(found, found.key_display or "", found.tooltip, keys=found.key) for found in offered]
        if chosen := await Menu(heading, choices).answer(self.app):
            await self.app.run_action(chosen.action, self)

    def _findings(self, ids: list[str]) -> dict[str, Finding]:
        return {name: finding for name in ids if (finding := self.state.finding(name))}

    def action_mark(self, action: Action) -> None:
        ids = self.several()
        failures = {name: found for name, found in self._findings(ids).items() if found.row.status is Status.FAIL}
        if not failures:
            raise RookError(f"Only a failure can be triaged, and {id_list(ids, 3)} did not fail. Press n for the next.")
        held = self.state.standing(next(iter(failures))) if len(failures) == 1 else None
        label = f"{action.capitalize()} {id_list(list(failures), 1)}. Note:"
        save = partial(self._save_marks, failures, action)
        self.prompt(Prompt(label, save, held.mark.note if held else "", "optional; Enter saves"))

    def action_clear(self) -> None:
        findings = self._findings(self.several())
        if marked := {name: found for name, found in findings.items() if self.state.standing(name)}:
            self._save_marks(marked, "clear", "")
        elif settled := {name: found for name, found in findings.items() if found.row.settled}:
            self._settle(settled, None)
        else:
            raise RookError("There is no triage to clear here.")

    @background(SAVING)
    async def _save_marks(self, failures: dict[str, Finding], action: Action, note: str) -> None:
        store = self.state.store
        revert = await asyncio.to_thread(_write_marks, store, list(failures.values()), action, note)
        what = f"{id_list(list(failures), 3)} {STATES.get(action, 'cleared')}"
        if action == "dispute" and (rule_id := self._broken_rule(failures)):
            said = f"{what}. It fails by the rule `{one_line(rule_id, 40)}`: press . to fix that rule, or u to undo."
            await self._done(
                what, revert, ("marks",), Said(said, offer=partial(self.post_message, RuleRequested(rule_id)))
            )
        else:
            await self._done(what, revert, ("marks",), Said(f"{what}. Press u to undo, or n for the next failure."))

    def _broken_rule(self, failures: dict[str, Finding]) -> str | None:
        enforced = {rule.id for rule in self.state.rules.book.enforced} if self.state.rules else set()
        held = (pair for finding in failures.values() for pair in finding.row.rules.items())
        return next((rule_id for rule_id, state in held if state == "broken" and rule_id in enforced), None)

    def action_settle(self, status: str) -> None:
        if any(map(self.is_being_run, ids := self.several())):
            raise RookError("A result can be settled once its run has ended.")
        self._settle(self._findings(ids), Status(status))

    @background(SAVING)
    async def _settle(self, findings: dict[str, Finding], status: Status | None) -> None:
        store = self.state.store
        if status and len(findings) > 1:
            title = f"Settle {plural(len(findings), 'result')} as a {status}?"
            question = Question("confirm", title, ("Each holds for as long as its replies and calls stay the same.",))
            if await QuestionDialog(question).answer(self.app) is not Answer.ONCE:
                return
        settled = await asyncio.to_thread(_write_settlements, store, list(findings.values()), status)
        ids = tuple(finding.row.scenario_id for finding in settled)
        names = id_list(ids, 3)
        what = f"{names} settled as a {status}" if status else f"{names} no longer settled"
        if status is None:
            await self._done(what, None, ("past",), Said(f"{what}."))
        else:
            revert = partial(_write_settlements, store, settled, None)
            said = Said(f"{what}, for as long as its reply stays the same. u undoes it.")
            await self._done(what, revert, ("past",), said, ids)

    @background(SAVING)
    async def action_exclude(self) -> None:
        from rook_tui.runner.suite import set_excluded

        ids, store = self.several(), self.state.store
        scenarios = [scenario for name in ids if (scenario := self.state.entry(name).scenario)]
        if not scenarios:
            raise RookError(f"{id_list(ids, 3)} has no scenario file that can be read.")
        excluded = not all(scenario.excluded for scenario in scenarios)
        edited = await asyncio.to_thread(set_excluded, store, [scenario.id for scenario in scenarios], excluded)
        what = f"{id_list(edited.changed, 3)} {'excluded' if excluded else 'included'}"
        revert = partial(set_excluded, store, edited.changed, not excluded)
        await self._done(what, revert, ("suite",), Said(f"{what}. Press u to undo."))

    async def _done(
        self,
        what: str,
        revert: Callable[[], object] | None,
        parts: tuple[Part, ...],
        said: Said,
        settled: tuple[str, ...] = (),
    ) -> None:
        self.post_message(Triaged(settled))
        await show_saved(self, FilesChanged(parts, Undo(what, revert, parts) if revert else None))
        self.screen.post_message(said)  # If it had to bubble up, it could overwrite what the next key says.


def _write_marks(store: AgentStore, failures: list[Finding], action: Action, note: str) -> Callable[[], object]:
    """Returns what undoes it."""
    # A row from history alone does not say what failed, which a mark must know in order to lapse.
    results = [
        found.row if found.row.failing else store.run_or_audit(found.run_id).verdict(found.row.scenario_id) or found.row
        for found in failures
    ]
    return partial(triage.undo, store, triage.mark(store, results, action, note, failures[0].run_id))


def _write_settlements(store: AgentStore, findings: list[Finding], status: Status | None) -> list[Finding]:
    """Returns those that changed. The results on screen may be from several runs."""
    from rook_tui.report.settling import settle

    changed: set[str] = set()
    left: dict[str, str] = {}
    for run_id in dict.fromkeys(finding.run_id for finding in findings):
        ids = [finding.row.scenario_id for finding in findings if finding.run_id == run_id]
        done = settle(store, store.run_or_audit(run_id), ids, status)
        changed |= {verdict.scenario_id for verdict in done.changed}
        left |= done.left
    if left and not changed:
        raise RookError("{} cannot be settled: {}.".format(*next(iter(left.items()))))
    return [finding for finding in findings if finding.row.scenario_id in changed]

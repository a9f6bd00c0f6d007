"""Confirming a rule, turning it off, and opening it."""

import asyncio
from functools import partial

from rook_tui.domain.rule import Rule, RuleStatus, Sentence
from rook_tui.errors import RookError
from rook_tui.tui.actions.scenario import ScenarioKeys
from rook_tui.tui.keys import RULES, key
from rook_tui.tui.messages import FilesChanged, Undo
from rook_tui.tui.workers import SAVING, background, show_saved

RULE_KEYS = (
    key("c", "rule_status('enforced')", "confirm", "Confirm the rule, so that breaking it is a failure", RULES),
    key("x", "rule_status('off')", "turn off", "Turn the rule off", RULES),
    key("C", "rule_status('proposed')", "propose", "Make it a proposed rule: breaches are only listed", RULES),
    key("e", "rule_edit", "edit", "Edit the rule, or write one for the sentence", RULES),
    key("o", "rule_source", "source", "Open the line that the rule is from", RULES),
)


class RuleKeys(ScenarioKeys):
    @property
    def is_on_a_rule(self) -> bool:
        return isinstance(self.subject, Rule | Sentence)

    @background(SAVING)
    async def action_rule_status(self, status: RuleStatus) -> None:
        rule, rules = self.subject, self.state.store.rules
        if not isinstance(rule, Rule):
            raise RookError("No rule stands for this sentence yet. Press e to write one.")
        if rule.status == status:
            raise RookError(f"`{rule.id}` is {status} already.")
        await asyncio.to_thread(rules.set_status, [rule.id], status)
        what = f"`{rule.id}` is now {status}"
        undo = Undo(what, partial(rules.set_status, [rule.id], rule.status), ("rules",))
        await show_saved(self, FilesChanged(("rules",), undo))
        again = "U to judge the last run again, or " if self.state.past.shown else ""
        self.say(f"{what}. Press {again}u to undo.")

    @background("source")
    async def action_rule_source(self) -> None:
        if not (isinstance(self.subject, Rule | Sentence) and self.subject.source):
            raise RookError("This rule cites no source line.")
        await self.open_source(self.subject.source)

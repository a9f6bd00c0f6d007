"""The keys of a pane that shows scenarios and rules. What a key means depends on what is under the cursor."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType

from rook_tui.domain.rule import Rule, Sentence
from rook_tui.domain.verdict import Status
from rook_tui.tui.actions.edit_keys import EDIT_KEYS, EditKeys
from rook_tui.tui.actions.rules import RULE_KEYS, RuleKeys
from rook_tui.tui.actions.scenario import SCENARIO_KEYS
from rook_tui.tui.actions.triage import SETTLE_KEYS, TRIAGE_KEYS, TriageKeys
from rook_tui.tui.pane import ListPane


class SubjectKeys(TriageKeys, RuleKeys, EditKeys):
    # Of the bindings of one key, the first that `check_action` allows is used.
    BINDINGS: ClassVar[list[BindingType]] = [*RULE_KEYS, *SETTLE_KEYS, *TRIAGE_KEYS, *SCENARIO_KEYS, *EDIT_KEYS]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action.startswith("rule_"):
            return self.is_on_a_rule
        return self.awaits_judgement if action == "settle" else bool(super().check_action(action, parameters))

    def footer_keys(self) -> Sequence[str]:
        state, subject, ids = self.state, self.subject, self.under_cursor[:1]
        again = ["U"] if state.rules and state.rules.changed_since_run else []
        if isinstance(subject, Rule):
            return [*again, *{"proposed": "cx", "enforced": "x", "off": "c"}[subject.status], "e"]
        if isinstance(subject, Sentence):
            return [*again, "e", "o"]
        if not ids or state.is_waiting(ids[0]):
            return ["enter"] if ids and isinstance(self, ListPane) and state.attempt(ids[0]) else []
        about = ["S"] if state.past.is_audit else ["R", "e"]
        if self.awaits_judgement:
            return about if self.is_being_run(ids[0]) else ["a", "c", *about]
        if ids[0] in state.findings.with_status[Status.FAIL]:
            return ["c", "d", "a", "n", *about, "t"]
        return [*about, "t"]
